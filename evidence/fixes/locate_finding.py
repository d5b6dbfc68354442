"""Finds the pages and passages of an earlier finding in a later run.

Each method of `RunPair` raises `Undecidable` if the later run did not fully capture the same thing.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key, parse, short_name
from evident.evidence.findings.quotes import list_declarations
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.questions.records import QuestionOutcome
from evident.evidence.rules.site_evidence import CapturedState, Site
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip, find_exact_quote, fold
from evident.evidence.verify.locate_element import cite_counterpart
from evident.evidence.verify.page_state import derive_page_state, find_step_in_state
from evident.evidence.verify.records import Undecidable


def to_site_evidence(run: Run) -> Site:
    return Site(run.steps, run.survey or Survey())


class RunPair:
    """The evidence of an earlier run (`before`) and of a later one (`now`)."""

    def __init__(self, earlier: Run, run: Run) -> None:
        self.before, self.now = _with_pdf_pages(earlier), _with_pdf_pages(run)
        self._outcomes = run.buyer_questions

    def find_outcome(self, question: str) -> QuestionOutcome | None:
        """Returns what came of the question in the later run, if that asked it."""
        return next((o for o in self._outcomes if fold(o.question) == fold(question)), None)

    def pair_pages(self, finding: Finding) -> list[tuple[CapturedState, CapturedState]]:
        """Returns each page that the finding is on, as it first loaded in the two runs."""
        urls = (*(self.before.steps[c.step].url for c in finding.citations), *finding.pages)
        pairs = []
        for key, url in {page_key(url): url for url in urls}.items():
            was, now = (
                next((state for state in site.states if state.key == key), None)
                for site in (self.before, self.now)
            )
            if not (was and now):
                raise Undecidable(self._explain_unread(url))
            _require_whole(was.step, now.step, finding)
            pairs.append((was, now))
        return pairs

    def find_state(self, citation: Citation, finding: Finding) -> CapturedState:
        """Returns the state of the later run that corresponds to the citation's step."""
        was = self.before.steps[citation.step]
        if citation.source == "robots.txt" and not self.now.survey.robots_read:
            raise Undecidable("robots.txt was not read again.")
        page_state = derive_page_state(self.before.steps, citation.step, citation.element)
        number = find_step_in_state(page_state, self.now.steps)
        step = self.now.steps[number]
        _require_whole(was, step, finding)
        start = fold(citation.quote)[:80]
        closed = next((c for c in step.controls if not c.active and start in fold(c.hint)), None)
        if closed and not has_quote(step, citation.quote):
            raise Undecidable(
                f"The passage is now under “{clip(closed.text, 60)}”, which was not opened."
            )
        return next(state for state in self.now.states if state.number == number)

    def find_passage(self, citation: Citation, finding: Finding) -> Citation | None:
        """Returns the cited element in the later run, or the one that has replaced it."""
        if citation.element is None:
            return None
        was, now = self.before.steps[citation.step], self.find_state(citation, finding)
        text = was.elements[citation.element].text
        if found := cite_counterpart(was, citation.element, now.number, now.step):
            return found
        same = [index for index, element in enumerate(now.step.elements) if element.text == text]
        return Citation(now.number, same[0], text) if len(same) == 1 else None

    def list_reworded(self, finding: Finding) -> list[Citation]:
        """Returns the citations whose words are no longer on their pages."""
        return [
            citation
            for citation in finding.citations
            for state in [self.find_state(citation, finding)]
            if citation.source != "robots.txt" and not has_quote(state.step, citation.quote)
        ]

    def _explain_unread(self, url: str) -> str:
        name = clip(short_name(url), 80)
        for step in self.now.steps:
            if page_key(step.requested_url) == page_key(url):
                if step.fault:
                    return f"{name} could not be read again."
                return f"{name} now redirects to {clip(short_name(step.url), 80)}."
        return f"{name} was not read again."


def has_quote(step: Step, quote: str) -> bool:
    """Tells whether the quote is in the step's text, declarations or links."""
    declared = (text for _, text in list_declarations(step))
    links = (link.text or link.href for link in step.links if link.visible and link.element is None)
    return any(
        find_exact_quote(quote, text) for text in (step.text, *step.covered_text, *declared, *links)
    )


def is_page_replaced(was: Step, now: Step, finding: Finding) -> bool:
    """Tells whether all of the page's other content is gone, as with a maintenance notice."""
    others = _list_uncited(was, finding)
    return bool(others) and not others & set(_list_content(now))


def _with_pdf_pages(run: Run) -> Site:
    """Gives each pictured page of a PDF an address of its own, so that it pairs like any page."""

    def as_page(step: Step) -> Step:
        url = f"{parse(step.url).document}#/page/{step.pdf_page}"
        return replace(step, url=url, requested_url=url, pdf_page=0)

    steps = [as_page(step) if step.pdf_page else step for step in run.steps]
    return Site(steps, run.survey or Survey())


def _require_whole(was: Step, now: Step, finding: Finding) -> None:
    name = clip(short_name(was.url), 80)
    if now.doubt:
        raise Undecidable(f"{name} may not have loaded properly.")
    if now.text_truncated or set(now.degraded) - set(was.degraded):
        raise Undecidable(f"Only part of {name} was captured this time.")
    before, after, others = _list_content(was), _list_content(now), _list_uncited(was, finding)
    is_halved = 2 * len(after) <= len(before) and 2 * len(others & set(after)) < len(others)
    if is_halved or (before and not after):
        raise Undecidable(f"Most of {name} is gone, so it may have failed to load.")


def _list_content(step: Step) -> Sequence[str]:
    return [element.text for element in step.elements if element.landmark == "main"]


def _list_uncited(step: Step, finding: Finding) -> set[str]:
    quotes = [citation.quote for citation in finding.citations if citation.source == "page"]
    return {
        text
        for text in _list_content(step)
        if not any(find_exact_quote(quote, text) for quote in quotes)
    }
