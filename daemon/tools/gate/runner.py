"""Runs one gate on an open page: captures it, audits it, and compares it with its baseline."""

import hashlib
from collections.abc import Awaitable, Callable
from typing import Self

from evident.actors.store.messages import LoadBaseline, SaveBaseline, StoredBaseline
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.run_browser import RunBrowser
from evident.daemon.tools.gate.baseline_location import format_approve_command, locate_baselines
from evident.daemon.tools.gate.capture_page import PageCaptures
from evident.evidence.advice import Advice, advise
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse
from evident.evidence.gate.accepted_violations import describe_approval, mark_accepted
from evident.evidence.gate.exclusion_notes import (
    TOO_LONG,
    describe_exclusions,
    describe_unloaded_frames,
    is_too_long,
)
from evident.evidence.gate.records import Baseline, Capture, Gate, GateSpec
from evident.evidence.gate.verdict import (
    VisualCheck,
    decide_verdict,
    describe_failures,
    explain_incomparability,
    explain_older_baseline,
)
from evident.evidence.run import now
from evident.evidence.wrong_page.records import BLANK


def build_baseline(name: str, url: str, capture: Capture, picture: bytes) -> Baseline:
    digest = hashlib.sha256(picture).hexdigest()
    return Baseline(name=name, url=url, saved_at=now(), sha256=digest, capture=capture)


async def save_gate(active_run: ActiveRun, gate: Gate, pictures: dict[str, bytes]) -> Gate:
    """Stores the gate in its run, with those of its pictures that are not empty."""
    present = {role: picture for role, picture in pictures.items() if picture}
    return await active_run.put(gate, pictures=present)


def _explain_blank_page(step: Step, spec: GateSpec) -> str:
    """Returns why the page counts as blank, or an empty string.

    An element that the user selected may be all that the page has, and need not hold any text.
    """
    is_blank = step.fault and step.fault.code == BLANK
    is_expected = spec.selector and not step.script_errors
    return step.fault.detail if step.fault and is_blank and not is_expected else ""


class GateRunner:
    def __init__(
        self,
        browser: RunBrowser,
        caller: Caller,
        spec: GateSpec,
        reload_page: Callable[[], Awaitable[bool]],
    ) -> None:
        self._active_run = active_run = browser.active_run
        self._caller = caller
        self._location = locate_baselines(
            caller, parse(active_run.plan.url), active_run.plan.folder
        )
        self._spec = spec
        self._page = PageCaptures(browser, caller.settings, spec, reload_page)
        self._stored = StoredBaseline()
        self._pictures: dict[str, bytes] = {}
        self._blank_cause = ""

    @classmethod
    async def prepare(
        cls,
        browser: RunBrowser,
        caller: Caller,
        spec: GateSpec,
        reload_page: Callable[[], Awaitable[bool]],
    ) -> Self:
        """Loads the baseline and sets the browser's clock by it, before the page is opened.

        `reload_page` loads the page again in the same state, and tells whether it could.
        """
        runner = cls(browser, caller, spec, reload_page)
        runner._stored = await runner._load_baseline()
        runner._page.pin_clock(runner._stored.baseline)
        return runner

    async def run(self, step: Step) -> Gate:
        """Gates the page that `step` opened, and stores the result in the run."""
        spec, page, stored = self._spec, self._page, self._stored
        previous = stored.baseline.capture if stored.baseline else None
        raw_audit = await page.capture_first_load(previous)
        self._pictures["actual"] = page.picture
        # The words of a frame are compared, so a frame that should have loaded must have.
        gaps = step.gaps if page.capture.has_frames else ()  # Its frames may all be ignored.
        degraded = step.degraded_outside_frames + [g.summary for g in gaps if g.is_failed_frame]
        self._blank_cause = _explain_blank_page(step, spec)
        visual = VisualCheck(None)
        if "visual" in spec.aspects:
            visual = await self._check_visually(stored, step.url, is_complete=not degraded)
            doubts = [*visual.doubts, *([TOO_LONG] if is_too_long(page.capture) else [])]
            notes = [*visual.notes, *describe_exclusions(page.capture, previous)]
            notes += describe_unloaded_frames(gaps)
            visual = visual._replace(doubts=doubts, notes=notes)
        if emptiness := self._explain_emptiness():
            visual = visual._replace(doubts=[emptiness, *visual.doubts])
        audit = raw_audit and mark_accepted(raw_audit, stored.accepted)
        command = advice = ""
        would_approval_help = visual.needs_approval or describe_failures(visual.difference, audit)
        if would_approval_help and not (degraded or emptiness):
            command = self._build_approve_command()
            advice = describe_approval(command, audit, has_picture="visual" in spec.aspects)
            visual = visual._replace(
                notes=[advice, *self._describe_other_owner(stored), *visual.notes]
            )
        verdict, reasons = decide_verdict(visual, audit, degraded)
        if cause := step.doubt or self._blank_cause:
            reasons = tuple(dict.fromkeys([cause, *reasons]))
        gate = Gate(
            spec=spec,
            url=step.url,
            verdict=verdict,
            baseline_state=visual.state,
            reasons=reasons,
            difference=visual.difference,
            audit=audit,
            capture=page.capture,
            degraded=tuple(degraded),
            location=self._location,
            approve_command=command,
            approval_advice=advice,
        )
        return await save_gate(self._active_run, gate, self._pictures)

    def _build_approve_command(self) -> str:
        spec, plan = self._spec, self._active_run.plan
        # Two checks of one file may each gate one aspect of a page, under one name.
        only = spec.aspects[0] if plan.kind == "check" and len(spec.aspects) == 1 else None
        return format_approve_command(
            self._caller, spec.name, plan.run_id, self._location.folder, only
        )

    def _describe_other_owner(self, stored: StoredBaseline) -> list[str]:
        owner, project = stored.owner, self._location.project
        if not (owner and project) or owner.id == project.id:
            return []
        return [
            f"The baseline “{self._spec.name}” was stored for another site or project. Approving "
            "leaves it as it is, and stores one for this site."
        ]

    def _explain_emptiness(self) -> str:
        """Returns why the page has nothing that a check could fail on, or an empty string."""
        if self._blank_cause or self._page.capture.things or self._spec.selector:
            return self._blank_cause
        if not self._page.capture.ignored:
            return advise("The page shows nothing.", Advice.CHECK_SCRIPTS)
        if "visual" in self._spec.aspects:
            return advise("All that the page shows is ignored.", Advice.IGNORE_LESS)
        return ""

    async def _check_visually(
        self, stored: StoredBaseline, url: str, *, is_complete: bool
    ) -> VisualCheck:
        page = self._page
        if stored.damage:
            damage = advise(stored.damage, Advice.RESTORE_BASELINE)
            return VisualCheck("incomparable", doubts=[damage], needs_approval=True)
        if not (baseline := stored.baseline):
            return await self._create_baseline(url, is_complete=is_complete)
        if stored.picture != page.picture:
            self._pictures["baseline"] = stored.picture
        if not is_complete:
            return VisualCheck("incomparable")
        if doubts := list(explain_incomparability(baseline.capture, page.capture)):
            return VisualCheck("incomparable", doubts=doubts, needs_approval=True)
        comparison = await page.compare_with(baseline.capture, stored.picture)
        if isinstance(comparison, str):
            return VisualCheck("incomparable", doubts=[comparison])
        self._pictures["difference"] = comparison.picture
        if doubt := explain_older_baseline(baseline.capture, page.capture, comparison.difference):
            return VisualCheck("incomparable", doubts=[doubt], needs_approval=True)
        return VisualCheck("compared", comparison.difference)

    async def _create_baseline(self, url: str, *, is_complete: bool) -> VisualCheck:
        """Stores this capture as the first baseline, unless something forbids that."""
        name, page = self._spec.name, self._page
        if not is_complete or self._explain_emptiness():
            return VisualCheck("missing", notes=["No baseline was stored from this capture."])
        if doubt := await page.detect_variation():
            return VisualCheck("missing", doubts=[doubt, "No baseline was stored."])
        if self._caller.settings.require_baseline:
            doubt = f"There is no baseline “{name}” for this platform, and one is required."
            return VisualCheck("missing", doubts=[doubt], needs_approval=True)
        baseline = build_baseline(name, url, page.capture, page.picture)
        folder, project = self._location.folder, self._location.project
        request = SaveBaseline(folder, name, baseline, page.picture, project=project)
        if await self._active_run.actors.store.ask(request):
            return VisualCheck(
                "created",
                notes=[
                    f"There was no baseline “{name}”, so this run was stored as the baseline. "
                    "Nothing was compared."
                ],
            )
        # Another gate has just stored one.
        return await self._check_visually(await self._load_baseline(), url, is_complete=True)

    async def _load_baseline(self) -> StoredBaseline:
        request = LoadBaseline(self._location.folder, self._spec.name, self._location.project)
        return await self._active_run.actors.store.ask(request)
