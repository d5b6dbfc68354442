"""Uses a control of a page or of one of its frames, and tells what came of it."""

from contextlib import nullcontext, suppress
from typing import NamedTuple

from msgspec.structs import replace

from evident.actors.browser import probe
from evident.actors.browser.capture.read_page import read_texts
from evident.actors.browser.frame import Frame, PageMoved
from evident.actors.browser.interact.locate_errors import locate_error
from evident.actors.browser.network.navigation import Navigation
from evident.actors.browser.settle_page import settle
from evident.actors.browser.tab import Tab
from evident.evidence.capture.actions import SEMANTIC_KINDS, ControlIdentity, ControlKind
from evident.evidence.capture.step import FRAME_SEPARATOR, IN_A_FORM
from evident.evidence.errors import Problem
from evident.evidence.text.normalize import clip

_MOST_OPENED_LISTBOXES = 4
_ATTEMPTS = {
    "form": "It submits a form, which Evident never does.",
    "popup": "It opens a window, which Evident never allows.",
}


class ControlUse(NamedTuple):
    """What using a control did.

    `before` and `after` say whether it was active, where that is known.
    """

    before: bool | None
    after: bool | None
    was_used: bool
    earlier_text: list[str]
    text_changed: bool = False
    refusal: str = ""  # What it tried to do that Evident did not allow.
    leads_to: str = ""  # The page that it tried to open.


def restrict_network(tab: Tab, kind: ControlKind) -> None:
    """Restricts the tab's requests before a control is used, unless it declares what it does."""
    transfers = tab.interceptor.transfers
    transfers.has_used_control = True
    if transfers.is_cut_off or tab.mode == "strict" or kind not in SEMANTIC_KINDS:
        transfers.cut_off()


async def use_control(tab: Tab, control: ControlIdentity, navigation: Navigation) -> ControlUse:
    """Activates a control. A control that is already active is left as it is."""
    target = await _Target.find(tab, control)
    located = await target.aim()
    earlier = await read_texts(tab)
    if located.active:
        return ControlUse(True, True, False, earlier)
    restrict_network(tab, control.kind)
    await target.forget_refusals()
    interceptor = tab.interceptor
    navigation.cause = "plain control" if interceptor.transfers.is_cut_off else "declared control"
    with interceptor.allow_navigation(navigation) if tab.mode == "data" else nullcontext():
        await target.activate(located, earlier)
    now, after = await read_texts(tab), await target.read_state()
    is_stateless = located.active is None and after is None and not target.was_replaced
    if (
        now != earlier
        and not target.was_replaced
        and located.gesture in ("click", "hover_or_click")
    ):
        await target.frame.tell("rememberAimedIsOpen")
    if is_stateless and located.gesture == "click" and _only_hides(earlier, now):
        # The control was already open but did not declare it, so the click is undone.
        await target.click(await target.ask_for_point("aimAgain"))
        return ControlUse(True, True, False, earlier)
    refusal, leads_to = await target.describe_refusal(navigation), interceptor.tried_to_leave_for
    return ControlUse(located.active, after, True, earlier, now != earlier, refusal, leads_to)


async def learn_listbox_options(tab: Tab) -> None:
    """Opens and closes each custom select that has no options until it is open."""
    start = await tab.ask("extent", probe.ScrollExtent)
    transfers, had_used_control = tab.interceptor.transfers, tab.has_used_control
    for _ in range(_MOST_OPENED_LISTBOXES):
        if not (point := (await tab.ask("aimUnknownListbox", probe.ClickTarget)).point):
            break
        transfers.has_used_control = True
        await tab.click(point)
        await settle(tab)
        await tab.tell("rememberAimedOptions")
        await tab.press_key("Escape")
        await settle(tab)
        if await tab.ask("leaveAimedListbox", bool):
            await tab.click(point)
        await tab.move_mouse_aside()
        await tab.tell("scrollTo", {"top": start.top})
        await settle(tab)
    transfers.has_used_control = had_used_control  # Nothing was chosen.


class _Target:
    """A control, and the frame that it is in."""

    def __init__(
        self, tab: Tab, control: ControlIdentity, frame: Frame, around: list[tuple[Frame, int]]
    ) -> None:
        self.frame = frame
        self._tab = tab
        self._control = control  # Its selector is the one within its frame.
        # Each frame around it, from the inside out, with the inner one's key.
        self._around = around
        self._loaded = tab.main.documents, frame.documents

    @classmethod
    async def find(cls, tab: Tab, control: ControlIdentity) -> "_Target":
        *outer, own = control.selector.split(FRAME_SEPARATOR)
        frame, around = tab.main, list[tuple[Frame, int]]()
        for selector in outer:
            key = await frame.ask_maybe("findFrame", int, selector)
            if key is None or tab.mode == "strict" or not (id := await frame.find_frame_id(key)):
                raise _locate_error(control, probe.ClickTarget(miss="missing"))
            around.insert(0, (frame, key))
            frame = tab.find_frame(id)
        return cls(tab, replace(control, selector=own), frame, around)

    @property
    def was_replaced(self) -> bool:
        """Whether another document has been loaded in place of the control's."""
        return self._loaded != (self._tab.main.documents, self.frame.documents)

    async def aim(self) -> probe.ClickTarget:
        """Identifies the control, and brings it onto the screen."""
        located = await self.ask_for_point("aimControl", self._control)
        if located.point is None:
            raise _locate_error(self._control, located)
        if located.in_form and self._tab.mode == "strict":
            raise _locate_error(self._control, probe.ClickTarget(miss="barred", reason=IN_A_FORM))
        return located

    async def ask_for_point(self, call: str, argument: object = None) -> probe.ClickTarget:
        """Asks the control's frame for a point, and returns it as a point on the tab's screen."""
        located = await self.frame.ask(call, probe.ClickTarget, argument)
        for parent, key in self._around:
            if located.point is None:
                break
            where = {"key": key, "point": located.point}
            shown = await parent.ask("revealInFrame", probe.RevealedFrame, where)
            if not shown.is_reached:
                return probe.ClickTarget(miss="covered")
            located = replace(located, point=shown.move(located.point))
        return located

    async def activate(self, located: probe.ClickTarget, earlier: list[str]) -> None:
        assert located.point
        tab, gesture = self._tab, located.gesture
        await tab.hover(located.point)
        if gesture in ("hover", "hover_or_click") and not tab.has_touch:
            await settle(tab)
            if gesture == "hover" or await read_texts(tab) != earlier:
                return
        # The page may have replaced the control on hover, so it is identified again.
        located = await self.aim()
        if gesture == "choose":
            with suppress(PageMoved):
                await self.frame.tell("chooseAimedOption")
            await settle(tab)
        elif gesture == "open_and_click":
            await self._click_option(located)
        else:
            await self.click(located)

    async def click(self, located: probe.ClickTarget) -> None:
        if located.point:
            with suppress(PageMoved):
                await self._tab.click(located.point)
        await settle(self._tab)

    async def read_state(self) -> bool | None:
        if not self.was_replaced:
            selector = self._control.selector
            return (await self.frame.ask("aimedState", probe.ClickTarget, selector)).active
        with suppress(PageMoved):  # Its frame may be gone.
            return (await self.frame.ask("aimControl", probe.ClickTarget, self._control)).active
        return None

    async def forget_refusals(self) -> None:
        self._tab.interceptor.tried_to_leave_for = ""
        self._tab.interceptor.find_load(self.frame.id).refusals.clear()
        await self._ask_for_attempt()

    async def describe_refusal(self, navigation: Navigation) -> str:
        interceptor = self._tab.interceptor
        if navigation.problem:
            return f"It opens a page that was not loaded. {navigation.problem.fault.cause}".strip()
        if address := interceptor.tried_to_leave_for:
            return f"It opens {clip(address, 200)}, and Evident does not let it leave the page."
        if refused := interceptor.find_load(self.frame.id).refusals:
            return f"Evident refused its request for {clip(refused[0].url, 200)}."
        return _ATTEMPTS.get(await self._ask_for_attempt(), "")

    async def _click_option(self, button: probe.ClickTarget) -> None:
        if (option := await self.ask_for_point("aimOption")).point is None:
            await self.click(button)
            option = await self.ask_for_point("aimOption")
        if option.point is None:
            raise _locate_error(self._control, option)
        await self._tab.hover(option.point)
        await self.click(option)

    async def _ask_for_attempt(self) -> str:
        with suppress(PageMoved):
            return await self.frame.ask_maybe("askWatcher", str, "attempt") or ""
        return ""


def _locate_error(control: ControlIdentity, located: probe.ClickTarget) -> Problem:
    return locate_error("control", control.text or control.selector, located)


def _only_hides(earlier: list[str], now: list[str]) -> bool:
    """Tests whether a click only hid text. A label that flips, as from − to +, is not new text."""
    gone, new = set(earlier) - set(now), set(now) - set(earlier)
    return len(now) < len(earlier) and len(new) <= 1 and len("".join(gone)) > 2 * len("".join(new))
