"""How well each block of a page answers an objective.

A block scores by the share of the objective that it covers, rare terms counting most. Terms in
the heading above it, the cells that head it or the lines just before count for part, which is how
"$9 / month" comes to answer a question about the Pro plan.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

from evidence.objective import Objective
from evidence.step import Control, Element
from evidence.survey import Source
from evidence.text import fold

WEAKEST_MATCH = 0.25

_FROM_CELL_HEAD = 0.9
_FROM_HEADING = 0.8
_FROM_LABEL = (0.85, 0.75, 0.6)  # a short line or a question, by how far back it is
_FROM_PROSE = (0.6, 0.45, 0.3)
_FROM_TITLE = 0.3
_LABEL_LENGTH = 60
_SECTION_REACH = 12
_WITHOUT_SHAPE = 0.6
_TOGETHER = 0.15
_STANDING = {"link": 0.45, "heading": 0.7, "control": 0.6, "field": 0.4}


class Block(NamedTuple):
    text: str
    role: str = "text"
    headers: tuple[int, ...] = ()
    is_content: bool = True


class Passages:
    def __init__(
        self, objective: Objective, blocks: Sequence[Block], title: str = "", *, flows: bool = True
    ) -> None:
        """Without `flows`, the blocks are a list of separate things and lend each other nothing."""
        self._objective = objective
        self._blocks = blocks if objective.terms else ()
        self._flows = flows
        self._folded = [fold(block.text) for block in self._blocks]
        self._headings = [i for i, block in enumerate(self._blocks) if block.role == "heading"]
        self._in_title = [any(term.found_in(fold(title))) for term in objective.terms]
        self._hits: list[dict[int, float]] = []
        self._places: dict[int, list[tuple[int, int]]] = {}
        text = "\n".join(self._folded)
        starts = [0, *accumulate(len(folded) + 1 for folded in self._folded)]
        for number, term in enumerate(objective.terms):
            hits: dict[int, float] = {}
            for offset, credit in term.found_in(text):
                index = bisect_right(starts, offset) - 1
                hits[index] = max(credit, hits.get(index, 0))
                self._places.setdefault(index, []).append((offset, number))
            self._hits.append(hits)
        self._cover: dict[int, tuple[list[float], float]] | None = None

    @classmethod
    def of_elements(
        cls, objective: Objective, elements: Sequence[Element], title: str = ""
    ) -> Self:
        blocks = [Block(e.text, e.role, e.headers, e.landmark != "navigation") for e in elements]
        return cls(objective, blocks, title)

    @classmethod
    def of_source(cls, objective: Objective, source: Source) -> Self:
        roles = dict.fromkeys((link.text for link in source.links), "link")
        headings = set(source.headings)
        blocks = [
            Block(text, "heading" if index in headings else roles.get(text, "text"))
            for index, text in enumerate(source.blocks)
        ]
        return cls(objective, blocks, source.title)

    @classmethod
    def of_labels(cls, objective: Objective, labels: Iterable[str]) -> Self:
        return cls(objective, [Block(label) for label in labels], flows=False)

    def scores(self, weights: Sequence[float]) -> dict[int, float]:
        """From 0 to a little over 1, for each block that has anything to do with the objective."""
        if self._cover is None:
            self._cover = {index: self._covered(index) for index in sorted(self._candidates())}
        return {
            index: standing * math.fsum(map(float.__mul__, credits, weights))
            for index, (credits, standing) in self._cover.items()
        }

    def best(self, most: int) -> list[int]:
        scores = self.scores(term_weights(self._objective, [self]))
        ranked = sorted(scores, key=lambda index: -scores[index])[:most]
        return [index for index in ranked if scores[index] >= WEAKEST_MATCH]

    def frequency(self, term: int) -> tuple[int, int]:
        return len(self._hits[term]), len(self._blocks)

    def _candidates(self) -> set[int]:
        """Blocks with a term of their own, and those just after one that may be its answer."""
        found = set(self._places)
        for index in self._places if self._flows else ():
            is_heading = self._blocks[index].role == "heading"
            for after in range(index + 1, index + (_SECTION_REACH if is_heading else 4)):
                follows_prompt = after == index + 1 and (is_heading or self._asks(index))
                if after < len(self._blocks) and (follows_prompt or self._has_shape(after)):
                    found.add(after)
        return found

    def _covered(self, index: int) -> tuple[list[float], float]:
        lenders = [(index, 1.0), *(self._context(index) if self._flows else ())]
        has_shape = self._has_shape(index)
        credits = [
            1.0
            if has_shape and self._objective.is_price_term(term)
            else max(_FROM_TITLE * titled, *(share * hits.get(at, 0) for at, share in lenders))
            for term, hits, titled in zip(
                self._objective.terms, self._hits, self._in_title, strict=True
            )
        ]
        standing = 1 + _TOGETHER * self._togetherness(index)
        if self._flows:
            block = self._blocks[index]
            standing *= min(_STANDING.get(block.role, 1), 0.7 if self._asks(index) else 1)
            standing *= 1 if block.is_content else 0.5
            standing *= _WITHOUT_SHAPE if self._objective.shape and not has_shape else 1
        # A long block holds many words by chance.
        return credits, standing / (1 + 0.08 * math.log1p(len(self._folded[index]) / 400))

    def _context(self, index: int) -> list[tuple[int, float]]:
        section = bisect_right(self._headings, index - 1) - 1
        heading = self._headings[section] if section >= 0 else -1
        context = [(header, _FROM_CELL_HEAD) for header in self._blocks[index].headers]
        if self._blocks[index].role == "heading" and not self._has_shape(index):
            return context
        if heading >= 0:
            context.append((heading, _FROM_HEADING if index - heading <= _SECTION_REACH else 0.5))
        for back, at in enumerate(range(index - 1, max(heading - 1, index - 4, -1), -1)):
            block = self._blocks[at]
            if block.role == "link" or not block.is_content:
                continue
            is_label = len(block.text) <= _LABEL_LENGTH or self._asks(at)
            context.append((at, (_FROM_LABEL if is_label else _FROM_PROSE)[back]))
            if self._asks(at):
                break
        return context

    def _togetherness(self, index: int) -> float:
        """How many of the question's neighbouring terms are neighbours here too, as a share."""
        places = sorted(self._places.get(index, ()))
        pairs = {
            term
            for (at, term), (then, following) in pairwise(places)
            if following == term + 1 and then - at <= len(self._objective.terms[term].stem) + 12
        }
        return len(pairs) / max(1, len(self._objective.terms) - 1)

    def _asks(self, index: int) -> bool:
        return len(self._folded[index]) < 200 and self._folded[index].rstrip(" +-¶#").endswith(
            ("?", "؟")
        )

    def _has_shape(self, index: int) -> bool:
        return bool(self._objective.shape and self._objective.shape.search(self._folded[index]))


def term_weights(objective: Objective, pages: Sequence[Passages]) -> list[float]:
    """Inverse document frequency over blocks, summing to one."""
    weights = []
    for number, term in enumerate(objective.terms):
        counts = [page.frequency(number) for page in pages]
        holding, total = sum(c[0] for c in counts), sum(c[1] for c in counts)
        # A word that the site never uses is not the rarest of all, only unanswered.
        weights.append(
            term.share * math.log(2 + total / (holding + 1 if holding else 1 + total / 20))
        )
    return [weight / sum(weights) for weight in weights]


def rank_controls(objective: Objective, controls: Sequence[Control]) -> list[float]:
    labels = Passages.of_labels(objective, (f"{c.group} {c.text} {c.hint}" for c in controls))
    scores = labels.scores(term_weights(objective, [labels]))
    return [scores.get(index, 0) for index in range(len(controls))]
