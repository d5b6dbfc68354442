// Prepares pairs of screenshots, with some words and without them. A word that changes no pixel
// cannot be read, whatever hides it. capture/legibility.py takes and compares the pictures.

import { area, intersect, screenRect } from "../dom/rects.js";
import { addSheet, restyle, undoAll } from "../dom/restyle.js";
import { allRoots, encloses, lineage, nearest, parentOf } from "../dom/tree.js";
import { textRects, Visibility } from "../dom/visibility.js";
import { finishAnimations, mainScroller, moveTo, nextFrame } from "../page/scroll_and_settle.js";
import { scrollStops } from "./covered_text.js";

const TESTED_WORD = /[^\s\u2e80-\ud7ff]+|\S/gu;
const MOST_WORDS_AT_ONCE = 600;
const NO_INK = `::highlight(evident) {
  color: transparent; -webkit-text-fill-color: transparent; -webkit-text-stroke-color: transparent }`;

let trial = null;

// `runs` come most important first, and `pinned` are the page's fixed and sticky painted boxes.
export function beginLegibility(runs, pinned) {
  const scroller = mainScroller();
  const start = scroller.scrollTop;
  const pending = [...new Set(runs)].flatMap(({ node, start: from, end: to, size }) =>
    [...node.data.slice(from, to).matchAll(TESTED_WORD)].flatMap(({ 0: text, index }) => {
      const word = { node, start: from + index, end: from + index + text.length, text, size };
      const [rect] = textRects(node, word.start, word.end);
      return rect ? [{ ...word, rect, stops: scrollStops(scroller, start, rect) }] : [];
    }),
  );
  trial = { scroller, start, pending, pinned, shown: [], judged: [], undo: [] };
}

// Scrolls to the next words to test, and returns their boxes. At the end it returns no boxes.
export async function nextWords() {
  while (trial.pending.length) {
    const [first] = trial.pending;
    if (first.wasHidden || !wordsOnScreen([first]).length) await scrollToWord(first);
    trial.shown = apartFromEachOther(wordsOnScreen(trial.pending));
    if (trial.shown[0] === first) {
      const { left, top, right } = screenRect();
      const boxes = trial.shown.map(({ rect, size }) => [
        ...[rect.left - left, rect.top - top, rect.width, rect.height, size],
      ]);
      return { width: right - left, boxes };
    }
    if (!first.stops.length) settleWord(first, first.wasHidden ? "hidden" : "legible");
  }
  return { width: 0, boxes: [] };
}

export function hideWords() {
  const ranges = trial.shown.map(
    ({ node, start, end }) =>
      new StaticRange({
        startContainer: node,
        startOffset: start,
        endContainer: node,
        endOffset: end,
      }),
  );
  CSS.highlights.set("evident", new Highlight(...ranges));
  trial.undo.push(addSheet(NO_INK, allRoots()), () => CSS.highlights.delete("evident"));
  // A highlight does not affect SVG text, or text that is clipped from a background.
  for (const holder of new Set(trial.shown.map(({ node }) => parentOf(node)))) {
    if (holder instanceof SVGElement) restyle(holder, { visibility: "hidden" }, trial.undo);
  }
  const isStencil = (at) => getComputedStyle(at).backgroundClip.includes("text");
  for (const stencil of new Set(trial.shown.map(({ node }) => nearest(node, isStencil)))) {
    const bare = {
      transition: "none",
      "background-image": "none",
      "background-color": "transparent",
    };
    if (stencil) restyle(stencil, bare, trial.undo);
  }
}

// Each verdict is "legible", "hidden" or "struck", for the words that `nextWords` last gave. It is
// null for a word of a frame that was not on the screen, which is then tested later.
export function recordWords(verdicts) {
  undoAll(trial.undo);
  const [first] = trial.shown;
  for (const [at, word] of trial.shown.entries()) {
    if (verdicts[at] === null) continue;
    const bars = verdicts[at] === "hidden" ? pinnedOver(word) : [];
    if (!bars.length && !(verdicts[at] === "hidden" && isPinned(word))) {
      settleWord(word, verdicts[at]);
      continue;
    }
    // It may show at another scroll position. Words on the first word's line share its positions.
    const isInStep = word !== first && Math.abs(word.rect.top - first.rect.top) < word.size;
    const isAllCovered = bars.some((rect) => area(rect) > 0.9 * area(screenRect()));
    if (isInStep) word.stops = [...first.stops];
    word.wasHidden = true;
    if (!word.stops.length || (isAllCovered && bars.length === 1)) settleWord(word, "hidden");
  }
}

// Scrolls back, and returns the words that are hidden or struck out.
export function endLegibility() {
  undoAll(trial.undo);
  moveTo(trial.scroller, trial.start);
  // Punctuation may change too few pixels, so it counts as hidden only next to a hidden word.
  const hidden = trial.judged.filter(({ how }) => how === "hidden");
  const isWord = ({ text }) => /[\p{L}\p{N}]/u.test(text);
  const touches = (a, b) =>
    a.node === b.node && Math.min(Math.abs(a.start - b.end), Math.abs(b.start - a.end)) <= 1;
  return trial.judged.filter(
    (word) =>
      word.how === "struck" ||
      isWord(word) ||
      hidden.some((other) => isWord(other) && touches(word, other)),
  );
}

function settleWord(word, how) {
  trial.pending.splice(trial.pending.indexOf(word), 1);
  if (how !== "legible") trial.judged.push({ ...word, how });
}

async function scrollToWord(word) {
  moveTo(trial.scroller, word.stops.shift() ?? trial.start);
  if (!word.wasHidden && !wordsOnScreen([word]).length) {
    parentOf(word.node)?.scrollIntoView({
      block: "nearest",
      inline: "nearest",
      behavior: "instant",
    });
  }
  await nextFrame();
  finishAnimations(allRoots());
}

function wordsOnScreen(words) {
  const visibility = new Visibility({ scrolling: false });
  const screen = screenRect();
  const found = [];
  for (const word of words) {
    const view =
      word.node.isConnected && word.end <= word.node.length && visibility.of(parentOf(word.node));
    const [rect] = view ? textRects(word.node, word.start, word.end) : [];
    if (!rect || area(intersect(intersect(rect, view.clip), screen)) < 0.7 * area(rect)) continue;
    word.rect = rect;
    if (found.push(word) === MOST_WORDS_AT_ONCE) break;
  }
  return found;
}

// Leaves out words that overlap another, since a change in their pixels could belong to either.
function apartFromEachOther(words) {
  const kept = [];
  for (const word of words) {
    const collides = (other) =>
      other.node !== word.node &&
      area(intersect(word.rect, other.rect)) > 0.3 * Math.min(area(word.rect), area(other.rect));
    if (!kept.some(collides)) kept.push(word);
  }
  return kept;
}

function pinnedOver({ node, rect }) {
  return trial.pinned
    .filter((element) => !encloses(element, node))
    .map((element) => intersect(element.getBoundingClientRect(), screenRect()))
    .filter((bar) => area(intersect(bar, rect)) > 0);
}

function isPinned({ node }) {
  return [...lineage(parentOf(node))].some((at) =>
    /fixed|sticky/.test(getComputedStyle(at).position),
  );
}
