"""Having a model set the site's words beside the answers, and beside the competitors' pages."""

from collections.abc import Mapping, Sequence

import anyio
from msgspec import Struct
from msgspec.structs import replace

from evident.daemon.runs.model_session import ModelSession
from evident.daemon.runs.prompts import PromptSpec
from evident.evidence.answers.compare import compared, contrasted
from evident.evidence.answers.records import Answer, Competitor, QuestionSet
from evident.evidence.answers.reply_schemas import ComparisonReply, Contrasted
from evident.evidence.capture.step import Step
from evident.evidence.llm.calls import tokens_of
from evident.evidence.llm.page_text import Shown, dossier
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import sentences

COMPARE = PromptSpec("compare", ComparisonReply, max_tokens=5000, seconds=90)
COMPETITORS = PromptSpec("competitors", Contrasted, max_tokens=6000, seconds=120)
_SITE_TOKENS = 10_000
_TOKENS_A_CONTRAST = 1500  # of each competitor's page
_STEERING_SENTENCES = 10


class _Said(Struct):
    answer: int
    question: str
    text: str


class _Answers(Struct):
    business: str
    answers: Sequence[_Said]
    steps: Sequence[Shown] = ()


class _Rival(Struct):
    competitor: int
    name: str
    url: str
    page: Sequence[Shown]


class _Rivals(Struct):
    business: str
    questions: Sequence[str]
    most_contrasts: int
    competitors: Sequence[_Rival]
    steps: Sequence[Shown] = ()


async def beside_the_site(
    counsel: ModelSession,
    brief: QuestionSet,
    batch: Mapping[int, Answer],
    steps: Sequence[Step],
    drops: list[Drop],
) -> dict[int, Answer]:
    given = _Answers(_business(brief), [_Said(n, a.question, a.text) for n, a in batch.items()])
    said = [s for a in batch.values() if a.role.startswith("branded") for s in sentences(a.text)]
    steering = [*dict.fromkeys(a.question for a in batch.values()), *said[:_STEERING_SENTENCES]]
    room = min(_SITE_TOKENS, counsel.prompter.room(COMPARE) - tokens_of(given))
    given.steps = await _shown(steps, steering, room)
    reply = await counsel.ask_for(
        COMPARE, f"comparison-{min(batch)}", given, ComparisonReply, drops
    )
    drops += [
        Drop("a comparison", "It names no answer.")
        for c in reply.comparisons
        if c.answer not in batch
    ]

    def bound(number: int, answer: Answer) -> Answer:
        own = [comparison for comparison in reply.comparisons if comparison.answer == number]
        # The model may take a mention away, and can never add one.
        named = answer.names_business and number not in reply.namesakes
        comparisons = compared(f"answer {number}", answer, own, steps, drops)
        return replace(answer, comparisons=comparisons, names_business=named)

    return await anyio.to_thread.run_sync(lambda: {n: bound(n, a) for n, a in batch.items()})


async def beside_the_competitors(
    counsel: ModelSession,
    purpose: str,
    brief: QuestionSet,
    competitors: Sequence[Competitor],
    steps: Sequence[Step],
    most: int,
    drops: list[Drop],
) -> tuple[Competitor, ...]:
    """With up to `most` contrasts each."""
    questions = [q.text for q in brief.questions if q.role.endswith(("conditions", "decision"))]
    room = counsel.prompter.room(COMPETITORS) - tokens_of(questions) - 100
    each = min(most * _TOKENS_A_CONTRAST, room // (len(competitors) + 2))
    rivals = [
        _Rival(
            number, rival.name, rival.url[:200], await _shown([rival.page], questions, each - 100)
        )
        for number, rival in enumerate(competitors)
        if rival.page
    ]
    given = _Rivals(_business(brief), questions, most, rivals)
    given.steps = await _shown(steps, questions, min(_SITE_TOKENS, room - tokens_of(rivals)))
    reply = await counsel.ask_for(COMPETITORS, purpose, given, Contrasted, drops)
    offers = {offer.competitor: offer for offer in reversed(reply.competitors)}
    return await anyio.to_thread.run_sync(
        lambda: tuple(
            contrasted(c, offers.get(n), steps, most, drops) for n, c in enumerate(competitors)
        )
    )


async def _shown(steps: Sequence[Step], questions: Sequence[str], room: int) -> Sequence[Shown]:
    shown = await anyio.to_thread.run_sync(dossier, steps, range(len(steps)), questions, room)
    return shown.steps


def _business(brief: QuestionSet) -> str:
    return ", ".join(filter(None, [brief.name, brief.host, brief.category]))
