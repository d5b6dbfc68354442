"""Repeats a stored run's steps, with no planner and with the same assertions."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from evident.actors.store.messages import LoadPart
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.verify import VerifyResult
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for_stored_run
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.run_browser import BROWSE_HEIGHT, SCAN_HEIGHT, OnFailure
from evident.daemon.runs.run_source_checks import run_source_steps
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.scan.stages import judge_by_rules
from evident.daemon.tools.site_history import (
    RecalledHistory,
    compare_with_last_review,
    has_forgotten_goal,
)
from evident.daemon.tools.verify.open_state import (
    NOT_REACHED,
    mark_incomplete_on_failure,
    use_check_browser,
)
from evident.evidence.capture.actions import (
    ActivateControl,
    BrowserAction,
    BrowserPlan,
    Open,
    ReturnTo,
    SourcePlan,
)
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.compare.replay import compare_replay
from evident.evidence.errors import Unavailable
from evident.evidence.run import EXECUTION_PLAN, Run
from evident.evidence.run_specs import BrowseSpec, ObserveSpec, ReplaySpec
from evident.evidence.verify.page_state import find_clicked_control, record_click
from evident.evidence.verify.records import Undecidable


async def replay_run(caller: Caller, baseline: Run, change: str) -> VerifyResult:
    """Starts a run that repeats the baseline's steps, and compares the two."""
    plan = baseline.plan
    script = await _load_script(caller, baseline)
    access = access_for_stored_run(caller, plan, renders=isinstance(script, BrowserPlan))
    is_forgotten = await has_forgotten_goal(caller.actors, plan)
    spec = ReplaySpec(
        setup=plan.setup,
        objective=None if is_forgotten else plan.objective,
        goal_is_remembered=plan.goal_is_remembered and not is_forgotten,
        script=script,
        baseline=plan.run_id,
        change_context=change,
    )
    stages = partial(_replay, baseline, script)
    limits = AskedLimits(required_steps=2 * len(script.steps))
    return expect_kind(VerifyResult, await start_run(caller, access, spec, stages, limits))


async def _replay(baseline: Run, script: BrowserPlan | SourcePlan, active_run: ActiveRun) -> None:
    is_scan = baseline.plan.kind == "scan"
    # A scan's plan leaves out the steps that failed. Any other run ended at its first failure.
    numbers = [
        n
        for n, step in enumerate(baseline.steps)
        if not (step.fault and is_scan) and not step.pdf_page
    ]
    before: list[int | None] = [*numbers, *[None] * len(script.steps)][: len(script.steps)]
    after: list[int | str] = []
    if isinstance(script, SourcePlan):
        with mark_incomplete_on_failure(active_run):
            await run_source_steps(active_run, script, keep_going=True)
        after += range(len(active_run.steps))
    else:
        async with use_check_browser(
            active_run, SCAN_HEIGHT if is_scan else BROWSE_HEIGHT
        ) as browser:
            actions = _repeat_actions(script, before, baseline.steps, active_run.steps, after)
            await browser.run_steps(actions, OnFailure.CONTINUE)
    after += [NOT_REACHED] * (len(before) - len(after))
    await active_run.put(compare_replay(baseline, script, before, active_run.steps, after))
    if is_scan:
        await judge_by_rules(active_run)
        await compare_with_last_review(active_run, RecalledHistory(earlier=baseline))


async def _load_script(caller: Caller, baseline: Run) -> BrowserPlan | SourcePlan:
    """Returns the steps to repeat, or raises if this kind of run has none."""
    plan = baseline.plan
    if plan.kind in ("verify", "check"):
        instead = (
            f"verify {plan.test_id or plan.baseline}" if plan.baseline else "run its file again"
        )
        raise Unavailable(
            "not_a_baseline", f"That run is a check, so it cannot be replayed; {instead}."
        )
    if plan.kind == "gate":
        raise Unavailable(
            "nothing_to_replay",
            "That run is a gate, which has no steps to replay; run the gate again to compare the "
            "page with its baseline.",
        )
    if isinstance(plan.spec, BrowseSpec | ObserveSpec):
        return plan.spec.script
    request = LoadPart(plan.run_id, EXECUTION_PLAN.name)
    script: BrowserPlan | None = await caller.actors.store.ask(request)
    if not script:
        raise Unavailable("nothing_to_replay", "That run stored no steps to replay; run it again.")
    return script


def _repeat_actions(
    script: BrowserPlan,
    before: Sequence[int | None],
    baseline: Sequence[Step],
    steps: Sequence[Step],
    after: list[int | str],
) -> Iterator[BrowserAction]:
    """Yields the script's actions, and reopens an action's page if an earlier failure left it.

    `before` has each action's step number in `baseline`. `steps` grows as the actions are taken.
    For each action, `after` gets the number of its new step, or the reason why it has none.
    """
    for action, number in zip(script.steps, before, strict=True):
        page = baseline[number - 1] if number else None
        if not (isinstance(action, Open | ReturnTo) or _is_on_page(steps, page)):
            if page:
                yield Open(url=page.url)
            if not page or steps[-1].fault:
                after.append("The page that it starts from could not be opened.")
                continue
        if page and isinstance(action, ActivateControl):
            try:
                control = find_clicked_control(record_click(action.control, page), steps[-1])
            except Undecidable as reason:
                after.append(str(reason))
                continue
            yield replace(action, control=control.identity)
        else:
            yield action
        after.append(len(steps) - 1)


def _is_on_page(steps: Sequence[Step], page: Step | None) -> bool:
    """Returns whether the last step succeeded and is on that page, or on any if it is None."""
    if not steps or steps[-1].fault:
        return False
    return page is None or page_key(steps[-1].url) == page_key(page.url)
