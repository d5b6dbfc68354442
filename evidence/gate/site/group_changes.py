"""Groups what the gates of several pages found, so that one change is reported once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evident.evidence.capture.step import Box
from evident.evidence.gate.records import CHANGE_KINDS, Gate, PageInView
from evident.evidence.gate.site.records import GroupedChange, GroupKind
from evident.evidence.text.normalize import capitalize_first, count

_ORDER: tuple[GroupKind, ...] = (
    "problem",
    "removed",
    *CHANGE_KINDS[:3],
    "violation",
    *CHANGE_KINDS[3:],
)
_MOST_NAMED_PAGES = 2


class Occurrence(NamedTuple):
    """One element's change or defect in one gate."""

    gate: Gate
    kind: GroupKind
    key: tuple[str, ...]  # It is equal for the same change on another page.
    subject: str
    verb: str = ""
    detail: str = ""
    selector: str = ""
    box: Box | None = None


class ChangeGroup(NamedTuple):
    change: GroupedChange
    example: Occurrence


def get_view(gate: Gate) -> PageInView:
    assert gate.view
    return gate.view


def name_view(view: PageInView) -> str:
    size = view.viewport.label
    return f"{size} dark" if view.color_scheme == "dark" else size


def sort_gates(gates: Sequence[Gate]) -> list[Gate]:
    """Orders gates by page, with the widest view first. They are stored as they finish."""

    def rank(gate: Gate) -> tuple[str, int, int, bool]:
        view = get_view(gate)
        return view.page, -view.viewport.width, -view.viewport.height, view.color_scheme == "dark"

    return sorted(gates, key=rank)


def group_changes(gates: Sequence[Gate]) -> list[ChangeGroup]:
    """Returns the groups in order of importance: errors, then amounts and words, then the rest."""
    grouped = defaultdict(list)
    for gate in sort_gates(gates):
        for each in _list_occurrences(gate):
            grouped[each.kind, *each.key].append(each)
    views = {name_view(get_view(gate)) for gate in gates}
    groups = [_build_group(occurrences, views) for occurrences in grouped.values()]
    return sorted(groups, key=lambda g: (_ORDER.index(g.change.kind), -len(g.change.pages)))


def _list_occurrences(gate: Gate) -> Iterator[Occurrence]:
    if gate.verdict == "FAIL" and not gate.capture.width:  # The page did not load.
        kind: GroupKind = "removed" if gate.presence == "removed" else "problem"
        yield Occurrence(gate, kind, (gate.url,), gate.reasons[0].removesuffix("."))
    for problem in gate.health.blocking if gate.health else ():
        yield Occurrence(
            gate, "problem", (problem.key,), problem.message, "", "", problem.selector, problem.box
        )
    for change in gate.difference.changes:
        region = gate.difference.regions[change.region]
        # New words or a new colour tell a change by themselves, and a move by 6 px does not.
        needs_subject = change.kind in ("layout", "pixels") or not change.detail
        key = (change.verb, change.detail, change.subject * needs_subject)
        words, selector = (change.subject, change.verb, change.detail), "".join(region.elements[:1])
        yield Occurrence(gate, change.kind, key, *words, selector, region.box)
    for each in gate.audit.blocking if gate.audit else ():
        rule = f"{each.rule} (WCAG {', '.join(each.criteria)})"
        words = (each.selector, f"breaks the rule {rule}", each.message.rstrip("."))
        yield Occurrence(gate, "violation", (each.rule,), *words, each.selector, each.box)


def _build_group(occurrences: Sequence[Occurrence], all_views: set[str]) -> ChangeGroup:
    first = next((each for each in occurrences if each.box), occurrences[0])
    pages = tuple(dict.fromkeys(get_view(each.gate).page for each in (first, *occurrences)))
    views = dict.fromkeys(name_view(get_view(each.gate)) for each in occurrences)
    where = " and ".join(pages) if len(pages) <= _MOST_NAMED_PAGES else count(len(pages), "page")
    where = f"on {where}" + f" at {' and '.join(views)}" * (views.keys() != all_views)
    if not first.verb:
        has_place = first.key == (first.gate.url,)
        description = first.subject if has_place else f"{first.subject} ({where})"
    else:
        others = len({each.subject for each in occurrences}) - 1
        subject = first.subject + f", like {count(others, 'other element')}," * bool(others)
        subject = (
            f"The element {subject}" if first.kind == "violation" else capitalize_first(subject)
        )
        description = f"{subject} {first.verb} {where}" + f": {first.detail}" * bool(first.detail)
    return ChangeGroup(GroupedChange(first.kind, f"{description}.", pages, first.selector), first)
