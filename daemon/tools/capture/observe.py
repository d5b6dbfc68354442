"""`evident_observe`: check pages' source, one request each, with no browser."""

from msgspec.structs import replace

from evident.daemon.results.run.capture import CaptureResult
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import grant_for, limits_for, new_plan
from evident.daemon.runs.source_steps import run_source_steps
from evident.daemon.tools.capture.plan_limits import require_few_enough
from evident.evidence.capture.actions import SourcePlan, Strict
from evident.evidence.capture.urls import parse
from evident.sandbox.urls import requested_url


class ObserveArguments(Strict, frozen=True):
    plan: SourcePlan


async def observe(caller: Caller, arguments: ObserveArguments) -> CaptureResult:
    settings = caller.settings
    require_few_enough(len(arguments.plan.steps), settings.max_steps)
    steps = tuple(replace(step, url=requested_url(step.url).href) for step in arguments.plan.steps)
    script = replace(arguments.plan, steps=steps)
    url = parse(steps[0].url)
    grant = grant_for(caller, url)
    limits = limits_for(caller, grant, seconds=script.limits.seconds)
    plan = new_plan("observe", url, grant, objective=script.objective, limits=limits, script=script)

    async def walk(active_run: ActiveRun) -> None:
        most = settings.max_source_bytes
        await run_source_steps(active_run, script, grant, most, keep_going=False)

    return expect_kind(
        CaptureResult, await caller.follow(await caller.daemon.runs.launch(plan, settings, walk))
    )
