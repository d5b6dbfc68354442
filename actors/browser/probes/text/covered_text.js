// Finds text that lies under something else, by hit tests. Where a hit test cannot tell whether the
// text still shows, legibility.js checks the pixels.

import { alphaOf } from "../dom/backgrounds.js";
import { area, intersect, screenRect } from "../dom/rects.js";
import { addSheet } from "../dom/restyle.js";
import { allRoots, elementsAt, encloses, nearest, parentOf } from "../dom/tree.js";
import { textRects } from "../dom/visibility.js";
import { mainScroller, moveTo, pageOf } from "../page/scroll_and_settle.js";

const BAND = 400; // Layers are grouped into horizontal bands of this many pixels.
const MOST_HIT_TESTED = 1500;
const THICKEST_LINE = 6;
const OPAQUE = 0.95;

// Returns the runs that are covered at every scroll position, and those that may be covered or
// crossed out. `layers` are the page's painted boxes.
export function findCovers(blocks, layers, visibility) {
  const near = layersByBand(layers);
  const overlapped = blocks
    .flatMap((block) => block.runs)
    .map((run) => ({ run, over: near(run.bounds).filter((layer) => overlaps(layer, run)) }))
    .filter(({ over }) => over.length)
    .slice(0, MOST_HIT_TESTED);
  const found = { covered: [], doubtful: [] };
  if (!overlapped.length) return found;

  const ignoresPointer = ({ run, over }) =>
    [visibility.of(parentOf(run.node)), ...over].some(
      ({ style }) => style.pointerEvents === "none",
    );
  const removeSheet =
    overlapped.some(ignoresPointer) &&
    addSheet("*, ::before, ::after { pointer-events: auto !important }", allRoots());
  const scroller = mainScroller();
  const start = scroller.scrollTop;
  for (const { run, over } of overlapped) {
    const isCrossed = over.some((layer) => isLineThrough(layer.rect, run));
    const state = bestState(
      run,
      over,
      visibility,
      scroller,
      scrollStops(scroller, start, run.first),
    );
    if (state === "covered") found.covered.push(run);
    else if (state === "doubtful" || isCrossed) found.doubtful.push(run);
  }
  moveTo(scroller, start);
  if (removeSheet) removeSheet();
  return found;
}

// Returns the scroll positions at which `rect`, measured at `start`, may be visible. A pinned bar
// covers it at one of them at most, and pinned text may show only at the top or the bottom.
export function scrollStops(scroller, start, rect) {
  const { window, height } = pageOf(scroller);
  const middle = start + (rect.top + rect.bottom) / 2;
  const stops = [...[0.5, 0.85, 0.15].map((share) => middle - share * window), 0, height];
  return [...new Set(stops.map((top) => Math.round(Math.max(0, Math.min(top, height - window)))))];
}

function layersByBand(layers) {
  const bands = new Map();
  // A tall pinned layer covers whatever is scrolled under it.
  const isEverywhere = ({ rect, isPinned }) =>
    isPinned && rect.bottom - rect.top > 0.7 * innerHeight;
  const everywhere = layers
    .filter(isEverywhere)
    .map((layer) => ({ ...layer, rect: { ...layer.rect, top: -Infinity, bottom: Infinity } }));
  const bandsOf = function* ({ top, bottom }) {
    for (let band = Math.floor(top / BAND); band <= bottom / BAND; band++) yield band;
  };
  for (const layer of layers.filter((layer) => !isEverywhere(layer))) {
    for (const band of bandsOf(layer.rect)) {
      if (!bands.has(band)) bands.set(band, []);
      bands.get(band).push(layer);
    }
  }
  return (rect) => [
    ...new Set([...bandsOf(rect)].flatMap((b) => bands.get(b) ?? [])),
    ...everywhere,
  ];
}

function overlaps({ element, rect, isPseudo, style }, run) {
  const margin = run.size / 4; // A line's box is taller than its letters.
  const { left, top, right, bottom } = run.bounds;
  const shared = intersect(rect, { left, right, top: top + margin, bottom: bottom - margin });
  if (shared.right - shared.left < run.size / 2 || shared.bottom <= shared.top) return false;
  if (!encloses(element, run.node)) return true;
  return isPseudo && !(Number(style.zIndex) < 0);
}

function isLineThrough(rect, run) {
  const isAcross = rect.right - rect.left < 2 * (run.bounds.right - run.bounds.left);
  return isAcross && rect.bottom - rect.top <= Math.max(THICKEST_LINE, run.size * 1.5);
}

// Returns "clear" if the run is clear at any scroll position, or else "doubtful" or "covered".
function bestState(run, over, visibility, scroller, stops) {
  const states = new Set();
  for (const top of [scroller.scrollTop, ...stops]) {
    moveTo(scroller, top);
    states.add(stateHere(run, over, visibility));
    if (states.has("clear")) return "clear";
  }
  return ["doubtful", "covered"].find((state) => states.has(state)) ?? "clear";
}

// Returns null if the run is not on the screen.
function stateHere(run, over, visibility) {
  const screen = screenRect();
  const lines = textRects(run.node, run.start, run.end).filter(
    (line) => area(intersect(line, screen)) > 0.9 * area(line),
  );
  const points = lines.flatMap(({ left, top, width, height }) => {
    const count = Math.min(12, Math.ceil(width / (2 * run.size)) + 1);
    return Array.from({ length: count }, (_, n) => [
      left + (width * (n + 0.5)) / count,
      top + height / 2,
    ]);
  });
  const states = new Set(
    points.map((point) => stateAt(point, parentOf(run.node), over, visibility)),
  );
  if (states.size !== 1) return states.size ? "doubtful" : null;
  const isWhole = lines.length === textRects(run.node, run.start, run.end).length;
  return states.has("covered") && !isWhole ? "doubtful" : [...states][0];
}

function stateAt([x, y], holder, over, visibility) {
  const stack = elementsAt(x, y);
  const box = nearest(holder, (at) => visibility.of(at).style.display !== "contents");
  const depth = stack.indexOf(box);
  // A hit test never finds inert text, or text that has been scrolled out of its box.
  if (depth < 0 && !nearest(holder, "[inert]")) return "clear";
  const above = depth < 0 ? stack.filter((at) => !encloses(at, holder)) : stack.slice(0, depth);
  const isOpaque = (element) => {
    const view = visibility.of(element);
    if (!view || encloses(element, holder) || depth < 0) return false;
    const { backgroundColor, backgroundClip, maskImage, mixBlendMode } = view.style;
    const isPlain =
      backgroundClip === "border-box" && maskImage === "none" && mixBlendMode === "normal";
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const isInside = left <= x && x <= right && top <= y && y <= bottom;
    return isPlain && isInside && alphaOf(backgroundColor) * view.opacity >= OPAQUE;
  };
  if (above.some(isOpaque)) return "covered";
  // A hit on a pseudo-element is reported as a hit on its element.
  const isAbove = ({ element, isPseudo }) =>
    above.includes(element) || (isPseudo && element === box);
  return over.some(isAbove) ? "doubtful" : "clear";
}
