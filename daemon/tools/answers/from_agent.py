"""Answers that the calling agent gathered. Sources are read and spans bound as usual."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, field
from msgspec.structs import asdict, replace

from evident.daemon.tools.answers.ask import LONGEST_ANSWER, with_mentions
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.evidence.answers import reply_schemas
from evident.evidence.answers.claims import classed
from evident.evidence.answers.compare import compared, contrasted
from evident.evidence.answers.mentions import MOST_COMPETITORS, is_own
from evident.evidence.answers.records import (
    AiAnswers,
    AiQuestion,
    Answer,
    AnswerTopic,
    Competitor,
    QuestionSet,
    Recommendation,
    Relation,
    SourceVerdict,
    SpanClass,
)
from evident.evidence.answers.sources import MOST_NAMED
from evident.evidence.capture.actions import Strict, UrlText, Words
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse, site_of
from evident.evidence.errors import Unavailable
from evident.evidence.findings.proposal import Quoted
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import as_read, clip, count, has_phrase, tidy

_CONTRASTS = 4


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
    citations: tuple[Quoted, ...] = ()
    note: str = ""


class SuppliedAnswer(Strict, frozen=True):
    question: Annotated[int | Words, Meta(description="Its index in `questions`, or its text.")]
    text: Annotated[str, Meta(min_length=1, max_length=LONGEST_ANSWER)]
    model: str = ""
    sources: Annotated[tuple[UrlText, ...], Meta(max_length=MOST_NAMED)] = ()
    spans: Annotated[tuple[SuppliedSpan, ...], Meta(max_length=80)] = ()
    comparisons: Annotated[tuple[SuppliedComparison, ...], Meta(description="With the site.")] = ()


class SuppliedContrast(Strict, frozen=True):
    topic: Words
    their_quote: Words
    ours: tuple[Quoted, ...] = ()
    note: str = ""


class SuppliedCompetitor(Strict, frozen=True):
    name: Words
    url: UrlText
    why: str = ""
    contrasts: Annotated[tuple[SuppliedContrast, ...], Meta(max_length=_CONTRASTS)] = ()
    change: str = ""


class SuppliedContext(Strict, frozen=True):
    answers: Annotated[tuple[SuppliedAnswer, ...], Meta(min_length=1, max_length=20)]
    competitors: Annotated[tuple[SuppliedCompetitor, ...], Meta(max_length=MOST_COMPETITORS)] = ()


def answers_in(supplied: SuppliedContext, brief: QuestionSet) -> list[Answer]:
    """Raises if one answers a question that was not frozen."""
    answers: list[Answer] = []
    for number, given in enumerate(supplied.answers):
        question = _question(number, given.question, brief.questions)
        model = tidy(given.model, 80)
        answers.append(
            Answer(
                question=question.text,
                role=question.role,
                text=given.text,
                route="agent",
                asked_of=model,
                model=model,
                sample=sum((a.role, a.model) == (question.role, model) for a in answers),
                named_sources=given.sources,
            )
        )
    return answers


async def bound_context(
    supplied: SuppliedContext, brief: QuestionSet, steps: Sequence[Step], library: SourceReader
) -> AiAnswers:
    drops: list[Drop] = []
    read = await library.read_sources(answers_in(supplied, brief))
    checked = [
        _checked(f"answer {number}", answer, given, steps, library, drops)
        for number, (answer, given) in enumerate(zip(read, supplied.answers, strict=True))
    ]
    answers = with_mentions(brief, checked, steps)
    competitors = await _competitors(supplied, brief, answers, steps, library, drops)
    reasons = []
    if missing := len(brief.questions) - len({answer.role for answer in answers}):
        reasons.append(f"{count(missing, 'question has', 'questions have')} no answer.")
    if drops:
        reasons.append(
            f"{count(len(drops), 'piece')} could not be used; evident_inspect lists why."
        )
    return AiAnswers(
        state="incomplete" if reasons else "complete",
        detail=" ".join(reasons),
        isolation="not_verified",
        brief=brief,
        answers=tuple(answers),
        sources=tuple(library.sources),
        competitors=competitors,
        dropped=tuple(drops),
        traffic=library.traffic,
    )


def _question(number: int, named: int | str, frozen: Sequence[AiQuestion]) -> AiQuestion:
    for index, question in enumerate(frozen):
        if as_read(str(named)) in (str(index), question.role, as_read(question.text)):
            return question
    raise Unavailable(
        "unknown_question",
        f"Nothing was saved: answer {number} is to “{clip(str(named), 80)}”, which is not one of "
        "the run's `questions`; give its index, 0 to 3, or its exact text.",
    )


def _checked(
    piece: str,
    answer: Answer,
    given: SuppliedAnswer,
    steps: Sequence[Step],
    library: SourceReader,
    drops: list[Drop],
) -> Answer:
    def quoted(evidence: SuppliedSourceQuote) -> reply_schemas.SourceQuote:
        number = library.number_of(evidence.url)
        return reply_schemas.SourceQuote(-1 if number is None else number, evidence.quote)

    spans = [
        reply_schemas.ProposedSpan(
            text=span.text,
            kind=span.kind,
            topic=span.topic,
            evidence=tuple(map(quoted, span.evidence)),
            verdict=span.verdict or "unknown",
            reason=span.reason,
        )
        for span in given.spans
    ]
    comparisons = [
        reply_schemas.ProposedComparison(answer=0, **asdict(c)) for c in given.comparisons
    ]
    return replace(
        answer,
        spans=classed(piece, answer.text, spans, library.own(answer), drops),
        comparisons=compared(piece, answer, comparisons, steps, drops),
    )


async def _competitors(
    supplied: SuppliedContext,
    brief: QuestionSet,
    answers: Sequence[Answer],
    steps: Sequence[Step],
    library: SourceReader,
    drops: list[Drop],
) -> tuple[Competitor, ...]:
    others = []
    for given in supplied.competitors:
        if is_own(brief, site_of(parse(steps[0].url)), Recommendation(given.name, given.url)):
            drops.append(Drop(f"competitor “{tidy(given.name, 80)}”", "It is the site itself."))
        else:
            others.append(given)
    texts = [answer.text for answer in answers if answer.role.startswith("category")]
    visited = await library.visit(
        [
            Competitor(
                name=tidy(c.name, 80), url=c.url, named_in=sum(has_phrase(c.name, t) for t in texts)
            )
            for c in others
        ]
    )
    return tuple(
        contrasted(competitor, _proposed(given), steps, _CONTRASTS, drops)
        for competitor, given in zip(visited, others, strict=True)
    )


def _proposed(given: SuppliedCompetitor) -> reply_schemas.ProposedCompetitor:
    contrasts = tuple(
        reply_schemas.ProposedContrast(**asdict(contrast)) for contrast in given.contrasts
    )
    return reply_schemas.ProposedCompetitor(
        competitor=0, why=given.why, contrasts=contrasts, change=given.change
    )
