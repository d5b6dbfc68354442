"""Gates one page against its stored baseline, and stores one if there is none."""

import hashlib

from msgspec.structs import replace

from evident.actors.store.messages import LoadBaseline, SaveBaseline, StoredBaseline
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.gate.baseline_location import format_approve_command, locate_baselines
from evident.daemon.tools.gate.capture_page import PageCaptures
from evident.daemon.tools.gate.judge_page import JudgedPage, PageJudge
from evident.daemon.tools.gate.page_side import NotLoaded, PageSide
from evident.evidence.advice import Advice, advise
from evident.evidence.capture.urls import parse
from evident.evidence.gate.accepted_violations import describe_approval, mark_accepted
from evident.evidence.gate.health.records import Health, HealthBaseline
from evident.evidence.gate.records import Audit, Baseline, Capture, GateSpec
from evident.evidence.gate.verdict import VisualCheck, describe_failures
from evident.evidence.run import now
from evident.evidence.text.normalize import count


def build_baseline(name: str, url: str, capture: Capture, picture: bytes) -> Baseline:
    digest = hashlib.sha256(picture).hexdigest()
    return Baseline(name=name, url=url, saved_at=now(), sha256=digest, capture=capture)


class BaselineGate:
    def __init__(self, caller: Caller, side: PageSide, spec: GateSpec) -> None:
        self._active_run = active_run = side.browser.active_run
        self._caller = caller
        self._location = locate_baselines(
            caller, parse(active_run.plan.url), active_run.plan.folder
        )
        self._spec = spec
        self._page = PageCaptures(side, caller.settings, spec)
        self._notes: list[str] = []

    async def run(self) -> JudgedPage | NotLoaded:
        spec, page, stored = self._spec, self._page, await self._load_baseline()
        previous = stored.baseline.capture if stored.baseline else None
        page.pin_clock(stored.baseline)
        if failure := await page.open():
            return failure
        await page.capture_first_load(previous)
        judge, visual, health = PageJudge(page), VisualCheck(None), None
        if "visual" in spec.aspects:
            visual = judge.disclose(await self._check_visually(judge, stored), previous)
        elif stored.damage and not stored.health:
            self._notes.append(stored.damage)
        if "health" in spec.aspects:
            health = await self._check_health(judge, stored)
        audit = page.audit and mark_accepted(page.audit, stored.accepted)
        command, advice = self._advise_approval(judge, visual, audit, health)
        notes = [advice, *self._describe_other_owner(stored)] if advice else []
        visual = visual._replace(notes=[*notes, *visual.notes, *self._notes])
        judged = judge.conclude(visual, audit, health, (stored.health or HealthBaseline()).weight)
        gate = replace(
            judged.gate, location=self._location, approve_command=command, approval_advice=advice
        )
        return judged._replace(gate=gate)

    async def _check_visually(self, judge: PageJudge, stored: StoredBaseline) -> VisualCheck:
        if stored.damage:
            damage = advise(stored.damage, Advice.RESTORE_BASELINE)
            return VisualCheck("incomparable", doubts=[damage], needs_approval=True)
        if stored.baseline:
            return await judge.compare((stored.baseline.capture, stored.picture))
        return await self._create_baseline(judge)

    async def _create_baseline(self, judge: PageJudge) -> VisualCheck:
        """Stores this capture as the first baseline, unless something forbids that."""
        name, page = self._spec.name, self._page
        if judge.degraded or judge.emptiness:
            return VisualCheck("missing", notes=["No baseline was stored from this capture."])
        if doubt := await page.detect_variation():
            return VisualCheck("missing", doubts=[doubt, "No baseline was stored."])
        if page.own_failures:
            doubt = f"No baseline was stored, as the page may lack content: {page.own_failures[0]}."
            return VisualCheck("missing", doubts=[doubt], needs_approval=True)
        if self._caller.settings.require_baseline:
            doubt = f"There is no baseline “{name}” for this platform, and one is required."
            return VisualCheck("missing", doubts=[doubt], needs_approval=True)
        if await self._save(build_baseline(name, page.step.url, page.capture, page.picture), None):
            return VisualCheck(
                "created",
                notes=[
                    f"There was no baseline “{name}”, so this run was stored as the baseline. "
                    "Nothing was compared."
                ],
            )
        # Another gate has just stored one.
        return await self._check_visually(judge, await self._load_baseline())

    async def _check_health(self, judge: PageJudge, stored: StoredBaseline) -> Health:
        """Checks the page's health, and stores it as the baseline if there is none yet."""
        health = await judge.check_health(stored.health or HealthBaseline())
        is_whole = not (
            judge.degraded or judge.emptiness or stored.damage or self._page.own_failures
        )
        if not is_whole or (stored.health and stored.health.weight):
            return health
        if stored.predates_health:
            await self._save(None, health.as_baseline)
            judge.caveats.append(
                "The baseline was stored before Evident checked health, so it now records "
                f"{count(len(health.problems), 'problem')} of this page as known."
            )
            return replace(
                health, problems=tuple(replace(p, accepted=True) for p in health.problems)
            )
        if stored.health or not self._caller.settings.require_baseline:
            await self._save(None, replace(health.as_baseline, known=()))
        return health

    def _advise_approval(
        self, judge: PageJudge, visual: VisualCheck, audit: Audit | None, health: Health | None
    ) -> tuple[str, str]:
        """Returns the command that approves this run and what it does, if that would help."""
        spec, plan = self._spec, self._active_run.plan
        would_help = visual.needs_approval or describe_failures(visual.changed, audit, health)
        if judge.degraded or judge.emptiness or not would_help:
            return "", ""
        # Two checks of one file may each gate one aspect of a page, under one name.
        only = spec.aspects[0] if plan.kind == "check" and len(spec.aspects) == 1 else None
        folder = self._location.folder
        command = format_approve_command(self._caller, spec.name, plan.run_id, folder, only)
        return command, describe_approval(
            command, audit, health, has_picture="visual" in spec.aspects
        )

    def _describe_other_owner(self, stored: StoredBaseline) -> list[str]:
        owner, project = stored.owner, self._location.project
        if not (owner and project) or owner.id == project.id:
            return []
        return [
            f"The baseline “{self._spec.name}” was stored for another site or project. Approving "
            "leaves it as it is, and stores one for this site."
        ]

    async def _save(self, baseline: Baseline | None, health: HealthBaseline | None) -> bool:
        folder, project = self._location.folder, self._location.project
        picture = self._page.picture if baseline else b""
        request = SaveBaseline(
            folder, self._spec.name, baseline, picture, health=health, project=project
        )
        return await self._active_run.actors.store.ask(request)

    async def _load_baseline(self) -> StoredBaseline:
        request = LoadBaseline(self._location.folder, self._spec.name, self._location.project)
        return await self._active_run.actors.store.ask(request)
