"""Arranges a run's `ReportView` for the viewer. The words and their order are the report's."""

from collections.abc import Iterator

from msgspec import Struct

from evident.evidence.report.rows.questions import STATUS_MEANINGS
from evident.evidence.report.view import Badge, LabelledText, QuestionRow, ReportItem, ReportView

_PICTURED_ITEMS = ("finding", "earlier_finding", "check")


class OutlineEntry(Struct, frozen=True, kw_only=True):
    """A question or an item, as one row that unfolds."""

    title: str
    status: str
    tags: tuple[str, ...]  # The first says the status in words.
    number: int = 0  # Questions show none.
    texts: tuple[LabelledText, ...]
    highlights: str  # the path of its evidence below the view's URI, or empty if it has none


class OutlineSection(Struct, frozen=True):
    title: str
    entries: tuple[OutlineEntry, ...]
    note: str = ""


class RunOutline(Struct, frozen=True, kw_only=True):
    label: str
    site: str
    url: str
    headline: str
    is_running: bool
    paragraphs: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    badges: tuple[Badge, ...] = ()
    sections: tuple[OutlineSection, ...] = ()
    notes: tuple[str, ...] = ()  # These say what the run did not cover, and whose words it has.


def build_outline(view: ReportView, *, is_running: bool) -> RunOutline:
    label, site, url = view.kind_label, view.site, view.url
    if is_running:  # Findings and statuses may still change, so only the progress is shown.
        return RunOutline(
            label=label,
            site=site,
            url=url,
            headline="This run is still going.",
            is_running=True,
            paragraphs=(f"Pages rendered so far: {view.page_count}.",),
        )
    notice = view.incomplete
    return RunOutline(
        label=label,
        site=site,
        url=url,
        headline=view.headline,
        is_running=False,
        paragraphs=_drop_blank(view.lead, *(review.lead for review in view.reviews)),
        warnings=_drop_blank(
            " ".join(_drop_blank(notice.title, notice.detail, notice.consequence))
            if notice
            else "",
            *(f"{error.label}: {error.text}" for error in view.errors),
        ),
        badges=view.badges,
        sections=tuple(_list_sections(view)),
        notes=_drop_blank(
            view.coverage,
            view.model_coverage,
            view.second_opinion,
            *(review.caveat for review in view.reviews),
            *view.notes,
        ),
    )


def _list_sections(view: ReportView) -> Iterator[OutlineSection]:
    if view.questions:
        questions = (_describe_question(row, n) for n, row in enumerate(view.questions, 1))
        yield OutlineSection("Buyers' questions", tuple(questions), view.questions_intro)
    if view.kind == "scan" and not view.to_change:
        yield OutlineSection("What to change", (), view.no_items)
    for title, items in (
        ("What to change", view.to_change),
        ("Blocked by a second opinion", view.blocked),
        ("What needs no change", view.to_keep),
    ):
        if items:
            yield OutlineSection(title, tuple(map(_describe_item, items)))


def _describe_question(row: QuestionRow, number: int) -> OutlineEntry:
    note = row.note or (STATUS_MEANINGS.get(row.status, "") if row.passages else "")
    return OutlineEntry(
        title=row.question,
        status=row.status,
        tags=(row.label,),
        texts=(LabelledText("", note),) if note else (),
        highlights=f"question/{number}" if row.passages else "",
    )


def _describe_item(item: ReportItem) -> OutlineEntry:
    texts = (
        LabelledText("", item.detail),
        *(LabelledText("Objection", objection) for objection in item.objections),
        LabelledText("Keep" if item.is_strength else "Change", item.change),
        LabelledText("It should say", item.wording),
        LabelledText("Done when", item.acceptance),
    )
    return OutlineEntry(
        title=item.heading,
        status=item.status,
        tags=_drop_blank(
            item.status.replace("_", " "),
            f"{item.priority} priority" if item.priority and not item.is_strength else "",
            item.second_opinion and f"second opinion: {item.second_opinion}",
            item.where,
        ),
        number=item.number,
        texts=tuple(each for each in texts if each.text),
        highlights=f"item/{item.number}" if item.type in _PICTURED_ITEMS else "",
    )


def _drop_blank(*texts: str) -> tuple[str, ...]:
    """Leaves out blank texts, and repeats."""
    return tuple(dict.fromkeys(filter(None, texts)))
