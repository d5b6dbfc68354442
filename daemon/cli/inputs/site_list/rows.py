"""Finds the rows of a site list, which may be a table or free-form notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from evident.daemon.cli.inputs.site_list.cells import (
    DELIMITERS,
    MARKDOWN_LINK,
    TableLine,
    read_records,
)
from evident.daemon.cli.inputs.site_list.columns import (
    Columns,
    IsOnDisk,
    find_sites,
    identify_columns,
    is_address,
    is_heading,
    is_later_heading,
    rank_heading,
)
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import clip, to_one_line

_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_COMMENT = re.compile(r"(?:^|\s)#.*|^```.*")
_COMMENTED_OUT = re.compile(r"#+ (?!\d)")  # "#1 Dental" and "#C-104" are names, not comments.
_FULL_URL = re.compile(r"://|:\d|/.")


class SiteListRow(NamedTuple):
    line: int
    target: str
    objective: str | None = None
    client: str | None = None
    skipped: str = ""  # It says why the row has no target.


def read_text_rows(text: str, is_on_disk: IsOnDisk, *, is_delimited: bool) -> list[SiteListRow]:
    """Reads a table if there is one. Only a file that `is_delimited` may lack a heading."""
    parses, mistakes = [], []
    for delimiter in DELIMITERS:
        try:
            parses.append(list(read_records(text, delimiter)))
        except Unavailable as mistake:  # Another delimiter may work.
            mistakes += [mistake] * (delimiter in text)
    widths = [len(h.cells) if (h := _find_heading(each, is_on_disk)) else 0 for each in parses]
    if max(widths, default=0) > 1:
        return read_table_rows(parses[widths.index(max(widths))], is_on_disk)
    parses.sort(key=lambda each: sum(len(record.cells) for record in each))
    is_table = is_delimited or any(widths)
    site_rows = sum(map(_has_name_and_site, parses[-1])) if parses and is_table else 0
    if site_rows and (2 * site_rows >= len(parses[-1]) or not mistakes):
        return read_table_rows(parses[-1], is_on_disk)
    if is_table and mistakes:
        raise mistakes[0]
    return read_table_rows(parses[0], is_on_disk) if any(widths) else list(_read_notes(text))


def read_table_rows(records: Sequence[TableLine], is_on_disk: IsOnDisk) -> list[SiteListRow]:
    """Returns a row for each record below the heading, with a target or a reason to skip it."""
    heading = _find_heading(records, is_on_disk)
    first = records.index(heading) if heading else 0
    later = [n for n in range(first + 1, len(records)) if is_later_heading(records[n])]
    bounds = [first, *later, len(records)]
    rows = [
        _skip_row(record, None, "It is above the table's heading.")
        for record in records[:first]
        if any(is_address(cell.text) for cell in record.cells)
    ]
    if not heading:
        del bounds[0]
        rows += _read_rows_under(None, records[: bounds[0]], is_on_disk)
    for start, end in pairwise(bounds):
        rows += _read_rows_under(records[start], records[start + 1 : end], is_on_disk)
    return rows


def _find_heading(records: Sequence[TableLine], is_on_disk: IsOnDisk) -> TableLine | None:
    """Returns the likeliest heading above the first site. There may be titles above it."""
    candidates: list[TableLine] = []
    site_columns: set[int] = set()  # These have held an address so far.
    for record in records:
        # Below a row with a site, "No site yet" is another row, not a heading.
        is_blank_row = site_columns and not any(record.cell(n).text for n in site_columns)
        if is_heading(record) and not (is_blank_row and len(record.cells) > 1):
            candidates.append(record)
            continue
        first, is_row = record.cells[0].text, any(_is_row_of(each, record) for each in candidates)
        if is_row or is_address(first) or is_on_disk(first):
            break
        site_columns.update(n for n, cell in enumerate(record.cells) if is_address(cell.text))
    return max(candidates, key=rank_heading, default=None)


def _is_row_of(heading: TableLine, record: TableLine) -> bool:
    """Tells whether the record has an address under this heading.

    A title such as "Website review" may be followed by a note with an address in another column.
    """
    columns = (n for n, cell in enumerate(heading.cells) if cell.text)
    return any(is_address(record.cell(n).text) or record.cell(n).link for n in columns)


def _has_name_and_site(record: TableLine) -> bool:
    kinds = {is_address(cell.text) for cell in record.cells if cell.text}
    return len(kinds) == 2 and not record.cells[0].text.startswith("# ")


def _read_rows_under(
    heading: TableLine | None, body: Sequence[TableLine], is_on_disk: IsOnDisk
) -> Iterator[SiteListRow]:
    if heading and len(heading.cells) == 1:  # It may be a title that spans the columns.
        width = max((len(record.cells) for record in body), default=1)
        heading = TableLine(heading.line, [heading.cell(n) for n in range(width)])
    columns = identify_columns(heading, body, is_on_disk)
    for typed in body:
        record = _rejoin_question(typed, heading, columns)
        candidates = (find_sites(record.cell(n), is_on_disk) for n in columns.sites)
        # A full URL wins over a bare domain, and `max` keeps the first of equals.
        sites = max(
            filter(None, candidates), key=lambda s: bool(_FULL_URL.search(s[0])), default=[]
        )
        client = None if columns.client is None else to_one_line(record.cell(columns.client).text)
        is_comment = _COMMENTED_OUT.match(record.cells[0].text)
        if is_comment and not any(cell.text for cell in record.cells[1:]):
            continue
        if is_comment:
            yield _skip_row(record, client, "It is commented out.")
        elif heading and any(is_address(c.text) for c in record.cells[len(heading.cells) :]):
            raise Unavailable(
                "bad_list",
                f"Line {record.line} of the list has a site beyond its last heading; add a "
                "heading, or put quotation marks around any cell that holds a comma.",
            )
        elif sites:
            for question in _list_questions(record, columns) or [None]:
                yield from (
                    SiteListRow(record.line, site, question, client or None) for site in sites
                )
        else:
            text = next(filter(None, (record.cell(n).text for n in columns.sites)), "")
            cause = f"“{clip(to_one_line(text), 60)}” is not a site." if text else "It has no site."
            yield _skip_row(record, client, cause)


def _rejoin_question(record: TableLine, heading: TableLine | None, columns: Columns) -> TableLine:
    """Rejoins a question in the last column that had no quotes, and so was split at its commas."""
    if not heading or (last := len(heading.cells) - 1) not in columns.questions:
        return record
    pieces = [cell.text for cell in record.cells[last:] if cell.text]
    if not pieces[1:] or any(map(is_address, pieces)):
        return record
    question = record.cells[last]._replace(text=", ".join(pieces))
    return TableLine(record.line, [*record.cells[:last], question])


def _list_questions(record: TableLine, columns: Columns) -> list[str | None]:
    """Returns the row's questions. A cell is split at bullets, and after a line's question mark."""
    cells = (record.cell(n).text for n in columns.questions)
    pieces = (p for text in cells for p in re.split(r"(?<=[?？]) *\n|\n(?=[-*•] |\d+[.)] )", text))
    questions = (_BULLET.sub("", to_one_line(piece)) for piece in pieces)
    return [question for question in questions if question.lower() not in ("", "-", "n/a")]


def _skip_row(record: TableLine, client: str | None, reason: str) -> SiteListRow:
    first = next((cell.text for cell in record.cells if cell.text), "")
    return SiteListRow(
        record.line, "", client=client or clip(to_one_line(first), 60), skipped=reason
    )


def _read_notes(text: str) -> Iterator[SiteListRow]:
    for number, line in enumerate(text.split("\n"), 1):
        bare = _BULLET.sub("", _COMMENT.sub("", line.strip()))
        if links := MARKDOWN_LINK.findall(bare):
            for name, target in links:
                yield SiteListRow(number, target, client=None if is_address(name) else name or None)
        else:
            targets = re.split(r"[,;]\s+|\t|[,;]+$|,(?=https?://)", bare)
            yield from (SiteListRow(number, target) for target in targets if target.strip())
