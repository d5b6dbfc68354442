"""A run's results as CSV, one to a row."""

import csv
import io

from evident.evidence.report.escape import cell
from evident.evidence.report.rows import ReportRow, RowLocation, rows
from evident.evidence.run import Run

_HEADINGS = (
    *("number", "type", "status", "priority", "author", "check", "title", "page", "selector"),
    *("quote", "detail", "change", "wording", "acceptance", "also_at"),
)
_OPINION_HEADINGS = ("second_opinion", "objections")


def spreadsheet(run: Run) -> bytes:
    results = rows(run)
    if fault := run.receipt and run.receipt.fault:  # or a run that fell short would read as clean
        title, where = "The run is not complete", [RowLocation(run.plan.url)]
        results.append(
            ReportRow("run", fault.state, title, where, fault.detail, number=len(results) + 1)
        )
    table = io.StringIO()
    is_heard = any(row.second_opinion or row.objections for row in results)
    headings = _HEADINGS + _OPINION_HEADINGS * is_heard
    writer = csv.DictWriter(table, headings, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(_cells(row, headings) for row in results)
    return table.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses the encoding


def _cells(row: ReportRow, headings: tuple[str, ...]) -> dict[str, str]:
    first, *others = row.places or [RowLocation("")]
    cited = {place.page for place in row.places}
    others += [RowLocation(page) for page in row.pages if page not in cited]
    also_at = " | ".join(
        " ".join(filter(None, [place.page, place.selector, place.quote and f"“{place.quote}”"]))
        for place in others
    )
    values = {**row._asdict(), **first._asdict(), "also_at": also_at}
    values["objections"] = " | ".join(row.objections)
    return {heading: cell(str(values[heading])) for heading in headings}
