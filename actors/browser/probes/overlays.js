// Consent banners and modals. They are hidden, never answered.

import { hintsOf, writtenIn } from "./names.js";
import { area, intersect, screenRect } from "./rects.js";
import { restyle } from "./restyle.js";
import { Sight } from "./sight.js";
import { allRoots, elementsAt, encloses, everywhere, lineage } from "./tree.js";

const CONSENT_WORDS =
  /cookie|consent|gdpr|your privacy|datenschutz|einwilligung|traceurs|クッキー|쿠키/i;
const CONSENT_NAMES =
  /cookie-?(?:banner|bar|notice|consent|law)|consent|gdpr|onetrust|didomi|cybot/i;
const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const LONGEST_NOTICE = 4000;
const GRID = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98];

let overlays = [];

export function isConsentNotice(element) {
  if (element === document.body || element === document.documentElement) return false;
  const floats = element.matches(DIALOG) || getComputedStyle(element).position === "fixed";
  if (!floats && !CONSENT_NAMES.test(hintsOf(element))) return false;
  // An app's fixed shell mentions cookies in its footer, and a bakery's fixed header in its menu.
  if (element.querySelector("main, nav, [role=main]")) return false;
  const prose = writtenIn(element, LONGEST_NOTICE);
  const links = [...element.querySelectorAll("a[href]")].map((link) => writtenIn(link, 200));
  const said = links.reduce((rest, link) => rest.replace(link, ""), prose);
  return prose.length < LONGEST_NOTICE && CONSENT_WORDS.test(said);
}

// Describes each overlay by its first words.
export function findOverlays() {
  const screen = screenRect();
  const sight = new Sight({ scrolling: false });
  const found = new Set(everywhere("dialog:modal"));
  for (const across of GRID) {
    for (const down of GRID) {
      const x = screen.left + across * (screen.right - screen.left);
      const y = screen.top + down * (screen.bottom - screen.top);
      for (const overlay of overlaysIn(elementsAt(x, y), sight)) found.add(overlay);
    }
  }
  overlays = [...found];
  return overlays.map((overlay) => writtenIn(overlay, 80));
}

function overlaysIn(stack, sight) {
  const floating = (element) =>
    [...lineage(element)].findLast((at) => /fixed|sticky/.test(sight.of(at)?.style.position));
  const layers = [...new Set(stack.map(floating))];
  const above = layers.includes(undefined) ? layers.slice(0, layers.indexOf(undefined)) : layers;
  // Whatever floats over a veil belongs to it.
  const veil = above.findLastIndex((layer) => isVeil(layer, stack, sight));
  const isDialog = (layer) =>
    layer.matches(DIALOG) || stack.some((e) => e.matches(DIALOG) && encloses(layer, e));
  return above.filter((layer, at) => at <= veil || isDialog(layer) || isConsentNotice(layer));
}

// It fills the screen, with the page's text beneath it. An app's fixed shell has nothing beneath.
function isVeil(layer, stack, sight) {
  const screen = screenRect();
  if (area(intersect(layer.getBoundingClientRect(), screen)) < 0.85 * area(screen)) return false;
  if (sight.of(layer).style.position !== "fixed" || layer.querySelector("main, [role=main]")) {
    return false;
  }
  const depth = stack.findLastIndex((element) => encloses(layer, element));
  const beneath = stack.slice(depth + 1).filter((element) => !encloses(element, layer));
  const locked = everywhere("[inert]").filter((element) => !encloses(element, layer));
  return [...beneath, ...locked].some((element) => writtenIn(element, 1) !== "");
}

export function hideOverlays() {
  for (const overlay of overlays) {
    if (overlay.matches("dialog:modal")) {
      // It must close, or the page stays inert; the page is not told, as it may take that for a yes.
      for (const type of ["close", "toggle", "beforetoggle"]) {
        const mute = (event) => event.stopImmediatePropagation();
        overlay.getRootNode().addEventListener(type, mute, { capture: true, once: true });
      }
      overlay.close();
    }
    restyle(overlay, { display: "none" });
  }
  for (const element of everywhere("body > [inert], body > * > [inert]", allRoots())) {
    element.inert = false;
  }
  for (const element of [document.documentElement, document.body]) unlock(element);
}

function unlock(element) {
  const style = getComputedStyle(element);
  if (style.pointerEvents === "none") restyle(element, { "pointer-events": "auto" });
  if (element.scrollHeight <= innerHeight + 1) return;
  if (style.position === "fixed") restyle(element, { position: "static" });
  if (/hidden|clip/.test(style.overflowY)) restyle(element, { overflow: "visible" });
}
