"""What a model is shown in order to draft missing answers, and how its drafts are read."""

import re
from collections.abc import Sequence

from msgspec import Struct

from evident.evidence.competitors.findings import list_answers
from evident.evidence.competitors.records import DraftAnswer, SiteComparison
from evident.evidence.questions.records import QuestionOutcome
from evident.evidence.text.amounts import NUMBER
from evident.evidence.text.normalize import tidy

_BLANK_OR_FIGURE = re.compile(rf"\[[^\[\]]*\]|(?P<figure>{NUMBER})")


class MissingAnswer(Struct, frozen=True):
    number: int
    question: str
    competitors_say: list[str]
    nearest_on_the_site: list[str]


class ProposedDraft(Struct, frozen=True):
    number: int
    wording: str


class ProposedDrafts(Struct, frozen=True):
    drafts: tuple[ProposedDraft, ...]


def list_missing_answers(
    own: Sequence[QuestionOutcome], comparison: SiteComparison
) -> list[MissingAnswer]:
    """Lists the questions that only competitors answer.

    A `possible` answer counts as missing, since the review may yet reject its passage.
    """
    return [
        MissingAnswer(number, outcome.question, theirs, [p.quote for p in outcome.passages])
        for number, outcome in enumerate(own)
        if outcome.status in ("not_found", "possible")
        and (theirs := [passage.quote for _, passage in list_answers(comparison, outcome.question)])
    ]


def read_drafts(
    proposed: Sequence[ProposedDraft], offered: Sequence[MissingAnswer]
) -> tuple[DraftAnswer, ...]:
    wording = {draft.number: tidy(draft.wording, 600) for draft in proposed}
    return tuple(
        DraftAnswer(each.question, _blank_out_figures(wording[each.number], each))
        for each in offered
        if wording.get(each.number)
    )


def _blank_out_figures(wording: str, missing: MissingAnswer) -> str:
    """A figure that is not the site's own may be a competitor's, so it becomes a blank."""
    own = set(re.findall(NUMBER, " ".join([missing.question, *missing.nearest_on_the_site])))
    return _BLANK_OR_FIGURE.sub(
        lambda found: "[number]" if found["figure"] and found[0] not in own else found[0], wording
    )
