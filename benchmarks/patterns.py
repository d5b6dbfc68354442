"""Finds patterns whose time grows faster than the text that they search.

It runs each module-level pattern of `evidence` and `sandbox` over repetitive texts of two sizes.
It also times the redaction of secrets and the proof checker on long repetitive texts.
"""

import importlib
import inspect
import pkgutil
import re
import sys
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from evident.evidence.proof.verdict import check_claims
from evident.evidence.text.amounts import find_amounts
from evident.evidence.text.secrets import redacted
from tests.support.proof import build_evidence, ran

_UNITS = (
    *("123 ", "1 ", "1", "1,", "1.", "123,", "12-", "$1 ", "a", "A", "a ", "a.", "a-", "a@", " "),
    *("\n", ".", "-", "/", "a/", "<", "<a ", "<meta ", "[", "(", "{", '"', "?", "é", "あ"),
    *("«", "„", "「", "[a](", "*", "`", "a_", "A ", "| "),
)
_SMALL, _LARGE = 2000, 8000  # These sizes are in characters.
_MOST_GROWTH = 10  # Linear time grows 4 times, and quadratic time 16 times.
_LEAST_SECONDS = 0.02  # Below this, the ratio is noise.
_SECRET_UNITS = (
    *("a", "token", "://a:", 'token="', "eyJ-", " -u ", "bearer ", "_key", "mysql ", "<a", "('a"),
)
_REPLY_UNITS = ("a", "a.", "tests ", "1,", "“", " ", "-", "just ", "I sent ")


def find_searched_patterns() -> Iterator[tuple[str, re.Pattern[Any]]]:
    """Yields each pattern, except those that are only ever matched at one position."""
    for package in map(importlib.import_module, ("evident.evidence", "evident.sandbox")):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if found.ispkg or found.name.endswith("__main__"):
                continue
            module = importlib.import_module(found.name)
            source = inspect.getsource(module)
            for name in re.findall(r"^(\w+)(?::.*)? = ", source, re.MULTILINE):
                methods = set(re.findall(rf"\b{name}\.(\w+)", source))
                if not methods or methods - {"match", "fullmatch"}:
                    value = getattr(module, name, None)
                    yield from ((f"{found.name}.{name}", each) for each in _patterns_in(value))


def _patterns_in(value: object) -> Iterator[re.Pattern[Any]]:
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _patterns_in(item)


def time_search(pattern: re.Pattern[Any], unit: str, size: int) -> float:
    text = unit * (size // len(unit))
    search = partial(pattern.findall, text.encode() if isinstance(pattern.pattern, bytes) else text)
    return min(timeit.repeat(search, timer=time.process_time, repeat=2, number=1))


def is_within_limit(
    name: str, read: Callable[[str], object], units: Sequence[str], size: int, limit: float
) -> bool:
    """Times `read` on a text of each repeated unit, and prints the slowest time."""
    calls = {unit: partial(read, unit * (size // len(unit))) for unit in units}
    seconds, unit = max(
        (timeit.timeit(call, timer=time.process_time, number=1), unit)
        for unit, call in calls.items()
    )
    print(f"{name}, {size:,} characters: {seconds:.2f} s of CPU on {unit!r} (limit {limit} s)")
    return seconds < limit


def check_reply(text: str) -> object:
    return check_claims(text, build_evidence(ran(text, text)))


def main() -> int:
    began = time.process_time()
    find_amounts("123 " * 4000)
    print(f"Prices and measures in 4,000 numbers: {time.process_time() - began:.3f} s of CPU")
    within_limits = [
        is_within_limit("Redacting secrets", redacted, _SECRET_UNITS, 100_000, 3),
        is_within_limit("Checking a reply", check_reply, _REPLY_UNITS, 20_000, 5),
    ]
    patterns, slow = list(find_searched_patterns()), 0
    for name, pattern in patterns:
        for unit in _UNITS:
            small, large = (time_search(pattern, unit, size) for size in (_SMALL, _LARGE))
            if large > max(_LEAST_SECONDS, _MOST_GROWTH * small):
                print(f"{name} on {unit!r}: {small:.3f} s, then {large:.3f} s")
                slow += 1
                break
    print(f"{slow} of {len(patterns)} patterns grow faster than their text")
    return int(bool(slow) or not all(within_limits))


if __name__ == "__main__":
    sys.exit(main())
