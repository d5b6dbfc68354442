// Where things are in each picture. Boxes are measured before and after it, and must agree.

import { maskFields } from "./fields.js";
import {
  drawn,
  finishAnimations,
  mainScroller,
  moveTo,
  nextFrame,
  pageOf,
  tellClock,
} from "./motion.js";
import { isPainted } from "./paper.js";
import { area, centre, hasSize, intersect, screenRect, unite } from "./rects.js";
import { restyle, undoAll } from "./restyle.js";
import { isInked, Sight, textRects } from "./sight.js";
import { allRoots, elementsAt, encloses, everywhere, parentOf } from "./tree.js";
import { wordsOf } from "./words.js";

const undo = [];
let shoot = null;

// Holds the page still, with its fields masked, until `release`.
export function hold() {
  tellClock("hold");
  const roots = allRoots();
  finishAnimations(roots);
  const scroller = mainScroller();
  const page = pageOf(scroller);
  shoot = { roots, scroller, start: page.top, subjects: [], unpinned: false };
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
  if (shoot) moveTo(shoot.scroller, shoot.start);
  tellClock("release");
}

export function setSubjects(subjects) {
  shoot.subjects = subjects;
}

// A band of the page, which may reach beyond the screen.
export async function frameBand({ top, height }) {
  await scrolled(() => window.scrollTo({ top: 0, left: 0, behavior: "instant" }));
  const [left, upper] = [-scrollX, top - scrollY]; // a page may refuse to rest at its very top
  return framed({ left, top: upper, right: left + innerWidth, bottom: upper + height }, top);
}

// The screen, scrolled to `top` or to a subject. After the first, pinned bars are not repeated.
export async function frameScreen({ top, subject, again }) {
  if (again) unpin();
  if (subject === null) await scrolled(() => moveTo(shoot.scroller, top));
  else {
    bringIntoView(shoot.subjects[subject]); // which may scroll any box around it
    await redrawn();
  }
  return framed(screenRect(), shoot.scroller.scrollTop);
}

// Each box is [subject, x, y, width, height, the share of the subject that it holds, its words].
export function steadyBoxes() {
  const after = measure(shoot.frame);
  const same = (a, b) => b && a.every((value, at) => Math.abs(value - b[at]) < 1);
  return [...shoot.before]
    .filter(([subject, box]) => same(box, after.get(subject)))
    .map(([subject, box]) => [subject, ...box, wordsOf(shoot.subjects[subject], shoot.frame)]);
}

async function scrolled(move) {
  const place = () => `${scrollX} ${scrollY} ${shoot.scroller.scrollTop}`;
  const was = place();
  move();
  await (place() === was ? drawn() : redrawn());
}

async function redrawn() {
  await nextFrame();
  finishAnimations(shoot.roots);
  maskFields(undo, shoot.roots);
}

function framed(frame, top) {
  shoot.frame = frame;
  shoot.before = measure(frame);
  const size = { width: frame.right - frame.left, height: frame.bottom - frame.top };
  return { top, window: innerHeight, subjects: shoot.before.size, ...size };
}

function bringIntoView(subject) {
  const element = subject.whole ?? parentOf(subject.runs[0].node);
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  // Its element may be far taller than the text we are after.
  const [first] = subject.whole ? [] : textRects(subject.runs[0].node);
  const { top, bottom } = screenRect();
  if (first && (first.top < top || first.bottom > bottom)) {
    moveTo(shoot.scroller, shoot.scroller.scrollTop + first.top - (bottom - top) / 4);
  }
}

function unpin() {
  if (shoot.unpinned) return;
  shoot.unpinned = true;
  for (const element of pinnedElements()) {
    if (encloses(element, shoot.scroller) || element.scrollHeight > innerHeight * 1.2) continue;
    const isFixed = getComputedStyle(element).position === "fixed";
    const away = isFixed ? { opacity: "0" } : { position: "relative", inset: "auto" };
    restyle(element, { transition: "none", ...away }, undo);
  }
}

function pinnedElements() {
  shoot.pinned ??= everywhere("body *, :host *", shoot.roots).filter((element) =>
    /fixed|sticky/.test(getComputedStyle(element).position),
  );
  return shoot.pinned;
}

function measure(frame) {
  const sight = new Sight({ scrolling: false });
  const covers = pinnedElements().flatMap((bar) => sight.rects(bar).map((rect) => [bar, rect]));
  const boxes = new Map();
  shoot.subjects.forEach((subject, index) => {
    const parts = partsOf(subject, sight, frame);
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

// Pairs of a rectangle and what clips it. None, if the words are no longer the ones we read.
function partsOf(subject, sight, frame) {
  const outer = (subject.whole ?? subject.holder ?? subject.owner).getBoundingClientRect();
  const margin = 2000; // text may overflow its element
  if (outer.height && (outer.bottom < frame.top - margin || outer.top > frame.bottom + margin))
    return [];
  if (subject.whole) return sight.rects(subject.whole).map((rect) => [rect, rect]);
  if (subject.runs.some(({ node, data }) => !node.isConnected || node.data !== data)) return [];
  return subject.runs.flatMap(({ node, start, end }) => {
    const view = sight.of(parentOf(node));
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
