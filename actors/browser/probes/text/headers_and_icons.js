// Attaches table headers and the meaning of icons to the blocks of text that they belong to.

import { hintsOf, pictureName, writtenIn } from "../dom/names_and_landmarks.js";
import { centre, onOneLine } from "../dom/rects.js";
import { encloses, nearest, parentOf } from "../dom/tree.js";
import { drawnText } from "./visible_runs.js";

export const CELL = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";
const ROW = "tr, [role=row]";
const LARGEST_ICON = 48;
const SHAPES = [
  ["tick", /[✓✔☑✅]|(?:^|[\s_-])(?:check|checkmark|tick)(?:[\s_-]|$)/i],
  ["cross", /[✗✘✕✖×❌]|(?:^|[\s_-])(?:x|xmark|times|cross|close)(?:[\s_-]|$)/i],
];

export function mayBeIcon(element) {
  const tag = element.localName;
  if (tag === "svg" || tag === "img" || element.getAttribute("role") === "img") return true;
  return (tag === "i" || tag === "span") && !element.firstChild;
}

export function iconOf(element, visibility) {
  const rect = visibility.rects(element)[0];
  if (!rect || Math.max(rect.right - rect.left, rect.bottom - rect.top) > LARGEST_ICON) return null;
  if (nearest(element, "a[href], button, summary")) return null;
  const signs = `${hintsOf(element)} ${drawnText(element, "::before")}`;
  const shape = SHAPES.find(([, pattern]) => pattern.test(signs))?.[0];
  const label = pictureName(element) || findScreenReaderLabel(element, visibility) || shape;
  return label ? { element, rect, label } : null;
}

function findScreenReaderLabel(icon, visibility) {
  const text = [icon.nextElementSibling, icon.previousElementSibling].find(
    (beside) => beside && visibility.of(beside) && !hasRoom(visibility, beside),
  );
  return text ? writtenIn(text, 60) : parentOf(icon).getAttribute("aria-label");
}

function hasRoom(visibility, element) {
  const { left, right } = visibility.of(element).clip;
  return right - left >= 2 && visibility.sees(element);
}

// Gives each cell the blocks that head its row and column, and each icon to the text it is about.
export function attachHeadersAndIcons(blocks, icons) {
  const firstIn = new Map();
  blocks.forEach((block, index) => {
    if (!block.cell) return;
    // A row is headed by its first words, not by its number.
    const row = /\p{L}/u.test(block.text) ? [nearest(block.cell, ROW)] : [];
    for (const holder of [block.cell, ...row]) {
      if (!firstIn.has(holder)) firstIn.set(holder, index);
    }
  });
  const topRows = new Map();
  const columnHead = (cell) => {
    const table = nearest(cell, "table, [role=table], [role=grid]");
    if (!table) return undefined;
    if (!topRows.has(table)) topRows.set(table, headingCells(table));
    const [x] = centre(cell.getBoundingClientRect());
    return firstIn.get(topRows.get(table).find(([, box]) => box.left <= x && x <= box.right)?.[0]);
  };

  blocks.forEach((block, index) => {
    if (!block.cell) return;
    const heads = [firstIn.get(nearest(block.cell, ROW)), columnHead(block.cell)];
    block.headers = heads.filter((head) => head < index && blocks[head].cell !== block.cell);
  });
  for (const [index, block] of blocks.entries()) {
    if (!block.cell && isLabelOf(blocks[index - 1], block)) block.headers = [index - 1];
  }
  for (const { element, rect, label, next } of icons) {
    const cell = nearest(element, CELL);
    const beside = [blocks[next], blocks[next - 1]].filter((b) => b && onOneLine(b.bounds, rect));
    const inRow = cell && blocks[firstIn.get(cell) ?? firstIn.get(nearest(cell, ROW))];
    const block =
      beside.find((b) => encloses(parentOf(element), b.owner)) ?? inRow ?? beside.at(-1);
    const column = cell && block?.cell !== cell ? (blocks[columnHead(cell)]?.text ?? "") : "";
    block?.marks.push({ kind: "icon", text: label, column });
  }
}

// "Saturday" at one end of a list item and its hours at the other are a row too.
function isLabelOf(label, value) {
  const row = label && nearest(value.owner, "li, dl > div");
  const isPair = row && encloses(row, label.owner) && onOneLine(label.bounds, value.bounds);
  return Boolean(isPair) && label.text.length <= 40 && value.role !== "link";
}

function headingCells(table) {
  const row = table.querySelector(ROW);
  const heads = row?.matches("thead *, :has(> th + th, > td + th, > [role=columnheader])");
  return heads ? [...row.children].map((cell) => [cell, cell.getBoundingClientRect()]) : [];
}
