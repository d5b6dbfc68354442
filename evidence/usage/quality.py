"""Measures of how far reviews can be trusted: test results, owners' feedback, and model errors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.usage.records import FeedbackCounts, Reliability, SavedTestStatus
from evident.evidence.usage.run_usage import RunUsage
from evident.evidence.verify.records import TestEntry

OUTCOME_ORDER = ("failed", "inconclusive", "never_run", "passed")


def list_test_statuses(entries: Iterable[TestEntry]) -> tuple[SavedTestStatus, ...]:
    """Lists the saved tests with their latest outcomes, the failed ones first."""

    def state_of(entry: TestEntry) -> SavedTestStatus:
        test, last = entry.test, next(iter(entry.results), None)
        outcome, at = (last.outcome, last.at) if last else ("never_run", None)
        return SavedTestStatus(test.test_id, test.site, test.title, outcome, at)

    return tuple(sorted(map(state_of, entries), key=lambda t: OUTCOME_ORDER.index(t.last_outcome)))


def count_feedback(dispositions: Iterable[MemoryItem]) -> tuple[FeedbackCounts, ...]:
    """Counts accepted and rejected findings for each day, the newest first."""
    counts = Counter((item.recorded_at[:10], item.dismisses) for item in dispositions)
    days = sorted({day for day, _ in counts}, reverse=True)
    return tuple(FeedbackCounts(day, counts[day, False], counts[day, True]) for day in days)


def measure_reliability(runs: Sequence[RunUsage], *, daily: bool) -> tuple[Reliability, ...]:
    """Counts each model's replies, findings and errors, for each day if `daily` is set."""
    counts: defaultdict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    for run in runs:
        for call in run.calls:
            counts[call.model, call.day if daily else None].update(
                replies=call.has_reply, format_failures=call.is_malformed
            )
        for work in run.work:
            counts[work.author, run.started_at[:10] if daily else None].update(
                findings=work.findings,
                unbound_quotes=work.unbound_quotes,
                malformed_pieces=work.malformed_pieces,
            )
    return tuple(
        Reliability(model, day, **{name: int(number) for name, number in counted.items()})
        for (model, day), counted in counts.items()
    )
