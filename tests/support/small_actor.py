"""An actor small enough to test the runtime with."""

from contextlib import asynccontextmanager

import anyio

from evident.actors.runtime.message import Request
from evident.actors.runtime.process import ChildActor
from evident.evidence.errors import Refusal


class Echo(Request[tuple[bytes, int]], frozen=True):
    """Answered with its data, and how many requests are being served."""

    data: bytes


class Relay(Request[tuple[bytes, int]], frozen=True):
    data: bytes


class Hang(Request[None], frozen=True):
    pass


class Refuse(Request[None], frozen=True):
    pass


class Crash(Request[None], frozen=True):
    pass


@asynccontextmanager
async def answer_messages(other):
    serving = []

    async def handle(request):
        serving.append(request)
        try:
            match request:
                case Echo():
                    return request.data, len(serving)
                case Relay():
                    return await other.ask(Echo(request.data))
                case Hang():
                    await anyio.sleep_forever()
                case Refuse():
                    raise Refusal("refused", "No.")
            raise RuntimeError("a bug")
        finally:
            serving.pop()

    yield handle


CHILD = ChildActor(Echo | Relay | Hang | Refuse | Crash, answer_messages)
