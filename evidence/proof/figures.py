"""Figures: those that a reply quotes, those that a result holds, and whether they agree."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations

_NUMBER = r"\d{1,3}(?:,\d{3}){1,5}(?:\.\d{1,9})?|\d{1,15}(?:\.\d{1,9})?"
_ANY = re.compile(rf"(?<!\d)(?:{_NUMBER})")
_CONTINENTAL = re.compile(r"(?<![\d.,])(\d{1,3}(?:[. ]\d{3}){0,5})(?:,(\d{1,2}))?(?!\d)")
_UNIT = r" ?%|/100\b| ?(?:[kmgt]i?b|ms|s|seconds|percent|dollars|euros|usd|eur|gbp|[mb]illion)\b"
_COUNTED = (
    r"tests|findings|violations|pages|rows|records|users|visitors|visits|orders|customers|errors"
    r"|requests|subscribers|sign-?ups|sessions|issues|links|files|lines|entries|stars|downloads"
    r"|views|passed|packages|commits|warnings|vulnerabilities|reviews|employees|tickets|matches"
)
_QUOTED = re.compile(
    rf"(?<![\w.,/#:-])(?:[$€£¥] ?(?:{_NUMBER})(?:[kmb]\b| [mb]illion)?"
    rf"|(?:{_NUMBER})(?:{_UNIT}|k? (?:[a-z-]+ )?(?:{_COUNTED})\b)|\d{{1,3}}(?:,\d{{3}}){{1,5}}\b)"
    rf"|\b(?:score[ds]?|total|count)(?: of| is| was|:)? (?:{_NUMBER})",
    re.IGNORECASE,
)
_LOOKED_UP = re.compile(
    r"[$€£¥]|\b(?:your|their|our|I|we|there|current\w*|now|today|last|found|shows?|according"
    r"|site|page|score\w*|coverage|took|was|were|had)\b",
    re.IGNORECASE,
)
_NOT_MEASURED = re.compile(
    r"\b(?:typical\w*|usually|generally|often|rule of thumb|benchmarks?|estimat\w+|guess|e\.g|say"
    r"|for example|such as|aim|target|requires?|at least|up to|takes?|most|common\w*|industry"
    r"|defaults?|limit|maximum|minimum|ideal\w*|good|reasonable)\b",
    re.IGNORECASE,
)
_IS_ROUGH = re.compile(r"(?:about|around|roughly|nearly|almost|over|under|approx\w*|~) ?$", re.I)
# A share as a percentage, cents, and larger units of time and size.
_SCALES = (1, 100, 1e-2, 1e3, 1e-3, 1e-6, 1e-9, 2**-10, 2**-20, 2**-30)
_MOST_OPERANDS = 12


def quoted_figures(text: str) -> Iterator[tuple[int, str]]:
    if not _NOT_MEASURED.search(text):
        yield from ((found.start(), found[0]) for found in _QUOTED.finditer(text))


def sounds_looked_up(sentence: str) -> bool:
    """As against general knowledge, which needs no tool."""
    return bool(_LOOKED_UP.search(sentence))


def numbers_in(text: str) -> list[float]:
    """Each once. A comma may group thousands, begin decimals or part a table's columns."""
    spelled = (form for n in _ANY.findall(text) for form in (n.replace(",", ""), *n.split(",")))
    continental = (
        f"{re.sub('[. ]', '', whole)}.{part}" for whole, part in _CONTINENTAL.findall(text)
    )
    return list(dict.fromkeys(map(float, (*spelled, *continental))))


def is_supported(figure: str, clause: str, seen: Collection[float], said: Sequence[float]) -> bool:
    """It was seen, perhaps before rounding, or is one step of arithmetic from what was."""
    digits = _ANY.findall(figure)[0].replace(",", "")
    value, places = float(digits), len(digits.partition(".")[2])
    if value in seen or value == 0:
        return True
    is_rough = _IS_ROUGH.search(clause.partition(figure)[0])
    slack = max(0.5 * 10**-places, value * 0.05 if is_rough else 0)
    is_count = re.search(rf"\d (?:\S+ )?(?:{_COUNTED})$", figure) and not is_rough
    scales = _SCALES if re.search(r"[%a-zA-Z]$|\.\d", figure) and not is_count else (1,)
    operands = [number for number in said if number and number in seen][:_MOST_OPERANDS]
    candidates = (*(n * scale for n in seen for scale in scales), *_worked_out(operands, figure))
    return any(abs(candidate - value) <= slack for candidate in candidates)


def _worked_out(operands: Sequence[float], figure: str) -> Iterator[float]:
    is_share = "%" in figure or "percent" in figure
    for a, b in permutations(operands, 2):
        yield from (100 * a / b, 100 * abs(a - b) / b, a - b) if is_share else (a + b, a - b, a * b)
        if figure[0] in "$€£¥":
            yield from (a / b, 12 * (a - b), 12 * a - b)
    if figure[0] in "$€£¥":
        yield from (total for a in operands for total in (a * 12, a / 12))
    if is_share:
        yield from (100 - a for a in operands)
    yield sum(operands)
