"""Fitting a page into a step: which elements and controls are kept, and which must be pictured."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq

from evident.evidence.capture.step import Control, Element
from evident.evidence.search.query import Objective
from evident.evidence.search.scoring import Passages, rank_controls
from evident.evidence.text.normalize import as_read, find_text

MAX_ELEMENTS = 4000
MAX_TEXT = 250_000
MAX_ELEMENT_TEXT = 20_000
MAX_SOURCE_TEXT = 1_000_000
MAX_CONTROLS = 80
_BEST_PASSAGES = 3
_NEIGHBOURS = 12


def find_focus_elements(
    elements: Sequence[Element], objective: Objective, expected: Iterable[str]
) -> list[int]:
    """Returns the elements that the assertions and the objective are about, best first."""
    best = Passages.of_elements(objective, elements).find_best(_BEST_PASSAGES)
    return list(dict.fromkeys([*find_expected(elements, expected), *best]))


def find_expected(elements: Sequence[Element], expected: Iterable[str]) -> list[int]:
    """Returns the first element that has each of these texts."""
    wanted = [as_read(text) for text in expected]
    read = [as_read(element.shown) for element in elements] if wanted else []
    return list(dict.fromkeys(index for text in wanted for index in _locate_text(text, read)))


def _locate_text(text: str, read: Sequence[str]) -> list[int]:
    """Returns the first element that contains `text`, or the first of several that it spans."""
    whole = next((i for i, element in enumerate(read) if find_text(text, element) >= 0), None)
    if whole is not None:
        return [whole]
    start = " ".join(read).find(text)
    for index, element in enumerate(read if start >= 0 else ()):
        if (start := start - len(element) - 1) < 0:
            return [index]
    return []


def select_elements(elements: Sequence[Element], focused: Sequence[int]) -> list[int]:
    """Returns the elements to keep: those in focus, their neighbours, then the page's start."""
    around = [
        near
        for index in focused
        for near in (index, *range(max(0, index - _NEIGHBOURS), index + _NEIGHBOURS))
        if near < len(elements)
    ]
    kept: set[int] = set()
    room = MAX_TEXT
    for index in dict.fromkeys([*focused, *around, *range(len(elements))]):
        room -= min(len(elements[index].text), MAX_ELEMENT_TEXT) + 1
        if room < 0 or len(kept) == MAX_ELEMENTS:
            break
        kept.add(index)
    return sorted(kept)


def select_controls(controls: Sequence[Control], objective: Objective) -> list[Control]:
    """Returns at most `MAX_CONTROLS` controls in page order, preferring relevant ones."""
    if len(controls) <= MAX_CONTROLS:
        return list(controls)
    scores = rank_controls(objective, controls)
    order = sorted(
        range(len(controls)),
        key=lambda i: (-scores[i], not controls[i].hint, controls[i].landmark != "main"),
    )
    return [controls[index] for index in sorted(order[:MAX_CONTROLS])]


def compute_identities(elements: Iterable[Element]) -> list[str]:
    """Returns a hash for each element that identifies its position in the page.

    The position is the headings above it, its role, and its number among the elements with that
    role there. Wrappers, class names and changes in other sections do not affect it.
    """
    headings: list[Element] = []
    seen: Counter[str] = Counter()
    section, names = "", []
    for element in elements:
        if element.role == "heading":
            headings = [*(above for above in headings if above.level < element.level), element]
            path = "\n".join(as_read(heading.text) for heading in headings)
            seen[path] += 1
            section = f"{path}\n{seen[path]}"
        position = f"{section if element.is_own else ''}\n{element.landmark}\n{element.role}"
        seen[position] += 1
        names.append(hashlib.sha256(f"{position}\n{seen[position]}".encode()).hexdigest()[:16])
    return names


def find_newly_shown(earlier: Sequence[str], now: Sequence[str]) -> list[int]:
    """Returns the indexes of the texts in `now` that were not in `earlier`.

    Repeats are counted, because a price may be new in one place and old in another.
    """
    same_start = sum(1 for _ in takewhile(bool, map(eq, earlier, now)))
    earlier, now = earlier[same_start:], now[same_start:]
    same_end = sum(1 for _ in takewhile(bool, map(eq, reversed(earlier), reversed(now))))
    spare = Counter(earlier[: len(earlier) - same_end])
    shown = []
    for index, text in enumerate(now[: len(now) - same_end], start=same_start):
        spare[text] -= 1
        if spare[text] < 0:
            shown.append(index)
    return shown
