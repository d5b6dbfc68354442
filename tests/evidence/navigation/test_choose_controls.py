"""Which controls a scan with no model opens, and in which order."""

import pytest

from evident.evidence.capture.step import Control, Step
from evident.evidence.navigation.choose_controls import choose_controls
from evident.evidence.search.query import Objective


def control(text, kind="details", **fields):
    return Control(kind, f"#{len(text)}", text, **fields)


def chosen(*controls, objective=None, samples=0, menus=False):
    url = "https://shop.example/"
    step = Step(action="open", requested_url=url, url=url, controls=controls)
    found = choose_controls(step, Objective(objective), samples=samples, menus=menus)
    return [each.text for each in found]


def test_only_closed_controls_outside_the_footer_that_match_the_objective_are_opened():
    assert chosen(
        control("Who are you?"),
        control("Can I get a refund?"),
        control("Refund times", active=True),
        control("Refund form", landmark="footer"),
        objective="refund",
    ) == ["Can I get a refund?"]


def test_at_most_three_matching_controls_are_opened():
    controls = [control(f"Refund {number}") for number in "ABCD"]
    assert chosen(*controls, objective="refund") == ["Refund A", "Refund B", "Refund C"]


@pytest.mark.parametrize(
    ("text", "hint", "is_opened"),
    [("Refund", "", False), ("Refund?", "", True), ("Refund", "Within 30 days", True)],
)
def test_a_link_to_nowhere_is_opened_only_if_it_seems_to_reveal_text(text, hint, is_opened):
    assert bool(chosen(control(text, "anchor", hint=hint), objective="refund")) == is_opened


def test_matching_controls_count_towards_the_samples_of_folded_content():
    folded = [control(text, hint="Some text") for text in ("One", "Two", "Three")]
    assert chosen(*folded, samples=2) == ["One", "Two"]
    assert chosen(*folded, control("Refund"), objective="refund", samples=2) == ["Refund", "One"]


def test_an_answer_with_an_amount_is_opened_whatever_the_objective():
    controls = control("Who?", hint="A small team"), control("How much?", hint="It is $29 a month")
    assert chosen(*controls, objective="refund") == ["How much?"]


@pytest.mark.parametrize(
    ("controls", "samples", "expected"),
    [
        ([control("Monthly", "button"), control("Yearly", "button")], 1, ["Yearly"]),
        ([control("Monthly", "switch")], 1, ["Monthly"]),
        ([control("Is there an annual plan?", "button")], 1, []),
        ([control("Yearly", "button")], 0, []),
    ],
)
def test_the_billing_period_is_switched_on_a_page_that_is_sampled(controls, samples, expected):
    assert chosen(*controls, samples=samples) == expected


def test_plain_buttons_come_after_semantic_controls_and_empty_menus_come_last():
    controls = (
        control("Menu", "button", landmark="navigation"),
        control("More", "disclosure", landmark="navigation", hint="Its links are in the page"),
        control("Refund A", "button"),
        control("Refund B"),
    )
    assert chosen(*controls, objective="refund") == ["Refund B", "Refund A"]
    assert chosen(*controls, objective="refund", menus=True) == ["Refund B", "Refund A", "Menu"]
