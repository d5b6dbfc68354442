"""Checks the AI answers that a calling agent gathered, by the same rules as a model's answers."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.daemon.tools.answers.ask import mark_mentions
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.evidence.answers.claims import bind_claims
from evident.evidence.answers.compare import bind_comparisons, bind_contrasts
from evident.evidence.answers.mentions import is_own_business
from evident.evidence.answers.records import (
    CATEGORY_ROLES,
    AiAnswers,
    AiQuestion,
    Answer,
    Competitor,
    QuestionSet,
    Recommendation,
)
from evident.evidence.answers.report_arguments import (
    MOST_SUPPLIED_CONTRASTS,
    SuppliedAnswer,
    SuppliedContext,
)
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse, site_of
from evident.evidence.errors import Unavailable
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import as_read, clip, count, has_phrase, tidy


def parse_agent_answers(supplied: SuppliedContext, questions: QuestionSet) -> list[Answer]:
    """Returns the agent's answers as records, or raises if one is to an unknown question."""
    answers: list[Answer] = []
    for number, given in enumerate(supplied.answers):
        question = _find_question(number, given.question, questions.questions)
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


async def bind_agent_answers(
    supplied: SuppliedContext, questions: QuestionSet, steps: Sequence[Step], reader: SourceReader
) -> AiAnswers:
    """Reads the answers' sources and the competitors' pages, and binds the agent's quotes."""
    drops: list[Drop] = []
    read = await reader.read_sources(parse_agent_answers(supplied, questions))
    checked = [
        _bind_answer(f"answer {number}", answer, given, steps, reader, drops)
        for number, (answer, given) in enumerate(zip(read, supplied.answers, strict=True))
    ]
    answers = mark_mentions(questions, checked, steps)
    competitors = await _bind_competitors(supplied, questions, answers, steps, reader, drops)
    reasons = []
    if missing := len(questions.questions) - len({answer.role for answer in answers}):
        reasons.append(f"{count(missing, 'question has', 'questions have')} no answer.")
    if drops:
        reasons.append(
            f"{count(len(drops), 'piece')} could not be used; evident_inspect lists why."
        )
    if reader.limit_note:
        reasons.append(reader.limit_note)
    return AiAnswers(
        state="incomplete" if reasons else "complete",
        detail=" ".join(reasons),
        isolation="not_verified",
        brief=questions,
        answers=tuple(answers),
        sources=tuple(reader.sources),
        competitors=competitors,
        dropped=tuple(drops),
        traffic=reader.traffic,
    )


def _find_question(number: int, named: int | str, questions: Sequence[AiQuestion]) -> AiQuestion:
    for index, question in enumerate(questions):
        if as_read(str(named)) in (str(index), question.role, as_read(question.text)):
            return question
    raise Unavailable(
        "unknown_question",
        f"Nothing was saved: answer {number} is to “{clip(str(named), 80)}”, which is not one of "
        "the run's `questions`; give its index, 0 to 3, or its exact text.",
    )


def _bind_answer(
    piece: str,
    answer: Answer,
    given: SuppliedAnswer,
    steps: Sequence[Step],
    reader: SourceReader,
    drops: list[Drop],
) -> Answer:
    sources = reader.list_own_sources(answer)
    return replace(
        answer,
        spans=bind_claims(piece, answer.text, given.spans, sources, drops, reader.number_of),
        comparisons=bind_comparisons(piece, answer, given.comparisons, steps, drops),
    )


async def _bind_competitors(
    supplied: SuppliedContext,
    questions: QuestionSet,
    answers: Sequence[Answer],
    steps: Sequence[Step],
    reader: SourceReader,
    drops: list[Drop],
) -> tuple[Competitor, ...]:
    others = []
    for given in supplied.competitors:
        if is_own_business(
            questions, site_of(parse(steps[0].url)), Recommendation(given.name, given.url)
        ):
            drops.append(Drop(f"competitor “{tidy(given.name, 80)}”", "It is the site itself."))
        else:
            others.append(given)
    texts = [answer.text for answer in answers if answer.role in CATEGORY_ROLES]
    visited = await reader.visit(
        [
            Competitor(
                name=tidy(c.name, 80), url=c.url, named_in=sum(has_phrase(c.name, t) for t in texts)
            )
            for c in others
        ]
    )
    return tuple(
        bind_contrasts(competitor, given, steps, MOST_SUPPLIED_CONTRASTS, drops)
        for competitor, given in zip(visited, others, strict=True)
    )
