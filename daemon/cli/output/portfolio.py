"""Builds the page that `evident sites --html` writes."""

import os
from collections.abc import Sequence
from pathlib import Path

from evident.daemon.results.sites import SiteRow
from evident.evidence.report.table_sheet import Sheet, Table
from evident.evidence.text.normalize import count

_HEADING = ("Client", "Site", "Last review", "Open findings", "Questions answered", "Failing tests")


def build_portfolio(sites: Sequence[SiteRow], folder: Path) -> Sheet:
    """Builds the page. Its links to the reports are relative to `folder`."""
    ordered = sorted(sites, key=lambda site: (not site.failing_tests, site.name.casefold()))
    failing = [(site.name, test.title) for site in ordered for test in site.failing_tests]
    overview = Table(
        "Clients",
        _HEADING,
        tuple(map(_list_cells, ordered)),
        "No site has been scanned.",
        links=tuple(
            os.path.relpath(s.report_path, folder) if s.report_path else "" for s in ordered
        ),
        trend_title="Unfixed findings over time",
        trends=tuple(tuple(point.open_findings for point in site.trend) for site in ordered),
    )
    unfixed = count(sum(site.open_findings for site in sites), "open finding")
    return Sheet(
        "Portfolio",
        f"{count(len(sites), 'site')}, {unfixed} and {count(len(failing), 'failing test')}",
        tables=(
            overview,
            *[Table("Failing tests", ("Client", "Test"), tuple(failing))] * bool(failing),
        ),
    )


def _list_cells(site: SiteRow) -> tuple[str, ...]:
    last = site.trend[-1] if site.trend else None
    return (
        site.name,
        site.site.rpartition("/")[2],
        site.last_review.created_at[:10] if site.last_review else "None",
        str(site.open_findings),
        f"{last.answered} of {last.questions}" if last and last.questions else "None asked",
        f"{len(site.failing_tests)} of {site.tests}" if site.tests else "No tests",
    )
