// Finds the point at which a visitor would click a link or a control, or the reason there is none.

import { chosenSelects } from "../dom/form_fields.js";
import { hintsOf } from "../dom/names_and_landmarks.js";
import { centre, hasSize, intersect, screenRect } from "../dom/rects.js";
import { allRoots, elementsAt, encloses, everywhere, is, lineage, resolve } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { finishAnimations } from "../page/scroll_and_settle.js";
import { controlsOf, findControls, inspectPage, opened } from "./find_controls.js";
import { findOpenOptions, LISTBOX_BUTTON, labelOfOption, rememberOptions } from "./listboxes.js";

const MENU_BUTTON = /menu|menú|menü|navigation|burger|nav-?(?:bar-?)?toggle|☰|メニュー|메뉴|菜单/i;

let aimed = null;
let triedOpeners = new WeakSet();
const triedListboxes = new WeakSet();

export function aimLink(wanted) {
  const anchors = anchorsFor(wanted);
  if (anchors.miss) return anchors;
  finishAnimations(allRoots());
  const visibility = new Visibility({ scrolling: true });
  const href = hrefOf(anchors[0]);
  const seen = anchors.filter((anchor) => visibility.sees(anchor));
  for (const anchor of seen) {
    const point = pointOn(anchor);
    if (!point) continue;
    // Popups are blocked, so the link must open in this tab.
    if (anchor.target || document.querySelector("base[target]"))
      anchor.setAttribute("target", "_self");
    return { href, point };
  }
  return { href, miss: seen.length ? "covered" : "hidden" };
}

function anchorsFor({ href, selector }) {
  let found;
  try {
    found = selector ? resolve(selector) : everywhere("a[href]").filter((a) => hrefOf(a) === href);
  } catch {
    return { miss: "bad_selector" };
  }
  if (!found.length) return { miss: "missing" };
  if (selector && found.length > 1) return { miss: "ambiguous" };
  if (!is(found[0], "a[href]")) return { miss: "not_a_link" };
  const pages = found.filter((anchor) => !anchor.hasAttribute("download"));
  return pages.length ? pages : { miss: "download" };
}

export function hrefOf(anchor) {
  return URL.parse(anchor.getAttribute("href"), document.baseURI)?.href ?? "";
}

export function forgetOpeners() {
  triedOpeners = new WeakSet();
}

// Finds the next element that a visitor would hover over or press to bring a link into view.
export function aimOpener(wanted) {
  const visibility = new Visibility({ scrolling: true });
  const controls = findControls(inspectPage(visibility), allRoots()).filter(
    (c) => !(c.barred || c.active || c.turnsOff || /select|tooltip/.test(c.kind)),
  );
  const anchors = anchorsFor(wanted);
  const near = anchors.miss
    ? []
    : anchors.flatMap((anchor) => openersOf(anchor, controls, visibility));
  const menus = controls.filter(({ element, text }) => MENU_BUTTON.test(text + hintsOf(element)));
  const drawnLater = controls.filter((c) => anchors.miss && /navigation|header/.test(c.landmark));
  for (const { element, handles, kind } of [...near, ...menus, ...drawnLater]) {
    if (triedOpeners.has(element)) continue;
    triedOpeners.add(element);
    const point = firstPoint(handles);
    if (point) return { point, kind: kind ?? null };
  }
  return { miss: "missing" };
}

function openersOf(anchor, controls, visibility) {
  const declared = controls.filter(({ panel }) => panel && encloses(panel, anchor));
  const hidden = [...lineage(anchor)].findLast((element) => !visibility.sees(element));
  const before = [];
  for (let at = hidden?.previousElementSibling; at; at = at.previousElementSibling) before.push(at);
  const heads = before.filter((element) => visibility.sees(element)).slice(0, 2);
  const pressed = controls.filter((c) => heads.some((h) => c.handles.some((e) => encloses(h, e))));
  const holders = [...heads, hidden?.parentElement].filter(Boolean);
  return [...declared, ...pressed, ...holders.map((element) => ({ element, handles: [element] }))];
}

// Finds a recorded control. Its kind, selector, text and group must all still match.
export function aimControl({ kind, selector, text, group }) {
  let found;
  try {
    found = resolve(selector);
  } catch {
    return { miss: "bad_selector" };
  }
  if (found.length !== 1) return { miss: found.length ? "ambiguous" : "missing" };
  const offered = controlsOf(found[0], inspectPage());
  const barred = offered.find((control) => control.barred);
  if (barred) return { miss: "barred", reason: barred.barred };
  aimed = offered.find((c) => c.kind === kind && c.text === text && c.group === (group ?? ""));
  if (!aimed) return { miss: "changed" };
  const point = firstPoint(aimed.handles);
  if (!point) return { miss: "covered" };
  return { point, kind, active: aimed.active, in_form: aimed.inForm, gesture: gestureFor(aimed) };
}

function gestureFor({ kind, option, isListed, hoversFirst, turnsTo }) {
  if (kind === "tooltip") return "hover";
  if (option) return "choose";
  if (isListed) return "open_and_click";
  if (turnsTo) return "turn";
  return hoversFirst ? "hover_or_click" : "click";
}

// Finds the aimed option in its listbox, if that is open.
export function aimOption() {
  const options = findOpenOptions(aimed.element, new Visibility({ scrolling: true }));
  const option = options.find((each) => labelOfOption(each) === aimed.text);
  const point = option && pointOn(option);
  return point ? { point } : { miss: option ? "covered" : "hidden" };
}

// Aims at the next custom select whose options are not known until it is opened.
export function aimUnknownListbox() {
  const buttons = everywhere(LISTBOX_BUTTON).filter((button) => !triedListboxes.has(button));
  const page = buttons.length && inspectPage();
  for (const button of buttons) {
    triedListboxes.add(button);
    [aimed] = controlsOf(button, page);
    const point = aimed?.opensListbox && !aimed.barred && firstPoint(aimed.handles);
    if (point) return { point };
  }
  return { miss: "missing" };
}

export function rememberAimedOptions() {
  rememberOptions(aimed.element, new Visibility({ scrolling: true }));
}

// Takes the focus from the aimed button. Returns true if its listbox is still open.
export function leaveAimedListbox() {
  aimed.element.blur();
  return aimed.element.ariaExpanded === "true";
}

export function chooseAimedOption() {
  chosenSelects.add(aimed.element);
  aimed.option.selected = true;
  for (const type of ["input", "change"]) {
    aimed.element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }
}

// Returns the control's state. A framework may have replaced it, so it may be looked up again.
export function aimedState(selector) {
  const element = aimed.element.isConnected ? aimed.element : resolve(selector)[0];
  const now = element ? controlsOf(element, inspectPage()) : [];
  const isOption = aimed.option || aimed.isListed;
  const option = now.find(({ kind, text }) => kind === "select" && text === aimed.text);
  const active = (isOption ? option : now[0])?.active;
  return { active: aimed.turnsOff && typeof active === "boolean" ? !active : active };
}

export function aimAgain() {
  return { point: firstPoint(aimed.handles) };
}

export function rememberAimedIsOpen() {
  if (!(aimed.turnsOff || aimed.isListed)) opened.add(aimed.element);
}

function firstPoint(handles) {
  for (const handle of handles) {
    const point = pointOn(handle);
    if (point) return point;
  }
  return null;
}

// Scrolls only when it must, because scrolling moves the mouse off a hover menu.
function pointOn(element) {
  const point = hitPoint(element);
  if (point) return point;
  const boxed = element.getClientRects().length ? element : element.firstElementChild;
  (boxed ?? element.parentElement)?.scrollIntoView({ block: "center", behavior: "instant" });
  return hitPoint(element);
}

function hitPoint(element) {
  const screen = screenRect();
  for (const rect of new Visibility({ scrolling: false }).rects(element)) {
    const shown = intersect(rect, screen);
    if (!hasSize(shown)) continue;
    const [middle, y] = centre(shown);
    for (const x of [middle, shown.left + 2, shown.right - 2]) {
      if (takesClick(element, elementsAt(x, y)[0])) return [x - screen.left, y - screen.top];
    }
  }
  return null;
}

function takesClick(element, top) {
  if (!top) return false;
  // Slotted text is reported as the host it was written in.
  const isSlotted = top === element.getRootNode().host && element.querySelector("slot");
  if (isSlotted || top === element) return true;
  // A button inside a link, or a link inside a summary, would take the click.
  const inner = [...lineage(top)].slice(0, Math.max(0, [...lineage(top)].indexOf(element)));
  const isTaken = inner.some(
    (at) => is(at, "a[href]") || (is(at, "button") && element.localName !== "a"),
  );
  return encloses(element, top) && !isTaken;
}
