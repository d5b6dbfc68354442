"""Captures a page for a gate, and finds what varies in it by loading it a second time.

A counter that grows by a digit moves the words after it, and may move the rest of the page. So
pictures are compared while the page shows the same words in place of those that vary. The picture
that is stored is always of the page as it loaded.
"""

from collections.abc import Awaitable, Callable

import anyio
from anyio.to_thread import run_sync
from msgspec.structs import replace

from evident.actors.browser.messages import Examine, GateExamination
from evident.actors.renderer.messages import Compare, PictureComparison
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.run_browser import RunBrowser
from evident.daemon.settings.schema import Settings
from evident.evidence.advice import Advice, advise
from evident.evidence.gate import varying_content
from evident.evidence.gate.records import Audit, Capture, Conditions, Difference, Spec, Thing

PicturedCapture = tuple[Capture, bytes]
_APART_SECONDS = 1.05  # so that a clock on the page has ticked between two shots


async def compared(
    active_run: ActiveRun, settings: Settings, before: PicturedCapture, after: PicturedCapture
) -> PictureComparison:
    old, new = ([(t.text, t.looks, t.value) for t in each.things] for each, _ in (before, after))
    if before[1] == after[1] and old == new:
        return PictureComparison(Difference(), b"")
    request = Compare(
        *before,
        *after,
        threshold=settings.threshold,
        tolerance=settings.tolerance,
        align=settings.align,
    )
    return await active_run.actors.renderer.ask(request)


class PageCaptures:
    """`capture` and `picture` are of the first load, with all that is known to vary in it."""

    def __init__(
        self,
        browser: RunBrowser,
        settings: Settings,
        spec: Spec,
        again: Callable[[], Awaitable[bool]],
    ) -> None:
        self._browser = browser
        self._settings = settings
        self._spec = spec
        self._again = again
        self._pictured_at = 0.0
        self._reworded: PicturedCapture | None = None  # with the baseline's varying words
        self._has_second_load = False
        self.capture = Capture(width=0, height=0, whole_height=0)
        self.picture = b""

    async def capture_first_load(self, baseline: Capture | None) -> Audit | None:
        """The audit comes last, because it changes the page."""
        if baseline and baseline.has_varying_words and "visual" in self._spec.aspects:
            self._reworded = await self._picture_like(baseline.things)
        self._pictured_at = anyio.current_time()
        seen = await self._examine(a11y="a11y" in self._spec.aspects)
        self.capture, self.picture = seen.capture, seen.picture
        return seen.audit

    async def compare_with(self, baseline: Capture, picture: bytes) -> PictureComparison | str:
        """Returns the difference, or why the page is too unstable to judge."""
        active_run, before = self._browser.active_run, (baseline, picture)
        found = await compared(
            active_run, self._settings, before, self._reworded or (self.capture, self.picture)
        )
        if not found.difference.regions:
            if baseline.has_varying_words:
                mark = varying_content.with_words_marked_as
                self.capture = await run_sync(mark, self.capture, baseline.things)
            self.capture = _with_variation_of(self.capture, baseline)
            return found
        if doubt := await self.find_what_varies():
            return doubt
        if self.capture.has_varying_words or baseline.has_varying_words:
            like = await run_sync(varying_content.reworded_as, self.capture, baseline)
            capture, picture = await self._picture_like(like)
            after = _with_variation_of(capture, self.capture), picture
            found = await compared(active_run, self._settings, before, after)
        elif self.capture.unstable:
            found = await compared(active_run, self._settings, before, (self.capture, self.picture))
        if not self.capture.unstable:
            self.capture = _with_variation_of(self.capture, baseline)
        return found

    async def find_what_varies(self) -> str:
        """Returns why the page is too unstable to judge, if it is."""
        if self._has_second_load:
            return ""
        await anyio.sleep_until(self._pictured_at + _APART_SECONDS)
        if not await self._again():
            return "The page did not load a second time."
        self._has_second_load = True
        second = await self._picture_like(())
        first = await run_sync(varying_content.with_varying_words, self.capture, second[0])
        if first.has_varying_words:
            second = await self._picture_like(first.things)
            first = await run_sync(varying_content.with_words_marked_as, first, second[0].things)
        exactly = replace(self._settings, tolerance=0)
        found = await compared(self._browser.active_run, exactly, second, (first, self.picture))
        regions = found.difference.regions
        tolerance = self._settings.tolerance
        first = await run_sync(varying_content.with_variation, first, second[0], regions, tolerance)
        if regions and varying_content.is_mostly_unstable(first):
            return advise(
                f"Most of the page differs between two loads of it: {regions[0].description}.",
                Advice.IGNORE_VARYING_PART,
            )
        self.capture = first
        return ""

    async def _picture_like(self, things: tuple[Thing, ...]) -> PicturedCapture:
        seen = await self._examine(a11y=False, like=things)
        return seen.capture, seen.picture

    async def _examine(self, *, a11y: bool, like: tuple[Thing, ...] = ()) -> GateExamination:
        spec, active_run = self._spec, self._browser.active_run
        wanted = Examine(
            run_id=active_run.plan.run_id,
            selector=spec.selector,
            ignore=spec.ignore,
            visual="visual" in spec.aspects,
            a11y=a11y,
            contrast=self._settings.contrast_aa,
            most_text=self._settings.max_text_nodes,
            like=like,
        )
        seen = await self._browser.examine(wanted)
        assert active_run.isolation
        browser = f"Chromium {active_run.isolation.browser.partition('.')[0]}"
        conditions = Conditions(browser, seen.fonts, active_run.plan.setup.viewport, spec.selector)
        return replace(seen, capture=replace(seen.capture, conditions=conditions))


def _with_variation_of(capture: Capture, other: Capture) -> Capture:
    return replace(capture, unstable=other.unstable, variation=other.variation)
