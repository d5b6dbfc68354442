// Measures how much of a page is laid out but not drawn, as while it waits for a script.

import { area, intersect } from "../dom/rects.js";
import { childrenOf } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";

// Testing tools add these to hide the parts that they will rewrite.
const ANTI_FLICKER = `.async-hide, [class*=anti-flicker i], [class*=antiflicker i],
  style:is([id*=flicker i], [id*=prehid i], #_vis_opt_path_hides, #at-body-style, #abhide)`;
const LOWEST_SECTION = 40;

export function measureConcealment() {
  const root = document.documentElement;
  const has_snippet = Boolean(document.querySelector(ANTI_FLICKER));
  const hasText = /\S/.test(document.body?.textContent ?? "");
  if ([root, document.body].some((at) => at && isUndrawn(at, true))) {
    return { share: Number(hasText), has_snippet };
  }
  const height = concealedHeight(document.body ?? root, new Visibility({ scrolling: true }));
  return { share: height / Math.max(1, root.getBoundingClientRect().height), has_snippet };
}

function isUndrawn(element, countsDisplay = false) {
  const { opacity, visibility, display } = getComputedStyle(element);
  return opacity === "0" || visibility === "hidden" || (countsDisplay && display === "none");
}

function concealedHeight(parent, visibility) {
  const clip = visibility.of(parent)?.clip;
  const children = clip ? [...childrenOf(parent)].filter((node) => node instanceof Element) : [];
  const boxes = children
    .filter((element) => !/absolute|fixed/.test(getComputedStyle(element).position))
    .map((element) => ({ element, rect: intersect(element.getBoundingClientRect(), clip) }))
    .filter(({ rect }) => area(rect) && rect.bottom - rect.top >= LOWEST_SECTION);
  const drawn = new Set(boxes.filter(({ element }) => !isUndrawn(element)));
  const rows = new Map(); // Boxes that are side by side add their height once.
  for (const box of boxes) {
    const { element, rect } = box;
    // The slides of a carousel lie on top of each other, and only one is drawn.
    const isCovered = () => [...drawn].some((other) => area(intersect(other.rect, rect)));
    let height = 0;
    if (drawn.has(box)) height = concealedHeight(element, visibility);
    else if (/\S/.test(element.textContent) && !isCovered()) height = rect.bottom - rect.top;
    rows.set(rect.top, Math.max(height, rows.get(rect.top) ?? 0));
  }
  return [...rows.values()].reduce((sum, height) => sum + height, 0);
}

// Returns a number that changes when scripts are started or text is shown.
export function measureContent() {
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that shows is counted
  return document.scripts.length + (document.body?.innerText.length ?? 0);
}
