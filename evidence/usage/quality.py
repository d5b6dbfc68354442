"""Whether reviews can be trusted: how tests stand, what owners made of findings, what bound."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.usage.run_usage import RunUsage
from evident.evidence.verify.records import TestEntry

STANDINGS = ("failed", "inconclusive", "never_run", "passed")


class TestStanding(Struct, frozen=True):
    test_id: str
    site: str
    title: str
    last_outcome: str
    at: str | None


class Reception(Struct, frozen=True):
    """What owners said of findings on one day."""

    day: str
    accepted: int
    rejected: int


class Reliability(Struct, frozen=True):
    model: str
    day: str | None
    replies: int = 0
    format_failures: int = 0  # replies with no JSON object
    malformed_pieces: int = 0
    findings: int = 0
    unbound_quotes: int = 0


def standings(entries: Iterable[TestEntry]) -> tuple[TestStanding, ...]:
    def standing(entry: TestEntry) -> TestStanding:
        test, last = entry.test, next(iter(entry.results), None)
        outcome, at = (last.outcome, last.at) if last else ("never_run", None)
        return TestStanding(test.test_id, test.site, test.title, outcome, at)

    return tuple(sorted(map(standing, entries), key=lambda t: STANDINGS.index(t.last_outcome)))


def reception(dispositions: Iterable[MemoryItem]) -> tuple[Reception, ...]:
    said = Counter((item.recorded_at[:10], item.dismisses) for item in dispositions)
    days = sorted({day for day, _ in said}, reverse=True)
    return tuple(Reception(day, said[day, False], said[day, True]) for day in days)


def reliability(accounts: Sequence[RunUsage], *, daily: bool) -> tuple[Reliability, ...]:
    counts: defaultdict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    for account in accounts:
        for call in account.calls:
            counts[call.model, call.day if daily else None].update(
                replies=call.has_reply, format_failures=call.is_malformed
            )
        for work in account.work:
            counts[work.author, account.started_at[:10] if daily else None].update(
                findings=work.findings,
                unbound_quotes=work.unbound_quotes,
                malformed_pieces=work.malformed_pieces,
            )
    return tuple(
        Reliability(model, day, **{name: int(number) for name, number in counted.items()})
        for (model, day), counted in counts.items()
    )
