"""A PDF is parsed in a child process, which is held to limits of memory and time."""

import anyio
import psutil
import pytest

from evident.actors import parse_documents
from evident.evidence.errors import Problem
from tests.support.pdfs import expanding_pdf, slow_pdf

pytestmark = pytest.mark.anyio


async def fault_of(body, interfere=None):
    """Parses the PDF, which must fail. `interfere` is given the child as soon as it exists."""

    async def find_child():
        while not (children := list_parsers()):
            await anyio.sleep(0.01)
        interfere(children[0])

    async with anyio.create_task_group() as tasks:
        if interfere:
            tasks.start_soon(find_child)
        with pytest.raises(Problem) as raised:
            await parse_documents.read_pdf(body)
    assert list_parsers() == []
    return raised.value.code, raised.value.detail


def list_parsers():
    living = (c for c in psutil.Process().children() if c.status() != psutil.STATUS_ZOMBIE)
    return [child for child in living if parse_documents.__name__ in child.cmdline()]


async def test_a_pdf_that_needs_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr(parse_documents, "MAX_BYTES", 200 << 20)
    assert (await parse_documents.read_pdf(expanding_pdf(1))).passages[0].text == "Anvils"
    reason = "The PDF takes more than 200 MiB to parse, which is Evident's limit."
    assert await fault_of(expanding_pdf(300)) == ("pdf_too_large", reason)


async def test_a_pdf_that_needs_too_much_processor_time_is_refused(monkeypatch):
    monkeypatch.setattr(parse_documents, "CPU_SECONDS", 1)
    code, detail = await fault_of(slow_pdf())
    assert (code, "more than 1 s of processor time" in detail) == ("pdf_too_large", True)


async def test_a_parser_that_stalls_is_ended_by_the_clock(monkeypatch):
    monkeypatch.setattr(parse_documents, "WALL_SECONDS", 1)
    code, detail = await fault_of(slow_pdf(), psutil.Process.suspend)
    assert (code, "more than 1 s to parse" in detail) == ("pdf_too_large", True)


async def test_a_parser_that_is_killed_is_not_blamed_on_the_pdf():
    assert (await fault_of(slow_pdf(), psutil.Process.kill))[0] == "parser_died"
