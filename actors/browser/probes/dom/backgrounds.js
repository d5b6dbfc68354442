// Reads backgrounds, and finds text that has the same colour as its background.

import { hasSize, intersect } from "./rects.js";
import { encloses, everywhere, lineage } from "./tree.js";

const MEDIA = /^(?:img|svg|video|canvas|iframe|picture)$/;

// Only a fourth value is an alpha: black is "rgb(0, 0, 0)".
export function isClear(colour) {
  return /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);
}

export function alphaOf(colour) {
  return Number(/(?:rgba\(.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);
}

export function isPainted(element, style = getComputedStyle(element)) {
  const { backgroundColor, backgroundImage, backdropFilter } = style;
  const clear = isClear(backgroundColor) && backgroundImage === "none";
  return !clear || backdropFilter !== "none" || MEDIA.test(element.localName);
}

// Returns the colour behind an element's text, or null if that is not one plain colour.
export function backgroundOf(style, outerBackground) {
  if (style.backgroundImage !== "none" || style.mixBlendMode !== "normal") return null;
  if (isClear(style.backgroundColor)) return outerBackground;
  return style.backgroundColor;
}

// White on white is usually white on a picture that lies elsewhere in the tree, so any doubt
// counts as visible. Most nodes return at the first check.
export function blendsIn(element, view, bounds, known) {
  if (view.background !== view.style.webkitTextFillColor || view.style.textShadow !== "none")
    return false;
  const decorates = (at) =>
    ["::before", "::after"].some((pseudo) => getComputedStyle(at, pseudo).content !== "none") ||
    getComputedStyle(at).boxShadow.includes("inset");
  if ([...lineage(element)].some(decorates)) return false;
  known.painted ??= everywhere("body *, :host *")
    .filter((at) => isPainted(at) || decorates(at))
    .map((at) => [at, at.getBoundingClientRect()]);
  return !known.painted.some(
    ([at, rect]) => hasSize(intersect(rect, bounds)) && !encloses(at, element),
  );
}
