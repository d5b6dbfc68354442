// Composites colours, and computes the contrast between them.

import { parentOf } from "./tree.js";

let swatch = null;

// Returns the colour behind an element, or null if an image shows through.
export function backdropOf(element) {
  if (!element) {
    const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
    return isDark ? [18, 18, 18] : [255, 255, 255];
  }
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  if (backgroundImage !== "none") return null;
  const own = rgba(backgroundColor, 1);
  const under = own[3] === 1 ? own : backdropOf(parentOf(element));
  return under && over(own, under);
}

// Parses a CSS colour of any form, by drawing it.
export function rgba(colour, opacity) {
  swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  swatch.clearRect(0, 0, 1, 1);
  swatch.fillStyle = colour;
  swatch.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = swatch.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, (alpha / 255) * opacity];
}

export function over([red, green, blue, alpha], under) {
  return [red, green, blue].map((value, at) => value * alpha + under[at] * (1 - alpha));
}

export function contrastOf(...colours) {
  const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const light = colours.map((colour) =>
    [0.2126, 0.7152, 0.0722].reduce(
      (sum, share, at) => sum + share * linear(colour[at] / 255),
      0.05,
    ),
  );
  return Math.max(...light) / Math.min(...light);
}
