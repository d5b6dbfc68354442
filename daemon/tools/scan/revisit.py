"""Renders what a rescan must see: the places of open findings, and facts that have changed."""

from collections.abc import Sequence
from contextlib import suppress

from evident.daemon.tools.scan.navigator import Navigator
from evident.daemon.tools.scan.render_passages import render_pages
from evident.evidence.compare.changed_values import pair_changed_values
from evident.evidence.facts.records import FactSheet
from evident.evidence.questions.records import Candidate
from evident.evidence.register.records import RegisteredFinding
from evident.evidence.snapshot.records import ListedPage, PageWithContent, Passage
from evident.evidence.text.normalize import clip_at_word
from evident.evidence.verify.page_state import find_clicked_control, find_step_in_state
from evident.evidence.verify.records import PageState, Undecidable

_PURPOSE = "An open finding is about it"
_MOST_CHANGES = 8
_LOOKED_FOR = 200  # characters


async def revisit_findings(navigator: Navigator, findings: Sequence[RegisteredFinding]) -> None:
    """Renders each finding's pages, and opens the controls that showed its quotes."""
    for entry in findings:
        places = [place for place in entry.places if not place.pdf_page]
        for place in places:
            navigator.look_for(place.state.url, clip_at_word(place.quote, _LOOKED_FOR))
        pages = [*(place.state.url for place in places), *entry.finding.pages]
        await render_pages(navigator, pages, _PURPOSE)
        for place in places:
            await _reach_state(navigator, place.state)


def list_cited_pdf_pages(findings: Sequence[RegisteredFinding]) -> list[Candidate]:
    return [
        Candidate(ListedPage(place.state.url, ""), Passage(place.quote, pdf_page=place.pdf_page))
        for entry in findings
        for place in entry.places
        if place.pdf_page
    ]


def list_changed_passages(
    earlier: FactSheet, now: FactSheet, pages: Sequence[PageWithContent]
) -> list[Candidate]:
    """Returns the passages that give a fact a new value."""
    values = [new[0] for _, _, new in pair_changed_values(earlier, now) if new]
    distinct = {value.value: value for value in reversed(values)}.values()
    found = (
        next(
            (
                Candidate(page, passage)
                for page, content in pages
                if page.url == value.url
                for passage in content.passages
                if value.quote in passage.text
            ),
            None,
        )
        for value in distinct
    )
    return list(filter(None, found))[:_MOST_CHANGES]


async def _reach_state(navigator: Navigator, state: PageState) -> None:
    with suppress(Undecidable):
        find_step_in_state(state, navigator.active_run.steps)
        return
    page = navigator.find_first_visit(state.url)
    if not (page and navigator.has_steps() and await navigator.go_back(page.url)):
        return
    for click in (click for click in state.presses if click.needed):
        with suppress(Undecidable):
            control = find_clicked_control(click, navigator.current_step or page)
            await navigator.use_control(page.url, control, _PURPOSE)
