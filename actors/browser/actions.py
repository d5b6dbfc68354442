"""Carries out a visitor's actions: opening a page, clicking a link, using a control, scrolling."""

from contextlib import suppress
from typing import NamedTuple

import anyio

from evident.actors.browser import probe
from evident.actors.browser.settle_page import settle
from evident.actors.browser.tab import PageMoved, Tab
from evident.evidence.capture.actions import (
    SEMANTIC_KINDS,
    ControlIdentity,
    ControlKind,
    NetworkMode,
)
from evident.evidence.capture.step_faults import LocateFailure
from evident.evidence.errors import Problem, Refusal, SiteFault
from evident.evidence.text.normalize import as_read, clip, fold

_MOST_OPENERS = 6
_SLOW_ROUTER_SECONDS = 2
_FAILURE_CAUSES: dict[LocateFailure, str] = {
    "bad_selector": "has a selector that is not valid CSS",
    "missing": "is not on the page",
    "ambiguous": "matches several elements",
    "not_a_link": "is not an anchor with an href",
    "download": "is a download, which Evident never starts",
    "hidden": "is hidden, and no menu that we could open shows it",
    "covered": "is covered by something else",
    "changed": "no longer has the kind, text and group that were recorded",
    "barred": "is of a kind that Evident never uses",
}


class LinkQuery(NamedTuple):
    """A link to find, named by its address or by a selector."""

    href: str | None = None
    selector: str | None = None


class ControlUse(NamedTuple):
    """What using a control did.

    `before` and `after` say whether it was active, where that is known.
    """

    before: bool | None
    after: bool | None
    was_clicked: bool
    earlier_text: list[str]
    text_changed: bool = False


async def go_to(tab: Tab, url: str) -> None:
    with suppress(PageMoved):
        await tab.send("Page.navigate", url=url)


async def find_link(tab: Tab, wanted: LinkQuery) -> probe.ClickTarget:
    return await tab.ask("aimLink", probe.ClickTarget, wanted._asdict())


async def reach_link(
    tab: Tab, wanted: LinkQuery, located: probe.ClickTarget, mode: NetworkMode
) -> probe.ClickTarget:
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
            _cut_off_network_for(opener.kind, tab, mode)
            await tab.click(opener.point)
            await settle(tab)
            located = await find_link(tab, wanted)
    if located.point is None:
        raise _locate_error("link", wanted.href or wanted.selector or "", located)
    return located


async def click_link(tab: Tab, point: probe.Point, href: str) -> None:
    was = tab.documents, tab.url
    with suppress(PageMoved):
        await tab.hover(point)
        await tab.click(point)
    with anyio.move_on_after(_SLOW_ROUTER_SECONDS) as waiting:
        while (tab.documents, tab.url) == was and href != tab.url and not tab.loading.is_busy:
            if tab.interceptor.navigation and tab.interceptor.navigation.problem:
                return
            await settle(tab)
    if waiting.cancelled_caught and (tab.documents, tab.url) == was and not tab.loading.is_busy:
        raise SiteFault("link_did_nothing", f"Clicking the link to {href} did not open a page.")


async def use_control(tab: Tab, control: ControlIdentity, mode: NetworkMode) -> ControlUse:
    """Activates a control. A control that is already active is left as it is."""
    located = await _locate_control(tab, control)
    earlier = await read_visible_text(tab)
    if located.active:
        return ControlUse(True, True, False, earlier)
    _cut_off_network_for(control.kind, tab, mode)
    assert located.point
    await tab.hover(located.point)
    # The page may have replaced the control on hover, so it is identified again.
    await _click(tab, await _locate_control(tab, control))
    now = await read_visible_text(tab)
    after = (await tab.ask("aimedState", probe.ClickTarget, control.selector)).active
    if now != earlier:
        await tab.tell("rememberAimedIsOpen")
    if located.active is None and after is None and _only_hides(earlier, now):
        # The control was already open but did not declare it, so the click is undone.
        await _click(tab, await tab.ask("aimAgain", probe.ClickTarget))
        return ControlUse(True, True, False, earlier)
    return ControlUse(located.active, after, True, earlier, now != earlier)


async def scroll_to_heading(tab: Tab, heading: str, window: int) -> None:
    headings = [
        e for e in (await tab.ask("readText", probe.ProbedText)).elements if e.role == "heading"
    ]
    found = [e for e in headings if as_read(e.text) == as_read(heading)] or [
        e for e in headings if fold(e.text) == fold(heading)
    ]
    if len(found) != 1:
        raise _locate_error(
            "heading", heading, probe.ClickTarget(miss="ambiguous" if found else "missing")
        )
    await tab.tell("scrollTo", {"top": found[0].top - window // 5})


async def read_visible_text(tab: Tab) -> list[str]:
    return [element.text for element in (await tab.ask("readText", probe.ProbedText)).elements]


async def _locate_control(tab: Tab, control: ControlIdentity) -> probe.ClickTarget:
    located = await tab.ask("aimControl", probe.ClickTarget, control)
    if located.point is None:
        raise _locate_error("control", control.text or control.selector, located)
    return located


async def _click(tab: Tab, located: probe.ClickTarget) -> None:
    if located.kind == "select":
        await tab.tell("chooseAimedOption")
    elif located.point:
        await tab.click(located.point)
    await settle(tab)


_FAILURE_ADVICE = {"ambiguous": "name exactly one.", "changed": "inspect the page again."}


def _cut_off_network_for(kind: ControlKind, tab: Tab, mode: NetworkMode) -> None:
    """Refuses all later requests of this tab, so that nothing the control starts reaches a site."""
    tab.interceptor.is_cut_off |= mode == "strict" or kind not in SEMANTIC_KINDS


def _only_hides(earlier: list[str], now: list[str]) -> bool:
    """Tests whether a click only hid text. A label that flips, as from − to +, is not new text."""
    gone, new = set(earlier) - set(now), set(now) - set(earlier)
    return len(now) < len(earlier) and len(new) <= 1 and len("".join(gone)) > 2 * len("".join(new))


def _locate_error(what: str, name: str, located: probe.ClickTarget) -> Problem:
    assert located.miss
    cause = f"The {what} “{clip(name, 120)}” {_FAILURE_CAUSES[located.miss]}"
    code, advice = f"{what}_{located.miss}", _FAILURE_ADVICE.get(located.miss, "")
    if located.miss in ("barred", "download", "changed"):
        return Refusal(
            code, f"{cause} ({located.reason})." if located.reason else f"{cause}.", advice
        )
    return SiteFault(code, f"{cause}.", advice)
