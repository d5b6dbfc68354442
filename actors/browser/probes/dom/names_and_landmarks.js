// Finds the names of elements, and the landmark that each is in.

import { byId, childrenOf, lineage, nearest, tidy } from "./tree.js";

const UNREAD = new Set(["script", "style", "template", "noscript", "select", "textarea"]);
const LANDMARK_ROLES = {
  main: "main",
  navigation: "navigation",
  menu: "navigation",
  menubar: "navigation",
  banner: "header",
  contentinfo: "footer",
  complementary: "aside",
};
const LANDMARK_TAGS = { main: "main", nav: "navigation", aside: "aside" };
const LANDMARK_NAMES = [
  [/(?:^|\s)(?:nav|navbar|navigation|main-?menu|main-?nav|breadcrumbs?)(?:\s|$)/i, "navigation"],
  [/(?:^|\s)(?:site-|page-)?footer(?:\s|$)/i, "footer"],
  [/(?:^|\s)sidebar(?:\s|$)/i, "aside"],
];

export function ownLandmark(element) {
  const tag = element.localName;
  const declared = LANDMARK_ROLES[element.getAttribute("role")] ?? LANDMARK_TAGS[tag];
  if (typeof declared === "string") return declared;
  if (tag === "header" || tag === "footer") {
    return nearest(element, "article, section, main, blockquote") ? null : tag;
  }
  if (tag !== "div" && tag !== "ul") return null;
  const names = hintsOf(element);
  return LANDMARK_NAMES.find(([pattern]) => pattern.test(names))?.[1] ?? null;
}

// Chooses between nested landmarks. A `nav` inside a footer counts as the footer.
export function within(outer, own) {
  return own && !(outer === "footer" && own === "navigation") ? own : outer;
}

export function landmarkOf(element) {
  return [...lineage(element)].reduceRight((outer, at) => within(outer, ownLandmark(at)), "main");
}

export function hintsOf(element) {
  return `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
}

// Returns all the text in an element, visible or not, up to `limit` characters.
export function writtenIn(element, limit) {
  let text = "";
  const gather = (parent) => {
    for (const node of childrenOf(parent)) {
      if (text.length > limit) return;
      if (node.nodeType === Node.TEXT_NODE) text += node.data.replace(/\s+/g, " ");
      else if (node.nodeType === Node.ELEMENT_NODE && isRead(node)) {
        const apart = /^(?:p|div|li|br|td|th|h\d|dt|dd)$/.test(node.localName) ? " " : "";
        text += apart;
        gather(node);
        text += apart;
      }
    }
  };
  gather(element);
  return tidy(text).slice(0, limit);
}

function isRead(element) {
  return !UNREAD.has(element.localName) && !element.isContentEditable;
}

export function labelledBy(element) {
  const ids = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/);
  const labels = ids.map((id) => byId(element, id)).filter(Boolean);
  const text = labels.map((label) => writtenIn(label, 200)).join(" ");
  return tidy(text || element.getAttribute("aria-label"));
}

// Returns the name of an element that shows no text of its own.
export function pictureName(element) {
  const inner = element.querySelector("img[alt]:not([alt='']), [aria-label], svg title");
  return (
    labelledBy(element) ||
    tidy(element.getAttribute("alt") || element.getAttribute("title")) ||
    tidy(inner?.getAttribute("alt") || inner?.getAttribute("aria-label") || inner?.textContent)
  );
}
