"""A checks file against a site, and a site's saved tests as the entries of one."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import anyio
from msgspec import Meta
from msgspec.structs import replace

from evident.actors.store.messages import Recall
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.verify import CheckResult
from evident.daemon.results.saved_tests import ExportedChecks
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.run_browser import GATE_HEIGHT, RunBrowser
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.gate.compare import GateRunner
from evident.daemon.tools.gate.tool import name_for
from evident.daemon.tools.sites.memory import site_named
from evident.daemon.tools.verify.open_state import (
    NOT_REACHED,
    STEPS_A_PAGE,
    WAITS_A_PHRASE,
    Reached,
    await_text,
    reach,
    revisiting,
    try_links,
)
from evident.evidence.capture.actions import Strict, UrlText, Viewport
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse
from evident.evidence.errors import EVIDENT, SiteFault, Unavailable
from evident.evidence.fixes.locate_finding import evidence_of
from evident.evidence.gate.records import OUTCOMES, Spec
from evident.evidence.history.site_memory import current
from evident.evidence.rules.site_evidence import Site
from evident.evidence.run_specs import (
    ChecksFileSpec,
    PageSetup,
)
from evident.evidence.verify.checks import checked, labelled, still_awaited
from evident.evidence.verify.metadata_checks import check_declarations, combine
from evident.evidence.verify.records import Checked, FileCheck, Verification, overall
from evident.sandbox.file_target import are_different_files
from evident.sandbox.urls import requested_url


class CheckArguments(Strict, frozen=True):
    """Each check's page is a whole address."""

    url: UrlText
    checks: Annotated[tuple[FileCheck, ...], Meta(min_length=1)]
    mobile: bool = False
    name: str = ""
    file: str = ""  # its whole path, which tells it from other files of the same name


async def check(caller: Caller, arguments: CheckArguments) -> CheckResult:
    spec = ChecksFileSpec(
        setup=PageSetup.for_visitor(mobile=arguments.mobile),
        label=arguments.name or None,
        checks=arguments.checks,
        series=hashlib.sha256((arguments.file or arguments.name).encode()).hexdigest()[:16],
    )
    stages = partial(_run_checks, caller, spec.checks)
    limits = AskedLimits(required_steps=_most_steps(spec.checks))
    result = await start_run(caller, requested_url(arguments.url), spec, stages, limits)
    return expect_kind(CheckResult, result)


def _list_states(checks: Sequence[FileCheck]) -> dict[tuple[str, tuple[str, ...]], Reached]:
    """Returns each page that the checks read, with the controls to open, as not yet reached."""
    return {(c.page, c.open): NOT_REACHED for c in checks if c.reads_text or c.reads_declarations}


def _most_steps(checks: Sequence[FileCheck]) -> int:
    return (
        sum(1 + len(labels) for _, labels in _list_states(checks))
        + sum(WAITS_A_PHRASE * len(c.says + c.never_says) for c in checks)
        + sum(STEPS_A_PAGE * len(c.links) for c in checks)
        + sum(2 + 2 * len(c.open) for c in checks if c.gate)
    )


async def _run_checks(caller: Caller, checks: Sequence[FileCheck], active_run: ActiveRun) -> None:
    reached = _list_states(checks)
    later: dict[tuple[str, tuple[str, ...]], list[tuple[int, Step]]] = {}
    async with revisiting(active_run) as run_browser:
        for page, labels in reached:
            here = [c for c in checks if (c.page, c.open) == (page, labels)]
            texts = [text for c in here for text in (*c.says, *c.never_says, c.within) if text]
            controls = [partial(labelled, label) for label in labels]
            links = [link for c in here for link in c.links]
            texts += [label for label, _ in links]
            # Words that are found show that a page which has moved is still the same one.
            allow_moved = all(c.says for c in here)
            at = await reach(run_browser, page, controls, texts, allow_moved=allow_moved)
            if not isinstance(at, str):
                awaited = await anyio.to_thread.run_sync(still_awaited, here, at[1])
                later[page, labels] = await await_text(run_browser, awaited)
            reached[page, labels] = at
            if not isinstance(at, str):
                await try_links(run_browser, at[1], links)
    gates = {c: _undecided(c, NOT_REACHED) for c in checks if c.gate}
    for each in gates:
        async with revisiting(active_run, height=GATE_HEIGHT) as run_browser:
            gates[each] = await _gated(caller, run_browser, each)
    site = evidence_of(active_run.stored)
    results = await anyio.to_thread.run_sync(
        lambda: tuple(
            _result(c, reached, later.get((c.page, c.open), ()), gates.get(c), site) for c in checks
        )
    )
    await active_run.put(Verification(overall(result.outcome for result in results), results))


async def _gated(caller: Caller, run_browser: RunBrowser, check: FileCheck) -> Checked:
    url, viewport = parse(check.page), run_browser.active_run.plan.setup.viewport or Viewport()
    name = name_for(caller, check.baseline or None, url, viewport, check.selector, *check.open)
    spec = Spec(name=name, aspects=check.gate, selector=check.selector, ignore=check.ignore)

    async def arrive() -> Reached:
        controls = [partial(labelled, label) for label in check.open]
        return await reach(run_browser, check.page, controls, (), fresh=True)

    async def again() -> bool:
        return not isinstance(await arrive(), str)

    if isinstance(reached := await arrive(), str):
        return _undecided(check, reached)
    try:
        gate = await GateRunner(run_browser, caller, spec, again).gate(reached[1])
    except SiteFault as fault:
        return _undecided(check, fault.detail)
    told = dict.fromkeys([*gate.reasons[:4], *filter(None, [gate.approval_advice])])
    return Checked(
        name=check.name,
        outcome=OUTCOMES[gate.verdict],
        detail=f"Gate “{name}”: {' '.join(told)}",
        baseline_state=gate.baseline_state,
        approve_command=gate.approve_command,
    )


def _undecided(check: FileCheck, why: str) -> Checked:
    return Checked(name=check.name, outcome="inconclusive", detail=why)


def _result(
    check: FileCheck,
    reached: dict[tuple[str, tuple[str, ...]], Reached],
    later: Sequence[tuple[int, Step]],
    gated: Checked | None,
    site: Site,
) -> Checked:
    if gated and not (check.reads_text or check.reads_declarations):
        return gated
    at = reached[check.page, check.open]
    results = [checked(check, at, later)] if check.reads_text or isinstance(at, str) else []
    if not isinstance(at, str):
        results += check_declarations(check, at[0], site)
    read = combine(check.name, results)
    if gated is None:
        return read
    outcome = overall([read.outcome, gated.outcome])
    return replace(
        read,
        outcome=outcome,
        detail=f"{read.detail} {gated.detail}",
        baseline_state=gated.baseline_state,
        approve_command=gated.approve_command,
    )


class ExportChecksArguments(Strict, frozen=True):
    url: UrlText


async def export_checks(caller: Caller, arguments: ExportChecksArguments) -> ExportedChecks:
    known = await caller.actors.store.ask(Recall(site_named(caller, arguments.url)))
    tests, premises = [entry.test for entry in known.tests], current(known.items).premises
    if caller.greeting.folder:  # A file target cannot read the other files beside it.
        tests = [test for test in tests if not are_different_files(arguments.url, test.url)]
    if not tests:
        whose = "That file" if known.tests else known.site
        raise Unavailable(
            "no_tests", f"{whose} has no saved tests.", f"save one with `{EVIDENT} save-test`."
        )
    mobile = all(test.mobile for test in tests)  # a file has one screen size
    left_out = {
        test.test_id: f"“{test.title}” is left out: "
        + ("it needs confirming again." if test.premises != premises else "it is for a phone.")
        for test in tests
        if test.premises != premises or test.mobile != mobile
    }
    checks = (
        replace(check, name=f"{check.name} ({number})" if len(test.checks) > 1 else check.name)
        for test in tests
        if test.test_id not in left_out
        for number, check in enumerate(test.checks, start=1)
    )
    site = caller.greeting.folder or requested_url(tests[-1].url).origin
    return ExportedChecks(
        site=site, mobile=mobile, checks=tuple(checks), left_out=tuple(left_out.values())
    )
