"""The log of what the verifiers decided, as one line of JSON for each decision."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from ..redaction.secrets import redact_arguments
from ..settings import create_private_folder, get_data_folder

LARGEST_FILE = 8_000_000  # In bytes. A full file replaces the one older file that is kept.


class LoggedObjection(TypedDict):
    verifier: str
    severity: str  # This is blocker, caution or note.
    reason: str
    quote: str


class VerifierDecision(TypedDict):
    kind: Literal["review", "phase_gate"]
    # A review has the status of a second opinion, or `skipped` if the engagement gate passed over
    # the turn. The phase gate has `allowed`, `blocked` or `failed_open`.
    verdict: str
    excerpt: str  # The start of the user's request, or of the tool's arguments.
    reason: NotRequired[str]
    objections: NotRequired[list[LoggedObjection]]
    tool: NotRequired[str]
    run_id: NotRequired[str]
    tokens: NotRequired[int]


class LogEntry(VerifierDecision):
    time: str
    session: str


def log_decision(session_id: str, decision: VerifierDecision) -> None:
    """Appends a decision, with its secrets redacted. Several processes may share the log."""
    older, current = _get_paths()
    create_private_folder(current.parent)
    time = datetime.now(UTC).isoformat(timespec="seconds")
    redacted = {name: redact_arguments(value) for name, value in decision.items()}
    with current.with_name("log.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if current.exists() and current.stat().st_size >= LARGEST_FILE:
            current.replace(older)
        with current.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"time": time, "session": session_id, **redacted}) + "\n")


def read_log() -> Iterator[LogEntry]:
    """Yields this profile's entries, the oldest first."""
    for path in _get_paths():
        with suppress(FileNotFoundError), path.open(encoding="utf-8") as lines:
            for line in lines:
                with suppress(ValueError):  # A process may have been killed while it wrote.
                    yield json.loads(line)


def _get_paths() -> tuple[Path, Path]:
    folder = get_data_folder() / "verifier"
    return folder / "log.1.jsonl", folder / "log.jsonl"
