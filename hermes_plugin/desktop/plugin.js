// Evident's popover in the status bar of Hermes Desktop. It shows the dashboard tab's views, from
// the same routes. Desktop loads this one file uncompiled, so it has no JSX and no stylesheet.
import {
  Button,
  host,
  Popover,
  PopoverContent,
  PopoverTrigger,
  useQuery,
  useValue,
} from "@hermes/plugin-sdk";
import { createElement as h, useState } from "react";

const PLUGIN = "evident-evidence";
const VIEWS = { sites: "Sites", costs: "Costs", quality: "Quality", exposure: "Exposure" };
const RATINGS = [1, 2, 3, 4, 5];
const FIRST_ROWS = 4;
const TIMEOUT_MS = 30_000;
const BORDER = "1px solid var(--ui-stroke-secondary)";
const QUIET = { color: "var(--ui-text-tertiary)" };
const STYLES = {
  trigger: { ...QUIET, padding: "0 6px", fontSize: 11 },
  panel: { display: "grid", gap: 12, fontSize: 12, overflowWrap: "anywhere" },
  scroller: { display: "grid", gap: 14, maxHeight: "60vh", overflowY: "auto" },
  figures: { display: "grid", gridTemplateColumns: "1fr 1fr", gap: 8 },
  figure: { padding: 8, border: BORDER, borderRadius: 6 },
  row: { padding: "6px 0", borderTop: BORDER },
  wrapping: { display: "flex", flexWrap: "wrap", alignItems: "center", gap: "2px 10px" },
  star: { width: 24, color: "var(--ui-accent)", fontSize: 16 },
  report: { width: "100%", height: "70vh", border: BORDER },
};

// `rest` reaches the active profile. Its name is in the key so that no profile gets another's data
// from the cache.
function useRoute(rest, path) {
  const profile = useValue(host.state.profile);
  return useQuery({
    queryKey: [PLUGIN, profile, path],
    queryFn: () => rest(path, { timeoutMs: TIMEOUT_MS }),
    retry: false,
    gcTime: 0,
  });
}

function Message({ error }) {
  if (!error) return h("p", { role: "status", style: QUIET }, "Loading…");
  return h("p", { role: "alert" }, `Evident cannot show this. ${error.message}`);
}

function Stars({ cell, rate }) {
  const stars = RATINGS.map((value) => {
    const isChosen = value === cell.rating;
    const properties = {
      key: value,
      style: STYLES.star,
      "aria-label": `Rate ${value} of ${RATINGS.length}`,
      "aria-pressed": isChosen,
      onClick: () => rate(cell.reply, isChosen ? null : value),
    };
    return h("button", { type: "button", ...properties }, value <= cell.rating ? "★" : "☆");
  });
  return h("span", null, stars);
}

function Field({ column, cell, actions }) {
  if (cell.reply) return h(Stars, { cell, rate: actions.rate });
  if (cell.report) {
    const onClick = () => actions.openReport(cell.report);
    return h(Button, { size: "sm", variant: "outline", onClick }, "Open report");
  }
  const style = { dateStyle: "medium", timeStyle: "short" };
  const text = cell.time ? new Date(cell.time * 1000).toLocaleString([], style) : cell.text;
  if (!text) return null;
  const value = h(["bad", "warning"].includes(cell.tone) ? "strong" : "span", null, text);
  return h("span", null, h("span", { style: QUIET }, `${column} `), value);
}

function Row({ columns, cells: [first, ...others], actions }) {
  const fields = others.map((cell, position) =>
    h(Field, { key: position, column: columns[position + 1], cell, actions }),
  );
  return h(
    "div",
    { style: STYLES.row },
    h("div", { style: { fontWeight: 500 } }, first.text),
    h("div", { style: QUIET }, first.detail),
    h("div", { style: STYLES.wrapping }, fields),
  );
}

function Section({ section: { title, note, columns, rows, empty }, actions }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? rows : rows.slice(0, FIRST_ROWS);
  const onClick = () => setShowsAll(true);
  return h(
    "section",
    { "aria-label": title },
    h("h3", { style: { fontWeight: 600 } }, title),
    h("p", { style: { ...QUIET, marginBottom: 4 } }, rows.length ? note : empty),
    shown.map((cells, position) => h(Row, { key: position, columns, cells, actions })),
    shown.length < rows.length &&
      h(Button, { size: "sm", variant: "ghost", onClick }, `Show all ${rows.length}`),
  );
}

function Figure({ label, value, detail }) {
  return h(
    "div",
    { role: "group", "aria-label": label, style: STYLES.figure },
    h("div", { style: QUIET }, label),
    h("div", { style: { fontSize: 16, fontWeight: 600 } }, value),
    h("div", { style: QUIET }, detail),
  );
}

function View({ rest, name, openReport }) {
  const { data, error, refetch } = useRoute(rest, `/views/${name}`);
  if (error || !data) return h(Message, { error });

  function rate(reply, rating) {
    const options = rating ? { method: "PUT", body: { rating } } : { method: "DELETE" };
    rest(`/ratings/${reply}`, options).then(
      () => refetch(),
      (failure) =>
        host.notify({ kind: "error", message: `The rating was not saved. ${failure.message}` }),
    );
  }

  const { note, sections } = data.view;
  const figures = sections
    .flatMap((section) => section.figures)
    .map((figure) => h(Figure, { key: figure.label, ...figure }));
  return h(
    "div",
    { style: STYLES.scroller },
    h("p", { style: QUIET }, `Profile: ${data.profile}. ${note}`),
    figures.length > 0 && h("div", { style: STYLES.figures }, figures),
    sections.map((section) =>
      h(Section, { key: section.title, section, actions: { rate, openReport } }),
    ),
  );
}

// Without `allow-same-origin`, the report cannot reach the app or its bridge to the machine.
function Report({ rest, runId }) {
  const { data, error } = useRoute(rest, `/reports/${runId}`);
  if (error || !data) return h(Message, { error });
  const frame = { title: "Report", sandbox: "allow-scripts", style: STYLES.report };
  return h("iframe", { ...frame, srcDoc: data.html });
}

function Panel({ rest }) {
  const [name, setName] = useState("costs");
  const [runId, openReport] = useState(null);
  const buttons = Object.entries(VIEWS).map(([key, label]) => {
    function onClick() {
      setName(key);
      openReport(null);
    }
    const variant = key === name ? "secondary" : "ghost";
    return h(Button, { key, size: "sm", variant, "aria-pressed": key === name, onClick }, label);
  });
  return h(
    "div",
    { style: { ...STYLES.panel, width: `min(90vw, ${runId ? 900 : 420}px)` } },
    h("div", { style: STYLES.wrapping }, buttons),
    runId ? h(Report, { rest, runId }) : h(View, { key: name, rest, name, openReport }),
  );
}

// The panel exists only while the popover is open, so a closed popover makes no request.
function StatusItem({ rest }) {
  const profile = useValue(host.state.profile);
  const trigger = h("button", { type: "button", style: STYLES.trigger }, "Evident");
  const placement = { side: "top", align: "end", style: { width: "auto", padding: 12 } };
  return h(
    Popover,
    null,
    h(PopoverTrigger, { asChild: true }, trigger),
    h(PopoverContent, placement, h(Panel, { key: profile, rest })),
  );
}

export default {
  id: PLUGIN,
  name: "Evident",
  defaultEnabled: false,
  register(ctx) {
    const rest = (path, options) => ctx.rest(path, options);
    ctx.register({ id: "status", area: "statusBar.right", render: () => h(StatusItem, { rest }) });
  },
};
