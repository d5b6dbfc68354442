"""Checks the answers against the site's facts, pictures both sides, and looks for the source."""

from collections.abc import Sequence
from contextlib import suppress

import anyio
from msgspec.structs import replace

from evident.daemon.tools.answers.read_sources import SourceReader
from evident.daemon.tools.scan.open_site import OpenSite
from evident.daemon.tools.scan.picture_pdfs import picture_pdf_pages
from evident.daemon.tools.scan.render_passages import render_passages
from evident.evidence.answers.records import Reference
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.errors import Problem
from evident.evidence.facts.statements import Statement
from evident.evidence.questions.records import Candidate
from evident.evidence.rules.site_evidence import Site
from evident.evidence.visibility.claims import Dispute, find_disputes, find_outside_source
from evident.evidence.visibility.records import StatedSide, Visibility, WrongClaim
from evident.evidence.visibility.shares import Business

_MOST_SOURCES = 16


async def check_facts(site: OpenSite, counted: Visibility, business: Business) -> Visibility:
    run, stated = site.navigator.active_run, site.facts.stated
    assert stated
    run.report_progress("Checking the answers against the site's facts")
    disputes = await anyio.to_thread.run_sync(find_disputes, counted.prompts, business, stated)
    with suppress(Problem), run.time_limit():
        await _render_sides(site, disputes)
    reader = SourceReader(run, run.budget, run.settings, run.access.grant, None)
    unexplained = (each for each in disputes if not each.find_own_source()[1])
    outside = (url for each in unexplained for url in each.cited if not business.owns(url))
    await reader.read_pages(list(dict.fromkeys(outside))[:_MOST_SOURCES])
    shown = Site(run.steps, Survey())
    claims = (_describe(each, shown, business, reader.sources) for each in disputes)
    # Text that its page did not show may be hidden from visitors, so it disproves no claim.
    wrong = tuple(claim for claim in claims if claim.site.citation)
    return replace(counted, wrong_claims=wrong, unchecked="", traffic=reader.traffic)


async def _render_sides(site: OpenSite, disputes: Sequence[Dispute]) -> None:
    sides = [s for each in disputes for s in (each.site, each.find_own_source()[0]) if s]
    wanted = [Candidate(side.sentence.page, side.sentence.passage) for side in sides]
    try:
        await render_passages(site.navigator, wanted)
    finally:
        await site.navigator.release_browser()  # It holds the budget for pictures and sources.
    await picture_pdf_pages(site.reader, wanted)


def _describe(
    dispute: Dispute, shown: Site, business: Business, sources: Sequence[Reference]
) -> WrongClaim:
    def cite(statement: Statement) -> StatedSide:
        side = statement.to_side()
        return StatedSide(side.page.url, statement.shown, side.quote, shown.cite_side(side))

    own_source, is_cited = dispute.find_own_source()
    outside = None if is_cited else find_outside_source(dispute, business.name, sources)
    return WrongClaim(
        subject=dispute.site.subject,
        value=dispute.claim.shown,
        quote=dispute.claim.sentence.text,
        prompt=dispute.prompt,
        answers=len(dispute.answers),
        site=cite(dispute.site),
        source=outside or (cite(own_source) if own_source else None),
        is_source_cited=is_cited or bool(outside),
    )
