// Checks the accessibility criteria for which axe-core has no rule.

import { backdropOf, contrastOf, over, rgba } from "../dom/colours.js";
import { labelledBy } from "../dom/names_and_landmarks.js";
import { area } from "../dom/rects.js";
import { encloses, everywhere, is, lineage, nearest, parentOf, tidy } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { keyOfFrame } from "../page/frames.js";
import { scopeOf } from "./list_elements.js";
import { findOpenModal } from "./modal_dialogs.js";
import { flawOf } from "./run_axe.js";

export const TABBABLE = `:is(a[href], button, input:not([type=hidden]), select, textarea, summary,
  [tabindex], [contenteditable]:not([contenteditable=false])):not(:disabled, [tabindex^="-"])`;
const NEEDS_A_BOUNDARY = `textarea, select, input:not([type=hidden], [type=button], [type=submit],
  [type=reset], [type=image], [type=range], [type=color], [type=file])`;
const VAGUE_LINK_TEXT = /^(?:click here|here|more|read more|learn more|link|this link)\W*$/i;
const MEDIA_FILE = /\.(?:png|jpe?g|gif|webp|avif|svg|mp[34]|og[gv]|wav|webm)(?:[?#]|$)/i;
const SIDES = ["top", "right", "bottom", "left"];

export function ownCriteria(selector) {
  const scope = scopeOf(selector);
  const visibility = new Visibility({ scrolling: true });
  const seen = (wanted) =>
    everywhere(wanted).filter((at) => encloses(scope, at) && visibility.sees(at));
  const outcome = { violations: [], doubts: [], applied: [], frames: [] };
  for (const field of seen(NEEDS_A_BOUNDARY).filter(isStyledAndInUse))
    judgeBoundary(field, outcome);
  for (const frame of seen("iframe")) judgeFrame(frame, outcome);
  for (const media of seen("object[data]").filter(isUnnamedBehindFallback)) {
    outcome.violations.push(flawOf("object-alt", media, "The embedded media has no name"));
  }
  for (const link of seen("a[href]")) {
    const text = tidy(link.textContent);
    const around = nearest(link, "p, li, td, dd")?.textContent ?? "";
    if (!VAGUE_LINK_TEXT.test(text) || labelledBy(link) || link.title) continue;
    if (tidy(around).length > text.length + 10) continue; // The sentence says where it leads.
    outcome.violations.push(flawOf("link-purpose", link, `“${text}” does not say where it leads`));
  }
  return outcome;
}

// Evident loads no object, so its fallback shows and axe-core skips it. A visitor gets the object.
function isUnnamedBehindFallback(object) {
  const isMedia = /^(?:image|audio|video)\//.test(object.type) || MEDIA_FILE.test(object.data);
  const hasFallback = object.querySelector(":not(param)") || tidy(object.textContent);
  const isExempt = is(object, "[role]") || nearest(object, "[aria-hidden=true]");
  return isMedia && hasFallback && !(isExempt || labelledBy(object) || tidy(object.title));
}

// Fields that the browser draws itself are exempt, and so are those that cannot be used.
function isStyledAndInUse(field) {
  const { appearance, opacity } = getComputedStyle(field);
  const hasArrow = field.type === "select-one" && field.size <= 1;
  const isNative = appearance !== "none" && (hasArrow || /^(?:checkbox|radio)$/.test(field.type));
  return !isNative && Number(opacity) > 0 && !field.readOnly && !is(field, ":disabled");
}

function judgeBoundary(field, outcome) {
  // A slightly larger wrapper often draws a field's outline.
  const size = area(field.getBoundingClientRect());
  const fieldAndWrappers = [...lineage(field)]
    .slice(0, 3)
    .filter((at) => at !== document.body && area(at.getBoundingClientRect()) <= 2.5 * size);
  const ratios = fieldAndWrappers.map(boundaryRatio);
  const best = Math.max(1, ...ratios.filter((ratio) => ratio !== null));
  outcome.applied.push("control-boundary");
  if (best >= 3) return;
  if (ratios.includes(null) || getComputedStyle(field).backgroundImage !== "none") {
    const why = "A picture or gradient is in or behind this field, so its edge has no one contrast";
    return outcome.doubts.push(flawOf("control-boundary", field, why));
  }
  const ratio = Math.floor(best * 100) / 100;
  const message = `Its outline and fill reach ${ratio}:1 against what is around them, and need 3:1`;
  outcome.violations.push({ ...flawOf("control-boundary", field, message), ratio, required: 3 });
}

function boundaryRatio(element) {
  const outside = backdropOf(parentOf(element));
  if (!outside) return null;
  const style = getComputedStyle(element);
  const opacity = Number(style.opacity);
  const inside = over(rgba(style.backgroundColor, opacity), outside);
  const drawn = (name) =>
    Number.parseFloat(style.getPropertyValue(`${name}-width`)) > 0 &&
    style.getPropertyValue(`${name}-style`) !== "none";
  const lines = [...SIDES.map((side) => `border-${side}`), "outline"]
    .filter(drawn)
    .map((name) => style.getPropertyValue(`${name}-color`));
  const shadows = style.boxShadow.match(/[a-z]+\([^()]*\)/g) ?? [];
  const edges = [...lines, ...shadows].map((colour) => over(rgba(colour, opacity), inside));
  const ratios = [inside, ...edges].map((colour) => contrastOf(colour, outside));
  return Math.max(...ratios, ...edges.map((edge) => contrastOf(edge, inside)));
}

function judgeFrame(frame, outcome) {
  const modal = findOpenModal();
  const isSkippedByTab =
    frame.tabIndex < 0 && !nearest(frame, "[inert]") && (!modal || encloses(modal, frame));
  const inside = [...(frame.contentDocument?.querySelectorAll(TABBABLE) ?? [])];
  const { width, height } = frame.getBoundingClientRect();
  if (isSkippedByTab && Math.min(width, height) > 8 && inside.some((at) => at.checkVisibility())) {
    const why = "It holds controls, and its negative tabindex keeps the keyboard from them";
    outcome.violations.push(flawOf("frame-unreachable", frame, why));
  }
  const why = "The frame was not loaded or may run no scripts, so what is in it was not audited";
  outcome.frames.push([keyOfFrame(frame), flawOf("frame-content", frame, why)]);
}
