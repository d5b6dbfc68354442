"""Escapes untrusted text so that Markdown viewers and spreadsheets treat it as plain text."""

import re

from evident.evidence.text.normalize import clip, to_one_line

# Issue trackers turn addresses, @names and #numbers into links even when they are escaped with a
# backslash. They never do so inside a code span.
_ACTIVE_WORD = re.compile(
    r"[\\`*_\[\]<>|~@#{}]|&[\w#]|//|\w\.[^\W\d]{2}|www\.|:[\w+-]+:|mailto:|GH-\d|[^(“\"']\$|^\$$",
    re.IGNORECASE,
)
COMMAND = re.compile(r"(?<!\S)`([^`]+)`(?=[,.;]?(?!\S))")
_WORD = re.compile(r"(?:<\w[^<>]*>|\S)+")  # A tag with its attributes counts as one word.
_COMMAND_OR_WORD = re.compile(rf"{COMMAND.pattern}[,.;]?|{_WORD.pattern}")
_AFTER_A_WORD = ",.;:!?”"
_OPENS_A_BLOCK = re.compile(r"\d+[.)]|[-+=:]+")
# Where the list separator is a semicolon, Excel starts a cell after each one, quoted or not.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"\u200b-\u200f\ufeff]*[-=+@－＝＋＠])")
_LONGEST_CELL = 32_000  # Excel's limit is 32,767 characters.


def markdown_code(text: str) -> str:
    """Returns one code span, which keeps a quote or a selector exact so that it can be searched."""
    if not (text := to_one_line(text)):
        return ""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def markdown_text(text: str) -> str:
    """Returns one line of prose, with every word that could act as markup in a code span."""
    words = _WORD.findall(to_one_line(text))
    return " ".join(_escape_word(word, is_first=not index) for index, word in enumerate(words))


def markdown_advice(text: str) -> str:
    """Works like `markdown_text`, but keeps the `commands` in Evident's own sentences whole."""
    words = (found[0] for found in _COMMAND_OR_WORD.finditer(to_one_line(text)))
    return " ".join(
        word if COMMAND.fullmatch(word.rstrip(",.;")) else _escape_word(word, is_first=not index)
        for index, word in enumerate(words)
    )


def _escape_word(word: str, *, is_first: bool) -> str:
    if is_first and _OPENS_A_BLOCK.fullmatch(word):
        return markdown_code(word)
    if not _ACTIVE_WORD.search(word):
        return word
    closing = _AFTER_A_WORD if "(" in word else f"{_AFTER_A_WORD})"
    before, code, after = word.partition(word.lstrip("“").rstrip(closing))
    return f"{before}{markdown_code(code)}{after}"


def csv_cell(text: str) -> str:
    """Puts an apostrophe before anything that a spreadsheet would evaluate as a formula."""
    return clip(_FORMULA.sub("'", to_one_line(text)), _LONGEST_CELL)
