"""The arguments in which a calling agent supplies AI answers to `evident_report`.

The same functions bind these and a model's replies (`model_reply_schemas.py`). The shapes differ
because an agent names a source by its URL, nests its checks inside each answer, and has its call
refused if a field is invalid, whereas a model uses indexes and loses only the invalid part.
"""

from typing import Annotated, ClassVar

from msgspec import Meta, field

from evident.evidence.answers.mentions import MOST_COMPETITORS
from evident.evidence.answers.records import (
    LONGEST_ANSWER,
    MOST_NAMED_SOURCES,
    AnswerTopic,
    Relation,
    SourceVerdict,
    SpanClass,
)
from evident.evidence.capture.actions import Strict, UrlText, Words
from evident.evidence.findings.proposal import ProposedQuote

MOST_SUPPLIED_CONTRASTS = 4


class SuppliedSourceQuote(Strict, frozen=True):
    url: UrlText
    quote: Words


class SuppliedSpan(Strict, frozen=True, kw_only=True):
    text: Annotated[Words, Meta(description="Exact words of the answer.")]
    kind: SpanClass = field(name="class")
    topic: AnswerTopic = "other"
    verdict: SourceVerdict | None = None
    evidence: Annotated[
        tuple[SuppliedSourceQuote, ...], Meta(description="From this answer's sources.")
    ] = ()
    reason: str = ""


class SuppliedComparison(Strict, frozen=True):
    relation: Relation
    topic: AnswerTopic = "other"
    answer_quote: str = ""
    citations: tuple[ProposedQuote, ...] = ()
    note: str = ""


class SuppliedAnswer(Strict, frozen=True):
    question: Annotated[int | Words, Meta(description="Its index in `questions`, or its text.")]
    text: Annotated[str, Meta(min_length=1, max_length=LONGEST_ANSWER)]
    model: str = ""
    sources: Annotated[tuple[UrlText, ...], Meta(max_length=MOST_NAMED_SOURCES)] = ()
    spans: Annotated[tuple[SuppliedSpan, ...], Meta(max_length=80)] = ()
    comparisons: Annotated[tuple[SuppliedComparison, ...], Meta(description="With the site.")] = ()


class SuppliedContrast(Strict, frozen=True):
    topic: Words
    their_quote: Words
    ours: tuple[ProposedQuote, ...] = ()
    note: str = ""
    their_element: ClassVar[None] = None  # The agent has not seen the indexes of that page.


class SuppliedCompetitor(Strict, frozen=True):
    name: Words
    url: UrlText
    why: str = ""
    contrasts: Annotated[
        tuple[SuppliedContrast, ...], Meta(max_length=MOST_SUPPLIED_CONTRASTS)
    ] = ()
    change: str = ""
    is_alternative: ClassVar[bool] = True  # The agent would not have listed it otherwise.


class SuppliedContext(Strict, frozen=True):
    answers: Annotated[tuple[SuppliedAnswer, ...], Meta(min_length=1, max_length=20)]
    competitors: Annotated[tuple[SuppliedCompetitor, ...], Meta(max_length=MOST_COMPETITORS)] = ()
