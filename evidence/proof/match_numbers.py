"""Finds the figures in a reply and in tool results, and decides whether they agree."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from evident.evidence.proof.reply.word_patterns import either

_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d{1,9})?|\d{1,15}(?:\.\d{1,9})?)"
_ANY = re.compile(rf"(?<!\d){_NUMBER}")
_CONTINENTAL = re.compile(r"(?<![\d.,])(\d{1,3}(?:[. ]\d{3}){0,5})(?:,(\d{1,2}))?(?!\d)")
_TIME = either("ms s secs? seconds milliseconds")
_UNIT = either(f"[kmgt]i?b {_TIME} percent dollars euros pounds usd eur gbp [mb]illion rps fps")
_COUNTED = either(
    "tests specs findings violations pages rows records users visitors visits orders customers "
    "errors requests subscribers sign-?ups sessions issues links files lines entries stars "
    "downloads views passed packages commits warnings vulnerabilities reviews employees tickets "
    "matches images products contacts posts followers clicks items accounts dependencies"
)
_AFTER_A_COUNT = either("have had are were lack of_th(?:em|ose|ese)")
_A_STATUS = r"(?:30[1278]|40[0134]|410|429|50[0234]) (?:errors|pages|links|redirects|responses)"
_HAS = either("has have had are were found counted contains holds lists shows returned")
_NOT_COUNTED = either("days weeks months years hours minutes characters pixels words options ways")
_QUOTED = re.compile(
    rf"(?<![\w.,/#:-])(?!{_A_STATUS})(?:[$€£¥] ?{_NUMBER}(?:[kmb]\b| [mb]illion)?"
    rf"|{_NUMBER}(?: ?%(?! (?:sure|certain|confident))|/100\b| out of (?:5|10|100)\b| ?{_UNIT}\b"
    r"|:1\b|[x×] (?:faster|slower|smaller|speed)"
    rf"|k? (?:[a-z-]+ ){{0,2}}?{_COUNTED}\b(?<!\bin files))|(?<![\w] )\d{{2,9}} {_AFTER_A_COUNT}\b"
    r"|\d{1,3}(?:,\d{3}){1,5}\b)"
    rf"|\b(?:score[ds]?|total|count|rating|rated)(?: of| is| was| is now|:)? {_NUMBER}"
    rf"|\b(?:score|total|count|rating) (?:\w+ ){{1,2}}to {_NUMBER}"
    rf"|\btook (?:about |around )?{_NUMBER} (?:minutes|hours)"
    rf"|\b{_HAS} \d{{2,9}} (?:[a-z-]+ )?(?!{_NOT_COUNTED}|{_UNIT}\b)[a-z]{{3,}}s\b",
    re.IGNORECASE,
)
_LOOKED_UP = re.compile(
    r"[$€£¥]|\b(?:your|their|our|I|we|there|current\w*|now|today|last|found|shows?|according"
    r"|site|page|score\w*|coverage|took|was|were|had)\b",
    re.IGNORECASE,
)
_NOT_MEASURED = re.compile(
    r"\b(?:typical\w*|usually|generally|often|rule of thumb|estimat\w+|guess|e\.g|say|for example"
    r"|such as|aim|target|requires?|at least|(?<!score is )(?<!went )up to|most (?!of)|common\w*"
    r"|(?:it|this|that) takes(?! (?:\S+ ){1,3}off)"
    r"|industry|defaults?|limit|maximum|minimum|ideal\w*|(?:is|as|a) good|reasonable|threshold"
    r"|wcag|guidelines?|recommend\w*|standard|tends? to|studies|anything (?:over|under|above|below)"
    r"|would|could|might)\b|^\W{0,6}(?:set|use|try|keep|charge) ",
    re.IGNORECASE,
)
_IS_ROUGH = re.compile(
    r"\b(?:about|around|roughly|nearly|almost|over|under|than|approx\w*)\b|~", re.I
)
_SPELLED = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Unit conversions: a fraction as a percentage, cents, and larger units of size.
_SCALES = (1, 100, 1e-2, 1e3, 1e-3, 1e-6, 1e-9, 2**-10, 2**-20, 2**-30)
_TIME_SCALES = (1, 1e3, 1e-3, 60, 1 / 60, 1 / 3600)
_MOST_OPERANDS = 12
# An agent can count this many items by reading, and can combine this many figures of a result
# without quoting them.
_FEW = 5
_CURRENCIES = "$€£¥"


def find_quoted_figures(text: str) -> Iterator[tuple[int, str]]:
    """Yields the position and text of each figure that is stated as a measurement."""
    if not _NOT_MEASURED.search(text):
        yield from ((found.start(), found[0]) for found in _QUOTED.finditer(text))


def sounds_looked_up(sentence: str) -> bool:
    """Tells whether a figure seems to be looked up. General knowledge needs no tool call."""
    return bool(_LOOKED_UP.search(sentence))


def find_numbers(text: str) -> list[float]:
    """Returns each number in the text once, under every reading of its commas.

    A comma may group thousands, begin the decimals, or separate a table's columns.
    """
    spelled = (form for n in _ANY.findall(text) for form in (n.replace(",", ""), *n.split(",")))
    continental = (
        f"{re.sub('[. ]', '', whole)}.{part}" for whole, part in _CONTINENTAL.findall(text)
    )
    return list(dict.fromkeys(map(float, (*spelled, *continental))))


class SessionFigures:
    """The figures in a session's tool calls, which a reply may quote or calculate with.

    A figure that was derived from them can be an operand for a later one.
    """

    def __init__(
        self, reply: str, figures_by_call: Sequence[Sequence[float]], *, may_count_items: bool
    ) -> None:
        self._seen = {figure for figures in figures_by_call for figure in figures}
        self._in_reply = [float(number.replace(",", "")) for number in _ANY.findall(reply)]
        self._derived: list[float] = []
        short = (
            {figure for figure in figures if figure > 2 or figure % 1}
            for figures in figures_by_call
        )
        self._short_results = [list(figures) for figures in short if len(figures) <= _FEW][-_FEW:]
        self._may_count_items = may_count_items

    def supports(self, figure: str, clause: str) -> bool:
        """Tells whether a call had the figure, or it follows by rounding or one calculation."""
        digits = _ANY.findall(figure)[0].replace(",", "")
        value, places = float(digits), len(digits.partition(".")[2])
        is_count = bool(re.search(rf"\d (?:\S+ ){{0,2}}{_COUNTED}$", figure))
        if (
            value in self._seen
            or value == 0
            or (is_count and self._may_count_items and value <= _FEW)
        ):
            return True
        is_rough = _IS_ROUGH.search(clause.partition(figure)[0][-15:] + figure)
        tolerance = max(0.5 * 10**-places, value * 0.05 if is_rough else 0)
        scales = (1,) if is_count and not is_rough else _list_scales(figure)
        near = (
            *(number * scale for number in self._seen for scale in scales),
            *_derive_values(self._list_operands(value, clause), figure),
            *(
                n
                for few in self._short_results
                if len(few) <= 2
                for n in _derive_values(few, figure)
            ),
        )
        exact = (n for few in self._short_results for n in _derive_values(few, figure))
        if is_supported := _is_near_any(near, value, tolerance) or _is_near_any(exact, value, 1e-6):
            self._derived.append(value)
        return is_supported

    def _list_operands(self, value: float, clause: str) -> list[float]:
        """Returns the numbers that the figure may have been calculated from.

        A small multiplier, as in "five seats", is the writer's own choice and needs no evidence.
        """
        words = re.findall(r"\w+(?:[.,]\d+)*", clause.lower())
        chosen = [n for n, word in enumerate(_SPELLED, 2) if word in words or str(n) in words]
        seen = [n for n in dict.fromkeys(self._in_reply) if n and n in self._seen]
        operands = (*seen[:_MOST_OPERANDS], *self._derived[-_FEW:], *chosen[:2])
        return [number for number in dict.fromkeys(operands) if number != value]


def _list_scales(figure: str) -> Sequence[float]:
    if re.search(rf"\d ?(?:{_TIME}|minutes|hours)$", figure):
        return _TIME_SCALES
    return _SCALES if re.search(r"[%a-zA-Z]$|\.\d", figure) else (1,)


def _is_near_any(candidates: Iterable[float], value: float, tolerance: float) -> bool:
    return any(abs(candidate - value) <= tolerance for candidate in candidates)


def _derive_values(operands: Sequence[float], figure: str) -> Iterator[float]:
    """Yields the results of the calculations that are usual for this kind of figure."""
    is_share, is_money = "%" in figure or "percent" in figure, figure[0] in _CURRENCIES
    for a, b in permutations(operands, 2):
        yield from (100 * a / b, 100 * abs(a - b) / b, a - b) if is_share else (a + b, a - b, a * b)
        if is_money:
            yield from (
                a / b,
                12 * (a - b),
                12 * a - b,
                *(a * p / 100 for p in (b, 100 - b, 100 + b)),
            )
        elif is_share and a < b:
            yield 100 * (12 * a - b) / (12 * a)  # The saving from paying yearly.
        elif re.search(r"\d[x×]", figure):
            yield a / b
    if is_money:
        yield from (total for a in operands for total in (a * 12, a / 12))
    if is_share:
        yield from (100 - a for a in operands)
    yield sum(operands)
