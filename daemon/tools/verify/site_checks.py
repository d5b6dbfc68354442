"""Runs the checks about a whole site: it crawls the site, and renders what would fail them."""

from collections.abc import Sequence

import anyio

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.tools.scan.open_site import OpenSite, open_site
from evident.daemon.tools.scan.picture_pdfs import picture_pdf_pages
from evident.daemon.tools.scan.questions import ScanQuestions
from evident.daemon.tools.scan.render_passages import render_pages, render_passages
from evident.daemon.tools.scan.rule_strategy import read_whole_site
from evident.evidence.errors import first_problem
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.questions.records import BuyerQuestion, Candidate
from evident.evidence.verify.records import CheckVerdict, FileCheck
from evident.evidence.verify.site_checks import (
    describe_unread,
    judge_site_check,
    list_breaches,
    list_unrendered,
)

_MOST_SCRIPTED = 20  # pages


async def run_site_checks(active_run: ActiveRun, checks: Sequence[FileCheck]) -> list[CheckVerdict]:
    """Call this before the run takes any other step. A site that cannot be read settles nothing."""
    if not checks:
        return []
    try:
        async with open_site(active_run) as site:
            with active_run.time_limit():
                return await _read_and_judge(site, checks)
    except Exception as error:
        if not (problem := first_problem(error)) or problem.state == "unavailable":
            raise
        return [
            CheckVerdict(name=c.name, outcome="inconclusive", detail=problem.detail) for c in checks
        ]


async def _read_and_judge(site: OpenSite, checks: Sequence[FileCheck]) -> list[CheckVerdict]:
    navigator, facts, run = site.navigator, site.facts, site.navigator.active_run
    asked = [
        BuyerQuestion(text) for text in dict.fromkeys(c.question for c in checks if c.question)
    ]
    questions = ScanQuestions(navigator, site.searcher, facts, given=asked)
    await navigator.open_entry_page()
    await navigator.read_site_files()
    await read_whole_site(navigator)
    await facts.show_other_billing()
    await facts.audit()
    if any(check.fact or check.nowhere_says for check in checks):
        scripted = list_unrendered(facts.pages, run.steps)[:_MOST_SCRIPTED]
        await render_pages(navigator, scripted, "Its scripts may add text")
        await facts.audit()
    await questions.render_evidence()
    stated = facts.stated
    assert stated
    breaches = [
        await anyio.to_thread.run_sync(list_breaches, c, facts.pages, stated) for c in checks
    ]
    sides = [side for each in breaches for breach in each for side in breach.sides]
    wanted = [Candidate(side.page, side.passage) for side in sides]
    await render_passages(navigator, wanted)
    await navigator.release_browser()  # It holds the budget for pictures.
    await picture_pdf_pages(site.reader, [*wanted, *await questions.list_wanted()])
    outcomes = {outcome.question: outcome for outcome in await questions.list_outcomes()}
    unread = describe_unread(
        navigator.snapshots.measure_coverage(), navigator.crawler.log.cut_short
    )
    shown, unrendered = to_site_evidence(run.stored), len(list_unrendered(facts.pages, run.steps))
    return [
        judge_site_check(
            check, found, stated, outcomes.get(check.question), shown, unread, unrendered
        )
        for check, found in zip(checks, breaches, strict=True)
    ]
