"""Exchanges DevTools messages over Chromium's pipe, where each is JSON that ends with a NUL."""

import itertools
import json  # Unlike msgspec, it accepts the lone surrogates that a page's strings may hold.
import logging
import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import ByteStream

from evident.actors.browser.devtools.interface import (
    CLOSED,
    CRASHED,
    CommandFailed,
    Event,
    Listener,
    TargetClosed,
    TargetCrashed,
)

_READ_BYTES = 1024 * 1024


@dataclass
class _Reply:
    arrived: anyio.Event = field(default_factory=anyio.Event)
    message: Event | None = None  # It stays None if the session ends first.


class PipeSession:
    """The commands and events of the browser itself, or of one of its pages."""

    def __init__(self, pipe: "DevToolsPipe", id: str | None = None, target: str = "") -> None:
        self._failure: type[CommandFailed] | None = None  # What commands raise once it has ended.
        self._pipe, self._id, self._target = pipe, id, target
        self._ended = anyio.Event()
        self._awaited: dict[int, _Reply] = {}
        self._listeners: defaultdict[str, list[Listener]] = defaultdict(list)

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    async def send(self, command: str, parameters: dict[str, Any] | None = None, /) -> Any:
        await anyio.lowlevel.checkpoint_if_cancelled()
        reply = _Reply()
        if not self.has_ended:
            number = self._pipe.post(command, parameters or {}, self._id)
            self._awaited[number] = reply
            try:
                await reply.arrived.wait()
            finally:
                del self._awaited[number]
        if reply.message is None:
            await anyio.lowlevel.checkpoint()
            raise (self._failure or TargetClosed)(f"{command} was not answered")
        if error := reply.message.get("error"):
            raise (self._failure or CommandFailed)(f"{command}: {error['message']}")
        return reply.message["result"]

    def on(self, event: str, listener: Listener, /) -> None:
        self._listeners[event].append(listener)

    async def close(self) -> None:
        """Closes the session's page."""
        await self._pipe.browser.send("Target.closeTarget", {"targetId": self._target})
        await self._ended.wait()

    def receive(self, message: Event) -> None:
        if "id" in message:
            if reply := self._awaited.get(message["id"]):
                reply.message = message
                reply.arrived.set()
        elif (event := message.get("method", "")) in (CRASHED, CLOSED):
            self.end(event)
        else:
            self._notify(event, message.get("params", {}))

    def end(self, event: str) -> None:
        """Fails the unanswered commands, and all later ones."""
        if not self.has_ended:
            self._failure = TargetCrashed if event == CRASHED else TargetClosed
            self._ended.set()
            for reply in self._awaited.values():
                reply.arrived.set()
            self._notify(event, {})

    def _notify(self, event: str, parameters: Event) -> None:
        for listener in self._listeners.get(event, ()):
            try:
                listener(parameters)
            except Exception:  # It ends this page, so that other runs in the browser go on.
                logging.getLogger(__name__).exception("%s could not be handled", event)
                self.end(CLOSED)


class DevToolsPipe:
    def __init__(self, stream: ByteStream) -> None:
        self.browser = PipeSession(self)
        self._stream = stream
        self._numbers = itertools.count(1)
        self._sessions: dict[str | None, PipeSession] = {None: self.browser}
        # One task writes, so that a cancelled command never leaves half a message in the pipe.
        self._outbox, self._unsent = anyio.create_memory_object_stream[bytes](math.inf)
        self.browser.on("Target.attachedToTarget", self._add_session)
        self.browser.on("Target.detachedFromTarget", self._remove_session)

    async def run(self) -> None:
        """Passes messages until the browser closes the pipe, and then ends every session."""
        try:
            async with self._stream, anyio.create_task_group() as tasks:
                tasks.start_soon(self._write)
                await self._read()
                tasks.cancel_scope.cancel()
        finally:
            self._outbox.close()
            self._unsent.close()
            for session in self._sessions.values():
                session.end(CLOSED)

    async def attach(self, target: str) -> PipeSession:
        reply = await self.browser.send(
            "Target.attachToTarget", {"targetId": target, "flatten": True}
        )
        if not (session := self._sessions.get(reply["sessionId"])):
            raise TargetClosed("The page closed as it was opened")
        return session

    def post(self, command: str, parameters: dict[str, Any], session: str | None) -> int:
        """Queues a command, and returns the number that its reply will have."""
        message = {"id": (number := next(self._numbers)), "method": command, "params": parameters}
        if session:
            message["sessionId"] = session
        self._outbox.send_nowait(json.dumps(message).encode() + b"\0")
        return number

    async def _write(self) -> None:
        with suppress(anyio.BrokenResourceError):
            async for message in self._unsent:
                await self._stream.send(message)

    async def _read(self) -> None:
        begun: list[bytes] = []
        with suppress(anyio.EndOfStream, anyio.BrokenResourceError):
            while True:
                *endings, rest = (await self._stream.receive(_READ_BYTES)).split(b"\0")
                for ending in endings:
                    message, begun = json.loads(b"".join([*begun, ending])), []
                    if session := self._sessions.get(message.get("sessionId")):
                        session.receive(message)
                begun.append(rest)

    def _add_session(self, event: Event) -> None:
        id = event["sessionId"]
        self._sessions[id] = PipeSession(self, id, event["targetInfo"]["targetId"])

    def _remove_session(self, event: Event) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.end(CLOSED)
