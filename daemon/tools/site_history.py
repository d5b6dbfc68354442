"""Loads a site's memory and last review for a scan, and compares the scan with them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import anyio

from evident.actors.store.messages import LoadRun, Recall, SiteRecord
from evident.actors.system import Actors
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.runs_in_use import hold
from evident.daemon.runs.site_register import enter_scan, recall_site
from evident.evidence.answers.records import QuestionSet
from evident.evidence.answers.site_identity import find_business_name
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url
from evident.evidence.compare.findings import KnownFindings, build_history
from evident.evidence.compare.outage import explain_outage
from evident.evidence.compare.registration import apply_register, find_scope
from evident.evidence.errors import Problem
from evident.evidence.fixes.prove_by_test import SavedTestWithRun
from evident.evidence.history.site_memory import Memory, build_memory, site_key
from evident.evidence.register.records import RegisteredFinding
from evident.evidence.register.statuses import CurrentFinding
from evident.evidence.report.summary import page_count
from evident.evidence.run import MONITOR, Run
from evident.evidence.run_plan import Plan
from evident.sandbox.folder.file_target import are_different_files

CRASHES = ("actor_died", "browser_died", "daemon_stopped", "interrupted")
_MOST_SOURCES = 30


class RecalledHistory(NamedTuple):
    memory: Memory = Memory()
    earlier: Run | None = None
    registered: Sequence[CurrentFinding] = ()

    def questions(self, plan: Plan, steps: Sequence[Step]) -> QuestionSet | None:
        """Returns the last review's questions if they still fit, so answers can be compared."""
        earlier = self.earlier
        if not (earlier and earlier.context and (earlier.context.is_answered or not plan.route)):
            return None
        is_same = (earlier.plan.objective, earlier.plan.audience) == (plan.objective, plan.audience)
        brief = earlier.context.brief
        if brief and steps and earlier.steps:
            name = find_business_name(steps[0])
            # A model may have worded the name differently, so the page itself must have changed.
            is_same &= name in (brief.name, find_business_name(earlier.steps[0]))
        return brief if is_same else None

    def list_open(self) -> list[RegisteredFinding]:
        """Returns the findings whose pages must be rendered again, the most urgent first."""
        unanswered = "unanswered_question"  # It cites only what was nearest.
        return [c.entry for c in self.registered if c.is_open and c.finding.rule != unanswered]


async def load_site_history(
    actors: Actors, url: Url, folder: str | None, locale: str
) -> RecalledHistory:
    record, scope = (
        await recall_site(actors, site_key(url, folder)),
        find_scope(url.href, folder, locale),
    )
    registered = [each for each in record.current_findings if each.entry.scope == scope]
    earlier = await load_last_review(actors, record, url, folder, locale)
    return RecalledHistory(build_memory(record.items), earlier, registered)


async def load_last_review(
    actors: Actors, record: SiteRecord, url: Url, folder: str | None, locale: str | None
) -> Run | None:
    """Returns the site's latest review that captured a page, in this locale if one is given.

    A review that a crash cut short may lack facts to compare with, so any other is preferred.
    """
    # Two files in one folder may belong to different clients, and a report quotes the last review.
    ended = [
        review
        for review in record.reviews
        if review.state not in ("running", "cancelled")
        and not (folder and are_different_files(url.href, review.url))
    ]
    crashed = None
    for listing in ended:
        hold(listing.run_id)  # The new report shows it, so it must not be deleted yet.
        with suppress(Problem):  # A damaged run must not stop a new one.
            earlier = await actors.store.ask(LoadRun(listing.run_id))
            is_comparable = locale in (None, earlier.plan.setup.locale) and page_count(earlier)
            if earlier.review and earlier.receipt and is_comparable:
                if not has_crashed(earlier):
                    return earlier
                crashed = crashed or earlier
    return crashed


async def has_forgotten_goal(actors: Actors, plan: Plan) -> bool:
    """Tells whether the run's objective was a saved goal that is no longer remembered."""
    if not plan.goal_is_remembered:
        return False
    record = await actors.store.ask(Recall(plan.site_key))
    return all(item.value != plan.objective for item in record.items)


async def _load_saved_tests(actors: Actors, plan: Plan) -> list[SavedTestWithRun]:
    """Loads the site's confirmed tests for this screen size and locale, each with its run."""
    record = await actors.store.ask(Recall(plan.site_key))
    wanted = build_memory(record.items).premises, plan.setup.mobile, plan.setup.locale
    tests = [t for e in record.tests if ((t := e.test).premises, t.mobile, t.locale) == wanted]
    sources: dict[str, Run] = {}
    for run_id in {test.run_id for test in tests if test.finding is not None}:
        with suppress(Problem):  # A test whose run is deleted or damaged proves nothing.
            sources[run_id] = await actors.store.ask(LoadRun(run_id))
    return [
        SavedTestWithRun(test, sources[test.run_id]) for test in tests if test.run_id in sources
    ]


async def _load_sources(actors: Actors, recalled: RecalledHistory) -> dict[str, Run]:
    """Loads the runs that last raised the unfixed findings, with the operator's own findings."""
    runs = {recalled.earlier.plan.run_id: recalled.earlier} if recalled.earlier else {}
    unfixed = (
        each.entry.source_run for each in recalled.registered if each.entry.status != "fixed"
    )
    for run_id in list(dict.fromkeys(each for each in unfixed if each not in runs))[:_MOST_SOURCES]:
        with suppress(Problem):  # It has been deleted.
            runs[run_id] = await actors.store.ask(LoadRun(run_id))
    return {run_id: apply_register(run, recalled.registered) for run_id, run in runs.items()}


async def compare_with_last_review(active_run: ActiveRun, recalled: RecalledHistory) -> None:
    """Stores the run's comparison with the last review, the register and the memory, if any."""
    actors, has_findings = active_run.actors, recalled.earlier or recalled.registered
    if has_findings or recalled.memory.items:
        tests = await _load_saved_tests(actors, active_run.plan) if has_findings else []
        known = KnownFindings(recalled.registered, await _load_sources(actors, recalled))
        compared = await anyio.to_thread.run_sync(
            build_history, active_run.stored, recalled.earlier, recalled.memory, tests, known
        )
        await active_run.put(compared)


async def register_findings(active_run: ActiveRun) -> None:
    """`monitor` enters its own scan, once it is ready to report what is new."""
    if active_run.plan.series != MONITOR:
        await enter_scan(active_run.actors, active_run.stored)


def is_monitored_outage(run: Run, recalled: RecalledHistory) -> bool:
    """`monitor` deletes the scan of a site that is down, so that scan must replace nothing."""
    return run.plan.series == MONITOR and bool(explain_outage(run, recalled.earlier))


def has_crashed(run: Run) -> bool:
    return bool(run.receipt and run.receipt.fault and run.receipt.fault.code in CRASHES)
