"""Builds the tables that summarize several scans, for the terminal and for their index page."""

from collections.abc import Sequence
from typing import NamedTuple

from evident.daemon.cli.inputs.site_list.targets import SkippedRow
from evident.evidence.report.table_sheet import Sheet, Table
from evident.evidence.report.view import ReportView
from evident.evidence.text.normalize import clip, count


class ScannedSite(NamedTuple):
    target: str
    client: str | None
    objective: str | None
    state: str
    detail: str  # It says why the scan did not complete.
    report_name: str  # The report is a file in the index page's folder.
    view: ReportView | None  # It is None if the scan never began.


def build_scan_index(sites: Sequence[ScannedSite], skipped: Sequence[SkippedRow]) -> Sheet:
    has_clients = any(site.client for site in sites)
    name_columns = ("Client", "Site") if has_clients else ("Site",)

    def name_cells(site: ScannedSite) -> tuple[str, ...]:
        return (
            (clip(site.client or site.target, 80), site.target) if has_clients else (site.target,)
        )

    reports = Table(
        "Reports",
        (*name_columns, "State", "To change", "What matters most"),
        tuple((*name_cells(site), *_summarize(site)) for site in sites),
        links=tuple(site.report_name for site in sites),
    )
    tables = [reports]
    answers = tuple(
        (*name_cells(site), clip(site.objective, 200), _quote_best_match(site.view))
        for site in sites
        if site.objective and site.view and site.view.step_count
    )
    if answers:
        tables.append(Table("Questions", (*name_columns, "Question", "Best match"), answers))
    complete = sum(site.state == "complete" for site in sites)
    headline = f"{complete} of {count(len(sites), 'site')} reviewed in full"
    if skipped:
        rows = tuple((row.client or "-", row.location, row.reason) for row in skipped)
        tables.append(Table("Skipped rows", ("Client", "Where", "Why"), rows))
        headline += f"; {count(len(skipped), 'row')} skipped"
    return Sheet("Website reviews", headline, (), tuple(tables))


def _summarize(site: ScannedSite) -> tuple[str, str, str]:
    """Returns the scan's state, its number of things to change, and what matters most."""
    state = site.state.replace("_", " ")
    if not (site.view and site.view.step_count):
        return state, "-", clip(site.detail, 200)
    changes = [finding for finding in site.view.findings if finding.needs_change]
    headlines = [review.headline for review in site.view.reviews]
    candidates = [site.detail, *headlines, *(finding.title for finding in changes)]
    return state, str(len(changes)), clip(next(filter(None, candidates), ""), 200)


def _quote_best_match(view: ReportView) -> str:
    return f"“{clip(view.matches[0].text, 200)}”" if view.matches else "No passage matches."
