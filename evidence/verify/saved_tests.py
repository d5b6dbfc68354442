"""Judges a saved test's criteria of every kind, and writes them as entries of a checks file.

A criterion that is not about visible text is judged as its exported entry, so the two always agree.
"""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from evident.evidence.capture.step import COLLECTOR_VERSION, Step
from evident.evidence.capture.urls import page_key, parse, short_name, web_url
from evident.evidence.findings.records import Citation
from evident.evidence.rules.site_evidence import Site
from evident.evidence.text.normalize import clip, fold
from evident.evidence.text.phrase_search import compile_phrase
from evident.evidence.verify.link_targets import shorten_address
from evident.evidence.verify.locate_element import list_naming_elements
from evident.evidence.verify.locate_section import locate_section
from evident.evidence.verify.match_statement import judge_criterion
from evident.evidence.verify.metadata_checks import (
    cite_address,
    combine_verdicts,
    judge_declarations,
)
from evident.evidence.verify.normalize_captures import ComparableCaptures, normalize_captures
from evident.evidence.verify.records import CheckVerdict, Criterion, FileCheck, Undecidable
from evident.evidence.wrong_page.redirects import is_same_page


def judge_criteria(
    criteria: Sequence[Criterion],
    baseline: Sequence[Step],
    reached: Sequence[int | str],
    site: Site,
    collector: int = COLLECTOR_VERSION,
) -> list[CheckVerdict]:
    """Judges each criterion against a later run.

    `reached` has each criterion's step number in `site`, or the reason why its page was not
    reached. `collector` is the version that captured the baseline.
    """
    results = []
    for criterion, number in zip(criteria, reached, strict=True):
        before = baseline[criterion.step]
        if criterion.kind != "text":
            results.append(_judge_declaration(criterion, before, number, site))
        elif isinstance(number, str):
            results.append(judge_criterion(criterion, before, number, ()))
        else:
            captures = normalize_captures(criterion, before, site.steps[number], collector)
            results.append(
                _judge_text(criterion, number, captures, _list_others_on_page(criterion, criteria))
            )
    return results


def judge_on_baseline(criteria: Sequence[Criterion], run: Site) -> list[CheckVerdict]:
    """Judges the criteria on the steps that they were saved from."""
    return judge_criteria(criteria, run.steps, [criterion.step for criterion in criteria], run)


def to_file_check(title: str, criterion: Criterion, before: Step) -> FileCheck:
    """Returns the criterion as an entry of a checks file. `before` is its baseline step."""
    expected, field, url = criterion.expected_text, criterion.field, criterion.approach.url
    if criterion.kind == "text":
        return _to_text_check(title, criterion, before)
    entry = FileCheck(
        name=title, page=shorten_address(url, url), open=_list_labels_to_open(criterion)
    )
    match criterion.kind:
        case "title":
            return replace(entry, title=expected)
        case "description":
            return replace(entry, description=expected)
        case "json_ld":
            return replace(entry, json_ld=((field, expected),))
        case "link":
            old, new = (web_url(address, url) for address in (criterion.was, expected))
            is_restored = bool(old and new and page_key(old.href) == page_key(new.href))
            is_abandoned = criterion.is_broken and not is_restored
            return replace(
                entry, links=((field, expected),), never_links_to=(criterion.was,) * is_abandoned
            )


def describe_criterion(criterion: Criterion) -> str:
    """Returns what the criterion asks for, as a statement about its page."""
    page = clip(short_name(criterion.approach.url), 80)
    expected, field = clip(criterion.expected_text, 80), clip(criterion.field, 80)
    return {
        "text": f"{page} says “{expected}”",
        "title": f"The title of {page} is “{expected}”",
        "description": f"The description of {page} is “{expected}”",
        "json_ld": f"The JSON-LD of {page} gives {field} as “{expected}”",
        "link": f"The link “{field}” on {page} leads to {expected}",
    }[criterion.kind]


def _judge_text(
    criterion: Criterion, number: int, captures: ComparableCaptures, others: Sequence[Criterion]
) -> CheckVerdict:
    """Judges the normalized captures, and then cites the elements by their stored indexes."""
    moved = replace(criterion, element=captures.target)
    result = judge_criterion(moved, captures.before, (number, captures.after), others)
    if (after := result.after) and after.element is not None:
        after = replace(after, element=captures.stored_indexes[after.element])
    before = Citation(criterion.step, criterion.element, criterion.was)
    return replace(result, before=before, after=after)


def _list_others_on_page(criterion: Criterion, criteria: Sequence[Criterion]) -> list[Criterion]:
    page = page_key(criterion.approach.url)
    others = (c for c in criteria if c.kind == "text" and c != criterion)
    return [other for other in others if page_key(other.approach.url) == page]


def _judge_declaration(
    criterion: Criterion, before: Step, reached: int | str, site: Site
) -> CheckVerdict:
    name = describe_criterion(criterion)
    if isinstance(reached, int) and not is_same_page(before.url, site.steps[reached].url):
        reached = f"The page now leads to {clip(site.steps[reached].url, 200)}."
    if isinstance(reached, str):
        result = CheckVerdict(
            name=name, kind=criterion.kind, outcome="inconclusive", detail=reached
        )
    else:
        entry = to_file_check(name, criterion, before)
        result = combine_verdicts(name, list(judge_declarations(entry, reached, site)))
    return replace(
        result,
        expected=criterion.expected_text,
        before=_cite_before(criterion, before),
        finding=criterion.finding,
    )


def _cite_before(criterion: Criterion, before: Step) -> Citation:
    if criterion.link is not None:
        return cite_address(before, criterion.step, criterion.link)
    if criterion.kind == "json_ld":
        return Citation(criterion.step, None, criterion.was, "json_ld")
    return Citation(criterion.step, None, criterion.was, "head")


def _to_text_check(title: str, criterion: Criterion, before: Step) -> FileCheck:
    """Limits the check to the nearest named section, so that text elsewhere cannot pass it."""
    page, target = before.elements, criterion.text_element
    within, other_texts = "", [element.text for i, element in enumerate(page) if i != target]
    for name in list_naming_elements(page, target):
        with suppress(Undecidable):
            if target in (section := locate_section(page, page[name].text)):
                within = page[name].text
                other_texts = [page[i].text for i in section if i != target]
                break
    # The old text can be forbidden only if nothing that stays in the section also has it.
    old_text = compile_phrase(criterion.was)
    is_gone = not any(old_text.search(fold(t)) for t in (criterion.expected_text, *other_texts))
    url = parse(criterion.approach.url)
    return FileCheck(
        name=title,
        page=url.href.removeprefix(url.origin),
        open=_list_labels_to_open(criterion),
        within=within,
        says=(criterion.expected_text,),
        never_says=(criterion.was,) if is_gone else (),
    )


def _list_labels_to_open(criterion: Criterion) -> tuple[str, ...]:
    return tuple(
        click.control.text + (f" [{click.turn + 1}]" if click.of > 1 else "")
        for click in criterion.approach.presses
        if click.needed or _has_nested_control(criterion)
    )


def _has_nested_control(criterion: Criterion) -> bool:
    """Tells whether one control is inside another's answer, which must then be opened too."""
    selectors = [click.control.selector for click in criterion.approach.presses]
    parents = [selector.rpartition(" > ")[0] for selector in selectors]
    return any(
        parent and later.startswith(f"{parent} > details")
        for parent in parents
        for later in selectors
    )
