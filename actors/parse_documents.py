"""Parses pages and PDFs. PDFs and heavy markup are parsed in a child process, under limits."""

import pkgutil
import re
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, get_type_hints

import anyio
from anyio.lowlevel import RunVar
from msgspec import msgpack

from evident.evidence.capture import html_limits, html_source
from evident.evidence.capture.urls import Url
from evident.evidence.errors import OwnFault, Refusal
from evident.evidence.gate.site.page_outline import outline_page
from evident.evidence.gate.site.records import PageOutline
from evident.evidence.snapshot.html_page import read_html_page
from evident.evidence.snapshot.records import PageContent, PicturedPdfPage
from evident.sandbox.response import Response

MAX_BYTES = 512 * 1024 * 1024
CPU_SECONDS = 10
# A batch of the crawl waits for four turns of this, and must end within its requests' deadline.
WALL_SECONDS = 25
_AT_ONCE = 2
# A closing tag that is followed by a quotation mark is part of a string in a script.
_CLOSING_TAG = re.compile(rb"</(?:body|html)\s*>(?!['\"`\\])", re.IGNORECASE)
_PDF_READER = "evident.actors.pdf_reader"

_Result = TypeVar("_Result")
_Job = tuple[str, list[Any], int, int]  # a function's import path, its arguments, and the limits
_child_slots = RunVar[anyio.Semaphore]("slots")


async def extract_text(response: Response) -> tuple[str, str]:
    """Returns the title and the text of an HTML response."""
    return await _parse_html(html_source.extract_text, response)


async def extract_outline(response: Response) -> html_source.Outline:
    """Returns the title, text blocks, headings and links of an HTML response."""
    return await _parse_html(html_source.extract_outline, response, response.url.href)


async def read_page(response: Response) -> PageContent:
    """Returns the passages and links of an HTML response."""
    return await _parse_html(read_html_page, response, response.url.href)


async def outline_for_gate(response: Response, requested: Url) -> PageOutline:
    """Returns the links and the template of an HTML response."""
    return await _parse_html(outline_page, response, requested.href, response.url.href)


async def read_pdf(body: bytes) -> PageContent | str:
    """Returns the passages of a PDF, or the reason why it has none."""
    parsed = await _parse_pdf("read_pdf", body)
    content: PageContent | str = msgpack.decode(parsed, type=PageContent | str)
    return content


async def picture_pdf(body: bytes, numbers: tuple[int, ...]) -> list[PicturedPdfPage] | str:
    """Returns these pages of a PDF, or the reason why they cannot be drawn."""
    parsed = await _parse_pdf("picture_pages", body, numbers)
    pages: list[PicturedPdfPage] | str = msgpack.decode(parsed, type=list[PicturedPdfPage] | str)
    return pages


async def is_cut_short(response: Response) -> bool:
    """Returns whether an HTML document breaks off before its end."""
    if not response.is_html or _CLOSING_TAG.search(response.body):
        return False
    is_framed = bool(response.header("content-length") or response.header("transfer-encoding"))
    return await _parse_html(html_source.ends_early, response, is_framed)


async def _parse_pdf(function: str, *arguments: object) -> bytes:
    return await _parse_in_child(_pdf_too_large_error, f"{_PDF_READER}:{function}", *arguments)


def _pdf_too_large_error(cause: str) -> Refusal:
    return Refusal("pdf_too_large", f"The PDF {cause}, which is Evident's limit.")


async def _parse_html(parse: Callable[..., _Result], response: Response, *more: object) -> _Result:
    html, is_light = await anyio.to_thread.run_sync(_decode_and_measure, response)
    if is_light:
        return await anyio.to_thread.run_sync(parse, html, *more)
    function = f"{parse.__module__}:{parse.__name__}"
    parsed = await _parse_in_child(html_limits.too_large_error, function, html, *more)
    result: _Result = msgpack.decode(parsed, type=get_type_hints(parse)["return"])
    return result


def _decode_and_measure(response: Response) -> tuple[str, bool]:
    """Returns the HTML, and whether it is light enough to parse in this process."""
    html_limits.require_few_nodes(response.body)
    html = response.text()
    return html, html_limits.is_cheap_to_parse(html)


async def _parse_in_child(
    too_large_error: Callable[[str], Refusal], function: str, *arguments: object
) -> bytes:
    job: _Job = (function, list(arguments), MAX_BYTES, CPU_SECONDS)
    if (slots := _child_slots.get(None)) is None:
        _child_slots.set(slots := anyio.Semaphore(_AT_ONCE))
    async with slots:
        with anyio.move_on_after(WALL_SECONDS) as wait:  # Cancelling this kills the child.
            # The child's errors go to the daemon's log.
            ended = await anyio.run_process(
                [sys.executable, "-P", "-m", __name__],
                input=msgpack.encode(job),
                stderr=None,
                check=False,
            )
    if wait.cancelled_caught:
        raise too_large_error(f"takes more than {WALL_SECONDS} s to parse")
    if ended.returncode == -signal.SIGXCPU:
        raise too_large_error(f"takes more than {CPU_SECONDS} s of processor time to parse")
    if ended.returncode in (-signal.SIGKILL, -signal.SIGTERM):
        raise OwnFault("parser_died", "Evident's parser was killed.", "run the command again.")
    if ended.returncode:  # A parser that is refused memory may abort, crash or raise.
        raise too_large_error(f"takes more than {MAX_BYTES >> 20} MiB to parse")
    return ended.stdout


def _parse(job: _Job) -> bytes:
    name, arguments, most_bytes, seconds = job
    function = pkgutil.resolve_name(name)
    limits = {
        resource.RLIMIT_AS: (most_bytes, most_bytes),
        # The first sends SIGXCPU, which tells the parent why the child ended. The second kills.
        resource.RLIMIT_CPU: (seconds, seconds + 1),
        resource.RLIMIT_CORE: (0, 0),
    }
    for kind, limit in limits.items():
        with suppress(ValueError, OSError):  # It is lower already, or macOS cannot set it.
            resource.setrlimit(kind, limit)
    return msgpack.encode(function(*arguments))


if __name__ == "__main__":
    sys.stdout.buffer.write(_parse(msgpack.decode(sys.stdin.buffer.read(), type=_Job)))
