"""Turning the state a tab is in into evidence: text, inventories and pictures of one moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.legibility import without_illegible_words
from evident.actors.browser.capture.screenshots import Camera, Placement
from evident.actors.browser.tab import Tab
from evident.evidence.capture.html_source import ServedText
from evident.evidence.capture.step import Element, Link, Step
from evident.evidence.capture.urls import web_url
from evident.evidence.search import step_limits
from evident.evidence.search.query import Objective
from evident.evidence.text.normalize import count, opening
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.wrong_page.records import PageVerdict, Signs
from evident.sandbox.urls import without_secrets

_Pictured = TypeVar("_Pictured", Element, Link)
_MOST_BARRED = 40
_MOST_IN_OVERLAYS = 300
_MOST_COVERED = 200
_LONGEST_COVERED = 2000
_SCREENS_FOR_FOCUS = 6


@dataclass
class CaptureOptions:
    """What this capture is for."""

    objective: str | None
    expected: Sequence[str]
    pictured_height: int | None  # None pictures the screen, not the page; 0 pictures nothing
    in_bands: bool
    source: ServedText | None  # None where it could not be had
    # It is called before any picture is taken, with the page's title, its text and its signs.
    judge: Callable[[str, Sequence[Element], Signs], PageVerdict]
    overlay_text: Sequence[Element] = ()
    earlier_text: Sequence[str] | None = None
    notes: list[str] = field(default_factory=list)


async def capture(tab: Tab, camera: Camera, brief: CaptureOptions, step: Step) -> Step:
    """`step`, with what the page holds filled in."""
    held = await tab.ask("hold", probe.Held)
    text = await _legible_text(tab, brief)
    objective = Objective(brief.objective, text.language)
    focused = step_limits.focus(text.elements, objective, brief.expected)
    if brief.earlier_text is not None:
        new = step_limits.newly_shown(
            brief.earlier_text, [element.text for element in text.elements]
        )
        focused = [*(i for i in focused if i in new or brief.expected), *new[:40]]
    elif brief.pictured_height is None and not brief.expected:
        focused = []
    kept = step_limits.kept_elements(text.elements, focused)
    place = {index: position for position, index in enumerate(kept)}
    page = await tab.ask("describe", probe.Description, kept)
    verdict = brief.judge(page.title, [text.elements[index] for index in kept], page.signs)

    if brief.pictured_height is None:
        await camera.state(held)
    elif brief.pictured_height:
        in_bands = brief.in_bands and held.in_one_piece
        reach = await camera.page(held, brief.pictured_height, in_bands=in_bands)
        if reach < held.height - 1:
            brief.notes.append(
                f"Pictured to {reach:,.0f} of {held.height:,.0f} px, and around what matters below."
            )
        if held.top > 0:  # the address named a place on the page
            focused += [i for i in kept if text.elements[i].top >= held.top][:1]
    if brief.pictured_height != 0:
        await camera.seek((place[i] for i in focused if i in place), _SCREENS_FOR_FOCUS)
    await tab.tell("release")

    elements = _elements(text.elements, place, page, camera, brief.source)
    elements += tuple(brief.overlay_text)
    controls = step_limits.kept_controls(page.controls, objective)
    cut = len(kept) < len(text.elements) or any(
        len(element.text) > step_limits.MAX_ELEMENT_TEXT for element in text.elements
    )
    for left_out, noun in (
        (len(page.controls) - len(controls), "control"),
        (page.more_links, "link"),
    ):
        if left_out:
            brief.notes.append(f"The inventory leaves out {count(left_out, noun)}.")
    for script in page.undrawn if camera.images else ():
        brief.notes.append(
            f"The machine had no font for {script} text, so pictures show it as empty boxes."
        )
    for frame in page.frames:  # the page's policy stopped these before they were ever requested
        tab.note_refused(frame, "frame", "Frames are never loaded.")
    frames = (
        f"frame from {url.origin if (url := web_url(f)) else 'the page'}" for f in page.frames
    )
    return replace(
        step,
        url=without_secrets(page.url),
        title=page.title,
        text="\n".join(element.text for element in elements),
        text_truncated=step.text_truncated or text.truncated or cut,
        degraded=tuple(dict.fromkeys([*verdict.gaps, *frames, *tab.interceptor.withheld])),
        fault=verdict.fault,
        doubt=verdict.doubt,
        script_errors=tuple(tab.interceptor.load.script_errors),
        covered_text=tuple(opening(t, _LONGEST_COVERED) for t in text.covered[:_MOST_COVERED]),
        images=tuple(camera.images),
        elements=elements,
        links=_links(page.links, place, camera),
        controls=tuple(controls),
        barred_controls=tuple(page.barred[:_MOST_BARRED]),
        head=page.head,
        page_height=round(held.height),
        scroll_top=round(held.top),
        masked_fields=held.masked,
        notes=tuple(brief.notes),
    )


async def capture_overlays(tab: Tab, camera: Camera, places: list[int]) -> list[Element]:
    """The text of these overlays, among those last found, with a picture of it."""
    held = await tab.ask("hold", probe.Held)
    read = (await tab.ask("readOverlayText", probe.ProbedText, places)).elements[:_MOST_IN_OVERLAYS]
    read = [replace(element, landmark="overlay", headers=()) for element in read]
    place = {index: index for index in range(len(read))}
    page = await tab.ask("describe", probe.Description, list(place))
    await camera.overlay(held)
    await tab.tell("release")
    elements = _elements(read, place, page, camera, None)
    camera.placements.clear()  # the page's own elements are numbered from 0 again
    return list(elements)


async def _legible_text(tab: Tab, brief: CaptureOptions) -> probe.ProbedText:
    """Text that is to be asserted is always checked against the pixels."""
    text = await tab.ask("readText", probe.ProbedText)
    shown = [element.shown for element in text.elements] if brief.expected else []
    places = (place for phrase in brief.expected for place in find_phrase(phrase, shown))
    asserted = list(dict.fromkeys(index for place in places for index in place))
    # The gate compares pixels itself, and needs to know only whether all of the text is covered.
    is_in_doubt = text.doubtful_runs >= (1 if brief.pictured_height != 0 else len(text.elements))
    if asserted or (text.doubtful_runs and is_in_doubt):
        return await without_illegible_words(tab, text, asserted)
    return text


def _elements(
    read: Sequence[Element],
    place: dict[int, int],
    page: probe.Description,
    camera: Camera,
    source: ServedText | None,
) -> tuple[Element, ...]:
    identities = step_limits.identities(read)
    return tuple(
        replace(
            _pictured(read[index], camera.placements.get(position)),
            text=opening(read[index].text, step_limits.MAX_ELEMENT_TEXT),
            with_generated=opening(read[index].with_generated, step_limits.MAX_ELEMENT_TEXT),
            selector=page.selectors[position],
            fork=page.forks[position],
            headers=tuple(place[header] for header in read[index].headers if header in place),
            in_source=source.holds(read[index]) if source else None,
            identity=identities[index],
            words=placed.words if (placed := camera.placements.get(position)) else (),
        )
        for index, position in place.items()
    )


def _links(links: Sequence[Link], place: dict[int, int], camera: Camera) -> tuple[Link, ...]:
    return tuple(
        replace(
            _pictured(link, camera.placements.get(len(place) + number) if link.visible else None),
            href=without_secrets(link.href),
            element=None if link.element is None else place.get(link.element),
        )
        for number, link in enumerate(links)
    )


def _pictured(subject: _Pictured, placement: Placement | None) -> _Pictured:
    return replace(subject, image=placement.image, box=placement.box) if placement else subject
