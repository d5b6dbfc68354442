"""This run's answers beside the last run's, where the conditions let them be compared."""

from collections import Counter

from msgspec import Struct

from evident.evidence.answers.records import AiAnswers, Answer, QuestionRole
from evident.evidence.audience import Private, Prose, Public


class AnswerCounts(Struct, frozen=True):
    text: Prose[str]
    supported: Public[int]
    contradicted: Public[int]
    unknown: Public[int]
    sources: Public[tuple[str, ...]]
    names_business: bool | None


class AnswerDrift(Struct, frozen=True):
    answer: Public[int]
    role: QuestionRole
    incomparable: Prose[str] = ""  # why
    before: AnswerCounts | None = None
    after: AnswerCounts | None = None


class Drift(Struct, frozen=True):
    answers: tuple[AnswerDrift, ...]
    new_competitors: Private[tuple[str, ...]] = ()
    gone_competitors: Private[tuple[str, ...]] = ()


def drift(earlier: AiAnswers | None, now: AiAnswers | None) -> Drift | None:
    if not (earlier and now and earlier.is_answered and now.is_answered):
        return None
    answers = []
    for number, answer in enumerate(now.answers):
        alike = [a for a in earlier.answers if (a.role, a.sample) == (answer.role, answer.sample)]
        was = min(alike, key=lambda a: a.asked_of != answer.asked_of, default=None)
        if why := _difference(was, answer):
            answers.append(AnswerDrift(number, answer.role, why))
        elif was:
            answers.append(
                AnswerDrift(
                    number, answer.role, "", _standing(was, earlier), _standing(answer, now)
                )
            )
    if any(each.incomparable for each in answers if each.role.startswith("category")):
        return Drift(tuple(answers))
    before, after = ([c.name for c in context.competitors] for context in (earlier, now))
    return Drift(
        tuple(answers),
        tuple(name for name in after if name not in before),
        tuple(name for name in before if name not in after),
    )


def _difference(was: Answer | None, now: Answer) -> str:
    if not (was and was.text and now.text):
        return "One of the runs has no such answer."
    if was.question != now.question:
        return "The question is another, as the goal or the audience has changed."
    if (was.route, was.asked_of, was.model) != (now.route, now.asked_of, now.model):
        return f"It was answered by {_who(was)} then, and by {_who(now)} now."
    return "" if now.model else "The model that answered is not known."


def _who(answer: Answer) -> str:
    return f"{answer.model or 'an unnamed model'} ({answer.route})"


def _standing(answer: Answer, context: AiAnswers) -> AnswerCounts:
    facts = Counter(span.verdict for span in answer.spans if span.kind == "fact")
    sources = tuple(context.sources[number].url for number in answer.sources)
    counts = facts["supported"], facts["contradicted"], facts["unknown"]
    return AnswerCounts(answer.text, *counts, sources, answer.names_business)
