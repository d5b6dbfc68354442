"""The DevTools pipe over a real socket. The browser at its other end is scripted."""

import json
import socket
from contextlib import asynccontextmanager
from functools import partial

import anyio
import pytest
from anyio.abc import UNIXSocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from evident.actors.browser.devtools.interface import (
    CRASHED,
    CommandFailed,
    TargetClosed,
    TargetCrashed,
)
from evident.actors.browser.devtools.pipe import DevToolsPipe
from evident.actors.runtime.gather import both

pytestmark = pytest.mark.anyio
ATTACHED = {
    "method": "Target.attachedToTarget",
    "params": {"sessionId": "tab", "targetInfo": {"targetId": "page"}},
}


class ScriptedBrowser:
    def __init__(self, stream):
        self.stream, self._commands = stream, BufferedByteReceiveStream(stream)

    async def read(self):
        return json.loads(await self._commands.receive_until(b"\0", 10**8))

    async def answer(self, *events, **reply):
        """Reads a command, and then sends the events and any reply three bytes at a time."""
        command = await self.read()
        named = {name: command[name] for name in ("id", "sessionId") if name in command}
        messages = [*events, *[named | reply] * bool(reply)]
        sent = b"".join(json.dumps(message).encode() + b"\0" for message in messages)
        for start in range(0, len(sent), 3):
            await self.stream.send(sent[start : start + 3])


@asynccontextmanager
async def open_tab():
    ours, theirs = [await UNIXSocketStream.from_socket(end) for end in socket.socketpair()]
    pipe, browser = DevToolsPipe(ours), ScriptedBrowser(theirs)
    async with anyio.create_task_group() as tasks, theirs:
        tasks.start_soon(pipe.run)
        attach = partial(browser.answer, ATTACHED, result={"sessionId": "tab"})
        tab, _ = await both(partial(pipe.attach, "page"), attach)
        yield tab, browser


async def test_an_event_is_heard_before_the_reply_that_follows_it():
    heard = []
    async with open_tab() as (tab, browser):
        tab.on("Page.loaded", heard.append)
        event = {"sessionId": "tab", "method": "Page.loaded", "params": {"title": "\ud800"}}
        reply, _ = await both(
            partial(tab.send, "Page.reload"), partial(browser.answer, event, result={"done": 1})
        )
        assert (heard, reply) == ([{"title": "\ud800"}], {"done": 1})


async def test_a_command_that_is_cancelled_while_it_is_written_leaves_the_pipe_whole():
    async with open_tab() as (tab, browser):
        with anyio.move_on_after(0.05) as waiting:
            await tab.send("Fetch.fulfillRequest", {"body": "x" * 5_000_000})
        assert waiting.cancelled_caught
        assert len((await browser.read())["params"]["body"]) == 5_000_000
        refuse = partial(browser.answer, error={"message": "No such command"})
        with pytest.raises(CommandFailed, match="No such command"):
            await both(partial(tab.send, "Page.fly"), refuse)


@pytest.mark.parametrize(
    ("event", "failure"),
    [
        ({"sessionId": "tab", "method": CRASHED}, TargetCrashed),
        ({"method": "Target.detachedFromTarget", "params": {"sessionId": "tab"}}, TargetClosed),
        ({"sessionId": "tab", "method": "Page.odd"}, TargetClosed),
        (None, TargetClosed),
    ],
    ids=["the page crashes", "the page closes", "a listener fails", "the browser dies"],
)
async def test_no_command_waits_for_a_page_that_has_gone(event, failure):
    async with open_tab() as (tab, browser):
        tab.on("Page.odd", lambda event: event["missing"])
        end = partial(browser.answer, event) if event else browser.stream.aclose
        with pytest.raises(failure):
            await both(partial(tab.send, "Page.reload"), end)
        with pytest.raises(failure):
            await tab.send("Page.reload")
