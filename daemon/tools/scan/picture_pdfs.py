"""Stores as steps the pages of PDFs that hold wanted passages, so they are cited like any other."""

from collections.abc import Sequence
from contextlib import suppress

from evident.actors.fetcher.messages import PicturePdf
from evident.daemon.runs.fetcher_session import FetcherSession
from evident.evidence.capture.step import Image, Step
from evident.evidence.capture.urls import short_name
from evident.evidence.errors import Exhausted
from evident.evidence.questions.records import Candidate
from evident.evidence.run import now
from evident.evidence.snapshot.records import PicturedPdfPage


async def picture_pdf_pages(reader: FetcherSession, wanted: Sequence[Candidate]) -> None:
    """Pictures the wanted pages. A PDF counts as one page, and is skipped if drawing it fails."""
    run = reader.active_run
    pictured = {(step.url, step.pdf_page) for step in run.steps}
    places = dict.fromkeys((c.page.url, c.passage.pdf_page) for c in wanted if c.passage.pdf_page)
    missing = [place for place in places if place not in pictured]
    for url in dict.fromkeys(url for url, _ in missing):
        numbers = tuple(number for at, number in missing if at == url)[: run.budget.left("steps")]
        is_new = all(step.url != url for step in run.steps)
        if not numbers or (is_new and not run.budget.left("pages")):
            continue
        reply = await reader.read(PicturePdf(run.plan.run_id, url, numbers))
        with suppress(Exhausted):
            for number, page in zip(numbers, reply.value or (), strict=False):
                run.budget.spend("image_bytes", len(page.jpeg))
                run.budget.spend("pages", int(is_new and number == numbers[0]))
                await run.record_step(_build_step(url, number, page), (page.jpeg,))


def _build_step(url: str, number: int, page: PicturedPdfPage) -> Step:
    return Step(
        action="open_pdf",
        requested_url=url,
        url=url,
        purpose="It holds a passage that the report needs",
        title=f"{short_name(url).rpartition('/')[2]}, page {number}",
        http_status=200,
        text="\n".join(element.text for element in page.elements),
        images=(Image("", page.width, page.height, f"Page {number}", 0),),
        elements=page.elements,
        page_height=page.height,
        taken_at=now(),
        pdf_page=number,
    )
