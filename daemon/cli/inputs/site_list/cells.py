"""Reads the cells of a site list, from delimited text or from an Excel workbook."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from evident.evidence.errors import Unavailable

DELIMITERS = ",;\t|"
MARKDOWN_LINK = re.compile(r"\[([^][]*)\]\(([^)\s]+)\)")
_LINK_FORMULA = re.compile(r'=\s*HYPERLINK\(\s*"([^"]+)"\s*(?:[,;]\s*"([^"]*)"\s*)?[,;)]', re.I)


class Cell(NamedTuple):
    text: str = ""
    link: str = ""


class TableLine(NamedTuple):
    line: int
    cells: list[Cell]

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else Cell()


class Worksheet(NamedTuple):
    name: str
    is_hidden: bool
    records: list[TableLine]


def read_records(text: str, delimiter: str) -> Iterator[TableLine]:
    """Yields each record that is not blank. It is strict, as a stray quote would swallow rows."""
    reader = csv.reader(
        (f"{line.rstrip(' ')}\n" for line in text.split("\n")),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if delimiter == "|" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for texts in reader:
            if "".join(texts).strip(" \t\u00a0:-") and not texts[0].startswith("```"):
                yield TableLine(line, [_parse_text_cell(text.strip()) for text in texts])
            line = reader.line_num + 1
    except csv.Error:
        raise Unavailable(
            "bad_list",
            f"Line {line} of the list has a stray quotation mark, or an enormous cell; correct it.",
        ) from None


def read_worksheets(content: bytes, name: str) -> list[Worksheet]:
    import openpyxl  # It is slow to import, and only a workbook needs it.

    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of unknown styles.
            # A formula's result and its text cannot be loaded together.
            values = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(content))
    except Exception:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise Unavailable(
            "bad_list",
            f"{name} is not an Excel workbook, or is damaged or has a password; save it again as "
            ".xlsx or CSV.",
        ) from None
    return [
        Worksheet(
            sheet.title, sheet.sheet_state != "visible", _read_worksheet(sheet, formula_sheet)
        )
        for sheet, formula_sheet in zip(values.worksheets, formulas.worksheets, strict=True)
    ]


def _parse_text_cell(text: str) -> Cell:
    if formula := _LINK_FORMULA.match(text):
        return Cell(formula[2] or formula[1], formula[1])
    if len(links := MARKDOWN_LINK.findall(text)) == 1:
        return Cell(MARKDOWN_LINK.sub(r"\1", text), links[0][1])
    return Cell(MARKDOWN_LINK.sub(r" \2 ", text).strip())


def _read_worksheet(sheet: Any, formula_sheet: Any) -> list[TableLine]:
    # `iter_rows` would create every cell up to the last formatted one, which may be a million.
    filled = {
        position: _parse_workbook_cell(sheet.cell(*position).value, cell)
        for position, cell in formula_sheet._cells.items()
        if cell.value is not None
    }
    last_row = max((row for row, _ in filled), default=0)
    for merged in sheet.merged_cells.ranges:  # Each row of a merged cell gets its value.
        for row in range(merged.min_row + 1, min(merged.max_row, last_row) + 1):
            filled[row, merged.min_col] = filled.get((merged.min_row, merged.min_col), Cell())
    rows: dict[int, list[Cell]] = {}
    for (row, column), cell in sorted(filled.items()):
        if cell.text:
            cells = rows.setdefault(row, [])
            cells += [*[Cell()] * (column - 1 - len(cells)), cell]
    return [TableLine(row, cells) for row, cells in rows.items()]


def _parse_workbook_cell(value: object, formula_cell: Any) -> Cell:
    """Returns the cell. A formula that was never calculated has no value, so its text is used."""
    source = _parse_text_cell(str(formula_cell.value).strip())
    link = (formula_cell.hyperlink and formula_cell.hyperlink.target) or source.link
    return Cell(source.text if value is None else _parse_text_cell(str(value).strip()).text, link)
