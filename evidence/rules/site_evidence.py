"""A run's evidence, arranged for rules to read and to cite."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Element, Step
from evident.evidence.capture.urls import Url, name_page, page_key, parse
from evident.evidence.facts.audit import SiteStatements
from evident.evidence.facts.records import Contradiction, ContradictionSide, FactSheet
from evident.evidence.findings.quotes import list_declarations
from evident.evidence.findings.records import Citation, Match, Priority
from evident.evidence.questions.language import detect_site_language
from evident.evidence.questions.locate import PassageLocator
from evident.evidence.questions.outcomes import build_outcomes
from evident.evidence.questions.records import QuestionOutcome, SiteSearch
from evident.evidence.snapshot.page_kinds import SIDE_PAGES, classify_page
from evident.evidence.snapshot.records import Coverage
from evident.evidence.snapshot.rendered import list_pages_as_rendered
from evident.evidence.text.normalize import clip_at_word, count, find_exact_quote

MOST_CITATIONS = 6
_LONGEST_QUOTE = 400


@dataclass(frozen=True, eq=False)
class CapturedState:
    """One captured state of a page."""

    number: int
    step: Step

    @cached_property
    def url(self) -> Url:
        return parse(self.step.url)

    @cached_property
    def key(self) -> str:
        return page_key(self.step.url)

    @property
    def name(self) -> str:
        return name_page(self.step.url)

    @property
    def is_whole(self) -> bool:
        return self.step.is_whole

    @property
    def is_whole_outside_frames(self) -> bool:
        return not (self.step.degraded_outside_frames or self.step.text_truncated)

    def content(self) -> Iterator[tuple[int, Element]]:
        """Yields the page's own elements with their indexes, without its navigation."""
        return ((i, e) for i, e in enumerate(self.step.elements) if e.is_own)

    @cached_property
    def heading(self) -> int | None:
        """The index of the heading that a reader would take for the page's name."""
        headings = [(e.level, i) for i, e in self.content() if e.role == "heading" and not e.frame]
        return min(headings)[1] if headings else None

    @property
    def heading_text(self) -> str:
        return "" if self.heading is None else self.step.elements[self.heading].text

    def cite(self, element: int, quote: str | None = None) -> Citation:
        text = quote or self.step.elements[element].text
        return Citation(self.number, element, clip_at_word(text, _LONGEST_QUOTE))

    def cite_head(self, quote: str) -> Citation:
        return Citation(self.number, None, quote, "head")

    def cite_declared(self, quote: str) -> list[Citation]:
        """Cites a declaration, and its page too, because a declaration has no picture."""
        return [self.cite_head(quote), *self.cite_itself()]

    def cite_link(self, number: int) -> Citation:
        link = self.step.links[number]
        if link.element is not None and link.text in self.step.elements[link.element].text:
            return Citation(self.number, link.element, link.text, "page", number)
        return Citation(self.number, None, link.text or link.href, "link", number)

    def cite_itself(self) -> list[Citation]:
        """Cites the page's heading or first element, for a finding about something missing."""
        first = next((index for index, _ in self.content()), 0 if self.step.elements else None)
        element = first if self.heading is None else self.heading
        return [] if element is None else [self.cite(element)]


class Site:
    """A run's readable steps (`states`), and each page as it first loaded (`pages`)."""

    def __init__(
        self,
        steps: Sequence[Step],
        survey: Survey,
        search: SiteSearch | None = None,
        facts: FactSheet | None = None,
    ) -> None:
        self.steps = steps
        self.survey = survey
        self.matches: Sequence[Match] = ()  # `review_with_rules` sets the objective's matches.
        self.facts = facts
        self.search = search or SiteSearch(Coverage())
        # A bot challenge or an error page is not the site's content, and neither is what a control
        # shows when Evident keeps it from working. No rule reads those, or a PDF's page.
        self.states = [
            CapturedState(number, step)
            for number, step in enumerate(steps)
            if not (step.fault or step.was_stopped or step.pdf_page)
        ]
        pages: dict[str, CapturedState] = {}
        for state in self.states:
            if not state.step.altered:
                pages.setdefault(state.key, state)
        self.pages = list(pages.values())

    @cached_property
    def outcomes(self) -> tuple[QuestionOutcome, ...]:
        return build_outcomes(self.search.questions, self.steps)

    @cached_property
    def statements(self) -> SiteStatements:
        """What the steps alone state."""
        first = self.states[0].step if self.states else None
        language = detect_site_language(first.text, first.head.language) if first else ""
        return SiteStatements(list_pages_as_rendered(self.steps), language)

    @cached_property
    def contradictions(self) -> Sequence[Contradiction]:
        """The whole site's, or those within the steps for a run that has no fact sheet."""
        if self.facts:
            return self.facts.contradictions
        taken_at = next((step.taken_at[:10] for step in self.steps if step.taken_at), "")
        today = date.fromisoformat(taken_at) if taken_at else date.min
        return self.statements.find_contradictions(lambda *_: 0, today)

    def states_of(self, page: CapturedState) -> list[CapturedState]:
        return self._states_by_page.get(page.key, [])

    def cite_side(self, side: ContradictionSide) -> Citation | None:
        """Returns None unless a step shows or declares it."""
        if side.source == "page":
            found = self._locator.find_side(side)
            return found and Citation(*found)
        for state in self._states_by_page.get(page_key(side.page.url), ()):
            for source, text in list_declarations(state.step):
                if quote := find_exact_quote(side.quote, text):
                    return Citation(state.number, None, quote, source)
        return None

    @cached_property
    def _locator(self) -> PassageLocator:
        return PassageLocator(self.steps)

    @cached_property
    def _states_by_page(self) -> dict[str, list[CapturedState]]:
        grouped: dict[str, list[CapturedState]] = {}
        for state in self.states:
            grouped.setdefault(state.key, []).append(state)
        return grouped


def rate_pages(pages: Iterable[CapturedState]) -> Priority:
    """A fault costs less if it is only on pages, such as articles, on which few buyers decide."""
    return "medium" if all(classify_page(p.step.url) in SIDE_PAGES for p in pages) else "high"


def limit_citations(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    return tuple(citations)[:MOST_CITATIONS]


def list_urls(states: Iterable[CapturedState]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(state.step.url for state in states))


def join_page_names(states: Iterable[CapturedState]) -> str:
    return join_names([state.name for state in states])


def join_names(names: Iterable[str], most: int = 4) -> str:
    """Joins names as "a, b and c", and counts the rest if there are too many."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) > most + 1:
        distinct[most:] = [f"{len(distinct) - most} more"]
    return " and ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))


def begin_sentence(states: Sequence[CapturedState], singular: str, plural: str) -> str:
    """Returns the start of a sentence, such as "/pricing has" or "3 pages have"."""
    return (
        f"{re.sub('^the', 'The', states[0].name)} {singular}"
        if len(states) == 1
        else f"{count(len(states), 'page')} {plural}"
    )
