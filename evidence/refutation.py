"""Claims that the captured evidence disproves, however well their quotes are bound."""

from collections.abc import Sequence
from itertools import permutations

from evidence.finding import Citation, Finding
from evidence.pages import page_key
from evidence.quantities import measures, prices
from evidence.step import Step
from evidence.text import clip, has_phrase


def where_said(steps: Sequence[Step], words: str, pages: set[str] | None = None) -> str | None:
    """Why words that are called missing are not. A question that nobody opened says nothing."""
    for number, step in enumerate(steps):
        if step.fault or (pages is not None and page_key(step.url) not in pages):
            continue
        if step.change and has_phrase(words, step.change.shown_text):
            opened = clip(step.change.control.text, 60)
            return f"It calls “{clip(words, 60)}” missing, and opening “{opened}” shows it."
        if any(has_phrase(words, e.text) for e in step.elements if not e.text.endswith("?")):
            return f"It calls “{clip(words, 60)}” missing, and step {number} shows it."
    return None


def is_between_states(steps: Sequence[Step], finding: Finding) -> bool:
    """Whether its conflict is only the amounts of one page under different choices."""
    amounts = [c for c in finding.citations if prices(c.quote) or measures(c.quote)]
    return (
        finding.check == "information_agreement"
        and finding.kind != "strength"
        and len(amounts) > 1
        and all(_replaces(steps, one, other) for one, other in permutations(amounts, 2))
    )


def _replaces(steps: Sequence[Step], one: Citation, other: Citation) -> bool:
    early, late = sorted((one.step, other.step))
    changes = [step.change for step in steps[early : late + 1] if step.change]
    # An accordion hides one answer to show the next, and those can still contradict each other.
    chose = any(
        change.control.kind not in ("details", "disclosure") and "?" not in change.control.text
        for change in changes
    )
    return (
        chose
        and one.element is not None
        and page_key(steps[one.step].url) == page_key(steps[other.step].url)
        and not _is_still_there(steps[one.step], one.element, steps[other.step])
    )


def _is_still_there(step: Step, index: int, other: Step) -> bool:
    element = step.elements[index]
    return any((e.text, e.identity) == (element.text, element.identity) for e in other.elements)
