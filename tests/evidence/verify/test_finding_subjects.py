"""Works out what can be tested of a finding, and whether a test is about it."""

import pytest

from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.verify.finding_subjects import judge_relevance, list_subjects
from evident.evidence.verify.saved_tests import judge_on_baseline
from tests.support.criteria import build_criterion, product, shop
from tests.support.runs import reviewed
from tests.support.steps import step


def judge_test(run, *criteria):
    met = [
        result.outcome == "passed" for result in judge_on_baseline(criteria, to_site_evidence(run))
    ]
    return judge_relevance(criteria, met, run.findings[0], run.steps)


def test_a_test_must_ask_something_of_what_its_finding_faults():
    run = reviewed(shop(product("39")))
    shown, declared = (
        build_criterion(run, "$29", element=2),
        build_criterion(run, "29", kind="json_ld"),
    )
    assert [
        judge_test(run, shown),
        judge_test(run, build_criterion(run, "Pot", kind="json_ld", field="name")),
        judge_test(run, shown, build_criterion(run, "New", kind="title")),
        judge_test(run, shown, declared),
        judge_test(run, build_criterion(run, "$39", element=2)),
        judge_test(run, build_criterion(run, "It whistles.", element=1)),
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
    assert (
        judge_test(run, build_criterion(run, "Other words", element=next(iter(cited), 0))) == "none"
    )


def test_both_sides_of_a_contradiction_can_be_tested_and_no_other_page():
    run = reviewed([step(f"/{n}", f"# On {n}", f"Start a {n}-day free trial.") for n in (14, 30)] + shop())  # fmt: skip
    right, wrong = (
        build_criterion(run, "Start a 14-day free trial.", step=n, element=1) for n in (0, 1)
    )
    assert [
        judge_test(run, right, wrong),
        judge_test(run, right),
        judge_test(run, build_criterion(run, "On 14", element=0)),
        judge_test(run, right, build_criterion(run, "$24", step=2, element=2)),
    ] == ["finding", "finding", "none", "none"]
