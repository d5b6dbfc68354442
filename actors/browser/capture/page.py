"""Captures the current state of a tab as a step: its text, links, controls and pictures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.describe_page import PageInventory, describe_page
from evident.actors.browser.capture.legibility import drop_illegible_words
from evident.actors.browser.capture.read_page import (
    PageReading,
    ReadDocument,
    read_overlays,
    read_page,
)
from evident.actors.browser.capture.screenshots import Placement, Screenshotter
from evident.actors.browser.tab import Tab
from evident.evidence.capture.gaps import Gap
from evident.evidence.capture.html_source import ServedText
from evident.evidence.capture.step import STILL_LOADING, Element, Link, Step, TextMark
from evident.evidence.search import select_page_content
from evident.evidence.search.query import Objective
from evident.evidence.text.normalize import clip_at_word, count
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.wrong_page.records import PageFeatures, PageVerdict
from evident.sandbox.urls import without_secrets

_Pictured = TypeVar("_Pictured", Element, Link)
_MOST_BARRED = 40
_MOST_IN_OVERLAYS = 300
_MOST_COVERED = 200
_LONGEST_COVERED = 2000
_SCREENS_FOR_FOCUS = 6


@dataclass
class CaptureOptions:
    """What a capture should read and picture."""

    objective: str | None
    expected: Sequence[str]
    pictured_height: int | None  # With None, only the screen is pictured. With 0, nothing is.
    in_bands: bool
    source: ServedText | None  # It is None if the source could not be fetched.
    # It is called before any picture is taken, with the page's title, its text and its signs.
    judge: Callable[[str, Sequence[Element], PageFeatures], PageVerdict]
    overlay_text: Sequence[Element] = ()
    earlier_text: Sequence[str] | None = None
    notes: list[str] = field(default_factory=list)


async def capture_step(
    tab: Tab, screenshotter: Screenshotter, options: CaptureOptions, step: Step
) -> Step:
    """Returns `step` with the page's content filled in."""
    frozen = await tab.ask("hold", probe.Held)
    reading = await read_page(tab, partial(_check_legibility, tab, options))
    texts = [document.text for document in reading.documents]
    objective = Objective(options.objective, texts[0].language)
    focused = _choose_focus(reading.elements, objective, options)
    kept = select_page_content.select_elements(reading.elements, focused)
    inventory = await describe_page(reading, kept)
    if tab.mode == "strict":
        inventory.bar_forms()
    page, screenshotter.documents = inventory.page, inventory.pictured
    own = [element for index in kept if not (element := reading.elements[index]).frame]
    verdict = options.judge(page.title, own, page.signs)
    await _take_pictures(screenshotter, frozen, options, reading, kept, focused)
    await reading.release_frames()
    await tab.tell("release")

    elements = _build_elements(reading.elements, kept, inventory, screenshotter, options.source)
    elements += tuple(options.overlay_text)
    controls = select_page_content.select_controls(inventory.controls, objective)
    is_cut = len(kept) < len(reading.elements) or any(
        len(element.text) > select_page_content.MAX_ELEMENT_TEXT for element in reading.elements
    )
    notes = _list_omissions(inventory, len(controls), texts, is_pictured=bool(screenshotter.images))
    load = tab.interceptor.load
    gaps = _select_gaps([*reading.gaps, *load.gaps])
    unfinished = [STILL_LOADING] * load.is_unfinished
    covered = [block for text in texts for block in text.covered][:_MOST_COVERED]
    return replace(
        step,
        url=without_secrets(page.url),
        title=page.title,
        text="\n".join(element.text for element in elements),
        text_truncated=step.text_truncated or is_cut or any(text.truncated for text in texts),
        degraded=(*verdict.gaps, *dict.fromkeys(gap.summary for gap in gaps), *unfinished),
        gaps=gaps,
        fault=verdict.fault,
        doubt=verdict.doubt,
        script_errors=tuple(load.failures.script_errors),
        errors=load.list_errors(page.errors),
        covered_text=tuple(clip_at_word(block, _LONGEST_COVERED) for block in covered),
        images=tuple(screenshotter.images),
        elements=elements,
        links=_build_links(inventory.links, len(kept), screenshotter),
        controls=tuple(controls),
        barred_controls=tuple(inventory.barred[:_MOST_BARRED]),
        fields=tuple(inventory.fields),
        head=page.head,
        page_height=round(frozen.height),
        scroll_top=round(frozen.top),
        masked_fields=frozen.masked + reading.masked_in_frames,
        notes=(*options.notes, *notes),
    )


async def capture_overlays(
    tab: Tab, screenshotter: Screenshotter, indexes: list[int]
) -> list[Element]:
    """Reads and pictures overlays. `indexes` count within the probe's last list of them."""
    frozen = await tab.ask("hold", probe.Held)
    reading = await read_overlays(tab, indexes)
    kept = range(min(len(reading.elements), _MOST_IN_OVERLAYS))
    inventory = await describe_page(reading, kept)
    screenshotter.documents = inventory.pictured
    await screenshotter.capture_overlay(frozen)
    await reading.release_frames()
    await tab.tell("release")
    read = [replace(element, landmark="overlay", headers=()) for element in reading.elements]
    elements = _build_elements(read, kept, inventory, screenshotter, None)
    screenshotter.placements.clear()  # The page's own elements are numbered from 0 again.
    return list(elements)


async def _check_legibility(
    tab: Tab, options: CaptureOptions, document: ReadDocument
) -> probe.ProbedText:
    """Returns the text that is legible. What will be asserted is always checked against pixels."""
    text, is_pictured = document.text, options.pictured_height != 0
    shown = [element.shown for element in text.elements] if options.expected else []
    spans = (span for phrase in options.expected for span in find_phrase(phrase, shown))
    asserted = list(dict.fromkeys(index for span in spans for index in span))
    # The gate compares pixels itself, and needs to know only whether all of the text is covered.
    is_in_doubt = text.doubtful_runs >= (1 if is_pictured else max(1, len(text.elements)))
    if asserted or is_in_doubt or (document.parent and is_pictured and text.elements):
        return await drop_illegible_words(tab, document, asserted)
    return text


def _choose_focus(
    elements: Sequence[Element], objective: Objective, options: CaptureOptions
) -> list[int]:
    """Returns the elements that must be kept and pictured, wherever they are."""
    if options.pictured_height is None and options.earlier_text is None:
        return select_page_content.find_expected(elements, options.expected)
    focused = select_page_content.find_focus_elements(elements, objective, options.expected)
    if options.earlier_text is not None:
        texts = [element.text for element in elements]
        new = select_page_content.find_newly_shown(options.earlier_text, texts)
        return [*(index for index in focused if index in new or options.expected), *new[:40]]
    return focused


async def _take_pictures(
    screenshotter: Screenshotter,
    frozen: probe.Held,
    options: CaptureOptions,
    reading: PageReading,
    kept: Sequence[int],
    focused: list[int],
) -> None:
    if options.pictured_height == 0:
        return
    if options.pictured_height is None:
        await screenshotter.capture_screen(frozen)
    else:
        in_bands = options.in_bands and frozen.in_one_piece and not reading.has_foreign_frames
        reach = await screenshotter.capture_page(frozen, options.pictured_height, in_bands=in_bands)
        if reach < frozen.height - 1:
            options.notes.append(
                f"The screenshots show the first {reach:,.0f} of {frozen.height:,.0f} px, and the "
                "relevant passages below."
            )
        if frozen.top > 0:  # The address has a fragment that scrolled the page.
            focused = focused + [i for i in kept if reading.elements[i].top >= frozen.top][:1]
    position_of = {index: position for position, index in enumerate(kept)}
    subjects = (position_of[index] for index in focused if index in position_of)
    await screenshotter.capture_subjects(subjects, _SCREENS_FOR_FOCUS)


def _list_omissions(
    inventory: PageInventory, listed: int, texts: Sequence[probe.ProbedText], *, is_pictured: bool
) -> Iterator[str]:
    """Yields a note for each thing that the step leaves out. `listed` counts its controls."""
    unlisted = {"control": len(inventory.controls) - listed, "link": inventory.page.more_links}
    for noun, left_out in unlisted.items():
        if left_out:
            yield f"The step does not list {count(left_out, f'more {noun}')}."
    for script in inventory.page.undrawn if is_pictured else ():
        yield f"The machine had no font for {script} text, so pictures show it as empty boxes."
    if any(text.is_counting for text in texts):
        yield "A number that never stops changing was left out of the text."


def _select_gaps(gaps: Sequence[Gap]) -> tuple[Gap, ...]:
    """Returns the first gap of each kind, origin and cause."""
    first = {(gap.summary, gap.code): gap for gap in reversed(gaps)}
    return tuple(gap for gap in dict.fromkeys(gaps) if first[gap.summary, gap.code] == gap)


def _build_elements(
    read: Sequence[Element],
    kept: Sequence[int],
    inventory: PageInventory,
    screenshotter: Screenshotter,
    source: ServedText | None,
) -> tuple[Element, ...]:
    identities = select_page_content.compute_identities(read)
    position_of = {index: position for position, index in enumerate(kept)}
    field_marks = {
        each.element: (TextMark("field", "required" if each.required else "optional"),)
        for each in inventory.fields
    }
    return tuple(
        replace(
            _with_placement(
                element := read[index], placed := screenshotter.placements.get(position)
            ),
            text=clip_at_word(element.text, select_page_content.MAX_ELEMENT_TEXT),
            with_generated=clip_at_word(
                element.with_generated, select_page_content.MAX_ELEMENT_TEXT
            ),
            selector=inventory.selectors[position],
            fork=inventory.forks[position],
            headers=tuple(position_of[each] for each in element.headers if each in position_of),
            marks=element.marks + field_marks.get(position, ()),
            in_source=source.contains(element) if source and not element.frame else None,
            identity=identities[index],
            words=placed.words if placed else (),
        )
        for index, position in position_of.items()
    )


def _build_links(
    links: Sequence[Link], first_subject: int, screenshotter: Screenshotter
) -> tuple[Link, ...]:
    return tuple(
        replace(
            _with_placement(link, screenshotter.placements.get(subject) if link.visible else None),
            href=without_secrets(link.href),
            opens=without_secrets(link.opens),
        )
        for subject, link in enumerate(links, start=first_subject)
    )


def _with_placement(subject: _Pictured, placement: Placement | None) -> _Pictured:
    return replace(subject, image=placement.image, box=placement.box) if placement else subject
