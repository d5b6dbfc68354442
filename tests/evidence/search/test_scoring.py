"""Which blocks of a page rank first for a question."""

import pytest

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import Control, ControlChange, Element
from evident.evidence.search.query import Objective
from evident.evidence.search.scoring import Passages, rank_controls, weigh_terms
from tests.support.steps import step


def best(question, *lines, **fields):
    page = step("/", *lines, title="Shop", **fields)
    return [
        page.elements[at].text for at in Passages.of_step(Objective(question), page).find_best(3)
    ]


def test_a_bare_price_answers_for_the_plan_whose_heading_is_above_it():
    lines = ("## Starter", "$5 / month", "## Pro", "$9 / month", "## About", "We like tea.")
    assert best("What does Pro cost?", *lines)[0] == "$9 / month"


def test_the_answer_under_a_question_ranks_above_the_question():
    lines = ("Can I bring my dog?", "Yes, on a lead.", "Is there parking?", "No.")
    assert best("Can I bring a dog?", *lines) == ["Yes, on a lead.", "Can I bring my dog?"]


def test_a_table_cell_gets_credit_for_its_row_and_column_heads():
    cells = ("Basic", "Team", "Storage", Element("1 GB", headers=(0, 2)), Element("9 GB", headers=(1, 2)))  # fmt: skip
    assert best("How much storage does Team have?", *cells)[0] == "9 GB"


def test_text_that_a_control_showed_gets_credit_for_the_controls_label():
    lines = ("Annual", "Tea", "Mugs", "Pots", "Trays", "$30", "Spoons", "$24")
    change = ControlChange(ControlIdentity("tab", "#a", "Annual"), False, True, "changed", (7,), "$24")  # fmt: skip
    assert best("What is the annual price?", *lines)[0] != "$24"
    assert best("What is the annual price?", *lines, change=change)[0] == "$24"


@pytest.mark.parametrize("fields", [{"role": "link"}, {"landmark": "navigation"}])
def test_content_ranks_above_a_link_or_a_menu_with_the_same_words(fields):
    lines = (Element("Gift wrapping", **fields), "Gift wrapping is free.")
    assert best("gift wrapping", *lines)[0] == "Gift wrapping is free."


@pytest.mark.parametrize("question", ["Do you sell bicycles?", "What is it?", None])
def test_nothing_matches_a_question_whose_words_are_not_on_the_page(question):
    assert best(question, "# Shop", "We like tea.") == []


def test_a_rare_word_weighs_more_than_a_common_one():
    objective = Objective("jasmine tea")
    labels = Passages.of_labels(objective, ["green tea", "black tea", "mint tea", "jasmine"])
    assert weigh_terms(objective, [labels]) == pytest.approx([0.558, 0.442], abs=0.001)


def test_a_control_is_scored_by_its_label_and_by_the_text_that_it_hides():
    controls = [
        Control("details", "#a", "Our story"),
        Control("details", "#b", "Refunds"),
        Control("details", "#c", "More", hint="Ask for a refund at any time."),
    ]
    scores = rank_controls(Objective("refund"), controls)
    assert [score > 1 for score in scores] == [False, True, True]
