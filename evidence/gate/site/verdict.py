"""Decides the verdict on several pages, and writes its reasons."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evident.evidence.gate.records import Gate, GateVerdict
from evident.evidence.gate.site.group_changes import ChangeGroup, get_view, name_view, sort_gates
from evident.evidence.gate.site.records import SiteCoverage
from evident.evidence.text.normalize import count

_MOST_LISTED = 20
_MOST_NAMED = 5
_IN_WORDS: dict[GateVerdict, str] = {
    "FAIL": "failed",
    "INCONCLUSIVE": "inconclusive",
    "PASS": "passed",
}


def decide_site_verdict(gates: Sequence[Gate], coverage: SiteCoverage | None) -> GateVerdict:
    """`coverage` is None if the run ended early. Having gated nothing is no pass."""
    verdicts = {gate.verdict for gate in gates}
    if "FAIL" in verdicts:
        return "FAIL"
    return "PASS" if verdicts == {"PASS"} and coverage and not coverage.doubts else "INCONCLUSIVE"


def count_verdicts(gates: Sequence[Gate]) -> Counter[GateVerdict]:
    """Counts the pages. Each has the worst verdict of its views."""
    worst_last = sorted(gates, key=lambda g: ("PASS", "INCONCLUSIVE", "FAIL").index(g.verdict))
    return Counter({get_view(gate).page: gate.verdict for gate in worst_last}.values())


def describe_verdicts(gates: Sequence[Gate]) -> str:
    verdicts, views = count_verdicts(gates), len({name_view(get_view(gate)) for gate in gates})
    counts = (
        f"{verdicts[verdict]} {words}" for verdict, words in _IN_WORDS.items() if verdicts[verdict]
    )
    gated = (
        count(verdicts.total(), "page was", "pages were")
        + " gated"
        + f" in {views} views" * (views > 1)
    )
    return f"{gated}: {', '.join(counts)}."


def list_pages_that_were(presence: str, gates: Sequence[Gate]) -> tuple[str, ...]:
    return tuple(sorted({get_view(gate).page for gate in gates if gate.presence == presence}))


def list_site_reasons(
    gates: Sequence[Gate], groups: Sequence[ChangeGroup], coverage: SiteCoverage | None
) -> tuple[str, ...]:
    """Returns first the changes, then the doubts, then the notes."""
    changes = [group.change.description for group in groups[:_MOST_LISTED]]
    if more := len(groups[_MOST_LISTED:]):
        changes.append(f"The report has {count(more, 'more change')}.")
    return (*changes, *list_doubts_and_notes(gates, coverage))


def list_doubts_and_notes(gates: Sequence[Gate], coverage: SiteCoverage | None) -> Iterator[str]:
    doubted = defaultdict(list)
    for gate in sort_gates(gates):
        if gate.verdict == "INCONCLUSIVE":
            doubted[gate.reasons[0]].append(get_view(gate).page)
    for reason, pages in list(doubted.items())[:_MOST_LISTED]:
        yield f"{_name_some(pages)} could not be judged. {reason}"
    yield from coverage.doubts if coverage else ()
    yield describe_verdicts(gates)
    yield from filter(None, [coverage and coverage.approval_advice])
    if unchanged := {get_view(gate).page for gate in gates if gate.is_unchanged}:
        same = count(len(unchanged), "page")
        yield f"The base serves the same bytes for {same}, so nothing more was checked there."
    if added := list_pages_that_were("added", gates):
        yield f"{count(len(added), 'page was', 'pages were')} added: {_name_some(added)}."
    if created := sum(gate.baseline_state == "created" for gate in gates):
        yield f"{count(created, 'baseline was', 'baselines were')} stored, and not compared."
    if lacking := [get_view(gate).page for gate in gates if gate.shared_gaps]:
        gaps = _name_some([gap for gate in gates for gap in gate.shared_gaps])
        yield f"On {count(len(set(lacking)), 'page')}, both sides were rendered without: {gaps}."
    for caveat in list(dict.fromkeys(c for gate in gates for c in gate.caveats))[:_MOST_LISTED]:
        yield f"{_name_some([get_view(g).page for g in gates if caveat in g.caveats])}: {caveat}"
    yield from _describe_coverage(coverage) if coverage else ()


def _describe_coverage(coverage: SiteCoverage) -> Iterator[str]:
    if coverage.has_found_only_entry:
        yield "No other page was found. If the site's links name another host, gate its folder."
    for sample in coverage.samples:
        yield (
            f"{sample.pages:,} pages at {sample.section} share a template, so a sample of "
            f"{sample.rendered} was rendered. The other "
            f"{count(sample.pages - sample.rendered, 'page was', 'pages were')} not checked."
        )
    for skipped in coverage.skipped[:_MOST_NAMED]:
        yield f"{skipped.page} was not gated. {skipped.reason}"
    if more := len(coverage.skipped[_MOST_NAMED:]):
        yield f"{count(more, 'more page was', 'more pages were')} not gated for such reasons."


def _name_some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _MOST_NAMED:,} more" * (len(distinct) > _MOST_NAMED)
    return ", ".join(distinct[:_MOST_NAMED]) + more
