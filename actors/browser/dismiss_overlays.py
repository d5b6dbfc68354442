"""Hides the dialogs and banners that a visitor could close, without agreeing to anything."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.page import capture_overlays
from evident.actors.browser.capture.screenshots import Screenshotter
from evident.actors.browser.settle_page import settle
from evident.actors.browser.tab import Tab
from evident.evidence.capture.step import Element
from evident.evidence.errors import Fault
from evident.evidence.text.normalize import clip
from evident.evidence.wrong_page.overlays import find_blocking_overlay, find_closable_overlays
from evident.evidence.wrong_page.records import ERROR_PAGE, STUCK_LOADING, Overlay


@dataclass
class Overlays:
    """The overlays of one document."""

    blocker: Fault | None = None  # The fault, if a visitor could not get past an overlay.
    elements: list[Element] = field(default_factory=list)  # The text of the hidden overlays.

    async def clear(
        self, tab: Tab, screenshotter: Screenshotter, notes: list[str], *, may_hide: bool
    ) -> None:
        """Reads, pictures and hides the overlays that a visitor could close."""
        found = await _find(tab)
        if blocker := find_blocking_overlay(tab.url, found):
            if await _goes_when_scrolled(tab):
                blocker = None
            # The probe keeps only its last list, which the scrolling replaced.
            found = await _find(tab)
        self.blocker = blocker or self.blocker
        # A loading screen may be waiting for a script that we refused. The page is then still read,
        # and its step says why no check can pass on it.
        if not may_hide or (blocker and not tab.interceptor.load.failures.may_be_our_fault):
            return
        indexes = list(range(len(found))) if blocker else find_closable_overlays(found)
        if indexes:
            self.elements += await capture_overlays(tab, screenshotter, indexes)
            await tab.tell("hideOverlays", indexes)
            said = clip(" ".join(line for at in indexes for line in found[at].lines), 80)
            notes.append(
                f"An overlay was hidden without clicking it{f': “{said}”' if said else '.'}"
            )

    async def check_after_control(self, tab: Tab) -> None:
        """Looks for an error or a loading screen after a control.

        Menus and dialogs are expected.
        """
        self.elements = [replace(e, image=None, box=None, words=()) for e in self.elements]
        blocker = find_blocking_overlay(tab.url, await _find(tab))
        if blocker and blocker.code in (ERROR_PAGE, STUCK_LOADING):
            self.blocker = blocker


async def _find(tab: Tab) -> list[Overlay]:
    return await tab.ask("findOverlays", list[Overlay])


async def _goes_when_scrolled(tab: Tab) -> bool:
    """Tests whether scrolling removes the overlay, as it does a pinned title screen."""
    page = await tab.ask("extent", probe.ScrollExtent)
    if page.height <= page.window:
        return False
    await tab.tell("scrollTo", {"top": page.top + 1.5 * page.window})
    await settle(tab)
    is_gone = not find_blocking_overlay(tab.url, await _find(tab))
    await tab.tell("scrollTo", {"top": page.top})
    await settle(tab)
    return is_gone
