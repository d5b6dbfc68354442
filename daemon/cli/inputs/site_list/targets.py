"""Reads the targets of several scans, from the command line or from a file."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evident.daemon.cli.inputs.paths import (
    STANDARD_STREAM,
    find_existing_path,
    read_input,
    resolve_path,
)
from evident.daemon.cli.inputs.site_list.cells import read_worksheets
from evident.daemon.cli.inputs.site_list.columns import IsOnDisk
from evident.daemon.cli.inputs.site_list.rows import SiteListRow, read_table_rows, read_text_rows
from evident.daemon.cli.inputs.target import Target, parse_target
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.text.normalize import clip, decode_user_file
from evident.sandbox.folder.page_files import PAGE_SUFFIXES, find_index
from evident.sandbox.urls import requested_url, unwrap_url

_DELIMITED = (".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".ods", ".numbers")
_NEVER_DOMAINS = (".txt", *_DELIMITED, *_WORKBOOKS)
_SUFFIXES = (*_NEVER_DOMAINS, *_OTHER_WORKBOOKS, ".md", ".list", ".lst", "")


class SiteListEntry(NamedTuple):
    typed: str
    target: Target
    objective: str | None = None
    client: str | None = None


class SkippedRow(NamedTuple):
    """A row of a list that is not scanned."""

    file: str
    sheet: str | None
    line: int
    client: str | None
    reason: str

    @property
    def location(self) -> str:
        return _describe_location(self.file, self.sheet, self.line)


class SiteList(NamedTuple):
    entries: list[SiteListEntry]
    skipped: list[SkippedRow]


def is_list(typed: str) -> bool:
    """Tells whether an argument names a file that lists sites, and not one site."""
    suffix = Path(unwrap_url(typed)).suffix.lower()
    if typed == STANDARD_STREAM or (suffix in _NEVER_DOMAINS and "/" not in typed):
        return True
    return suffix in _SUFFIXES and os.path.isfile(find_existing_path(unwrap_url(typed)) or "")


def parse_entry(typed: str, base: Path | None = None) -> SiteListEntry:
    """Returns the entry for one typed site. A relative path starts from `base`."""
    existing = base and unwrap_url(typed) and find_existing_path(unwrap_url(typed), base)
    target = parse_target(str(existing or typed))
    url = requested_url(target.url)
    if not (target.folder or re.search(r"[.:]|^localhost$", url.host)):
        raise Unavailable(
            "bad_target", f"“{clip(typed, 60)}” is neither a web address nor a folder."
        )
    return SiteListEntry(unwrap_url(typed), Target(url.href, target.folder))


def read_list(typed: str) -> SiteList:
    """Reads a list of sites. It checks every line, so that a mistake stops all scans early."""
    content, path = read_input(unwrap_url(typed)), resolve_path(unwrap_url(typed))

    @cache
    def is_on_disk(text: str) -> bool:
        found = (
            find_existing_path(text, path.parent)
            if text.isprintable() and text.strip(".")
            else None
        )
        is_page = found and found.suffix.lower() in PAGE_SUFFIXES
        return bool(found and (is_page or find_index(found)))

    listed, mistakes = SiteList([], []), []
    for sheet, row in _read_rows(content, path, is_on_disk):
        if row.skipped:
            listed.skipped.append(SkippedRow(typed, sheet, row.line, row.client, row.skipped))
            continue
        try:
            entry = parse_entry(row.target, path.parent)
            listed.entries.append(entry._replace(objective=row.objective, client=row.client))
        except Problem as problem:
            mistakes.append((sheet, row.line, problem.detail))
    if mistakes:
        (sheet, line, cause), *others = mistakes
        lines = dict.fromkeys(f"{n} of “{s}”" if s != sheet else str(n) for s, n, _ in others)
        more = f" See also {'row' if sheet else 'line'} {clip(', '.join(lines), 80)}."
        raise Unavailable(
            "bad_list", f"{_describe_location(typed, sheet, line)}: {cause}{more * bool(others)}"
        )
    if not listed.entries:
        raise Unavailable(
            "bad_list",
            f"{typed} names no site; put one address on each line, or in a column headed Website.",
        )
    return listed


def _read_rows(
    content: bytes, path: Path, is_on_disk: IsOnDisk
) -> Iterator[tuple[str | None, SiteListRow]]:
    """Yields each row with the name of its worksheet, if it has one."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_WORKBOOKS:
        raise Unavailable("bad_list", f"{path.name} cannot be read; save it as .xlsx or CSV.")
    if suffix not in _WORKBOOKS:
        is_delimited = suffix in _DELIMITED or path.name == STANDARD_STREAM
        rows = read_text_rows(decode_user_file(content), is_on_disk, is_delimited=is_delimited)
        yield from ((None, row) for row in rows)
        return
    for sheet in read_worksheets(content, path.name):
        rows = read_table_rows(sheet.records, is_on_disk)
        if sheet.is_hidden:
            rows = [row._replace(skipped="Its sheet is hidden.") for row in rows if row.target]
        yield from ((sheet.name, row) for row in rows)


def _describe_location(file: str, sheet: str | None, line: int) -> str:
    return f"Row {line} of “{sheet}” in {file}" if sheet else f"Line {line} of {file}"
