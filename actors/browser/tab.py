"""Drives one browser tab over the DevTools protocol."""

from contextlib import suppress
from typing import Any, Self, TypeVar

import anyio
from anyio.abc import TaskGroup, TaskStatus
from msgspec import ValidationError, json
from playwright.async_api import Error

from evident.actors.browser import memory_watch, probe
from evident.actors.browser.contexts import EmptyPage
from evident.actors.browser.interceptor import Event, Interceptor, SharedResources
from evident.actors.browser.pending_loads import PendingLoads
from evident.evidence.capture import html_limits
from evident.evidence.capture.step_faults import BROWSER_DIED
from evident.evidence.capture.urls import web_url
from evident.evidence.errors import Overdue, OwnFault, Problem, SiteFault
from evident.sandbox.addresses import is_loopback

_Answer = TypeVar("_Answer")
ANSWER_SECONDS = 12
_CLOSE_SECONDS = 10
_GONE = ("context", "Context", "navigated or closed", "Promise was collected")


class PageMoved(Exception):
    """The document was replaced while a command was in progress."""


class Tab:
    def __init__(self, empty: EmptyPage, resources: SharedResources, tasks: TaskGroup) -> None:
        self.context, self._page, self._cdp, self._frame_id = empty
        self.url = "about:blank"
        self.documents = 0  # The number of documents loaded so far.
        self.never_settles = False  # Set when the document never stops changing.
        self.broken: Problem | None = None
        self.interceptor = Interceptor(resources, empty.cdp.send, empty.frame_id, tasks)
        self.loading = PendingLoads(empty.frame_id)
        self.interceptor.on_answered = self.loading.note_ended
        self._resources = resources
        self._tasks = tasks
        self._world: int | None = None
        self._asking: set[anyio.CancelScope] = set()
        self._touch = False
        self._earlier_kills = resources.memory.kills

    @classmethod
    async def open(
        cls, empty: EmptyPage, resources: SharedResources, owner: TaskGroup, *, touch: bool
    ) -> Self:
        tab = cls(empty, resources, await owner.start(_task_group))
        tab._touch = touch
        empty.page.on("crash", lambda _: tab._break(tab._crashed()))
        empty.page.on("pageerror", tab.interceptor.on_script_error)
        empty.page.on("close", lambda _: tab._break(browser_died_error()))
        await tab._attach()
        tab._tasks.start_soon(tab._watch_nodes)
        return tab

    async def close(self, *, keep_context: bool = False) -> None:
        self.interceptor.is_cut_off = True
        self._tasks.cancel_scope.cancel()
        with anyio.move_on_after(_CLOSE_SECONDS, shield=True) as closing, suppress(Error):
            await (self._page if keep_context else self.context).close()
        if closing.cancelled_caught:
            raise OwnFault("cleanup_failed", "The browser did not close a page.", "run it again.")

    async def send(self, command: str, seconds: int = ANSWER_SECONDS, /, **parameters: Any) -> Any:
        """Sends a DevTools command, and turns the browser's errors into ours."""
        if not self.broken:
            with anyio.move_on_after(None if command == "Page.navigate" else seconds) as asking:
                self._asking.add(asking)
                try:
                    return await self._cdp.send(command, parameters)
                except Error as error:
                    if "closed" in error.message and "navigated" not in error.message:
                        raise self.broken or browser_died_error() from None
                    if "crashed" in error.message:
                        raise self._crashed() from None
                    if any(sign in error.message for sign in _GONE):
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

    async def ask(
        self,
        call: str,
        answer: type[_Answer],
        argument: object = None,
        seconds: int = ANSWER_SECONDS,
    ) -> _Answer:
        """Calls a function of probes/main.js in the page, and decodes its answer."""
        try:
            world = self._world = self._world or await self._enter_world()
            reply = await self._evaluate(
                f'evident("{call}", {json.encode(argument).decode()})', world, seconds
            )
        except PageMoved:
            self._world = None
            raise
        try:
            return json.decode(reply, type=answer)
        except ValidationError as error:
            raise _unreadable(str(error)) from None

    async def tell(self, call: str, argument: object = None) -> None:
        await self.ask(call, type(None), argument)

    async def load_library(self, source: str) -> None:
        """Evaluates a script in the probes' isolated world."""
        world = self._world = self._world or await self._enter_world()
        await self._evaluate(source, world)

    async def hover(self, point: probe.Point) -> None:
        if not self._touch:
            await self.send("Input.dispatchMouseEvent", type="mouseMoved", x=point[0], y=point[1])

    async def click(self, point: probe.Point) -> None:
        x, y = point
        if self._touch:
            await self.send(
                "Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}]
            )
            await self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
            return
        for change in ("mousePressed", "mouseReleased"):
            await self.send(
                "Input.dispatchMouseEvent", type=change, x=x, y=y, button="left", clickCount=1
            )

    def note_refused(self, url: str, kind: str, reason: str) -> None:
        self._resources.transport.log_request(url, "refused", kind, reason)

    async def _attach(self) -> None:
        listeners = {
            "Fetch.requestPaused": self._paused,
            "Network.requestWillBeSent": self.loading.note_started,
            "Network.loadingFinished": lambda event: self.loading.note_ended(event["requestId"]),
            "Network.loadingFailed": lambda event: self.loading.note_failed(event["requestId"]),
            "Network.requestServedFromCache": self._served_from_memory,
            "Network.webSocketCreated": self._socket_opened,
            "Page.frameRequestedNavigation": self.loading.note_announced,
            "Page.frameNavigated": self._navigated,
            "Page.navigatedWithinDocument": self._moved_within,
        }
        for name, listener in listeners.items():
            self._cdp.on(name, listener)  # type: ignore[call-overload, unused-ignore]
        commands: dict[str, dict[str, Any]] = {
            "Page.enable": {},
            "Performance.enable": {},
            "Fetch.enable": {"patterns": [{"urlPattern": "*"}]},
            "Network.enable": {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0},
            "Page.addScriptToEvaluateOnNewDocument": {
                "source": probe.read_script("standalone/clock.js")
            },
        }
        for command, parameters in commands.items():
            await self.send(command, **parameters)
        # With no network interface, `navigator.onLine` is false, and `offline=False` alone does not
        # change that.
        with suppress(Error):  # Older browsers lack the command.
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
            if unanswered & self._asking and await memory_watch.has_too_many_nodes(self._cdp):
                self._break(html_limits.too_many_nodes_error())

    async def _enter_world(self) -> int:
        world = await self.send(
            "Page.createIsolatedWorld", frameId=self._frame_id, worldName="evident"
        )
        await self._evaluate(probe.bundle_probes(), world["executionContextId"])
        return int(world["executionContextId"])

    async def _evaluate(self, expression: str, world: int, seconds: int = ANSWER_SECONDS) -> str:
        documents = self.documents
        reply = await self.send(
            "Runtime.evaluate", seconds, expression=expression, contextId=world, awaitPromise=True
        )
        if documents != self.documents:
            raise PageMoved
        if failure := reply.get("exceptionDetails"):
            raise _unreadable(failure.get("exception", {}).get("description", failure["text"]))
        return str(reply["result"].get("value"))

    def _paused(self, event: Event) -> None:
        if not self._tasks.cancel_scope.cancel_called:
            self.interceptor.on_request_paused(event)

    def _served_from_memory(self, event: Event) -> None:
        if response := self._resources.assets.get(self.loading.urls.get(event["requestId"], "")):
            self._resources.transport.log_response(response, "cached", "asset")

    def _socket_opened(self, event: Event) -> None:
        address = event["url"].partition("?")[0]
        self.note_refused(address, "websocket", "Sockets are never opened.")
        url = web_url(address.replace("ws", "http", 1))
        # A socket to loopback is a dev server's, for reloading.
        if url and not is_loopback(url.host):
            self.interceptor.withheld[f"socket to {url.origin}"] = None

    def _navigated(self, event: Event) -> None:
        frame = event["frame"]
        if frame["id"] == self._frame_id:
            self.url = frame["url"] + frame.get("urlFragment", "")
            self.documents += 1
            self._world, self.never_settles = None, False
            self.loading.reset()

    def _moved_within(self, event: Event) -> None:
        if event["frameId"] == self._frame_id:
            self.url = event["url"]
            self.loading.clear_announcement()

    def _crashed(self) -> Problem:
        if self._resources.memory.kills > self._earlier_kills:
            return memory_watch.too_much_memory_error()
        return SiteFault("page_crashed", "The page crashed its tab; it may use too much memory.")

    def _break(self, problem: Problem) -> None:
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


def _unreadable(cause: str) -> OwnFault:
    return OwnFault(
        "page_unreadable", f"Evident could not read the page ({cause.splitlines()[0]})."
    )
