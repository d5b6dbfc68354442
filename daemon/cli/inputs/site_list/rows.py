"""The rows of a list of sites as people save one: from an editor, a spreadsheet or their notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from evident.daemon.cli.inputs.site_list.cells import (
    DELIMITERS,
    MARKDOWN_LINK,
    TableLine,
    records_in,
)
from evident.daemon.cli.inputs.site_list.columns import (
    Columns,
    IsOnDisk,
    begins_table,
    columns_of,
    heading_rank,
    is_address,
    is_heading,
    sites_in,
)
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import clip, one_line

_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_COMMENT = re.compile(r"(?:^|\s)#.*|^```.*")
_COMMENTED_OUT = re.compile(r"#+ (?!\d)")  # "#1 Dental" and "#C-104" are names
_FULL_URL = re.compile(r"://|:\d|/.")


class SiteListRow(NamedTuple):
    line: int
    target: str
    objective: str | None = None
    client: str | None = None
    skipped: str = ""  # why it has no target


def rows_in_text(text: str, is_on_disk: IsOnDisk, *, is_delimited: bool) -> list[SiteListRow]:
    """Reads a table if there is one. Only a file that `is_delimited` may lack a heading."""
    readings, mistakes = [], []
    for delimiter in DELIMITERS:
        try:
            readings.append(list(records_in(text, delimiter)))
        except Unavailable as mistake:  # another delimiter may suit it
            mistakes += [mistake] * (delimiter in text)
    widths = [len(h.cells) if (h := _find_heading(each, is_on_disk)) else 0 for each in readings]
    if max(widths, default=0) > 1:
        return rows_in_table(readings[widths.index(max(widths))], is_on_disk)
    readings.sort(key=lambda each: sum(len(record.cells) for record in each))
    is_table = is_delimited or any(widths)
    named = sum(map(_has_name_and_site, readings[-1])) if readings and is_table else 0
    if named and (2 * named >= len(readings[-1]) or not mistakes):
        return rows_in_table(readings[-1], is_on_disk)
    if is_table and mistakes:
        raise mistakes[0]
    return rows_in_table(readings[0], is_on_disk) if any(widths) else list(_read_notes(text))


def rows_in_table(records: Sequence[TableLine], is_on_disk: IsOnDisk) -> list[SiteListRow]:
    """Returns a row for each record below the heading, with a target or a reason to skip it."""
    heading = _find_heading(records, is_on_disk)
    first = records.index(heading) if heading else 0
    later = [n for n in range(first + 1, len(records)) if begins_table(records[n])]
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
    site_columns: set[int] = set()  # those that have held an address so far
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
    return max(candidates, key=heading_rank, default=None)


def _is_row_of(heading: TableLine, record: TableLine) -> bool:
    """Tells whether the record has an address under this heading.

    A title such as "Website review" may be followed by a note with an address in another column.
    """
    named = (n for n, cell in enumerate(heading.cells) if cell.text)
    return any(is_address(record.cell(n).text) or record.cell(n).link for n in named)


def _has_name_and_site(record: TableLine) -> bool:
    kinds = {is_address(cell.text) for cell in record.cells if cell.text}
    return len(kinds) == 2 and not record.cells[0].text.startswith("# ")


def _read_rows_under(
    heading: TableLine | None, body: Sequence[TableLine], is_on_disk: IsOnDisk
) -> Iterator[SiteListRow]:
    if heading and len(heading.cells) == 1:  # it may be a title, over several columns
        width = max((len(record.cells) for record in body), default=1)
        heading = TableLine(heading.line, [heading.cell(n) for n in range(width)])
    columns = columns_of(heading, body, is_on_disk)
    for typed in body:
        record = _rejoin_question(typed, heading, columns)
        named = (sites_in(record.cell(n), is_on_disk) for n in columns.sites)
        # A full URL wins over a bare domain, and `max` keeps the first of equals.
        sites = max(filter(None, named), key=lambda s: bool(_FULL_URL.search(s[0])), default=[])
        client = None if columns.client is None else one_line(record.cell(columns.client).text)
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
            said = next(filter(None, (record.cell(n).text for n in columns.sites)), "")
            cause = f"“{clip(one_line(said), 60)}” is no site." if said else "It has no site."
            yield _skip_row(record, client, cause)


def _rejoin_question(record: TableLine, heading: TableLine | None, columns: Columns) -> TableLine:
    """Rejoins a question in the last column that was split at its commas, having no quotes."""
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
    asked = (_BULLET.sub("", one_line(piece)) for piece in pieces)
    return [question for question in asked if question.lower() not in ("", "-", "n/a")]


def _skip_row(record: TableLine, client: str | None, reason: str) -> SiteListRow:
    first = next((cell.text for cell in record.cells if cell.text), "")
    return SiteListRow(record.line, "", client=client or clip(one_line(first), 60), skipped=reason)


def _read_notes(text: str) -> Iterator[SiteListRow]:
    for number, line in enumerate(text.split("\n"), 1):
        bare = _BULLET.sub("", _COMMENT.sub("", line.strip()))
        if links := MARKDOWN_LINK.findall(bare):
            for name, target in links:
                yield SiteListRow(number, target, client=None if is_address(name) else name or None)
        else:
            targets = re.split(r"[,;]\s+|\t|[,;]+$|,(?=https?://)", bare)
            yield from (SiteListRow(number, target) for target in targets if target.strip())
