"""What the worker needs of a browser, whether Evident started it or someone else did."""

from collections.abc import Callable
from typing import Any, Protocol

Event = dict[str, Any]  # An event of the DevTools protocol.
Listener = Callable[[Event], None]
CRASHED, CLOSED = "Inspector.targetCrashed", "Inspector.detached"  # The last events of a page.


class CommandFailed(Exception):
    """The browser did not carry out a command."""


class TargetClosed(CommandFailed):
    """The page or its browser has gone."""


class TargetCrashed(CommandFailed):
    """The page's process has died."""


class BrowserPage(Protocol):
    async def send(self, command: str, parameters: dict[str, Any] | None = None, /) -> Any:
        """Sends a command and returns its result. Commands arrive in the order of their calls."""

    def on(self, event: str, listener: Listener, /) -> None:
        """Calls the listener for each such event, before any later result is returned."""

    async def close(self) -> None: ...


class BrowserContext(Protocol):
    """Pages that share their cookies and storage, and that may download nothing."""

    async def open_page(self) -> BrowserPage: ...

    async def close(self) -> None: ...


class Browser(Protocol):
    version: str

    @property
    def is_connected(self) -> bool: ...

    async def open_context(self) -> BrowserContext: ...

    async def ping(self) -> None:
        """Sends a command, because a browser that has just died seems connected until then."""

    async def close(self) -> None:
        """Closes our own browser, or disconnects from someone else's."""
