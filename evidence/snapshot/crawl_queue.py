"""The order in which a site's pages are read.

Pages that a buyer needs come first, and those that a question names. Each further page of one
section counts for less, so that a blog or a catalogue is sampled before it is read in full.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from evident.evidence.capture.urls import page_key, parse, short_name
from evident.evidence.snapshot.page_kinds import PageKind, classify_page
from evident.evidence.snapshot.records import PageContent, PageLink
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.tokens import find_terms

WORTH: dict[PageKind, float] = {
    "pricing": 2.5, "terms": 2.2, "help": 2, "contact": 2, "offer": 1.5, "other": 1,
    "privacy": 0.8, "article": -0.5, "account": -1,
}  # fmt: skip
_OF_PLACE = {"menu": 0.6, "footer": 0.4, "frame": 0.6, "main": 0}
_NAMED_BY_A_QUESTION = 5
_A_CLICK = -0.3
_A_TRANSLATION = -3
_SITEMAP_DEPTH = 3
_MOST_KNOWN = 200_000
# A page with fewer new words than this only repeats the site, as a calendar's next month does.
_LEAST_NEW_WORDS = 5
_MOST_REPEATS = 25  # in a section, of the pages that only such pages link to
_LANGUAGE_FOLDER = re.compile(
    r"/(ar|cs|da|de|el|en|es|fi|fr|he|hu|it|ja|ko|nl|no|pl|pt|ro|ru|sv|tr|zh)(?:[-_][a-z]{2})?(?:/|$)",
    re.IGNORECASE,
)


@dataclass(slots=True)
class QueuedPage:
    url: str
    kind: PageKind
    depth: int
    crowding: float  # a penalty that grows with the number of earlier pages in its section
    priority: float = -math.inf
    follows_repeats: bool = True
    is_taken: bool = False


class CrawlQueue:
    def __init__(self, entry: str, questions: Sequence[str]) -> None:
        self.pages: dict[str, QueuedPage] = {}  # Every page that was found, by its key.
        self.repeats: set[str] = set()  # The keys of those that are left out as repeats.
        self._asked = [terms for text in questions if (terms := set(find_terms(text, STOP_WORDS)))]
        self._language = _find_language_folder(entry)
        self._heap: list[tuple[float, int, str]] = []
        self._order = count()
        self._found_in: Counter[tuple[str, PageKind]] = Counter()
        self._repeats_in: Counter[str] = Counter()
        self._words: set[str] = set()
        self._seen: set[tuple[PageLink, bool]] = set()
        self._add(PageLink(entry), 0, follows_repeat=False, bonus=math.inf)

    def add_sitemap(self, urls: Iterable[str]) -> None:
        for url in urls:
            self._add(PageLink(url), _SITEMAP_DEPTH, follows_repeat=False)

    def add_links(self, url: str, links: Iterable[PageLink], content: PageContent | None) -> None:
        """Adds the links of the page at `url`. `content` is None for a rendered page."""
        depth = origin.depth + 1 if (origin := self.pages.get(page_key(url))) else 1
        section = _find_section(url) if content and self._only_repeats(content) else None
        for link in links:
            follows_repeat = section is not None and section == _find_section(link.href)
            if (link, follows_repeat) not in self._seen:  # Most links are on every page.
                self._seen.add((link, follows_repeat))
                self._add(link, depth, follows_repeat=follows_repeat)

    def take(self, most: int) -> list[str]:
        """Returns the addresses of the best pages that have not been taken."""
        taken: list[str] = []
        while self._heap and len(taken) < most:
            page = self.pages[key := heapq.heappop(self._heap)[2]]
            if page.is_taken:
                continue
            if page.follows_repeats and page.depth > 1:
                self._repeats_in[section := _find_section(page.url)] += 1
                if self._repeats_in[section] > _MOST_REPEATS:
                    self.repeats.add(key)
                    continue
            page.is_taken = True
            taken.append(page.url)
        return taken

    def _add(self, link: PageLink, depth: int, *, follows_repeat: bool, bonus: float = 0) -> None:
        kind = classify_page(link.href, link.text)
        if not (page := self.pages.get(key := page_key(link.href))):
            if len(self.pages) == _MOST_KNOWN:
                return
            crowd = (_find_section(link.href) if kind != "article" else "", kind)
            crowding = math.log2(1 + self._found_in[crowd] / 4) / 2
            self._found_in[crowd] += 1
            page = self.pages[key] = QueuedPage(link.href, kind, depth, crowding)
        page.kind = kind if page.kind == "other" and page.depth else page.kind
        page.depth = min(page.depth, depth)
        priority = bonus + self._rate(link, page)
        is_promoted = page.follows_repeats and not follows_repeat
        if not page.is_taken and (priority > page.priority or is_promoted):
            page.priority = max(priority, page.priority)
            page.follows_repeats &= follows_repeat
            self.repeats.discard(key)
            heapq.heappush(self._heap, (-page.priority, next(self._order), key))

    def _rate(self, link: PageLink, page: QueuedPage) -> float:
        label = f"{link.text} {short_name(link.href)}"
        terms = set(find_terms(label, STOP_WORDS)) if self._asked else set()
        named = max((len(terms & asked) / len(asked) for asked in self._asked), default=0)
        is_translation = _find_language_folder(link.href) not in ("", self._language)
        return (
            WORTH[page.kind]
            + _OF_PLACE[link.place]
            + _NAMED_BY_A_QUESTION * math.sqrt(named)
            + _A_CLICK * page.depth
            + _A_TRANSLATION * is_translation
            - page.crowding
        )

    def _only_repeats(self, content: PageContent) -> bool:
        before = len(self._words)
        for passage in content.passages:
            self._words.update(re.findall(r"[^\W\d]+", passage.text))
        return len(self._words) - before < _LEAST_NEW_WORDS


def _find_section(url: str) -> str:
    """Returns the path's first name without its digits. Pages at the top level share a section."""
    path = _LANGUAGE_FOLDER.sub("/", parse(url).path, 1)
    first, _, rest = path.lstrip("/").partition("/")
    return re.sub(r"\d+", "", first) if rest or parse(url).query or re.search(r"\d", first) else ""


def _find_language_folder(url: str) -> str:
    return found[1].lower() if (found := _LANGUAGE_FOLDER.match(parse(url).path)) else ""
