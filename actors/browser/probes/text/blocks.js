// Reads the page's visible text, in the blocks that a reader would quote.

import { blendsIn, isPainted } from "../dom/backgrounds.js";
import { fieldText, isField } from "../dom/form_fields.js";
import { ownLandmark, within } from "../dom/names_and_landmarks.js";
import { area, gapBetween, intersect, onOneLine, unite } from "../dom/rects.js";
import { childrenOf, is, parentOf, tidy } from "../dom/tree.js";
import { isFolded } from "../dom/visibility.js";
import { generatedText, pseudoElement } from "./generated_text.js";
import { attachHeadersAndIcons, CELL, iconOf, mayBeIcon } from "./headers_and_icons.js";
import { drawnText, seenRuns } from "./visible_runs.js";

const PHRASING =
  /^(?:span|b|i|u|s|em|strong|small|su[bp]|del|ins|mark|bdi|abbr|code|time|data|tspan)$/;
const CONTROL = "button, summary, label, [role=button], [role=tab], [role=switch]";
const FRAME = "iframe, frame, object[data], embed[src]";
const MOST_BLOCKS = 80_000;
const READING_MS = 6000;
const LONGEST_PRICE = 48;

// Reads the page, or only `parts` of it. `obscured` maps a text node to what is hidden or struck.
export function readBlocks(visibility, parts = [document.documentElement], obscured = new Map()) {
  const reader = new BlockReader(visibility, obscured);
  for (const part of parts) {
    reader.visit(part, { landmark: "main", role: "text", level: 0, owner: part });
    reader.close();
  }
  attachHeadersAndIcons(reader.blocks, reader.icons);
  return reader;
}

class BlockReader {
  blocks = [];
  icons = [];
  layers = []; // Every painted box, since any of them may cover text.
  pseudoTexts = []; // Each `::before` and `::after` that shows words.
  frames = []; // Each frame, with the index of the block that follows it.
  blockOfLink = new Map();
  textOfLink = new Map();
  truncated = false;
  #open = null;
  #space = false;
  #apart = false;
  #backgrounds = {};
  #generated = []; // Blocks of generated text, which are added after the open block.
  #visibility;
  #obscured;
  #until = performance.now() + READING_MS;

  constructor(visibility, obscured) {
    this.#visibility = visibility;
    this.#obscured = obscured;
  }

  visit(element, outer) {
    if (this.blocks.length >= MOST_BLOCKS || performance.now() > this.#until) {
      this.truncated = true;
      return;
    }
    const view = this.#visibility.of(element);
    if (!view) return;
    const { display } = view.style;
    const flows = display === "inline" || display === "contents" || display.startsWith("ruby");
    const inLine = flows || (display.startsWith("inline") && PHRASING.test(element.localName));
    const place = placeOf(element, outer, inLine);
    if (!inLine) this.close();
    if (!flows) this.#apart = true;
    if (element.localName === "br") this.#space = true;
    if (
      view.style.visibility === "visible" &&
      (isPainted(element, view.style) || isRule(view.style))
    ) {
      this.#layer({ element, style: view.style, rect: element.getBoundingClientRect() }, view);
    }
    if (isField(element)) this.#field(element, place);
    else if (is(element, FRAME)) this.#frame(element, view, place);
    else this.#children(element, view, place);
    if (!flows) this.#apart = true;
    if (!inLine) this.close();
  }

  #children(element, view, place) {
    const icon = mayBeIcon(element) && iconOf(element, this.#visibility);
    if (icon) this.icons.push({ ...icon, next: this.blocks.length });
    const isFigure =
      element.childNodes.length === 1 && /^\s*\d[\d.,]*\s*$/.test(element.firstChild.data);
    this.#pseudo(element, "::before", view, place, isFigure);
    for (const node of childrenOf(element)) {
      if (node.nodeType === Node.ELEMENT_NODE) this.visit(node, place);
      if (node.nodeType !== Node.TEXT_NODE) continue;
      if (!/[^ \t\r\n\f]/.test(node.data) && place.role !== "code") this.#space = true;
      else if (place.role === "code" && !node.data.trim()) this.#keepLayout(node.data);
      else if (!isFolded(node, element, view)) {
        for (const run of seenRuns(node, view, this.#obscured.get(node))) {
          if (blendsIn(element, view, run.bounds, this.#backgrounds)) continue;
          if (isFigure) run.text = withDrawnText(element, run.text);
          this.#add(run, view, place);
        }
      }
    }
    this.#pseudo(element, "::after", view, place, isFigure);
  }

  #layer(layer, view) {
    const rect = intersect(layer.rect, view.own);
    if (area(rect)) this.layers.push({ isPinned: view.isPinned, ...layer, rect });
  }

  // Generated text in a line goes into its block's `shown`. Any other is a block of its own.
  #pseudo(element, name, view, place, isFigure) {
    const pseudo = pseudoElement(element, name, view);
    if (!pseudo) return;
    const { style, rect } = pseudo;
    if (rect && (isPainted(element, style) || isRule(style) || style.content !== '""')) {
      const isPinned = view.isPinned || style.position === "fixed";
      this.#layer({ ...pseudo, isPseudo: true, isPinned }, { own: rect });
    }
    const text = isFigure && drawnText(element, name) ? "" : generatedText(pseudo);
    const [bounds] = text ? this.#visibility.rects(element) : [];
    if (!(bounds || (text && rect))) return;
    const isInLine = !rect && style.display.startsWith("inline");
    const generated = { ...newBlock({ ...place, role: "generated", level: 0 }), owner: element };
    Object.assign(generated, { text: tidy(text), bounds: rect ?? bounds, whole: element });
    this.pseudoTexts.push({ element, name, style, text: generated.text, rect: generated.bounds });
    if (!isInLine) return void this.#generated.push(generated);
    this.#open ??= newBlock(place);
    this.#open.shown += (this.#space ? " " : "") + text;
    this.#open.generated ??= generated;
  }

  #keepLayout(whitespace) {
    if (!this.#open) return;
    this.#open.text += whitespace;
    this.#open.shown += whitespace;
  }

  #frame(element, view, place) {
    this.close();
    this.frames.push({ element, next: this.blocks.length });
    if (element.localName === "object") this.#children(element, view, place); // Its fallback.
  }

  #field(element, place) {
    const text = tidy(fieldText(element));
    const [bounds] = this.#visibility.rects(element);
    if (!text || !bounds) return;
    this.close();
    const field = newBlock({ ...place, owner: element, role: "field" });
    this.blocks.push({ ...field, text, bounds, whole: element });
  }

  #add(run, view, place) {
    this.#open ??= newBlock(place);
    const block = this.#open;
    const last = block.runs.at(-1);
    const parted = last && (onOneLine(last.last, run.first) ? isGap(last, run, 0.3) : this.#apart);
    const spaced = this.#space || parted || run.text.startsWith(" ");
    const glue = spaced && block.text && !/\s$/.test(block.text) ? " " : "";
    const piece = place.role === "code" ? run.text : glue + run.text.replace(/^ /, "");
    block.text += piece;
    block.shown += (spaced ? " " : "") + run.text;
    block.runs.push(run);
    block.bounds = unite(block.bounds, run.bounds);
    this.#space = this.#apart = false;
    run.isStruck ||= view.struck;
    if (run.isStruck) addMark(block, "struck", piece, last?.isStruck);
    if (place.raised && /\d$/.test(last?.text) && /^\d/.test(run.text)) {
      addMark(block, "raised", run.text);
    }
    if (place.link) {
      block.links.add(place.link);
      const lead = last ? glue : " ";
      this.textOfLink.set(place.link, (this.textOfLink.get(place.link) ?? "") + lead + run.text);
    } else if (/[\p{L}\p{N}]/u.test(run.text)) block.hasProse = true;
  }

  close() {
    const block = this.#open;
    this.#open = null;
    if (block && /[^\s\u200b-\u200f\u2060\p{Co}]/u.test(block.text)) this.#keep(block);
    else if (block?.generated) this.blocks.push({ ...block.generated, text: tidy(block.shown) });
    if (this.#generated.length) this.blocks.push(...this.#generated.splice(0));
  }

  #keep(block) {
    block.text = block.text.trim();
    for (const mark of block.marks) mark.text = mark.text.trim();
    if (block.role === "text" && !block.hasProse && block.links.size) block.role = "link";
    const previous = this.blocks.at(-1);
    if (previous && continues(previous, block)) join(previous, block);
    else this.blocks.push(block);
    for (const link of block.links) {
      if (!this.blockOfLink.has(link)) this.blockOfLink.set(link, this.blocks.length - 1);
    }
  }
}

function placeOf(element, outer, inLine) {
  const tag = element.localName;
  const place = { ...outer, landmark: within(outer.landmark, ownLandmark(element)) };
  if (!inLine) place.owner = element;
  if (tag === "a" && element.hasAttribute("href")) place.link = element;
  if (tag === "sup") place.raised = true;
  if (/^h[1-6]$/.test(tag) || element.getAttribute("role") === "heading") {
    place.role = "heading";
    place.level = Math.trunc(Number(element.getAttribute("aria-level"))) || Number(tag[1]) || 2;
  } else if (is(element, CELL)) place.cell = element;
  else if (tag === "pre") place.role = "code";
  else if (place.role === "text" && is(element, CONTROL)) place.role = "control";
  return place;
}

function newBlock({ owner, role, level, landmark, cell }) {
  const parts = { runs: [], marks: [], headers: [], links: new Set() };
  return { owner, role, level, landmark, cell, text: "", shown: "", bounds: null, ...parts };
}

// A positioned box with a border may be a line that is drawn through text.
function isRule({ position, borderTopWidth, borderBottomWidth }) {
  return position === "absolute" && (borderTopWidth !== "0px" || borderBottomWidth !== "0px");
}

function addMark(block, kind, text, extendsLast) {
  if (extendsLast && block.marks.at(-1)?.kind === kind) block.marks.at(-1).text += text;
  else block.marks.push({ kind, text });
}

function withDrawnText(element, text) {
  const [before, after] = ["::before", "::after"].map((pseudo) => drawnText(element, pseudo));
  return before || after ? before + text.trim() + after : text;
}

function isGap(a, b, ems) {
  return gapBetween(a.last, b.first) > ems * Math.max(a.size, b.size);
}

// Tests whether two blocks read as one. Flex, grid and floats split "$29/month" into several.
function continues(a, b) {
  const [left, right] = [a.runs.at(-1), b.runs[0]];
  if (!left || a.role !== b.role || a.role === "link" || a.cell !== b.cell) return false;
  if (a.owner.localName === "li" || (a.role === "control" && !areInline(a.owner, b.owner))) {
    return false;
  }
  if (!onOneLine(left.last, right.first) || isGap(left, right, 1)) return false;
  if (!isGap(left, right, -0.3)) return false; // One block lies on top of the other.
  const text = a.text + b.text;
  const isPrice = text.length <= LONGEST_PRICE && /\d/.test(text);
  return areClose(a.owner, b.owner) && (isPrice || areInline(a.owner, b.owner));
}

function areInline(a, b) {
  const flows = (one, other) => PHRASING.test(one.localName) || one === parentOf(other);
  return flows(a, b) && flows(b, a);
}

function areClose(a, b) {
  const family = (element) => [element, parentOf(element), parentOf(parentOf(element) ?? element)];
  return family(a).some((element) => family(b).includes(element));
}

function join(a, b) {
  const [left, right] = [a.runs.at(-1), b.runs[0]];
  const gap = gapBetween(left.last, right.first);
  // A currency sign may sit a little apart from its number and still belong to it.
  const tight = /\p{Sc}$/u.test(a.text) || /^[/.,%]/.test(b.text);
  const spaced = tight ? isGap(left, right, 0.3) : gap > 1;
  if (!spaced && /\d$/.test(a.text) && /^\d/.test(b.text)) addMark(a, "raised", b.text);
  a.text += (spaced ? " " : "") + b.text;
  a.shown = a.shown.trimEnd() + (spaced ? " " : "") + b.shown.trimStart();
  a.generated ??= b.generated;
  a.runs.push(...b.runs);
  a.marks.push(...b.marks);
  a.bounds = unite(a.bounds, b.bounds);
  if (parentOf(a.owner) === parentOf(b.owner)) a.holder = parentOf(a.owner);
}
