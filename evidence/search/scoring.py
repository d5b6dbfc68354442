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

from msgspec.structs import replace

from evident.evidence.capture.scan_survey import Source
from evident.evidence.capture.step import Control, Element, Step
from evident.evidence.search.query import Objective
from evident.evidence.text.normalize import fold, squeeze

WEAKEST_MATCH = 0.2

_FROM_CELL_HEAD = 0.9
_FROM_HEADING = 0.8
_FROM_QUESTION = (1.0, 0.8, 0.6)  # by how far back it is
_FROM_LABEL = (0.85, 0.75, 0.6)
_FROM_PROSE = (0.6, 0.45, 0.3)
_FROM_TITLE = 0.3
_LABEL_LENGTH = 60
_SECTION_REACH = 12
_WITHOUT_SHAPE = 0.6
_A_QUESTION = 0.5
_A_LABEL = 0.8
_BY_ITSELF = 0.1  # a passage that says it all leads one that leans on its neighbours
_TOGETHER = 0.15
_UNANSWERED = 2.0
_STANDING = {"link": 0.45, "heading": 0.7, "control": 0.6, "code": 0.7, "field": 0.4}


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
        self._heads_others = {header for block in self._blocks for header in block.headers}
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
    def of_step(cls, objective: Objective, step: Step) -> Self:
        """What a control brought into view is headed by that control: "$24" by "Annual"."""
        elements = list(step.elements)
        if change := step.change:
            label = squeeze(change.control.text)
            named = [i for i, e in enumerate(elements) if squeeze(e.text) == label][:1]
            for index in change.shown:
                heads = (*elements[index].headers, *named)
                elements[index] = replace(elements[index], headers=heads)
        return cls.of_elements(objective, elements, step.title)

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

    def is_link(self, index: int) -> bool:
        return 0 <= index < len(self._blocks) and self._blocks[index].role == "link"

    def frequency(self, term: int) -> tuple[int, int]:
        return len(self._hits[term]), len(self._blocks)

    def _candidates(self) -> set[int]:
        """Blocks with a term of their own, and those just after one that may be its answer."""
        found = set(self._places)
        found.update(
            i
            for i, block in enumerate(self._blocks)
            if not self._places.keys().isdisjoint(block.headers)
        )
        for index in self._places if self._flows else ():
            is_heading = self._blocks[index].role == "heading"
            following = self._neighbours(index, 1, _SECTION_REACH if is_heading else 3)
            if is_heading or self._asks(index):
                found.update(following[:1])
            found.update(filter(self._has_shape, following))
        return found

    def _covered(self, index: int) -> tuple[list[float], float]:
        lenders = [(index, 1.0), *(self._context(index) if self._flows else ())]
        has_shape = self._has_shape(index)
        credits = [
            max(_FROM_TITLE * titled, *(share * hits.get(at, 0) for at, share in lenders))
            for hits, titled in zip(self._hits, self._in_title, strict=True)
        ]
        for number, term in enumerate(self._objective.terms if has_shape else ()):
            if self._objective.is_implied(term, self._folded[index]):
                credits[number] = 1.0
        own = sum(index in hits for hits in self._hits) / len(self._hits)
        standing = 1 + _TOGETHER * self._togetherness(index) + _BY_ITSELF * own
        if self._flows:
            block = self._blocks[index]
            standing *= min(_STANDING.get(block.role, 1), _A_QUESTION if self._asks(index) else 1)
            standing *= 1 if block.is_content else 0.5
            standing *= (
                _A_LABEL if index in self._heads_others and len(block.text) <= _LABEL_LENGTH else 1
            )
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
        for back, at in enumerate(at for at in self._neighbours(index, -1, 3) if at >= heading):
            block = self._blocks[at]
            if block.role == "link" or not block.is_content:
                continue
            if self._asks(at):  # what follows a question is its answer, unless it is the next one
                return context if self._asks(index) else [*context, (at, _FROM_QUESTION[back])]
            is_label = len(block.text) <= _LABEL_LENGTH
            context.append((at, (_FROM_LABEL if is_label else _FROM_PROSE)[back]))
        return context

    def _neighbours(self, index: int, way: int, most: int) -> list[int]:
        """Nearest first, passing over mere ornaments such as an accordion's +."""
        near = range(index + way, index + way * (2 * most + 1), way)
        inside = (at for at in near if 0 <= at < len(self._blocks))
        return [at for at in inside if any(map(str.isalnum, self._folded[at]))][:most]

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
        text = self._folded[index]
        return len(text) < 200 and text.rstrip(" +-¶#").endswith(("?", "؟"))

    def _has_shape(self, index: int) -> bool:
        return bool(self._objective.shape and self._objective.shape.search(self._folded[index]))


def term_weights(objective: Objective, pages: Sequence[Passages]) -> list[float]:
    """Inverse document frequency over blocks, summing to one."""
    weights = []
    for number, term in enumerate(objective.terms):
        counts = [page.frequency(number) for page in pages]
        holding, total = sum(c[0] for c in counts), sum(c[1] for c in counts)
        rarity = math.log(2 + total / (holding + 1))
        # A word that the site never uses is not the rarest of all, only unanswered.
        weights.append(term.share * (rarity if holding else _UNANSWERED))
    return [weight / sum(weights) for weight in weights]


def rank_controls(objective: Objective, controls: Sequence[Control]) -> list[float]:
    labels = Passages.of_labels(objective, (f"{c.group} {c.text} {c.hint}" for c in controls))
    scores = labels.scores(term_weights(objective, [labels]))
    return [scores.get(index, 0) for index in range(len(controls))]
