// What a picture for the gate shows, so that a change in its pixels can be given a name.

import { readBlocks } from "./blocks.js";
import { drawn, nextFrame } from "./motion.js";
import { labelledBy, pictureName } from "./names.js";
import { isPainted } from "./paper.js";
import { hasSize, intersect, unite } from "./rects.js";
import { restyle } from "./restyle.js";
import { Sight } from "./sight.js";
import { allRoots, encloses, everywhere, nearest, resolve, Selectors, tidy } from "./tree.js";

const MOST_THINGS = 8000;
const TEXT_LOOKS = ["color", "font-size", "font-weight", "font-family", "font-style"];
const BOX_LOOKS = ["background-color", "border-top-color", "border-top-width", "border-radius"];
const LOOKS = [...TEXT_LOOKS, "text-decoration-line", "letter-spacing", ...BOX_LOOKS, "opacity"];
const PICTURED = "img, svg, canvas, video, iframe, input, select, textarea, hr";
const PRESSED = "button, [role=button], a[href], summary";

// The document, or the one element that a selector names.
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

// What never ends is shown on its first frame. All else has been finished by `hold`.
export async function freeze() {
  await drawn();
  const roots = allRoots();
  const endless = roots
    .flatMap((root) => root.getAnimations())
    .filter(({ timeline }) => timeline === document.timeline)
    .filter(({ effect }) => effect?.getComputedTiming().endTime === Infinity);
  const firstFrames = endless.map(({ effect }) => new KeyframeEffect(effect));
  // Merely rewound, it may stay drawn where it was paused. So a frame goes by without it.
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

export function survey({ selector, ignore }) {
  const scope = scopeOf(selector);
  const [sight, still] = [true, false].map((scrolling) => new Sight({ scrolling }));
  const selectors = new Selectors();
  const ignored = ignore.flatMap(resolve);
  const isOurs = (at) => encloses(scope, at) && !ignored.some((other) => encloses(other, at));
  const thing = (kind, element, text, rect) => ({
    kind,
    text: text.slice(0, 2000),
    selector: selectors.of(element),
    box: onPage(rect),
    looks: looksOf(element, kind),
    clipped: !hasSize(intersect(rect, still.of(element)?.own ?? { ...rect, right: rect.left })),
  });
  const reader = readBlocks(sight);
  const texts = reader.blocks
    .filter((block) => !block.whole && isOurs(block.runs[0].node))
    .map((block) => {
      const holder = block.runs[0].node.parentElement ?? block.owner;
      const pressed = block.role !== "text" && nearest(holder, PRESSED);
      // biome-ignore lint/performance/useDomNodeTextContent: hidden words are no part of a block
      const isAll = pressed && tidy(pressed.innerText) === block.text;
      if (!isAll) return thing(block.level ? "heading" : "text", holder, block.text, block.bounds);
      const kind = pressed.localName === "a" && !isPainted(pressed) ? "link" : "button";
      return thing(kind, pressed, block.text, pressed.getBoundingClientRect());
    });
  const others = everywhere("body, body *, :host *")
    .filter((at) => !at.ownerSVGElement && (at.matches?.(PICTURED) || isDrawn(at)))
    .filter((at) => isOurs(at) && sight.sees(at))
    .map((at) => thing(kindOfThing(at), at, nameOfThing(at), at.getBoundingClientRect()));
  const page = document.scrollingElement ?? document.documentElement;
  const whole = { x: 0, y: 0, width: innerWidth, height: Math.max(page.scrollHeight, innerHeight) };
  const shown = selector && sight.rects(scope).reduce(unite, null);
  return {
    frame: selector ? shown && onPage(shown) : whole,
    screen: { x: 0, y: 0, width: innerWidth, height: innerHeight },
    things: [...texts.slice(0, MOST_THINGS), ...others.slice(0, MOST_THINGS)],
    truncated: reader.truncated || texts.length > MOST_THINGS,
    ignored: ignored.flatMap((element) => still.rects(element).map(onPage)),
    has_frames: everywhere("iframe, frame").some((at) => isOurs(at) && sight.sees(at)),
  };
}

function isDrawn(element) {
  return isPainted(element) || getComputedStyle(element).borderTopWidth !== "0px";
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

function looksOf(element, kind) {
  const style = getComputedStyle(element);
  const names = kind === "box" || kind === "image" ? [...BOX_LOOKS, "opacity"] : LOOKS;
  const looks = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
  // A border that is not drawn still has a colour, which follows the text's.
  if (style.borderTopWidth === "0px") delete looks["border-top-color"];
  const file = element.currentSrc?.startsWith("http") && element.currentSrc.split("?")[0];
  return file ? { ...looks, file: file.split("/").at(-1) } : looks;
}
