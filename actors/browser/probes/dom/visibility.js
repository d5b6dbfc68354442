// Computes what a visitor can see of an element, given all that hides or clips it.

import { alphaOf, backgroundOf } from "./backgrounds.js";
import { area, hasSize, intersect, PLANE, unite } from "./rects.js";
import { childrenOf, parentOf } from "./tree.js";

const FAINTEST = 0.05;
const SCROLLS = /auto|scroll/;

export class Visibility {
  #views = new Map();
  #scrolling;

  // With `scrolling`, whatever could be scrolled into view counts as visible. Without it, only what
  // a screenshot would show right now counts.
  constructor({ scrolling }) {
    this.#scrolling = scrolling;
  }

  // Returns the element's clip, opacity and style, or null if nothing in it can be seen.
  of(element) {
    let view = this.#views.get(element);
    if (view === undefined) {
      const parent = parentOf(element);
      const outer = parent ? this.of(parent) : this.#page();
      view = outer && !isFolded(element, parent, outer) ? this.#narrow(outer, element) : null;
      this.#views.set(element, view);
    }
    return view;
  }

  // Returns the visible parts of the element's own box.
  rects(element) {
    const view = this.of(element);
    if (!view) return [];
    const own = view.style.visibility === "visible" ? [...element.getClientRects()] : [];
    const seen = own.map((rect) => intersect(rect, view.own)).filter(hasSize);
    // It has `display: contents`, or its box has collapsed around floated or positioned children.
    return seen.length ? seen : [...childrenOf(element)].flatMap((c) => this.#inner(c, view));
  }

  sees(element) {
    return this.rects(element).length > 0;
  }

  #inner(node, view) {
    if (node.nodeType === Node.ELEMENT_NODE) return this.rects(node);
    if (node.nodeType !== Node.TEXT_NODE || view.style.visibility !== "visible") return [];
    return textRects(node)
      .map((rect) => intersect(rect, view.clip))
      .filter(hasSize);
  }

  #page() {
    const root = document.documentElement;
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? root;
    const styles = [root, document.body ?? root].map((element) => getComputedStyle(element));
    const sideways = styles.some((style) => /hidden|clip/.test(style.overflowX))
      ? 0
      : Math.min(2 * innerWidth, Math.max(0, scrollWidth - innerWidth)); // Nobody scrolls further.
    const left = -scrollX - (styles[1].direction === "rtl" ? sideways : 0);
    const clip = {
      left,
      top: -scrollY,
      right: left + innerWidth + sideways,
      bottom: Math.max(scrollHeight, innerHeight) - scrollY,
    };
    // Placing a box beyond the edge is how pages hide it, even if that makes them scroll.
    const absolute = { ...clip, left: -scrollX, right: innerWidth - scrollX };
    const background = styles[0].colorScheme.includes("dark") ? null : "rgb(255, 255, 255)";
    const fixed = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    return { clip, absolute, fixed, edges: absolute, opacity: 1, struck: false, background };
  }

  #narrow(outer, element) {
    const style = getComputedStyle(element);
    if (style.display === "none") return null;
    if (style.display === "contents") return { ...outer, style, own: outer.clip };
    const { position, opacity } = style;
    const view = { ...outer, style, opacity: outer.opacity * Number(opacity) };
    if (view.opacity < FAINTEST || isBlanked(style)) return null;
    view.struck ||= style.textDecorationLine.includes("line-through");
    view.blur = Math.hypot(outer.blur ?? 0, /blur\(([\d.]+)px/.exec(style.filter)?.[1] ?? 0);
    view.isPinned ||= position === "fixed" || position === "sticky";
    view.inkedByBackground ||= style.backgroundClip.includes("text");
    view.isSvg = element instanceof SVGElement && element.localName !== "foreignObject";
    view.background = backgroundOf(style, outer.background);
    view.own = outer[position] ?? outer.clip;
    if (position === "absolute" && !outer.inScroller) view.own = intersect(view.own, outer.edges);

    const cut = cutOut(element, style);
    if (cut) {
      for (const side of ["own", "absolute", "fixed"]) view[side] = intersect(view[side], cut);
    }
    view.clip = this.#contents(element, style, view);
    const holdsFixed = style.transform !== "none" || /paint|content|strict/.test(style.contain);
    if (holdsFixed) view.fixed = view.clip;
    if (holdsFixed || position !== "static") view.absolute = view.clip;
    return view;
  }

  #contents(element, style, view) {
    const paints = /paint|content|strict/.test(style.contain);
    const clipsX = paints || style.overflowX !== "visible";
    const clipsY = paints || style.overflowY !== "visible";
    if (!(clipsX || clipsY) || style.display === "inline" || overflowsAsViewport(element)) {
      return view.own;
    }
    const box = element.getBoundingClientRect();
    const clip = intersect(view.own, {
      ...PLANE,
      ...(clipsX && { left: box.left, right: box.right }),
      ...(clipsY && { top: box.top, bottom: box.bottom }),
    });
    if (!this.#scrolling || !hasSize(clip)) return clip;
    if (SCROLLS.test(style.overflowY) && element.scrollHeight > element.clientHeight) {
      clip.top = box.top - element.scrollTop;
      clip.bottom = clip.top + element.scrollHeight + element.clientTop;
    }
    if (SCROLLS.test(style.overflowX) && element.scrollWidth > element.clientWidth) {
      const beyond = style.direction === "rtl" ? element.scrollWidth - element.clientWidth : 0;
      clip.left = box.left - element.scrollLeft - beyond;
      clip.right = clip.left + element.scrollWidth + element.clientLeft;
      view.inScroller = true;
    }
    return clip;
  }
}

const probeRange = document.createRange();

export function textRects(node, start = 0, end = node.length) {
  probeRange.setStart(node, start);
  probeRange.setEnd(node, end);
  return [...probeRange.getClientRects()].filter((rect) => rect.width > 0);
}

export function mostlyWithin(rect, clip) {
  const seen = intersect(rect, clip);
  return seen.bottom - seen.top >= 2 && area(seen) >= 0.5 * area(rect);
}

// Whether text in this view leaves any mark on the screen.
export function isInked({ style, inkedByBackground, isSvg }) {
  if (style.visibility !== "visible" || Number.parseFloat(style.fontSize) < 3) return false;
  const alpha = alphaOf(style.webkitTextFillColor);
  if (style.fill === "none" && style.stroke === "none" && isSvg) return false;
  const outlined = Number.parseFloat(style.webkitTextStrokeWidth) > 0;
  return alpha >= FAINTEST || inkedByBackground || outlined;
}

// Closed `details` and `content-visibility: hidden` keep their children laid out but unpainted.
export function isFolded(node, parent, parentView) {
  if (parentView.style?.contentVisibility === "hidden") return true;
  if (parent?.localName !== "details" || parent.open) return false;
  return !node.checkVisibility?.();
}

// The root's overflow is the viewport's, and so is the body's while the root has none.
function overflowsAsViewport(element) {
  const root = document.documentElement;
  if (element === root) return true;
  return element === document.body && getComputedStyle(root).overflow === "visible";
}

// Tests whether a filter or a mask hides the element, or it faces away like a card's back.
function isBlanked({ filter, maskImage, backfaceVisibility, transform }) {
  if (filter.includes("opacity(0)")) return true;
  if (/^[\w-]*gradient\(/.test(maskImage) && !/rgb\(|, 0\.\d+\)|url\(/.test(maskImage)) return true;
  return backfaceVisibility === "hidden" && new DOMMatrix(transform).m33 < 0;
}

function cutOut(element, style) {
  const { clip, clipPath, position } = style;
  const clipped = clip !== "auto" && (position === "absolute" || position === "fixed");
  if (!clipped && clipPath === "none") return null;
  const box = element.getBoundingClientRect();
  if (clipped) {
    const [top, right, bottom, left] = clip.slice(5).split(",").map(Number.parseFloat);
    const or = (length, auto) => (Number.isNaN(length) ? auto : length);
    return {
      left: box.left + or(left, 0),
      top: box.top + or(top, 0),
      right: box.left + or(right, box.width),
      bottom: box.top + or(bottom, box.height),
    };
  }
  if (/^circle\(0(?:px|%)[ )]/.test(clipPath)) return { left: 0, top: 0, right: 0, bottom: 0 };
  const px = (length, whole) =>
    Number.parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);
  const polygon = /^polygon\(([-\d][^()]*)\)/.exec(clipPath);
  if (polygon) {
    const corners = polygon[1].split(", ").map((corner) => {
      const [across, down] = corner.split(" ");
      const [x, y] = [box.left + px(across, box.width), box.top + px(down, box.height)];
      return { left: x, top: y, right: x, bottom: y };
    });
    return corners.reduce(unite, null);
  }
  const inset = /^inset\(([^()]*?)(?: round .*)?\)/.exec(clipPath);
  if (!inset) return null;
  const [top, right = top, bottom = top, left = right] = inset[1].split(" ");
  return {
    left: box.left + px(left, box.width),
    top: box.top + px(top, box.height),
    right: box.right - px(right, box.width),
    bottom: box.bottom - px(bottom, box.height),
  };
}
