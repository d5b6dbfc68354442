// Consent banners and modals. They are hidden, never answered.

import { hintsOf, writtenIn } from "./names.js";
import { area, intersect, screenRect } from "./rects.js";
import { restyle } from "./restyle.js";
import { elementsAt, encloses, everywhere, is, lineage } from "./tree.js";

const CONSENT_WORDS =
  /cookie|\bconsent\b|gdpr|privacy|datenschutz|einwilligung|traceurs|クッキー|쿠키/i;
const ANSWERS =
  /accept|agree|allow|reject|decline|got it|understand|^ok(?:ay)?\b|essential|necessary|preferences|akzept|zustimm|ablehn|verstanden|refus|acept|rechaz|accett|aceit|同意|동의/i;
const DECLARES = /(?:we|(?:web)?site) (?:\w+ )?uses? (?!no\b)(?:\w+ )?cookies/i;
const CONSENT_NAMES =
  /(?:cookie|consent|gdpr)s?[-_]?(?:banner|bar|notice|consent|law|popup|modal|dialog|box)|onetrust|didomi|cybot/i;
const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const LONGEST_NOTICE = 4000;
const GRID = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98];

let overlays = [];

// It speaks of cookies and wants an answer. A bakery's banner, or a page about privacy, does not.
export function isConsentNotice(element) {
  if (isPage(element)) return false;
  const isNamed = CONSENT_NAMES.test(hintsOf(element));
  if (!(isNamed || floats(element)) || element.querySelector("main, [role=main], h1")) return false;
  const prose = writtenIn(element, LONGEST_NOTICE);
  if (prose.length >= LONGEST_NOTICE || !CONSENT_WORDS.test(prose)) return false;
  const buttons = [...element.querySelectorAll("button, [role=button], a, input[type=button]")];
  const asks = buttons.some((button) => ANSWERS.test(writtenIn(button, 40) || button.value));
  return isNamed || asks || DECLARES.test(prose);
}

// Describes each overlay by its first words.
export function findOverlays() {
  const screen = screenRect();
  const stacks = GRID.flatMap((across) =>
    GRID.map((down) =>
      elementsAt(
        screen.left + across * (screen.right - screen.left),
        screen.top + down * (screen.bottom - screen.top),
      ),
    ),
  );
  const layered = stacks.map(layersAbovePage);
  const layers = [...new Set(layered.flat())];
  const fills = (layer) => layered.filter((at) => at.includes(layer)).length > 0.7 * stacks.length;
  const veils = layers.filter((layer) => fills(layer) && isVeil(layer, stacks));
  // Whatever floats over a veil belongs to it.
  const veiled = layered.flatMap((at) =>
    at.slice(0, at.findLastIndex((l) => veils.includes(l)) + 1),
  );
  const panels = layers.filter(
    (layer) => !fills(layer) && (hasDialog(layer) || isConsentNotice(layer)),
  );
  overlays = [...new Set([...everywhere("dialog:modal"), ...veiled, ...panels])];
  return overlays.map((overlay) => writtenIn(overlay, 80));
}

function isPage(element) {
  return element === document.body || element === document.documentElement;
}

function floats(element) {
  const { position } = getComputedStyle(element);
  if (position !== "absolute") return /fixed|sticky/.test(position) && !isPage(element);
  return is(element, DIALOG) || (element.parentElement === document.body && hasDialog(element));
}

function hasDialog(layer) {
  return [layer, ...layer.querySelectorAll(DIALOG)].some(
    (e) => is(e, DIALOG) && e.checkVisibility(),
  );
}

// Topmost first.
function layersAbovePage(stack) {
  const layers = [...new Set(stack.map((element) => [...lineage(element)].findLast(floats)))];
  return layers.includes(undefined) ? layers.slice(0, layers.indexOf(undefined)) : layers;
}

// It fills the screen with the page beneath it. An app's fixed shell fills it too, and is the page.
function isVeil(layer, stacks) {
  const style = getComputedStyle(layer);
  if (style.position === "sticky" || layer.querySelector("main, [role=main]")) return false;
  const under = stacks.flatMap((stack) =>
    stack.slice(stack.findLastIndex((e) => encloses(layer, e)) + 1),
  );
  const beneath = [...new Set([...under, ...everywhere("[inert]")])].filter(
    (e) => !encloses(e, layer),
  );
  const length = (element) => writtenIn(element, LONGEST_NOTICE).length;
  if (!beneath.some((element) => writtenIn(element, 1))) return false;
  const dims = /^rgba\(.*, 0\.\d+\)$|\/ 0\./.test(style.backgroundColor) || style.opacity < 1;
  const isShell = length(layer) > length(document.body) / 2;
  return dims || !isShell || is(layer, DIALOG) || isConsentNotice(layer);
}

export function hideOverlays() {
  for (const overlay of overlays) {
    if (is(overlay, "dialog:modal")) {
      // It must close, or the page stays inert; the page is not told, as it may take that for a yes.
      for (const type of ["close", "toggle", "beforetoggle"]) {
        const mute = (event) => event.stopImmediatePropagation();
        overlay.getRootNode().addEventListener(type, mute, { capture: true, once: true });
      }
      overlay.close();
    }
    restyle(overlay, { display: "none" });
  }
  for (const element of document.querySelectorAll("html, body, body > *, body > * > *")) {
    const covers = area(intersect(element.getBoundingClientRect(), screenRect()));
    if (isPage(element) || covers > area(screenRect()) / 2) unlock(element);
    element.inert = false;
  }
}

// Undoes what a page does to itself while its overlay is up.
function unlock(element) {
  const style = getComputedStyle(element);
  if (style.pointerEvents === "none" && isPage(element))
    restyle(element, { "pointer-events": "auto" });
  if (style.filter.includes("blur")) restyle(element, { filter: "none" });
  if (element.scrollHeight <= innerHeight + 1) return;
  if (style.position === "fixed" && isPage(element)) restyle(element, { position: "static" });
  const isLocked = isPage(element) || element.clientHeight <= innerHeight + 1;
  if (isLocked && /hidden|clip/.test(style.overflowY)) restyle(element, { overflow: "visible" });
}
