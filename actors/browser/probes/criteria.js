// Criteria that axe-core has no rule for.

import { flawOf } from "./audit.js";
import { labelledBy } from "./names.js";
import { area } from "./rects.js";
import { Sight } from "./sight.js";
import { scopeOf } from "./things.js";
import { encloses, everywhere, is, lineage, nearest, parentOf, tidy } from "./tree.js";

export const TABBABLE = `:is(a[href], button, input:not([type=hidden]), select, textarea, summary,
  [tabindex], [contenteditable]:not([contenteditable=false])):not(:disabled, [tabindex^="-"])`;
const BOUNDED = `textarea, select, input:not([type=hidden], [type=button], [type=submit],
  [type=reset], [type=image], [type=range], [type=color], [type=file])`;
const SAYS_NOTHING = /^(?:click here|here|more|read more|learn more|link|this link)\W*$/i;
const SIDES = ["top", "right", "bottom", "left"];

let swatch = null;

export function ownCriteria(selector) {
  const scope = scopeOf(selector);
  const sight = new Sight({ scrolling: true });
  const seen = (wanted) => everywhere(wanted).filter((at) => encloses(scope, at) && sight.sees(at));
  const outcome = { violations: [], doubts: [], applied: [] };
  for (const field of seen(BOUNDED).filter(isStyledAndInUse)) judgeBoundary(field, outcome);
  for (const frame of seen("iframe")) judgeFrame(frame, outcome);
  for (const link of seen("a[href]")) {
    const text = tidy(link.textContent);
    const around = nearest(link, "p, li, td, dd")?.textContent ?? "";
    if (!SAYS_NOTHING.test(text) || labelledBy(link) || link.title) continue;
    if (tidy(around).length > text.length + 10) continue; // its sentence says where it leads
    outcome.violations.push(flawOf("link-purpose", link, `“${text}” does not say where it leads`));
  }
  return outcome;
}

// What the browser draws by itself is exempt, and so is what cannot be used.
function isStyledAndInUse(field) {
  const { appearance, opacity } = getComputedStyle(field);
  const isNative = appearance !== "none" && /^(?:checkbox|radio)$/.test(field.type);
  return !isNative && Number(opacity) > 0 && !field.readOnly && !is(field, ":disabled");
}

function judgeBoundary(field, outcome) {
  // A wrapper that is little larger often draws the outline for it.
  const size = area(field.getBoundingClientRect());
  const drawers = [...lineage(field)]
    .slice(0, 3)
    .filter((at) => at !== document.body && area(at.getBoundingClientRect()) <= 2.5 * size);
  const ratios = drawers.map(boundaryRatio);
  const best = Math.max(1, ...ratios.filter((ratio) => ratio !== null));
  outcome.applied.push("control-boundary");
  if (best >= 3) return;
  if (ratios.includes(null)) {
    const why = "A picture or a gradient is behind this field, so its outline has no one contrast";
    return outcome.doubts.push(flawOf("control-boundary", field, why));
  }
  const ratio = Math.floor(best * 100) / 100;
  const message = `Its outline and fill reach ${ratio}:1 against what is around them, and need 3:1`;
  outcome.violations.push({ ...flawOf("control-boundary", field, message), ratio, required: 3 });
}

function boundaryRatio(element) {
  const outside = backdropOf(parentOf(element));
  if (!outside) return null;
  const style = getComputedStyle(element);
  const opacity = Number(style.opacity);
  const inside = over(rgba(style.backgroundColor, opacity), outside);
  const drawn = (name) =>
    Number.parseFloat(style.getPropertyValue(`${name}-width`)) > 0 &&
    style.getPropertyValue(`${name}-style`) !== "none";
  const lines = [...SIDES.map((side) => `border-${side}`), "outline"]
    .filter(drawn)
    .map((name) => style.getPropertyValue(`${name}-color`));
  const shadows = style.boxShadow.match(/[a-z]+\([^()]*\)/g) ?? [];
  const edges = [...lines, ...shadows].map((colour) => over(rgba(colour, opacity), inside));
  const ratios = [inside, ...edges].map((colour) => contrastOf(colour, outside));
  return Math.max(...ratios, ...edges.map((edge) => contrastOf(edge, inside)));
}

// Null if a picture shows through.
function backdropOf(element) {
  if (!element) {
    const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
    return isDark ? [18, 18, 18] : [255, 255, 255];
  }
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  if (backgroundImage !== "none") return null;
  const own = rgba(backgroundColor, 1);
  const under = own[3] === 1 ? own : backdropOf(parentOf(element));
  return under && over(own, under);
}

// The browser reads the colour, in whichever form it is written.
function rgba(colour, opacity) {
  swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  swatch.clearRect(0, 0, 1, 1);
  swatch.fillStyle = colour;
  swatch.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = swatch.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, (alpha / 255) * opacity];
}

function over([red, green, blue, alpha], under) {
  return [red, green, blue].map((value, at) => value * alpha + under[at] * (1 - alpha));
}

function contrastOf(...colours) {
  const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const light = colours.map((colour) =>
    [0.2126, 0.7152, 0.0722].reduce(
      (sum, share, at) => sum + share * linear(colour[at] / 255),
      0.05,
    ),
  );
  return Math.max(...light) / Math.min(...light);
}

function judgeFrame(frame, outcome) {
  const isShut = frame.tabIndex < 0 && !nearest(frame, "[inert]") && !isBehindModal(frame);
  const inside = [...(frame.contentDocument?.querySelectorAll(TABBABLE) ?? [])];
  const { width, height } = frame.getBoundingClientRect();
  if (isShut && Math.min(width, height) > 8 && inside.some((at) => at.checkVisibility())) {
    const why = "It holds controls, and its negative tabindex keeps the keyboard from them";
    outcome.violations.push(flawOf("frame-unreachable", frame, why));
  }
  outcome.doubts.push(flawOf("frame-content", frame, "What is in a frame is not audited"));
}

export function isBehindModal(element) {
  const modals = everywhere("dialog:modal, [aria-modal=true]").filter((at) => at.checkVisibility());
  return modals.length > 0 && !modals.some((modal) => encloses(modal, element));
}
