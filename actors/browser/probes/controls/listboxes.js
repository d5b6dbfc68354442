// Reads the options of a custom select: a button that opens a listbox, as in the ARIA patterns.

import { writtenIn } from "../dom/names_and_landmarks.js";
import { byId, encloses, everywhere, is, nearest, parentOf, tidy } from "../dom/tree.js";

export const LISTBOX_BUTTON = `[role=combobox]:not(select, input:not([readonly]), :has(input)),
  [aria-haspopup=listbox]:not(input:not([readonly]))`;
const OPTION = "[role=option]:not([aria-disabled=true])";

// Radix and others draw the options only while the listbox is open, so their labels are remembered.
const seenOptions = new WeakMap();

// Returns each option's label, and whether it is the chosen one.
export function listOptions(button) {
  const options = optionsIn(listboxOf(button));
  const labels = options.length ? options.map(labelOfOption) : (seenOptions.get(button) ?? []);
  const shown = tidy(button.localName === "input" ? button.value : writtenIn(button, 200));
  const marked = options.find((option) => option.ariaSelected === "true");
  const chosen = labels.includes(shown) ? shown : marked && labelOfOption(marked);
  return labels.filter(Boolean).map((text) => ({ text, active: text === chosen }));
}

export function rememberOptions(button, visibility) {
  seenOptions.set(button, findOpenOptions(button, visibility).map(labelOfOption));
}

// Returns the options that show now that this button has been pressed.
export function findOpenOptions(button, visibility) {
  const shown = everywhere("[role=listbox]").filter((listbox) => visibility.sees(listbox));
  const own = listboxOf(button);
  return optionsIn(own ? shown.find((listbox) => listbox === own) : shown.at(-1));
}

// Returns the name of the choice. Some buttons also name themselves, to add the chosen option.
export function labelOfListbox(button) {
  const named = (button.getAttribute("aria-labelledby") ?? "").split(/\s+/);
  const labels = [...named.map((id) => byId(button, id)), ...(button.labels ?? [])];
  const label = labels.find((at) => at && !encloses(button, at) && !encloses(at, button));
  return label ? writtenIn(label, 200) : tidy(button.getAttribute("aria-label"));
}

// Tests whether a button lists this option already.
export function isBehindButton(option) {
  const listbox = nearest(option, "[role=listbox]");
  const opens = (button) =>
    listboxOf(button) ? listboxOf(button) === listbox : button.ariaExpanded === "true";
  return everywhere(LISTBOX_BUTTON).some((button) => opens(button) && listOptions(button).length);
}

export function labelOfOption(option) {
  return writtenIn(option, 200);
}

function listboxOf(button) {
  const id = button.getAttribute("aria-controls") ?? button.getAttribute("aria-owns");
  const around = id ? byId(button, id) : parentOf(button);
  if (!id && around?.querySelectorAll(LISTBOX_BUTTON).length !== 1) return null;
  return around && (is(around, "[role=listbox]") ? around : around.querySelector("[role=listbox]"));
}

function optionsIn(listbox) {
  return [...(listbox?.querySelectorAll(OPTION) ?? [])];
}
