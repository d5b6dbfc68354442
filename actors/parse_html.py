"""Parsing a page's source. Heavy markup gets a process of its own, which can be limited."""

import re
import resource
import sys
from contextlib import suppress
from typing import Literal

import anyio
from anyio.lowlevel import RunVar
from msgspec import msgpack

from evident.evidence.capture import html_limits, html_source
from evident.sandbox.response import Response

MAX_BYTES = 512 * 1024 * 1024
CPU_SECONDS = 10
_AT_ONCE = 2
# One that a quotation mark follows is part of a script's string.
_CLOSING_TAG = re.compile(rb"</(?:body|html)\s*>(?!['\"`\\])", re.IGNORECASE)

_Job = tuple[Literal["source_text", "outline", "ends_early"], list[str | bool], int, int]
_places = RunVar[anyio.Semaphore]("places")


async def source_text(response: Response) -> tuple[str, str]:
    html, is_light = await anyio.to_thread.run_sync(_weighed, response)
    if is_light:
        return await anyio.to_thread.run_sync(html_source.source_text, html)
    parsed = await _apart(("source_text", [html], MAX_BYTES, CPU_SECONDS))
    return msgpack.decode(parsed, type=tuple[str, str])


async def outline(response: Response) -> html_source.Outline:
    html, is_light = await anyio.to_thread.run_sync(_weighed, response)
    if is_light:
        return await anyio.to_thread.run_sync(html_source.outline, html, response.url.href)
    parsed = await _apart(("outline", [html, response.url.href], MAX_BYTES, CPU_SECONDS))
    return msgpack.decode(parsed, type=html_source.Outline)


async def is_cut_short(response: Response) -> bool:
    """Whether an HTML document breaks off before its end."""
    if not response.is_html or _CLOSING_TAG.search(response.body):
        return False
    html, is_light = await anyio.to_thread.run_sync(_weighed, response)
    is_framed = bool(response.header("content-length") or response.header("transfer-encoding"))
    if is_light:
        return await anyio.to_thread.run_sync(html_source.ends_early, html, is_framed)
    parsed = await _apart(("ends_early", [html, is_framed], MAX_BYTES, CPU_SECONDS))
    return msgpack.decode(parsed, type=bool)


def _weighed(response: Response) -> tuple[str, bool]:
    html_limits.require_few_nodes(response.body)
    html = response.text()
    return html, html_limits.is_light(html)


async def _apart(job: _Job) -> bytes:
    if (places := _places.get(None)) is None:
        _places.set(places := anyio.Semaphore(_AT_ONCE))
    async with places:
        # Its errors go to the daemon's log.
        ended = await anyio.run_process(
            [sys.executable, "-P", "-m", __name__],
            input=msgpack.encode(job),
            stderr=None,
            check=False,
        )
    if ended.returncode:
        raise html_limits.too_large(
            f"takes more than {MAX_BYTES >> 20} MiB or {CPU_SECONDS} s to parse"
        )
    return ended.stdout


def _parse(job: _Job) -> bytes:
    name, arguments, most_bytes, seconds = job
    limits = {resource.RLIMIT_AS: most_bytes, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # already lower, or macOS, which limits no memory
            resource.setrlimit(kind, (most, most))
    return msgpack.encode(getattr(html_source, name)(*arguments))


if __name__ == "__main__":
    sys.stdout.buffer.write(_parse(msgpack.decode(sys.stdin.buffer.read(), type=_Job)))
