"""Sets the sites' answers and main facts side by side."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.competitors.records import ComparedQuestion, ComparedSite, SiteAnswer
from evident.evidence.facts.records import Fact
from evident.evidence.questions.records import QuestionOutcome, QuotedPassage
from evident.evidence.snapshot.coverage import is_thorough
from evident.evidence.snapshot.page_kinds import SIDE_PAGES, classify_page
from evident.evidence.snapshot.records import Coverage

# Each row of the matrix's facts, and the starts of the subjects that it lists.
FACT_ROWS = {
    "Prices": ("the price of ", "the setup fee"),
    "Trial": ("the free trial",),
    "Refunds and returns": ("the refund period", "the returns period", "the withdrawal period"),
    "Delivery": ("the delivery time", "the cost of delivery", "the least order for free delivery"),
}
_MOST_IN_A_CELL = 5


def compare_questions(
    own: ComparedSite, competitors: Sequence[ComparedSite]
) -> tuple[ComparedQuestion, ...]:
    return tuple(
        ComparedQuestion(question, tuple(_answer(site, question) for site in (own, *competitors)))
        for question in (answer.question for answer in own.answers)
    )


def select_answers(
    outcomes: Sequence[QuestionOutcome], steps: Sequence[Step], coverage: Coverage
) -> tuple[tuple[QuestionOutcome, ...], tuple[Step, ...]]:
    """Returns what may be said of a competitor, and the steps that this cites, renumbered.

    If most of the site could not be read, only the answers that were found are kept.
    """
    kept: dict[int, int] = {}

    def renumber(passage: QuotedPassage) -> QuotedPassage:
        step = None if passage.step is None else kept.setdefault(passage.step, len(kept))
        return replace(passage, step=step)

    answers = []
    for outcome in outcomes:
        if outcome.status in ("answered", "conflicting") or is_thorough(coverage):
            answers.append(
                replace(outcome, passages=tuple(map(renumber, select_shown_passages(outcome))))
            )
    return tuple(answers), tuple(steps[number] for number in kept)


def select_shown_passages(answer: QuestionOutcome | SiteAnswer) -> tuple[QuotedPassage, ...]:
    """Returns the passages that a cell shows: both sides of a conflict, or else the best answer."""
    return answer.passages[: {"conflicting": 2, "not_found": 0}.get(answer.status, 1)]


def select_facts(facts: Iterable[Fact], subjects: tuple[str, ...]) -> list[Fact]:
    """Returns the first facts on these subjects, as the pages themselves state them."""
    chosen = []
    for fact in facts:
        own = (
            v for v in fact.values if v.source == "page" and classify_page(v.url) not in SIDE_PAGES
        )
        values = tuple({value.value: value for value in reversed(list(own))}.values())[::-1]
        if values and fact.subject.startswith(subjects):
            chosen.append(replace(fact, values=values[:_MOST_IN_A_CELL]))
    chosen.sort(key=lambda fact: all(classify_page(v.url) != "pricing" for v in fact.values))
    return chosen[:_MOST_IN_A_CELL]


def _answer(site: ComparedSite, question: str) -> SiteAnswer:
    if not (answer := site.find_answer(question)):
        return SiteAnswer(site.url, site.name, "not_read", ())
    return SiteAnswer(site.url, site.name, answer.status, answer.passages)
