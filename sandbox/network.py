"""The DNS lookup, dialler and TLS context that Evident uses. Tests supply their own."""

import socket
import ssl
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import anyio
import httpcore2
import truststore

Lookup = Callable[[str], Awaitable[Sequence[str]]]
Dial = Callable[[str, int], Awaitable[httpcore2.AsyncNetworkStream]]


class Network(NamedTuple):
    lookup: Lookup  # raises OSError for an unknown name
    dial: Dial  # only ever given a numeric address
    tls: ssl.SSLContext


async def lookup(host: str) -> list[str]:
    answers = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(answer[4][0]) for answer in answers))


async def dial(address: str, port: int) -> httpcore2.AsyncNetworkStream:
    return await httpcore2.AnyIOBackend().connect_tcp(address, port)


def build_system_network() -> Network:
    return Network(lookup, dial, truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
