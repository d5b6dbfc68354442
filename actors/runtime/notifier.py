"""Wakes every task that waits for some shared state to change."""

import anyio


class Notifier:
    def __init__(self) -> None:
        self._next = anyio.Event()

    async def wait(self) -> None:
        await self._next.wait()

    def announce(self) -> None:
        self._next.set()
        self._next = anyio.Event()
