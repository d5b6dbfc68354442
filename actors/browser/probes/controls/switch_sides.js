// Describes the off side of a switch as a control of its own.

import { onOneLine } from "../dom/rects.js";
import { lineage, tidy } from "../dom/tree.js";

const SWITCHES = /^(?:switch|checkbox|toggle)$/;
const LONGEST_SIDE = 40;
const MOST_WRAPPERS = 3;

// A switch between two labels, such as "Monthly" and "Annual", has the first as its off side.
export function offSideOf(control) {
  const { element, kind, text, active, barred } = control;
  if (!SWITCHES.test(kind) || barred || active === null) return [];
  const wrappers = [...lineage(element)].slice(0, 1 + MOST_WRAPPERS);
  const sides = wrappers.map((at) =>
    ["previousSibling", "nextSibling"].map((way) => wordsBeside(at, way)),
  );
  const [before] = sides.find((both) => both.every(Boolean)) ?? [];
  const isNamed = before && before !== text;
  if (!(isNamed || active)) return [];
  const name = isNamed ? before : `${text} (off)`;
  return [{ ...control, text: name, active: !active, hint: "", turnsOff: true }];
}

// Returns the nearest words in that direction, if they are few and on the element's line.
function wordsBeside(element, direction) {
  let node = element[direction];
  while (node && (node instanceof Comment || !tidy(node.textContent))) node = node[direction];
  if (!node || tidy(node.textContent).length > LONGEST_SIDE) return "";
  const range = new Range();
  range.selectNode(node);
  const own = element.getBoundingClientRect();
  return !own.height || onOneLine(own, range.getBoundingClientRect()) ? tidy(node.textContent) : "";
}
