"""Judges `says`, `never_says` and `within`, and finds the controls that `open` names."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import BarredControl, Control, Element
from evident.evidence.errors import Fault
from evident.evidence.findings.records import Citation
from evident.evidence.verify.records import FileCheck, Undecidable
from evident.evidence.verify.text_checks import find_control, judge_text_check, list_awaited_phrases
from tests.support.layouts import nested, struck
from tests.support.steps import UNLOADED_FRAME, step

PRICING = nested(
    [
        "# Pricing",
        [
            ["Solo", "$9 / month", "One seat."],
            ["Pro", struck("$29 $24/month", "$29"), "Five seats."],
            ["Team", "$79.50 / month", "Phone support."],
        ],
        "## Enterprise",
        "It is $35k a year.",
    ]
)


def build_check(says="", never_says="", within=""):
    phrases = {"says": (says,) * bool(says), "never_says": (never_says,) * bool(never_says)}
    return FileCheck(name="Check", page="/", within=within, **phrases)


def judge(page=PRICING, later=(), **keys):
    return judge_text_check(build_check(**keys), (3, page), list(enumerate(later, start=4)))


@pytest.mark.parametrize(
    ("keys", "outcome", "detail"),
    [
        ({"within": "Pro", "says": "$24 / month", "never_says": "$29"}, "passed", "Under “Pro”"),
        ({"within": "Pro", "says": "FIVE SEATS", "never_says": "One seat"}, "passed", ""),
        ({"never_says": "Free"}, "passed", ""),
        ({"within": "Solo", "says": "$24"}, "failed", "It says “$9 / month”"),
        ({"says": "$29"}, "failed", "with “$29” crossed out"),
        ({"says": "$79"}, "failed", "It says “$79.50 / month”"),
        ({"says": "$35"}, "failed", "does not say “$35”"),
        ({"never_says": "phone support"}, "failed", "says “Phone support.”"),
        ({"within": "Plus", "says": "$24"}, "inconclusive", "no heading or label “Plus”"),
    ],
)
def test_a_check_matches_whole_words_in_its_section_and_quotes_the_page(keys, outcome, detail):
    verdict = judge(**keys)
    assert verdict.outcome == outcome
    assert detail in verdict.detail


def test_a_verdict_cites_the_phrase_or_else_the_most_similar_text():
    assert judge(says="Five seats").after == Citation(3, 6, "Five seats")
    assert judge(says="Six seats", within="Pro").after == Citation(3, 6, "Five seats.")


@pytest.mark.parametrize("price", ["CA$24", "$24 CAD", "-$24"])
def test_another_amount_does_not_meet_says_but_does_break_never_says(price):
    page = step("/", "# Our three plans", price)
    assert judge(page, says="$24").outcome == judge(page, never_says="$24").outcome == "failed"


def test_a_page_that_was_not_reached_is_inconclusive_with_the_reason():
    verdict = judge_text_check(build_check("Pro"), "It returned HTTP 404.")
    assert (verdict.outcome, verdict.detail) == ("inconclusive", "It returned HTTP 404.")


@pytest.mark.parametrize("gap", [{"degraded": ("a script was refused",)}, {"text_truncated": True}])
def test_only_words_that_are_found_decide_a_check_on_a_partial_capture(gap):
    page = replace(PRICING, **gap)
    assert judge(page, says="Pro").outcome == "passed"
    assert judge(page, never_says="Pro").outcome == "failed"
    assert judge(page, says="Free").outcome == "inconclusive"
    assert judge(page, never_says="Free").outcome == "inconclusive"


def test_an_unloaded_frame_does_not_matter_inside_a_section():
    page = replace(PRICING, **UNLOADED_FRAME)
    assert judge(page, never_says="Free").outcome == "inconclusive"
    assert judge(page, never_says="Free", within="Pro").outcome == "passed"


def test_covered_words_pass_neither_says_nor_never_says():
    page = replace(PRICING, covered_text=("Free trial",))
    assert "but covered" in judge(page, says="Free").detail
    assert judge(page, says="Free").outcome == "failed"
    assert judge(page, never_says="Free").outcome == "inconclusive"


def test_a_nearly_empty_page_does_not_pass_never_says_and_its_script_error_is_quoted():
    verdict = judge(step("/", "Loading…", script_errors=("x is not defined",)), never_says="$29")
    assert verdict.outcome == "inconclusive"
    assert "“x is not defined”" in verdict.detail


def test_a_dialog_is_its_own_section_and_the_page_takes_precedence():
    def heading(text):
        return Element(text, role="heading", level=2, landmark="overlay")

    dialog = (heading("Offer"), Element("$19", landmark="overlay"), heading("Team"))
    page = step("/", "## Team", "$79", *dialog)
    assert judge(page, within="Offer", says="$19").outcome == "passed"
    assert judge(page, within="Team", says="$79", never_says="$19").outcome == "passed"


def test_words_that_a_timer_shows_count_in_their_own_section():
    page = step("/", "## Pro", "$29 per month", "## News")
    later = [step("/", "## Pro", "$29 per month", "## News", "Flash sale"), step("/", "Bye")]
    verdict = judge(page, later, never_says="Flash sale")
    assert (verdict.outcome, verdict.after.step) == ("failed", 4)
    assert judge(page, later, says="Flash sale").outcome == "passed"
    assert judge(page, later, never_says="Flash sale", within="Pro").outcome == "passed"


@pytest.mark.parametrize(
    "failure", [{"doubt": "It broke."}, {"fault": Fault("error", "wrong_page", "It broke.")}]
)
def test_a_page_that_fails_after_loading_cannot_pass(failure):
    later = [step("/", "Error", **failure)]
    verdict = judge(later=later, says="Pro")
    assert (verdict.outcome, verdict.detail[:9]) == ("inconclusive", "It broke.")
    assert judge(later=later, never_says="Pro").outcome == "failed"


def test_only_phrases_that_are_missing_from_their_section_are_awaited():
    checks = [
        build_check("Pro", never_says="Free"),
        build_check("One seat", never_says="Five seats", within="Pro"),
        build_check("Anything", within="No such section"),
    ]
    assert list_awaited_phrases(checks, PRICING) == ["Free", "One seat"]


LABELS = ["Annual (save 20%)", "Is annual cheaper?", "Details", "Details", "Pro", "Pro Plus"]
WITH_CONTROLS = step(
    "/",
    "# Plans",
    controls=tuple(Control("button", f"#{n}", label) for n, label in enumerate(LABELS)),
    barred_controls=(BarredControl("Buy now", "it starts a checkout"),),
)


@pytest.mark.parametrize(
    ("label", "index"), [("annual", 0), ("cheaper", 1), ("Details [2]", 3), ("pro", 4), ("Plus", 5)]
)
def test_a_control_is_found_by_its_label_or_by_a_part_that_only_it_has(label, index):
    assert find_control(label, WITH_CONTROLS) == WITH_CONTROLS.controls[index]


@pytest.mark.parametrize(
    ("label", "reason"),
    [
        ("Details", "2 controls are labelled “Details”"),
        ("Details [3]", "2 controls are labelled “Details”"),
        ("Buy now", "never used by Evident: it starts a checkout"),
        ("Detials", "no control labelled “Detials”. Its controls include “Details”"),
    ],
)
def test_a_label_that_identifies_no_usable_control_is_undecidable(label, reason):
    with pytest.raises(Undecidable, match=reason):
        find_control(label, WITH_CONTROLS)
