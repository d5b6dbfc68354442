// Finds the visible stretches (runs) of a text node, with their text as it is shown.

import { intersect, unite } from "../dom/rects.js";
import { isInked, mostlyWithin, textRects } from "../dom/visibility.js";

const WORDS = /[^\s\u2e80-\ud7ff]+\s*|./gsu;
const LONGEST_CLIPPED = 20_000;
const MOST_BLUR = 1 / 7; // As a share of the font's size.

// `obscured` are the parts of the node that have been found to be "hidden" or "struck".
export function seenRuns(node, view, obscured = []) {
  if (!isInked(view) || view.blur > MOST_BLUR * Number.parseFloat(view.style.fontSize)) return [];
  const runs = unclippedRuns(node, view);
  return obscured.length ? runs.flatMap((whole) => splitRun(whole, obscured, view)) : runs;
}

function splitRun({ node, start, end }, obscured, view) {
  const states = Array(node.length).fill("legible");
  for (const part of obscured) states.fill(part.how, part.start, part.end);
  // The space between two struck words is struck too, so that they make one mark.
  for (const { 0: gap, index } of node.data.matchAll(/\s+/g)) {
    const after = index + gap.length;
    const isStruck = states[index - 1] === "struck" && states[after] === "struck";
    if (isStruck) states.fill("struck", index, after);
  }
  const parts = [];
  for (let from = start, to = start + 1; to <= end; to++) {
    if (to < end && states[to] === states[from]) continue;
    const rects = states[from] === "hidden" ? [] : textRects(node, from, to);
    const isStruck = states[from] === "struck";
    if (rects.length) parts.push({ ...run(node, from, to, rects, view), isStruck });
    from = to;
  }
  return parts;
}

function unclippedRuns(node, view) {
  const rects = textRects(node);
  const whole = (rect) => {
    const seen = intersect(rect, view.clip);
    return mostlyWithin(rect, view.clip) && seen.right - seen.left > rect.width - 4;
  };
  if (rects.length && rects.every(whole)) return [run(node, 0, node.length, rects, view)];
  if (!rects.some((rect) => mostlyWithin(rect, { ...view.clip, left: -1e9, right: 1e9 })))
    return [];

  // The text is clamped or cut short, so only the words that show are kept.
  const spans = [];
  for (const { 0: word, index } of node.data.slice(0, LONGEST_CLIPPED).matchAll(WORDS)) {
    const end = index + word.length;
    const parts = textRects(node, index, index + word.trimEnd().length);
    if (!parts.length || !parts.every((rect) => mostlyWithin(rect, view.clip))) continue;
    if (spans.at(-1)?.[1] === index) spans.at(-1)[1] = end;
    else spans.push([index, end]);
  }
  return spans.map(([start, end]) => run(node, start, end, textRects(node, start, end), view));
}

function run(node, start, end, rects, view) {
  const { style } = view;
  return {
    node,
    start,
    end,
    data: node.data,
    text: asShown(node.data.slice(start, end), style),
    first: rects[0],
    last: rects.at(-1),
    bounds: rects.reduce(unite, null),
    size: Number.parseFloat(style.fontSize),
  };
}

function asShown(text, style) {
  const spaced = style.whiteSpaceCollapse?.startsWith("preserve")
    ? text
    : text.replace(/[ \t\r\n\f]+/g, " ");
  switch (style.textTransform) {
    case "uppercase":
      return spaced.toUpperCase();
    case "lowercase":
      return spaced.toLowerCase();
    case "capitalize":
      return spaced.replace(/(?<![\p{L}\p{N}\p{M}'’\u00ad])\p{Ll}/gu, (c) => c.toUpperCase());
    default:
      return spaced;
  }
}

// Returns the short text that a stylesheet draws beside an element, such as a currency sign.
export function drawnText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const text = /^"([^"\\]{1,16})"$/.exec(style.content)?.[1] ?? "";
  const shown = style.display !== "none" && style.opacity !== "0" && isInked({ style });
  return shown && !/\p{Co}/u.test(text) ? text : "";
}
