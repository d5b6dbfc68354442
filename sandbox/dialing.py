"""Connects to the addresses that were pinned for a host, and to no others."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

import anyio
import httpcore2

from evident.sandbox.addresses import LOOPBACK, is_loopback, parse_ip
from evident.sandbox.network import Dial

# Given a public host, returns its checked addresses or raises.
ResolveHost = Callable[[str], Awaitable[Sequence[str]]]

_HEAD_START = 0.25  # seconds that one address gets before the next is also tried (RFC 8305)
_MOST_ADDRESSES = 4


class PinnedBackend(httpcore2.AsyncNetworkBackend):
    """Dials a host's pinned addresses. The pool sees only the name, and verifies TLS against it."""

    def __init__(self, resolve: ResolveHost, dial: Dial) -> None:
        self._resolve = resolve
        self._dial = dial
        self.peers: dict[str, str] = {}

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        addresses = await self._addresses(host)
        with anyio.move_on_after(timeout):
            self.peers[host], stream = await self._race(addresses[:_MOST_ADDRESSES], port)
            return stream
        raise httpcore2.ConnectTimeout

    async def sleep(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    async def _addresses(self, host: str) -> Sequence[str]:
        if is_loopback(host):
            return [host] if parse_ip(host) else LOOPBACK
        addresses = await self._resolve(host)
        # Alternate the families, so that a machine with broken IPv6 still connects.
        seen = {True: 0, False: 0}

        def rank_in_family(address: str) -> int:
            seen[":" in address] += 1
            return seen[":" in address]

        return sorted(addresses, key=rank_in_family)

    async def _race(
        self, addresses: Sequence[str], port: int
    ) -> tuple[str, httpcore2.AsyncNetworkStream]:
        connected: list[tuple[str, httpcore2.AsyncNetworkStream]] = []
        errors: list[Exception] = []

        async def attempt(address: str, failed: anyio.Event) -> None:
            try:
                connected.append((address, await self._dial(address, port)))
                attempts.cancel_scope.cancel()
            except (httpcore2.ConnectError, OSError) as error:
                errors.append(error)
                failed.set()

        async with anyio.create_task_group() as attempts:
            for address in addresses:
                failed = anyio.Event()
                attempts.start_soon(attempt, address, failed)
                with anyio.move_on_after(_HEAD_START):
                    await failed.wait()
        for _, spare in connected[1:]:
            await spare.aclose()
        if not connected:
            raise httpcore2.ConnectError(str(errors[0])) from errors[0]
        return connected[0]
