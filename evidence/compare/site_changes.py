"""Finds the facts and answers that have changed since the last review, and competitors' too.

A page that could not be read in both runs is never evidence of a change.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.compare.changed_values import name_period, pair_changed_values
from evident.evidence.competitors.records import ComparedSite
from evident.evidence.facts.records import MOST_FACTS, Fact, FactSheet, StatedValue
from evident.evidence.findings.records import Citation
from evident.evidence.history.records import SiteChange
from evident.evidence.questions.records import QuestionOutcome
from evident.evidence.rules.buyer_questions import cite_passage
from evident.evidence.run import Run
from evident.evidence.snapshot.coverage import count_unread, is_thorough
from evident.evidence.text.normalize import capitalize_first, find_exact_quote, find_text
from evident.evidence.wrong_page.records import GONE_STATUSES

_MOST_CHANGES = 100
_ANSWERS = ("answered", "conflicting")


def list_changes(earlier: Run, run: Run) -> tuple[SiteChange, ...]:
    changes: list[SiteChange] = []
    if earlier.facts and run.facts:
        pairs = pair_changed_values(
            collect_last_known_facts(earlier), run.facts, is_all_read=_is_all_read(run)
        )
        changes += (_describe_values(*pair, earlier.steps, run.steps) for pair in pairs)
    if run.search and is_thorough(run.search.coverage):
        failed = _list_failed_pages(run) | _list_failed_pages(earlier)
        if run.facts and earlier.facts and not _is_all_read(earlier):
            failed |= run.facts.documents.keys() - earlier.facts.documents.keys()
        for change in _compare_answers(earlier.buyer_questions, run.buyer_questions, failed):
            changes.append(replace(change, is_about_goal=change.subject == run.plan.saved_goal))
    known = {site.url + site.name: site for site in _list_read_competitors(earlier)}
    for site in _list_read_competitors(run):
        if was := known.get(site.url + site.name):
            changes += _compare_competitor(was, site)
    distinct: dict[object, SiteChange] = {}
    for change in changes:  # A footer's phone number changes on every page.
        distinct.setdefault((change.subject, change.before, change.after), change)
    return tuple(distinct.values())[:_MOST_CHANGES]


def collect_last_known_facts(run: Run) -> FactSheet:
    """Returns the run's facts, and the last values seen on the pages that it did not read."""
    sheet, unread = run.facts or FactSheet(), run.history.unread_facts if run.history else ()
    return replace(sheet, unnamed_prices=(*sheet.unnamed_prices, *unread))


def list_unread_facts(earlier: Run, run: Run) -> tuple[Fact, ...]:
    """Returns the values that a later scan must compare with, since this one missed their pages."""
    if _is_all_read(run) and not _list_gone_pages(run):
        return ()
    known, read = collect_last_known_facts(earlier), run.facts.documents if run.facts else {}
    facts = (
        replace(fact, values=tuple(v for v in fact.values if page_key(v.url) not in read))
        for fact in (*known.facts, *known.unnamed_prices)
    )
    return tuple(fact for fact in facts if fact.values)[: 2 * MOST_FACTS]


def cite_value(stated: StatedValue, steps: Sequence[Step]) -> Citation | None:
    """Returns the pictured element that gives the value, preferring one with the whole quote."""
    found = [
        (not find_exact_quote(stated.quote, element.text), Citation(number, index, element.text))
        for number, step in enumerate(steps)
        if not step.fault and page_key(step.url) == page_key(stated.url)
        for index, element in enumerate(step.elements)
        if element.box and find_text(stated.value, element.text) >= 0
    ]
    best = min(found, key=lambda each: each[0], default=(True, None))[1]
    return best and replace(best, quote=find_exact_quote(stated.quote, best.quote) or stated.value)


def _is_all_read(run: Run) -> bool:
    return bool(run.search and not count_unread(run.search.coverage))


def _list_gone_pages(run: Run) -> set[str]:
    crawled = run.survey.scouted if run.survey else ()
    return {page_key(p.url) for p in crawled if p.status in GONE_STATUSES or p.is_soft_404}


def _list_failed_pages(run: Run) -> set[str]:
    crawled = run.survey.scouted if run.survey else ()
    unread = {page_key(p.url) for p in crawled if p.reason or p.is_another_page}
    return unread - _list_gone_pages(run)


def _describe_values(
    fact: Fact,
    old: Sequence[StatedValue],
    new: Sequence[StatedValue],
    steps_before: Sequence[Step] = (),
    steps: Sequence[Step] = (),
) -> SiteChange:
    first = (new or old)[0]
    name = fact.subject.removeprefix("the price of ").removeprefix("the ").removeprefix("its ")
    conditions = ", ".join(each for each in first.conditions if not each.startswith("per "))
    with_period = bool(old and new) and name_period(old[0]) != name_period(new[0])
    before, after = (
        ", ".join(f"{v.value} {name_period(v) * with_period}".strip() for v in values)
        for values in (old, new)
    )
    return SiteChange(
        subject=capitalize_first(name) + f" ({conditions})" * bool(conditions),
        before=before,
        after=after,
        url=first.url,
        shown_before=cite_value(old[0], steps_before) if old else None,
        shown_after=cite_value(new[0], steps) if new else None,
    )


def _compare_answers(
    earlier: Sequence[QuestionOutcome], now: Sequence[QuestionOutcome], failed: Collection[str]
) -> Iterator[SiteChange]:
    """An answer is gained or lost only if its passage came or went, and not just its rank."""
    known = {outcome.question: outcome for outcome in earlier}
    for outcome in now:
        was = known.get(outcome.question)
        if not was or "keywords" in (was.judged_by, outcome.judged_by):
            continue
        if (was.status in _ANSWERS) == (outcome.status in _ANSWERS):
            continue
        with_answer, without = (was, outcome) if was.status in _ANSWERS else (outcome, was)
        passage = with_answer.passages[0]
        if page_key(passage.url) in failed or any(
            p.quote == passage.quote for p in without.passages
        ):
            continue
        shown = None if passage.step is None else cite_passage(passage)
        yield SiteChange(
            subject=outcome.question,
            before=was.status.replace("_", " "),
            after=outcome.status.replace("_", " "),
            url=passage.url,
            kind="answer",
            shown_before=shown if with_answer is was else None,
            shown_after=None if with_answer is was else shown,
        )


def _list_read_competitors(run: Run) -> list[ComparedSite]:
    sites = run.site_comparison.sites if run.site_comparison else ()
    return [site for site in sites if site.coverage.read and not site.detail]


def _compare_competitor(was: ComparedSite, site: ComparedSite) -> Iterator[SiteChange]:
    pairs = pair_changed_values(FactSheet(facts=was.facts), FactSheet(facts=site.facts))
    is_all_read = all(each.reason != "error" for s in (was, site) for each in s.coverage.left_out)
    answers = _compare_answers(was.answers, site.answers, ()) if is_all_read else ()
    for change in (*(_describe_values(*pair) for pair in pairs), *answers):
        yield replace(
            change,
            subject=f"{site.name}: {change.subject}",
            competitor=site.name,
            shown_before=None,
            shown_after=None,
        )
