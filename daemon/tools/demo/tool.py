"""`evident_demo`: review a copy of a fictional site, correct it, and check the corrections.

Only the corrections are written beforehand. Findings and verdicts come from the two runs.
"""

import shutil
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

import anyio
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.verify import DemoResult
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import browser_for, limits_for, new_plan
from evident.daemon.tools.scan.stages import FINAL_STAGES, SiteReview
from evident.daemon.tools.verify.bind_expectations import Expectation, criterion_for
from evident.daemon.tools.verify.open_state import conclude
from evident.daemon.tools.verify.tool import retest
from evident.evidence.capture.actions import Strict, Viewport
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Exhausted
from evident.evidence.run import Plan, Run, RunKind
from evident.evidence.text.normalize import count
from evident.evidence.verify.records import Criterion, Verification
from evident.sandbox.grant import FOLDER_ORIGIN, Grant

_HERE = Path(__file__).parent
_OBJECTIVE = "What would a crew of five pay for a year, and can we try it and get a refund?"


class Correction(Struct, frozen=True):
    file: str
    old: str
    new: str
    opens: str  # the control that shows the passage
    reads: str
    should_read: str


class DemoArguments(Strict, frozen=True):
    no_model: bool = False


async def demo(caller: Caller, arguments: DemoArguments) -> DemoResult:
    settings, runs = caller.settings, caller.daemon.runs
    browser = browser_for(caller)
    route = None if arguments.no_model else caller.model_consent.optional_route()
    corrections = _corrections()
    scratch = Path(tempfile.mkdtemp(prefix="evident-demo-"))
    copy, url = scratch / "Mossbook", parse(f"{FOLDER_ORIGIN}/")
    grant = Grant(local=True, origins=frozenset({FOLDER_ORIGIN}), folder=str(copy), offline=True)

    def plan_of(kind: RunKind) -> Plan:
        return new_plan(
            kind,
            url,
            grant,
            objective=_OBJECTIVE,
            limits=limits_for(caller, grant, pages=None),
            viewport=Viewport(),
            network="data",
            route=route.kind if route else None,
            is_demo=True,
        )

    scan = plan_of("scan")
    change = f"The demo made {count(len(corrections), 'correction')} to its own temporary copy."
    plan = replace(plan_of("verify"), baseline=scan.run_id, change_context=change)

    async def review(active_run: ActiveRun) -> Run:
        conduct = SiteReview(settings, browser, grant, route, model_plans=False).conduct
        first = await runs.launch(scan, settings, conduct, FINAL_STAGES)
        first.attendance = active_run.attendance
        first.listeners.append(lambda progress: active_run.say(progress.message))
        try:
            await first.result()
        finally:
            first.cancel()
        return await runs.load(scan.run_id)

    async def walk(active_run: ActiveRun) -> None:
        try:
            await anyio.to_thread.run_sync(shutil.copytree, _HERE / "site", copy)
            baseline = await review(active_run)
            if baseline.receipt and (fault := baseline.receipt.fault):
                active_run.mark_incomplete(replace(fault, state="incomplete"))
            if not (criteria := list(_criteria(baseline, corrections))):
                raise Exhausted("nothing_to_check", "The review reached none of the passages.")
            active_run.say("Correcting the copy")
            await anyio.to_thread.run_sync(_correct, copy, corrections)
            verification = await retest(active_run, settings, browser, grant, baseline, criteria)
            await conclude(active_run, _named_for_findings(verification, baseline))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    try:
        active_run = await runs.launch(plan, settings, walk)
    except BaseException:
        scratch.rmdir()
        raise
    return expect_kind(DemoResult, await caller.follow(active_run))


def _corrections() -> list[Correction]:
    written = tomllib.loads((_HERE / "corrections.toml").read_text(encoding="utf-8"))
    return msgspec.convert(written["correction"], list[Correction])


def _criteria(baseline: Run, corrections: Sequence[Correction]) -> Iterator[Criterion]:
    """Each passage as the review captured it, with the finding that cites it, if one does."""
    findings = baseline.judged.findings if baseline.judged else ()
    for correction in corrections:
        places = (
            Expectation(step=number, element=index, expected_text=correction.should_read)
            for number, step in enumerate(baseline.steps)
            if step.change and step.change.control.text == correction.opens
            for index, element in enumerate(step.elements)
            if element.text == correction.reads
        )
        citing = (
            number
            for number, finding in enumerate(findings)
            for c in finding.citations
            if finding.kind != "strength"
            and c.element is not None
            and baseline.steps[c.step].elements[c.element].text
            in (correction.reads, correction.opens)
        )
        if place := next(places, None):
            yield criterion_for(baseline, place, next(citing, None))


def _named_for_findings(verification: Verification, baseline: Run) -> Verification:
    findings = baseline.judged.findings if baseline.judged else ()
    checks = (
        check if check.finding is None else replace(check, name=findings[check.finding].title)
        for check in verification.checks
    )
    return replace(verification, checks=tuple(checks))


def _correct(copy: Path, corrections: Sequence[Correction]) -> None:
    for correction in corrections:
        file = copy / correction.file
        text = file.read_text(encoding="utf-8")
        file.write_text(text.replace(correction.old, correction.new), encoding="utf-8")
