// Reads the page's text without its covered parts. `describe` then adds links and controls.

import { encloses, everywhere, parentOf, tidy } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { findCountingDigits } from "../page/counters.js";
import { describeFrames } from "../page/frames.js";
import { overlays } from "../page/overlays.js";
import { mainScroller, pageOf } from "../page/scroll_and_settle.js";
import { readBlocks } from "./blocks.js";
import { findCovers } from "./covered_text.js";
import { beginLegibility, endLegibility } from "./legibility.js";

export let reading = null;

// This does only what is cheap enough for every block of a huge page.
export function readText() {
  const visibility = new Visibility({ scrolling: true });
  const reader = readBlocks(visibility);
  const { covered, doubtful } = findCovers(reader.blocks, reader.layers, visibility);
  reading = { visibility, reader, doubtful, obscured: new Map(), covered: new Set() };
  // A `marquee` starts outside its box, and its animation cannot be advanced.
  for (const marquee of everywhere("marquee")) {
    if (visibility.sees(marquee)) reading.covered.add(tidy(marquee.textContent));
  }
  const counting = findCountingDigits();
  reading.isCounting = counting.some(({ node }) => visibility.sees(parentOf(node)));
  const omitted = [...covered, ...counting];
  if (omitted.length) leaveOut(omitted.map((run) => ({ ...run, how: "hidden" })));
  return describeReadText();
}

// Reads overlays. `places` are indexes into the list that `findOverlays` last returned.
export function readOverlayText(places) {
  const visibility = new Visibility({ scrolling: true });
  const all = places.map((place) => overlays[place]);
  const outermost = all.filter(
    (one) => !all.some((other) => other !== one && encloses(other, one)),
  );
  reading = {
    visibility,
    reader: readBlocks(visibility, outermost),
    doubtful: [],
    covered: new Set(),
  };
  return describeReadText();
}

export function beginReadingPixels(wanted) {
  const { reader, doubtful } = reading;
  const pinned = reader.layers.filter((layer) => layer.isPinned).map((layer) => layer.element);
  beginLegibility([...wanted.flatMap((at) => reader.blocks[at].runs), ...doubtful], pinned);
}

// Returns the text without its illegible words, or null if every tested word is legible.
export function applyLegibility() {
  const words = endLegibility();
  if (!words.length) return null;
  leaveOut(words);
  return describeReadText();
}

// Reads the page again, now that these parts of text nodes are known to be hidden or struck.
function leaveOut(parts) {
  const { obscured, covered, reader } = reading;
  for (const part of parts) {
    if (!obscured.has(part.node)) obscured.set(part.node, []);
    obscured.get(part.node).push(part);
  }
  const isHidden = ({ node }) => obscured.get(node)?.some(({ how }) => how === "hidden");
  for (const block of reader.blocks) if (block.runs.some(isHidden)) covered.add(block.text);
  reading.visibility = new Visibility({ scrolling: true });
  reading.reader = readBlocks(reading.visibility, undefined, obscured);
}

function describeReadText() {
  const scroller = mainScroller();
  const origin = pageOf(scroller).isDocument ? 0 : scroller.getBoundingClientRect().top;
  const { blocks, truncated } = reading.reader;
  const topOf = (y) => y - origin + scroller.scrollTop;
  const elements = blocks.map((block) => {
    const { text, role, level, landmark, cell, bounds, headers, marks } = block;
    const shown = tidy(block.shown);
    return {
      text,
      with_generated: block.generated && shown !== tidy(text) ? shown : undefined,
      role: cell && role === "text" ? "cell" : role,
      level,
      landmark,
      top: Math.round(topOf(bounds.top)),
      headers,
      marks,
    };
  });
  return {
    elements,
    truncated,
    language: document.documentElement.getAttribute("lang") ?? "",
    covered: [...reading.covered],
    frames: describeFrames(reading.reader, reading.visibility, topOf),
    is_counting: Boolean(reading.isCounting),
    is_error_page: location.protocol === "chrome-error:",
    doubtful_runs: reading.doubtful.length,
  };
}
