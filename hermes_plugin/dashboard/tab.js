// Evident's tab in Hermes's dashboard. The routes word each view, and this script lays it out.
// Every text is a React child, so nothing from a record is read as markup.
(() => {
  const { React, authedFetch, components } = window.__HERMES_PLUGIN_SDK__;
  const { createElement: h, useEffect, useState } = React;
  const { Badge, Button, Card, CardContent, CardHeader, CardTitle, TabsList, TabsTrigger } =
    components;

  const PLUGIN = "evident-evidence";
  const VIEWS = { sites: "Sites", costs: "Costs", quality: "Quality", exposure: "Exposure" };
  const BADGES = { good: "success", warning: "warning", bad: "destructive", neutral: "secondary" };
  const RATINGS = [1, 2, 3, 4, 5];
  const FIRST_ROWS = 10;
  const TIME = new Intl.DateTimeFormat(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

  async function request(profile, path, options) {
    const query = new URLSearchParams({ profile });
    const response = await authedFetch(`/api/plugins/${PLUGIN}${path}?${query}`, options);
    if (response.ok) return response.json();
    const { detail } = await response.json().catch(() => ({}));
    const status = `The dashboard answered with HTTP ${response.status}.`;
    throw new Error(typeof detail === "string" ? detail : status);
  }

  // Loads a route, and loads it again when `version` changes. The old data stays until then.
  function useRoute(profile, path, version) {
    const [state, setState] = useState({});
    useEffect(() => {
      let isWanted = true;
      request(profile, path).then(
        (data) => isWanted && setState({ data }),
        (error) => isWanted && setState({ error: error.message }),
      );
      return () => {
        isWanted = false;
      };
    }, [profile, path, version]);
    return state;
  }

  function Message({ error }) {
    return h(
      "p",
      { className: "evident-message", role: error ? "alert" : "status" },
      error ?? "Loading…",
    );
  }

  function Stars({ cell, actions }) {
    const [rating, setRating] = useState(cell.rating);
    useEffect(() => setRating(cell.rating), [cell]);
    async function choose(value) {
      const wanted = value === rating ? null : value;
      if (await actions.rate(cell.reply, wanted)) setRating(wanted);
    }
    const stars = RATINGS.map((value) =>
      h(
        "button",
        {
          key: value,
          type: "button",
          "aria-label": `Rate ${value} of ${RATINGS.length}`,
          "aria-pressed": value === rating,
          "data-filled": value <= rating,
          onClick: () => choose(value),
        },
        value <= rating ? "★" : "☆",
      ),
    );
    return h("span", { className: "evident-stars" }, stars);
  }

  function CellContent({ cell, actions }) {
    if (cell.reply) return h(Stars, { key: cell.reply, cell, actions });
    if (cell.time) return TIME.format(cell.time * 1000);
    if (cell.tone)
      return h(Badge, { tone: BADGES[cell.tone], className: "evident-badge" }, cell.text);
    if (cell.report) {
      const onClick = () => actions.openReport(cell.report);
      return h(Button, { size: "sm", outlined: true, onClick }, "Open report");
    }
    return [cell.text, cell.detail && h("small", { key: "detail" }, cell.detail)];
  }

  function Table({ section, actions }) {
    const [showsAll, setShowsAll] = useState(false);
    const { columns, rows } = section;
    const headings = columns.map((name) => h("th", { key: name, scope: "col" }, name));
    const body = (showsAll ? rows : rows.slice(0, FIRST_ROWS)).map((row, position) =>
      h(
        "tr",
        { key: position },
        row.map((cell, column) => h("td", { key: column }, h(CellContent, { cell, actions }))),
      ),
    );
    return h(
      "div",
      { className: "evident-table" },
      h("table", null, h("thead", null, h("tr", null, headings)), h("tbody", null, body)),
      rows.length > FIRST_ROWS &&
        h(
          Button,
          { size: "sm", ghost: true, onClick: () => setShowsAll(!showsAll) },
          showsAll ? "Show fewer" : `Show all ${rows.length}`,
        ),
    );
  }

  function Chart({ bars }) {
    const highest = bars.reduce((best, bar) => (bar.value > best.value ? bar : best));
    const columns = bars.map(({ label, value, text }) =>
      h(
        "div",
        { key: label, title: `${label}: ${text}` },
        value === null ? "?" : h("i", { style: { height: `${(100 * value) / highest.value}%` } }),
      ),
    );
    const caption = [bars[0].label, `The highest day is ${highest.text}.`, bars.at(-1).label];
    return h(
      "figure",
      { className: "evident-chart" },
      h("div", { role: "img", "aria-label": "A chart of the table below" }, columns),
      h("figcaption", null, ...caption.map((text) => h("span", null, text))),
    );
  }

  function Section({ section, actions }) {
    const { title, note, chart, rows, empty } = section;
    return h(
      Card,
      { role: "region", "aria-label": title },
      h(CardHeader, null, h(CardTitle, null, title), note && h("small", null, note)),
      h(
        CardContent,
        null,
        chart.length > 0 && h(Chart, { bars: chart }),
        rows.length
          ? h(Table, { section, actions })
          : h("p", { className: "evident-empty" }, empty),
      ),
    );
  }

  function Figure({ label, value, detail, tone }) {
    return h(
      Card,
      { role: "group", "aria-label": label },
      h(
        CardContent,
        null,
        h("small", null, label),
        h("strong", { "data-tone": tone }, value),
        h("small", null, detail),
      ),
    );
  }

  function View({ profile, name, version, refresh, openReport }) {
    const { data, error } = useRoute(profile, `/views/${name}`, version);
    const [ratingError, setRatingError] = useState(null);
    if (!data) return h(Message, { error });

    async function rate(reply, rating) {
      const headers = { "Content-Type": "application/json" };
      const saving = { method: "PUT", headers, body: JSON.stringify({ rating }) };
      try {
        await request(profile, `/ratings/${reply}`, rating ? saving : { method: "DELETE" });
      } catch (failure) {
        setRatingError(`The rating was not saved. ${failure.message}`);
        return false;
      }
      setRatingError(null);
      refresh();
      return true;
    }

    const { note, sections } = data.view;
    const figures = sections.flatMap((section) => section.figures);
    return h(
      React.Fragment,
      null,
      h("small", null, h("b", null, `Profile: ${data.profile}. `), note),
      figures.length > 0 &&
        h(
          "div",
          { className: "evident-figures" },
          figures.map((figure) => h(Figure, { key: figure.label, ...figure })),
        ),
      ratingError && h(Message, { error: ratingError }),
      sections.map((section) =>
        h(Section, { key: section.title, section, actions: { rate, openReport } }),
      ),
    );
  }

  // Without `allow-same-origin`, the report cannot reach the dashboard's page, token or cookies.
  function Report({ profile, runId }) {
    const { data, error } = useRoute(profile, `/reports/${runId}`);
    if (!data) return h(Message, { error });
    return h("iframe", { title: "Report", sandbox: "allow-scripts", srcDoc: data.html });
  }

  // The dashboard mounts the tab again when the profile changes. It puts the profile in the
  // address only after the tab's effects have run, so the address is read after a timeout.
  function useProfile() {
    const [profile, setProfile] = useState(null);
    useEffect(() => {
      const read = () => setProfile(new URLSearchParams(location.search).get("profile") ?? "");
      const timer = setTimeout(read);
      return () => clearTimeout(timer);
    }, []);
    return profile;
  }

  function Tab() {
    const profile = useProfile();
    const [name, setName] = useState("sites");
    const [runId, openReport] = useState(null);
    const [version, setVersion] = useState(0);
    if (profile === null) return null;

    const refresh = () => setVersion((last) => last + 1);
    const triggers = Object.entries(VIEWS).map(([key, label]) => {
      const active = key === name;
      function onClick() {
        setName(key);
        openReport(null);
      }
      return h(TabsTrigger, { key, active, "aria-pressed": active, onClick }, label);
    });
    const [label, onClick] = runId
      ? ["Close report", () => openReport(null)]
      : ["Refresh", refresh];
    return h(
      "div",
      { className: "evident-tab" },
      h(
        "div",
        { className: "evident-toolbar" },
        h(TabsList, null, triggers),
        h(Button, { size: "sm", outlined: true, onClick }, label),
      ),
      runId
        ? h(Report, { profile, runId })
        : h(View, { key: name, profile, name, version, refresh, openReport }),
    );
  }

  window.__HERMES_PLUGINS__.register(PLUGIN, Tab);
})();
