// Reads the errors that only the page knows of: its console's, and a dev server's overlay.

import { writtenIn } from "../dom/names_and_landmarks.js";
import { everywhere } from "../dom/tree.js";
import { askWatcher } from "./page_scripts.js";

// These are of Vite, Next.js, Nuxt, webpack, Rsbuild, Gatsby and Parcel. Next.js also has a button
// on pages with no error, so only its dialog counts.
const DEV_OVERLAYS = `vite-error-overlay, [data-nextjs-dialog], nuxt-error-overlay,
  #webpack-dev-server-client-overlay, #react-refresh-overlay, rsbuild-error-overlay,
  [data-gatsby-overlay=root], #__parcel__error__overlay__`;
const LONGEST_OVERLAY_TEXT = 400;

export function readShownErrors(roots) {
  const overlay = everywhere(DEV_OVERLAYS, roots).find((at) => at.checkVisibility());
  const said = overlay && writtenIn(overlay.contentDocument?.body ?? overlay, LONGEST_OVERLAY_TEXT);
  return {
    console: askWatcher("consoleErrors") ?? [],
    blocked_scripts: askWatcher("blockedScripts") ?? [],
    overlay: overlay ? said || overlay.id || overlay.localName : "",
  };
}
