// Fetches and draws the evidence of one question or item.

import { button, element, paragraph, svgElement } from "./elements.js";
import { readJsonResource } from "./host.js";

// A wider close-up could not be read in a narrow chat, so it scrolls sideways.
const WIDEST_FITTED = 420;

/** Fills `container` with the highlights at `uri`, or says why they could not be read. */
export async function showHighlights(container, uri) {
  container.replaceChildren(paragraph("Loading the evidence.", "note"));
  try {
    const { highlights } = await readJsonResource(uri);
    container.replaceChildren(...highlights.map(drawHighlight));
  } catch (error) {
    container.replaceChildren(
      paragraph(`The evidence could not be read. ${error.message}`, "warning"),
      button("Try again", () => showHighlights(container, uri)),
    );
  }
}

function drawHighlight({ label, quote, place, crop }) {
  return element(
    "figure",
    {},
    label && paragraph(label, "label"),
    crop && drawCrop(crop, crop.window, "roomy"),
    crop &&
      drawCrop(
        crop,
        crop.close_up,
        `close-up ${crop.close_up.width > WIDEST_FITTED ? "panned" : ""}`,
      ),
    element(
      "figcaption",
      {},
      element("blockquote", { dir: "auto" }, quote),
      paragraph(place, "note"),
    ),
  );
}

/** Draws the part of the crop that is in `frame`. The styles show the one that fits the width. */
function drawCrop(crop, frame, className) {
  const marks = crop.boxes.map(({ x, y, width, height }) =>
    svgElement("rect", { x: x - 3, y: y - 2, width: width + 6, height: height + 4, rx: 3 }),
  );
  const picture = svgElement(
    "svg",
    {
      viewBox: `${frame.x} ${frame.y} ${frame.width} ${frame.height}`,
      width: frame.width,
      height: frame.height,
      role: "img",
      "aria-label": "The page, with the quoted words highlighted",
    },
    svgElement("image", { ...crop.window, href: `data:image/jpeg;base64,${crop.jpeg}` }),
    marks,
  );
  return element("div", { class: className }, picture);
}
