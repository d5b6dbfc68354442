"""Taking a stored run's steps again, with nobody choosing and no assertion changed."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.actors.fetcher.messages import Read
from evident.actors.store.messages import LoadPart
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.browser_session import BrowserSession, open_reader
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import browser_for, grant_again, limits_for, new_plan
from evident.daemon.runs.results import RunResult
from evident.daemon.tools.capture import browse
from evident.daemon.tools.capture.observe import source_step
from evident.daemon.tools.scan import stages
from evident.daemon.tools.site_history import RecalledHistory, follows_a_forgotten_goal, set_beside
from evident.daemon.tools.verify.open_state import (
    NOT_REACHED,
    attempt,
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
from evident.sandbox.grant import Grant


async def replay_run(caller: Caller, baseline: Run, change: str) -> RunResult:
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
            await _read_again(active_run, script, grant, settings.max_source_bytes, after)
        elif browser:
            height = (stages if was.kind == "scan" else browse).PICTURED_HEIGHT
            async with revisiting(active_run, settings, browser, grant, height) as journey:
                for action, number in zip(script.steps, before, strict=True):
                    after.append(await _take_again(journey, action, baseline.steps, number))
        after += [NOT_REACHED] * (len(before) - len(after))
        await conclude(active_run, compared(baseline, script, before, active_run.steps, after))
        if was.kind == "scan":
            await stages.judge(active_run)
            await set_beside(active_run, RecalledHistory(earlier=baseline))

    return await caller.follow(await caller.daemon.runs.launch(plan, settings, walk))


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


async def _take_again(
    journey: BrowserSession, action: BrowserAction, baseline: Sequence[Step], number: int | None
) -> int | str:
    """The new step's number, or why there is none. One failure does not lose the steps after it."""
    steps = journey.active_run.steps
    if not isinstance(action, Open | ReturnTo):
        page = baseline[number - 1] if number else None
        is_lost = (
            not steps or steps[-1].fault or (page and page_key(steps[-1].url) != page_key(page.url))
        )
        if is_lost and (not page or (await journey.take(Open(url=page.url))).fault):
            return "The page that it starts from could not be opened."
        if page and isinstance(action, ActivateControl):
            try:
                control = same_control(press_of(action.control, page), steps[-1])
            except Undecidable as doubt:
                return str(doubt)
            action = replace(action, control=control.identity)
    await attempt(journey, action)
    return len(steps) - 1


async def _read_again(
    active_run: ActiveRun, script: SourcePlan, grant: Grant, most: int, after: list[int | str]
) -> None:
    most = min(most, script.limits.bytes_per_page or most)
    with falling_short(active_run):
        async with open_reader(
            active_run, grant, active_run.plan.limits.for_reading, most
        ) as reader:
            with active_run.timed():
                for wanted in script.steps:
                    reading = await reader.read(Read(active_run.plan.run_id, wanted.url))
                    await active_run.record(source_step(wanted, reading))
                    after.append(len(active_run.steps) - 1)
