// Names an element that has no text of its own, as a person would point it out.

import { ownLandmark, pictureName, writtenIn } from "../dom/names_and_landmarks.js";
import { is, lineage } from "../dom/tree.js";

const LANDMARK_NOUNS = {
  main: "the main part",
  header: "the header",
  footer: "the footer",
  navigation: "the menu",
  aside: "the sidebar",
};
const TAG_NOUNS = {
  hr: "divider",
  table: "table",
  tr: "row",
  td: "cell",
  th: "cell",
  form: "form",
  section: "section",
  iframe: "frame",
  svg: "icon",
  i: "icon",
  img: "image",
  canvas: "canvas",
  video: "video",
  a: "link",
  button: "button",
  input: "field",
  select: "field",
  textarea: "field",
  pre: "code block",
};
const LONGEST_NAME = 30;
const MOST_LEVELS_UP = 3;

// Returns an empty string if nothing in the element or near it can name it.
export function nameByContent(element) {
  if (is(element, "html, body")) return "the page";
  const landmark = LANDMARK_NOUNS[ownLandmark(element)];
  if (landmark) return landmark;
  const noun = `the ${TAG_NOUNS[element.localName] ?? "box"}`;
  if (element.currentSrc?.startsWith("http")) {
    return `${noun} ${new URL(element.currentSrc).pathname.split("/").at(-1).slice(0, 60)}`;
  }
  const isTyped = is(element, "textarea, select") || element.isContentEditable;
  const own = isTyped ? "" : firstWordsOf(element);
  if (own) return `${noun} ${is(element, "a, button") ? "" : "around "}“${own}”`;
  if (isTyped || !pictureName(element)) {
    const around = [...lineage(element)].slice(1, 1 + MOST_LEVELS_UP);
    const near = around.find((at) => !at.isContentEditable && firstWordsOf(at));
    return near && near !== document.body ? `${noun} beside “${firstWordsOf(near)}”` : "";
  }
  return `${noun} “${pictureName(element).slice(0, LONGEST_NAME)}”`;
}

function firstWordsOf(element) {
  const text = writtenIn(element, LONGEST_NAME + 1);
  return text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME).replace(/ \S*$/, "")}…` : text;
}
