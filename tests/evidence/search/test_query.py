"""How a question becomes terms, and where a term is found."""

import pytest

from evident.evidence.search.query import Objective


@pytest.mark.parametrize(
    ("question", "language", "stems"),
    [
        (None, "", []),
        ("What is it?", "en", []),
        ("What is the refund policy?", "en", ["refund", "polic"]),
        ("Refunds, refunded or refunding?", "en-GB", ["refund"]),
        ("Is there room for 5 dogs?", "en", ["room", "5", "dog"]),
        ("Lieferungen", "de", ["liefer"]),
        ("送料無料", "ja", ["送料", "料無", "無料"]),
        ("返品はできますか", "ja", ["返品"]),
        ("환불이", "ko", ["환불"]),
    ],
)
def test_a_question_becomes_the_stems_of_its_meaningful_words(question, language, stems):
    assert [term.stem for term in Objective(question, language).terms] == stems


def test_a_long_question_keeps_only_its_first_terms():
    terms = Objective(" ".join(map(str, range(100, 200)))).terms
    assert [term.stem for term in terms] == list(map(str, range(100, 124)))


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("dog", "no dogs", [(3, 1.0)]),
        ("pro", "our product", []),
        ("boat", "a houseboat", [(7, 0.5)]),
        ("cost", "the price", [(4, 0.7)]),
        ("返品", "商品の返品について", [(3, 1.0)]),
    ],
)
def test_a_term_gets_less_credit_inside_a_longer_word_or_as_a_synonym(word, text, found):
    [term] = Objective(word).terms
    assert list(term.find_in(text)) == found


def test_an_amount_implies_cost_and_a_recurring_amount_implies_a_plan():
    objective = Objective("What does the Pro plan cost?")

    def implied(answer):
        return [term.stem for term in objective.terms if objective.is_implied(term, answer)]

    assert (implied("$9"), implied("$9 / month")) == (["cost"], ["plan", "cost"])
