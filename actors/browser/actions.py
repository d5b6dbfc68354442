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
from evident.evidence.capture.step_faults import AimMiss
from evident.evidence.errors import Problem, Refusal, SiteFault
from evident.evidence.text.normalize import as_read, clip, fold

_MOST_OPENERS = 6
_SLOW_ROUTER_SECONDS = 2
_MISSES: dict[AimMiss, str] = {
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
    pressed: bool
    earlier_text: list[str]
    text_changed: bool = False


async def go_to(tab: Tab, url: str) -> None:
    with suppress(PageMoved):
        await tab.send("Page.navigate", url=url)


async def find_link(tab: Tab, wanted: LinkQuery) -> probe.Aim:
    return await tab.ask("aimLink", probe.Aim, wanted._asdict())


async def reach_link(tab: Tab, wanted: LinkQuery, aim: probe.Aim, mode: NetworkMode) -> probe.Aim:
    """Hovers over or opens the menus that hide a link, and returns where to click it."""
    if aim.point is None:
        await tab.tell("forgetOpeners")
    for _ in range(_MOST_OPENERS):
        if aim.miss not in ("hidden", "missing", "covered"):
            break
        opener = await tab.ask("aimOpener", probe.Aim, wanted._asdict())
        if opener.point is None:
            break
        await tab.hover(opener.point)
        await settle(tab)
        aim = await find_link(tab, wanted)
        if aim.point is None and opener.kind:
            _cut_off_network_for(opener.kind, tab, mode)
            await tab.press(opener.point)
            await settle(tab)
            aim = await find_link(tab, wanted)
    if aim.point is None:
        raise _miss_error("link", wanted.href or wanted.selector or "", aim)
    return aim


async def click_link(tab: Tab, point: probe.Point, href: str) -> None:
    was = tab.documents, tab.url
    with suppress(PageMoved):
        await tab.hover(point)
        await tab.press(point)
    with anyio.move_on_after(_SLOW_ROUTER_SECONDS) as waiting:
        while (tab.documents, tab.url) == was and href != tab.url and not tab.loading.is_busy:
            if tab.interceptor.navigation and tab.interceptor.navigation.problem:
                return
            await settle(tab)
    if waiting.cancelled_caught and (tab.documents, tab.url) == was and not tab.loading.is_busy:
        raise SiteFault("link_did_nothing", f"Clicking the link to {href} did not open a page.")


async def use_control(tab: Tab, control: ControlIdentity, mode: NetworkMode) -> ControlUse:
    """Activates a control. A control that is already active is left as it is."""
    aim = await _aim_control(tab, control)
    earlier = await visible_text(tab)
    if aim.active:
        return ControlUse(True, True, False, earlier)
    _cut_off_network_for(control.kind, tab, mode)
    assert aim.point
    await tab.hover(aim.point)
    # The page may have replaced the control on hover, so it is identified again.
    await _press(tab, await _aim_control(tab, control))
    now = await visible_text(tab)
    after = (await tab.ask("aimedState", probe.Aim, control.selector)).active
    if now != earlier:
        await tab.tell("rememberAimedIsOpen")
    if aim.active is None and after is None and _only_hides(earlier, now):
        # The control was already open but did not declare it, so the click is undone.
        await _press(tab, await tab.ask("aimAgain", probe.Aim))
        return ControlUse(True, True, False, earlier)
    return ControlUse(aim.active, after, True, earlier, now != earlier)


async def scroll_to_heading(tab: Tab, heading: str, window: int) -> None:
    headings = [
        e for e in (await tab.ask("readText", probe.ProbedText)).elements if e.role == "heading"
    ]
    found = [e for e in headings if as_read(e.text) == as_read(heading)] or [
        e for e in headings if fold(e.text) == fold(heading)
    ]
    if len(found) != 1:
        raise _miss_error("heading", heading, probe.Aim(miss="ambiguous" if found else "missing"))
    await tab.tell("scrollTo", {"top": found[0].top - window // 5})


async def visible_text(tab: Tab) -> list[str]:
    return [element.text for element in (await tab.ask("readText", probe.ProbedText)).elements]


async def _aim_control(tab: Tab, control: ControlIdentity) -> probe.Aim:
    aim = await tab.ask("aimControl", probe.Aim, control)
    if aim.point is None:
        raise _miss_error("control", control.text or control.selector, aim)
    return aim


async def _press(tab: Tab, aim: probe.Aim) -> None:
    if aim.kind == "select":
        await tab.tell("chooseAimedOption")
    elif aim.point:
        await tab.press(aim.point)
    await settle(tab)


_ADVICE_ON_MISSES = {"ambiguous": "name exactly one.", "changed": "inspect the page again."}


def _cut_off_network_for(kind: ControlKind, tab: Tab, mode: NetworkMode) -> None:
    """Refuses all later requests of this tab, so that nothing the control starts reaches a site."""
    tab.interceptor.is_cut_off |= mode == "strict" or kind not in SEMANTIC_KINDS


def _only_hides(earlier: list[str], now: list[str]) -> bool:
    """Tests whether a click only hid text. A label that flips, as from − to +, is not new text."""
    gone, new = set(earlier) - set(now), set(now) - set(earlier)
    return len(now) < len(earlier) and len(new) <= 1 and len("".join(gone)) > 2 * len("".join(new))


def _miss_error(what: str, name: str, aim: probe.Aim) -> Problem:
    assert aim.miss
    cause = f"The {what} “{clip(name, 120)}” {_MISSES[aim.miss]}"
    code, advice = f"{what}_{aim.miss}", _ADVICE_ON_MISSES.get(aim.miss, "")
    if aim.miss in ("barred", "download", "changed"):
        return Refusal(code, f"{cause} ({aim.reason})." if aim.reason else f"{cause}.", advice)
    return SiteFault(code, f"{cause}.", advice)
