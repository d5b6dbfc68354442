"""Writes a gate's reasons about a page's health and its budget."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from evident.evidence.gate.health.records import Health, PageBudget, PageWeight
from evident.evidence.text.normalize import clip, count

_MOST_LISTED = 5


class _Measure(NamedTuple):
    field: str
    name: str
    show: Callable[[float], str]


def format_bytes(size: float) -> str:
    if size < 1000:
        return count(int(size), "byte")
    return f"{size / 1e3:.1f} kB" if size < 1e6 else f"{size / 1e6:.2f} MB"


_MEASURES = (
    _Measure("bytes", "size", format_bytes),
    _Measure("requests", "number of requests", lambda number: f"{number:,.0f}"),
    _Measure("layout_shift", "layout shift", lambda shift: f"{round(shift, 3):g}"),
)


def describe_problems(health: Health | None) -> Iterator[str]:
    """Yields a sentence for each of the first problems that fail the gate."""
    blocking = health.blocking if health else []
    yield from (f"{problem.message}." for problem in blocking[:_MOST_LISTED])
    if more := len(blocking[_MOST_LISTED:]):
        yield f"The page has {count(more, 'more new problem')}."


def summarize_health(health: Health | None) -> Iterator[str]:
    """Yields the notes on whatever in the health check does not fail the gate."""
    if health is None:
        return
    if not health.blocking:
        yield "No new error, broken link or other problem was found."
    if accepted := sum(problem.accepted for problem in health.problems):
        yield f"{count(accepted, 'known problem is', 'known problems are')} accepted."
    for problem in [p for p in health.problems if p.may_be_ours and not p.accepted][:1]:
        yield f"{problem.message}, which may follow from something that Evident did not load."
    if logged := health.console_errors:
        yield f"The console has {count(len(logged), 'error')}, such as “{clip(logged[0], 160)}”."
    if unchecked := health.unchecked_links:
        links = count(unchecked, "link was", "links were")
        yield f"{links} not followed, because of a limit, robots.txt or the server's reply."


def describe_weight(
    weight: PageWeight, before: PageWeight | None, budget: PageBudget
) -> tuple[list[str], list[str]]:
    """Returns a sentence for each limit that is exceeded, and one for each that is kept."""
    exceeded: list[str] = []
    kept: list[str] = []
    for measure in _MEASURES:
        value, limit = getattr(weight, measure.field), getattr(budget, measure.field)
        if limit is not None:
            is_over, change = value > limit, _describe_change(measure, weight, before)
            (exceeded if is_over else kept).append(
                f"The page's {measure.name} is {measure.show(value)}{change}, "
                f"{'over' if is_over else 'within'} its budget of {measure.show(limit)}."
            )
    if budget.bytes is not None and weight.unloaded:
        kept.append(f"The size leaves out {count(weight.unloaded, 'request')} that got no reply.")
    return exceeded, kept


def list_measures(weight: PageWeight, before: PageWeight | None) -> list[tuple[str, str]]:
    """Returns each measure's name, and its value with the change from the base."""
    return [
        (m.name, m.show(getattr(weight, m.field)) + _describe_change(m, weight, before))
        for m in _MEASURES
    ]


def _describe_change(measure: _Measure, weight: PageWeight, before: PageWeight | None) -> str:
    if before is None:
        return ""
    change = getattr(weight, measure.field) - getattr(before, measure.field)
    if not change:
        return " (unchanged)"
    return f" ({measure.show(abs(change))} {'more' if change > 0 else 'less'} than before)"
