"""How a run's answers are compared with the previous run's."""

import pytest
from msgspec.structs import replace

from evident.evidence.answers.changes import compare_answers
from evident.evidence.answers.records import AiAnswers, Answer, Competitor

ANSWER = Answer(question="Which?", role="category_options", text="Bolt.", model="small")


def run_with(answer, competitor):
    return AiAnswers(
        answers=(answer,), competitors=(Competitor(name=competitor, url="", named_in=1),)
    )


@pytest.mark.parametrize(
    ("changes", "is_comparable"),
    [({"text": "Crate."}, True), ({"question": "Which now?"}, False), ({"model": "large"}, False)],
)
def test_answers_are_compared_only_for_the_same_question_and_model(changes, is_comparable):
    found = compare_answers(run_with(ANSWER, "Bolt"), run_with(replace(ANSWER, **changes), "Crate"))
    assert bool(found.answers[0].incomparable) is not is_comparable
    assert (found.new_competitors, found.gone_competitors) == (
        (("Crate",), ("Bolt",)) if is_comparable else ((), ())
    )
