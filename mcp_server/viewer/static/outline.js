// Draws a run's outline: its headline, and a row that unfolds for each question and item.

import { button, element, paragraph } from "./elements.js";
import { showHighlights } from "./highlights.js";
import { askHost, hostCapabilities } from "./host.js";

const ROWS_AT_FIRST = 5;

export function drawOutline(outline, runUri) {
  const sections = outline.sections.map((section) => drawSection(section, `${runUri}/view`));
  // The first item shows its evidence at once. If there is none, the first question does.
  const rows = sections.flatMap((section) => [...section.querySelectorAll("details")]);
  (rows.find((row) => row.querySelector(".number")) ?? rows[0])?.setAttribute("open", "");
  return [drawHeader(outline), ...sections, drawFooter(outline, runUri)];
}

function drawHeader({ label, site, headline, is_running, paragraphs, warnings, badges }) {
  const drawBadge = ({ text, tone }) => element("li", { "data-status": tone }, text);
  return element(
    "header",
    {},
    element("p", { class: "label" }, `${label} · `, element("bdi", {}, site)),
    element("h1", { dir: "auto", class: is_running ? "running" : "" }, headline),
    paragraphs.map((text) => paragraph(text, "lead")),
    warnings.map((text) => paragraph(text, "warning")),
    badges.length && element("ul", { class: "badges" }, badges.map(drawBadge)),
  );
}

function drawSection({ title, entries, note }, viewUri) {
  const rows = entries.map((entry) => drawEntry(entry, viewUri));
  const rest = rows.length > ROWS_AT_FIRST + 1 ? rows.splice(ROWS_AT_FIRST) : [];
  const more = button(`Show ${rest.length} more`, () => {
    more.replaceWith(...rest);
    rest[0].querySelector("summary").focus();
  });
  return element(
    "section",
    {},
    element("h2", {}, title),
    rows.length && element("div", { class: "rows" }, rows, rest.length && more),
    note && paragraph(note, "note"),
  );
}

function drawEntry({ title, status, tags, number, texts, highlights }, viewUri) {
  const [statusInWords, ...otherTags] = tags;
  const evidence = element("div", { class: "evidence" });
  const row = element(
    "details",
    { "data-status": status },
    element(
      "summary",
      {},
      number && element("span", { class: "number" }, String(number)),
      element(
        "span",
        { class: "title" },
        element("bdi", {}, title),
        otherTags.length && element("small", {}, otherTags.join(" · ")),
      ),
      element("span", { class: "status" }, statusInWords),
    ),
    element("div", { class: "body" }, texts.map(drawText), evidence),
  );
  if (highlights) {
    const show = () => showHighlights(evidence, `${viewUri}/${highlights}`);
    row.addEventListener("toggle", show, { once: true });
  }
  return row;
}

function drawText({ label, text }) {
  return element("p", {}, label && element("strong", {}, `${label}: `), element("bdi", {}, text));
}

function drawFooter({ notes, url, is_running }, runUri) {
  const report = {
    type: "resource_link",
    uri: `${runUri}/report`,
    name: "report.html",
    mimeType: "text/html",
  };
  const actions = [
    hostCapabilities.downloadFile &&
      !is_running &&
      drawAction("Save the full report", "ui/download-file", { contents: [report] }),
    hostCapabilities.openLinks &&
      /^https?:/.test(url) &&
      drawAction("Open the site", "ui/open-link", { url }),
  ];
  return element(
    "footer",
    {},
    notes.length && paragraph(notes.join(" "), "note"),
    element("div", { class: "actions" }, actions),
  );
}

/** Returns a button that asks the host to do something, and says so if the host does not. */
function drawAction(label, method, params) {
  const action = button(label, async () => {
    const { isError } = await askHost(method, params).catch(() => ({ isError: true }));
    action.textContent = isError ? `${label} (the host declined)` : label;
  });
  return action;
}
