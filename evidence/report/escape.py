"""Other people's text, written so that Markdown and spreadsheets take it for text alone."""

import re

from evident.evidence.text.normalize import clip, one_line

# Trackers link addresses, @names and #numbers even when they are escaped, and never within code.
_ACTIVE_WORD = re.compile(
    r"[\\`*_\[\]<>|~@#{}]|&[\w#]|//|\w\.[^\W\d]{2}|www\.|:[\w+-]+:|mailto:|GH-\d|[^(“\"']\$|^\$$",
    re.IGNORECASE,
)
COMMAND = re.compile(r"(?<!\S)`([^`]+)`(?=[,.;]?(?!\S))")
_WORD = re.compile(r"(?:<\w[^<>]*>|\S)+")  # a tag is one, with its attributes
_COMMAND_OR_WORD = re.compile(rf"{COMMAND.pattern}[,.;]?|{_WORD.pattern}")
_AFTER_A_WORD = ",.;:!?”"
_OPENS_A_BLOCK = re.compile(r"\d+[.)]|[-+=:]+")
# Where the list separator is a semicolon, Excel starts a cell after each one, quoted or not.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"\u200b-\u200f\ufeff]*[-=+@－＝＋＠])")
_LONGEST_CELL = 32_000  # Excel holds 32,767 characters


def markdown_code(text: str) -> str:
    """One code span, which keeps a quote or a selector as it is, to be searched for."""
    if not (text := one_line(text)):
        return ""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def markdown_text(text: str) -> str:
    """One line of prose, in which any word that could act as markup is set as code."""
    words = _WORD.findall(one_line(text))
    return " ".join(_inert(word, is_first=not place) for place, word in enumerate(words))


def markdown_advice(text: str) -> str:
    """The same for Evident's own sentences, whose `commands` are code spans already."""
    words = (found[0] for found in _COMMAND_OR_WORD.finditer(one_line(text)))
    return " ".join(
        word if COMMAND.fullmatch(word.rstrip(",.;")) else _inert(word, is_first=not place)
        for place, word in enumerate(words)
    )


def _inert(word: str, *, is_first: bool) -> str:
    if is_first and _OPENS_A_BLOCK.fullmatch(word):
        return markdown_code(word)
    if not _ACTIVE_WORD.search(word):
        return word
    before, code, after = word.partition(word.lstrip("“").rstrip(_AFTER_A_WORD))
    return f"{before}{markdown_code(code)}{after}"


def cell(text: str) -> str:
    """An apostrophe goes before whatever a spreadsheet would calculate."""
    return clip(_FORMULA.sub("'", one_line(text)), _LONGEST_CELL)
