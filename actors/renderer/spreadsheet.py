"""A run's results as CSV, one to a row."""

import csv
import io

from evidence.export.inert import cell
from evidence.export.rows import Place, Row, rows
from evidence.run import Run

_HEADINGS = (
    *("number", "type", "status", "priority", "author", "check", "title", "page", "selector"),
    *("quote", "detail", "change", "wording", "acceptance", "also_at"),
)


def spreadsheet(run: Run) -> bytes:
    results = rows(run)
    if fault := run.receipt and run.receipt.fault:  # or a run that fell short would read as clean
        title, where = "The run is not complete", [Place(run.plan.url)]
        results.append(Row("run", fault.state, title, where, fault.detail, number=len(results) + 1))
    table = io.StringIO()
    writer = csv.DictWriter(table, _HEADINGS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(map(_cells, results))
    return table.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses the encoding


def _cells(row: Row) -> dict[str, str]:
    first, *others = row.places or [Place("")]
    also_at = " | ".join(
        " ".join(filter(None, [place.page, place.selector, place.quote and f"“{place.quote}”"]))
        for place in others
    )
    values = {**row._asdict(), **first._asdict(), "also_at": also_at}
    return {heading: cell(str(values[heading])) for heading in _HEADINGS}
