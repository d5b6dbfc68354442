"""Finds a phrase in a page's text, as whole words and whole amounts."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from evident.evidence.text.normalize import as_read, find_text_offsets, fold

_PIECE = re.compile(r"\d+(?:[.,]\d+)*|[a-z]+|\S")
_NUMBER_ENDS = r"(?![.,]?\d| \d{3}\b|(?:k|m|bn)\b)"
_SIGNS = "$€£¥₹₩₽₺₪฿₫₱₦"
_STARTS_WITH_MONEY = re.compile(rf"[{_SIGNS}] ?\d+(?:[.,]\d+)*|\d[\d., ]*[{_SIGNS}]")
# A minus sign or a country's letters just before an amount make it a different amount.
# A dash that follows a word or a number joins a range or a label, and is not a minus sign.
# A true minus sign also counts with a space after it. Normalizing would turn it into a dash, so it
# is first replaced by a code point that Unicode reserves for a program's own use.
_TRUE_MINUS = "\ufdd0"
_MINUS = re.compile(rf"(?<![\w%)])(?:-|{_TRUE_MINUS} ?)\Z")
_COUNTRY = re.compile(
    r"(?<![a-z])(?:[a-z]{1,2}|[a-z]{2}d|mxn?|ars|clp|cop|(?:cad?|aud?|nzd?|hkd?|sgd|mxn) )\Z"
)
_OTHER_DOLLAR = re.compile(r" ?(?:cad|aud|nzd|hkd|sgd|mxn)\b", re.IGNORECASE)


def compile_phrase(phrase: str) -> re.Pattern[str]:
    """Returns a pattern for folded text that matches whole words and numbers, however spaced."""
    text = fold(phrase)
    before = after = ""
    if text[:1].isdigit():
        before = r"(?<!\d)(?<!\d[.,])"
    elif re.match("[a-z]", text):
        before = "(?<![a-z])"
    if text[-1:].isdigit():
        after = _NUMBER_ENDS
    elif re.search("[a-z]$", text):
        after = "(?![a-z])"
    pieces = r"\s*".join(map(re.escape, _PIECE.findall(text)))
    return re.compile(before + re.sub(r"(?<=\d)\\s\*(?=\d)", r"\\s+", pieces) + after)


def find_phrase(phrase: str, texts: Sequence[str], *, same_amount: bool = False) -> Iterator[range]:
    """Yields, for each occurrence of the phrase, the indexes of the texts that it spans.

    With `same_amount`, "$24" is not found in "CA$24", "$24 CAD" or "-$24".
    """
    folded = [fold(_mark_minus(text)) for text in texts]
    whole, ends = "\n".join(folded), list(accumulate(len(text) + 1 for text in folded))
    for found in compile_phrase(phrase).finditer(whole.replace(_TRUE_MINUS, "-")):
        if found[0] and not (same_amount and _is_another_amount(whole, *found.span())):
            yield range(bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1) + 1)


def contains_exact_text(wanted: str, texts: Sequence[str]) -> bool:
    """Returns whether the texts contain `wanted` in the same case, and not as another amount.

    Amounts are compared as `find_phrase` compares them with `same_amount`. Unlike a phrase,
    `wanted` may begin or end inside a word.
    """
    wanted = as_read(wanted)
    whole = "\n".join(filter(None, (as_read(_mark_minus(text)) for text in texts)))
    starts = find_text_offsets(wanted, whole.replace(_TRUE_MINUS, "-").replace("\n", " "))
    return any(not _is_another_amount(whole, start, start + len(wanted)) for start in starts)


def _mark_minus(text: str) -> str:
    return text.replace("\u2212", _TRUE_MINUS)


def _is_another_amount(text: str, start: int, end: int) -> bool:
    """Returns whether the text around an amount of money at `start` makes it a different amount.

    `end` is where the phrase that was looked for ends.
    """
    if not (amount := _STARTS_WITH_MONEY.match(text, start, start + 40)):
        return False
    if text[start] == "$" and amount.end() == end and _OTHER_DOLLAR.match(text, end):
        return True
    before = text[max(0, start - 8) : start].lower()
    return bool(_MINUS.search(before) or (text[start] in "$¥" and _COUNTRY.search(before)))
