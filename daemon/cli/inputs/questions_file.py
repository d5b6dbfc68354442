"""Reads buyers' questions from a file: one to a line, or a spreadsheet's column of them."""

import re
from collections.abc import Sequence

from evident.daemon.cli.inputs.paths import STANDARD_STREAM, read_input
from evident.daemon.cli.inputs.site_list.cells import (
    DELIMITERS,
    TableLine,
    read_records,
    read_worksheets,
)
from evident.evidence.errors import Unavailable
from evident.evidence.questions.records import LONGEST_QUESTION
from evident.evidence.text.normalize import decode_user_file, fold, to_one_line

_LARGEST_FILE = 1024 * 1024
_HEADER = re.compile(r"(?:buyer'?s?'? )?(?:questions?|prompts?|query|queries):?")
_LIST_MARK = re.compile(r"(?:[-*•–]|\d{1,3}[.)]|Q\d*[:.])\s+(?:\[[ x]\]\s+)?")
_QUOTED = re.compile(r'["“](.*)["”][,;]*')


def read_questions(typed: str) -> list[str]:
    name = "Standard input" if typed == STANDARD_STREAM else typed
    try:
        content = read_input(typed, _LARGEST_FILE + 1)
    except OSError:
        detail = f"{name} is not a file that can be read; give its path."
        raise _bad_file(detail) from None
    if len(content) > _LARGEST_FILE:
        raise _bad_file(f"{name} is over 1 MB; write one question on each line.")
    is_workbook = typed.lower().endswith(".xlsx")
    lines = _read_workbook(content, name) if is_workbook else _read_text(content, name)
    cleaned = {number: _clean(line) for number, line in lines}
    questions = {n: text for n, text in cleaned.items() if any(map(str.isalpha, text))}
    if not questions:
        raise _bad_file(f"{name} has no questions; write one on each line.")
    for number, text in questions.items():
        if len(text) > LONGEST_QUESTION:
            raise _bad_file(
                f"Line {number} of {name} is over {LONGEST_QUESTION} characters; write one "
                "question on each line."
            )
    return list(questions.values())


def _read_text(content: bytes, name: str) -> list[tuple[int, str]]:
    text = decode_user_file(content)
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise _bad_file(f"{name} is not plain text; save it as .txt, .csv or .xlsx.")
    first = text.lstrip().partition("\n")[0]
    for delimiter in DELIMITERS:
        if delimiter in first and any(
            _is_header(cell.strip(' "')) for cell in first.split(delimiter)
        ):
            return _read_column(list(read_records(text, delimiter)))
    if name.lower().endswith(".csv") and (rows := _read_table_without_header(text)):
        return _read_column(rows)
    lines = enumerate(map(str.strip, text.split("\n")), start=1)
    return [(number, line) for number, line in lines if not line.startswith(("#", "```"))]


def _read_table_without_header(text: str) -> list[TableLine]:
    """Returns no rows if the commas only punctuate sentences. Column names are left out."""
    for delimiter in DELIMITERS:
        rows = [row for row in read_records(text, delimiter) if row.cells]
        is_table = len(rows) > 1 and {len(row.cells) for row in rows} == {len(rows[0].cells)} != {1}
        if is_table and f"{delimiter} " not in text.lstrip().partition("\n")[0]:
            return rows if any(" " in cell.text for cell in rows[0].cells) else rows[1:]
    return []


def _read_workbook(content: bytes, name: str) -> list[tuple[int, str]]:
    filled = (s.records for s in read_worksheets(content, name) if s.records and not s.is_hidden)
    return _read_column(next(filled, []))


def _read_column(rows: Sequence[TableLine]) -> list[tuple[int, str]]:
    """Takes the column that is headed "Question" or "Prompt", or else each row's longest cell."""
    texts = [(row.line, [cell.text for cell in row.cells]) for row in rows]
    headed = [at for _, cells in texts[:1] for at, cell in enumerate(cells) if _is_header(cell)]
    return [
        (number, "".join(cells[headed[0] :][:1]) if headed else max(cells, key=len, default=""))
        for number, cells in texts
    ]


def _clean(line: str) -> str:
    text = to_one_line(line)
    text = text[mark.end() :] if (mark := _LIST_MARK.match(text)) else text
    text = (
        quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(text)) else text.rstrip(",;")
    )
    return "" if _is_header(text) else text


def _is_header(text: str) -> bool:
    return bool(_HEADER.fullmatch(fold(text)))


def _bad_file(detail: str) -> Unavailable:
    return Unavailable("bad_questions", detail)
