"""Decides each registered finding's status, from the scans, its saved tests and the operator."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from evident.evidence.findings.records import PRIORITIES, Finding
from evident.evidence.history.site_memory import Memory, MemoryItem
from evident.evidence.register.records import FindingStatus, Register, RegisteredFinding
from evident.evidence.verify.records import TestEntry

_SAYS_FIXED = re.compile(r"\W*(?:fixed|resolved)\b", re.IGNORECASE)
_SAYS_OPEN = re.compile(r"\W*reopen", re.IGNORECASE)
_LISTED: tuple[FindingStatus, ...] = ("open", "changed", "dismissed", "fixed")


class CurrentFinding(NamedTuple):
    entry: RegisteredFinding
    status: FindingStatus
    detail: str

    @property
    def finding(self) -> Finding:
        """It has the operator's wording."""
        return self.entry.wording.apply_to(self.entry.finding)

    @property
    def is_open(self) -> bool:
        return self.status in ("open", "changed")


class _Verdict(NamedTuple):
    at: str
    status: FindingStatus
    detail: str


def list_current(
    register: Register, memory: Memory, tests: Sequence[TestEntry]
) -> list[CurrentFinding]:
    """Returns the open findings first, in the operator's order and then by priority."""
    return sorted((_decide(entry, memory, tests) for entry in register.findings), key=_order)


def _decide(entry: RegisteredFinding, memory: Memory, tests: Sequence[TestEntry]) -> CurrentFinding:
    """The latest verdict counts, except that a dismissal lasts until the finding is fixed."""
    verdicts = [_Verdict(max(entry.judged_at, entry.last_seen), entry.status, entry.detail)]
    own = [each for each in tests if each.test.finding_id == entry.id and each.results]
    results = [each.results[0] for each in own]
    if failed := [result for result in results if result.outcome == "failed"]:
        if entry.status == "fixed":
            verdicts.append(_Verdict(max(r.at for r in failed), "open", "Its saved test fails."))
    elif own and all(_proves_fix(each, entry) for each in own):
        verdicts.append(_Verdict(min(r.at for r in results), "fixed", "Its saved test passes."))
    said = memory.find_disposition(entry.signature)
    if said and (verdict := _read_verdict(said)):
        verdicts.append(verdict)
    _, status, detail = max(verdicts, key=lambda verdict: verdict.at)
    if said and said.dismisses and status != "fixed":
        return CurrentFinding(entry, "dismissed", said.value)
    return CurrentFinding(entry, status, detail)


def _proves_fix(saved: TestEntry, entry: RegisteredFinding) -> bool:
    """Tells whether the test passes, and covers the finding as it now stands.

    It does not cover a finding whose passages changed after the test was saved or last failed, or
    one that a scan raised while the test was already passing.
    """
    passes = list(takewhile(lambda result: result.outcome == "passed", saved.results))
    failures = (result.at for result in saved.results if result.outcome == "failed")
    has_seen_it = max([saved.test.confirmed_at, *failures]) >= entry.quoted_since
    return bool(passes) and has_seen_it and passes[-1].at > entry.last_seen


def _read_verdict(said: MemoryItem) -> _Verdict | None:
    """Reads “fixed” or “reopened” from a memory item. Only the user can mark a finding fixed."""
    if _SAYS_FIXED.match(said.value) and said.provenance == "user":
        return _Verdict(said.recorded_at, "fixed", said.value)
    return _Verdict(said.recorded_at, "open", said.value) if _SAYS_OPEN.match(said.value) else None


def _order(current: CurrentFinding) -> tuple[object, ...]:
    position = current.entry.wording.position
    group = _LISTED.index("open" if current.is_open else current.status)
    return group, not position, position, PRIORITIES.index(current.finding.priority)
