// Tests text contrast quickly, for pages with too much text to give to axe-core. It passes only
// plain text on a plain colour. All other text is measured in full.

import { isClear, isPainted } from "../dom/backgrounds.js";
import { backdropOf, contrastOf, over, rgba } from "../dom/colours.js";
import { hasSize, intersect } from "../dom/rects.js";
import { encloses, everywhere, parentOf } from "../dom/tree.js";

const ROW_HEIGHT = 64;

export class QuickContrast {
  #plain = new Map();
  #paintedByRow = null;

  hasContrast(element, ratio) {
    if (!this.#isPlain(element) || this.#overlapsOtherPaint(element)) return false;
    const { color, webkitTextFillColor, textShadow } = getComputedStyle(element);
    const background = backdropOf(element);
    if (!background || textShadow !== "none" || color !== webkitTextFillColor) return false;
    return contrastOf(over(rgba(color, 1), background), background) >= ratio;
  }

  // Neither the element nor an ancestor fades, filters or draws a layer of its own.
  #isPlain(element) {
    if (!element) return true;
    if (!this.#plain.has(element)) {
      const { opacity, filter, mixBlendMode, boxShadow } = getComputedStyle(element);
      const isUnaltered = opacity === "1" && filter === "none" && mixBlendMode === "normal";
      const isPlain = isUnaltered && !boxShadow.includes("inset") && !drawsLayer(element);
      this.#plain.set(element, isPlain && this.#isPlain(parentOf(element)));
    }
    return this.#plain.get(element);
  }

  // True if something other than its ancestors may be behind it, or if it overflows one of them.
  #overlapsOtherPaint(element) {
    this.#paintedByRow ??= paintedByRow();
    const rect = element.getBoundingClientRect();
    for (let at = parentOf(element); at && at !== document.body; at = parentOf(at)) {
      if (isPainted(at) && !hasSize(intersect(rect, at.getBoundingClientRect()))) return true;
    }
    return rowsOf(rect)
      .flatMap((row) => this.#paintedByRow.get(row) ?? [])
      .some(([other, at]) => hasSize(intersect(rect, at)) && !encloses(other, element));
  }
}

function drawsLayer(element) {
  return ["::before", "::after"].some((pseudo) => {
    const { content, backgroundColor, backgroundImage } = getComputedStyle(element, pseudo);
    return content !== "none" && !(isClear(backgroundColor) && backgroundImage === "none");
  });
}

function paintedByRow() {
  const rows = new Map();
  for (const element of everywhere("body *, :host *").filter(isPainted)) {
    const rect = element.getBoundingClientRect();
    for (const row of rowsOf(rect)) {
      if (!rows.has(row)) rows.set(row, []);
      rows.get(row).push([element, rect]);
    }
  }
  return rows;
}

function rowsOf({ top, bottom }) {
  const [first, last] = [top, bottom].map((y) => Math.floor(y / ROW_HEIGHT));
  return Array.from({ length: last - first + 1 }, (_, at) => first + at);
}
