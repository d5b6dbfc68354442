"""`evident_verify`, which checks a saved test or replays a run against the site as it is now."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import anyio
from msgspec import Meta
from msgspec.structs import replace

from evident.actors.store.messages import FindTest, Recall, SaveResult
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.verify import VerifyResult
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for_stored_run
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.arguments import RunId
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.daemon.tools.verify.open_state import (
    MAX_STEPS_PER_PAGE,
    NOT_REACHED,
    StepOrReason,
    await_text,
    open_page_state,
    use_check_browser,
    visit_expected_links,
)
from evident.daemon.tools.verify.replay import replay_run
from evident.daemon.tools.verify.site_checks import run_site_checks
from evident.evidence.advice import Advice, advise
from evident.evidence.capture.actions import Strict, Words
from evident.evidence.capture.step import Control, Step
from evident.evidence.errors import Unavailable
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.history.site_memory import build_memory
from evident.evidence.run import Run, now
from evident.evidence.run_specs import SavedTestSpec
from evident.evidence.verify.normalize_captures import note_newly_read_frames
from evident.evidence.verify.page_state import find_clicked_control
from evident.evidence.verify.records import (
    Click,
    Criterion,
    FileCheck,
    PageState,
    SavedTest,
    SavedTestResult,
    TestEntry,
    Undecidable,
    Verification,
    combine_outcomes,
)
from evident.evidence.verify.saved_tests import judge_criteria
from evident.evidence.verify.text_checks import explain_late_failure


class VerifyArguments(Strict, frozen=True, kw_only=True):
    run_id: Annotated[RunId | None, Meta(description="Replays this run's steps.")] = None
    test_id: Annotated[RunId | None, Meta(description="Checks this saved test instead.")] = None
    change_context: Annotated[Words, Meta(description="What was changed.")]


async def verify(caller: Caller, arguments: VerifyArguments) -> VerifyResult:
    if (arguments.run_id is None) == (arguments.test_id is None):
        raise Unavailable("bad_arguments", "Give either `run_id` or `test_id`.")
    if arguments.run_id is not None:
        baseline = await load_finished_run(caller, arguments.run_id)
        return await replay_run(caller, baseline, arguments.change_context)
    entry = await caller.actors.store.ask(FindTest(arguments.test_id or ""))
    return await verify_test(caller, entry, arguments.change_context)


async def verify_test(
    caller: Caller, entry: TestEntry, change: str, series: str | None = None
) -> VerifyResult:
    if not entry.has_source:
        raise Unavailable(
            "baseline_deleted",
            "The run that this test was saved from was deleted; scan again, and save a new test.",
        )
    test = entry.test
    baseline = await load_finished_run(caller, test.run_id)
    access = access_for_stored_run(caller, baseline.plan)
    known = await caller.actors.store.ask(Recall(test.site))
    doubts = []
    if entry.is_forgotten:
        doubts.append(advise("This test has been forgotten.", Advice.CONFIRM_TEST_AGAIN))
    elif build_memory(known.items).premises != test.premises:
        doubts.append(
            advise(
                "The site's goal, audience or facts have changed since this test was saved.",
                Advice.CONFIRM_TEST_AGAIN,
            )
        )
    spec = SavedTestSpec(
        setup=baseline.plan.setup,
        label=test.title,
        test_id=test.test_id,
        baseline=test.run_id,
        change_context=change,
        series=series,
    )
    stages = partial(_run_test, test, baseline, doubts)
    limits = AskedLimits(
        required_steps=_count_max_steps(test.criteria),
        reads_site=any(check.is_site_wide for check in test.checks),
    )
    return expect_kind(VerifyResult, await start_run(caller, access, spec, stages, limits))


async def _run_test(
    test: SavedTest, baseline: Run, doubts: Sequence[str], active_run: ActiveRun
) -> None:
    verification = await run_criteria(
        active_run,
        baseline,
        test.criteria,
        [check for check in test.checks if check.is_site_wide],
        doubts,
    )
    await active_run.put(verification)
    result = SavedTestResult(active_run.plan.run_id, verification.outcome, now())
    await active_run.actors.store.ask(SaveResult(test.test_id, result))


def _count_max_steps(criteria: Sequence[Criterion]) -> int:
    pages = sum(
        MAX_STEPS_PER_PAGE + len(page_state.presses)
        for page_state in {c.approach for c in criteria}
    )
    return pages + MAX_STEPS_PER_PAGE * sum(criterion.kind == "link" for criterion in criteria)


async def run_criteria(
    active_run: ActiveRun,
    baseline: Run,
    criteria: Sequence[Criterion],
    site_checks: Sequence[FileCheck],
    doubts: Sequence[str] = (),
) -> Verification:
    """Opens each criterion's page and judges it. Any doubt makes every result inconclusive."""
    of_site = await run_site_checks(active_run, site_checks)
    reached: dict[PageState, StepOrReason] = dict.fromkeys(
        (c.approach for c in criteria), NOT_REACHED
    )
    async with use_check_browser(active_run) as run_browser:
        for page_state in reached:
            page_criteria = [c for c in criteria if c.approach == page_state]
            texts = [t for c in page_criteria if c.kind == "text" for t in (c.expected_text, c.was)]
            links = [(c.field, c.expected_text) for c in page_criteria if c.kind == "link"]
            texts += [label for label, _ in links]
            controls = [partial(_find_control, click) for click in page_state.presses]
            state = await open_page_state(
                run_browser, page_state.url, controls, texts, page_state.via
            )
            if not isinstance(state, str):
                state = explain_late_failure(await await_text(run_browser, ())) or state
            reached[page_state] = state
            if not isinstance(state, str):
                await visit_expected_links(run_browser, state[1], links)
    numbers = [
        state if isinstance(state := reached[c.approach], str) else state[0] for c in criteria
    ]
    site, collector = to_site_evidence(active_run.stored), baseline.plan.collector
    checks = await anyio.to_thread.run_sync(
        judge_criteria, criteria, baseline.steps, numbers, site, collector
    )
    checks = [*checks, *of_site]
    if doubts:
        checks = [
            replace(c, outcome="inconclusive", detail=f"{doubts[0]} {c.detail}") for c in checks
        ]
    return Verification(
        combine_outcomes(check.outcome for check in checks),
        tuple(checks),
        doubts=tuple(doubts),
        notes=note_newly_read_frames(collector, active_run.steps),
    )


def _find_control(click: Click, page: Step) -> Control | None:
    """Finds the control to click. A missing one is skipped if the test does not need it."""
    try:
        return find_clicked_control(click, page)
    except Undecidable:
        if click.needed:
            raise
        return None
