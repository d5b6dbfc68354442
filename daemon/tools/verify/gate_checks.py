"""Runs the gates and the budgets of a checks file."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial

from evident.daemon.runs.active_run import ActiveRun, SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.run_browser import BrowserUse, RunBrowser
from evident.daemon.tools.gate.against_base import NotGated, gate_against_base
from evident.daemon.tools.gate.baseline_location import choose_baseline_name
from evident.daemon.tools.gate.builds import Build, Builds, open_builds
from evident.daemon.tools.gate.judge_page import JudgedPage, save_gate
from evident.daemon.tools.gate.page_side import NotLoaded, PageSide, open_side
from evident.daemon.tools.gate.with_baseline import BaselineGate
from evident.daemon.tools.verify.open_state import (
    NOT_REACHED,
    mark_incomplete_on_failure,
    open_page_state,
)
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import SiteFault
from evident.evidence.gate.health.records import PageBudget
from evident.evidence.gate.records import OUTCOMES, Gate, GateSpec
from evident.evidence.verify.records import CheckVerdict, FileCheck
from evident.evidence.verify.text_checks import find_control

_MOST_REASONS = 4


async def run_gate_checks(
    caller: Caller, active_run: ActiveRun, checks: Sequence[FileCheck], base: SiteAccess | None
) -> dict[FileCheck, CheckVerdict]:
    verdicts = {check: _build_inconclusive(check, NOT_REACHED) for check in checks}
    if not checks:
        return verdicts
    with mark_incomplete_on_failure(active_run):
        async with open_builds(active_run, base, crawls=False) as builds:
            for check in verdicts:
                with mark_incomplete_on_failure(active_run), active_run.time_limit():
                    verdicts[check] = await _run_check(caller, active_run, builds, check)
    return verdicts


async def _run_check(
    caller: Caller, active_run: ActiveRun, builds: Builds, check: FileCheck
) -> CheckVerdict:
    url, setup = parse(check.page), active_run.plan.setup.for_check(check)
    spec = GateSpec(
        name=choose_baseline_name(
            caller, check.baseline or None, url, setup, check.selector, *check.open
        ),
        aspects=check.gate,
        selector=check.selector,
        ignore=check.ignore,
        budget=check.budget or PageBudget(),
    )

    async def enter_side(build: Build, address: Url) -> PageSide:
        use = BrowserUse(setup, build.addresses.access, stores_steps=build is builds.head)
        load = partial(_open_state, url=address.href, labels=check.open)
        return await stack.enter_async_context(open_side(active_run, builds, build, use, load))

    result: JudgedPage | NotGated | NotLoaded
    async with AsyncExitStack() as stack:
        head = await enter_side(builds.head, url)
        try:
            if builds.base:
                base = await enter_side(builds.base, builds.find_in_base(url))
                others = active_run.stored.gates
                result = await gate_against_base(caller.settings, head, base, spec, others)
            else:
                result = await BaselineGate(caller, head, spec).run()
        except SiteFault as fault:
            return _build_inconclusive(check, fault.detail)
    if isinstance(result, JudgedPage):
        gate = await save_gate(active_run, result.gate, result.pictures)
        return _build_verdict(check, gate, has_baseline=bool(check.gate) and not builds.base)
    return _build_inconclusive(
        check, (result.head if isinstance(result, NotGated) else result).fault.detail
    )


async def _open_state(browser: RunBrowser, url: str, labels: Sequence[str]) -> Step | NotLoaded:
    controls = [partial(find_control, label) for label in labels]
    state = await open_page_state(browser, url, controls, (), fresh=True)
    if not isinstance(state, str):
        return state[1]
    assert browser.last_step
    return NotLoaded(SiteFault("not_reached", state).fault, browser.last_step)


def _build_verdict(check: FileCheck, gate: Gate, *, has_baseline: bool) -> CheckVerdict:
    sentences = dict.fromkeys(
        [*gate.reasons[:_MOST_REASONS], *filter(None, [gate.approval_advice])]
    )
    return CheckVerdict(
        name=check.name,
        outcome=OUTCOMES[gate.verdict],
        detail=f"Gate “{gate.spec.name}”: " * has_baseline + " ".join(sentences),
        baseline_state=gate.baseline_state,
        approve_command=gate.approve_command,
    )


def _build_inconclusive(check: FileCheck, reason: str) -> CheckVerdict:
    return CheckVerdict(name=check.name, outcome="inconclusive", detail=reason)
