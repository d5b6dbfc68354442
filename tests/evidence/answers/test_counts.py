"""Counts over a run's answers, and the caveats on them."""

from evident.evidence.answers.counts import list_caveats, list_tallies
from evident.evidence.answers.records import AiAnswers, Answer, Span


def test_a_change_of_the_served_model_is_flagged():
    answers = tuple(
        Answer(question="?", role="category_options", asked_of="x", model=m) for m in "ab"
    )
    assert "served by a and b" in list_caveats(AiAnswers(answers=answers))[1]


def test_mistakes_are_counted_among_the_branded_answers_that_were_checked():
    def answer(role, *verdicts):
        spans = tuple(
            Span(text="x", start=0, kind="fact", topic="price", verdict=v) for v in verdicts
        )
        return Answer(question=role, role=role, spans=spans)

    answers = (
        answer("branded_conditions", "contradicted"),
        answer("branded_conditions", "supported"),
        answer("branded_conditions"),
        answer("category_options", "contradicted"),
    )
    assert [tally.text for tally in list_tallies(AiAnswers(answers=answers))] == [
        "Wrong price in 1 of 2 conditions answers"
    ]
