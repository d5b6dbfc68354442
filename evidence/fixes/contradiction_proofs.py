"""Checks that a later run has the corrected state, for the rules about contradictions.

As in `content_rule_proofs`, each function yields a sentence for whatever the proof lacks.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product

from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.facts.statements import Statement
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.fixes.locate_finding import RunPair
from evident.evidence.rules.site_evidence import Site
from evident.evidence.text.normalize import clip, fold_without_spaces, split_words
from evident.evidence.verify.site_checks import state_same_value


def recheck_two_values(finding: Finding, runs: RunPair) -> Iterator[str]:
    """Requires that both passages now state one value, or that one of them was simply deleted."""
    if any(_is_deleted(citation, finding, runs) for citation in finding.citations):
        return
    stated = []
    for citation in finding.citations:
        name = clip(short_name(runs.before.steps[citation.step].url), 80)
        if not (passage := runs.find_passage(citation, finding)):
            yield f"The passage on {name} is gone, so the two values cannot be compared."
            return
        before, now = _list_statements(runs.before, citation), _list_statements(runs.now, passage)
        disputed = [each for each in before if f"“{clip(each.shown, 50)}”" in finding.title]
        # A statement with no known subject must keep the words around its value.
        disputed = [each for each in disputed if each.key] or disputed
        new = [each for each in now if any(_is_same_fact(each, old) for old in disputed)]
        if not new:
            yield f"{name} now says “{clip(passage.quote, 160)}”, which the rule cannot compare."
            return
        kind = new[0].value.kind
        if _count_values(now, kind) > _count_values(
            _list_statements(runs.before, citation, whole=True), kind
        ):
            yield f"{name} now gives more than one value."
        stated.append(new)
    if not any(state_same_value(one, other) for one, other in product(*stated)):
        yield "The two passages still give different values."


def recheck_saving(finding: Finding, runs: RunPair) -> Iterator[str]:
    """Requires that the claim and the prices can still be read, since they then add up."""
    for citation in finding.citations:
        kinds = {each.value.kind for each in _list_statements(runs.before, citation)}
        passage = runs.find_passage(citation, finding)
        if not (passage and kinds <= {s.value.kind for s in _list_statements(runs.now, passage)}):
            yield f"“{clip(citation.quote, 160)}” has changed, so the sum cannot be checked."


def recheck_date(finding: Finding, runs: RunPair) -> Iterator[str]:
    """Requires that the passage is gone, or has a new date with its year."""
    [citation] = finding.citations
    if passage := runs.find_passage(citation, finding):
        old, new = (
            {
                s.sentence.text
                for s in _list_statements(site, cited)
                if s.value.kind == "date" and s.value.period
            }
            for site, cited in ((runs.before, citation), (runs.now, passage))
        )
        years = {s.shown for s in _list_statements(runs.before, citation) if s.value.kind == "date"}
        is_same_day = finding.rule == "expired_offer" and any(
            day in text for day in years for text in new
        )
        if not new - old or is_same_day:
            yield f"The page now says “{clip(passage.quote, 160)}”, which has no new date to check."


def _is_deleted(citation: Citation, finding: Finding, runs: RunPair) -> bool:
    """Its page has lost all of the quote's words, and has gained none that could restate it."""
    was, now = (
        Counter(split_words(step.text))
        for step in (runs.before.steps[citation.step], runs.find_state(citation, finding).step)
    )
    return citation.source == "page" and now + Counter(split_words(citation.quote)) <= was


def _list_statements(site: Site, citation: Citation, *, whole: bool = False) -> list[Statement]:
    """Returns the statements in the quote, or with `whole` those in all of its element."""
    step = site.steps[citation.step]
    text = (
        step.elements[citation.element].text
        if whole and citation.element is not None
        else citation.quote
    )
    page, quote = page_key(step.url), fold_without_spaces(text)
    stated = (*site.statements.with_subjects, *site.statements.in_context)
    return [s for s in stated if s.page == page and fold_without_spaces(s.sentence.text) in quote]


def _is_same_fact(new: Statement, old: Statement) -> bool:
    return (new.key or new.subject, new.conditions) == (old.key or old.subject, old.conditions)


def _count_values(statements: list[Statement], kind: str) -> int:
    values = (each.value for each in statements if each.value.kind == kind)
    return len({(value.unit, value.low, value.high) for value in values})
