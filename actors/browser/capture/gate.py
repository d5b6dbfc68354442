"""Captures a page for the gate: an exact screenshot, its elements, its health and an audit."""

import anyio
from msgspec import Struct
from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.gate_audit import run_audit
from evident.actors.browser.capture.gate_frames import list_framed_words
from evident.actors.browser.capture.gate_health import inspect_health
from evident.actors.browser.capture.gate_picture import (
    MAX_PICTURE_HEIGHT,
    make_relative,
    settle_default_fonts,
    take_screenshot,
)
from evident.actors.browser.capture.read_page import PageReading, keep_text, read_page
from evident.actors.browser.messages import Examine, GateExamination
from evident.actors.browser.tab import Tab
from evident.actors.runtime.gather import both
from evident.evidence.capture.step import Box
from evident.evidence.errors import SiteFault
from evident.evidence.gate.element_diff import pair_elements
from evident.evidence.gate.field_values import FilledField, make_storable_value
from evident.evidence.gate.records import BASELINE_FORMAT, Capture, CaptureConditions, GateElement
from evident.evidence.gate.varying_words import locate_varying_words
from evident.evidence.text.normalize import clip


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
    fonts: dict[str, float]
    layout_shift: float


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
        weight = tab.interceptor.load.weight.measure(survey.layout_shift)
        if survey.frames:
            reading = await read_page(tab, keep_text)
        frame = replace(survey.frame, height=min(survey.frame.height, MAX_PICTURE_HEIGHT))

        async def take_picture() -> bytes:
            return await take_screenshot(tab, frame, survey.screen) if request.visual else b""

        library = probe.axe_source() if request.a11y else ""
        # Chromium encodes the picture and loads the script on different threads.
        picture, _ = await both(take_picture, lambda: tab.main.load_library(library))
    finally:
        with anyio.CancelScope(shield=True):
            await reading.release_frames()
            await tab.tell("release")
    frames = {key: make_relative(frame, box) for key, box in survey.frames}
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
        ignored=tuple(make_relative(frame, box) for box in survey.ignored),
        conditions=CaptureConditions(used_fonts=survey.fonts),
        has_frames=bool(frames),
        frames=tuple(frames.values()),
        unloaded=tuple(sorted(tab.interceptor.load.unloaded)),
        newly_loaded=tuple(sorted(tab.interceptor.load.newly_loaded)),
    )
    inspection = await inspect_health(tab, request, frame) if request.health else None
    audit = await run_audit(tab, request, frame, survey.screen) if request.a11y else None
    return GateExamination(capture, picture, audit, inspection, weight)


async def _list_elements(tab: Tab, request: Examine) -> _Survey:
    """Lists the page's elements, after replacing its varying words with those of `request.like`."""
    options = {"selector": request.selector, "ignore": request.ignore}
    survey = await tab.ask("survey", _Survey, options | {"rewordings": []})
    if request.visual and await settle_default_fonts(
        tab, survey.fonts, survey.frame, survey.screen
    ):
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
        box=make_relative(frame, probed.box),
        value=probed.field and make_storable_value(probed.field),
        varying=tuple(
            replace(w, box=w.box and make_relative(frame, w.box)) for w in probed.varying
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


def _make_selector_error(selector: str, cause: str) -> SiteFault:
    return SiteFault("bad_selector", f"The selector “{clip(selector, 120)}” {cause}.")
