"""Puts buyers' questions and their outcomes into the words that every format shows."""

from collections import Counter
from collections.abc import Sequence

from evident.evidence.capture.urls import short_name
from evident.evidence.questions.records import QuestionOutcome, QuestionStatus, QuotedPassage
from evident.evidence.report.view import LabelledText, QuestionRow
from evident.evidence.text.normalize import clip, count

STATUS_LABELS: dict[QuestionStatus, str] = {
    "answered": "answered",
    "conflicting": "conflicting",
    "possible": "possible",
    "not_found": "not found",
}
# These explain a status to a reader who sees its passage.
STATUS_MEANINGS = {
    "possible": "This may be the answer. Read it and judge.",
    "not_found": "No passage seems to answer it. This is the nearest.",
}


def count_leading_passages(status: str) -> int:
    """Returns how many of a question's passages are needed to show its status."""
    return 2 if status == "conflicting" else 1


def build_question_row(
    question: str, status: QuestionStatus, passages: Sequence[QuotedPassage], note: str
) -> QuestionRow:
    quotes = (
        LabelledText(describe_place(p), p.quote.replace("\n", " · "), describe_route(p))
        for p in passages
    )
    return QuestionRow(question, status, STATUS_LABELS[status], note, tuple(quotes))


def build_unread_row(question: str) -> QuestionRow:
    return QuestionRow(question, "not_read", "not read")


def describe_place(passage: QuotedPassage) -> str:
    page = clip(short_name(passage.url), 200)
    parts = (
        f"{page}, page {passage.pdf_page}" if passage.pdf_page else page,
        clip(passage.context, 200),
        passage.after and f"after opening “{clip(passage.after, 60)}”",
        describe_route(passage),
        "read in source" if passage.step is None else "",
    )
    return " · ".join(filter(None, parts))


def describe_route(passage: QuotedPassage) -> str:
    if passage.clicks is None:
        return "no link on the pages read leads there"
    if not passage.clicks:
        return "on the entry page"
    return f"{count(passage.clicks, 'click')} from the entry page"


def count_statuses(outcomes: Sequence[QuestionOutcome]) -> str:
    """Returns, for example, "4 answered, 1 not found"."""
    statuses = Counter(outcome.status for outcome in outcomes)
    return ", ".join(f"{statuses[s]} {label}" for s, label in STATUS_LABELS.items() if statuses[s])
