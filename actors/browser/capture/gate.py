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
from evident.actors.browser.capture.keyboard_focus import tab_through_page
from evident.actors.browser.messages import Examine, GateExamination
from evident.actors.browser.tab import Tab
from evident.actors.runtime.gather import both
from evident.evidence.capture.step import Box
from evident.evidence.errors import OwnFault, SiteFault
from evident.evidence.gate.accessibility import AxeResults, OwnResults, UnmeasuredText, audit_of
from evident.evidence.gate.element_diff import paired
from evident.evidence.gate.field_values import FilledField, storable_value
from evident.evidence.gate.records import BASELINE_FORMAT, Audit, Capture, Thing
from evident.evidence.gate.varying_words import locate
from evident.evidence.text.normalize import clip

Ratios = list[tuple[float, float] | None]
TALLEST = 16_000
_AXE_SECONDS = 60


class _ProbedThing(Thing, frozen=True):
    field: FilledField | None = None


class _Survey(Struct):
    frame: Box | None
    screen: Box
    things: list[_ProbedThing]
    truncated: bool
    reworded: list[Box | None]
    ignored: list[Box]
    has_frames: bool


async def examine(tab: Tab, request: Examine) -> GateExamination:
    """Pictures the page and then audits it, in that order because the audit's keys change it."""
    await _require_selectors(tab, request)
    await tab.ask("hold", probe.Held)
    try:
        await tab.tell("freeze")
        seen = await _survey(tab, request)
        if seen.frame is None:
            raise _bad_selector(request.selector, "names an element that cannot be seen")
        frame = replace(seen.frame, height=min(seen.frame.height, TALLEST))

        async def shoot() -> bytes:
            return await _screenshot(tab, frame, seen.screen) if request.visual else b""

        library = probe.axe_source() if request.a11y else ""
        # Chromium encodes the picture and loads the script on different threads.
        picture, _ = await both(shoot, lambda: tab.load_library(library))
    finally:
        with anyio.CancelScope(shield=True):
            await tab.tell("release")
    capture = Capture(
        format=BASELINE_FORMAT,
        width=frame.width,
        height=frame.height,
        whole_height=seen.frame.height,
        things=tuple(_stored_thing(each, frame) for each in seen.things),
        text_truncated=seen.truncated,
        ignored=tuple(_relative_to(frame, box) for box in seen.ignored),
        has_frames=seen.has_frames,
        unloaded=tuple(sorted(tab.interceptor.unloaded)),
    )
    audit = await _audit(tab, request, frame, seen.screen) if request.a11y else None
    return GateExamination(capture, picture, audit)


async def _survey(tab: Tab, request: Examine) -> _Survey:
    """Lists the page's elements. Words that vary are first replaced with those of `wanted.like`."""
    asked = {"selector": request.selector, "ignore": request.ignore}
    seen = await tab.ask("survey", _Survey, asked | {"rewordings": []})
    places = {id(thing): at for at, thing in enumerate(seen.things)}
    located = [
        (known, theirs, thing, ours)
        for known, thing in (paired(request.like, seen.things) if request.like else ())
        if known and thing and known.varying
        for theirs, ours in locate(known.text, known.varying, thing.text)
    ]
    if not located:
        return seen
    rewordings = [
        {
            "thing": places[id(thing)],
            "before": thing.text[: ours.start],
            "words": thing.text[ours.start : ours.end],
            "replacement": known.text[theirs.start : theirs.end].strip(),
        }
        for known, theirs, thing, ours in located
    ]
    seen = await tab.ask("survey", _Survey, asked | {"rewordings": rewordings})
    boxes = {id(each[1]): box for each, box in zip(located, seen.reworded, strict=True)}
    varying = {
        id(thing): tuple(
            replace(ours, box=boxes.get(id(theirs)))
            for theirs, ours in locate(known.text, known.varying, thing.text)
        )
        for known, thing in paired(request.like, seen.things)
        if known and thing and known.varying
    }
    return replace(seen, things=[replace(t, varying=varying.get(id(t), ())) for t in seen.things])


def _stored_thing(seen: _ProbedThing, frame: Box) -> Thing:
    thing = Thing(**{name: getattr(seen, name) for name in Thing.__struct_fields__})
    return replace(
        thing,
        box=_relative_to(frame, seen.box),
        value=seen.field and storable_value(seen.field),
        varying=tuple(replace(w, box=w.box and _relative_to(frame, w.box)) for w in seen.varying),
    )


async def _require_selectors(tab: Tab, request: Examine) -> None:
    selectors = [*filter(None, [request.selector]), *request.ignore]
    counts = await tab.ask("countMatches", list[int], selectors) if selectors else []
    for selector, matches in zip(selectors, counts, strict=True):
        if matches < 0:
            raise _bad_selector(selector, "is not valid CSS")
    if request.selector and counts[0] != 1:
        raise _bad_selector(request.selector, f"matches {counts[0]} elements, and must match one")


async def _audit(tab: Tab, request: Examine, frame: Box, screen: Box) -> Audit:
    options = {
        "selector": request.selector,
        "contrast": request.contrast,
        "most_text": request.most_text,
    }
    by_axe = await tab.ask("runAxe", AxeResults, options, seconds=_AXE_SECONDS)
    measure = await _picture_glyphs(tab, by_axe.texts, screen)

    async def by_our_rules() -> list[OwnResults]:
        ours = await tab.ask("ownCriteria", OwnResults, request.selector)
        return [ours, await tab_through_page(tab, request.selector)]

    ratios, ours = await both(lambda: anyio.to_thread.run_sync(measure), by_our_rules)
    audit = audit_of(by_axe, ratios, ours, request.contrast)
    placed = (replace(v, box=v.box and _relative_to(frame, v.box)) for v in audit.violations)
    return replace(audit, violations=tuple(placed))


async def _picture_glyphs(
    tab: Tab, texts: list[UnmeasuredText], screen: Box
) -> Callable[[], Ratios]:
    """Pictures the text twice, hidden and drawn thick.

    Returns a function that measures contrast.
    """
    bands = [text.words[0].y // TALLEST if text.words else None for text in texts]
    page = replace(screen, height=max((w.bottom for t in texts for w in t.words), default=0))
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
        for how in ("none", "thick"):
            await tab.tell("paintGlyphs", how)
            for band, area in areas.items():
                shots[band].append(await _screenshot(tab, area, screen))
    finally:
        with anyio.CancelScope(shield=True):
            await tab.tell("paintGlyphs", "usual")
            await tab.tell("release")

    def measure() -> Ratios:
        from evident.evidence.gate.text_contrast import (
            contrast_range,
            pixels_of,  # numpy is slow to import.
        )

        ratios: Ratios = [None] * len(texts)
        for band, area in areas.items():
            bare, inked = (pixels_of(Pillow.open(io.BytesIO(shot))) for shot in shots[band])
            for at, text in enumerate(texts):
                if bands[at] == band:
                    boxes = [_relative_to(area, word) for word in text.words]
                    ratios[at] = contrast_range(bare, inked, boxes, text.size)
        return ratios

    return measure


async def _screenshot(tab: Tab, frame: Box, screen: Box) -> bytes:
    shot = await tab.send(
        "Page.captureScreenshot",
        format="png",
        optimizeForSpeed=True,
        clip={**asdict(frame), "scale": 1},
        captureBeyondViewport=frame.within(screen) != frame,
    )
    picture = base64.b64decode(shot["data"])
    if not picture or Pillow.open(io.BytesIO(picture)).size != (frame.width, frame.height):
        raise OwnFault("no_picture", "The browser could not picture the page.", "try a `selector`.")
    return picture


def _relative_to(frame: Box, box: Box) -> Box:
    return replace(box, x=box.x - frame.x, y=box.y - frame.y)


def _bad_selector(selector: str, cause: str) -> SiteFault:
    return SiteFault("bad_selector", f"The selector “{clip(selector, 120)}” {cause}.")
