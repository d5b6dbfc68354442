"""Puts the comparison with competitors into the words that every format shows."""

from collections.abc import Iterator

from evident.evidence.capture.urls import name_page
from evident.evidence.competitors.matrix import FACT_ROWS, select_facts, select_shown_passages
from evident.evidence.competitors.records import ChosenBy, ComparedSite, SiteAnswer
from evident.evidence.report.rows.questions import build_question_row, build_unread_row
from evident.evidence.report.view import FactsOfSites, LabelledText, QuestionMatrix, QuestionRow
from evident.evidence.run import Run
from evident.evidence.snapshot.coverage import describe_reading, is_thorough
from evident.evidence.text.normalize import capitalize_first

_CHOSEN_BY: dict[ChosenBy, str] = {
    "operator": "Named for this review",
    "memory": "Remembered for this site",
    "ai": "Suggested by AI",
}


def build_matrix(run: Run) -> QuestionMatrix | None:
    if not (run.site_comparison and (own := run.own_site)):
        return None
    sites = (own, *run.site_comparison.sites)
    facts = (
        FactsOfSites(name, tuple(tuple(_list_facts(site, subjects)) for site in sites))
        for name, subjects in FACT_ROWS.items()
        if any(select_facts(site.facts, subjects) for site in sites)
    )
    return QuestionMatrix(
        sites=tuple(
            LabelledText(
                "This site" if site is own else _CHOSEN_BY[site.chosen_by],
                site.name,
                _describe(site),
            )
            for site in sites
        ),
        questions=tuple(
            tuple(_build_cell(row.question, answer) for answer in row.sites)
            for row in run.comparison
        ),
        facts=tuple(facts),
        note=run.site_comparison.note,
    )


def _describe(site: ComparedSite) -> str:
    if not site.coverage.read:
        return f"Not read. {site.detail}".strip()
    read = f"Read {describe_reading(site.coverage)}."
    return site.detail if site.detail.startswith("Read ") else f"{read} {site.detail}".strip()


def _build_cell(question: str, answer: SiteAnswer) -> QuestionRow:
    if answer.status == "not_read":
        return build_unread_row(question)
    return build_question_row(question, answer.status, select_shown_passages(answer), "")


def _list_facts(site: ComparedSite, subjects: tuple[str, ...]) -> Iterator[LabelledText]:
    facts = select_facts(site.facts, subjects)
    for fact in facts:
        subject = fact.subject.removeprefix("the price of ").removeprefix("the ")
        values = (
            f"{v.value} ({', '.join(v.conditions)})" if v.conditions else v.value
            for v in fact.values
        )
        pages = ", ".join(dict.fromkeys(name_page(value.url) for value in fact.values))
        yield LabelledText(capitalize_first(subject), ", ".join(values), pages)
    if not facts:
        yield LabelledText("", "", "None was found" if is_thorough(site.coverage) else "Not read")
