"""The site as a walk comes to know it: what to scout, what to visit next, and by which links."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from evident.evidence.capture.scan_survey import Source
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, is_route, page_key, parse, short_name, web_url
from evident.evidence.search.query import Objective
from evident.evidence.search.scoring import Passages, term_weights
from evident.evidence.text import lexicon
from evident.evidence.text.amounts import prices
from evident.evidence.text.normalize import clip, fold

RELEVANT = 0.3
_WORTH_A_LOOK = 0.12
_BY_ITS_SURROUNDINGS = 0.8
_LONGEST_ROUTE = 3
_LANDMARK_ORDER = {"navigation": 0, "header": 0, "main": 1, "aside": 1, "footer": 2}
_SITEMAP_DEPTH = 2
_SNIPPET = 140


@dataclass(eq=False)
class PageNode:
    url: str
    order: tuple[int, int, int]  # clicks from the entry, part of the page, turn in it
    usual: float = 0.0  # how often such a page holds a buyer's answers
    beside_the_point: bool = False
    label: str = ""  # the text of the first link to it
    source: Source | None = None
    links: dict[str, str] = field(default_factory=dict)  # page key to href
    passages: Passages | None = None
    beside: dict[int, list["PageNode"]] = field(default_factory=dict)  # linked from each passage
    scouted: bool = False
    visited: bool = False
    ruled_out: bool = False
    lead: float = 0.0  # how well the links to it match the objective
    score: float = 0.0  # how well its own text does

    @property
    def title(self) -> str:
        return self.source.title if self.source else ""

    @property
    def snippet(self) -> str:
        """Of what the scout read: the best matches, or else a price and the first prose."""
        if not (self.source and self.passages):
            return ""
        blocks = self.source.blocks
        priced = islice((block for block in blocks[:400] if prices(block[:200])), 1)
        prose = islice((block for block in blocks if len(block) > 80 and "." in block), 1)
        best = [blocks[index] for index in self.passages.best(2)] or [*priced, *prose]
        return " … ".join(clip(block, _SNIPPET) for block in dict.fromkeys(best))


class LinkPath(NamedTuple):
    start: str  # a visited page
    hrefs: list[str]


class _Offer(NamedTuple):
    href: str
    text: str
    rank: int
    block: int | None = None  # where it stands in its page's passages


class Frontier:
    def __init__(self, objective: Objective, may_follow: Callable[[Url], bool]) -> None:
        self._objective = objective
        self._may_follow = may_follow
        self._places: dict[str, PageNode] = {}
        self._leads: list[tuple[list[PageNode], Passages]] = []
        self._stale = False

    def rendered(self, step: Step) -> None:
        place = self._arrive(step.requested_url, step.url)
        place.visited = True
        if step.fault:
            return
        if not step.altered:
            place.url, place.source = step.url, None
            place.passages = Passages.of_elements(self._objective, step.elements, step.title)
            place.beside = {}
        links = (link for link in step.links if not link.download)
        offers = [
            _Offer(k.href, k.text, _LANDMARK_ORDER[k.landmark], None if step.altered else k.element)
            for k in links
        ]
        self._offer(place, offers)

    def scouted(self, source: Source) -> None:
        place = self._arrive(source.requested_url, source.url)
        place.scouted = True
        if place.visited:
            return
        # An app's server may know none of its routes, so a click can still find the page.
        place.ruled_out = source.status < 400 and not source.readable
        place.beside_the_point |= source.status >= 400
        place.source, place.passages = source, Passages.of_source(self._objective, source)
        offers = [
            _Offer(k.href, k.text, 0 if k.in_navigation else 1, k.block) for k in source.links
        ]
        self._offer(place, offers)

    def listed(self, urls: Iterable[str]) -> None:
        """From the sitemap: known to exist, with no known link."""
        self._offer(None, [_Offer(url, "", 3) for url in urls])

    def rule_out(self, url: str) -> None:
        if place := self._places.get(page_key(url)):
            place.ruled_out = True

    def is_visited(self, url: str) -> bool:
        return (place := self._places.get(page_key(url))) is not None and place.visited

    def to_scout(self, most: int) -> list[str]:
        """Each is offered once. A `#/` route has no source of its own."""
        self._score()
        waiting = (p for p in self._open() if not p.scouted and not is_route(parse(p.url).fragment))
        chosen = sorted(waiting, key=self._scouting_order)[:most]
        for place in chosen:
            place.scouted = True
        return [place.url for place in chosen]

    def to_visit(self) -> list[PageNode]:
        """Best first: what bears on the objective, then what the site's navigation puts first."""
        self._score()
        return sorted(self._open(), key=self._visiting_order)

    def is_relevant(self, url: str) -> bool:
        self._score()
        return _relevance(self._places[page_key(url)]) >= RELEVANT

    def route(self, target: str, here: str) -> LinkPath | None:
        """The fewest new pages from a visited one to `target`, from `here` if that is as short."""
        visited = [key for key, place in self._places.items() if place.visited]
        starts = sorted(visited, key=lambda key: key != page_key(here))
        routes = {key: LinkPath(self._places[key].url, []) for key in starts}
        frontier = deque(starts)
        while frontier:
            route = routes[key := frontier.popleft()]
            if key == page_key(target):
                return route
            for onward, href in self._places[key].links.items():
                is_open = not self._places[onward].ruled_out and len(route.hrefs) < _LONGEST_ROUTE
                if is_open and onward not in routes:
                    routes[onward] = LinkPath(route.start, [*route.hrefs, href])
                    frontier.append(onward)
        return None

    def _open(self) -> Iterable[PageNode]:
        distinct = dict.fromkeys(self._places.values())
        return (place for place in distinct if not (place.visited or place.ruled_out))

    def _arrive(self, requested: str, url: str) -> PageNode:
        """A redirect makes two addresses one place."""
        asked = self._places.get(page_key(requested))
        place = self._places.setdefault(page_key(url), asked or PageNode(url, (0, 0, 0)))
        self._places[page_key(requested)] = place
        self._stale = True
        return place

    def _offer(self, holder: PageNode | None, offers: Sequence[_Offer]) -> None:
        depth = holder.order[0] + 1 if holder else _SITEMAP_DEPTH
        places, labels, links = [], [], dict[str, str]()
        for turn, offer in enumerate(offers):
            if not (url := web_url(offer.href)) or not self._may_follow(url):
                continue
            key, order = page_key(url.href), (depth, offer.rank, turn)
            label = f"{offer.text} {re.sub(r'[-_.]+', ' ', short_name(url.href))}"
            if not (place := self._places.get(key)):
                place = self._places[key] = _new_place(url, order, fold(label))
            if place is holder:
                continue
            place.order, place.label = min(place.order, order), place.label or offer.text
            # A link to the page's top is the plainer way in.
            if key not in links or (not url.fragment and "#" in links[key]):
                links[key] = offer.href
            if holder and offer.block is not None and offer.rank:
                holder.beside.setdefault(offer.block, []).append(place)
            places.append(place)
            labels.append(label)
        if holder:
            holder.links |= links
        self._leads.append((places, Passages.of_labels(self._objective, labels)))
        self._stale = True

    def _score(self) -> None:
        if not (self._stale and self._objective.terms):
            return
        self._stale = False
        read = [(p, p.passages) for p in dict.fromkeys(self._places.values()) if p.passages]
        weights = term_weights(self._objective, [passages for _, passages in read])
        for place in self._places.values():
            place.lead = 0
        for place, passages in read:
            scores = passages.scores(weights)
            # A list of links only points at answers.
            place.score = max((s for i, s in scores.items() if not passages.is_link(i)), default=0)
            for index, score in scores.items():
                described = place.beside.get(index - 1, []) if passages.is_link(index - 1) else []
                for near in (linked := place.beside.get(index, []) + described):
                    near.lead = max(near.lead, _BY_ITS_SURROUNDINGS * score / len(linked))
        for places, labels in self._leads:
            for index, score in labels.scores(weights).items():
                places[index].lead = max(places[index].lead, score)

    def _scouting_order(self, place: PageNode) -> tuple[bool, float, tuple[int, int, int]]:
        depth, rank, _ = place.order
        promise = 3 * place.lead + 0.5 * place.usual + 0.3 * (rank == 0) - 0.25 * depth
        return place.beside_the_point, -promise if self._objective.terms else 0, place.order

    def _visiting_order(self, place: PageNode) -> tuple[float, bool, tuple[int, int, int]]:
        relevance = _relevance(place)
        return -relevance if relevance >= _WORTH_A_LOOK else 0, place.beside_the_point, place.order


def _relevance(place: PageNode) -> float:
    """Its text may be drawn by a script, so the links to it count even when its source is bare."""
    return (
        max(place.score, 0.8 * place.lead) + 0.2 * min(place.score, place.lead) + 0.05 * place.usual
    )


def _new_place(url: Url, order: tuple[int, int, int], label: str) -> PageNode:
    usual = next((share for pattern, share in lexicon.USUAL_PLACES if pattern.search(label)), 0.0)
    address = url.href if is_route(url.fragment) else url.document
    return PageNode(address, order, usual, bool(lexicon.BESIDE_THE_POINT.search(label)))
