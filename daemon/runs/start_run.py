"""Starts a run for a tool: grant, browser, limits, plan, launch, and waiting for the result."""

import uuid
from collections.abc import Sequence

from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.active_run import FINAL_STAGES, ActiveRun, RunStage, SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for, grant_for
from evident.daemon.runs.limits import AskedLimits, limits_for
from evident.evidence.capture.urls import Url
from evident.evidence.run import now
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import ImageComparisonSpec, ObserveSpec, RunSpec, TurnSpec
from evident.sandbox.grant import Grant

_USUAL_LIMITS = AskedLimits()


async def start_run(
    caller: Caller,
    target: Url | SiteAccess,
    spec: RunSpec,
    stages: RunStage,
    limits: AskedLimits = _USUAL_LIMITS,
    final_stages: Sequence[RunStage] = FINAL_STAGES,
) -> RunResult:
    """Starts a run of `stages`, and returns its result, or its progress if the call cannot wait.

    `target` is the site's URL. A tool that needed the grant to write `spec` passes its access.
    """
    return await caller.follow(await launch_run(caller, target, spec, stages, limits, final_stages))


async def launch_run(
    caller: Caller,
    target: Url | SiteAccess,
    spec: RunSpec,
    stages: RunStage,
    limits: AskedLimits = _USUAL_LIMITS,
    final_stages: Sequence[RunStage] = FINAL_STAGES,
) -> ActiveRun:
    """Starts a run as `start_run` does, and returns it without waiting."""
    access = target if isinstance(target, SiteAccess) else _authorize(caller, target, spec)
    plan = build_plan(caller, access, spec, limits)
    return await caller.daemon.runs.launch(
        plan, caller.settings, caller.greeting.command, access, stages, final_stages
    )


def build_plan(
    caller: Caller, access: SiteAccess, spec: RunSpec, limits: AskedLimits = _USUAL_LIMITS
) -> Plan:
    return Plan(
        run_id=str(uuid.uuid4()),
        created_at=now(),
        url=access.url.href,
        spec=spec,
        limits=limits_for(spec, caller.settings, access.grant, limits),
        folder=access.grant.folder,
    )


def _authorize(caller: Caller, url: Url, spec: RunSpec) -> SiteAccess:
    match spec:
        case ImageComparisonSpec() | TurnSpec():  # These load no page, so they get no origin.
            return SiteAccess(url, Grant(local=True, origins=frozenset()))
        case ObserveSpec():
            return SiteAccess(url, grant_for(caller, url))
        case _:
            return access_for(caller, url)
