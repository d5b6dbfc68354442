"""`evident_report` with a review by the calling agent."""

import json
from pathlib import Path

import pytest

from evident.daemon.ipc.protocol import MODEL_RESULT_LIMIT
from tests.support.web import page

BODY = """<h1>Plans</h1><h2>Pro</h2><p>$240 a year</p><p>It’s billed up front. Refunds take&nbsp;30 days.</p>
<p hidden>Secret discount</p><p>Lorem ipsum dolor sit</p>"""


@pytest.fixture
def run_id(evident, serve):
    return evident.scan(serve(page(BODY, "Plans | Acme")).url())["run_id"]


def finding(*quotes, step=0, **fields):
    citations = [{"step": step, "quote": quote} for quote in quotes]
    return {
        "title": "Terms are vague",
        "kind": "hypothesis",
        "check": "terms_at_decision",
        "change": "Say more",
        "acceptance": "It says more",
        "citations": citations,
        **fields,
    }


def submit(evident, run_id, *findings):
    review = {"summary": "<b>Mostly</b> clear.", "findings": findings}
    return evident.call("evident_report", {"run_id": run_id, "review": review}, operator=False)


def test_quotes_are_bound_to_the_pages_own_words_and_join_the_report(evident, run_id):
    quotes = ("It's billed up front. Refunds take 30 days.", "Pro $240", "Plans | Acme")
    result = submit(
        evident,
        run_id,
        finding(*quotes, author="rule"),
        finding("Plans", kind="strength", check="offer_clarity", change="", acceptance=""),
    )
    record = evident.record(result)
    by_rule, by_host, _ = record["findings"]
    assert (by_rule["author"], by_host["author"]) == ("rule", "host")
    assert [(c["element"], c["quote"]) for c in by_host["citations"]] == [
        (3, "It’s billed up front. Refunds take\u00a030 days."), (1, "Pro"), (2, "$240"), (None, "Plans | Acme"),
    ]  # fmt: skip
    assert next(c for c in record["checks"] if c["check"] == "terms_at_decision")["findings"] == [1]
    html = Path(result["report_path"]).read_text()
    assert "Terms are vague" in html and "&lt;b&gt;Mostly" in html


def test_each_bad_quote_is_named_with_the_nearest_text_and_nothing_is_saved(evident, run_id):
    result = submit(
        evident,
        run_id,
        finding("Plans"),
        finding("Pro", "Refunds take 14 days.", "Secret discount", "$24"),
        finding("Plans", step=7),
    )
    assert (result["state"], result["code"]) == ("unavailable", "quotes_not_found")
    assert [(r["finding"], r["citation"]) for r in result["rejected"]] == [
        (1, 1),
        (1, 2),
        (1, 3),
        (2, 0),
    ]
    assert result["rejected"][0]["nearest"] == "Refunds take\u00a030 days."
    assert len(evident.call("record", {"run_id": run_id})["findings"]) == 1
    assert submit(evident, run_id, finding(result["rejected"][0]["nearest"]))["state"] == "complete"


def test_a_restated_rule_finding_is_merged_and_commands_use_the_reports_numbers(evident, run_id):
    refused = submit(evident, run_id, finding("Pro", title=" "))
    assert (refused["code"], refused["rejected"][0]["reason"]) == ("findings_invalid", "It has no title.")  # fmt: skip
    [by_rule] = evident.call("record", {"run_id": run_id})["findings"]
    result = submit(
        evident,
        run_id,
        finding("Plans", title="Minor", priority="low"),
        finding("Lorem ipsum", title="Filler", kind="observed", check="offer_clarity"),
        finding("$240 a year"),
    )
    filler, minor, vague = result["findings"]
    assert [(f["title"], f["number"]) for f in result["findings"]] == [("Filler", 1), ("Minor", 3), ("Terms are vague", 2)]  # fmt: skip
    assert filler["id"] == by_rule["id"]
    said = evident.cli("inspect", run_id).stdout.splitlines()
    assert any("2. " in line and vague["id"] in line for line in said)
    assert vague["id"] in Path(result["report_path"]).read_text()
    assert evident.json("save-test", run_id, "2", "$20 a month")["finding"] == 2

    site = result["url"]
    note = ("memory", "remember", site, "finding_disposition", "Dismissed")
    assert evident.json(*note, "--finding", "3", "--run", run_id)["item"]["key"] == "Minor"

    def memory(action, key, **more):
        return evident.call("evident_memory", {"action": action, "url": site, "key": key, **more})

    noted = {"kind": "finding_disposition", "value": "Later"}
    assert memory("remember", vague["id"], **noted)["item"]["key"] == "Terms are vague"
    assert memory("remember", "f-000000", **noted)["code"] == "unknown_finding"
    assert memory("forget", minor["id"], confirm=True)["forgotten"] == 1


def test_a_claim_of_absence_is_checked_as_a_models_is(evident, run_id):
    [rejected] = submit(evident, run_id, finding("Pro", absent_from_page="refunds"))["rejected"]
    assert "refunds" in rejected["reason"].lower()
    result = submit(evident, run_id, finding("Pro", kind="observed", absent_from_site="warranty"))
    assert evident.record(result)["findings"][-1]["kind"] == "hypothesis"


def test_a_run_has_one_review_and_sending_it_again_is_harmless(evident, run_id):
    first = submit(evident, run_id, finding("Plans"))
    assert submit(evident, run_id, finding("Plans")) == first
    assert submit(evident, run_id, finding("Pro"))["code"] == "review_exists"
    assert evident.call("evident_inspect", {"run_id": run_id})["findings"] == first["findings"]


def test_a_scan_of_a_busy_site_gives_a_model_a_digest_that_fits(evident, serve):
    nav = "".join(
        f'<a href="/{n}">Page {n}</a> <a href="/gone{n}">Click here</a> ' for n in range(30)
    )
    routes = {
        f"/{n}": page(
            f"<nav>{nav}</nav><h2>Topic {n}</h2>"
            + f"<p>Lorem ipsum dolor price ${n} {'and so on ' * 90}</p>" * 9,
            "Acme",
            description="",
        )
        for n in range(30)
    }
    site = serve({**routes, "/": routes["/0"]})
    settings = {"browser_enabled": True, "local_origins": [site.origin], "local_models": False}
    result = evident.call(
        "evident_scan",
        {"url": site.url(), "objective": "What is the price?", "max_pages": 5},
        settings,
        operator=False,
        result_limit=MODEL_RESULT_LIMIT,
    )
    assert len(json.dumps(result, ensure_ascii=False)) < MODEL_RESULT_LIMIT
    assert all(
        result[name]
        for name in ("matches", "findings", "digest", "unvisited", "untrusted", "cursor")
    )
    assert "evident_report" in result["how_to_review"] and "`visit`" in result["how_to_review"]
    record = evident.record(result)
    assert len(result["findings"]) == len(record["findings"])
    assert len(result["digest"]) == len({step["text"] for step in record["steps"]})
    for page_digest in result["digest"]:
        text = record["steps"][page_digest["step"]]["text"]
        assert all(line in text for line in page_digest["excerpt"].splitlines())


def test_a_quote_on_several_cards_is_rejected_with_its_places_until_one_is_chosen(evident, serve):
    cards = "".join(f"<h2>{n}</h2><p>{n} tools</p><p>Help included</p>" for n in ("Solo", "Crew"))
    run_id = evident.scan(serve(page(cards)).url(), settings={"local_models": False})["run_id"]

    def cite(element):
        citation = {"step": 0, "quote": "Help included", "element": element}
        return submit(evident, run_id, finding(citations=[citation]))

    for result in (cite(None), cite(1)):
        assert result["code"] == "quotes_ambiguous"
        assert result["rejected"][0]["candidates"] == [
            {"element": 2, "heading": "Solo", "follows": "Solo tools", "text": "Help included"},
            {"element": 5, "heading": "Crew", "follows": "Crew tools", "text": "Help included"},
        ]
    text = evident.call("evident_inspect", {"run_id": run_id, "step": 0, "text_only": True})
    assert text["lines"][3:] == ["3: Crew", "4: Crew tools", "5: Help included"]
    assert cite(5)["findings"][-1]["citations"][0]["element"] == 5
