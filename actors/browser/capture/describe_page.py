"""Adds selectors, links, controls and form fields to the text that was read from a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.frame_boxes import PicturedDocument
from evident.actors.browser.capture.read_page import PageReading, ReadDocument
from evident.evidence.capture.step import IN_A_FORM, BarredControl, Control, FormField, Link


@dataclass
class PageInventory:
    """What a page and its frames have. Elements are numbered by their position among those kept."""

    page: probe.PageDescription  # The description of the page alone.
    selectors: dict[int, str] = field(default_factory=dict)
    forks: dict[int, int] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    barred: list[BarredControl] = field(default_factory=list)
    fields: list[FormField] = field(default_factory=list)
    pictured: list[PicturedDocument] = field(default_factory=list)

    def bar_forms(self) -> None:
        """Bars the choices inside forms too."""
        in_forms = {
            c.selector: c.group if c.kind == "select" else c.text
            for c in self.controls
            if c.in_form
        }
        self.barred += (BarredControl(text, IN_A_FORM) for text in in_forms.values())
        self.controls = [control for control in self.controls if not control.in_form]


async def describe_page(reading: PageReading, kept: Sequence[int]) -> PageInventory:
    """Describes each document, and makes its kept elements and its links the pictures' subjects."""
    positions: dict[ReadDocument, dict[int, int]] = {each: {} for each in reading.documents}
    for position, index in enumerate(kept):
        document, own_index = reading.origins[index]
        positions[document][own_index] = position
    described = [
        await document.frame.ask("describe", probe.PageDescription, list(own))
        for document, own in positions.items()
    ]
    inventory = PageInventory(described[0])
    for (document, own), description in zip(positions.items(), described, strict=True):
        first_link = len(kept) + len(inventory.links)
        subjects = [*own.values(), *range(first_link, first_link + len(description.links))]
        inventory.pictured.append(PicturedDocument(document, subjects))
        _add_document(inventory, document, description, own)
    _add_forks_at_frames(inventory, [reading.origins[index][0] for index in kept])
    return inventory


def _add_document(
    inventory: PageInventory,
    document: ReadDocument,
    described: probe.PageDescription,
    position_of: dict[int, int],
) -> None:
    positions, depth = list(position_of.values()), _measure_depth(document)
    for position, selector, fork in zip(
        positions, described.selectors, described.forks, strict=True
    ):
        inventory.selectors[position] = document.locate_selector(selector)
        inventory.forks[position] = depth + fork
    inventory.links += (
        replace(
            link,
            selector=document.locate_selector(link.selector),
            landmark=document.locate_landmark(link.landmark),
            element=None if link.element is None else position_of.get(link.element),
            opens=link.href if document.parent else "",
        )
        for link in described.links
    )
    is_consent = any(place.is_consent for _, place in document.list_lineage())
    inventory.barred += (BarredControl(c.text, "consent") for c in described.controls if is_consent)
    inventory.controls += (
        replace(
            control,
            selector=document.locate_selector(control.selector),
            landmark=document.locate_landmark(control.landmark),
        )
        for control in described.controls
        if not is_consent
    )
    inventory.barred += described.barred
    inventory.fields += (
        replace(each, element=None if each.element is None else positions[each.element])
        for each in described.fields
    )


def _add_forks_at_frames(inventory: PageInventory, documents: Sequence[ReadDocument]) -> None:
    """Sets the fork of the first element in each frame, and of the first one after it."""
    for position in range(1, len(documents)):
        before, here = documents[position - 1 : position + 1]
        if here is before:
            continue
        if before.place and before.parent is here:
            inventory.forks[position] = _measure_depth(here) + before.place.forks.after
        elif here.place and here.parent:
            inventory.forks[position] = _measure_depth(here.parent) + here.place.forks.before


def _measure_depth(document: ReadDocument) -> int:
    return sum(place.forks.inside for _, place in document.list_lineage())
