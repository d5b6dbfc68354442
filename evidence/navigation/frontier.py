"""The pages of a site that a scan may render, and the links between them.

The frontier says which page to render next, and which links lead there. Pages that hold a good
passage come first, then those whose links match the objective, and then the site's navigation.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, is_route, page_key, short_name, web_url
from evident.evidence.questions.records import Candidate
from evident.evidence.search.query import Objective
from evident.evidence.search.scoring import Passages, weigh_terms
from evident.evidence.snapshot.page_summary import SNIPPET_LENGTH, summarize_page
from evident.evidence.snapshot.records import PageContent
from evident.evidence.text import lexicon
from evident.evidence.text.normalize import fold, tidy

RELEVANT = 0.3
_LEAST_RELEVANCE = 0.12  # Pages below this are visited in the order of the site's navigation.
_LONGEST_PATH = 4  # In clicks.
_MOST_LINKS_ON_THE_WAY = 250  # A page with more is an index, which is slow to capture.
_LANDMARK_ORDER = {"navigation": 0, "header": 0, "main": 1, "aside": 1, "footer": 2}
_PLACE_ORDER = {"menu": 0, "main": 1, "footer": 2}
_SITEMAP_DEPTH = 2  # A page that the sitemap lists counts as this many clicks from the entry.
_WITH_EVIDENCE = 2  # This is more than any score from keywords.


@dataclass(eq=False)
class PageNode:
    """One page that the scan has visited, read or seen a link to."""

    url: str
    order: tuple[int, int, int]  # Its best link's depth, landmark rank and position.
    is_unpromising: bool = False  # Its name suggests no answers, or its source was an error.
    label: str = ""  # The text of the first link to it.
    title: str = ""
    snippet: str = ""  # Its best passage, or else its first price and its first prose.
    links: dict[str, str] = field(default_factory=dict)  # The href of each link, by page key.
    passages: Passages | None = None
    has_text: bool = False  # Its source was read, and needs no scripts.
    visited: bool = False
    ruled_out: bool = False
    link_score: float = 0.0  # How well the links to it match the objective.
    score: float = 0.0  # How well its own text does.
    evidence: float = 0.0  # It is set if the search found a good passage on it.


class LinkPath(NamedTuple):
    start: str  # The address of a visited page.
    hrefs: list[str]


class _FoundLink(NamedTuple):
    href: str
    text: str
    rank: int
    is_clickable: bool = True  # Otherwise its page is opened by its address.


class Frontier:
    def __init__(self, objective: Objective, may_follow: Callable[[Url], bool]) -> None:
        self.objective = objective
        self._may_follow = may_follow
        self._pages: dict[str, PageNode] = {}
        self._link_labels: list[tuple[list[PageNode], Passages]] = []
        self._stale = False
        self._has_searched = False

    def add_step(self, step: Step) -> None:
        """Marks the step's page as visited, and adds its text and links."""
        page = self._find_or_add(step.requested_url, step.url)
        page.visited = True
        if step.fault:
            return
        if not step.altered:
            page.url = step.url
            page.passages = Passages.of_elements(self.objective, step.elements, step.title)
        links = (link for link in step.links if not link.download)
        found = [
            _FoundLink(
                k.opens or k.href, k.text, _LANDMARK_ORDER[k.landmark], is_clickable=not k.opens
            )
            for k in links
        ]
        self._add_links(page, found)

    def add_source(self, requested: str, url: str, content: PageContent) -> None:
        """Adds the links of a page whose source was read, unless it has been rendered already."""
        page = self._find_or_add(requested, url)
        page.title, page.snippet = content.title, summarize_page(content)
        page.has_text = not content.needs_scripts
        if not page.visited:
            links = (link for link in content.links if link.place != "frame")
            found = [_FoundLink(k.href, k.text, _PLACE_ORDER[k.place]) for k in links]
            self._add_links(page, found, is_scored=False)

    def put_first(self, candidates: Sequence[Candidate]) -> None:
        """Ranks the pages of these passages before all others, in the order given."""
        self._has_searched = True
        for position, candidate in reversed(list(enumerate(candidates))):
            if page := self._pages.get(page_key(candidate.page.shown_on or candidate.page.url)):
                page.evidence = _WITH_EVIDENCE + 1 / (1 + position)
                page.snippet = tidy(candidate.passage.text, 2 * SNIPPET_LENGTH)

    def demote(self, url: str) -> None:
        """An error only lowers a page's rank, since a click may still open an app's route."""
        if page := self._pages.get(page_key(url)):
            page.is_unpromising = True

    def add_sitemap(self, urls: Iterable[str]) -> None:
        """Adds pages that are known to exist, although no link to them is known."""
        self._add_links(None, [_FoundLink(url, "", 3) for url in urls])

    def rule_out(self, url: str) -> None:
        if page := self._pages.get(page_key(url)):
            page.ruled_out = True

    def is_ruled_out(self, url: str) -> bool:
        page = self._pages.get(page_key(url))
        return page is None or page.ruled_out

    def is_visited(self, url: str) -> bool:
        return (page := self._pages.get(page_key(url))) is not None and page.visited

    def rank_unvisited(self) -> list[PageNode]:
        """Returns the pages that match the objective, best first, then the rest in link order."""
        self._update_scores()
        return sorted(self._candidates(), key=self._visiting_order)

    def is_relevant(self, url: str) -> bool:
        self._update_scores()
        return _relevance(self._pages[page_key(url)]) >= RELEVANT

    def find_path(self, target: str, here: str) -> LinkPath | None:
        """Returns the shortest path from a visited page to `target`. A tie goes to `here`."""
        visited = [key for key, page in self._pages.items() if page.visited]
        starts = sorted(visited, key=lambda key: key != page_key(here))
        paths = {key: LinkPath(self._pages[key].url, []) for key in starts}
        queue = deque(starts)
        while queue:
            path = paths[key := queue.popleft()]
            if key == page_key(target):
                return path
            if len(self._pages[key].links) > _MOST_LINKS_ON_THE_WAY and key != page_key(here):
                continue
            for linked, href in self._pages[key].links.items():
                is_open = not self._pages[linked].ruled_out and len(path.hrefs) < _LONGEST_PATH
                if is_open and linked not in paths:
                    paths[linked] = LinkPath(path.start, [*path.hrefs, href])
                    queue.append(linked)
        return None

    def _candidates(self) -> Iterable[PageNode]:
        distinct = dict.fromkeys(self._pages.values())
        return (page for page in distinct if not (page.visited or page.ruled_out))

    def _find_or_add(self, requested: str, url: str) -> PageNode:
        """Returns the page's node. After a redirect, both addresses share it."""
        asked = self._pages.get(page_key(requested))
        page = self._pages.setdefault(page_key(url), asked or PageNode(url, (0, 0, 0)))
        self._pages[page_key(requested)] = page
        return page

    def _add_links(
        self, origin: PageNode | None, found: Sequence[_FoundLink], *, is_scored: bool = True
    ) -> None:
        depth = origin.order[0] + 1 if origin else _SITEMAP_DEPTH
        pages, labels, links = [], [], dict[str, str]()
        for position, link in enumerate(found):
            if not (url := web_url(link.href)) or not self._may_follow(url):
                continue
            key, order = page_key(url.href), (depth, link.rank, position)
            label = f"{link.text} {re.sub(r'[-_.]+', ' ', short_name(url.href))}"
            if not (page := self._pages.get(key)):
                page = self._pages[key] = _new_page(url, order, fold(label))
            if page is origin:
                continue
            page.order, page.label = min(page.order, order), page.label or link.text
            # A link with no fragment is preferred, because it opens the top of the page.
            if link.is_clickable and (key not in links or (not url.fragment and "#" in links[key])):
                links[key] = link.href
            pages.append(page)
            labels.append(label)
        if origin:
            origin.links |= links
        if is_scored:
            self._link_labels.append((pages, Passages.of_labels(self.objective, labels)))
            self._stale = True

    def _update_scores(self) -> None:
        """Scores every page again if any was added, since the terms' weights depend on them all."""
        if not (self._stale and self.objective.terms):
            return
        self._stale = False
        read = [(p, p.passages) for p in dict.fromkeys(self._pages.values()) if p.passages]
        weights = weigh_terms(self.objective, [passages for _, passages in read])
        for page in self._pages.values():
            page.link_score = 0
        for page, passages in read:
            scores = passages.score_blocks(weights)
            # A link's text does not count for the page that it is on.
            page.score = max((s for i, s in scores.items() if not passages.is_link(i)), default=0)
        for pages, labels in self._link_labels:
            for index, score in labels.score_blocks(weights).items():
                pages[index].link_score = max(pages[index].link_score, score)

    def _visiting_order(self, page: PageNode) -> tuple[float, bool, tuple[int, int, int]]:
        # Once a page's text has been searched, the words of the links to it add nothing.
        relevance = page.evidence if self._has_searched and page.has_text else _relevance(page)
        return -relevance if relevance >= _LEAST_RELEVANCE else 0, page.is_unpromising, page.order


def _relevance(page: PageNode) -> float:
    """Combines a page's scores. Links count too, since a script may draw the page's own text."""
    return page.evidence or (
        max(page.score, 0.8 * page.link_score) + 0.2 * min(page.score, page.link_score)
    )


def _new_page(url: Url, order: tuple[int, int, int], label: str) -> PageNode:
    address = url.href if is_route(url.fragment) else url.document
    return PageNode(address, order, bool(lexicon.IRRELEVANT_PAGE.search(label)))
