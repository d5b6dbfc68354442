"""`evident sites`, which lists each site with its last review and the tests that need attention."""

from evident.actors.store.messages import ListSites
from evident.daemon.results.sites import MemoryResult, SiteRow, SitesResult
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.sites.memory import describe_site
from evident.evidence.capture.actions import Strict


async def list_sites(caller: Caller, arguments: Strict) -> SitesResult:
    stored = await caller.actors.store.ask(ListSites())
    sites = map(describe_site, stored)
    rows = [_make_row(site) for site in sites if site.items or site.reviews or site.tests]
    rows.sort(key=lambda row: row.last_review.created_at if row.last_review else "", reverse=True)
    return SitesResult(
        sites=tuple(rows), unreadable=tuple(s.fault.detail for s in stored if s.fault)
    )


def _make_row(site: MemoryResult) -> SiteRow:
    return SiteRow(
        site=site.site,
        goal=site.goal,
        last_review=next(iter(site.reviews), None),
        tests=len(site.tests),
        failing_tests=tuple(test for test in site.tests if test.outcome == "failed"),
        undecided_tests=tuple(
            test
            for test in site.tests
            if test.outcome != "failed" and (test.outcome != "passed" or test.needs_confirming)
        ),
    )
