"""Judges the checks that are about a whole site. None passes unless all of the site was read."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import name_page, page_key
from evident.evidence.facts.audit import SiteStatements
from evident.evidence.facts.records import ContradictionSide
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import Statement
from evident.evidence.facts.terms import are_same_case, are_same_value
from evident.evidence.questions.records import QuestionOutcome
from evident.evidence.rules.buyer_questions import cite_passage
from evident.evidence.rules.site_evidence import Site, join_names
from evident.evidence.snapshot.coverage import count_unread
from evident.evidence.snapshot.records import Coverage, ListedPage, PageWithContent, Passage
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import (
    capitalize_first,
    clip,
    count,
    find_text,
    fold,
    has_phrase,
)
from evident.evidence.text.tokens import find_stems
from evident.evidence.verify.records import CheckVerdict, FileCheck

_MOST_COMPARED = 200
_MOST_SHOWN = 4  # breaches of one check


class Breach(NamedTuple):
    """What would fail a check, once the browser has shown its sides."""

    detail: str
    sides: tuple[ContradictionSide, ...]


def list_breaches(
    check: FileCheck, pages: Sequence[PageWithContent], stated: SiteStatements
) -> list[Breach]:
    breaches = [
        Breach(f"{name_page(page.url)} says “{words}”.", (ContradictionSide(page, passage, line),))
        for words in check.nowhere_says
        for page, content in pages
        for passage in content.passages
        for line in passage.text.splitlines()
        if _has_exact_phrase(words, line)
    ]
    return [*_compare_values(check, stated), *breaches][:_MOST_SHOWN]


def judge_site_check(
    check: FileCheck,
    breaches: Sequence[Breach],
    stated: SiteStatements,
    outcome: QuestionOutcome | None,
    site: Site,
    unread: str,
    unrendered: int,
) -> CheckVerdict:
    """`outcome` is that of its question. `unread` says what of the site was not read, if any.

    `unrendered` counts the pages that have scripts and were read only in source.
    """
    for breach in breaches:
        if all(cited := [site.cite_side(side) for side in breach.sides]):
            return CheckVerdict(
                name=check.name, outcome="failed", detail=breach.detail, after=cited[-1]
            )
    if shown := next(_find_shown_words(check, site), None):
        return shown
    if outcome and outcome.status in ("not_found", "conflicting"):
        detail = outcome.note or "No passage of the site seems to answer it."
        return CheckVerdict(name=check.name, outcome="failed", detail=detail)
    if doubt := _find_doubt(check, breaches, stated, outcome, unread):
        return CheckVerdict(name=check.name, outcome="inconclusive", detail=doubt)
    if outcome:
        detail = f"{name_page(outcome.passages[0].url)} answers it."
        after = cite_passage(outcome.passages[0])
        return CheckVerdict(
            name=check.name, outcome="passed", detail=capitalize_first(detail), after=after
        )
    places = count(len(_list_statements(check.fact, stated)), "statement") if check.fact else ""
    detail = f"The site has {places} of it, and none differs." if places else "No page says it."
    if unrendered:
        detail += f" The scripts of {count(unrendered, 'page')} were not run."
    return CheckVerdict(name=check.name, outcome="passed", detail=detail)


def list_unrendered(pages: Sequence[PageWithContent], steps: Sequence[Step]) -> list[str]:
    """Returns the pages that the browser has not shown, and whose scripts could add text."""
    shown = {page_key(url) for step in steps for url in (step.url, step.requested_url)}
    scripted = (page for page, content in pages if content.has_scripts and not page.shown_on)
    return [page.url for page in scripted if page_key(page.url) not in shown]


def describe_unread(coverage: Coverage, cut_short: Sequence[str]) -> str:
    if not (missed := count_unread(coverage) + len(cut_short)) and coverage.read:
        return ""
    return (
        f"{count(missed, 'page was', 'pages were')} not read in full, so nothing is known of all."
    )


def _has_exact_phrase(words: str, text: str) -> bool:
    return has_phrase(words, text) and find_text(fold(words), fold(text)) >= 0


def _find_shown_words(check: FileCheck, site: Site) -> Iterator[CheckVerdict]:
    """The browser also shows words that are in no passage, such as a dialog's or a field's."""
    for words, state in product(check.nowhere_says, site.states):
        for index, element in enumerate(state.step.elements):
            if _has_exact_phrase(words, element.text):
                detail = capitalize_first(f"{state.name} says “{words}”.")
                yield CheckVerdict(
                    name=check.name, outcome="failed", detail=detail, after=state.cite(index)
                )


def _find_doubt(
    check: FileCheck,
    breaches: Sequence[Breach],
    stated: SiteStatements,
    outcome: QuestionOutcome | None,
    unread: str,
) -> str:
    if breaches:
        return f"In the source, {breaches[0].detail} The browser did not show it."
    if check.fact and not _list_statements(check.fact, stated):
        known = join_names((f"“{clip(s.subject, 40)}”" for s in stated.with_subjects), most=8)
        return f"No statement of “{check.fact}” was found. The site states {known or 'no facts'}."
    if check.value and not _read_value(check.value, stated):
        return f"“{check.value}” is not an amount, a period, a time or a date."
    if outcome and (outcome.status != "answered" or outcome.passages[0].step is None):
        return "The search is not sure whether the site answers it."
    return unread if check.fact or check.nowhere_says else ""


def _list_statements(fact: str, stated: SiteStatements) -> list[Statement]:
    """Returns the statements of the subject that has the fact's words, and the fewest others."""
    wanted = find_stems(fact, STOP_WORDS)
    subjects = {s.subject: find_stems(s.subject, STOP_WORDS) for s in stated.with_subjects}
    fitting = [name for name, stems in subjects.items() if wanted and wanted <= stems]
    best = min(fitting, key=lambda name: len(subjects[name]), default=None)
    keys = {s.key for s in stated.with_subjects if s.subject == best}
    return [s for s in stated.with_subjects if s.key in keys]


def _compare_values(check: FileCheck, stated: SiteStatements) -> list[Breach]:
    statements = _list_statements(check.fact, stated) if check.fact else []
    distinct = list({(s.shown, s.section, s.conditions): s for s in statements}.values())
    breaches = [
        Breach(
            capitalize_first(f"{_quote(one)}, and {_quote(other)}."),
            (one.to_side(), other.to_side()),
        )
        for one, other in combinations(distinct[:_MOST_COMPARED], 2)
        if _differ(one, other) and not any(_gives_both(one, other, each) for each in distinct)
    ]
    if check.value and (expected := _read_value(check.value, stated)):
        plain = [each for each in distinct if not each.conditions] or distinct
        if not any(_is_expected(each, expected) for each in plain):
            breaches += (Breach(capitalize_first(f"{_quote(s)}."), (s.to_side(),)) for s in plain)
    return breaches


def _differ(one: Statement, other: Statement) -> bool:
    periods = {one.value.period, other.value.period} - {""}
    is_other_rate = one.value.kind == "price" and (
        len(periods) > 1 or one.value.unit != other.value.unit
    )
    return are_same_case(one, other) and not is_other_rate and not state_same_value(one, other)


def _gives_both(one: Statement, other: Statement, third: Statement) -> bool:
    """A card with a billing toggle gives two prices, and another page may repeat either."""
    pairs = ((one, other), (other, one))
    is_beside = (
        a.is_listed and third.section == a.section and state_same_value(third, b) for a, b in pairs
    )
    return one.value.kind == "price" and any(is_beside)


def state_same_value(one: Statement, other: Statement) -> bool:
    is_same_unit = one.value.unit == other.value.unit or one.value.kind == "hours"
    return is_same_unit and are_same_value(one.value, other.value)


def _is_expected(stated: Statement, expected: Statement) -> bool:
    periods = {stated.value.period, expected.value.period} - {""}
    return state_same_value(stated, expected) and not (
        stated.value.kind == "price" and len(periods) > 1
    )


def _read_value(text: str, stated: SiteStatements) -> Statement | None:
    sentence = Sentence(ListedPage("about:check", ""), Passage(text), text, stated.language)
    return Statement(sentence, sentence.values[0], "") if sentence.values else None


def _quote(statement: Statement) -> str:
    return f"{name_page(statement.sentence.page.url)} says “{statement.shown}”"
