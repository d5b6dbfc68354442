"""Opens a page and activates its controls. If that fails, only that check is inconclusive."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.run_browser import (
    AS_PLANNED,
    CHECK_HEIGHT,
    BrowserUse,
    OnFailure,
    RunBrowser,
    use_browser,
)
from evident.evidence.capture.actions import ActivateControl, BrowserAction, FollowHref, Open
from evident.evidence.capture.step import Control, Step
from evident.evidence.capture.urls import web_url
from evident.evidence.errors import first_problem
from evident.evidence.text.normalize import clip
from evident.evidence.verify.link_targets import find_visits, is_expected_address
from evident.evidence.verify.records import Undecidable
from evident.evidence.wrong_page.records import NOT_FOUND
from evident.evidence.wrong_page.redirects import redirected_elsewhere

StepOrReason = tuple[int, Step] | str  # A numbered step, or why the page was not reached.
NOT_REACHED = "The run ended before it reached this page."
MAX_WAITS_PER_PHRASE = 2  # A phrase may first appear outside the checked section.
MAX_STEPS_PER_PAGE = 3  # It takes three if the page opens only from a link.


@asynccontextmanager
async def use_check_browser(
    active_run: ActiveRun, height: int = CHECK_HEIGHT, use: BrowserUse = AS_PLANNED
) -> AsyncIterator[RunBrowser]:
    """Provides a browser. After a failure or a timeout, what was captured is still judged."""
    max_bytes = active_run.settings.max_response_bytes
    with mark_incomplete_on_failure(active_run):
        async with use_browser(
            active_run, max_bytes=max_bytes, pictured_height=height, use=use
        ) as run_browser:
            with active_run.time_limit():
                yield run_browser


@contextmanager
def mark_incomplete_on_failure(active_run: ActiveRun) -> Iterator[None]:
    """Marks the run as incomplete when a known problem is raised, and lets the run continue."""
    try:
        yield
    except Exception as error:
        if not (problem := first_problem(error)) or problem.state == "unavailable":
            raise
        active_run.mark_incomplete(problem.fault, first=True)


async def open_page_state(
    browser: RunBrowser,
    url: str,
    controls: Sequence[Callable[[Step], Control | None]],
    look_for: Sequence[str],
    via: str = "",
    *,
    allow_moved: bool = False,
    fresh: bool = False,
) -> StepOrReason:
    """Opens a page, activates controls on it, and returns the last step or why it failed.

    Each function in `controls` finds the next control on the page as it is then, or returns None to
    skip it. `via` is a page that links to `url`. With `allow_moved`, the page may have moved to a
    new address.
    """
    run_steps = partial(browser.run_steps, on_failure=OnFailure.STOP, look_for=look_for)
    step = await run_steps([Open(url=url)], fresh=fresh, as_new_visitor=True)
    if fault := step.fault:
        # An app's route may return 404, and still open when its link is clicked.
        if via and (step.http_status == 404 or fault.code == NOT_FOUND):
            step = await run_steps([Open(url=via), FollowHref(href=url)])
        if step.fault:
            return fault.detail
    if doubt := step.doubt or redirected_elsewhere(step, allow_moved=allow_moved):
        return doubt
    try:
        step = await run_steps(_activate_each(controls, browser))
    except Undecidable as doubt:
        return str(doubt)
    return step.fault.detail if step.fault else (len(browser.active_run.steps) - 1, step)


def _activate_each(
    controls: Sequence[Callable[[Step], Control | None]], browser: RunBrowser
) -> Iterator[BrowserAction]:
    """Yields an action for each control that is off. Each is taken before the next is found."""
    for find in controls:
        assert browser.last_step
        if (control := find(browser.last_step)) and not control.active:
            yield ActivateControl(control=control.identity)
            _require_activated(control, browser.last_step)


def _require_activated(control: Control, step: Step) -> None:
    change, label = step.change, clip(control.text, 60)
    if step.doubt:
        raise Undecidable(step.doubt)
    if change and change.stopped_by:
        raise Undecidable(f"The control “{label}” could not be used. {change.stopped_by}")
    if change and change.after is False and control.kind != "button":
        raise Undecidable(f"The control “{label}” did not turn on.")
    if change and change.outcome == "no_change" and not change.after:
        raise Undecidable(f"The control “{label}” changed nothing, and does not say that it is on.")


async def await_text(browser: RunBrowser, phrases: Sequence[str]) -> list[tuple[int, Step]]:
    """Runs the page's timers, and returns each step in which a phrase appeared or it failed."""
    later: list[tuple[int, Step]] = []
    while len(later) < max(1, MAX_WAITS_PER_PHRASE * len(phrases)):
        if not (step := await browser.await_text(phrases)):
            break
        later.append((len(browser.active_run.steps) - 1, step))
        if step.fault or step.doubt:
            break
    return later


async def visit_expected_links(
    browser: RunBrowser, page: Step, links: Sequence[tuple[str, str]]
) -> None:
    """Opens each address that is expected of a link, if the page has a link to it."""
    for _, expected in links:
        matching = (
            link.href
            for link in page.links
            if link.visible and is_expected_address(expected, link.href, page.url)
        )
        if (
            (href := next(matching, None))
            and web_url(href)
            and not find_visits(href, browser.active_run.steps)
        ):
            await open_page_state(browser, href, (), (), via=page.url)
