"""Finds patterns whose time grows faster than the text that they search.

It runs each module-level pattern of `evidence` and `sandbox` over repetitive texts of two sizes.
"""

import importlib
import inspect
import pkgutil
import re
import sys
import time
import timeit
from collections.abc import Iterator
from functools import partial
from typing import Any

from evident.evidence.text.amounts import amounts_in

_UNITS = (
    *("123 ", "1 ", "1", "1,", "1.", "123,", "12-", "$1 ", "a", "A", "a ", "a.", "a-", "a@", " "),
    *("\n", ".", "-", "/", "a/", "<", "<a ", "<meta ", "[", "(", "{", '"', "?", "é", "あ"),
    *("«", "„", "「", "[a](", "*", "`", "a_", "A ", "| "),
)
_SMALL, _LARGE = 2000, 8000  # characters
_MOST_GROWTH = 10  # linear time grows 4 times, and quadratic time 16 times
_LEAST_SECONDS = 0.02  # below this, the ratio is noise


def searched_patterns() -> Iterator[tuple[str, re.Pattern[Any]]]:
    """Leaves out those that are only ever matched at one place."""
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


def seconds_for(pattern: re.Pattern[Any], unit: str, size: int) -> float:
    text = unit * (size // len(unit))
    search = partial(pattern.findall, text.encode() if isinstance(pattern.pattern, bytes) else text)
    return min(timeit.repeat(search, timer=time.process_time, repeat=2, number=1))


def main() -> int:
    began = time.process_time()
    amounts_in("123 " * 4000)
    print(f"Prices and measures in 4,000 numbers: {time.process_time() - began:.3f} s of CPU")
    patterns, slow = list(searched_patterns()), 0
    for name, pattern in patterns:
        for unit in _UNITS:
            small, large = (seconds_for(pattern, unit, size) for size in (_SMALL, _LARGE))
            if large > max(_LEAST_SECONDS, _MOST_GROWTH * small):
                print(f"{name} on {unit!r}: {small:.3f} s, then {large:.3f} s")
                slow += 1
                break
    print(f"{slow} of {len(patterns)} patterns grow faster than their text")
    return int(bool(slow))


if __name__ == "__main__":
    sys.exit(main())
