// Describes a document's frames, and converts between their coordinates and its own. Each frame is
// read by its own copy of the probes.

import { isConsentFrame } from "../controls/forbidden_controls.js";
import { labelledBy, landmarkOf } from "../dom/names_and_landmarks.js";
import { area, screenRect, unite } from "../dom/rects.js";
import { restyle } from "../dom/restyle.js";
import { elementsAt, forksOf, lineage, nearest, resolve, Selectors, tidy } from "../dom/tree.js";
import { nextFrame } from "./scroll_and_settle.js";

const SMALLEST_FRAME = 100 * 40;
const WIDEST_WIDGET = 450;
const WIDGET_GAP = 120;

// Python names a frame's element by its index in this list.
export const frameElements = [];
const scrolledFrom = new Map();

export function keyOfFrame(element) {
  if (!frameElements.includes(element)) frameElements.push(element);
  return frameElements.indexOf(element);
}

// Describes the frames that the block reader met. `topOf` gives a position on the page.
export function describeFrames({ frames, blocks }, visibility, topOf) {
  const selectors = new Selectors();
  return frames.flatMap(({ element, next }) => {
    const shown = visibility.rects(element).reduce(unite, null);
    if (!shown) return [];
    const isFixed = nearest(element, (at) => getComputedStyle(at).position === "fixed");
    const isWidget = Boolean(isFixed) && isInACorner(shown);
    const [before, after] = [blocks[next - 1], blocks[next]].map((block) => block?.owner);
    const [, forkBefore, forkAfter] = forksOf([before, element, after]);
    return {
      key: keyOfFrame(element),
      next,
      address: element.srcdoc ? "" : String(element.src || element.data || ""),
      title: tidy(element.title || labelledBy(element)).slice(0, 200),
      selector: selectors.of(element),
      landmark: isWidget ? "aside" : landmarkOf(element),
      is_document: /^i?frame$/.test(element.localName),
      is_consent: isConsentFrame(element),
      is_foreign: !element.contentDocument,
      is_minor: isWidget || area(shown) < SMALLEST_FRAME,
      top: Math.round(topOf(contentOf(element).top)),
      forks: [forkBefore, forksOf([element])[0], forkAfter],
    };
  });
}

// A chat panel, or the button that opens it, is narrow and sits in a lower corner of the screen.
function isInACorner({ left, right, bottom }) {
  const screen = screenRect();
  const fromSide = Math.min(left - screen.left, screen.right - right);
  return right - left <= WIDEST_WIDGET && Math.max(fromSide, screen.bottom - bottom) <= WIDGET_GAP;
}

// Draws a labelled box behind a frame that is empty. A box inside it would not be painted while it
// is off the screen.
export function labelFrame({ key, label }) {
  const text = label.replace(/[<&]/g, "");
  const picture = `<svg xmlns="http://www.w3.org/2000/svg"><text x="50%" y="50%" fill="#444"
    text-anchor="middle" font-family="sans-serif" font-size="14">${text}</text></svg>`;
  const drawn = `url("data:image/svg+xml,${encodeURIComponent(picture)}")`;
  restyle(frameElements[key], {
    "background-image": `${drawn}, linear-gradient(#eee, #eee)`,
    "color-scheme": "light", // Otherwise a dark page gets an opaque frame.
    outline: "1px dashed #767676",
    "outline-offset": "-1px",
  });
}

// Returns the key of the one frame that matches, if its controls may be used.
export function findFrame(selector) {
  try {
    const found = resolve(selector);
    return found.length === 1 && !isConsentFrame(found[0]) ? keyOfFrame(found[0]) : null;
  } catch {
    return null;
  }
}

// Returns where the frame's content begins, and how much a transform has scaled it.
export function contentOf(element) {
  const box = element.getBoundingClientRect();
  const scale = box.width / (element.offsetWidth || 1);
  const { paddingLeft, paddingTop } = getComputedStyle(element);
  return {
    left: box.left + scale * (element.clientLeft + Number.parseFloat(paddingLeft)),
    top: box.top + scale * (element.clientTop + Number.parseFloat(paddingTop)),
    scale,
  };
}

// Scrolls a point of a frame onto the screen. Returns where the frame's content then begins, and
// whether a click at that point would reach the frame.
export async function revealInFrame({ key, point: [x, y] }) {
  const element = frameElements[key];
  const place = () => {
    const { left, top, scale } = contentOf(element);
    const is_reached = elementsAt(left + x * scale, top + y * scale)[0] === element;
    const screen = screenRect();
    const origin = { left: left - screen.left, top: top - screen.top, scale };
    return { ...origin, is_reached, screen_width: screen.right - screen.left };
  };
  if (!place().is_reached) {
    for (const at of lineage(element)) {
      if (!scrolledFrom.has(at)) scrolledFrom.set(at, { top: at.scrollTop, left: at.scrollLeft });
    }
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const { top, scale } = place();
    const scrolls = (at) =>
      at.scrollHeight > at.clientHeight && /auto|scroll/.test(getComputedStyle(at).overflowY);
    const scroller = nearest(element, (at) => at !== document.body && scrolls(at)) ?? window;
    scroller.scrollBy({ top: top + y * scale - innerHeight / 2, behavior: "instant" });
    await nextFrame();
  }
  return place();
}

// Scrolls back to where the page was, because earlier measurements are valid only there.
export async function undoReveals() {
  for (const [at, position] of scrolledFrom) at.scrollTo?.({ ...position, behavior: "instant" });
  if (scrolledFrom.size) await nextFrame();
  scrolledFrom.clear();
}

export function forgetReveals() {
  scrolledFrom.clear();
}
