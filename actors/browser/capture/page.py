"""Captures the current state of a tab as a step: its text, links, controls and pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.legibility import drop_illegible_words
from evident.actors.browser.capture.screenshots import Placement, Screenshotter
from evident.actors.browser.tab import Tab
from evident.evidence.capture.html_source import ServedText
from evident.evidence.capture.step import FRAME_GAP, Element, Link, Step
from evident.evidence.capture.urls import web_url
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
    text = await _legible_text(tab, options)
    objective = Objective(options.objective, text.language)
    focused = select_page_content.find_focus_elements(text.elements, objective, options.expected)
    if options.earlier_text is not None:
        new = select_page_content.find_newly_shown(
            options.earlier_text, [element.text for element in text.elements]
        )
        focused = [*(i for i in focused if i in new or options.expected), *new[:40]]
    elif options.pictured_height is None and not options.expected:
        focused = []
    kept = select_page_content.select_elements(text.elements, focused)
    position_of = {index: position for position, index in enumerate(kept)}
    page = await tab.ask("describe", probe.PageDescription, kept)
    verdict = options.judge(page.title, [text.elements[index] for index in kept], page.signs)

    if options.pictured_height is None:
        await screenshotter.capture_screen(frozen)
    elif options.pictured_height:
        in_bands = options.in_bands and frozen.in_one_piece
        reach = await screenshotter.capture_page(frozen, options.pictured_height, in_bands=in_bands)
        if reach < frozen.height - 1:
            options.notes.append(
                f"The screenshots show the first {reach:,.0f} of {frozen.height:,.0f} px, and the "
                "relevant passages below."
            )
        if frozen.top > 0:  # The address has a fragment that scrolled the page.
            focused += [i for i in kept if text.elements[i].top >= frozen.top][:1]
    if options.pictured_height != 0:
        await screenshotter.capture_subjects(
            (position_of[i] for i in focused if i in position_of), _SCREENS_FOR_FOCUS
        )
    await tab.tell("release")

    elements = _build_elements(text.elements, position_of, page, screenshotter, options.source)
    elements += tuple(options.overlay_text)
    controls = select_page_content.select_controls(page.controls, objective)
    cut = len(kept) < len(text.elements) or any(
        len(element.text) > select_page_content.MAX_ELEMENT_TEXT for element in text.elements
    )
    for left_out, noun in (
        (len(page.controls) - len(controls), "control"),
        (page.more_links, "link"),
    ):
        if left_out:
            options.notes.append(f"The step does not list {count(left_out, f'more {noun}')}.")
    for script in page.undrawn if screenshotter.images else ():
        options.notes.append(
            f"The machine had no font for {script} text, so pictures show it as empty boxes."
        )
    for frame in page.frames:  # Our content security policy stopped these before any request.
        tab.note_refused(frame, "frame", "Frames are never loaded.")
    frames = (
        f"{FRAME_GAP}{url.origin if (url := web_url(f)) else 'the page'}" for f in page.frames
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
        covered_text=tuple(clip_at_word(t, _LONGEST_COVERED) for t in text.covered[:_MOST_COVERED]),
        images=tuple(screenshotter.images),
        elements=elements,
        links=_build_links(page.links, position_of, screenshotter),
        controls=tuple(controls),
        barred_controls=tuple(page.barred[:_MOST_BARRED]),
        head=page.head,
        page_height=round(frozen.height),
        scroll_top=round(frozen.top),
        masked_fields=frozen.masked,
        notes=tuple(options.notes),
    )


async def capture_overlays(
    tab: Tab, screenshotter: Screenshotter, indexes: list[int]
) -> list[Element]:
    """Reads and pictures overlays. `indexes` count within the probe's last list of them."""
    frozen = await tab.ask("hold", probe.Held)
    read = (await tab.ask("readOverlayText", probe.ProbedText, indexes)).elements[
        :_MOST_IN_OVERLAYS
    ]
    read = [replace(element, landmark="overlay", headers=()) for element in read]
    position_of = {index: index for index in range(len(read))}
    page = await tab.ask("describe", probe.PageDescription, list(position_of))
    await screenshotter.capture_overlay(frozen)
    await tab.tell("release")
    elements = _build_elements(read, position_of, page, screenshotter, None)
    screenshotter.placements.clear()  # The page's own elements are numbered from 0 again.
    return list(elements)


async def _legible_text(tab: Tab, options: CaptureOptions) -> probe.ProbedText:
    """Reads the page's text. Text that will be asserted is always checked against the pixels."""
    text = await tab.ask("readText", probe.ProbedText)
    shown = [element.shown for element in text.elements] if options.expected else []
    spans = (span for phrase in options.expected for span in find_phrase(phrase, shown))
    asserted = list(dict.fromkeys(index for span in spans for index in span))
    # The gate compares pixels itself, and needs to know only whether all of the text is covered.
    is_in_doubt = text.doubtful_runs >= (1 if options.pictured_height != 0 else len(text.elements))
    if asserted or (text.doubtful_runs and is_in_doubt):
        return await drop_illegible_words(tab, text, asserted)
    return text


def _build_elements(
    read: Sequence[Element],
    position_of: dict[int, int],
    page: probe.PageDescription,
    screenshotter: Screenshotter,
    source: ServedText | None,
) -> tuple[Element, ...]:
    identities = select_page_content.compute_identities(read)
    return tuple(
        replace(
            _with_placement(read[index], screenshotter.placements.get(position)),
            text=clip_at_word(read[index].text, select_page_content.MAX_ELEMENT_TEXT),
            with_generated=clip_at_word(
                read[index].with_generated, select_page_content.MAX_ELEMENT_TEXT
            ),
            selector=page.selectors[position],
            fork=page.forks[position],
            headers=tuple(
                position_of[header] for header in read[index].headers if header in position_of
            ),
            in_source=source.contains(read[index]) if source else None,
            identity=identities[index],
            words=placed.words if (placed := screenshotter.placements.get(position)) else (),
        )
        for index, position in position_of.items()
    )


def _build_links(
    links: Sequence[Link], position_of: dict[int, int], screenshotter: Screenshotter
) -> tuple[Link, ...]:
    return tuple(
        replace(
            _with_placement(
                link,
                screenshotter.placements.get(len(position_of) + number) if link.visible else None,
            ),
            href=without_secrets(link.href),
            element=None if link.element is None else position_of.get(link.element),
        )
        for number, link in enumerate(links)
    )


def _with_placement(subject: _Pictured, placement: Placement | None) -> _Pictured:
    return replace(subject, image=placement.image, box=placement.box) if placement else subject
