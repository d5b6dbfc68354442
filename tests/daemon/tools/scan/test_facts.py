"""A scan's audit of the whole site. The reviewing model is scripted."""

from pathlib import Path

import pytest

from tests.support.pdfs import pdf
from tests.support.scripted_reviewer import cite, led_by, proposal, script_reviewer
from tests.support.web import Reply, Site, page

FILLERS = [f"/page-{n}" for n in range(8)]
NAV = "".join(
    f"<a href={path}>{path[1:]}</a> " for path in (*FILLERS, "/pricing", "/terms", "/mug", "/old")
)
CARDS = "<div><div><h2>Solo</h2><p data-a='$8 a month'>$10 a month</p></div><div><h2>Crew</h2><p data-a='$36 a month'>$40 a month</p></div></div>"
TOGGLE = """<button aria-pressed=false onclick="this.ariaPressed = true; for (const p of document.querySelectorAll('[data-a]')) p.textContent = p.dataset.a">Annual (save 20%)</button>"""
GAP = "<div style='height: 3000px'></div>"
MUG = "<div itemscope itemtype=https://schema.org/Product><p itemprop=name>Mug</p><p itemprop=offers itemscope><meta itemprop=price content=12>$15</p></div>"


def own(title, body="", **head):
    return page(
        f"<nav>{NAV}</nav><main><h1>{title}</h1>{body}</main>", f"{title} | Tallyho", **head
    )


ROUTES = {
    "/": own("Tallyho", "<p>Keep the tarts in the fridge for 3 days.</p><p hidden>The trial lasts 30 days.</p>"),
    **{path: own(f"Story {path[-1]}", description="") for path in FILLERS},
    "/pricing": own("Pricing", f"{TOGGLE}{CARDS}<p>Start a 14-day free trial.</p><a href=/rates.pdf>Rate card</a>"),
    "/rates.pdf": Reply(pdf(["# Rates", "Solo: $12 a month"]), type="application/pdf"),
    "/terms": own("Terms", "<details><summary>Storage</summary><p>The tarts stay good in a fridge for up to ten days.</p></details>"),
    "/mug": own("Mug", f"{GAP}<p>Blue</p>{GAP}{MUG}"),
    "/old": Reply(own("Old"), headers={"Link": '</terms>; rel="canonical"'}),
}  # fmt: skip


@pytest.fixture(scope="module")
def scanned(evident):
    site = Site(dict(ROUTES))
    remembered = {"kind": "fact", "key": "solo", "value": "Solo costs $10 a month"}
    evident.call("evident_memory", {"action": "remember", "url": site.url(), **remembered})
    yield site, evident.scan(site.url(), "Who are you?", context=False)
    site.close()


def cited_in(record, words):
    [finding] = [each for each in record["findings"] if words in each["title"]]
    steps = [record["steps"][citation["step"]] for citation in finding["citations"]]
    places = zip(steps, finding["citations"], strict=True)
    return [(step["url"].rpartition("/")[2], c["quote"]) for step, c in places if c["element"] is None or step["elements"][c["element"]]["box"]]  # fmt: skip


def test_both_sides_of_each_contradiction_are_rendered_and_pictured(scanned):
    record = scanned[1]
    assert cited_in(record, "the price of Solo") == [("pricing", "$10 a month"), ("rates.pdf", "Solo: $12 a month")]  # fmt: skip
    assert [quote for _, quote in cited_in(record, "is 10%")] == ["Annual (save 20%)", "$36 a month", "$40 a month"]  # fmt: skip
    assert {name for name, _ in cited_in(record, "fridge")} == {"", "terms"}


def test_text_that_no_visitor_sees_is_on_the_sheet_and_is_no_finding(scanned):
    record = scanned[1]
    [trial] = [fact for fact in record["facts"] if fact["subject"] == "the free trial"]
    assert (trial["kind"], {v["value"] for v in trial["values"]}) == (
        "period",
        {"30 days", "14-day"},
    )
    assert not [finding for finding in record["findings"] if "trial" in finding["title"]]


def test_the_rules_reach_pages_beyond_the_first_eight(scanned):
    site, record = scanned
    by_rule = {finding["rule"]: finding for finding in record["findings"]}
    assert cited_in(record, "declares a price of 12")[0] == ("mug", '"price":"12"')
    assert by_rule["canonical_mismatch"]["pages"] == [site.url("/old")]
    undescribed = by_rule["missing_description"]
    assert undescribed["pages_in_source"] and "The source of" in undescribed["why"]
    assert {*undescribed["pages"], *undescribed["pages_in_source"]} == set(map(site.url, FILLERS))


def test_a_page_that_only_confirms_a_flaw_is_pictured_at_its_top_and_at_the_flaw(scanned):
    site, record = scanned
    [step] = [step for step in record["steps"] if step["url"] == site.url("/mug")]
    shown = [each for each in step["elements"] if each["text"] in ("Mug", "Blue", "$15")]
    assert [bool(each["box"]) for each in shown] == [True, False, True, True]


def test_the_report_shows_the_sheet_and_checks_a_remembered_fact_against_it(scanned, viewer):
    viewer.goto(Path(scanned[1]["report_path"]).as_uri())
    solo = viewer.locator("#fact-sheet .fact.disputed", has_text="Price of Solo").inner_text()
    assert all(words in solo for words in ("$10", "/pricing", "$12", "/rates.pdf"))
    assert "Differs, on /rates.pdf" in viewer.locator("#facts").inner_text()


def test_an_agent_can_ask_for_all_the_passages_on_a_topic(scanned, evident):
    result = evident.call(
        "evident_ask", {"url": scanned[0].url(), "question": "prices", "passages": 8}
    )
    assert len(result["passages"]) == 8


def test_a_model_reads_the_whole_site_and_its_contradictions_are_bound_and_rendered(evident, serve):
    lines = "".join(
        f"<h2>Anvil {n}</h2><p>This anvil was cast in mould {n}.</p>" for n in range(45)
    )
    routes = {path: own(f"Story {path[-1]}") for path in FILLERS}
    routes |= {"/": own("Tallyho", lines), "/mug": own("Mug", "<p>We pay all import duties.</p>"), "/old": own("Customs", "<p>Duties are the buyer's to pay.</p>")}  # fmt: skip
    site = serve(routes)

    def audit(given):
        number = {
            text.rpartition(">> ")[2]: n for each in given["topics"].values() for n, _, text in each
        }
        first = {
            "passage": number["We pay all import duties."],
            "quote": "We pay all import duties",
        }
        second = {
            "passage": number["Duties are the buyer's to pay."],
            "quote": "the buyer's to pay",
        }
        invented = {**second, "quote": "Duties are never due"}
        return {"contradictions": [{"first": first, "second": each, "title": "Who pays duties is unclear"} for each in (second, invented)]}  # fmt: skip

    model = serve(script_reviewer(audit=audit, review=lambda given: proposal(cite(given, "mould"))))
    record = evident.scan(site.url(), None, led_by(model), context=False)
    assert cited_in(record, "Who pays duties") == [("mug", "We pay all import duties"), ("old", "the buyer's to pay")]  # fmt: skip
    assert [drop["piece"] for drop in record["model_review"]["dropped"]] == ["contradiction 1"]
