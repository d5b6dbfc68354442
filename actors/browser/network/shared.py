"""What the tabs of one run share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import anyio

from evident.actors.browser.devtools.interface import Event
from evident.actors.browser.memory_watch import MemoryWatch
from evident.sandbox.page_headers import HeaderPolicy
from evident.sandbox.response import Response
from evident.sandbox.transport import Transport

Send = Callable[[str, dict[str, Any]], Awaitable[Any]]


@dataclass
class SharedResources:
    """The transport, the settings and the caches of a run."""

    transport: Transport
    policy: HeaderPolicy
    max_bytes: int
    memory: MemoryWatch
    command: str  # How the operator runs Evident, for the commands in advice.
    # Large bodies are sent one at a time, since other runs' commands wait behind them.
    large_body_lock: anyio.Lock = field(default_factory=anyio.Lock)
    # Each asset is kept by its URL, with the cookies that it was requested with.
    assets: dict[str, tuple[str, Response]] = field(default_factory=dict, repr=False)
    abandoned: set[str] = field(default_factory=set)
    # The cookies that the run's next browser context starts with.
    cookies: list[Event] = field(default_factory=list, repr=False)
