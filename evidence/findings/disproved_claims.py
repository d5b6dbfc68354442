"""Detecting claims that the captured evidence disproves, even though their quotes are real."""

from collections.abc import Sequence
from itertools import permutations

from evident.evidence.capture.step import CHOICE_KINDS, Step, opens_an_answer
from evident.evidence.capture.urls import page_key
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.text.amounts import find_amounts, find_prices
from evident.evidence.text.lexicon import BILLING_CHOICE
from evident.evidence.text.normalize import clip, fold, has_phrase

_CHOICES = CHOICE_KINDS - {"tab"}
_LONGEST_PRICE_TAG = 30


def disprove_absence(
    steps: Sequence[Step], words: str, pages: set[str] | None = None
) -> str | None:
    """Returns a sentence that says where words that are called missing were seen, or None.

    Words in a question do not count, because an unopened question gives no answer.
    """
    for number, step in enumerate(steps):
        if step.fault or (pages is not None and page_key(step.url) not in pages):
            continue
        if step.change and has_phrase(words, step.change.shown_text):
            opened = clip(step.change.control.text, 60)
            return f"It calls “{clip(words, 60)}” missing, and opening “{opened}” shows it."
        if any(has_phrase(words, e.text) for e in step.elements if not e.text.endswith("?")):
            return f"It calls “{clip(words, 60)}” missing, and step {number} shows it."
    return None


def compares_choices(steps: Sequence[Step], finding: Finding) -> bool:
    """Tells whether a conflict only compares one page's amounts under different choices.

    For example, $29 under Monthly and $24 under Annual do not contradict each other.
    """
    amounts = [c for c in finding.citations if find_amounts(c.quote)]
    return (
        finding.check == "information_agreement"
        and finding.kind != "strength"
        and len(amounts) > 1
        and all(_replaces(steps, one, other) for one, other in permutations(amounts, 2))
    )


def _replaces(steps: Sequence[Step], one: Citation, other: Citation) -> bool:
    """Tells whether a choice on the page hid one citation and showed the other."""
    early, late = sorted((one.step, other.step))
    used = (step.change for step in steps[early : late + 1] if step.change)
    changes = [change for change in used if not opens_an_answer(change.control)]
    # Tabs and accordions also hide one passage to show another, and those can contradict.
    is_a_choice = all(
        len(c.quote) <= _LONGEST_PRICE_TAG and find_prices(c.quote) for c in (one, other)
    ) or any(
        change.control.kind in _CHOICES or BILLING_CHOICE.search(fold(change.control.text))
        for change in changes
    )
    return (
        bool(changes and is_a_choice)
        and one.element is not None
        and page_key(steps[one.step].url) == page_key(steps[other.step].url)
        and not _is_still_there(steps[one.step], one.element, steps[other.step])
    )


def _is_still_there(step: Step, index: int, other: Step) -> bool:
    element = step.elements[index]
    return any((e.text, e.identity) == (element.text, element.identity) for e in other.elements)


def blames_stopped_control(steps: Sequence[Step], finding: Finding) -> str:
    """Returns the label of a control that Evident stopped, if the finding rests on its failure."""
    cited = {citation.step for citation in finding.citations}
    pages = {page_key(steps[number].url) for number in cited}
    for number, step in enumerate(steps):
        if not (step.change and step.change.stopped_by):
            continue
        label = step.change.control.text
        # A link that a script makes has its page visited, and a finding may well name that page.
        is_named = label and not step.change.leads_to and has_phrase(label, finding.title)
        if number in cited or (is_named and page_key(step.url) in pages):
            return label or step.change.control.kind
    return ""
