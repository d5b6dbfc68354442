"""Reads one competitor's site in a child run, and copies what it found into the scan.

The child is then deleted, so the scan's folder holds everything that its report shows.
"""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import anyio
from msgspec.structs import replace

from evident.actors.store.messages import DeleteRun, LoadPictures, SaveCompetitor
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.limits import FOR_A_COMPETITOR
from evident.daemon.runs.registry import Runs
from evident.daemon.tools.competitors.choose import ChosenCompetitor
from evident.daemon.tools.scan.open_site import OpenSite, open_site
from evident.daemon.tools.scan.picture_pdfs import picture_pdf_pages
from evident.daemon.tools.scan.questions import ScanQuestions
from evident.daemon.tools.scan.rule_strategy import read_whole_site
from evident.evidence.answers.site_identity import find_business_name
from evident.evidence.capture.budget import Lease
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.step import Step
from evident.evidence.competitors.matrix import FACT_ROWS, select_answers, select_facts
from evident.evidence.competitors.records import ComparedSite
from evident.evidence.errors import Problem, Refusal
from evident.evidence.questions.records import BuyerQuestion
from evident.evidence.run import Run, now
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import CompetitorSpec
from evident.evidence.snapshot.coverage import describe_site_coverage, is_thorough

_READ_PAGES = 60
_CLOSED = "Its robots.txt closes it to Evident."


async def read_competitor(
    runs: Runs, scan: ActiveRun, chosen: ChosenCompetitor, lease: Lease, traffic: list[Traffic]
) -> ComparedSite:
    """A site that cannot be read is returned with the reason, and never fails the scan."""
    unread = ComparedSite(name=chosen.name, url=chosen.url, chosen_by=chosen.chosen_by)
    if not chosen.access:
        return replace(unread, detail=chosen.refusal)
    questions = (
        [each.question for each in scan.stored.search.questions] if scan.stored.search else []
    )
    spec = CompetitorSpec(setup=scan.plan.setup, buyer_questions=tuple(q.text for q in questions))
    seconds = min(FOR_A_COMPETITOR.seconds, scan.plan.limits.seconds)
    own_limits = replace(FOR_A_COMPETITOR - FOR_A_COMPETITOR.for_reading, seconds=seconds)
    plan = Plan(
        run_id=str(uuid.uuid4()),
        created_at=now(),
        url=chosen.url,
        spec=spec,
        limits=lease.limits + own_limits,
        folder=chosen.access.grant.folder,
    )
    settings = replace(scan.settings, read_pages=min(_READ_PAGES, scan.settings.read_pages))
    stages = partial(_read_site, questions)
    try:
        child = await runs.launch(
            plan, settings, scan.command, chosen.access, stages, [ActiveRun.finish]
        )
    except Problem as problem:
        return replace(unread, detail=problem.detail)
    child.listeners.append(
        lambda progress: scan.report_progress(f"{chosen.name}: {progress.message}")
    )
    try:
        await child.result()
        return await _copy_results(scan, child.stored, unread)
    except Problem as problem:
        return replace(unread, detail=problem.detail)
    finally:
        with anyio.CancelScope(shield=True):
            child.cancel()
            with suppress(Problem):
                await child.result()
            lease.report(child.spent.for_reading)
            traffic += child.traffic
            with suppress(Problem):
                await scan.actors.store.ask(DeleteRun(plan.run_id))


async def _read_site(asked: Sequence[BuyerQuestion], child: ActiveRun) -> None:
    async with open_site(child) as site:
        questions = ScanQuestions(site.navigator, site.searcher, site.facts, given=asked)
        try:
            with child.time_limit():
                await _find_answers(site, questions)
        finally:
            with anyio.CancelScope(shield=True):
                await site.facts.store()
                await questions.store()


async def _find_answers(site: OpenSite, questions: ScanQuestions) -> None:
    """Its robots.txt is read first and always obeyed, since this site is not the operator's."""
    navigator, crawler = site.navigator, site.navigator.crawler
    await navigator.read_site_files()
    if not crawler.is_allowed(navigator.active_run.plan.url):
        raise Refusal("robots_txt", _CLOSED)
    await navigator.open_entry_page()
    await read_whole_site(navigator)
    await questions.steer_navigation()
    await site.facts.show_other_billing()
    await questions.render_evidence()
    wanted = await questions.list_wanted()
    await navigator.release_browser()  # It holds the budget for pictures.
    await picture_pdf_pages(site.reader, wanted)


async def _copy_results(scan: ActiveRun, child: Run, site: ComparedSite) -> ComparedSite:
    detail = child.receipt.fault.detail if child.receipt and child.receipt.fault else ""
    if not (child.search and child.steps):
        return replace(site, detail=detail)
    coverage, stated = child.search.coverage, child.facts.facts if child.facts else ()
    # A question that the run did not get to was never searched for.
    searched = zip(child.search.questions, child.buyer_questions, strict=True)
    outcomes = [outcome for each, outcome in searched if each.candidates or each.models]
    answers, steps = select_answers(outcomes, child.steps, coverage)
    is_refused = any(each.reason in ("blocked", "robots_txt") for each in coverage.left_out)
    is_whole = is_thorough(coverage) and not is_refused
    own_name = find_business_name(child.steps[0], child.steps)
    return replace(
        site,
        name=own_name if site.chosen_by == "operator" else site.name,
        detail=detail or ("" if is_whole else describe_site_coverage(coverage)),
        coverage=coverage,
        answers=answers,
        steps=tuple([await _copy_step(scan, child, step) for step in steps]),
        facts=tuple(fact for row in FACT_ROWS.values() for fact in select_facts(stated, row)),
    )


async def _copy_step(scan: ActiveRun, child: Run, step: Step) -> Step:
    store, names = scan.actors.store, tuple(image.path for image in step.images)
    pictures = await store.ask(LoadPictures(child.plan.run_id, names))
    return await store.ask(SaveCompetitor(scan.plan.run_id, step, tuple(pictures.values())))
