// Measures where text is in each screenshot. The boxes before and after it must agree.

import { isPainted } from "../dom/backgrounds.js";
import { maskFields } from "../dom/form_fields.js";
import { area, centre, hasSize, intersect, screenRect, unite } from "../dom/rects.js";
import { restyle, undoAll } from "../dom/restyle.js";
import { allRoots, elementsAt, encloses, everywhere, parentOf } from "../dom/tree.js";
import { isInked, textRects, Visibility } from "../dom/visibility.js";
import { wordsOf } from "../text/word_boxes.js";
import { contentOf, frameElements } from "./frames.js";
import { tellClock } from "./page_scripts.js";
import {
  drawn,
  finishAnimations,
  mainScroller,
  moveTo,
  nextFrame,
  pageOf,
} from "./scroll_and_settle.js";

const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

const undo = [];
let session = null;

// Holds the page still, with its fields masked, until `release`.
export function hold() {
  tellClock("hold");
  const roots = allRoots();
  finishAnimations(roots);
  const scroller = mainScroller();
  const page = pageOf(scroller);
  session = { roots, scroller, start: page.top, subjects: [], unpinned: false };
  const root = document.documentElement;
  const isRtl = [root, document.body ?? root].some(
    (at) => getComputedStyle(at).direction === "rtl",
  );
  const startsOffLeft = isRtl && (document.scrollingElement ?? root).scrollWidth > innerWidth;
  return {
    masked: maskFields(undo, roots),
    top: page.top,
    height: page.height,
    window: page.window,
    in_one_piece: page.isDocument && !startsOffLeft && visualViewport.scale === 1,
  };
}

export function release() {
  undoAll(undo);
  if (session) moveTo(session.scroller, session.start);
  tellClock("release");
}

export function setSubjects(subjects) {
  session.subjects = subjects;
}

// Prepares to picture a band of the page, which may reach beyond the screen.
export async function frameBand({ top, height }) {
  await scrollAndWait(() => window.scrollTo({ top: 0, left: 0, behavior: "instant" }));
  const [left, upper] = [-scrollX, top - scrollY]; // Some pages keep scrollY above 0.
  return measureBeforeScreenshot(
    { left, top: upper, right: left + innerWidth, bottom: upper + height },
    top,
  );
}

// Prepares to picture the screen at `top`, at a subject, or else where it is. Pinned bars show only
// the first time.
export async function frameScreen({ top, subject, again }) {
  if (again) unpin();
  if (top !== null) await scrollAndWait(() => moveTo(session.scroller, top));
  else {
    if (subject !== null) revealSubject(subject);
    await waitForRedraw();
  }
  return measureScreen();
}

// This may scroll any box around the subject, and the page around its frame.
export function revealSubject(subject) {
  bringIntoView(session.subjects[subject]);
}

export function measureScreen() {
  return measureBeforeScreenshot(screenRect(), session.scroller.scrollTop);
}

// Returns where a frame's content is in the screenshot, the part that shows, and the bars over it.
export function placeFrame(key) {
  const [element, pictured] = [frameElements[key], session.frame];
  const visibility = new Visibility({ scrolling: false });
  const shown = intersect(visibility.rects(element).reduce(unite, null) ?? NOWHERE, pictured);
  const covers = pinnedElements().flatMap((bar) =>
    visibility
      .rects(bar)
      .filter((rect) => isCovered({ whole: element }, intersect(shown, rect), bar)),
  );
  const sides = ({ left, top, right, bottom }) => [
    ...[left - pictured.left, top - pictured.top, right - pictured.left, bottom - pictured.top],
  ];
  const { left, top, scale } = contentOf(element);
  const origin = { left: left - pictured.left, top: top - pictured.top, scale };
  return { ...origin, shown: sides(shown), covers: covers.map(sides) };
}

// Returns the boxes that did not move, as [subject, x, y, width, height, visible share, words].
export function steadyBoxes() {
  const after = measure(session.frame);
  const same = (a, b) => b && a.every((value, at) => Math.abs(value - b[at]) < 1);
  return [...session.before]
    .filter(([subject, box]) => same(box, after.get(subject)))
    .map(([subject, box]) => [subject, ...box, wordsOf(session.subjects[subject], session.frame)]);
}

async function scrollAndWait(move) {
  const place = () => `${scrollX} ${scrollY} ${session.scroller.scrollTop}`;
  const was = place();
  move();
  await (place() === was ? drawn() : waitForRedraw());
}

async function waitForRedraw() {
  await nextFrame();
  finishAnimations(session.roots);
  maskFields(undo, session.roots);
}

function measureBeforeScreenshot(frame, top) {
  session.frame = frame;
  session.before = measure(frame);
  const size = { width: frame.right - frame.left, height: frame.bottom - frame.top };
  return { top, window: innerHeight, subjects: session.before.size, ...size };
}

function bringIntoView(subject) {
  const element = subject.whole ?? parentOf(subject.runs[0].node);
  if (!element) return; // The page has replaced the text.
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  // The element may be much taller than its text.
  const [first] = subject.whole ? [] : textRects(subject.runs[0].node);
  const { top, bottom } = screenRect();
  if (first && (first.top < top || first.bottom > bottom)) {
    moveTo(session.scroller, session.scroller.scrollTop + first.top - (bottom - top) / 4);
  }
}

function unpin() {
  if (session.unpinned) return;
  session.unpinned = true;
  for (const element of pinnedElements()) {
    if (encloses(element, session.scroller) || element.scrollHeight > innerHeight * 1.2) continue;
    const isFixed = getComputedStyle(element).position === "fixed";
    const away = isFixed ? { opacity: "0" } : { position: "relative", inset: "auto" };
    restyle(element, { transition: "none", ...away }, undo);
  }
}

function pinnedElements() {
  session.pinned ??= everywhere("body *, :host *", session.roots).filter((element) =>
    /fixed|sticky/.test(getComputedStyle(element).position),
  );
  return session.pinned;
}

function measure(frame) {
  const visibility = new Visibility({ scrolling: false });
  const covers = pinnedElements().flatMap((bar) =>
    visibility.rects(bar).map((rect) => [bar, rect]),
  );
  const boxes = new Map();
  session.subjects.forEach((subject, index) => {
    const parts = partsOf(subject, visibility, frame);
    const shown = parts
      .map(([rect, clip]) => intersect(intersect(rect, clip), frame))
      .filter(hasSize);
    if (!shown.length) return;
    const box = shown.reduce(unite, null);
    if (covers.some(([bar, rect]) => isCovered(subject, intersect(box, rect), bar))) return;
    const total = (rects) => rects.reduce((sum, rect) => sum + area(rect), 0);
    const share = total(shown) / total(parts.map(([rect]) => rect));
    const size = [box.right - box.left, box.bottom - box.top];
    boxes.set(index, [box.left - frame.left, box.top - frame.top, ...size, share]);
  });
  return boxes;
}

// Returns a subject's rectangles, each with its clip, or none if its words have changed.
function partsOf(subject, visibility, frame) {
  const outer = (subject.whole ?? subject.holder ?? subject.owner).getBoundingClientRect();
  const margin = 2000; // Text may overflow its element.
  if (outer.height && (outer.bottom < frame.top - margin || outer.top > frame.bottom + margin))
    return [];
  if (subject.whole) return visibility.rects(subject.whole).map((rect) => [rect, rect]);
  if (subject.runs.some(({ node, data }) => !node.isConnected || node.data !== data)) return [];
  return subject.runs.flatMap(({ node, start, end }) => {
    const view = visibility.of(parentOf(node));
    return view && isInked(view) ? textRects(node, start, end).map((r) => [r, view.clip]) : [];
  });
}

function isCovered(subject, overlap, bar) {
  const element = subject.whole ?? parentOf(subject.runs[0].node);
  if (!hasSize(overlap) || encloses(bar, element)) return false;
  const stack = elementsAt(...centre(overlap));
  const over = stack.slice(
    0,
    Math.max(
      0,
      stack.findIndex((at) => encloses(at, element)),
    ),
  );
  return over.some((at) => encloses(bar, at) && isPainted(at));
}
