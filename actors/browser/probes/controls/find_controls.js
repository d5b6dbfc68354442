// Finds the controls that may show more of a page, and reads the state of each.

import { isInForm } from "../dom/form_fields.js";
import { labelledBy, landmarkOf, pictureName, writtenIn } from "../dom/names_and_landmarks.js";
import { byId, everywhere, is, nearest, parentOf, tidy } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { findListeners } from "../page/page_scripts.js";
import { directionOf, hiddenSlides } from "./carousels.js";
import { whyBarred } from "./forbidden_controls.js";
import { isHandMade, labelOfHandMade, shownIn } from "./hand_made.js";
import { isBehindButton, LISTBOX_BUTTON, labelOfListbox, listOptions } from "./listboxes.js";
import { offSideOf } from "./switch_sides.js";
import { asksForHelp, findTooltip } from "./tooltips.js";

// The first row that matches gives the kind.
const KINDS = [
  ["details", "details > summary:first-of-type"],
  ["tab", "[role=tab]"],
  ["select", "select:not([multiple])"],
  ["switch", "[role=switch]"],
  ["radio", "input[type=radio], [role=radio]"],
  ["checkbox", "input[type=checkbox], [role=checkbox]"],
  ["disclosure", ":is(button, a, [role=button], [tabindex])[aria-expanded]"],
  ["toggle", "[aria-pressed]"],
  ["button", "button, input[type=button], input[type=submit], [role=button]:not(a[href])"],
  ["anchor", "a[href*='#'], a[href^='javascript:' i], a:not([href], [name], [id])"],
  ["select", "[role=listbox] [role=option]"],
  ["radio", "[role=menuitemradio]"],
  ["checkbox", "[role=menuitemcheckbox]"],
  ["disclosure", LISTBOX_BUTTON],
  ["button", ":is([role=menuitem], [role=link]):not(a[href], :has(a[href]))"],
];
const DECLARED = KINDS.map(([, selector]) => selector).join(", ");
const TAKES_CLICKS = `${DECLARED}, a[href], label`;
const GROUPS = "fieldset, [role=radiogroup], [role=tablist], [role=group], [role=listbox]";
const STATE_ATTRIBUTES = ["aria-selected", "aria-checked", "aria-expanded", "aria-pressed"];
const TARGET_ATTRIBUTES = ["data-bs-target", "data-target", "href"];
const MOST_CONTROLS = 600;
const MOST_OPTIONS = 24;
const LONGEST_LABEL = 200;
const LONGEST_HINT = 1000;

// Plain controls declare no state, so we remember the ones that we opened.
export const opened = new WeakSet();

// Gathers what is needed to recognise the controls of the page as it is now.
export function inspectPage(visibility = new Visibility({ scrolling: true })) {
  return { visibility, listeners: findListeners() };
}

export function findControls(page, roots) {
  const found = [];
  for (const element of everywhere("body *, :host *", roots)) {
    if (found.length >= MOST_CONTROLS) break;
    found.push(...controlsOf(element, page));
  }
  return found;
}

// Describes an element as a control. A select gives one control for each option, and a switch may
// give one for each side.
export function controlsOf(element, page) {
  const { visibility } = page;
  const declared = is(element, DECLARED) && KINDS.find(([, selector]) => is(element, selector))[0];
  if (!(declared || visibility.of(element)) || leavesPage(element)) return [];
  const kind = declared || (isHandMade(element, page, TAKES_CLICKS) && "button");
  if (!kind) return tooltipOf(element, page);
  if (is(element, ":disabled, [aria-disabled=true]")) return [];
  const handles = [element, ...(element.labels ?? [])].filter((handle) => visibility.sees(handle));
  if (!handles.length) return [];
  const panel = panelOf(element, kind);
  // Tabs often sit in a `nav`, so the landmark is that of their panel.
  const base = { element, handles, kind, panel, landmark: landmarkOf(panel ?? element) };
  base.isInferred = !declared;
  base.inForm = kind !== "details" && isInForm(element);
  if (element.localName === "select") return optionsOf(base, labelOf(element));
  if (kind === "select" && isBehindButton(element)) return [];
  const text = declared ? labelOf(element) : labelOfHandMade(element, LONGEST_LABEL);
  const control = describeControl(base, text || labelOf(element), page);
  if (!control) return [];
  if (is(element, LISTBOX_BUTTON)) return withListedOptions(control);
  return [control, ...offSideOf(control)];
}

function describeControl(base, text, page) {
  const { element, kind, panel } = base;
  const isPlain = kind === "button" || kind === "anchor";
  const group = groupOf(element);
  const turnsTo = isPlain ? directionOf(element, text) : null;
  if (turnsTo) {
    const hint = hiddenSlides(element, panel, page.visibility, LONGEST_HINT);
    const barred = whyBarred(element, kind, text, group, true);
    return { ...base, text: text || turnsTo, group, active: null, hint, barred, turnsTo };
  }
  const isOpen = panel ? page.visibility.sees(panel) : null;
  // A link to a visible section only scrolls, unless a script is wired to it.
  const isWired = opened.has(element) || is(element, "[data-toggle], [data-bs-toggle]");
  if (kind === "anchor" && ((isOpen && !isWired) || !text)) return null;
  const behind = panel ?? hiddenNeighbour(element, page.visibility);
  const barred = whyBarred(element, kind, text, group, Boolean(behind) || opened.has(element));
  const active = stateOf(element, kind) ?? isOpen ?? (opened.has(element) || null);
  const tooltip = isPlain && findTooltip(element, page);
  // A click often closes the tooltip that the mouse has just opened.
  const hoversFirst = Boolean(tooltip) && (asksForHelp(text) || !is(element, DECLARED));
  const hidden = behind ? hiddenText(behind, kind, text) : hoversFirst ? tooltip.hint : "";
  return {
    ...base,
    text,
    group,
    active,
    hint: active || barred ? "" : hidden,
    barred,
    hoversFirst,
  };
}

function tooltipOf(element, page) {
  const tooltip = findTooltip(element, page);
  if (!tooltip || !page.visibility.sees(element) || is(element, "input, textarea")) return [];
  if (nearest(element, `${DECLARED}, a[href]`) || element.querySelector(DECLARED)) return [];
  const own = shownIn(element) || pictureName(element);
  // An icon is named by the words that it follows.
  const around =
    asksForHelp(own) && nearest(parentOf(element), (at) => /\p{L}{2}/u.test(shownIn(at)));
  const text = (around && shownIn(around).length <= LONGEST_LABEL ? shownIn(around) : own) || "?";
  const barred = whyBarred(element, "tooltip", text, "", true);
  const base = {
    element,
    handles: [tooltip.handle],
    landmark: landmarkOf(element),
    barred,
    isInferred: true,
  };
  return [{ ...base, kind: "tooltip", text, group: "", active: null, hint: tooltip.hint }];
}

function withListedOptions(button) {
  const group = labelOfListbox(button.element);
  const options = listOptions(button.element).slice(0, MOST_OPTIONS);
  const labels = [button, ...options.slice(0, 4)].map(({ text }) => text).join(" ");
  const barred = whyBarred(button.element, "select", labels, group, true);
  const opener = { ...button, barred, opensListbox: !options.length };
  const base = { ...opener, kind: "select", group, hint: "", isListed: true };
  return [opener, ...(barred ? [] : options.map((option) => ({ ...base, ...option })))];
}

function leavesPage(element) {
  if (element.localName !== "a" || !element.hasAttribute("href")) return false;
  const url = URL.parse(element.getAttribute("href"), document.baseURI);
  if (!url || url.protocol === "javascript:" || element.getAttribute("href") === "#") return false;
  const samePage = url.href.split("#")[0] === location.href.split("#")[0];
  return !samePage || !url.href.includes("#") || /^#(?:!.|[^/]*\/)/.test(url.hash);
}

function optionsOf(base, label) {
  const barred = whyBarred(base.element, "select", label, groupOf(base.element), false);
  if (barred) return [{ ...base, text: label, barred }];
  const group = label || base.element.name || base.element.id;
  return [...base.element.options]
    .filter((option) => !option.disabled && tidy(option.label))
    .slice(0, MOST_OPTIONS)
    .map((option) => {
      const text = tidy(option.label);
      return { ...base, option, text, group, active: option.selected, hint: "" };
    });
}

function stateOf(element, kind) {
  if (kind === "details") return element.parentElement.open;
  if (element.localName === "input" && kind !== "button") return element.checked;
  const attribute = STATE_ATTRIBUTES.find((name) => element.hasAttribute(name));
  return attribute ? element.getAttribute(attribute) === "true" : null;
}

function panelOf(element, kind) {
  if (kind === "details") return element.parentElement;
  const named = byId(element, element.getAttribute("aria-controls")?.split(/\s+/)[0]);
  const targets = TARGET_ATTRIBUTES.map((name) => element.getAttribute(name)?.split("#")[1]);
  const id = element.getAttribute("id");
  const region = id && element.getRootNode().querySelector(`[aria-labelledby="${CSS.escape(id)}"]`);
  // A script's own target is preferred to ARIA, which is often copied between items unchanged.
  return targets.map((target) => byId(element, target)).find(Boolean) ?? named ?? (region || null);
}

// In a hand-made accordion the answer is in the button, or follows it or the heading around it.
function hiddenNeighbour(element, visibility) {
  const neighbours = [element, parentOf(element)].map((at) => at?.nextElementSibling);
  if (!is(element, DECLARED)) neighbours.unshift(element.lastElementChild);
  return neighbours.find((next) => next?.textContent.trim() && !showsText(next, visibility));
}

function showsText(element, visibility) {
  const view = visibility.of(element);
  return view && view.clip.bottom - view.clip.top >= 2 && visibility.sees(element);
}

function hiddenText(panel, kind, label) {
  const text = writtenIn(panel, LONGEST_HINT);
  return kind === "details" && text.startsWith(label) ? text.slice(label.length).trim() : text;
}

function labelOf(element) {
  const labels = [...(element.labels ?? [])].map((label) => writtenIn(label, LONGEST_LABEL));
  const isInput = /^(?:input|select)$/.test(element.localName);
  const own = isInput ? labels.join(" ") : writtenIn(element, LONGEST_LABEL);
  const value = /^(?:button|submit)$/.test(element.type) && isInput ? element.value : "";
  const name = tidy(own || value || pictureName(element) || labels.join(" "));
  return (name || (element.localName === "select" ? "" : wordsAround(element))).slice(
    0,
    LONGEST_LABEL,
  );
}

// A switch with no label is named by the words around it, such as "Monthly" and "Annual".
function wordsAround(element) {
  if (!is(element, "input, [role=switch], [role=checkbox], [aria-pressed]")) return "";
  const holder = nearest(element, (at) => writtenIn(at, 1) !== "");
  const text = holder ? writtenIn(holder, 81) : "";
  return text.length <= 80 ? text : "";
}

function groupOf(element) {
  const group = nearest(element, GROUPS);
  const legend = group?.querySelector(":scope > legend");
  const name = group && (labelledBy(group) || (legend && writtenIn(legend, LONGEST_LABEL)));
  return name || (element.type === "radio" ? element.name : "");
}
