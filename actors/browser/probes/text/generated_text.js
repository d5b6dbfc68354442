// Reads what a stylesheet draws with `::before` and `::after`, which are not in the DOM.

import { hasSize, intersect, unite } from "../dom/rects.js";
import { nearest, tidy } from "../dom/tree.js";
import { isInked } from "../dom/visibility.js";

// Only the first family counts, since ordinary lists of fonts end with one for symbols.
const ICON_FONT = /^[^,]*(?:icon|awesome|symbol|glyph)/i;
const CONTENT_PART = /"((?:[^"\\]|\\.)*)"|[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|\//g;

// Returns a pseudo-element, or null if there is none or it is hidden. Its `rect` is null if it is
// in the normal flow, because the browser does not expose that position.
export function pseudoElement(element, name, view) {
  const style = getComputedStyle(element, name);
  if (/^(?:none|normal|)$/.test(style.content) || style.display === "none") return null;
  if (style.visibility !== "visible" || view.opacity * Number(style.opacity) < 0.05) return null;
  if (!/absolute|fixed/.test(style.position)) return { element, style, rect: null };
  const rect = intersect(positionedRect(element, style), view[style.position]);
  return rect.right > rect.left && rect.bottom > rect.top ? { element, style, rect } : null;
}

// Returns the words that a pseudo-element shows. Icons and bare punctuation are not words.
export function generatedText({ element, style, rect }) {
  const text = contentText(style.content);
  if (!/[\p{L}\p{N}\p{Sc}]/u.test(text) || ICON_FONT.test(style.fontFamily)) return "";
  const isFlat = style.overflow !== "visible" && [style.width, style.height].some(isUnderTwoPixels);
  const isGone = isFlat || style.clip !== "auto" || style.scale === "0" || (rect && !hasSize(rect));
  // A copy of the element's own text is an effect, such as a shadow or a wipe on hover.
  const isCopy = tidy(text) === tidy(element.textContent);
  return isGone || isCopy || !isInked({ style }) ? "" : text;
}

// Joins the strings of a computed `content`, up to the slash that starts its alternative text.
function contentText(content) {
  let text = "";
  for (const [part, string] of content.matchAll(CONTENT_PART)) {
    if (part === "/") break;
    text += string ?? "";
  }
  return text
    .replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, letter) => letter ?? (code && " "))
    .replace(/\p{Co}/gu, "");
}

function isUnderTwoPixels(length) {
  return Number.parseFloat(length) < 2;
}

function positionedRect(element, style) {
  const px = (...names) =>
    names.reduce((sum, name) => sum + (Number.parseFloat(style[name]) || 0), 0);
  const edges = (...sides) =>
    style.boxSizing === "border-box"
      ? 0
      : px(...sides.flatMap((side) => [`padding${side}`, `border${side}Width`]));
  const [width, height] = [
    px("width") + edges("Left", "Right"),
    px("height") + edges("Top", "Bottom"),
  ];
  const [left, top] = containerCorner(element, style);
  const [originX, originY] = style.transformOrigin.split(" ").map(Number.parseFloat);
  const [shiftX, shiftY = "0"] = style.translate.split(" ");
  const shift = (length, whole) =>
    (Number.parseFloat(length) || 0) * (length.endsWith("%") ? whole / 100 : 1);
  const matrix = new DOMMatrix()
    .translate(left + px("left", "marginLeft") + originX, top + px("top", "marginTop") + originY)
    .translate(shift(shiftX, width), shift(shiftY, height))
    .rotate(Number.parseFloat(style.rotate) || 0)
    .multiply(new DOMMatrix(style.transform))
    .translate(-originX, -originY);
  return [0, width]
    .flatMap((x) => [0, height].map((y) => matrix.transformPoint({ x, y })))
    .map(({ x, y }) => ({ left: x, top: y, right: x, bottom: y }))
    .reduce(unite, null);
}

function containerCorner(element, { position }) {
  const container = nearest(element, (at) => {
    const style = getComputedStyle(at);
    return style.transform !== "none" || (position === "absolute" && style.position !== "static");
  });
  if (!container) return position === "fixed" ? [0, 0] : [-scrollX, -scrollY];
  const box = container.getClientRects()[0] ?? container.getBoundingClientRect();
  return [box.left + container.clientLeft, box.top + container.clientTop];
}
