"""Taking a stored run's steps again, with nobody choosing and no assertion changed."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from evident.actors.store.messages import LoadPart
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.verify import VerifyResult
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_again
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.run_browser import BROWSE_HEIGHT, SCAN_HEIGHT, OnFailure
from evident.daemon.runs.source_steps import run_source_steps
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.scan.stages import judge_by_rules
from evident.daemon.tools.site_history import (
    RecalledHistory,
    compare_with_last_review,
    follows_a_forgotten_goal,
)
from evident.daemon.tools.verify.open_state import (
    NOT_REACHED,
    falling_short,
    revisiting,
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
from evident.evidence.compare.replay import compared
from evident.evidence.errors import Unavailable
from evident.evidence.run import EXECUTION_PLAN, Run
from evident.evidence.run_specs import (
    BrowseSpec,
    ObserveSpec,
    ReplaySpec,
)
from evident.evidence.verify.page_state import press_of, same_control
from evident.evidence.verify.records import Undecidable


async def replay_run(caller: Caller, baseline: Run, change: str) -> VerifyResult:
    was = baseline.plan
    script = await _frozen_plan(caller, baseline)
    access = access_again(caller, was, renders=isinstance(script, BrowserPlan))
    is_forgotten = await follows_a_forgotten_goal(caller.actors, was)
    spec = ReplaySpec(
        setup=was.setup,
        objective=None if is_forgotten else was.objective,
        goal_is_remembered=was.goal_is_remembered and not is_forgotten,
        script=script,
        baseline=was.run_id,
        change_context=change,
    )
    stages = partial(_replay, baseline, script)
    limits = AskedLimits(required_steps=2 * len(script.steps))
    return expect_kind(VerifyResult, await start_run(caller, access, spec, stages, limits))


async def _replay(baseline: Run, script: BrowserPlan | SourcePlan, active_run: ActiveRun) -> None:
    is_scan = baseline.plan.kind == "scan"
    # A scan's plan leaves out the steps that failed. Any other run ended at its first failure.
    numbers = [n for n, step in enumerate(baseline.steps) if not (step.fault and is_scan)]
    before: list[int | None] = [*numbers, *[None] * len(script.steps)][: len(script.steps)]
    after: list[int | str] = []
    if isinstance(script, SourcePlan):
        with falling_short(active_run):
            await run_source_steps(active_run, script, keep_going=True)
        after += range(len(active_run.steps))
    else:
        async with revisiting(active_run, SCAN_HEIGHT if is_scan else BROWSE_HEIGHT) as browser:
            actions = _repeat_actions(script, before, baseline.steps, active_run.steps, after)
            await browser.run_steps(actions, OnFailure.CONTINUE)
    after += [NOT_REACHED] * (len(before) - len(after))
    await active_run.put(compared(baseline, script, before, active_run.steps, after))
    if is_scan:
        await judge_by_rules(active_run)
        await compare_with_last_review(active_run, RecalledHistory(earlier=baseline))


async def _frozen_plan(caller: Caller, baseline: Run) -> BrowserPlan | SourcePlan:
    was = baseline.plan
    if was.kind in ("verify", "check"):
        instead = f"verify {was.test_id or was.baseline}" if was.baseline else "run its file again"
        raise Unavailable("not_a_baseline", f"That run is itself a check; {instead}.")
    if was.kind == "gate":
        raise Unavailable(
            "nothing_to_replay",
            "That run is a gate, which has no steps to replay; run the gate again to compare the "
            "page with its baseline.",
        )
    if isinstance(was.spec, BrowseSpec | ObserveSpec):
        return was.spec.script
    request = LoadPart(was.run_id, EXECUTION_PLAN.name)
    script: BrowserPlan | None = await caller.actors.store.ask(request)
    if not script:
        raise Unavailable("nothing_to_replay", "That scan stored no steps to replay; scan again.")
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
                control = same_control(press_of(action.control, page), steps[-1])
            except Undecidable as doubt:
                after.append(str(doubt))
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
