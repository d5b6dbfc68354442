"""Shows passages in the browser: goes to each, opens its control, and pictures it."""

from collections.abc import Sequence
from functools import partial

from evident.daemon.tools.scan.navigator import Navigator
from evident.daemon.tools.scan.rule_strategy import open_controls
from evident.evidence.capture.actions import ControlIdentity, Open, Scroll
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import document_key
from evident.evidence.navigation.choose_controls import find_hiding_controls, find_other_period
from evident.evidence.questions.locate import PassageLocator, ShownPassage
from evident.evidence.questions.records import Candidate
from evident.evidence.text.normalize import clip_at_word

_MOST_CONTROLS = 3  # for one passage
_LOOKED_FOR = 80  # characters of a passage


def look_for_passages(navigator: Navigator, wanted: Sequence[Candidate]) -> None:
    """Makes these the only passages that the navigator looks for."""
    navigator.forget_phrases()
    for candidate in wanted:
        line = max(candidate.passage.text.splitlines(), key=len)
        navigator.look_for(_find_page(candidate), clip_at_word(line, _LOOKED_FOR))


async def render_passages(
    navigator: Navigator, wanted: Sequence[Candidate], *, is_brief: bool = False
) -> None:
    """Renders the passages page by page, in the order given, while the run's limits allow."""
    on_pages = [candidate for candidate in wanted if not candidate.passage.pdf_page]
    look_for_passages(navigator, on_pages)
    for url in dict.fromkeys(map(_find_page, on_pages)):
        if navigator.is_pending(url) and navigator.has_room(for_evidence=True):
            purpose = "It holds a passage that the report needs"
            arrive = partial(_open_controls_at, navigator, url)
            await navigator.go_to(
                url, purpose=purpose, on_arrival=arrive, for_evidence=True, is_brief=is_brief
            )
        for candidate in on_pages:
            if _find_page(candidate) == url and navigator.find_first_visit(url):
                await _show_passage(navigator, candidate)


async def render_pages(navigator: Navigator, urls: Sequence[str], purpose: str) -> None:
    """Renders the pages that have not been, while the run's limits allow."""
    for url in dict.fromkeys(urls):
        if navigator.may_visit(url) and navigator.has_room(for_evidence=True):
            arrive = partial(_open_controls_at, navigator, url)
            await navigator.go_to(url, purpose=purpose, on_arrival=arrive, for_evidence=True)


async def render_briefly(
    navigator: Navigator, url: str, quotes: Sequence[str], purpose: str
) -> None:
    """Opens a page by its address, and pictures only its first screen and these quotes."""
    if navigator.may_visit(url) and navigator.has_room(for_evidence=True):
        for quote in quotes:
            navigator.look_for(url, clip_at_word(quote, _LOOKED_FOR))
        if not (page := await navigator.take(Open(url=url, purpose=purpose), is_brief=True)).fault:
            await _open_controls_at(navigator, url, page)
        navigator.frontier.rule_out(url)


async def try_other_billing(navigator: Navigator, url: str) -> None:
    """Shows the page's prices for the other billing period, unless a step already has."""
    await render_pages(navigator, [url], "It lists prices")
    if not (page := navigator.find_first_visit(url)):
        return
    tried = _list_tried(navigator, page)
    for control in find_other_period(page.controls, [c for c in page.controls if not c.active]):
        if (
            control.identity not in tried
            and navigator.has_steps()
            and await navigator.go_back(page.url)
        ):
            await navigator.use_control(page.url, control, "It shows other prices")


async def _open_controls_at(navigator: Navigator, url: str, page: Step) -> None:
    if document_key(page.url) == document_key(url):
        await open_controls(navigator, page)


async def _show_passage(navigator: Navigator, candidate: Candidate) -> None:
    """Opens the controls that may hide the passage until it shows, and then pictures it."""
    page = navigator.find_first_visit(_find_page(candidate))
    assert page
    steps, shown = navigator.active_run.steps, _locate(navigator, candidate)
    if shown and (shown.is_pictured or steps[shown.step].altered):
        return
    if not shown and not find_hiding_controls(page, candidate.passage):
        return
    if not (navigator.has_steps() and await navigator.go_back(page.url, unaltered=bool(shown))):
        return
    tried = _list_tried(navigator, page)
    for _ in range(_MOST_CONTROLS):
        current = navigator.current_step
        if (shown := _locate(navigator, candidate)) or not current:
            break
        hiding = find_hiding_controls(current, candidate.passage)
        if not (control := next((c for c in hiding if c.identity not in tried), None)):
            break
        tried.add(control.identity)
        await navigator.use_control(page.url, control, "It hides a passage that the report needs")
    if shown and not shown.is_pictured and navigator.has_steps():
        top = steps[shown.step].elements[shown.main_element].top
        await navigator.take(Scroll(offset=max(0, top - 200), purpose="Picture a passage"))


def _list_tried(navigator: Navigator, page: Step) -> set[ControlIdentity]:
    steps, key = navigator.active_run.steps, document_key(page.url)
    return {step.change.control for step in steps if step.change and document_key(step.url) == key}


def _locate(navigator: Navigator, candidate: Candidate) -> ShownPassage | None:
    return PassageLocator(navigator.active_run.steps).locate(candidate)


def _find_page(candidate: Candidate) -> str:
    return candidate.page.shown_on or candidate.page.url
