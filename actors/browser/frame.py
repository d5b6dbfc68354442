"""Calls the probes in one document of a tab: its page, or a frame in it."""

from collections.abc import Awaitable
from typing import Any, Protocol, TypeVar, cast

from msgspec import ValidationError, json

from evident.actors.browser import probe
from evident.evidence.errors import OwnFault

_Answer = TypeVar("_Answer")
ANSWER_SECONDS = 12


class PageMoved(Exception):
    """The document was replaced while a command was in progress."""


class SendCommand(Protocol):
    def __call__(self, command: str, seconds: int = ..., /, **parameters: Any) -> Awaitable[Any]:
        """Sends a DevTools command."""


class Frame:
    def __init__(self, id: str, send: SendCommand) -> None:
        self.id = id
        self.documents = 0  # The number of documents loaded so far.
        self._send = send
        self._world: int | None = None

    def note_new_document(self) -> None:
        self.documents += 1
        self._world = None

    async def ask(
        self,
        call: str,
        answer: type[_Answer],
        argument: object = None,
        seconds: int = ANSWER_SECONDS,
    ) -> _Answer:
        """Calls a function of probes/main.js, and decodes its answer."""
        return cast(_Answer, await self._call(call, answer, argument, seconds))

    async def ask_maybe(
        self, call: str, answer: type[_Answer], argument: object = None
    ) -> _Answer | None:
        """Calls a function whose answer may be null."""
        return cast(_Answer | None, await self._call(call, answer | None, argument, ANSWER_SECONDS))

    async def _call(self, call: str, answer: Any, argument: object, seconds: int) -> Any:
        reply = await self._evaluate(
            f'evident("{call}", {json.encode(argument).decode()})', seconds
        )
        try:
            return json.decode(str(reply.get("value")), type=answer)
        except ValidationError as error:
            raise _unreadable(str(error)) from None

    async def tell(self, call: str, argument: object = None) -> None:
        await self.ask(call, type(None), argument)

    async def load_library(self, source: str) -> None:
        """Evaluates a script in the probes' isolated world."""
        await self._evaluate(source)

    async def find_frame_id(self, key: int) -> str:
        """Returns the id of the frame whose element the probes have listed under this key."""
        element = await self._evaluate(f"evidentFrames[{key}]")
        described = await self._send("DOM.describeNode", objectId=element["objectId"])
        return str(described["node"].get("frameId", ""))

    async def _evaluate(self, expression: str, seconds: int = ANSWER_SECONDS) -> dict[str, Any]:
        try:
            if self._world is None:
                world = await self._send(
                    "Page.createIsolatedWorld", frameId=self.id, worldName="evident"
                )
                await self._evaluate_in(world["executionContextId"], probe.bundle_probes())
                self._world = world["executionContextId"]
            return await self._evaluate_in(self._world, expression, seconds)
        except PageMoved:
            self._world = None
            raise

    async def _evaluate_in(
        self, world: int | None, expression: str, seconds: int = ANSWER_SECONDS
    ) -> dict[str, Any]:
        documents = self.documents
        reply = await self._send(
            "Runtime.evaluate", seconds, expression=expression, contextId=world, awaitPromise=True
        )
        if documents != self.documents:
            raise PageMoved
        if failure := reply.get("exceptionDetails"):
            raise _unreadable(failure.get("exception", {}).get("description", failure["text"]))
        return dict(reply["result"])


def _unreadable(cause: str) -> OwnFault:
    return OwnFault(
        "page_unreadable", f"Evident could not read the page ({cause.splitlines()[0]})."
    )
