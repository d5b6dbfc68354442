"""Captures a page for a gate, and finds what varies in it by loading it a second time.

A counter that grows by a digit moves the words after it, and may move the rest of the page. So
pictures are compared while the page shows the same words in place of those that vary. The picture
that is stored is always of the page as it loaded.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

import anyio
from anyio.to_thread import run_sync
from msgspec.structs import replace

from evident.actors.browser.messages import Examine, GateExamination
from evident.actors.renderer.messages import Compare, PictureComparison
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.settings.schema import Settings
from evident.daemon.tools.gate.page_side import NotLoaded, PageSide, has_dev_overlay
from evident.evidence.advice import Advice, advise
from evident.evidence.capture.gaps import Gap
from evident.evidence.capture.step import Step
from evident.evidence.gate import varying_content
from evident.evidence.gate.health import find_problems
from evident.evidence.gate.health.records import Health, Inspection, PageWeight
from evident.evidence.gate.records import (
    Audit,
    Baseline,
    Capture,
    Difference,
    GateElement,
    GateSpec,
)

PicturedCapture = tuple[Capture, bytes]
_SECONDS_BETWEEN_LOADS = 1.05  # This lets a clock on the page tick between the two pictures.
_SEED = 1


async def compare_captures(
    active_run: ActiveRun, settings: Settings, before: PicturedCapture, after: PicturedCapture
) -> PictureComparison:
    """Compares two captures. The renderer is asked only if they are not identical."""
    old, new = (
        [(element.text, element.looks, element.value) for element in each.things]
        for each, _ in (before, after)
    )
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
    """Takes the captures of one page that a gate needs.

    The attributes are those of the first load. `capture` also records whatever is known to vary.
    """

    step: Step
    _first: GateExamination

    def __init__(self, side: PageSide, settings: Settings, spec: GateSpec) -> None:
        self.side = side
        self.spec = spec
        self._browser = side.browser
        self._settings = settings
        self._captured_at = 0.0
        self._clock = datetime.now(UTC)
        self._second_seed = _SEED
        # This is the first load, pictured with the baseline's varying words in place of its own.
        self._reworded: PicturedCapture | None = None
        self._has_second_load = False
        self.capture = Capture(width=0, height=0, whole_height=0)

    @property
    def picture(self) -> bytes:
        return self._first.picture

    @property
    def audit(self) -> Audit | None:
        return self._first.audit

    @property
    def inspection(self) -> Inspection | None:
        return self._first.inspection

    @property
    def weight(self) -> PageWeight:
        return self._first.weight

    @property
    def own_failures(self) -> list[str]:
        """The site's own failed requests that may have cost content, if health is checked."""
        explained = self.inspection.own_failures if self.inspection else ()
        return [each for each in self.step.degraded if each in explained]

    @property
    def frame_gaps(self) -> tuple[Gap, ...]:
        return self.step.gaps if self.capture.has_frames else ()  # Its frames may all be ignored.

    def list_degraded(self) -> list[str]:
        """Returns why the capture may lack content, besides what is a problem of its health."""
        # The words of a frame are compared, so a frame that should have loaded must have.
        frames = [gap.summary for gap in self.frame_gaps if gap.is_failed_frame]
        overlay = ["a dev server's error overlay covers the page"] * has_dev_overlay(self.step)
        own = [each for each in self.step.degraded_outside_frames if each not in self.own_failures]
        return [*own, *frames, *overlay]

    def pin_clock(self, baseline: Baseline | None) -> None:
        """Starts the page's clock when the baseline's started, so that dates on it are the same."""
        if baseline:
            self._clock = datetime.fromisoformat(baseline.capture.clock or baseline.saved_at)
        if baseline and baseline.capture.format == 1:
            # It had other random numbers, so a second load must show what those decide.
            self._second_seed = _SEED + 1
        # From the start of a minute, a page is pictured before its clock shows the next one.
        self._clock = self._clock.replace(second=0, microsecond=0)
        self._browser.pin_pages(self._clock, seed=_SEED)

    def share_clock_with(self, other: "PageCaptures") -> None:
        self._clock = other._clock
        self._browser.pin_pages(self._clock, seed=_SEED)

    async def open(self) -> NotLoaded | None:
        if isinstance(loaded := await self.side.load(), NotLoaded):
            return loaded
        self.step = loaded
        return None

    async def capture_first_load(self, baseline: Capture | None) -> None:
        """Captures the open page. The audit comes last, because it changes the page."""
        if baseline and baseline.has_varying_words and "visual" in self.spec.aspects:
            self._reworded = await self._capture_with_words_of(baseline.things)
        self._captured_at = anyio.current_time()
        self._first = await self._examine(self.spec.aspects)
        self.capture = self._first.capture

    async def capture_as_base_of(self, head: "PageCaptures") -> None:
        """Captures the open page, and audits it only by the rules that the head breaks."""
        rules = tuple({each.rule for each in head.audit.blocking}) if head.audit else ()
        aspects = [aspect for aspect in self.spec.aspects if aspect != "a11y" or rules]
        self._first = await self._examine(aspects, rules=rules)
        self.capture = self._first.capture

    async def assess_health(self, known_links: Mapping[str, object] = {}) -> Health:
        """Follows the page's links, with new ones first, and lists the problems of this load."""
        found, roots = self.inspection, self.side.builds.roots
        assert found
        links = sorted(found.links, key=lambda link: link.label in known_links)
        addresses = [link.address for link in links]
        dead_ends, unchecked = await self.side.find_dead_ends(addresses, self.step)
        problems = find_problems.list_problems(found, dead_ends, roots)
        as_baseline = find_problems.build_health_baseline(found, problems, self.weight, roots)
        return Health(
            problems=tuple(problems),
            console_errors=tuple(e.message for e in found.errors if e.kind == "console"),
            unchecked_links=unchecked,
            as_baseline=replace(as_baseline, url=self.step.url),
        )

    async def inspect_again(self) -> Inspection | None:
        """Inspects a second load of the page. It returns None if there is none."""
        return (await self._examine(["health"])).inspection if await self._load_again() else None

    async def audit_again(self, rules: tuple[str, ...]) -> Audit | None:
        """Audits a new load by these rules. It returns None if the page does not load."""
        if isinstance(await self.side.load(), NotLoaded):
            return None
        return (await self._examine(["a11y"], rules=rules)).audit

    async def compare_with(self, baseline: Capture, picture: bytes) -> PictureComparison | str:
        """Returns the difference, or why the page is too unstable to judge."""
        active_run, before = self._browser.active_run, (baseline, picture)
        comparison = await compare_captures(
            active_run, self._settings, before, self._reworded or (self.capture, self.picture)
        )
        if not comparison.difference.regions:
            if baseline.has_varying_words:
                mark = varying_content.copy_varying_marks
                self.capture = await run_sync(mark, self.capture, baseline.things)
            self.capture = _copy_variation(self.capture, baseline)
            return comparison
        if doubt := await self.detect_variation():
            return doubt
        if self.capture.has_varying_words or baseline.has_varying_words:
            like = await run_sync(varying_content.reword_like_baseline, self.capture, baseline)
            capture, picture = await self._capture_with_words_of(like)
            after = _copy_variation(capture, self.capture), picture
            comparison = await compare_captures(active_run, self._settings, before, after)
        elif self.capture.unstable:
            comparison = await compare_captures(
                active_run, self._settings, before, (self.capture, self.picture)
            )
        if not self.capture.unstable:
            self.capture = _copy_variation(self.capture, baseline)
        return comparison

    async def detect_variation(self) -> str:
        """Loads the page again, and records in `capture` what differs between the loads.

        It returns why the page is too unstable to judge, or an empty string.
        """
        if self._has_second_load:
            return ""
        if not await self._load_again():
            return "The page did not load a second time."
        second = await self._capture_with_words_of(())
        first = await run_sync(varying_content.mark_varying_words, self.capture, second[0])
        if first.has_varying_words:
            second = await self._capture_with_words_of(first.things)
            first = await run_sync(varying_content.copy_varying_marks, first, second[0].things)
        no_tolerance = replace(self._settings, tolerance=0)
        comparison = await compare_captures(
            self._browser.active_run, no_tolerance, second, (first, self.picture)
        )
        regions = comparison.difference.regions
        tolerance = self._settings.tolerance
        first = await run_sync(
            varying_content.record_variation, first, second[0], regions, tolerance
        )
        if regions and varying_content.is_mostly_unstable(first):
            return advise(
                f"Most of the page differs between two loads of it: {regions[0].description}.",
                Advice.IGNORE_VARYING_PART,
            )
        self.capture = first
        return ""

    async def _load_again(self) -> bool:
        if not self._has_second_load:
            await anyio.sleep_until(self._captured_at + _SECONDS_BETWEEN_LOADS)
            later = self._clock + timedelta(seconds=_SECONDS_BETWEEN_LOADS)
            self._browser.pin_pages(later, seed=self._second_seed)
            self._has_second_load = not isinstance(await self.side.load(), NotLoaded)
        return self._has_second_load

    async def _capture_with_words_of(self, elements: tuple[GateElement, ...]) -> PicturedCapture:
        examination = await self._examine(["visual"], like=elements)
        return examination.capture, examination.picture

    async def _examine(
        self,
        aspects: Sequence[str],
        *,
        like: tuple[GateElement, ...] = (),
        rules: tuple[str, ...] | None = None,
    ) -> GateExamination:
        spec, active_run = self.spec, self._browser.active_run
        request = Examine(
            run_id=active_run.plan.run_id,
            selector=spec.selector,
            ignore=spec.ignore,
            visual="visual" in aspects,
            a11y="a11y" in aspects,
            health="health" in aspects,
            rules=rules,
            contrast=self._settings.contrast_aa,
            most_text=self._settings.max_text_nodes,
            like=like,
        )
        examination = await self._browser.examine(request)
        assert active_run.isolation
        conditions = replace(
            examination.capture.conditions,
            browser=f"Chromium {active_run.isolation.browser.partition('.')[0]}",
            fonts=examination.fonts,
            viewport=self._browser.setup.viewport,
            selector=spec.selector,
            preferences=self._browser.setup.preferences,
        )
        capture = replace(examination.capture, conditions=conditions, clock=self._clock.isoformat())
        return replace(examination, capture=capture)


def _copy_variation(capture: Capture, other: Capture) -> Capture:
    """Returns `capture` with the variation that is recorded in `other`."""
    return replace(capture, unstable=other.unstable, variation=other.variation)
