"""Wording the questions, and putting each to a model that is told nothing else."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from evident.daemon.runs.model_session import ModelSession
from evident.daemon.runs.prompts import PromptSpec
from evident.daemon.settings.schema import Settings
from evident.evidence.answers.mentions import names_business
from evident.evidence.answers.questions import brief
from evident.evidence.answers.records import Answer, QuestionSet, Recommendation
from evident.evidence.answers.reply_schemas import AnswerReply, Wording
from evident.evidence.answers.sources import MOST_NAMED
from evident.evidence.capture.step import Step
from evident.evidence.errors import Problem
from evident.evidence.llm.calls import ModelCall
from evident.evidence.llm.page_text import Shown, dossier
from evident.evidence.llm.parse_reply import salvage
from evident.evidence.text.normalize import tidy

QUESTIONS = PromptSpec("questions", Wording, max_tokens=1500, seconds=60)
ANSWER = PromptSpec("answer", AnswerReply, max_tokens=2000, seconds=60)
LONGEST_ANSWER = 6000
_ENTRY_TOKENS = 1500
_MOST_RECOMMENDED = 12
_REMINDER = "\nYour whole reply must be that JSON object, with nothing before or after it."


class _Entry(Struct):
    objective: str
    audience: str
    host: str
    steps: tuple[Shown, ...]


async def worded_brief(
    counsel: ModelSession, entry: Step, host: str, objective: str | None, audience: str | None
) -> QuestionSet:
    room = min(_ENTRY_TOKENS, counsel.prompter.room(QUESTIONS) - 700)
    given = _Entry(objective or "", audience or "", host, dossier([entry], [0], [], room).steps)
    wording = await counsel.ask_for(QUESTIONS, "questions", given, Wording, [])
    return brief(entry, host, objective, wording)


def unanswered(frozen: QuestionSet, counsel: ModelSession, settings: Settings) -> list[Answer]:
    """One for each sample of each model, with every question asked once before any is twice."""
    is_endpoint = counsel.route.kind == "endpoint"
    models = (settings.answer_models or (settings.model,)) if is_endpoint else ("",)
    return [
        Answer(
            question=question.text,
            role=question.role,
            route=counsel.route.kind,
            asked_of=model,
            sample=sample,
            error="Time ran out before it was answered.",
        )
        for sample in range(settings.answer_samples if is_endpoint else 1)
        for model in models
        for question in frozen.questions
    ]


async def answered(counsel: ModelSession, number: int, blank: Answer) -> Answer:
    """A reply that is not JSON gets one more try, which is told nothing of the first."""
    prompt = counsel.prompter.prompt(ANSWER, f"answer-{number}", blank.question)
    again = replace(prompt, purpose=f"answer-{number}-retry", system=prompt.system + _REMINDER)
    try:
        for attempt in (prompt, again):
            blank = replace(blank, retried=attempt is again)
            if answer := _read(await counsel.ask(attempt, blank.asked_of), blank):
                return answer
    except Problem as problem:
        return replace(blank, error=problem.detail)
    return replace(blank, error="The model's reply was twice not the JSON asked for.")


def with_mentions(
    frozen: QuestionSet, answers: Sequence[Answer], steps: Sequence[Step]
) -> list[Answer]:
    site_text = "\n".join(dict.fromkeys(step.text for step in steps))
    return [replace(a, names_business=names_business(frozen, a, site_text)) for a in answers]


def _read(call: ModelCall, blank: Answer) -> Answer | None:
    recalled, _ = salvage(call.completion.text or "", AnswerReply)
    if not (recalled and recalled.answer.strip()):
        return None
    others = (Recommendation(tidy(r.name, 80), r.url.strip()[:2000]) for r in recalled.recommended)
    return replace(
        blank,
        text=recalled.answer.strip()[:LONGEST_ANSWER],
        error="",
        model=call.completion.model,
        named_sources=tuple(s.strip()[:2000] for s in recalled.sources if s.strip())[:MOST_NAMED],
        recommended=tuple(others)[:_MOST_RECOMMENDED],
    )
