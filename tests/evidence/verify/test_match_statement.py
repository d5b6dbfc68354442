"""Judges whether a statement is in its place, with nothing against it."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import Control, TextMark
from evident.evidence.verify.match_statement import judge_criterion
from evident.evidence.verify.records import Criterion, PageState
from tests.support.criteria import judge_change
from tests.support.layouts import struck
from tests.support.steps import element, step

BEFORE = ["## Pro", "$29", "Five seats."]


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        (["$24"], "passed"),
        (["$", "24"], "passed"),
        ([struck("$29"), "$24"], "passed"),
        (["$29"], "failed"),
        ([], "failed"),
        (["$24, or $29"], "failed"),
        (["$24", "Billed at $29."], "failed"),
        ([struck("$24")], "failed"),
        ([struck("$24", "24")], "failed"),
        (["Plus", "$24"], "inconclusive"),
    ],
)
def test_only_the_whole_statement_with_nothing_against_it_passes(lines, outcome):
    assert judge_change(BEFORE, ["## Pro", *lines, "Five seats."]) == outcome


@pytest.mark.parametrize(
    ("was", "expected", "beside", "wanted"),
    [
        ("30 days", "14 days", "Your trial ends after 30 days.", "failed"),
        ("No refunds.", "Refunds for a month.", "No refunds.", "failed"),
        ("A 30-day trial.", "A 14-day trial.", "Your trial ends after 30 days.", "failed"),
        ("A 30-day trial.", "A 14-day trial.", "There is a 30-day guarantee.", "passed"),
    ],
)
def test_what_is_left_fails_only_if_it_is_about_the_same_thing(was, expected, beside, wanted):
    before = ["## Terms", was, "Write to us."]
    assert (
        judge_change(before, ["## Terms", expected, "Write to us.", beside], was, expected)
        == wanted
    )


def test_a_price_may_be_spaced_otherwise_and_have_its_yearly_total_beside_it():
    after = ["## Pro", "$24/month", "That is $288 a year."]
    assert judge_change(["## Pro", "$29 / month"], after, "$29 / month", "$24 / month") == "passed"


@pytest.mark.parametrize(
    ("now", "fields", "expected"),
    [
        ("$29 $24 / month", {"marks": (TextMark("struck", "$29"),)}, "passed"),
        ("$24 / month", {"marks": (TextMark("struck", "/ month"),)}, "failed"),
        ("$24 / month", {"with_generated": "CA$24 / month"}, "failed"),
        ("$24 / month", {"with_generated": "$24 / month Popular"}, "passed"),
    ],
)
def test_only_the_old_amount_may_be_crossed_out_and_no_style_may_change_the_new(
    now, fields, expected
):
    before, after = (
        step("/", "## Pro", "$29 / month"),
        step("/", "## Pro", replace(element(now), **fields)),
    )
    criterion = Criterion(
        step=0, element=1, expected_text=now, was="$29 / month", approach=PageState(before.url)
    )
    assert judge_criterion(criterion, before, (0, after), ()).outcome == expected


def test_missing_evidence_neither_passes_nor_fails():
    assert (
        judge_change(BEFORE, ["## Pro", "$24", "Five seats."], text_truncated=True)
        == "inconclusive"
    )
    assert judge_change(BEFORE, ["## Pro", "Five seats."], degraded=("data",)) == "inconclusive"


def with_tab(path, price, *, is_active):
    return step(path, "## Pro", price, controls=(Control("tab", "#a", "Annual", active=is_active),))


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        ((0, with_tab("/", "$24", is_active=False)), "“Annual” is in a different state"),
        ((0, with_tab("/other", "$24", is_active=True)), "now leads to https://shop.example/other"),
        ("It returned HTTP 404.", "It returned HTTP 404."),
    ],
)
def test_another_page_or_state_is_inconclusive(after, reason):
    before = with_tab("/", "$29", is_active=True)
    criterion = Criterion(
        step=0, element=1, expected_text="$24", was="$29", approach=PageState(before.url)
    )
    verdict = judge_criterion(criterion, before, after, ())
    assert (verdict.outcome, reason in verdict.detail) == ("inconclusive", True)


def test_a_heading_that_the_same_test_rewords_still_identifies_its_section():
    before, after = step("/", *BEFORE), step("/", "## Plus", "$24", "Five seats.")
    heading, price = (
        Criterion(
            step=0,
            element=index,
            expected_text=after.elements[index].text,
            was=before.elements[index].text,
            approach=PageState(before.url),
        )
        for index in (0, 1)
    )
    alone = judge_criterion(price, before, (0, after), ())
    assert "the nearby label “Pro” was changed, moved or removed" in alone.detail
    assert judge_criterion(price, before, (0, after), [heading]).outcome == "passed"
