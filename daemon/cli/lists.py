"""The targets of several scans, typed or listed in a file."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from daemon.cli.paths import existing_path, host_path, read_input
from daemon.cli.rows import rows_in
from daemon.cli.targets import Target, target_of
from evidence.problem import Problem, Unavailable
from evidence.text import as_saved, clip
from sandbox.urls import requested_url, unwrap

_END_NO_DOMAIN = (".txt", ".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_SUFFIXES = (*_END_NO_DOMAIN, *_WORKBOOKS, ".md", ".list", ".lst", "")


class Entry(NamedTuple):
    typed: str
    target: Target
    objective: str | None = None


def is_list(typed: str) -> bool:
    suffix = Path(unwrap(typed)).suffix.lower()
    if typed == "-" or (suffix in _END_NO_DOMAIN and "/" not in typed):
        return True
    return suffix in _SUFFIXES and os.path.isfile(existing_path(unwrap(typed)) or "")


def entry_of(typed: str, objective: str | None = None, beside: Path | None = None) -> Entry:
    """A relative path is read from `beside`."""
    there = beside and unwrap(typed) and existing_path(unwrap(typed), beside)
    target = target_of(str(there or typed))
    url = requested_url(target.url)
    if not (target.folder or re.search(r"[.:]|^localhost$", url.host)):
        raise Unavailable("bad_target", f"“{clip(typed, 60)}” is no web address and no folder.")
    return Entry(unwrap(typed), Target(url.href, target.folder), objective)


def entries_in(typed: str) -> list[Entry]:
    """Every line is checked before any scan starts."""
    content, path = read_input(unwrap(typed)), host_path(unwrap(typed))
    if path.suffix.lower() in _WORKBOOKS:
        raise Unavailable("bad_list", f"{typed} is a workbook; save its sheet as CSV.")
    text = as_saved(content)
    entries, mistakes = [], []
    for line, target, objective in rows_in(text):
        try:
            entries.append(entry_of(target, objective, path.parent))
        except Problem as problem:
            mistakes.append((line, problem.detail))
    if mistakes:
        (line, cause), *others = mistakes
        more = f" See also line {clip(', '.join(str(n) for n, _ in others), 80)}." * bool(others)
        raise Unavailable("bad_list", f"Line {line} of {typed}: {cause}{more}")
    if not entries:
        raise Unavailable("bad_list", f"{typed} names no site; put one address on each line.")
    return entries
