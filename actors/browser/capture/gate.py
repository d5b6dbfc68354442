"""Captures a page for the gate: an exact screenshot, its elements, and an accessibility audit."""

import base64
import io
from collections.abc import Callable
from functools import reduce

import anyio
from msgspec import Struct
from msgspec.structs import asdict, replace
from PIL import Image as Pillow

from evident.actors.browser import probe
from evident.actors.browser.capture.gate_frames import list_framed_words
from evident.actors.browser.capture.keyboard_focus import tab_through_page
from evident.actors.browser.capture.read_page import PageReading, keep_text, read_page
from evident.actors.browser.messages import Examine, GateExamination
from evident.actors.browser.tab import Tab
from evident.actors.runtime.gather import both
from evident.evidence.capture.step import Box
from evident.evidence.errors import OwnFault, SiteFault
from evident.evidence.gate.accessibility import (
    AxeResults,
    OwnRuleResults,
    UnmeasuredText,
    build_audit,
)
from evident.evidence.gate.element_diff import pair_elements
from evident.evidence.gate.field_values import FilledField, make_storable_value
from evident.evidence.gate.records import BASELINE_FORMAT, Audit, Capture, GateElement
from evident.evidence.gate.varying_words import locate_varying_words
from evident.evidence.text.normalize import clip

Ratios = list[tuple[float, float] | None]
_MAX_PICTURE_HEIGHT = 16_000
_AXE_SECONDS = 60


class _ProbedElement(GateElement, frozen=True):
    field: FilledField | None = None


class _Survey(Struct):
    frame: Box | None
    screen: Box
    things: list[_ProbedElement]
    truncated: bool
    reworded: list[Box | None]
    ignored: list[Box]
    frames: list[tuple[int, Box]]  # The key and the box of each frame.


async def examine(tab: Tab, request: Examine) -> GateExamination:
    """Takes the page's picture and then audits it, because the audit's key presses change it."""
    await _require_selectors(tab, request)
    await tab.ask("hold", probe.Held)
    reading = PageReading()
    try:
        await tab.tell("freeze")
        survey = await _list_elements(tab, request)
        if survey.frame is None:
            raise _make_selector_error(request.selector, "names an element that cannot be seen")
        if survey.frames:
            reading = await read_page(tab, keep_text)
        frame = replace(survey.frame, height=min(survey.frame.height, _MAX_PICTURE_HEIGHT))

        async def take_picture() -> bytes:
            return await _take_screenshot(tab, frame, survey.screen) if request.visual else b""

        library = probe.axe_source() if request.a11y else ""
        # Chromium encodes the picture and loads the script on different threads.
        picture, _ = await both(take_picture, lambda: tab.main.load_library(library))
    finally:
        with anyio.CancelScope(shield=True):
            await reading.release_frames()
            await tab.tell("release")
    frames = {key: _make_relative(frame, box) for key, box in survey.frames}
    capture = Capture(
        format=BASELINE_FORMAT,
        width=frame.width,
        height=frame.height,
        whole_height=survey.frame.height,
        things=(
            *(_convert_element(each, frame) for each in survey.things),
            *list_framed_words(reading, frames),
        ),
        text_truncated=survey.truncated,
        ignored=tuple(_make_relative(frame, box) for box in survey.ignored),
        has_frames=bool(frames),
        frames=tuple(frames.values()),
        unloaded=tuple(sorted(tab.interceptor.load.unloaded)),
        newly_loaded=tuple(sorted(tab.interceptor.load.newly_loaded)),
    )
    audit = await _run_audit(tab, request, frame, survey.screen) if request.a11y else None
    return GateExamination(capture, picture, audit)


async def _list_elements(tab: Tab, request: Examine) -> _Survey:
    """Lists the page's elements, after replacing its varying words with those of `request.like`."""
    options = {"selector": request.selector, "ignore": request.ignore}
    survey = await tab.ask("survey", _Survey, options | {"rewordings": []})
    indexes = {id(element): index for index, element in enumerate(survey.things)}
    located = [
        (known, known_words, element, new_words)
        for known, element in (pair_elements(request.like, survey.things) if request.like else ())
        if known and element and known.varying
        for known_words, new_words in locate_varying_words(known.text, known.varying, element.text)
    ]
    if not located:
        return survey
    rewordings = [
        {
            "thing": indexes[id(element)],
            "before": element.text[: new_words.start],
            "words": element.text[new_words.start : new_words.end],
            "replacement": known.text[known_words.start : known_words.end].strip(),
        }
        for known, known_words, element, new_words in located
    ]
    survey = await tab.ask("survey", _Survey, options | {"rewordings": rewordings})
    boxes = {id(each[1]): box for each, box in zip(located, survey.reworded, strict=True)}
    varying = {
        id(element): tuple(
            replace(new_words, box=boxes.get(id(known_words)))
            for known_words, new_words in locate_varying_words(
                known.text, known.varying, element.text
            )
        )
        for known, element in pair_elements(request.like, survey.things)
        if known and element and known.varying
    }
    return replace(
        survey, things=[replace(each, varying=varying.get(id(each), ())) for each in survey.things]
    )


def _convert_element(probed: _ProbedElement, frame: Box) -> GateElement:
    element = GateElement(**{name: getattr(probed, name) for name in GateElement.__struct_fields__})
    return replace(
        element,
        box=_make_relative(frame, probed.box),
        value=probed.field and make_storable_value(probed.field),
        varying=tuple(
            replace(w, box=w.box and _make_relative(frame, w.box)) for w in probed.varying
        ),
    )


async def _require_selectors(tab: Tab, request: Examine) -> None:
    selectors = [*filter(None, [request.selector]), *request.ignore]
    counts = await tab.ask("countMatches", list[int], selectors) if selectors else []
    for selector, matches in zip(selectors, counts, strict=True):
        if matches < 0:
            raise _make_selector_error(selector, "is not valid CSS")
    if request.selector and counts[0] != 1:
        raise _make_selector_error(
            request.selector, f"matches {counts[0]} elements, and must match one"
        )


async def _run_audit(tab: Tab, request: Examine, frame: Box, screen: Box) -> Audit:
    options = {
        "selector": request.selector,
        "contrast": request.contrast,
        "most_text": request.most_text,
    }
    axe_results = await tab.ask("runAxe", AxeResults, options, seconds=_AXE_SECONDS)
    measure = await _capture_glyphs(tab, axe_results.texts, screen)

    async def run_own_rules() -> list[OwnRuleResults]:
        own_results = await tab.ask("ownCriteria", OwnRuleResults, request.selector)
        return [own_results, await tab_through_page(tab, request.selector)]

    ratios, own_results = await both(lambda: anyio.to_thread.run_sync(measure), run_own_rules)
    audit = build_audit(axe_results, ratios, own_results, request.contrast)
    violations = (replace(v, box=v.box and _make_relative(frame, v.box)) for v in audit.violations)
    return replace(audit, violations=tuple(violations))


async def _capture_glyphs(
    tab: Tab, texts: list[UnmeasuredText], screen: Box
) -> Callable[[], Ratios]:
    """Takes pictures with the text hidden and with it drawn thick.

    It returns a function that measures contrast from them, which can run in another thread.
    """
    bands = [text.words[0].y // _MAX_PICTURE_HEIGHT if text.words else None for text in texts]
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
                shots[band].append(await _take_screenshot(tab, area, screen))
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
                    boxes = [_make_relative(area, word) for word in text.words]
                    ratios[index] = measure_contrast(without_text, with_text, boxes, text.size)
        return ratios

    return measure


async def _take_screenshot(tab: Tab, frame: Box, screen: Box) -> bytes:
    shot = await tab.send(
        "Page.captureScreenshot",
        format="png",
        optimizeForSpeed=True,
        clip={**asdict(frame), "scale": 1},
        captureBeyondViewport=frame.within(screen) != frame,
    )
    picture = base64.b64decode(shot["data"])
    if not picture or Pillow.open(io.BytesIO(picture)).size != (frame.width, frame.height):
        raise OwnFault(
            "no_picture", "The browser could not take a picture of the page.", "try a `selector`."
        )
    return picture


def _make_relative(frame: Box, box: Box) -> Box:
    return replace(box, x=box.x - frame.x, y=box.y - frame.y)


def _make_selector_error(selector: str, cause: str) -> SiteFault:
    return SiteFault("bad_selector", f"The selector “{clip(selector, 120)}” {cause}.")
