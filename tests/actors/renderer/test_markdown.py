"""The fix list, and the same statements in the HTML report, on runs written as literals."""

import html
import re

import pytest
from msgspec.structs import replace

from evident.actors.renderer.html.render import render_report
from evident.actors.renderer.markdown import render_fix_list
from evident.evidence.capture.request_log import LoggedRequest, Traffic
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.gate.verdict import VisualCheck, decide_verdict
from evident.evidence.report.build_view import build_view
from evident.evidence.rules.registry import review_with_rules
from evident.evidence.run import Receipt, Run
from evident.evidence.verify.records import CheckVerdict, Verification
from tests.support.runs import plan, run_saying
from tests.support.steps import step

FINISHED = Receipt(finished_at="")


def scanned(*steps, receipt=FINISHED):
    survey = Survey(robots_read=True)
    return Run(
        plan=plan(),
        steps=steps,
        survey=survey,
        review=review_with_rules(None, steps, survey),
        receipt=receipt,
    )


def words(run):
    body = render_report(run, {}).partition("<body>")[2].partition("<footer>")[0]
    return " ".join(html.unescape(re.sub("<[^>]+>", "", body)).split())


def fixes(run):
    return render_fix_list(build_view(run))


def test_a_scan_that_could_judge_nothing_does_not_read_as_clean():
    lost = LoggedRequest("https://shop.example/site.css", "fetched", kind="stylesheet", status=404)
    receipt = replace(FINISHED, traffic=Traffic((lost,), {"fetched": 1}))
    run = scanned(step("/", "# Shop", text_truncated=True), receipt=receipt)
    for said in (words(run), fixes(run)):
        assert "None of the nine checks could be settled" in said and "site.css" in said
        assert "Nothing found" not in said and "none failed" not in said
    assert "1 address gave an HTTP error" in words(run)


def test_a_finding_names_every_page_and_first_quotes_what_it_is_about():
    run = scanned(*(step(f"/p{n}", f"# Part {n}", title="Shop") for n in range(9)))
    [finding] = run.review.findings
    assert "5 more" in finding.change and len(finding.pages) == 9
    assert "All 9 pages affected /p0" in words(run) and "- `https://shop.example/p8`" in fixes(run)
    assert re.findall("<blockquote[^>]*>([^<]*)", render_report(run, {}))[:2] == ["Shop", "Shop"]


TRAILS = "Trailnote keeps the notes of a hike on the map where you made them."


@pytest.mark.parametrize(
    ("steps", "wording"),
    [
        ([step("/", "# Trailnote", title="")], "Trailnote"),
        ([step("/", "# Lorem ipsum", title="")], ""),
        ([step("/", "# Shop", title="Shop"), step("/b", "# Maps", title="Shop")], "For /b: “Maps | Shop”"),
        ([step("/", "# Hi", f"{TRAILS} Try it.", head={"description": ""})], TRAILS),
        ([step("/", "# Hi", "Buy now", head={"description": ""})], ""),
        ([step("/", "# Hi", links=[("here", "/b")]), step("/b", "# Maps")], "Maps"),
        ([step("/", "# Hi", links=[("here", "/unread")])], ""),
    ],
)  # fmt: skip
def test_a_rule_proposes_only_the_sites_own_words(steps, wording):
    assert scanned(*steps).review.findings[-1].wording == wording


def test_a_gate_lists_each_problem_once_and_does_not_call_it_new():
    [gate] = run_saying("plain").gates
    flaws = (replace(gate.audit.violations[0], message="Too faint"),)
    audit = replace(gate.audit, violations=flaws)
    gate = decide_verdict(replace(gate, audit=audit), VisualCheck("compared", gate.difference))
    run = Run(plan=plan(kind="gate"), gates=(gate,), receipt=FINISHED)
    assert fixes(run).count("Too faint") == 1
    assert "baseline. 1 accessibility violation." in words(run)


def test_a_saved_test_labels_its_finding_as_what_had_been_found():
    passed = Verification("passed", (CheckVerdict(name="Says $24", outcome="passed", detail=""),))
    tested = plan(kind="verify", test_id="1234abcd", objective="The price is wrong")
    run = Run(plan=tested, verification=passed, receipt=FINISHED)
    assert "What had been found The price is wrong" in words(run)
    assert "**What had been found:** The price is wrong" in fixes(run)
