"""Has a model compare the site's text with the AI answers and with competitors' pages."""

from collections.abc import Mapping, Sequence

import anyio
from msgspec import Struct
from msgspec.structs import replace

from evident.daemon.runs.model.prompts import PromptSpec
from evident.daemon.runs.model.session import ModelSession
from evident.evidence.answers.compare import bind_comparisons, bind_contrasts
from evident.evidence.answers.model_reply_schemas import ComparisonReply, CompetitorsReply
from evident.evidence.answers.records import BRANDED_ROLES, Answer, Competitor, QuestionSet
from evident.evidence.capture.step import Step
from evident.evidence.llm.page_text import PromptStep, select_page_text
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.text.normalize import split_sentences

COMPARE = PromptSpec("compare", ComparisonReply, max_tokens=5000, seconds=90)
COMPETITORS = PromptSpec("competitors", CompetitorsReply, max_tokens=6000, seconds=120)
_SITE_TOKENS = 10_000
_TOKENS_PER_CONTRAST = 1500  # Tokens of each competitor's page, for each contrast asked for.
_STEERING_SENTENCES = 10  # This many sentences of the answers help to choose the site's text.
_DECISION_ROLES = ("branded_conditions", "category_decision")


class _AnswerText(Struct):
    answer: int
    question: str
    text: str


class _ComparisonInput(Struct):
    business: str
    answers: Sequence[_AnswerText]
    steps: Sequence[PromptStep] = ()


class _CompetitorPage(Struct):
    competitor: int
    name: str
    url: str
    page: Sequence[PromptStep]


class _CompetitorsInput(Struct):
    business: str
    questions: Sequence[str]
    most_contrasts: int
    competitors: Sequence[_CompetitorPage]
    steps: Sequence[PromptStep] = ()


async def compare_with_site(
    session: ModelSession,
    question_set: QuestionSet,
    batch: Mapping[int, Answer],
    steps: Sequence[Step],
    drops: list[Drop],
) -> dict[int, Answer]:
    """Returns the answers in `batch` with their comparisons, keyed by answer number."""
    given = _ComparisonInput(
        _describe_business(question_set),
        [_AnswerText(n, a.question, a.text) for n, a in batch.items()],
    )
    statements = [
        s for a in batch.values() if a.role in BRANDED_ROLES for s in split_sentences(a.text)
    ]
    steering = [
        *dict.fromkeys(a.question for a in batch.values()),
        *statements[:_STEERING_SENTENCES],
    ]
    room = min(_SITE_TOKENS, session.prompter.room(COMPARE) - estimate_tokens(given))
    given.steps = await _select_text(steps, steering, room)
    reply = await session.ask_for(
        COMPARE, f"comparison-{min(batch)}", given, ComparisonReply, drops
    )
    drops += [
        Drop("a comparison", "It names no answer.")
        for c in reply.comparisons
        if c.answer not in batch
    ]

    def bind(number: int, answer: Answer) -> Answer:
        own = [comparison for comparison in reply.comparisons if comparison.answer == number]
        # The model may remove a mention that is of a namesake, but it cannot add a mention.
        named = answer.names_business and number not in reply.namesakes
        comparisons = bind_comparisons(f"answer {number}", answer, own, steps, drops)
        return replace(answer, comparisons=comparisons, names_business=named)

    return await anyio.to_thread.run_sync(lambda: {n: bind(n, a) for n, a in batch.items()})


async def compare_with_competitors(
    session: ModelSession,
    purpose: str,
    question_set: QuestionSet,
    competitors: Sequence[Competitor],
    steps: Sequence[Step],
    most: int,
    drops: list[Drop],
) -> tuple[Competitor, ...]:
    """Returns the competitors, each with up to `most` contrasts with the site."""
    questions = [q.text for q in question_set.questions if q.role in _DECISION_ROLES]
    room = session.prompter.room(COMPETITORS) - estimate_tokens(questions) - 100
    each = min(most * _TOKENS_PER_CONTRAST, room // (len(competitors) + 2))
    pages = [
        _CompetitorPage(
            number,
            competitor.name,
            competitor.url[:200],
            await _select_text([competitor.page], questions, each - 100),
        )
        for number, competitor in enumerate(competitors)
        if competitor.page
    ]
    given = _CompetitorsInput(_describe_business(question_set), questions, most, pages)
    given.steps = await _select_text(
        steps, questions, min(_SITE_TOKENS, room - estimate_tokens(pages))
    )
    reply = await session.ask_for(COMPETITORS, purpose, given, CompetitorsReply, drops)
    proposals = {proposal.competitor: proposal for proposal in reversed(reply.competitors)}
    return await anyio.to_thread.run_sync(
        lambda: tuple(
            bind_contrasts(c, proposals.get(n), steps, most, drops)
            for n, c in enumerate(competitors)
        )
    )


async def _select_text(
    steps: Sequence[Step], questions: Sequence[str], room: int
) -> Sequence[PromptStep]:
    shown = await anyio.to_thread.run_sync(
        select_page_text, steps, range(len(steps)), questions, room
    )
    return shown.steps


def _describe_business(question_set: QuestionSet) -> str:
    return ", ".join(filter(None, [question_set.name, question_set.host, question_set.category]))
