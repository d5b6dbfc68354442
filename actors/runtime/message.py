"""The types of requests and handlers. A request is the same in and between processes."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import cache
from typing import Any, ClassVar, Generic, Protocol, TypeVar, get_args

from msgspec import Struct

Reply = TypeVar("Reply")


class Request(Struct, Generic[Reply], frozen=True, tag=True):
    """A message to an actor. Its type argument is the type of the reply, unless it fails."""

    deadline: ClassVar[float] = 30


class Mailbox(Protocol):
    """Anything to which requests can be sent."""

    async def ask(self, request: Request[Reply], /) -> Reply: ...


# A Problem raised by a handler is its answer. Any other exception is a crash.
Handler = Callable[[Any], Awaitable[object]]

# Entering this context starts an actor with fresh state, and leaving it cleans up.
Behaviour = Callable[[], AbstractAsyncContextManager[Handler]]


@cache
def reply_type(request: type[Request[Any]]) -> Any:
    return get_args(request.__orig_bases__[0])[0]  # type: ignore[attr-defined]
