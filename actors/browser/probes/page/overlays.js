// Describes and hides consent banners, dialogs and loading screens. None is ever answered.

import { alphaOf } from "../dom/backgrounds.js";
import { hintsOf, pictureName, writtenIn } from "../dom/names_and_landmarks.js";
import { area, intersect, screenRect } from "../dom/rects.js";
import { restyle } from "../dom/restyle.js";
import { allRoots, elementsAt, encloses, everywhere, is, lineage } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { readBlocks } from "../text/blocks.js";
import { pseudoElement } from "../text/generated_text.js";
import { isNamedAsLoader, readSigns } from "./wrong_page_signs.js";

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
const CLOSER =
  "button, a, [role=button], [onclick], input[type=button], input[type=submit], [class*=close i], [id*=close i], [class*=dismiss i]";
const MOST_LINES = 40;

export let overlays = [];

// A consent notice mentions cookies and asks for an answer, unlike a bakery's banner.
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

// Describes each overlay, so that Python can tell whether a visitor could get past it.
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
  const backdrops = layers.filter((layer) => fills(layer) && isBackdrop(layer, stacks));
  // Whatever floats over a backdrop belongs to it.
  const overBackdrops = layered.flatMap((at) =>
    at.slice(0, at.findLastIndex((l) => backdrops.includes(l)) + 1),
  );
  const panels = layers.filter(
    (layer) =>
      !fills(layer) && (hasDialog(layer) || isConsentNotice(layer) || isClosableWidget(layer)),
  );
  overlays = [...new Set([...everywhere("dialog:modal"), ...overBackdrops, ...panels])];
  const visibility = new Visibility({ scrolling: true });
  return overlays.map((overlay) => {
    const isModal = is(overlay, "dialog:modal");
    const isCover = backdrops.includes(overlay);
    const { blocks } = readBlocks(visibility, [overlay]);
    const closers = everywhere(CLOSER).filter((at) => encloses(overlay, at) && visibility.sees(at));
    const labels = closers.map((at) => writtenIn(at, 80) || at.value || pictureName(at));
    const crosses = blocks.filter(({ text }) => /^[×✕✖x]$/i.test(text)).map(() => "");
    return {
      lines: blocks.slice(0, MOST_LINES).map(({ text }) => text.slice(0, 400)),
      // Escape closes a modal `dialog`, and a layer that shows a pointer closes on a click.
      controls: [...labels, ...crosses, ...(isModal || isClickable(overlay) ? [""] : [])],
      fills: isModal || isCover,
      conceals: isCover && conceals(overlay, stacks, visibility),
      is_consent: isConsentNotice(overlay),
      is_loader: isNamedAsLoader(overlay),
      signs: readSigns(visibility, allRoots(), overlay),
    };
  });
}

function isClickable(overlay) {
  return getComputedStyle(overlay).cursor === "pointer";
}

// Whether most of the page is unreadable under it, because it is opaque or the page is blurred.
function conceals(backdrop, stacks, visibility) {
  const hides = (style, view) =>
    /blur\((?:[3-9]|\d\d)/.test(style.backdropFilter) ||
    (view.opacity >= 0.9 &&
      (alphaOf(style.backgroundColor) >= 0.9 || /url\(|rgb\(/.test(style.backgroundImage)));
  const hidesThePage = (element) => {
    const view = visibility.of(element);
    if (!view || !encloses(backdrop, element)) return false;
    const pseudos = ["::before", "::after"].map((name) => pseudoElement(element, name, view));
    const large = pseudos.filter((at) => at?.rect && area(at.rect) > area(screenRect()) / 3);
    return [view, ...large].some(({ style }) => hides(style, view));
  };
  const blurred = everywhere("main, body > *, body > * > *").filter(
    (at) => !encloses(backdrop, at),
  );
  return (
    stacks.filter((stack) => stack.some(hidesThePage)).length > 0.7 * stacks.length ||
    blurred.some((at) => visibility.of(at)?.blur >= 3 && writtenIn(at, 1))
  );
}

// Tests for a chat panel or the like, in a corner. A bar across the screen is part of the page.
function isClosableWidget(layer) {
  const closes = (button) =>
    /^(?:close|minimi[sz]e|dismiss|[×✕✖]$)/i.test(pictureName(button) || writtenIn(button, 20));
  return (
    getComputedStyle(layer).position === "fixed" &&
    layer.getBoundingClientRect().width < innerWidth / 2 &&
    !is(layer, "nav, aside, :has(nav)") &&
    [...layer.querySelectorAll("button, [role=button]")].some(
      (at) => at.checkVisibility() && closes(at),
    )
  );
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

// Returns the floating layers in a hit test's stack, with the topmost first.
function layersAbovePage(stack) {
  const layers = [...new Set(stack.map((element) => [...lineage(element)].findLast(floats)))];
  return layers.includes(undefined) ? layers.slice(0, layers.indexOf(undefined)) : layers;
}

// Tests whether a full-screen layer covers the page. An app's fixed shell is the page itself.
function isBackdrop(layer, stacks) {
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

// Hides overlays. `places` are indexes into the list that `findOverlays` last returned.
export function hideOverlays(places) {
  for (const overlay of places.map((place) => overlays[place])) {
    if (is(overlay, "dialog:modal")) {
      // The page stays inert until the dialog closes. Its events are muted, since the page may take
      // closing for consent.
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
    const isContent = is(element, "main, [role=main], :has(main, h1)");
    if (isContent && getComputedStyle(element).filter.includes("blur")) {
      restyle(element, { transition: "none", filter: "none" });
    }
  }
}

// Undoes the scroll lock and blur that a page applies while its overlay is open.
function unlock(element) {
  const style = getComputedStyle(element);
  if (style.pointerEvents === "none" && isPage(element))
    restyle(element, { "pointer-events": "auto" });
  if (style.filter.includes("blur")) restyle(element, { transition: "none", filter: "none" });
  if (element.scrollHeight <= innerHeight + 1) return;
  if (style.position === "fixed" && isPage(element)) restyle(element, { position: "static" });
  const isLocked = isPage(element) || element.clientHeight <= innerHeight + 1;
  if (isLocked && /hidden|clip/.test(style.overflowY)) restyle(element, { overflow: "visible" });
}
