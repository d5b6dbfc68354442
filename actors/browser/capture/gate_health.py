"""Inspects a page for the gate's health check."""

from typing import TypeVar

from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.gate_picture import make_relative
from evident.actors.browser.messages import Examine
from evident.actors.browser.tab import Tab
from evident.evidence.capture.step import Box
from evident.evidence.capture.urls import web_url
from evident.evidence.gate.health.records import InspectedElement, Inspection
from evident.sandbox.urls import without_secrets

_Element = TypeVar("_Element", bound=InspectedElement)


class _ProbedInspection(Inspection, frozen=True, kw_only=True):
    shown: probe.ShownErrors


async def inspect_health(tab: Tab, request: Examine, frame: Box) -> Inspection:
    """Returns what the page shows and what went wrong in it. Boxes are given within `frame`."""
    options = {"selector": request.selector, "ignore": request.ignore}
    found, load = await tab.ask("inspectHealth", _ProbedInspection, options), tab.interceptor.load

    def prepare(element: _Element) -> _Element:
        box = element.box and make_relative(frame, element.box)
        return replace(element, box=box, address=without_secrets(element.address))

    def was_refused(address: str) -> bool:
        url = web_url(address)
        return bool(url and url.document in load.errors.refused)

    return Inspection(
        errors=load.list_errors(found.shown),
        own_failures=load.list_own_failures(),
        images=tuple(prepare(image) for image in found.images if not was_refused(image.address)),
        links=tuple(map(prepare, found.links)),
        controls=tuple(map(prepare, found.controls)),
        wants_worker=found.wants_worker,
        overflow=found.overflow and prepare(found.overflow),
    )
