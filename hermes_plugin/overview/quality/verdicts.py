"""The sections on saved tests, and on what the verifiers and the proof check decided."""

from typing import Any

from ...verifier.log import LogEntry, read_log
from ..evident_command import ask_evident
from ..view import (
    MOST_ROWS,
    PERIOD,
    Figure,
    Tone,
    ViewCell,
    ViewSection,
    describe_count,
    describe_limit,
    describe_tally,
    get_period_start,
    parse_time,
)

_TONES: dict[str, Tone] = {
    "passed": "good",
    "failed": "bad",
    "PASS": "good",
    "DOWNGRADE": "warning",
    "BLOCK": "bad",
    "no_objection": "good",
    "caution": "warning",
    "partly_read": "warning",
    "unread": "warning",
    "allowed": "good",
    "blocked": "bad",
    "failed_open": "warning",
}


def build_saved_tests(title: str) -> ViewSection:
    tests = ask_evident("status", "quality").get("tests", [])
    outcomes = [test["last_outcome"] for test in tests]
    rows = [
        [
            ViewCell(test["title"], test["site"]),
            ViewCell(time=parse_time(test["at"])),
            _make_verdict_cell(test["last_outcome"]),
        ]
        for test in tests[:MOST_ROWS]
    ]
    figure = Figure(
        "Saved tests passing",
        f"{outcomes.count('passed')} of {len(tests)}",
        describe_tally(outcome.replace("_", " ") for outcome in outcomes),
        "bad" if "failed" in outcomes else None,
    )
    return ViewSection(
        title,
        ("Test", "Last run", "Outcome"),
        rows,
        empty="No test is saved. Ask Hermes to save a finding's correction as a test.",
        note=describe_limit(len(tests)),
        figures=[figure] if tests else (),
    )


def build_verifier_verdicts(title: str) -> ViewSection:
    start = get_period_start()
    entries = [entry for entry in read_log() if (parse_time(entry["time"]) or 0) >= start]
    judged = [entry for entry in reversed(entries) if entry["verdict"] != "skipped"]
    rows = [
        [
            ViewCell(entry["excerpt"], _describe_objections(entry)),
            ViewCell(time=parse_time(entry["time"])),
            ViewCell(f"Before {entry.get('tool')}" if entry["kind"] == "phase_gate" else "Review"),
            _make_verdict_cell(entry["verdict"]),
        ]
        for entry in judged[:MOST_ROWS]
    ]
    tally = describe_tally(entry["verdict"].replace("_", " ") for entry in judged)
    if skipped := len(entries) - len(judged):
        tally = f"{tally or 'none'}; {describe_count(skipped, 'turn')} skipped"
    return ViewSection(
        title,
        ("Request", "When", "Kind", "Verdict"),
        rows,
        empty=f"No verifier has given a verdict in {PERIOD}.",
        note=describe_limit(len(judged)),
        figures=[Figure(title, f"{len(judged):,}", tally)] if entries else (),
    )


def build_proof_verdicts(title: str) -> ViewSection:
    overview = ask_evident("status", "proof")
    counts = overview.get("verdicts", {})
    rows = [
        [
            _make_claim_cell(entry),
            ViewCell(time=parse_time(entry["at"])),
            ViewCell(entry["mode"]),
            _make_verdict_cell(entry["verdict"]),
        ]
        for entry in overview.get("recent", ())
    ]
    figure = Figure(
        "Proof checks passed",
        f"{counts.get('PASS', 0):,} of {sum(counts.values()):,}",
        ", ".join(f"{number:,} {verdict}" for verdict, number in counts.items() if number),
    )
    return ViewSection(
        title,
        ("Claim", "When", "Mode", "Verdict"),
        rows,
        empty="No reply has been checked. The setting proof_mode turns the check on.",
        figures=[figure] if rows else (),
    )


def _make_verdict_cell(verdict: str) -> ViewCell:
    return ViewCell(verdict.replace("_", " "), tone=_TONES.get(verdict, "neutral"))


def _describe_objections(entry: LogEntry) -> str:
    objections = (f"{each['verifier']}: {each['reason']}" for each in entry.get("objections", ()))
    return " ".join(objections) or entry.get("reason", "")


def _make_claim_cell(entry: dict[str, Any]) -> ViewCell:
    """Shows the first claim that was in doubt, or else the first claim."""
    if claims := sorted(entry["claims"], key=lambda claim: claim["status"] == "proven"):
        return ViewCell(claims[0]["words"], claims[0]["reason"])
    return ViewCell(entry.get("error") or "The reply claimed no finished work.")
