"""Finds a passage of the snapshot among the elements that the browser showed.

Only letters and digits are compared, because styles change case, spacing and punctuation.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import document_key, web_url
from evident.evidence.facts.records import ContradictionSide
from evident.evidence.questions.records import Candidate
from evident.evidence.snapshot.records import LONGEST_PASSAGE
from evident.evidence.text.normalize import clip_at_word, find_exact_quote, fold, split_sentences

_LEAST_SHOWN = 0.5  # of a passage's letters
_NEARBY = 3 * LONGEST_PASSAGE  # Its other lines are looked for this far from its longest.
_MOST_TRIED = 20
_IN_A_NUMBER = re.compile(r"\d[.,]\d")


class ShownPassage(NamedTuple):
    step: int
    pieces: dict[int, str]  # the passage's part of each element, in the page's own spelling
    share: float  # of the passage that the step shows
    is_pictured: bool

    @property
    def main_element(self) -> int:
        return max(self.pieces, key=lambda index: len(self.pieces[index]))


class ShownQuote(NamedTuple):
    step: int
    element: int
    quote: str


class PassageLocator:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._texts: dict[int, _StepText] = {}
        self._showing: dict[tuple[str, int], list[int]] = {}
        for number, step in enumerate(steps):
            frames = filter(web_url, {element.frame for element in step.elements})
            for url in () if step.fault else (step.requested_url, step.url, *frames):
                numbers = self._showing.setdefault((document_key(url), step.pdf_page), [])
                numbers += [number] * (number not in numbers)

    def locate(self, candidate: Candidate) -> ShownPassage | None:
        """Returns the step that shows most of the passage, and pictures it if any does."""
        return next(iter(self._list_showings(candidate)), None)

    def find_side(self, side: ContradictionSide) -> ShownQuote | None:
        """Returns the element that shows a disputed value, with the words around it there.

        A card may show one price in one step, and another after a click.
        """
        showings = self._list_showings(Candidate(side.page, side.passage))
        return next(filter(None, (self._find_quote(side, shown) for shown in showings)), None)

    def _list_showings(self, candidate: Candidate) -> list[ShownPassage]:
        lines = candidate.passage.text.splitlines()
        wanted = [key for line in lines for s in split_sentences(line) if (key := _keep_letters(s))]
        shown = (self._read(n).find(n, wanted) for n in self._list_steps(candidate) if wanted)
        enough = (each for each in shown if each and each.share >= _LEAST_SHOWN)
        return sorted(enough, key=lambda each: (-each.share, not each.is_pictured))

    def _find_quote(self, side: ContradictionSide, shown: ShownPassage) -> ShownQuote | None:
        quote, value = _keep_letters(side.quote), _keep_letters(side.value or side.quote)
        pieces = {index: _keep_letters(piece) for index, piece in shown.pieces.items()}
        found = [
            *(index for index, piece in pieces.items() if piece == quote),
            *(index for index, piece in pieces.items() if quote in piece),
            *(index for index, piece in pieces.items() if piece in quote and value in piece),
        ]
        # A cell that is an icon has no text, so its row's name stands for it.
        if not (found := found or list(pieces) * bool(side.passage.cells)):
            return None
        text = self._steps[shown.step].elements[found[0]].text
        return ShownQuote(
            shown.step, found[0], find_exact_quote(side.quote, text) or shown.pieces[found[0]]
        )

    def is_hidden(self, candidate: Candidate) -> bool:
        """Tells whether the passage's page was rendered, and never showed it."""
        return bool(self._list_steps(candidate)) and not self.locate(candidate)

    def _list_steps(self, candidate: Candidate) -> list[int]:
        return self._showing.get((document_key(candidate.page.url), candidate.passage.pdf_page), [])

    def _read(self, number: int) -> "_StepText":
        if number not in self._texts:
            self._texts[number] = _StepText(self._steps[number])
        return self._texts[number]


class _StepText:
    """The letters of a step's elements as one string."""

    def __init__(self, step: Step) -> None:
        self._elements = step.elements
        letters = [_keep_letters(element.text) for element in step.elements]
        self._text = "".join(letters)
        self._starts = [0, *accumulate(map(len, letters))]

    def find(self, number: int, wanted: Sequence[str]) -> ShownPassage | None:
        """Finds the longest sentence that is there, and then the others around it."""
        for anchor in sorted(range(len(wanted)), key=lambda at: -len(wanted[at]))[:3]:
            starts = self._find_all(wanted[anchor], 0, len(self._text))
            if found := [self._find_around(wanted, anchor, start) for start in starts]:
                spans = max(found, key=lambda each: (_count(each), each[0][0] - each[-1][1]))
                pieces = self._cut_pieces(spans)
                is_pictured = bool(self._elements[max(pieces, key=lambda i: len(pieces[i]))].box)
                return ShownPassage(
                    number, pieces, _count(spans) / sum(map(len, wanted)), is_pictured
                )
        return None

    def _find_around(self, wanted: Sequence[str], anchor: int, start: int) -> list[tuple[int, int]]:
        spans = [(start, start + len(wanted[anchor]))]
        for sentence in reversed(wanted[:anchor]):
            before = self._find_all(sentence, max(0, start - _NEARBY), spans[0][0])
            spans[:0] = [(at, at + len(sentence)) for at in before[-1:]]
        for sentence in wanted[anchor + 1 :]:
            after = self._find_all(sentence, spans[-1][1], start + _NEARBY)
            spans += [(at, at + len(sentence)) for at in after[:1]]
        return spans

    def _find_all(self, wanted: str, start: int, end: int) -> list[int]:
        """Finds whole words only, so that "49" is found in neither "$149" nor "$49.50"."""
        found: list[int] = []
        at = self._text.find(wanted, start, end)
        while at >= 0 and len(found) < _MOST_TRIED:
            if self._is_edge(at) and self._is_edge(at + len(wanted)):
                found.append(at)
            at = self._text.find(wanted, at + 1, end)
        return found

    def _is_edge(self, at: int) -> bool:
        index = bisect_right(self._starts, at) - 1
        if not (inside := at - self._starts[index]):
            return True
        offsets = list(_list_offsets(text := self._elements[index].text))
        across = text[offsets[inside - 1] : offsets[inside] + 1]
        return len(across) > 2 and not _IN_A_NUMBER.fullmatch(across)

    def _cut_pieces(self, spans: Sequence[tuple[int, int]]) -> dict[int, str]:
        covered: dict[int, tuple[int, int]] = {}
        for start, end in spans:
            for index in range(bisect_right(self._starts, start) - 1, len(self._elements)):
                if (first := self._starts[index]) >= end:
                    break
                low = covered.get(index, (max(0, start - first),))[0]
                covered[index] = low, min(end, self._starts[index + 1]) - first
        pieces, room = {}, LONGEST_PASSAGE
        for index, (low, high) in covered.items():
            if room > 0 and (piece := _cut_letters(self._elements[index].text, low, high)):
                pieces[index] = clip_at_word(piece.replace("\n", " "), room)
                room -= len(piece) + 1
        return pieces


def _count(spans: Sequence[tuple[int, int]]) -> int:
    return sum(end - start for start, end in spans)


def _cut_letters(text: str, low: int, high: int) -> str:
    """Returns the text from one letter to another, with the punctuation next to them."""
    offsets = list(_list_offsets(text))
    start = 0 if not low else max(text.rfind(" ", 0, offsets[low]), offsets[low - 1]) + 1
    if high >= len(offsets):
        return text[start:].strip()
    space = text.find(" ", offsets[high - 1], offsets[high])
    return text[start : space if space >= 0 else offsets[high]].strip()


def _list_offsets(text: str) -> Iterator[int]:
    """Yields the offset in the text of each character that `_keep_letters` returns."""
    return (at for at, character in enumerate(text) for _ in _fold_character(character))


def _keep_letters(text: str) -> str:
    return "".join(map(_fold_character, text))


@cache
def _fold_character(character: str) -> str:
    return "".join(filter(str.isalnum, fold(character)))
