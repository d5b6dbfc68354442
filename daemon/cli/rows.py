"""The rows of a list of sites as people save one: from an editor, a spreadsheet or their notes."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from evidence.problem import Unavailable

_DELIMITERS = ",;\t|"
_TARGET_COLUMN = re.compile(
    r"(?:(?:web|site|page|home|client|company)[ _-]?){0,3}"
    r"(?:urls?|sites?|domains?|targets?|address|links?|homepage):?",
    re.IGNORECASE,
)
_OBJECTIVE_COLUMN = re.compile(r"objective|question|goal", re.IGNORECASE)
_ADDRESS = re.compile(r"\w\.[a-z]{2}|\w:\d|\./|://", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_LINK = re.compile(r"\[[^]]*\]\(([^)\s]+)\)")
_COMMENT = re.compile(r"(?:^|\s)#.*|^```.*")
_NO_ROW = re.compile(r"#(?!\d*$)|```")  # "#" and "#1" are cells, and no comments


class Row(NamedTuple):
    line: int
    target: str
    objective: str | None = None


class _Heading(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def rows_in(text: str) -> Iterator[Row]:
    lines = text.split("\n")
    headings = filter(None, (_heading(lines, delimiter) for delimiter in _DELIMITERS))
    heading = max(headings, key=lambda found: len(found.names), default=None)
    return _of_a_table(lines, heading) if heading else _of_notes(lines)


def _of_notes(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        bare = _bare(line)
        for target in _LINK.findall(bare) or re.split(r"[,;]\s+|\t|[,;]+$|,(?=https?://)", bare):
            if target.strip():
                yield Row(number, target)


def _bare(text: str) -> str:
    return _BULLET.sub("", _COMMENT.sub("", text.strip()))


def _of_a_table(lines: list[str], heading: _Heading) -> Iterator[Row]:
    def cell(column: re.Pattern[str], cells: list[str]) -> str:
        named = zip(heading.names, cells, strict=False)
        return next((cell for name, cell in named if column.fullmatch(name)), "")

    for line, cells in _records(lines, heading.delimiter):
        if line > heading.line:
            target = _LINK.sub(r"\1", _bare(cell(_TARGET_COLUMN, cells)))
            yield Row(line, target, cell(_OBJECTIVE_COLUMN, cells) or None)


def _heading(lines: list[str], delimiter: str) -> _Heading | None:
    """Titles may stand above that of a table with several columns, and addresses may not."""
    with suppress(Unavailable):  # another delimiter may suit it
        for place, (line, cells) in enumerate(_records(lines, delimiter)):
            if any(map(_ADDRESS.search, cells)):
                break
            if any(map(_TARGET_COLUMN.fullmatch, cells)) and (cells[1:] or not place):
                return _Heading(line, delimiter, cells)
    return None


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it begins on. It is strict, as a stray quote would swallow rows."""
    reader = csv.reader(
        (f"{line.rstrip(' ')}\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if delimiter == "|" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if "".join(cells).strip(" :-") and not _NO_ROW.match(cells[0]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise Unavailable(
            "bad_list",
            f"Line {line} of the list has a stray quotation mark, or an enormous cell; correct it.",
        ) from None
