"""What actors say to each other. A message is the same in a mailbox as between processes."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import cache
from typing import Any, ClassVar, Generic, Protocol, TypeVar, get_args

from msgspec import Struct

Reply = TypeVar("Reply")


class Request(Struct, Generic[Reply], frozen=True, tag=True):
    """`class Resolve(Request[Addresses])` is answered with Addresses, or with a Problem."""

    deadline: ClassVar[float] = 30


class Mailbox(Protocol):
    """Somewhere to send requests."""

    async def ask(self, request: Request[Reply], /) -> Reply: ...


# A Problem raised by a handler is its answer. Any other exception is a crash.
Handler = Callable[[Any], Awaitable[object]]

# One life of an actor: entering starts it with fresh state, and leaving cleans up.
Behaviour = Callable[[], AbstractAsyncContextManager[Handler]]


@cache
def reply_type(request: type[Request[Any]]) -> Any:
    return get_args(request.__orig_bases__[0])[0]  # type: ignore[attr-defined]
