"""Append-only files of JSON lines. A full file is rotated, and the oldest file is deleted."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from evident.actors.store import messages as m
from evident.actors.store.append_lines import append_lines
from evident.actors.store.paths import JOURNALS

FULL_BYTES = 4 * 1024 * 1024
ROTATED_FILES = 3  # How many full files are kept.


def serve(home: Path, request: m.JournalRequest) -> tuple[bytes, ...] | None:
    names = [
        f"{request.journal}.jsonl",
        *(f"{request.journal}.{n + 1}.jsonl" for n in range(ROTATED_FILES)),
    ]
    paths = [home / JOURNALS / name for name in names]
    if isinstance(request, m.ReadJournal):
        return tuple(line for path in reversed(paths) for line in _read_lines(path))
    _append(paths, b"".join(line + b"\n" for line in request.lines))
    return None


def _append(paths: list[Path], content: bytes) -> None:
    paths[0].parent.mkdir(mode=0o700, exist_ok=True)
    if paths[0].exists() and paths[0].stat().st_size >= FULL_BYTES:
        for newer, older in reversed(list(pairwise(paths))):
            with suppress(FileNotFoundError):
                newer.replace(older)
    append_lines(paths[0], content)


def _read_lines(path: Path) -> list[bytes]:
    try:
        return path.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        return []
