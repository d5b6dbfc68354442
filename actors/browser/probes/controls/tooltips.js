// Recognises the elements that show a tooltip while the mouse is over them.

import { writtenIn } from "../dom/names_and_landmarks.js";
import { byId, is, nearest, parentOf, tidy } from "../dom/tree.js";
import { shownIn } from "./hand_made.js";

const TIP_ATTRIBUTES = `data-tooltip data-tip data-tippy-content data-tooltip-content data-balloon
  data-bs-title data-bs-original-title data-original-title`.split(/\s+/);
// These get their tooltip from a script, when the mouse arrives. The last is Radix's.
const MAY_GET_A_TIP = `[class*=tooltip i]:not([role=tooltip]),
  [data-state=closed]:not([aria-expanded], [data-orientation])`;
const ASKS_FOR_HELP =
  /^(?:[?iⓘℹ]\uFE0F?|\(\s*[?i]\s*\))?$|^(?:(?:more )?info(?:rmation)?|help|what(?:'s| is)|about)\b/i;
const LONGEST_TRIGGER = 80;
const TALLEST_TRIGGER = 80;

// Returns the tooltip's text, which is empty if it is not known yet, and the element to hover over.
// Returns null if the element seems to have no tooltip.
export function findTooltip(element, { visibility, listeners }) {
  const view = visibility.of(element);
  if (!view) return null;
  const described = byId(element, element.getAttribute("aria-describedby"));
  const inner = element.childElementCount <= 4 && [...element.children].find(isFloatingAndHidden);
  const tip = described && isHiddenTip(described, visibility) ? described : inner;
  const written = TIP_ATTRIBUTES.map((name) => element.getAttribute(name)).find(Boolean);
  const offersHelp = view.style.cursor === "help" && !is(element, "[title], svg *");
  const mayGetOne = offersHelp || listeners.hover.has(element) || is(element, MAY_GET_A_TIP);
  if (!(tip || written || mayGetOne)) return null;
  const isSmall = element.getBoundingClientRect().height <= TALLEST_TRIGGER;
  if (!isSmall || shownIn(element).length > LONGEST_TRIGGER) return null;
  if (!(tip || written) && nearest(parentOf(element), MAY_GET_A_TIP)) return null;
  // A style rule may name the icon before the tooltip, and not the box around both.
  const icon = tip === inner && inner ? inner.previousElementSibling : null;
  const hint = tip ? writtenIn(tip, 1000) : tidy(written).slice(0, 1000);
  return { hint, handle: icon && visibility.sees(icon) ? icon : element };
}

export function asksForHelp(label) {
  return ASKS_FOR_HELP.test(label);
}

function isHiddenTip(element, visibility) {
  const isTip = is(element, "[role=tooltip], [class*=tip i]") || isFloatingAndHidden(element);
  return isTip && !visibility.sees(element);
}

// A hidden box with links in it is a menu, and its links are listed already.
function isFloatingAndHidden(element) {
  const { position, display, opacity, visibility } = getComputedStyle(element);
  const isHidden = display === "none" || opacity === "0" || visibility === "hidden";
  const isTip = position === "absolute" || is(element, "[role=tooltip], [class*=tip i]");
  const isMenu = () => element.querySelectorAll("a[href]").length > 1;
  return isHidden && isTip && writtenIn(element, 1) !== "" && !isMenu();
}
