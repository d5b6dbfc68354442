// Form fields. What is typed into one is never read, and never pictured.

import { restyle } from "./restyle.js";
import { everywhere, nearest } from "./tree.js";

const BUTTON_INPUTS = /^(?:button|submit|reset)$/;
const TEXTLESS_INPUTS = /^(?:hidden|checkbox|radio|image|range|color)$/;
// No contrast over an opaque background leaves one flat grey, whatever was drawn.
const MASK = { filter: "contrast(0)", "background-color": "#888", "background-clip": "border-box" };

export function isField(element) {
  return /^(?:input|textarea|select)$/.test(element.localName) || element.isContentEditable;
}

// The words a field shows that are the site's own.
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
  if (element.localName === "select") return isInForm(element);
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
  for (const field of fields) restyle(field, { ...MASK, transition: "none" }, undo);
  return fields.length;
}
