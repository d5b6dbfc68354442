// Recognises an ordinary element that a script or a pointer cursor has made into a button.

import { pictureName, writtenIn } from "../dom/names_and_landmarks.js";
import { is, nearest, parentOf, tidy } from "../dom/tree.js";

const NEVER_A_BUTTON =
  "main, form, label, input, textarea, select, iframe, video, svg *, [contenteditable]";
// These are buttons even with no label.
const NAMED_AS_BUTTON = `[onclick], [class*=burger i], [class*=accordion i], [class*=toggle i],
  [class*=question i], [class*=next i], [class*=prev i]`;
const LONGEST_SHOWN = 300;

// `others` selects the elements that take a click for a reason of their own.
export function isHandMade(element, page, others) {
  if (!seemsClickable(element, page) || isGroup(element) || is(element, NEVER_A_BUTTON))
    return false;
  if (nearest(parentOf(element), others)) return false;
  const shown = shownIn(element);
  if (shown.length > LONGEST_SHOWN && !is(element, NAMED_AS_BUTTON)) return false;
  // An icon belongs to the row that it is in, and a list belongs to its rows.
  const isRow = (at) => seemsClickable(at, page) && shownIn(at) !== "";
  if (!shown && nearest(parentOf(element), (at) => isRow(at) && !isGroup(at) && isShort(at))) {
    return false;
  }
  const inner = [...element.querySelectorAll("*")].filter((at) => page.visibility.sees(at));
  if (inner.some((at) => is(at, others) || isRow(at))) return false;
  return Boolean(shown || pictureName(element) || is(element, NAMED_AS_BUTTON));
}

// Returns the words on the button, without those of a menu or an answer that it hides.
export function labelOfHandMade(element, limit) {
  return is(element, NAMED_AS_BUTTON)
    ? writtenIn(element, limit)
    : shownIn(element).slice(0, limit);
}

export function shownIn(element) {
  // biome-ignore lint/performance/useDomNodeTextContent: hidden words are no part of a label
  return tidy(element.innerText);
}

function isShort(element) {
  return shownIn(element).length <= LONGEST_SHOWN;
}

function seemsClickable(element, page) {
  const parent = parentOf(element);
  if (!parent) return false;
  return (
    hasListenerOrPointer(element, page) || (hasListenerOrPointer(parent, page) && isGroup(parent))
  );
}

function hasListenerOrPointer(element, { visibility, listeners }) {
  const points = (at) => at && visibility.of(at)?.style.cursor === "pointer";
  return (
    listeners.press.has(element) ||
    element.hasAttribute("onclick") ||
    (points(element) && !points(parentOf(element)))
  );
}

// A menu may have one listener or one cursor for all of its items.
function isGroup(element) {
  const [first, ...rest] = element.children;
  const [key] = Object.keys(first?.dataset ?? {}).filter((name) => !/^(?:v-|astro)/.test(name));
  const isLike = (at) =>
    at.localName === first.localName && (key ? key in at.dataset : is(at, "li"));
  return rest.length > 0 && [first, ...rest].every((at) => at.dataset && isLike(at));
}
