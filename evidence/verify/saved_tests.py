"""Judging a saved test's criteria of every kind, and writing them as entries of a checks file.

A criterion that is not about visible text is judged as its exported entry, so the two always agree.
"""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from evident.evidence.capture.step import COLLECTOR, Step
from evident.evidence.capture.urls import page_key, parse, short_name, web_url
from evident.evidence.findings.records import Citation
from evident.evidence.rules.site_evidence import Site
from evident.evidence.text.normalize import clip, fold
from evident.evidence.text.phrase_search import phrase_pattern
from evident.evidence.verify.link_targets import address_name
from evident.evidence.verify.locate_element import names_of
from evident.evidence.verify.locate_section import section
from evident.evidence.verify.match_statement import judged
from evident.evidence.verify.metadata_checks import check_declarations, cite_address, combine
from evident.evidence.verify.normalize_captures import Captures, comparable
from evident.evidence.verify.records import Checked, Criterion, FileCheck, Undecidable
from evident.evidence.wrong_page.redirects import is_same_page


def judge_criteria(
    criteria: Sequence[Criterion],
    baseline: Sequence[Step],
    reached: Sequence[int | str],
    site: Site,
    collector: int = COLLECTOR,
) -> list[Checked]:
    """`reached` has, for each criterion, its step in `site` or the reason that there is none.

    `collector` is the one that took the baseline.
    """
    results = []
    for criterion, at in zip(criteria, reached, strict=True):
        before = baseline[criterion.step]
        if criterion.kind != "text":
            results.append(_judge_declaration(criterion, before, at, site))
        elif isinstance(at, str):
            results.append(judged(criterion, before, at, ()))
        else:
            captures = comparable(criterion, before, site.steps[at], collector)
            results.append(_judge_text(criterion, at, captures, _beside(criterion, criteria)))
    return results


def judge_in_place(criteria: Sequence[Criterion], run: Site) -> list[Checked]:
    """Judges the criteria on the very steps that they were saved from."""
    return judge_criteria(criteria, run.steps, [criterion.step for criterion in criteria], run)


def entry_for(title: str, criterion: Criterion, before: Step) -> FileCheck:
    expected, field, url = criterion.expected_text, criterion.field, criterion.approach.url
    if criterion.kind == "text":
        return _to_text_check(title, criterion, before)
    entry = FileCheck(name=title, page=address_name(url, url), open=_list_labels_to_open(criterion))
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


def describe(criterion: Criterion) -> str:
    """What the criterion asks for, as a statement about its page."""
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
    criterion: Criterion, number: int, captures: Captures, others: Sequence[Criterion]
) -> Checked:
    """The result cites the elements as they are stored."""
    moved = replace(criterion, element=captures.target)
    result = judged(moved, captures.before, (number, captures.after), others)
    if (after := result.after) and after.element is not None:
        after = replace(after, element=captures.places[after.element])
    before = Citation(criterion.step, criterion.element, criterion.was)
    return replace(result, before=before, after=after)


def _beside(criterion: Criterion, criteria: Sequence[Criterion]) -> list[Criterion]:
    page = page_key(criterion.approach.url)
    others = (c for c in criteria if c.kind == "text" and c != criterion)
    return [other for other in others if page_key(other.approach.url) == page]


def _judge_declaration(criterion: Criterion, before: Step, at: int | str, site: Site) -> Checked:
    name = describe(criterion)
    if isinstance(at, int) and not is_same_page(before.url, site.steps[at].url):
        at = f"The page now leads to {clip(site.steps[at].url, 200)}."
    if isinstance(at, str):
        result = Checked(name=name, kind=criterion.kind, outcome="inconclusive", detail=at)
    else:
        entry = entry_for(name, criterion, before)
        result = combine(name, list(check_declarations(entry, at, site)))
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
    """Within the nearest name whose section holds it, so that text elsewhere cannot pass."""
    within, old = "", [e.text for at, e in enumerate(before.elements) if at != criterion.place]
    for name in names_of(before.elements, criterion.place):
        with suppress(Undecidable):
            if criterion.place in (held := section(before.elements, before.elements[name].text)):
                within = before.elements[name].text
                old = [before.elements[at].text for at in held if at != criterion.place]
                break
    is_gone = not any(
        phrase_pattern(criterion.was).search(fold(t)) for t in (criterion.expected_text, *old)
    )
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
        press.control.text + (f" [{press.turn + 1}]" if press.of > 1 else "")
        for press in criterion.approach.presses
        if press.needed or _has_nested_control(criterion)
    )


def _has_nested_control(criterion: Criterion) -> bool:
    """An answer that is not needed for itself may hold the control that is."""
    selectors = [press.control.selector for press in criterion.approach.presses]
    outer = [selector.rpartition(" > ")[0] for selector in selectors]
    return any(box and later.startswith(f"{box} > details") for box in outer for later in selectors)
