"""`evident_observe`, which checks pages' source with one request each and no browser."""

from functools import partial

from msgspec.structs import replace

from evident.daemon.results.run.capture import CaptureResult
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.run_source_checks import run_source_steps
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.capture.check_plan_length import require_within_step_limit
from evident.evidence.capture.actions import SourcePlan, Strict
from evident.evidence.capture.urls import parse
from evident.evidence.run_specs import ObserveSpec
from evident.sandbox.urls import requested_url


class ObserveArguments(Strict, frozen=True):
    plan: SourcePlan


async def observe(caller: Caller, arguments: ObserveArguments) -> CaptureResult:
    settings = caller.settings
    require_within_step_limit(len(arguments.plan.steps), settings.max_steps)
    steps = tuple(replace(step, url=requested_url(step.url).href) for step in arguments.plan.steps)
    script = replace(arguments.plan, steps=steps)
    spec = ObserveSpec(objective=script.objective, script=script)
    read_pages = partial(run_source_steps, script=script, keep_going=False)
    limits = AskedLimits(seconds=script.limits.seconds)
    result = await start_run(caller, parse(steps[0].url), spec, read_pages, limits)
    return expect_kind(CaptureResult, result)
