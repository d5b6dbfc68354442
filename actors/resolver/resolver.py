"""The resolver actor, which pins each host's addresses for the length of a run."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio

from evident.actors.resolver.messages import Resolve, Unpin
from evident.actors.runtime.message import Handler
from evident.evidence.errors import SiteFault
from evident.sandbox.addresses import parse_ip, require_public
from evident.sandbox.network import Lookup

_LOOKUP_SECONDS = 10


@dataclass
class _Pin:
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    answers: tuple[str, ...] | None = None


@asynccontextmanager
async def resolver(lookup: Lookup) -> AsyncIterator[Handler]:
    pins: defaultdict[str, defaultdict[str, _Pin]] = defaultdict(lambda: defaultdict(_Pin))

    async def resolve(request: Resolve) -> tuple[str, ...]:
        pin = pins[request.run_id][request.host]
        async with pin.lock:
            if pin.answers is None:
                pin.answers = await _look_up(lookup, request.host)
        if not pin.answers:
            raise SiteFault(
                "unknown_host",
                f"The host {request.host} could not be found.",
                "check its spelling and this machine's connection.",
            )
        require_public(request.host, pin.answers, allow_fake_ip=request.allow_fake_ip)
        return pin.answers

    async def handle(request: Resolve | Unpin) -> object:
        if isinstance(request, Resolve):
            return await resolve(request)
        pins.pop(request.run_id, None)
        return None

    yield handle


async def _look_up(lookup: Lookup, host: str) -> tuple[str, ...]:
    if parse_ip(host):
        return (host,)
    try:
        with anyio.fail_after(_LOOKUP_SECONDS):
            return tuple(await lookup(host))
    except (OSError, UnicodeError):
        return ()
