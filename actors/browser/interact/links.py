"""Moves a visitor around: to an address, along a link, or to a heading."""

from contextlib import suppress
from typing import NamedTuple

import anyio

from evident.actors.browser import probe
from evident.actors.browser.capture.read_page import read_page
from evident.actors.browser.frame import PageMoved
from evident.actors.browser.interact.controls import restrict_network
from evident.actors.browser.interact.locate_errors import locate_error
from evident.actors.browser.settle_page import settle
from evident.actors.browser.tab import Tab
from evident.evidence.capture.step import Link
from evident.evidence.errors import SiteFault
from evident.evidence.text.normalize import as_read, fold

_MOST_OPENERS = 6
_MOST_HOVERS = 3
_SLOW_ROUTER_SECONDS = 2


class LinkQuery(NamedTuple):
    """A link to find, named by its address or by a selector."""

    href: str | None = None
    selector: str | None = None

    def names(self, link: Link) -> bool:
        return self.selector == link.selector or self.href in (link.href, link.opens or link.href)


async def go_to(tab: Tab, url: str) -> None:
    with suppress(PageMoved):
        await tab.send("Page.navigate", url=url)


async def find_link(tab: Tab, wanted: LinkQuery) -> probe.ClickTarget:
    return await tab.ask("aimLink", probe.ClickTarget, wanted._asdict())


async def reach_link(tab: Tab, wanted: LinkQuery, located: probe.ClickTarget) -> probe.ClickTarget:
    """Hovers over or opens the menus that hide a link, and returns where to click it."""
    if located.point is None:
        await tab.tell("forgetOpeners")
    for _ in range(_MOST_OPENERS):
        if located.miss not in ("hidden", "missing", "covered"):
            break
        opener = await tab.ask("aimOpener", probe.ClickTarget, wanted._asdict())
        if opener.point is None:
            break
        await tab.hover(opener.point)
        await settle(tab)
        located = await find_link(tab, wanted)
        if located.point is None and opener.kind:
            restrict_network(tab, opener.kind)
            await tab.click(opener.point)
            await settle(tab)
            located = await find_link(tab, wanted)
    if located.point is None:
        raise locate_error("link", wanted.href or wanted.selector or "", located)
    return located


async def click_link(tab: Tab, wanted: LinkQuery, point: probe.Point, href: str) -> None:
    was = tab.main.documents, tab.url
    with suppress(PageMoved):
        for _ in range(_MOST_HOVERS):  # A menu may move its links when the mouse arrives.
            await tab.hover(point)
            if (moved_to := (await find_link(tab, wanted)).point or point) == point:
                break
            point = moved_to
        await tab.click(point)
    with anyio.move_on_after(_SLOW_ROUTER_SECONDS) as waiting:
        while (tab.main.documents, tab.url) == was and href != tab.url and not tab.loading.is_busy:
            if tab.interceptor.navigation and tab.interceptor.navigation.problem:
                return
            await settle(tab)
    if (
        waiting.cancelled_caught
        and (tab.main.documents, tab.url) == was
        and not tab.loading.is_busy
    ):
        raise SiteFault("link_did_nothing", f"Clicking the link to {href} did not open a page.")


async def scroll_to_heading(tab: Tab, heading: str, window: int) -> None:
    headings = [e for e in (await read_page(tab)).elements if e.role == "heading"]
    found = [e for e in headings if as_read(e.text) == as_read(heading)] or [
        e for e in headings if fold(e.text) == fold(heading)
    ]
    if len(found) != 1:
        raise locate_error(
            "heading", heading, probe.ClickTarget(miss="ambiguous" if found else "missing")
        )
    await tab.tell("scrollTo", {"top": found[0].top - window // 5})
