"""A file of targets as people save one: from an editor, a spreadsheet or their notes."""

import csv
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daemon.cli.targets import Target, target_of
from daemon.config import decoded
from evidence.problem import Problem, Unavailable
from evidence.text import clip
from sandbox.urls import requested_url, unwrap

_END_NO_DOMAIN = (".txt", ".csv", ".tsv")
_SUFFIXES = (*_END_NO_DOMAIN, ".md", ".list", ".lst", "")
_TARGET_COLUMN = re.compile(
    r"(?:web ?)?(?:urls?|sites?|domains?|targets?|address|links?)", re.IGNORECASE
)
_OBJECTIVE_COLUMN = re.compile(r"objective|question|goal", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_LINK = re.compile(r"\[[^]]*\]\(([^)\s]+)\)")
_COMMENT = re.compile(r"(?:^|\s)#.*|^```.*")


class Entry(NamedTuple):
    typed: str
    target: Target
    objective: str | None = None


def is_list(typed: str) -> bool:
    path = Path(os.path.expanduser(unwrap(typed)))
    suffix = path.suffix.lower()
    if typed == "-" or (suffix in _END_NO_DOMAIN and "/" not in typed):
        return True
    return suffix in _SUFFIXES and os.path.isfile(path)


def entry_of(typed: str, objective: str | None = None, beside: Path = Path()) -> Entry:
    """A relative path is read from `beside`."""
    is_there = beside != Path() and typed.strip() and os.path.exists(beside / unwrap(typed))
    target = target_of(str((beside / unwrap(typed)).absolute()) if is_there else typed)
    url = requested_url(target.url)
    if not (target.folder or re.search(r"[.:]|^localhost$", url.host)):
        raise Unavailable("bad_target", f"“{clip(typed, 60)}” is no web address and no folder.")
    return Entry(unwrap(typed), Target(url.href, target.folder), objective)


def entries_in(typed: str) -> list[Entry]:
    """Every line is checked before any scan starts."""
    path = Path(os.path.expanduser(unwrap(typed)))
    text = decoded(sys.stdin.buffer.read() if typed == "-" else path.read_bytes())
    entries = []
    for number, target, objective in _rows(text):
        try:
            entries.append(entry_of(target, objective, path.parent))
        except Problem as problem:
            raise Unavailable("bad_list", f"Line {number} of {typed}: {problem.detail}") from None
    if not entries:
        raise Unavailable("bad_list", f"{typed} names no site; put one address on each line.")
    return entries


def _rows(text: str) -> Iterator[tuple[int, str, str | None]]:
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1)]
    lines = [(n, line) for n, line in lines if line.strip(",;\t") and not _COMMENT.match(line)]
    delimiter = max(",;\t", key=lines[0][1].count) if lines else ","

    def cells(line: str) -> list[str]:
        within_limit = line[: csv.field_size_limit()]
        [row] = csv.reader([within_limit], delimiter=delimiter, skipinitialspace=True)
        return [cell.strip() for cell in row]

    heading = cells(lines[0][1]) if lines else []
    if (column := _place(_TARGET_COLUMN, heading)) is not None:
        asked = _place(_OBJECTIVE_COLUMN, heading)
        for number, line in lines[1:]:
            row = dict(enumerate(cells(line)))
            yield number, row.get(column, ""), None if asked is None else row.get(asked) or None
        return
    for number, line in lines:
        bare = _BULLET.sub("", _COMMENT.sub("", line))
        for target in _LINK.findall(bare) or re.split(r"[,;]\s+|\t|[,;]+$|,(?=https?://)", bare):
            if target.strip():
                yield number, target, None


def _place(name: re.Pattern[str], heading: list[str]) -> int | None:
    return next((place for place, cell in enumerate(heading) if name.fullmatch(cell)), None)
