"""`evident_verify`: a saved test, or a whole run, against the site as it is now."""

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
from evident.daemon.runs.grants import access_again
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.stored.inspect import RunId, finished_run
from evident.daemon.tools.verify.open_state import (
    NOT_REACHED,
    STEPS_A_PAGE,
    Reached,
    await_text,
    reach,
    revisiting,
    try_links,
)
from evident.daemon.tools.verify.replay import replay_run
from evident.evidence.advice import Advice, advise
from evident.evidence.capture.actions import Strict, Words
from evident.evidence.capture.step import Control, Step
from evident.evidence.errors import Unavailable
from evident.evidence.fixes.locate_finding import evidence_of
from evident.evidence.history.site_memory import current
from evident.evidence.run import Run, now
from evident.evidence.run_specs import (
    SavedTestSpec,
)
from evident.evidence.verify.checks import late_failure
from evident.evidence.verify.page_state import same_control
from evident.evidence.verify.records import (
    Click,
    Criterion,
    PageState,
    SavedTest,
    SavedTestResult,
    TestEntry,
    Undecidable,
    Verification,
    overall,
)
from evident.evidence.verify.saved_tests import judge_criteria


class VerifyArguments(Strict, frozen=True, kw_only=True):
    run_id: Annotated[RunId | None, Meta(description="Replays this run's steps.")] = None
    test_id: Annotated[RunId | None, Meta(description="Checks this saved test instead.")] = None
    change_context: Annotated[Words, Meta(description="What was changed.")]


async def verify(caller: Caller, arguments: VerifyArguments) -> VerifyResult:
    if (arguments.run_id is None) == (arguments.test_id is None):
        raise Unavailable("bad_arguments", "Give either `run_id` or `test_id`.")
    if arguments.run_id is not None:
        baseline = await finished_run(caller, arguments.run_id)
        return await replay_run(caller, baseline, arguments.change_context)
    entry = await caller.actors.store.ask(FindTest(arguments.test_id or ""))
    if not entry.has_source:
        raise Unavailable(
            "baseline_deleted",
            "The run that this test was saved from has been deleted; scan again, and save it anew.",
        )
    return await _verify_test(caller, entry, arguments.change_context)


async def _verify_test(caller: Caller, entry: TestEntry, change: str) -> VerifyResult:
    test = entry.test
    baseline = await finished_run(caller, test.run_id)
    access = access_again(caller, baseline.plan)
    known = await caller.actors.store.ask(Recall(test.site))
    doubts = []
    if entry.is_forgotten:
        doubts.append(advise("This test has been forgotten.", Advice.CONFIRM_TEST_AGAIN))
    elif current(known.items).premises != test.premises:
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
    )
    stages = partial(_run_test, test, baseline, doubts)
    limits = AskedLimits(required_steps=_most_steps(test.criteria))
    return expect_kind(VerifyResult, await start_run(caller, access, spec, stages, limits))


async def _run_test(
    test: SavedTest, baseline: Run, doubts: Sequence[str], active_run: ActiveRun
) -> None:
    verification = await retest(active_run, baseline, test.criteria, doubts)
    await active_run.put(verification)
    result = SavedTestResult(active_run.plan.run_id, verification.outcome, now())
    await active_run.actors.store.ask(SaveResult(test.test_id, result))


def _most_steps(criteria: Sequence[Criterion]) -> int:
    pages = sum(STEPS_A_PAGE + len(approach.presses) for approach in {c.approach for c in criteria})
    return pages + STEPS_A_PAGE * sum(criterion.kind == "link" for criterion in criteria)


async def retest(
    active_run: ActiveRun,
    baseline: Run,
    criteria: Sequence[Criterion],
    doubts: Sequence[str] = (),
) -> Verification:
    reached: dict[PageState, Reached] = dict.fromkeys((c.approach for c in criteria), NOT_REACHED)
    async with revisiting(active_run) as run_browser:
        for approach in reached:
            here = [criterion for criterion in criteria if criterion.approach == approach]
            texts = [t for c in here if c.kind == "text" for t in (c.expected_text, c.was)]
            links = [(c.field, c.expected_text) for c in here if c.kind == "link"]
            texts += [label for label, _ in links]
            presses = [partial(_control, press) for press in approach.presses]
            at = await reach(run_browser, approach.url, presses, texts, approach.via)
            if not isinstance(at, str):
                at = late_failure(await await_text(run_browser, ())) or at
            reached[approach] = at
            if not isinstance(at, str):
                await try_links(run_browser, at[1], links)
    numbers = [at if isinstance(at := reached[c.approach], str) else at[0] for c in criteria]
    site, collector = evidence_of(active_run.stored), baseline.plan.collector
    checks = await anyio.to_thread.run_sync(
        judge_criteria, criteria, baseline.steps, numbers, site, collector
    )
    if doubts:
        checks = [
            replace(c, outcome="inconclusive", detail=f"{doubts[0]} {c.detail}") for c in checks
        ]
    return Verification(
        overall(check.outcome for check in checks), tuple(checks), doubts=tuple(doubts)
    )


def _control(press: Click, page: Step) -> Control | None:
    try:
        return same_control(press, page)
    except Undecidable:
        if press.needed:
            raise
        return None
