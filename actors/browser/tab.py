"""Drives one browser tab over the DevTools protocol."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Self

import anyio
from anyio.abc import TaskGroup, TaskStatus

from evident.actors.browser import memory_watch, probe
from evident.actors.browser.contexts import EmptyPage
from evident.actors.browser.devtools.interface import (
    CLOSED,
    CRASHED,
    CommandFailed,
    Event,
    Listener,
    TargetClosed,
    TargetCrashed,
)
from evident.actors.browser.frame import ANSWER_SECONDS, Frame, PageMoved
from evident.actors.browser.network import cookies
from evident.actors.browser.network.error_log import read_exception
from evident.actors.browser.network.interceptor import Interceptor
from evident.actors.browser.network.pending_loads import PendingLoads
from evident.actors.browser.network.shared import SharedResources
from evident.actors.runtime.gather import together
from evident.evidence.capture import html_limits
from evident.evidence.capture.step_faults import BROWSER_DIED
from evident.evidence.capture.third_parties import adds_no_text
from evident.evidence.capture.urls import web_url
from evident.evidence.errors import Overdue, OwnFault, Problem, SiteFault
from evident.sandbox.addresses import is_loopback

_CLOSE_SECONDS = 10
_MOST_RUNNING_FRAMES = 8
_GONE = ("context", "Context", "navigated or closed", "Promise was collected", "No frame")
_KEY_CODES = {"Tab": 9, "Shift": 16, "Escape": 27}


class Tab:
    def __init__(self, empty: EmptyPage, resources: SharedResources, tasks: TaskGroup) -> None:
        self.context, self._page, _ = empty
        self.main = Frame(empty.frame_id, self.send)
        self.ask, self.tell = self.main.ask, self.main.tell
        self.mode, self.command = resources.policy.mode, resources.command
        self.has_touch = False
        self.url = "about:blank"
        self.never_settles = False  # Set when the document never stops changing.
        self.skips_frames = False  # Set when a frame was replaced while it was being read.
        self.broken: Problem | None = None
        self.interceptor = Interceptor(resources, empty.page.send, empty.frame_id, tasks)
        self.loading = PendingLoads(empty.frame_id)
        self.interceptor.on_answered = self.loading.note_ended
        self._resources = resources
        self._tasks = tasks
        self._frames = {self.main.id: self.main}
        self._frame_changes = 0
        self._asking: set[anyio.CancelScope] = set()
        self._earlier_kills = resources.memory.kills

    @classmethod
    async def open(
        cls,
        empty: EmptyPage,
        resources: SharedResources,
        owner: TaskGroup,
        script: str,
        *,
        touch: bool,
    ) -> Self:
        """Opens a tab in which `script` runs before the scripts of each document."""
        tab = cls(empty, resources, await owner.start(_task_group))
        tab.has_touch = touch
        await tab._attach(script)
        tab._tasks.start_soon(tab._watch_nodes)
        return tab

    async def close(self, *, keep_context: bool = False) -> None:
        self.interceptor.transfers.cut_off()
        self._tasks.cancel_scope.cancel()
        with anyio.move_on_after(_CLOSE_SECONDS, shield=True) as closing, suppress(CommandFailed):
            await (self._page if keep_context else self.context).close()
        if closing.cancelled_caught:
            raise OwnFault("cleanup_failed", "The browser did not close a page.", "run it again.")

    async def send(self, command: str, seconds: int = ANSWER_SECONDS, /, **parameters: Any) -> Any:
        """Sends a DevTools command, and turns the browser's errors into ours."""
        if not self.broken:
            with anyio.move_on_after(None if command == "Page.navigate" else seconds) as asking:
                self._asking.add(asking)
                try:
                    return await self._page.send(command, parameters)
                except TargetClosed:
                    raise self.broken or browser_died_error() from None
                except TargetCrashed:
                    raise self._explain_crash() from None
                except CommandFailed as failure:
                    if any(sign in str(failure) for sign in _GONE):
                        raise PageMoved from None
                    raise
                finally:
                    self._asking.discard(asking)
        self.broken = self.broken or Overdue(
            "page_unresponsive",
            f"The page stopped responding for {seconds} s.",
            "look for a script that never ends.",
        )
        raise self.broken

    @property
    def has_used_control(self) -> bool:
        return self.interceptor.transfers.has_used_control

    @contextmanager
    def hold_frames(self) -> Iterator[None]:
        """Keeps the page's frames from loading other documents inside this block."""
        self.interceptor.frames.are_held = True
        try:
            yield
        finally:
            self.interceptor.frames.are_held = False

    def find_frame(self, id: str) -> Frame:
        return self._frames.setdefault(id, Frame(id, self.send))

    def count_documents(self) -> tuple[int, int]:
        """Returns how often the page has been replaced, and how often any of its frames has."""
        return self.main.documents, self._frame_changes

    def list_running_frames(self) -> list[Frame]:
        """Returns the page, and then the frames in it that show a page of their own."""
        running = self.interceptor.frames.list_running() if self.mode == "data" else []
        return [self.main, *map(self.find_frame, running[:_MOST_RUNNING_FRAMES])]

    async def read_cookies(self) -> list[Event]:
        return await cookies.read_cookies(self._page.send)

    async def restore_cookies(self) -> None:
        await cookies.restore_cookies(self._page.send, self._resources.cookies)

    async def move_mouse_aside(self) -> None:
        """Moves the mouse so that the page gets events, and leaves it where nothing is hovered."""
        await self.tell("raiseShield")
        for x in (20, 10, -1):  # Some pages ignore the first move. The last is off the screen.
            await self.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=200)
        await self.tell("lowerShield")

    async def press_key(self, key: str, times: int = 1, modifiers: int = 0) -> None:
        """Presses a key several times without waiting in between. The events arrive in order."""
        event = {"key": key, "code": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
        send = partial(self.send, "Input.dispatchKeyEvent", modifiers=modifiers, **event)
        await together(partial(send, type=change) for change in ("rawKeyDown", "keyUp") * times)

    async def hover(self, point: probe.Point) -> None:
        if not self.has_touch:
            await self.send("Input.dispatchMouseEvent", type="mouseMoved", x=point[0], y=point[1])

    async def click(self, point: probe.Point) -> None:
        x, y = point
        if self.has_touch:
            await self.send(
                "Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}]
            )
            await self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
            return
        for change in ("mousePressed", "mouseReleased"):
            await self.send(
                "Input.dispatchMouseEvent", type=change, x=x, y=y, button="left", clickCount=1
            )

    def count_unanswered_locally(self, kinds: Iterable[str]) -> int:
        return sum(self._resources.transport.unanswered_locally[kind] for kind in kinds)

    def note_refused(self, url: str, kind: str, reason: str) -> None:
        self._resources.transport.log_request(url, "refused", kind, reason)

    async def _attach(self, script: str) -> None:
        listeners: dict[str, Listener] = {
            CRASHED: lambda _: self._mark_broken(self._explain_crash()),
            CLOSED: lambda _: self._mark_broken(browser_died_error()),
            "Fetch.requestPaused": self._on_request_paused,
            "Network.requestWillBeSent": self.loading.note_started,
            "Network.loadingFinished": lambda event: self.loading.note_ended(event["requestId"]),
            "Network.loadingFailed": self._on_request_failed,
            "Network.requestServedFromCache": self._on_served_from_memory,
            "Network.webSocketCreated": self._on_socket_opened,
            "Page.frameRequestedNavigation": self.loading.note_announced,
            "Page.frameAttached": self._on_frame_attached,
            "Page.frameDetached": self._on_frame_detached,
            "Page.frameNavigated": self._on_navigation,
            "Page.javascriptDialogOpening": self._on_dialog,
            "Page.navigatedWithinDocument": self._on_navigation_within_page,
            "Runtime.exceptionThrown": self._on_script_error,
        }
        for name, listener in listeners.items():
            self._page.on(name, listener)
        commands: dict[str, dict[str, Any]] = {
            "Page.enable": {},
            "Performance.enable": {},
            "Runtime.enable": {},
            "Fetch.enable": {"patterns": [{"urlPattern": "*"}]},
            "Network.enable": {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0},
            "Page.addScriptToEvaluateOnNewDocument": {"source": script},
        }
        await together(partial(self.send, name, **given) for name, given in commands.items())
        # With no network interface, `navigator.onLine` is false, and `offline=False` alone does not
        # change that.
        with suppress(CommandFailed):  # Older browsers lack the command.
            await self.send(
                "Network.overrideNetworkState",
                offline=False,
                latency=1,
                downloadThroughput=-1,
                uploadThroughput=-1,
                connectionType="wifi",
            )

    async def _watch_nodes(self) -> None:
        """Counts the DOM nodes whenever a command is slow, and fails a page that has too many."""
        while not self.broken:
            unanswered = set(self._asking)
            await anyio.sleep(memory_watch.POLL_SECONDS)
            if unanswered & self._asking and await memory_watch.has_too_many_nodes(self._page):
                self._mark_broken(html_limits.too_many_nodes_error())

    def _on_request_paused(self, event: Event) -> None:
        if not self._tasks.cancel_scope.cancel_called:
            self.interceptor.on_request_paused(event)

    def _on_dialog(self, event: Event) -> None:
        if not self._tasks.cancel_scope.cancel_called:
            self._tasks.start_soon(self._dismiss_dialog, event["type"])

    async def _dismiss_dialog(self, kind: str) -> None:
        """Answers no to the page's questions, but agrees to leave it."""
        with suppress(CommandFailed):
            await self._page.send("Page.handleJavaScriptDialog", {"accept": kind == "beforeunload"})

    def _on_script_error(self, event: Event) -> None:
        thrown = read_exception(event["exceptionDetails"])
        if load := self.interceptor.find_load_of_script(thrown.script):
            load.note_script_error(thrown.message, thrown.place)

    def _on_served_from_memory(self, event: Event) -> None:
        if cached := self._resources.assets.get(self.loading.urls.get(event["requestId"], "")):
            self._resources.transport.log_response(cached[1], "cached", "asset")

    def _on_request_failed(self, event: Event) -> None:
        """Notes data that a server would share only with the published site."""
        url = web_url(self.loading.urls.get(event["requestId"], ""))
        self.loading.note_failed(event["requestId"])
        is_unshared = "corsErrorStatus" in event and event.get("type") in ("XHR", "Fetch")
        is_ours = is_unshared and self._resources.policy.grant.local
        if url and is_ours and not adds_no_text(url, is_script=False):
            self.interceptor.load.note_gap("data", url, "cors")

    def _on_socket_opened(self, event: Event) -> None:
        address = event["url"].partition("?")[0]
        self.note_refused(address, "websocket", "Sockets are never opened.")
        url = web_url(address.replace("ws", "http", 1))
        # A socket to loopback is a dev server's, for reloading.
        if url and not (is_loopback(url.host) or adds_no_text(url, is_script=False)):
            self.interceptor.load.note_gap("socket", url, "socket")

    def _on_frame_attached(self, event: Event) -> None:
        self.interceptor.frames.attach(event["frameId"], event["parentFrameId"])

    def _on_frame_detached(self, event: Event) -> None:
        self.interceptor.frames.detach(event["frameId"])
        if frame := self._frames.pop(event["frameId"], None):
            frame.note_new_document()
            self._frame_changes += 1

    def _on_navigation(self, event: Event) -> None:
        frame = event["frame"]
        self.find_frame(frame["id"]).note_new_document()
        self._frame_changes += frame["id"] != self.main.id
        if frame["id"] == self.main.id:
            self.url = frame["url"] + frame.get("urlFragment", "")
            self.never_settles = self.skips_frames = False
            self.loading.reset()

    def _on_navigation_within_page(self, event: Event) -> None:
        if event["frameId"] == self.main.id:
            self.url = event["url"]
            self.loading.clear_announcement()

    def _explain_crash(self) -> Problem:
        if self._resources.memory.kills > self._earlier_kills:
            return memory_watch.too_much_memory_error()
        return SiteFault("page_crashed", "The page crashed its tab; it may use too much memory.")

    def _mark_broken(self, problem: Problem) -> None:
        self.broken = self.broken or problem
        self.loading.reset()
        for asking in self._asking:
            asking.cancel()


async def _task_group(*, task_status: TaskStatus[TaskGroup]) -> None:
    """Runs a task group for a tab's transfers, which outlive the request that opened the tab."""
    async with anyio.create_task_group() as tasks:
        task_status.started(tasks)
        await anyio.sleep_forever()


def browser_died_error() -> OwnFault:
    return OwnFault(BROWSER_DIED, "The browser stopped unexpectedly.", "run the command again.")
