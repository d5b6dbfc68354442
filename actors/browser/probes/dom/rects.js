// Computes with rectangles, in the viewport's CSS pixels.

export const PLANE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

export function intersect(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function unite(a, b) {
  return {
    left: Math.min(a?.left ?? Infinity, b.left),
    top: Math.min(a?.top ?? Infinity, b.top),
    right: Math.max(a?.right ?? -Infinity, b.right),
    bottom: Math.max(a?.bottom ?? -Infinity, b.bottom),
  };
}

export function area(rect) {
  return Math.max(0, rect.right - rect.left) * Math.max(0, rect.bottom - rect.top);
}

// Screen-reader text sits in a box of one pixel, so anything under two is taken as none.
export function hasSize(rect) {
  return rect.right - rect.left >= 2 && rect.bottom - rect.top >= 2;
}

export function centre(rect) {
  return [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2];
}

export function onOneLine(a, b) {
  const shared = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return shared > 0.4 * Math.min(a.bottom - a.top, b.bottom - b.top);
}

export function gapBetween(a, b) {
  return Math.max(b.left - a.right, a.left - b.right);
}

// On a phone, a page without a viewport declaration is shown scaled down.
export function screenRect() {
  const { offsetLeft: left, offsetTop: top, width, height } = visualViewport;
  return { left, top, right: left + width, bottom: top + height };
}
