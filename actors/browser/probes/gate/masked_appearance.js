// Describes an element whose pixels are masked, because a canvas or video behind it varies.

import { area, intersect } from "../dom/rects.js";

const SAMPLES = 8; // An image is reduced to this many pixels each way.
const MOST_SHAPES = 200;
const GEOMETRY = ["d", "points", "x", "y", "cx", "cy", "r", "width", "height", "href", "transform"];

// `drawings` are the boxes of the page's canvases, videos and SVGs.
export function appearanceOver(drawings, element) {
  const rect = element.getBoundingClientRect();
  if (!drawings.some((box) => area(box) > area(rect) && area(intersect(box, rect)))) return {};
  const { backgroundImage } = getComputedStyle(element);
  const looks = { "background-image": backgroundImage.replace(/"http[^"]*\//g, '"').slice(0, 300) };
  if (/^(?:checkbox|radio)$/.test(element.type)) looks.state = element.checked ? "on" : "off";
  const content = element.localName === "svg" ? shapesOf(element) : coloursOf(element);
  return content ? { ...looks, checksum: checksum(content) } : looks;
}

function shapesOf(svg) {
  const shapes = [...svg.querySelectorAll("*")].slice(0, MOST_SHAPES).map((shape) => {
    const { fill, stroke } = getComputedStyle(shape);
    return [shape.localName, fill, stroke, ...GEOMETRY.map((name) => shape.getAttribute(name))];
  });
  return shapes.join().replace(/#[^,]*/g, ""); // The ids that shapes refer to are often generated.
}

function coloursOf(image) {
  if (image.localName !== "img" || !image.complete) return "";
  if (!image.naturalWidth) return "broken";
  const context = new OffscreenCanvas(SAMPLES, SAMPLES).getContext("2d");
  context.drawImage(image, 0, 0, SAMPLES, SAMPLES);
  try {
    return context.getImageData(0, 0, SAMPLES, SAMPLES).data.join();
  } catch {
    return ""; // Scripts may not read an image from another origin.
  }
}

function checksum(text) {
  let sum = 0;
  for (const letter of text) sum = (Math.imul(sum, 31) + letter.codePointAt(0)) >>> 0;
  return sum.toString(16);
}
