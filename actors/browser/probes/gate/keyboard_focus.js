// Records where each press of Tab leaves the focus, and whether the focus can be seen.

import { isClear, isPainted } from "../dom/backgrounds.js";
import { hasSize, intersect, screenRect } from "../dom/rects.js";
import { allRoots, elementsAt, encloses, everywhere, is, lineage, nearest } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { tellClock } from "../page/page_scripts.js";
import { finishAnimations, mainScroller, nextFrame } from "../page/scroll_and_settle.js";
import { TABBABLE } from "./extra_criteria.js";
import { finishFades } from "./finish_fades.js";
import { scopeOf } from "./list_elements.js";
import { findOpenModal, isInDialog } from "./modal_dialogs.js";
import { flawOf } from "./run_axe.js";

const OPERABLE = `a[href], button, input:not([type=hidden]), select, textarea, [onclick],
  [role=button], [role=link], [role=checkbox], [role=switch], [role=tab], [role=radio],
  [role=menuitem], [role=combobox], [role=slider], [role=textbox]`;
// Within these, the arrow keys move between members, and only one is a stop.
const COMPOSITE = `[role=tablist], [role=menu], [role=menubar], [role=radiogroup], [role=toolbar],
  [role=listbox], [role=tree], [role=treegrid], [role=grid]`;
const SHOWS_A_CARET = `textarea, [contenteditable], input:not([type=button], [type=submit],
  [type=reset], [type=checkbox], [type=radio], [type=image], [type=range], [type=file])`;
const DRAWS_OWN_FOCUS = "video, audio, object, embed, area";
const FOCUS_STYLES =
  `backgroundColor backgroundImage backgroundSize color textDecoration borderColor
  borderWidth fontWeight opacity transform scale translate filter fill stroke`.split(/\s+/);
const CLEAR_SHADOW = /none|rgba\([^)]*, 0\)[^,]*(?:, )?/g;
const MOST_OUTER = 5;
const MOST_INNER = 12;

let walk = null;

// Starts recording. Returns about how many presses will take the focus through the page, and
// whether the page can react when one of them scrolls it.
export function beginWalk() {
  walk = { stops: new Map(), presses: 0, lastNew: 0, hasLeft: false, roots: allRoots() };
  // Tab goes on from wherever the focus last was, which may be the middle of the page. If a modal
  // dialog is open, a visitor starts there.
  const start = document.createElement("span");
  start.tabIndex = -1;
  walk.modal = findOpenModal();
  (walk.modal ?? document.body ?? document.documentElement).prepend(start);
  start.focus({ preventScroll: true });
  start.remove();
  addEventListener("keyup", notePress, true);
  addEventListener("focus", noteFocus, true);
  // The presses in a frame would not be seen from here, so the focus is kept out of frames.
  for (const frame of everywhere("iframe, frame", walk.roots)) frame.tabIndex = -1;
  walk.scroller = mainScroller();
  walk.top = walk.scroller.scrollTop;
  const { scrollHeight, clientHeight } = walk.scroller;
  walk.mayReact = scrollHeight > clientHeight && !tellClock("unwatched");
  const stops = everywhere(TABBABLE, walk.roots).filter((at) => at.checkVisibility()).length;
  return { stops, may_react: walk.mayReact };
}

export async function walkProgress() {
  if (walk.mayReact && walk.scroller.scrollTop !== walk.top) await awaitReaction();
  return { has_left: walk.hasLeft, idle: walk.presses - walk.lastNew };
}

export function endWalk({ selector, is_trapped, is_whole }) {
  removeEventListener("keyup", notePress, true);
  removeEventListener("focus", noteFocus, true);
  const last = focused();
  last?.blur();
  compareFocusStyles();
  const scope = scopeOf(selector);
  // An unseen element beside a modal dialog is there to send the focus back, so it may not keep it.
  const isJudged = (at, { isHidden }) =>
    !isBehindModal(at) || (isHidden && nearest(at, "[aria-hidden=true]"));
  const stops = [...walk.stops].filter(([at, stop]) => encloses(scope, at) && isJudged(at, stop));
  const flaws = stops.flatMap(([element, stop]) => flawsAt(element, stop));
  const isHeldByDialog = Boolean(is_trapped && last && (walk.modal || isInDialog(last)));
  if (is_trapped && last && !isHeldByDialog) {
    flaws.push(flawOf("keyboard-trap", last, "Neither Tab, Shift+Tab nor Escape gets out of here"));
  }
  const missed = is_whole ? findUnreachedControls(scope) : [];
  const why = "It can be clicked, and the Tab key never reaches it";
  const violations = [...flaws, ...missed.map((at) => flawOf("keyboard-unreachable", at, why))];
  return { violations, stops: stops.length, is_held_by_dialog: isHeldByDialog };
}

function isBehindModal(element) {
  return Boolean(walk.modal) && !encloses(walk.modal, element);
}

// A page gets its scroll event a frame later, and may then show a link or pin a bar. A visitor
// presses Tab slowly enough to see that, so the focused element is judged afterwards.
async function awaitReaction() {
  await nextFrame();
  await finishFades();
  walk.top = walk.scroller.scrollTop;
  const stop = walk.stops.get(walk.current);
  if (!stop || walk.current !== focused()) return;
  Object.assign(stop, placeOfFocus(walk.current), { looks: focusLooks(walk.current, stop.drawn) });
}

function focused() {
  let at = document.activeElement;
  while (at?.shadowRoot?.activeElement) at = at.shadowRoot.activeElement;
  return at === document.body || at === document.documentElement ? null : at;
}

function noteFocus(event) {
  if (event.target !== window) walk.offered = event.composedPath()[0];
}

function notePress() {
  if (walk.hasLeft) return;
  walk.presses++;
  const [element, offered] = [focused(), walk.offered];
  walk.offered = null;
  if (element !== walk.current) compareFocusStyles();
  // If nothing has the focus, either the page has ended or a control has dropped the focus.
  if (!element && offered?.isConnected && !walk.stops.has(offered)) {
    walk.lastNew = walk.presses;
    walk.stops.set(offered, { isDropped: true });
    return;
  }
  walk.hasLeft = !element && walk.stops.size > 0;
  if (!element || walk.stops.has(element)) return;
  finishAnimations(walk.roots);
  walk.current = element;
  walk.lastNew = walk.presses;
  const drawn = findFocusIndicators(element);
  walk.stops.set(element, { ...placeOfFocus(element), drawn, looks: focusLooks(element, drawn) });
}

// Compares the last element's styles with and without the focus, now that the focus has left.
function compareFocusStyles() {
  const stop = walk.stops.get(walk.current);
  if (!stop) return;
  finishAnimations(walk.roots);
  stop.shows = stop.looks !== focusLooks(walk.current, stop.drawn);
  walk.current = null;
}

// Returns the elements that may indicate the focus, such as a card around it or an icon in it.
function findFocusIndicators(element) {
  const hasRing = outlineOf(getComputedStyle(element)) !== "";
  const outer = [...lineage(element)].slice(0, hasRing ? 2 : 1 + MOST_OUTER);
  const inner = [...element.querySelectorAll("*")].slice(0, hasRing ? 1 : MOST_INNER);
  const beside = [element.nextElementSibling, ...(element.labels ?? [])];
  return [...outer, ...inner, ...beside].filter(Boolean);
}

function outlineOf(style) {
  const isUnseen = style.outlineStyle === "none" || isClear(style.outlineColor);
  return isUnseen || style.outlineWidth === "0px" ? "" : style.outline;
}

function focusLooks(element, drawn) {
  const looks = (at, pseudo) => {
    const style = getComputedStyle(at, pseudo);
    if (pseudo && style.content === "none") return "";
    const shadow = style.boxShadow.replace(CLEAR_SHADOW, "");
    return [outlineOf(style), shadow, ...FOCUS_STYLES.map((name) => style[name])].join();
  };
  const { width, height } = element.getBoundingClientRect();
  const parts = drawn.flatMap((at) => [null, "::before", "::after"].map((part) => looks(at, part)));
  return [Math.round(width), Math.round(height), element.offsetLeft, ...parts].join();
}

function placeOfFocus(element) {
  const visibility = new Visibility({ scrolling: false });
  const handles = [element, ...(element.labels ?? [])];
  const rects = handles
    .flatMap((at) => visibility.rects(at))
    .map((r) => intersect(r, screenRect()));
  const points = rects
    .filter(hasSize)
    .flatMap(({ left, top, right, bottom }) =>
      [0.5, 0.1, 0.9].map((share) => [left + share * (right - left), top + share * (bottom - top)]),
    );
  const covers = (point) => {
    const [top] = elementsAt(...point);
    const bar = top && nearest(top, (at) => /fixed|sticky/.test(getComputedStyle(at).position));
    return bar && !encloses(bar, element) && (isPainted(bar) || isPainted(top));
  };
  return { isHidden: !points.length, isCovered: points.length > 0 && points.every(covers) };
}

function flawsAt(element, { isDropped, isHidden, isCovered, shows }) {
  const isSkipped = nearest(element, "[aria-hidden=true]");
  if (isDropped) {
    const why = "It gives up the focus as soon as it gets it";
    return isSkipped || !is(element, OPERABLE)
      ? []
      : [flawOf("keyboard-unreachable", element, why)];
  }
  if (isSkipped) {
    return [flawOf("aria-hidden-focus", element, "It keeps the focus, and screen readers skip it")];
  }
  if (is(element, DRAWS_OWN_FOCUS)) return [];
  if (isCovered)
    return [flawOf("focus-covered", element, "A pinned bar hides it while it has the focus")];
  // A styled field is often a transparent one on top of a drawing.
  if (isHidden && !(shows && is(element, "input, select"))) {
    return [flawOf("focus-hidden", element, "It takes the focus while it cannot be seen")];
  }
  const isPlain = shows === false && !is(element, SHOWS_A_CARET);
  return isPlain ? [flawOf("focus-invisible", element, "Nothing shows that it has the focus")] : [];
}

function findUnreachedControls(scope) {
  const visibility = new Visibility({ scrolling: true });
  const stops = [...walk.stops.keys()];
  const hrefs = new Set(stops.map((stop) => stop.href).filter(Boolean));
  const isReachedAnotherWay = (element) => {
    const group = nearest(element, COMPOSITE) ?? element;
    const isRadio = (stop) => stop.type === "radio" && stop.name === element.name;
    return (
      hrefs.has(element.href) ||
      stops.some((stop) => encloses(group, stop) || encloses(stop, element) || isRadio(stop))
    );
  };
  const isOff = (at) => nearest(at, ":disabled, [aria-disabled=true], [inert], [aria-hidden=true]");
  return everywhere(OPERABLE).filter(
    (at) =>
      !walk.stops.has(at) &&
      !is(at, `${TABBABLE}, label, body, html`) &&
      encloses(scope, at) &&
      visibility.sees(at) &&
      !(isOff(at) || isBehindModal(at) || isReachedAnotherWay(at)),
  );
}
