"""Audits the accessibility of a page and of the frames that it has loaded."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import reduce

import anyio
from msgspec.structs import replace
from PIL import Image as Pillow

from evident.actors.browser import probe
from evident.actors.browser.capture.gate_picture import (
    MAX_PICTURE_HEIGHT,
    make_relative,
    take_screenshot,
)
from evident.actors.browser.capture.keyboard_focus import tab_through_page
from evident.actors.browser.capture.read_page import ReadDocument, read_page
from evident.actors.browser.frame import PageMoved
from evident.actors.browser.messages import Examine
from evident.actors.browser.tab import Tab
from evident.actors.runtime.gather import both
from evident.evidence.capture.step import Box
from evident.evidence.gate.accessibility import (
    KEYBOARD_RULES,
    AxeResults,
    OwnRuleResults,
    ProbedIssue,
    UnmeasuredText,
    build_audit,
)
from evident.evidence.gate.records import Audit

Ratios = list[tuple[float, float] | None]
_AXE_SECONDS = 60
_FOUND_BY_KEYBOARD = frozenset({*KEYBOARD_RULES, "aria-hidden-focus"})


class _PageRuleResults(OwnRuleResults, frozen=True):
    frames: list[tuple[int, ProbedIssue]]  # Each frame's key, and what to say if it is not audited.


async def run_audit(tab: Tab, request: Examine, frame: Box, screen: Box) -> Audit:
    """Audits a page that has loaded axe-core already. Boxes are given within `frame`."""
    options = {"contrast": request.contrast, "most_text": request.most_text, "only": request.rules}
    of_page = options | {"selector": request.selector}
    axe_results = await tab.ask("runAxe", AxeResults, of_page, seconds=_AXE_SECONDS)
    measure = await _capture_glyphs(tab, axe_results.texts, screen)

    async def run_own_rules() -> list[OwnRuleResults]:
        own_results = await tab.ask("ownCriteria", _PageRuleResults, request.selector)
        framed = await _audit_frames(tab, dict(own_results.frames), options | {"selector": ""})
        walks = request.rules is None or not _FOUND_BY_KEYBOARD.isdisjoint(request.rules)
        return [
            own_results,
            *framed,
            *([await tab_through_page(tab, request.selector)] if walks else []),
        ]

    ratios, own_results = await both(lambda: anyio.to_thread.run_sync(measure), run_own_rules)
    audit = build_audit(axe_results, ratios, own_results, request.contrast)
    violations = (replace(v, box=v.box and make_relative(frame, v.box)) for v in audit.violations)
    return replace(audit, violations=tuple(violations))


async def _audit_frames(
    tab: Tab, frames: dict[int, ProbedIssue], options: object
) -> list[OwnRuleResults]:
    """Audits what is loaded in these frames. Each of the others is left as a doubt."""
    results, unaudited = [], dict(frames)
    for document in (await read_page(tab)).documents[1:] if frames else ():
        *_, (_, outermost) = document.list_lineage()
        with suppress(PageMoved):
            # axe-core waits for timers, which never fire in a frame that may run no scripts.
            can_run = await document.frame.ask_maybe("askWatcher", list[str], "pageEvents")
            if outermost.key in frames and can_run is not None:
                results.append(await _audit_frame(document, frames[outermost.key].box, options))
                unaudited.pop(outermost.key, None)
    return [*results, OwnRuleResults([], list(unaudited.values()), [])]


async def _audit_frame(document: ReadDocument, box: Box | None, options: object) -> OwnRuleResults:
    """Audits a frame. Its issues are shown at `box`, the outermost frame's place on the page."""

    def move_to_page(issue: ProbedIssue) -> ProbedIssue:
        selector = document.locate_selector(issue.selector)
        return replace(issue, selector=selector, box=box, inner_box=issue.box)

    await document.frame.load_library(probe.axe_source())
    found = await document.frame.ask("runAxe", AxeResults, options, seconds=_AXE_SECONDS)
    own = await document.frame.ask("ownCriteria", OwnRuleResults, "")
    doubts = [*found.doubts, *own.doubts, *(text.issue for text in found.texts)]
    violations = [*found.violations, *own.violations]
    return OwnRuleResults([*map(move_to_page, violations)], [*map(move_to_page, doubts)], [])


async def _capture_glyphs(
    tab: Tab, texts: list[UnmeasuredText], screen: Box
) -> Callable[[], Ratios]:
    """Takes pictures with the text hidden and with it drawn thick.

    It returns a function that measures contrast from them, which can run in another thread.
    """
    bands = [text.words[0].y // MAX_PICTURE_HEIGHT if text.words else None for text in texts]
    page = replace(screen, height=max((w.bottom for each in texts for w in each.words), default=0))
    words: dict[int | None, list[Box]] = {}
    for band, text in zip(bands, texts, strict=True):
        words.setdefault(band, []).extend(filter(None, (w.within(page) for w in text.words)))
    areas = {band: reduce(Box.joined, boxes) for band, boxes in words.items() if boxes}
    if not areas:
        return lambda: [None] * len(texts)
    shots: dict[int | None, list[bytes]] = {band: [] for band in areas}
    await tab.ask("hold", probe.Held)
    try:
        await tab.tell("freeze")
        for style in ("none", "thick"):
            await tab.tell("paintGlyphs", style)
            for band, area in areas.items():
                shots[band].append(await take_screenshot(tab, area, screen))
    finally:
        with anyio.CancelScope(shield=True):
            await tab.tell("paintGlyphs", "usual")
            await tab.tell("release")

    def measure() -> Ratios:
        # These import numpy, which is slow, so they wait until they are needed.
        from evident.evidence.gate.pixel_diff import to_pixels
        from evident.evidence.gate.text_contrast import measure_contrast

        ratios: Ratios = [None] * len(texts)
        for band, area in areas.items():
            without_text, with_text = (
                to_pixels(Pillow.open(io.BytesIO(shot))) for shot in shots[band]
            )
            for index, text in enumerate(texts):
                if bands[index] == band:
                    boxes = [make_relative(area, word) for word in text.words]
                    ratios[index] = measure_contrast(without_text, with_text, boxes, text.size)
        return ratios

    return measure
