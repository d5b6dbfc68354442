// Finds the controls that may show more of a page, and reads the state of each.

import { labelledBy, landmarkOf, pictureName, writtenIn } from "../dom/names_and_landmarks.js";
import { byId, everywhere, is, nearest, parentOf, tidy } from "../dom/tree.js";
import { whyBarred } from "./forbidden_controls.js";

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
];
const DECLARED = KINDS.map(([, selector]) => selector).join(", ");
// A `div` that a script has made into a button.
const HAND_MADE = `:is(div, span, h2, h3, h4, dt, p, li):is([onclick], [class*=burger i],
  [class*=accordion i], [class*=toggle i], [class*=question i])`;
const STATE_ATTRIBUTES = ["aria-selected", "aria-checked", "aria-expanded", "aria-pressed"];
const TARGET_ATTRIBUTES = ["data-bs-target", "data-target", "href"];
const MOST_CONTROLS = 600;
const MOST_OPTIONS = 24;
const LONGEST_LABEL = 200;
const LONGEST_HINT = 1000;

// Plain controls declare no state, so we remember the ones that we opened.
export const opened = new WeakSet();

export function findControls(visibility, roots) {
  const found = [];
  for (const element of everywhere(`${DECLARED}, ${HAND_MADE}`, roots)) {
    if (found.length >= MOST_CONTROLS) break;
    found.push(...controlsOf(element, visibility));
  }
  return found;
}

// Describes an element as a control. A select gives one control for each option.
export function controlsOf(element, visibility) {
  const kind = kindOf(element);
  if (!kind || is(element, ":disabled, [aria-disabled=true]") || leavesPage(element)) return [];
  const handles = [element, ...(element.labels ?? [])].filter((handle) => visibility.sees(handle));
  if (!handles.length) return [];
  const panel = panelOf(element, kind);
  const isOpen = panel ? visibility.sees(panel) : null;
  // A link to a visible section only scrolls, unless a script is wired to it.
  const isWired = opened.has(element) || is(element, "[data-toggle], [data-bs-toggle]");
  if (kind === "anchor" && isOpen && !isWired) return [];
  const text = labelOf(element);
  if (!text && kind === "anchor") return [];
  // Tabs often sit in a `nav`, so the landmark is that of their panel.
  const base = { element, handles, kind, panel, landmark: landmarkOf(panel ?? element) };
  const behind = panel ?? hiddenNeighbour(element, visibility);
  const barred = whyBarred(element, kind, text, Boolean(behind) || opened.has(element));
  if (kind === "select") return text || barred ? optionsOf(element, base, text, barred) : [];
  const active = stateOf(element, kind) ?? isOpen ?? (opened.has(element) || null);
  const hint = behind && !active && !barred ? hiddenText(behind, kind, text) : "";
  return [{ ...base, text, group: groupOf(element), active, hint, barred }];
}

function kindOf(element) {
  const declared = KINDS.find(([, selector]) => is(element, selector))?.[0];
  if (declared || !is(element, HAND_MADE)) return declared;
  const points = (at) => getComputedStyle(at).cursor === "pointer";
  const invites =
    element.hasAttribute("onclick") || (points(element) && !points(parentOf(element)));
  const other = `${DECLARED}, a, label`;
  return invites && !nearest(element, other) && !element.querySelector(other)
    ? "button"
    : undefined;
}

function leavesPage(element) {
  if (element.localName !== "a" || !element.hasAttribute("href")) return false;
  const url = URL.parse(element.getAttribute("href"), document.baseURI);
  if (!url || url.protocol === "javascript:" || element.getAttribute("href") === "#") return false;
  const samePage = url.href.split("#")[0] === location.href.split("#")[0];
  return !samePage || !url.href.includes("#") || /^#(?:!.|[^/]*\/)/.test(url.hash);
}

function optionsOf(select, base, label, barred) {
  if (barred) return [{ ...base, text: label, barred }];
  return [...select.options]
    .filter((option) => !option.disabled && tidy(option.label))
    .slice(0, MOST_OPTIONS)
    .map((option) => {
      const text = tidy(option.label);
      return { ...base, option, text, group: label, active: option.selected, hint: "" };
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

// In a hand-made accordion the answer follows the button, or the heading that wraps it.
function hiddenNeighbour(element, visibility) {
  const neighbours = [element, parentOf(element)].map((at) => at?.nextElementSibling);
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
  const group = nearest(element, "fieldset, [role=radiogroup], [role=tablist], [role=group]");
  const legend = group?.querySelector(":scope > legend");
  const name = group && (labelledBy(group) || (legend && writtenIn(legend, LONGEST_LABEL)));
  return name || (element.type === "radio" ? element.name : "");
}
