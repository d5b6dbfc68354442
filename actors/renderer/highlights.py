"""Cuts out the highlighted crops of one question or item, as separate pictures for a viewer.

The HTML report's own code chooses the citations and their windows.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from evident.actors.renderer.crop import encode_jpeg, open_picture
from evident.actors.renderer.html.citations import CitationBuilder, ShownCitation
from evident.actors.renderer.html.images import PictureWindow, ReportPictures
from evident.actors.renderer.messages import CropHighlights
from evident.actors.renderer.stored_pictures import PicturesOnDemand
from evident.evidence.report.rows.highlight import Highlight, HighlightedCrop
from evident.evidence.report.rows.questions import count_leading_passages, describe_place
from evident.evidence.report.view_items import list_items
from evident.evidence.run import Run

_Cite = Callable[[Run], CitationBuilder]


def crop_highlights(home: Path, request: CropHighlights) -> tuple[Highlight, ...]:
    """Returns the leading evidence, which is what the report shows before anything is unfolded."""
    pictures = ReportPictures()

    def cite(run: Run) -> CitationBuilder:
        stored = PicturesOnDemand(home, run.plan.run_id)
        return CitationBuilder(run.steps, stored, pictures, replayed=False)

    if request.subject == "question":
        return tuple(_highlight_question(request.run, request.number, cite(request.run), pictures))
    return tuple(
        Highlight(label, shown.quote, _describe_place(shown), _cut_out(shown.crop, pictures))
        for label, shown in _cite_item(request, cite)
    )


def _highlight_question(
    run: Run, number: int, cite: CitationBuilder, pictures: ReportPictures
) -> Iterator[Highlight]:
    outcome = run.buyer_questions[number - 1]
    for passage in outcome.passages[: count_leading_passages(outcome.status)]:
        crop = None if passage.step is None else cite.cite_passage(passage).crop
        quote = passage.quote.replace("\n", " · ")
        yield Highlight("", quote, describe_place(passage), _cut_out(crop, pictures))


def _cite_item(request: CropHighlights, cite: _Cite) -> Iterator[tuple[str, ShownCitation]]:
    run = request.run
    item, cite_own = list_items(run)[request.number - 1], cite(run)
    if item.type == "finding":
        citations, leading = cite_own.order_citations(run.findings[item.index])
        yield from (("", cite_own(citation)) for citation in citations[:leading])
    elif item.type == "earlier_finding" and run.history:
        if after := run.history.progress[item.index].after:
            yield "", cite_own(after)
    elif item.type == "check" and run.verification:
        check = run.verification.checks[item.index]
        if check.before and check.before.quote and request.earlier:
            yield "Before", cite(request.earlier)(check.before)
        if check.after:
            yield "After" if check.before else "", cite_own(check.after)


def _describe_place(shown: ShownCitation) -> str:
    after = shown.after and f"after opening “{shown.after}”"
    return " · ".join(filter(None, [shown.page, shown.source, after]))


def _cut_out(crop: PictureWindow | None, pictures: ReportPictures) -> HighlightedCrop | None:
    if crop is None:
        return None
    [whole] = (picture.content for picture in pictures.pictures if picture.id == crop.picture)
    window = crop.window
    part = open_picture(whole).crop((window.x, window.y, window.right, window.bottom))
    return HighlightedCrop(encode_jpeg(part), window, crop.close_up or window, tuple(crop.boxes))
