// Locates each word of a block, so that a quote can be highlighted without its neighbours.

import { unite } from "../dom/rects.js";
import { textRects } from "../dom/visibility.js";

// In writing systems without spaces, each letter counts as a word.
const WORD = /[^\s\u0e00-\u0eff\u2e80-\ud7ff]+|\S/gu;
const MOST_WORDS = 1500;

// Returns [letters, x, y, width, height] for each word. A word that wraps is split into letters.
export function wordsOf({ runs = [] }, frame) {
  const words = [];
  const add = (text, rects) => {
    const { left, top, right, bottom } = rects.reduce(unite, null) ?? { left: 0, top: 0 };
    const size = rects.length ? [right - left, bottom - top] : [0, 0];
    words.push([[...text].length, left - frame.left, top - frame.top, ...size]);
  };
  for (const { node, start, end } of runs) {
    for (const { 0: word, index } of node.data.slice(start, end).matchAll(WORD)) {
      if (words.length > MOST_WORDS) return words;
      let at = start + index;
      const rects = textRects(node, at, at + word.length);
      if (rects.length < 2) add(word, rects);
      for (const letter of rects.length < 2 ? "" : word) {
        add(letter, textRects(node, at, at + letter.length).slice(-1));
        at += letter.length;
      }
    }
  }
  return words;
}
