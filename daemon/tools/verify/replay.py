"""Taking a stored run's steps again, with nobody choosing and no assertion changed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evident.actors.store.messages import LoadPart
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.verify import VerifyResult
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import browser_for, grant_again, limits_for, new_plan
from evident.daemon.runs.run_browser import BROWSE_HEIGHT, SCAN_HEIGHT, OnFailure
from evident.daemon.runs.source_steps import run_source_steps
from evident.daemon.tools.scan import stages
from evident.daemon.tools.site_history import RecalledHistory, follows_a_forgotten_goal, set_beside
from evident.daemon.tools.verify.open_state import (
    NOT_REACHED,
    conclude,
    falling_short,
    revisiting,
    room_for,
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
from evident.evidence.capture.urls import page_key, parse
from evident.evidence.compare.replay import compared
from evident.evidence.errors import Unavailable
from evident.evidence.run import EXECUTION_PLAN, Run
from evident.evidence.verify.page_state import press_of, same_control
from evident.evidence.verify.records import Undecidable


async def replay_run(caller: Caller, baseline: Run, change: str) -> VerifyResult:
    was, settings = baseline.plan, caller.settings
    script = await _frozen_plan(caller, baseline)
    grant = grant_again(caller, was)
    browser = browser_for(caller) if isinstance(script, BrowserPlan) else None
    is_forgotten = await follows_a_forgotten_goal(caller.actors, was)
    plan = new_plan(
        "verify",
        parse(was.url),
        grant,
        objective=None if is_forgotten else was.objective,
        goal_is_remembered=was.goal_is_remembered and not is_forgotten,
        limits=room_for(limits_for(caller, grant), 2 * len(script.steps)),
        viewport=was.viewport,
        mobile=was.mobile,
        network=was.network,
        script=script,
        baseline=was.run_id,
        change_context=change,
    )
    # A scan's plan leaves out the steps that failed. Any other run ended at its first.
    numbers = [
        n for n, step in enumerate(baseline.steps) if not (step.fault and was.kind == "scan")
    ]
    before: list[int | None] = [*numbers, *[None] * len(script.steps)][: len(script.steps)]

    async def walk(active_run: ActiveRun) -> None:
        after: list[int | str] = []
        if isinstance(script, SourcePlan):
            with falling_short(active_run):
                most = settings.max_source_bytes
                await run_source_steps(active_run, script, grant, most, keep_going=True)
            after += range(len(active_run.steps))
        elif browser:
            height = SCAN_HEIGHT if was.kind == "scan" else BROWSE_HEIGHT
            async with revisiting(active_run, settings, browser, grant, height) as run_browser:
                actions = _repeat_actions(script, before, baseline.steps, active_run.steps, after)
                await run_browser.run_steps(actions, OnFailure.CONTINUE)
        after += [NOT_REACHED] * (len(before) - len(after))
        await conclude(active_run, compared(baseline, script, before, active_run.steps, after))
        if was.kind == "scan":
            await stages.judge(active_run)
            await set_beside(active_run, RecalledHistory(earlier=baseline))

    return expect_kind(
        VerifyResult, await caller.follow(await caller.daemon.runs.launch(plan, settings, walk))
    )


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
    script = was.script or await caller.actors.store.ask(LoadPart(was.run_id, EXECUTION_PLAN.name))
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
