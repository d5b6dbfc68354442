"""Judges what a check expects of a page's title, description, JSON-LD and links."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.scan_survey import CrawledPage, Survey
from evident.evidence.capture.step import Link
from evident.evidence.findings.records import Citation
from evident.evidence.rules.site_evidence import Site
from evident.evidence.verify.metadata_checks import combine_verdicts, judge_declarations
from evident.evidence.verify.records import CheckVerdict, FileCheck
from tests.support.steps import UNLOADED_FRAME, step

ORIGIN = "https://shop.example"
CRAWLED = Survey(scouted=(CrawledPage(f"{ORIGIN}/help", 200), CrawledPage(f"{ORIGIN}/gone", 404)))
KETTLE = step(
    "/",
    "# Kettle",
    title="Bo’s kettle",
    head={"description": "It boils.", "json_ld": ('{"price": 29, "a": {"sku": 1}, "b": {"sku": 2}}',)},
    links=[
        ("Help", "/help"), ("Manual", "/gone"), ("Blog", "/blog"), ("More", "/help"), ("More", "/blog"),
        Link(f"{ORIGIN}/old", "Old", visible=False),
    ],
)  # fmt: skip


def judge(page=KETTLE, **keys):
    check = FileCheck(name="Check", page="/", **keys)
    return list(judge_declarations(check, 0, Site([page], CRAWLED)))


@pytest.mark.parametrize(
    ("keys", "outcome", "detail"),
    [
        ({"title": "Bo's  kettle"}, "passed", "The title is “Bo’s kettle”"),
        ({"title": "kettle"}, "failed", "The title is “Bo’s kettle”"),
        ({"description": "It boils."}, "passed", ""),
        ({"description": "It boils"}, "failed", "The description is “It boils.”"),
        ({"json_ld": (("price", "$29"),)}, "passed", ""),
        ({"json_ld": (("price", "39"),)}, "failed", "gives price as “29”"),
        ({"json_ld": (("sku", "1"),)}, "failed", "also gives sku as “2”"),
        ({"json_ld": (("name", "Kettle"),)}, "failed", "has no name"),
        ({"links": (("Help", "/help"),)}, "passed", "/help returns HTTP 200"),
        ({"links": (("More [1]", "/help"),)}, "passed", ""),
        ({"links": (("More", "/help"),)}, "failed", "points at /blog"),
        ({"links": (("Manual", "/gone"),)}, "failed", "/gone returns HTTP 404"),
        ({"links": (("Blog", "/blog"),)}, "inconclusive", "was not requested"),
        ({"links": (("Old", "/old"),)}, "inconclusive", "no visible link labelled “Old”"),
        ({"never_links_to": ("/old",)}, "passed", ""),
        ({"never_links_to": ("/gone",)}, "failed", "“Manual” still points at /gone"),
    ],
)
def test_each_key_is_judged_and_says_what_the_page_has(keys, outcome, detail):
    [verdict] = judge(**keys)
    assert verdict.outcome == outcome
    assert detail in verdict.detail


def test_each_verdict_cites_the_value_that_it_found():
    verdicts = judge(title="Pot", json_ld=(("price", "39"),), links=(("Manual", "/help"),))
    assert [(verdict.kind, verdict.after) for verdict in verdicts] == [
        ("title", Citation(0, None, "Bo’s kettle", "head")),
        ("json_ld", Citation(0, None, "29", "json_ld")),
        ("link", Citation(0, None, "/gone", "link", 1)),
    ]


@pytest.mark.parametrize(
    ("gaps", "outcome"),
    [({}, "failed"), (UNLOADED_FRAME, "failed"), ({"degraded": ("a script",)}, "inconclusive")],
)
def test_a_missing_value_fails_unless_an_unloaded_script_could_add_it(gaps, outcome):
    page = step("/", "# Kettle", title="", **gaps)
    verdicts = judge(page, title="Kettle", json_ld=(("price", "29"),))
    assert [verdict.outcome for verdict in verdicts] == [outcome, outcome]


@pytest.mark.parametrize(("invalid", "outcome"), [('{"price": 29,}', "failed"), ("{", "passed")])
def test_invalid_json_ld_fails_only_the_keys_that_it_mentions(invalid, outcome):
    page = step("/", "# Kettle", head={"json_ld": ('{"price": 29}', invalid)})
    assert judge(page, json_ld=(("price", "29"),))[0].outcome == outcome


def test_a_partial_capture_passes_never_links_to_only_beside_an_expected_link():
    page, forbidden = replace(KETTLE, degraded=("a script",)), {"never_links_to": ("/old",)}
    assert judge(page, **forbidden)[-1].outcome == "inconclusive"
    assert judge(page, links=(("Help", "/help"),), **forbidden)[-1].outcome == "passed"


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        (["passed", "passed"], ("passed", "0", "0 1")),
        (["passed", "inconclusive"], ("inconclusive", "1", "1")),
        (["inconclusive", "failed", "passed", "failed"], ("failed", "1", "1 3 0")),
    ],
)
def test_a_combined_verdict_leads_with_the_worst_outcome(outcomes, expected):
    verdicts = [
        CheckVerdict(name="", outcome=outcome, detail=str(n), found=str(n))
        for n, outcome in enumerate(outcomes)
    ]
    combined = combine_verdicts("Check", verdicts)
    assert (combined.outcome, combined.found, combined.detail) == expected
