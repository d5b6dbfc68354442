"""Other people's text, written so that Markdown and spreadsheets take it for text alone."""

import re

from evidence.text import clip, one_line

# Trackers link addresses, @names and #numbers even when they are escaped, and never within code.
_ACTIVE_WORD = re.compile(
    r"[\\`*_\[\]<>|~@#{}]|&[\w#]|//|\w\.[^\W\d]{2}|www\.|:[\w+-]+:|mailto:|GH-\d|[^(“\"']\$|^\$$",
    re.IGNORECASE,
)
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
    return " ".join(
        markdown_code(word)
        if _ACTIVE_WORD.search(word) or (place == 0 and _OPENS_A_BLOCK.fullmatch(word))
        else word
        for place, word in enumerate(one_line(text).split())
    )


def cell(text: str) -> str:
    """An apostrophe goes before whatever a spreadsheet would calculate."""
    return clip(_FORMULA.sub("'", one_line(text)), _LONGEST_CELL)
