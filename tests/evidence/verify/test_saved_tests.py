"""Tests of titles, descriptions, JSON-LD and links, and what a test has to do with its finding."""

import json

import pytest
from msgspec.structs import replace

from evident.daemon.tools.verify.bind_expectations import Expectation, bind_expectation
from evident.evidence.capture.step import Link
from evident.evidence.compare.findings import build_history
from evident.evidence.errors import Unavailable
from evident.evidence.findings.records import Citation, HostReview
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.fixes.prove_by_test import SavedTestWithRun
from evident.evidence.history.site_memory import Memory
from evident.evidence.verify.finding_subjects import judge_relevance, list_subjects
from evident.evidence.verify.records import SavedTest
from evident.evidence.verify.saved_tests import judge_criteria, judge_on_baseline
from tests.support.runs import finding, reviewed
from tests.support.steps import step

ORIGIN = "https://shop.example"


def shop(*blocks, links=(), price="$29", **fields):
    head = {"json_ld": tuple(b if isinstance(b, str) else json.dumps(b) for b in blocks)}
    linked = [Link(ORIGIN + href, text, element=3) for text, href in links]
    return [
        step("/", "# Kettle", "It boils.", price, "Our guide", head=head, links=linked, **fields)
    ]


def product(price, name="Kettle", **more):
    return {"@type": "Product", "name": name, "offers": {"@type": "Offer", "price": price}} | more


def wants(run, text, **place):
    return bind_expectation(run, Expectation(**{"step": 0, **place}, expected_text=text), 0)


def outcome(run, criterion, steps, **answers):
    later = to_site_evidence(reviewed(steps, **answers))
    return judge_criteria([criterion], run.steps, [0], later)[0].outcome


def saved(run, number, *criteria):
    unused = dict.fromkeys(("site", "url", "run_id", "title", "confirmed_at", "premises"), "")
    test = SavedTest(**unused, test_id="t", mobile=False, finding=number, criteria=criteria, baseline_outcome="failed", checks=())  # fmt: skip
    return SavedTestWithRun(test, run)


def about(run, *criteria):
    met = [
        result.outcome == "passed" for result in judge_on_baseline(criteria, to_site_evidence(run))
    ]
    return judge_relevance(criteria, met, run.findings[0], run.steps)


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([product("29")], "passed"),
        ([{"@graph": [{"@type": "Organization"}, product(29.0)]}], "passed"),
        ([product("39")], "failed"),
        ([product("290")], "failed"),
        ([], "failed"),
        ([product("29"), product("39")], "failed"),
        ([product("39", isRelatedTo=product("29"))], "failed"),
        ([product("29"), '{"price": 39,}'], "failed"),
    ],
)
def test_a_json_ld_value_must_be_right_wherever_it_is_declared(blocks, expected):
    run = reviewed(shop(product("39")))
    for typed in ("29", "$29", '"price": "29.00"'):
        assert outcome(run, wants(run, typed, kind="json_ld"), shop(*blocks)) == expected


def test_one_of_several_products_is_found_again_by_its_name():
    run = reviewed(shop(product("39"), product("29", "Lid")))
    criterion = wants(run, "29", kind="json_ld", field="price")
    assert criterion.field == "Product[Kettle].offers.price"
    assert outcome(run, criterion, shop(product("29", "Lid"), product("39"))) == "failed"
    assert outcome(run, criterion, shop(product("5", "Lid"), product("29"))) == "passed"


def test_a_link_passes_only_once_a_page_is_at_its_address():
    run = reviewed(shop(links=[("Our guide", "/guide")]), guide=404)
    restored, moved = (wants(run, to, kind="link") for to in ("/guide", f"{ORIGIN}/help"))
    to_help = [("Our guide", "/help")]
    assert [
        outcome(run, restored, run.steps, guide=404),
        outcome(run, restored, run.steps, guide=429),
        outcome(run, restored, run.steps, guide=200),
        outcome(run, moved, run.steps, guide=200, help=200),
        outcome(run, moved, shop(links=to_help), help=404),
        outcome(run, moved, shop(links=[*to_help, ("Manual", "/guide")]), help=200),
        outcome(run, moved, shop(), help=200),
        outcome(run, moved, shop(links=to_help), help=200),
    ] == [
        "failed",
        "inconclusive",
        "passed",
        "failed",
        "failed",
        "failed",
        "inconclusive",
        "passed",
    ]


@pytest.mark.parametrize("address", ["#", "/", "javascript:void(0)", "Guide", "The new guide."])
def test_a_link_cannot_be_expected_to_lead_nowhere(address):
    run = reviewed(shop(links=[("Our guide", "/guide")]), guide=404)
    with pytest.raises(Unavailable):
        wants(run, address, kind="link")


def test_a_test_must_ask_something_of_what_its_finding_faults():
    run = reviewed(shop(product("39")))
    shown, declared = wants(run, "$29", element=2), wants(run, "29", kind="json_ld")
    assert [
        about(run, shown),
        about(run, wants(run, "Pot", kind="json_ld", field="name")),
        about(run, shown, wants(run, "New", kind="title")),
        about(run, shown, declared),
        about(run, wants(run, "$39", element=2)),
        about(run, wants(run, "It whistles.", element=1)),
    ] == ["none", "none", "none", "finding", "finding", "page"]


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        (shop(title="Untitled"), ["title"]),
        (shop(title=""), ["title"]),
        ([step("/", "# Kettle", head={"description": ""})], ["description"]),
        ([step("/", "# Kettle", head={"robots": "noindex"})], []),
        (shop(links=[("Our guide", "/guide")]), ["link"]),
    ],
)
def test_words_that_only_show_where_a_flaw_is_do_not_test_it(steps, kinds):
    run = reviewed(steps, guide=404)
    assert [subject.kind for subject in list_subjects(run.findings[0], run.steps)] == kinds
    cited = [c.element for c in run.findings[0].citations if c.element is not None]
    assert about(run, wants(run, "Other words", element=next(iter(cited), 0))) == "none"


def test_both_sides_of_a_contradiction_can_be_tested_and_no_other_page():
    run = reviewed([step(f"/{n}", f"# On {n}", f"Start a {n}-day free trial.") for n in (14, 30)] + shop())  # fmt: skip
    right, wrong = (wants(run, "Start a 14-day free trial.", step=n, element=1) for n in (0, 1))
    assert [
        about(run, right, wrong),
        about(run, right),
        about(run, wants(run, "On 14", element=0)),
        about(run, right, wants(run, "$24", step=2, element=2)),
    ] == ["finding", "finding", "none", "none"]


def test_only_a_test_that_failed_and_covers_the_change_proves_an_agents_finding():
    def read(price="On request", other="Sold in boxes."):
        return reviewed([step("/", "# Kettle", "It boils.", price, "It is steel.", other)])

    citations = (Citation(0, 2, "On request"), Citation(0, 4, "Sold in boxes."))
    found = finding("No price", author="host", citations=citations)
    first = replace(read(), host_review=HostReview("", (found,)))

    def status(later, text, element=2):
        [entry] = build_history(
            later, first, Memory(), [saved(first, 0, wants(first, text, element=element))]
        ).progress
        return entry.status, entry.tests

    assert status(read("$29"), "$29") == ("fixed", ("t",))
    assert status(read("Ask us"), "$29") == ("changed", ())
    assert status(read("Ask us"), "Sold in boxes.", element=4) == ("changed", ())
    assert status(read("$29", "Sold by weight."), "$29") == ("changed", ())


def test_a_test_proves_neither_another_finding_nor_a_page_that_it_leaves_out():
    def read(title, first, second):
        home = step("/", "# Kettle", title=title, head={"description": first})
        return reviewed([home, step("/lid", "# Lid", head={"description": second})])

    first, later = read("Untitled", "", ""), read("Untitled 2", "A kettle.", "TODO")
    test = saved(first, 1, wants(first, "A kettle.", kind="description"))
    assert [found.rule for found in first.findings] == ["stock_title", "missing_description"]
    assert [e.status for e in build_history(later, first, Memory(), [test]).progress] == [
        "changed"
    ] * 2
