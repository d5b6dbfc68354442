// Reads and masks form fields. A field's value is never pictured, and only the gate reads it.

import { labelledBy, writtenIn } from "./names_and_landmarks.js";
import { restyle } from "./restyle.js";
import { everywhere, nearest, tidy } from "./tree.js";

const BUTTON_INPUTS = /^(?:button|submit|reset)$/;
const TEXTLESS_INPUTS = /^(?:hidden|checkbox|radio|image|range|color)$/;
// Zero contrast over an opaque background gives a flat grey, whatever was drawn.
const MASK = { filter: "contrast(0)", "background-color": "#888", "background-clip": "border-box" };

const unmaskedBackgrounds = new WeakMap();
// The selects in which Evident chose an option, which therefore hold nothing private.
export const chosenSelects = new WeakSet();

export function isField(element) {
  return /^(?:input|textarea|select)$/.test(element.localName) || element.isContentEditable;
}

// Returns the site's own words in a field: its placeholder, caption or selected option.
export function fieldText(element) {
  if (element.localName === "select") {
    return isPrivate(element) ? "" : (element.selectedOptions[0]?.label ?? "");
  }
  if (BUTTON_INPUTS.test(element.type)) return element.value;
  return element.value === "" && !TEXTLESS_INPUTS.test(element.type) ? element.placeholder : "";
}

export function isInForm(element) {
  return Boolean(element.form ?? nearest(element, "form, [role=form], [role=search]"));
}

function isPrivate(element) {
  if (element.isContentEditable) return element.textContent.trim() !== "";
  if (element.localName === "select") return isInForm(element) && !chosenSelects.has(element);
  return (
    Boolean(element.value) &&
    !BUTTON_INPUTS.test(element.type) &&
    !TEXTLESS_INPUTS.test(element.type)
  );
}

export function maskFields(undo, roots) {
  const fields = everywhere("input, textarea, select, [contenteditable]", roots).filter(
    (element) => isField(element) && isPrivate(element) && element.checkVisibility(),
  );
  for (const field of fields.filter((at) => at.style.filter !== MASK.filter)) {
    unmaskedBackgrounds.set(field, getComputedStyle(field).backgroundColor);
  }
  for (const field of fields) restyle(field, { ...MASK, transition: "none" }, undo);
  return fields.length;
}

export function backgroundUnderMask(element) {
  return unmaskedBackgrounds.get(element);
}

// Describes a field for the gate. Returns null if it shows no value, as with a checkbox.
export function readField(element) {
  const { type = "", localName } = element;
  const isInEditor = element.parentElement?.isContentEditable;
  if (!isField(element) || isInEditor) return null;
  if (BUTTON_INPUTS.test(type) || TEXTLESS_INPUTS.test(type)) return null;
  const attributes = ["name", "id", "type", "autocomplete"].map((at) => element.getAttribute(at));
  const written = [...(element.labels ?? [])].map((label) => writtenIn(label, 200)).join(" ");
  const label = labelledBy(element) || tidy(written || element.placeholder || attributes[0]);
  const value = shownValue(element);
  const isDotted = type === "password" || getComputedStyle(element).webkitTextSecurity !== "none";
  const isLocked = element.readOnly || element.matches(":disabled");
  return {
    label,
    names: [label, ...attributes].join(" "),
    value: isDotted ? "" : value,
    is_password: isDotted && value !== "",
    is_fixed: isLocked || localName === "select" || type === "number",
  };
}

function shownValue(element) {
  if (element.localName !== "select") return element.value ?? tidy(element.textContent);
  const labels = (options) => [...options].map(({ label }) => label).join(", ");
  const isList = element.multiple || element.size > 1;
  return labels(element.selectedOptions) + (isList ? ` (of ${labels(element.options)})` : "");
}
