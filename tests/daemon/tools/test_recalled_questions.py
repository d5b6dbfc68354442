"""When a scan asks AI models the last scan's questions again."""

import pytest

from evident.daemon.tools.site_history import RecalledHistory
from evident.evidence.answers.records import AiAnswers, QuestionSet
from evident.evidence.run import Run
from tests.support.runs import plan
from tests.support.steps import step


@pytest.mark.parametrize(
    ("asked_about", "title", "is_reused"),
    [
        ("Invoicing", "Invoicing | Acme", True),
        ("Invoicing", "Acme | Invoicing", False),
        ("Acme Ltd", "Invoicing | Acme", True),
        ("Acme", "Acme | Invoicing", True),
    ],
)
def test_questions_are_written_again_once_the_site_corrects_its_name(asked_about, title, is_reused):
    before, now = (step("/", "Hello", title=each) for each in ("Invoicing | Acme", title))
    context = AiAnswers(brief=QuestionSet(asked_about, "", "", ()))
    recalled = RecalledHistory(earlier=Run(plan=plan(), steps=(before,), context=context))
    assert bool(recalled.questions(plan(), [now])) == is_reused
