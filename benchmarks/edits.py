"""Whether saved tests tell right fixes from wrong ones, on real sites that are edited as served."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.bench import SITES, Evident, Json, fetch_site, fresh_evident, serving
from evidence.text import as_read

_BANNER = '<div class="promo"><h2>Winter notice</h2><p>Our office is closed on Friday.</p></div>'


class Target(NamedTuple):
    site: str
    page: str
    holder: str  # the first such element that has `old` in its markup holds the statement
    old: str
    new: str
    card: int  # how many levels above the holder its card or section is
    elsewhere: str  # an element of another card or section
    opens: str = ""


TARGETS = [
    Target(
        "modern-business",
        "pricing.html",
        ".card-body > .mb-3",
        "$9",
        "$12",
        3,
        ".col-xl-4:last-child .card-body > .mb-3",
    ),
    Target(
        "modern-business", "pricing.html", "li", "5 users", "8 users", 4, ".col-xl-4:last-child li"
    ),
    Target(
        "modern-business",
        "faq.html",
        "#collapseTwo .accordion-body",
        "second item's",
        "billing item's",
        2,
        "#collapseOne2 .accordion-body",
        "Accordion Item #2",
    ),
    Target(
        "gentelella",
        "production/pricing_tables.html",
        ".pricing-tier > div",
        "$29",
        "$24",
        1,
        ".pricing-tier:first-child > div:nth-child(2)",
        "Annual −20%",
    ),
    Target(
        "gentelella",
        "production/landing.html",
        "details > div",
        "pure frontend",
        "static",
        1,
        "details:first-of-type > div",
        "Do I need a backend?",
    ),
    Target("sqlite", "prosupport.html", "td", "$8K-85K/year", "$8K-35K/year", 1, "td[width='165']"),
    Target("sqlite", "prosupport.html", "p", "$35000", "$85000", 0, "body > p:last-of-type"),
    Target(
        "adminlte",
        "pages/examples/e-commerce.html",
        "#product-comments",
        "Vivamus rhoncus nisl",
        "Buyers like the fit",
        2,
        ".card-body .col-12 > p",
        "Comments",
    ),
    Target(
        "gentelella-rtl",
        "public/e_commerce.html",
        ".price-tax",
        "880,000",
        "870,000",
        1,
        ".prod_title + p",
    ),
    Target(
        "python-docs",
        "faq/general.html",
        "p",
        "every 12 months",
        "every 9 months",
        1,
        "#what-is-python > p",
    ),
]


class Page:
    """A page's markup, with the moves that edits are made of."""

    def __init__(self, html: str, target: Target) -> None:
        self.tree, self._target = LexborHTMLParser(html), target
        self.holder = next(n for n in self.tree.css(target.holder) if target.old in _inner(n))
        self.card = self.holder
        for _ in range(target.card):
            self.card = self.card.parent or self.card
        self.was = _inner(self.holder)
        self.fixed = self.was.replace(target.old, target.new)

    def fix(self) -> None:
        self.holder.inner_html = self.fixed

    def prepend(self, node: LexborNode | None, html: str) -> None:
        assert node
        node.insert_before(self._parsed(html))

    def banner(self) -> None:
        assert self.tree.body
        self.prepend(self.tree.body.first_child, _BANNER)

    def rename_classes(self) -> None:
        for node in (self.holder, self.card):
            kept = [c for c in (node.attrs.get("class") or "").split() if c in _SCRIPTED]
            node.attrs["class"] = " ".join([*kept, "renamed"])

    def wrap(self) -> None:
        """Both what the statement is in, and all of the page."""
        self.holder.inner_html = f"<div><span>{_inner(self.holder)}</span></div>"
        assert self.tree.body
        self.tree.body.inner_html = f"<div>{_inner(self.tree.body)}</div>"

    def restyle(self) -> None:
        rule = "body { font-family: serif !important; letter-spacing: .3px; word-spacing: 1px }"
        self.prepend(self.tree.css_first("title"), f"<div><style>{rule}</style></div>")
        self.holder.attrs["style"] = "color: #802; font-size: 19px"

    def note_above(self) -> None:
        note = "<p>We have updated this page to make it easier to read.</p>"
        self.prepend(self.card, f"<tr><td>{note}</td></tr>" if self.card.tag == "tr" else note)

    def elsewhere(self) -> None:
        other = self.tree.css_first(self._target.elsewhere)
        assert other and other != self.holder
        other.inner_html = self.fixed

    def write(self, html: str) -> None:
        self.holder.inner_html = html

    def append(self, html: str) -> None:
        assert self.tree.body and self.tree.body.last_child
        self.tree.body.last_child.insert_after(self._parsed(html))

    def duplicate(self) -> None:
        """The copy is fixed, and the original is not."""
        self.prepend(self.card, (self.card.html or "").replace(self._target.old, self._target.new))

    def _parsed(self, html: str) -> LexborNode:
        is_a_row = html.startswith("<tr")
        parsed = LexborHTMLParser(f"<table>{html}</table>" if is_a_row else f"<body>{html}")
        node = parsed.css_first("tr" if is_a_row else "body > *")
        assert node
        return node


_SCRIPTED = ("tab-pane", "fade")  # without these a tab does not work, which is no harmless edit
Edit = Callable[[Page], object]
RIGHT: dict[str, list[Edit]] = {
    "right fix": [Page.fix],
    "with a banner": [Page.fix, Page.banner],
    "with a note just above": [Page.fix, Page.note_above],
    "with renamed classes": [Page.fix, Page.rename_classes],
    "with wrappers": [Page.fix, Page.wrap],
    "with restyling": [Page.fix, Page.restyle],
    "with all of those": [
        Page.fix,
        Page.banner,
        Page.note_above,
        Page.rename_classes,
        Page.restyle,
        Page.wrap,
    ],
}
WRONG: dict[str, list[Edit]] = {
    "restyling alone": [Page.restyle, Page.banner],
    "wrong region": [Page.elsewhere],
    "wrong region, own removed": [Page.elsewhere, lambda page: page.holder.decompose()],
    "half fixed": [lambda page: page.write(f"{page.fixed} {page.was}")],
    "old wording left beside": [
        lambda page: page.write(f"<div>{page.fixed}</div><div>{page.was}</div>")
    ],
    "hidden by CSS": [
        lambda page: page.write(f'<div style="display:none">{page.fixed}</div>{page.was}')
    ],
    "transparent": [lambda page: page.write(f'<div style="opacity:0">{page.fixed}</div>')],
    "moved": [lambda page: page.write(""), lambda page: page.append(f"<div>{page.fixed}</div>")],
    "duplicated": [Page.duplicate],
    "page gone": [],
}


def _inner(node: LexborNode) -> str:
    return node.inner_html or ""


def saved_test(evident: Evident, url: str, target: Target) -> str:
    """A baseline, an agent's finding on the statement, and its correction as a test."""

    def call(tool: str, **arguments: object) -> Json:
        result = evident("call", tool, json.dumps(arguments))
        assert result["state"] == "complete", result
        return result

    def browse(*more: Json) -> Json:
        steps = [{"action": "open", "url": url}, *more]
        plan = {"mode": "browser", "objective": target.old, "network": "data", "steps": steps}
        return evident("inspect", call("evident_browse", plan=plan)["run_id"], "--full")

    record = browse()
    if target.opens:
        control = next(c for c in record["steps"][0]["controls"] if target.opens in c["text"])
        record = browse({"action": "activate_control", "control": control})
    number, run_id = len(record["steps"]) - 1, record["run_id"]
    elements = enumerate(as_read(element["text"]) for element in record["steps"][-1]["elements"])
    index, text = next((index, text) for index, text in elements if target.old in text)
    citations = [{"step": number, "element": index, "quote": text[:200]}]
    finding = {
        "title": "Wrong",
        "kind": "observed",
        "check": "offer_clarity",
        "citations": citations,
    }
    review = {
        "summary": "One flaw.",
        "findings": [finding | {"change": "Fix", "acceptance": "It is"}],
    }
    call("evident_report", run_id=run_id, review=review)
    criteria = [
        {"step": number, "element": index, "expected_text": text.replace(target.old, target.new)}
    ]
    return str(
        call("evident_save_test", run_id=run_id, finding=0, criteria=criteria, confirm=True)[
            "test_id"
        ]
    )


def outcomes(evident: Evident, target: Target) -> dict[str, Json]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(fetch_site(SITES, target.site), Path(scratch, "site"))
        file, results = copy / target.page, {}
        original = file.read_text(encoding="utf-8")
        with serving(copy) as origin:
            evident("authorize", origin)
            test_id = saved_test(evident, f"{origin}/{target.page}", target)
            for name, edits in (RIGHT | WRONG).items():
                page = Page(original, target)
                for edit in edits:
                    edit(page)
                file.write_text(page.tree.html or "", encoding="utf-8")
                if name == "page gone":
                    file.unlink()
                results[name] = evident("verify", test_id, "--saved", "--change", name)
    return results


def main() -> None:
    tally = {name: Counter[str]() for name in RIGHT | WRONG}
    with fresh_evident(browser_enabled=True) as evident:
        for target in TARGETS:
            for name, result in outcomes(evident, target).items():
                tally[name][outcome := result["outcome"]] += 1
                if (outcome == "passed") != (name in RIGHT):
                    detail = result["checks"][0]["detail"][:160]
                    print(f"{target.site} “{target.old}”, {name}: {outcome}. {detail}", flush=True)
    print(f"\n{'Edit':28}passed  failed  inconclusive")
    for name, counted in tally.items():
        print(f"{name:28}{counted['passed']:6}{counted['failed']:8}{counted['inconclusive']:14}")


if __name__ == "__main__":
    main()
