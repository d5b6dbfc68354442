// Lists the elements in the gate's screenshot, so that a change in its pixels can be named.

import { isPainted } from "../dom/backgrounds.js";
import { backgroundUnderMask, readField } from "../dom/form_fields.js";
import { labelledBy, landmarkOf, pictureName } from "../dom/names_and_landmarks.js";
import { hasSize, intersect, unite } from "../dom/rects.js";
import { addSheet, restyle } from "../dom/restyle.js";
import {
  allRoots,
  encloses,
  everywhere,
  is,
  nearest,
  resolve,
  Selectors,
  tidy,
} from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { keyOfFrame } from "../page/frames.js";
import { drawn, nextFrame } from "../page/scroll_and_settle.js";
import { readBlocks } from "../text/blocks.js";
import { appearanceOver } from "./masked_appearance.js";
import { measureLayoutShift, measureMachineFonts } from "./measure_page.js";
import { nameByContent } from "./name_elements.js";
import { reword } from "./replace_varying_words.js";

const TEXT_LOOKS = ["color", "font-size", "font-weight", "font-family", "font-style"];
const BOX_LOOKS = ["background-color", "border-top-color", "border-top-width", "border-radius"];
const LOOKS = [...TEXT_LOOKS, "text-decoration-line", "letter-spacing", ...BOX_LOOKS, "opacity"];
const SHORTEST_HAIRLINE = 16;
const OTHER_SIDES = ["border-right", "border-bottom", "border-left"];
const PICTURED = `img, svg, canvas, video, iframe, input, select, textarea, hr,
  [contenteditable]:not([contenteditable=false])`;
const DRAWINGS = "canvas, svg, video";
const NO_TRANSITIONS = "*, ::before, ::after { transition: none !important }";
const PRESSED = "button, [role=button], a[href], summary";

let surveyedBlocks = [];

// Returns the document, or the one element that a selector names.
export function scopeOf(selector) {
  return selector ? resolve(selector)[0] : document.documentElement;
}

export function onPage({ left, top, right, bottom }) {
  const [x, y] = [Math.floor(left + scrollX), Math.floor(top + scrollY)];
  return { x, y, width: Math.ceil(right + scrollX) - x, height: Math.ceil(bottom + scrollY) - y };
}

export function countMatches(selectors) {
  return selectors.map((selector) => {
    try {
      return resolve(selector).length;
    } catch {
      return -1;
    }
  });
}

// Shows endless animations at their first frame. `hold` has already finished the others.
export async function freeze() {
  measureLayoutShift();
  await drawn();
  const roots = allRoots();
  // Chromium resizes the window for an instant to take a tall picture. Media queries then change
  // styles, and a transition would still be running when the picture is drawn.
  addEventListener("evident:release", addSheet(NO_TRANSITIONS, roots), { once: true });
  const endless = roots
    .flatMap((root) => root.getAnimations())
    .filter(({ timeline }) => timeline === document.timeline)
    .filter(({ effect }) => effect?.getComputedTiming().endTime === Infinity);
  const firstFrames = endless.map(({ effect }) => new KeyframeEffect(effect));
  // A rewound animation may stay drawn where it was paused, so it is removed for one frame.
  for (const animation of endless) animation.cancel();
  if (endless.length) await nextFrame();
  for (const effect of firstFrames) {
    effect.updateTiming({ iterations: 0, fill: "both" });
    new Animation(effect).finish();
  }
  for (const drawing of everywhere("svg:has(animate, animateTransform, animateMotion)", roots)) {
    drawing.pauseAnimations();
    drawing.setCurrentTime(0);
  }
  for (const field of everywhere(":focus", roots)) restyle(field, { "caret-color": "transparent" });
  window.scrollTo({ top: 0, left: 0, behavior: "instant" });
}

// `rewordings` are applied first. Each names an element of the last survey by its index.
export function survey({ selector, ignore, rewordings }) {
  const reworded = reword(
    rewordings.map((each) => ({ ...each, block: surveyedBlocks[each.thing] })),
  );
  const scope = scopeOf(selector);
  const [visibility, still] = [true, false].map((scrolling) => new Visibility({ scrolling }));
  const selectors = new Selectors();
  const ignored = ignore.flatMap(resolve);
  const isOurs = (at) => encloses(scope, at) && !ignored.some((other) => encloses(other, at));
  const thing = (kind, element, text, rect) => ({
    kind,
    text,
    selector: selectors.of(element),
    box: onPage(rect),
    looks: looksOf(element, kind),
    clipped: !isWithin(rect, still.of(element)),
  });
  const reader = readBlocks(visibility);
  surveyedBlocks = reader.blocks.filter((block) => !block.whole && isOurs(block.runs[0].node));
  const texts = surveyedBlocks.map((block) => {
    const holder = block.runs[0].node.parentElement ?? block.owner;
    const pressed = block.role !== "text" && nearest(holder, PRESSED);
    // biome-ignore lint/performance/useDomNodeTextContent: hidden words are no part of a block
    const isAll = pressed && tidy(pressed.innerText) === block.text;
    const kind = isAll && pressed.localName === "a" && !isPainted(pressed) ? "link" : "button";
    const worded = isAll
      ? thing(kind, pressed, block.text, pressed.getBoundingClientRect())
      : thing(block.level ? "heading" : "text", holder, block.text, block.bounds);
    worded.looks["inner styles"] = innerStyles(block, isAll ? pressed : holder);
    return { ...worded, landmark: block.landmark };
  });
  const generated = reader.pseudoTexts
    .filter(({ element }) => isOurs(element))
    .map(({ element, name, style, text, rect }) => ({
      ...thing("text", element, text, rect),
      selector: selectors.of(element) + name,
      looks: valuesOf(style, [...TEXT_LOOKS, "text-decoration-line", "background-color"]),
      is_generated: true,
    }));
  const drawings = everywhere(DRAWINGS).map((at) => at.getBoundingClientRect());
  const others = everywhere("body, body *, :host *")
    .filter((at) => !at.ownerSVGElement && (at.matches?.(PICTURED) || isDrawn(at)))
    .filter((at) => isOurs(at) && (visibility.sees(at) || isSeenHairline(at, visibility)))
    .map((at) => {
      const other = thing(kindOfThing(at), at, nameOfThing(at), at.getBoundingClientRect());
      Object.assign(other.looks, appearanceOver(drawings, at));
      const named = other.text ? { landmark: landmarkOf(at) } : { name: nameByContent(at) };
      return { ...other, ...named, is_drawing: is(at, DRAWINGS), field: readField(at) };
    });
  const page = document.scrollingElement ?? document.documentElement;
  const whole = { x: 0, y: 0, width: innerWidth, height: Math.max(page.scrollHeight, innerHeight) };
  const shown = selector && visibility.rects(scope).reduce(unite, null);
  return {
    frame: selector ? shown && onPage(shown) : whole,
    screen: { x: 0, y: 0, width: innerWidth, height: innerHeight },
    things: [...texts, ...generated, ...others],
    truncated: reader.truncated,
    fonts: measureMachineFonts(texts),
    layout_shift: measureLayoutShift(),
    reworded: reworded.map((rect) => rect && onPage(rect)),
    ignored: ignored.flatMap((element) => still.rects(element).map(onPage)),
    frames: reader.frames
      .filter(({ element }) => isOurs(element) && visibility.sees(element))
      .map(({ element }) => [keyOfFrame(element), onPage(element.getBoundingClientRect())]),
  };
}

function isWithin(rect, view) {
  const isHairline = Math.min(rect.width, rect.height) === 1;
  const widened = {
    left: rect.left - 1,
    top: rect.top - 1,
    right: rect.right,
    bottom: rect.bottom,
  };
  return Boolean(view) && hasSize(intersect(isHairline ? widened : rect, view.own));
}

// A divider is one pixel thick, which is less than `Visibility` counts as seen.
function isSeenHairline(element, visibility) {
  const [view, rect] = [visibility.of(element), element.getBoundingClientRect()];
  const isLine = Math.max(rect.width, rect.height) >= SHORTEST_HAIRLINE;
  return isLine && view?.style.visibility === "visible" && isWithin(rect, view);
}

function isDrawn(element) {
  const { borderWidth, boxShadow } = getComputedStyle(element);
  return isPainted(element) || borderWidth !== "0px" || boxShadow !== "none";
}

function kindOfThing({ localName }) {
  if (/^(?:img|svg|canvas|video)$/.test(localName)) return "image";
  return /^(?:input|select|textarea)$/.test(localName) ? "field" : "box";
}

function nameOfThing(element) {
  const kind = kindOfThing(element);
  if (kind === "field") return labelledBy(element) || tidy(element.placeholder || element.name);
  return kind === "image" ? pictureName(element) : "";
}

// Lists the styles of a text's parts, such as a bold price, for when its pixels are masked.
function innerStyles({ runs }, outer) {
  const styleOf = (element) => {
    const { color, fontWeight, fontSize, textDecorationLine } = getComputedStyle(element);
    return `${color} ${fontWeight} ${fontSize} ${textDecorationLine}`.replace(/ none$/, "");
  };
  const styles = new Set(runs.map(({ node }) => styleOf(node.parentElement ?? outer)));
  styles.delete(styleOf(outer));
  return [...styles].join(", ") || "none";
}

function valuesOf(style, names) {
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
}

function looksOf(element, kind) {
  const style = getComputedStyle(element);
  const names = kind === "box" || kind === "image" ? [...BOX_LOOKS, "opacity"] : LOOKS;
  const looks = valuesOf(style, names);
  // A border that is not drawn still has a colour, which follows the text's.
  if (style.borderTopWidth === "0px") delete looks["border-top-color"];
  if (!/^(?:text|heading)$/.test(kind)) {
    for (const side of OTHER_SIDES) {
      const border = style.getPropertyValue(side);
      looks[side] = border.startsWith("0px") ? "none" : border;
    }
    looks["box-shadow"] = style.boxShadow;
  }
  if (backgroundUnderMask(element)) looks.background = backgroundUnderMask(element);
  const file = element.currentSrc?.startsWith("http") && element.currentSrc.split("?")[0];
  return file ? { ...looks, file: file.split("/").at(-1) } : looks;
}
