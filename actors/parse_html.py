"""Parses a page's source. Heavy markup is parsed in a child process with resource limits."""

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
# A closing tag that is followed by a quotation mark is part of a string in a script.
_CLOSING_TAG = re.compile(rb"</(?:body|html)\s*>(?!['\"`\\])", re.IGNORECASE)

_Job = tuple[Literal["extract_text", "extract_outline", "ends_early"], list[str | bool], int, int]
_child_slots = RunVar[anyio.Semaphore]("slots")


async def extract_text(response: Response) -> tuple[str, str]:
    """Returns the title and the text of an HTML response."""
    html, is_light = await anyio.to_thread.run_sync(_decode_and_measure, response)
    if is_light:
        return await anyio.to_thread.run_sync(html_source.extract_text, html)
    parsed = await _parse_in_child(("extract_text", [html], MAX_BYTES, CPU_SECONDS))
    return msgpack.decode(parsed, type=tuple[str, str])


async def extract_outline(response: Response) -> html_source.Outline:
    """Returns the title, text blocks, headings and links of an HTML response."""
    html, is_light = await anyio.to_thread.run_sync(_decode_and_measure, response)
    if is_light:
        return await anyio.to_thread.run_sync(html_source.extract_outline, html, response.url.href)
    parsed = await _parse_in_child(
        ("extract_outline", [html, response.url.href], MAX_BYTES, CPU_SECONDS)
    )
    return msgpack.decode(parsed, type=html_source.Outline)


async def is_cut_short(response: Response) -> bool:
    """Returns whether an HTML document breaks off before its end."""
    if not response.is_html or _CLOSING_TAG.search(response.body):
        return False
    html, is_light = await anyio.to_thread.run_sync(_decode_and_measure, response)
    is_framed = bool(response.header("content-length") or response.header("transfer-encoding"))
    if is_light:
        return await anyio.to_thread.run_sync(html_source.ends_early, html, is_framed)
    parsed = await _parse_in_child(("ends_early", [html, is_framed], MAX_BYTES, CPU_SECONDS))
    return msgpack.decode(parsed, type=bool)


def _decode_and_measure(response: Response) -> tuple[str, bool]:
    """Returns the HTML, and whether it is light enough to parse in this process."""
    html_limits.require_few_nodes(response.body)
    html = response.text()
    return html, html_limits.is_cheap_to_parse(html)


async def _parse_in_child(job: _Job) -> bytes:
    if (slots := _child_slots.get(None)) is None:
        _child_slots.set(slots := anyio.Semaphore(_AT_ONCE))
    async with slots:
        # The child's errors go to the daemon's log.
        ended = await anyio.run_process(
            [sys.executable, "-P", "-m", __name__],
            input=msgpack.encode(job),
            stderr=None,
            check=False,
        )
    if ended.returncode:
        raise html_limits.too_large_error(
            f"takes more than {MAX_BYTES >> 20} MiB or {CPU_SECONDS} s to parse"
        )
    return ended.stdout


def _parse(job: _Job) -> bytes:
    name, arguments, most_bytes, seconds = job
    limits = {resource.RLIMIT_AS: most_bytes, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # It is lower already, or macOS cannot set it.
            resource.setrlimit(kind, (most, most))
    return msgpack.encode(getattr(html_source, name)(*arguments))


if __name__ == "__main__":
    sys.stdout.buffer.write(_parse(msgpack.decode(sys.stdin.buffer.read(), type=_Job)))
