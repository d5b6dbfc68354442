"""One gate on a page that is open: picture it, audit it, and set it beside its baseline."""

import hashlib
from collections.abc import Awaitable, Callable

from evident.actors.store.messages import LoadBaseline, SaveBaseline, StoredBaseline
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.run_browser import RunBrowser
from evident.daemon.tools.gate.baseline_location import approve_command, location_for
from evident.daemon.tools.gate.capture_page import PageCaptures
from evident.evidence.advice import Advice, advise
from evident.evidence.capture.step import Step, is_frame_gap
from evident.evidence.capture.urls import parse
from evident.evidence.gate.accepted_violations import approval_advice, mark_accepted
from evident.evidence.gate.exclusion_notes import TOO_LONG, disclosures, is_too_long
from evident.evidence.gate.records import Baseline, Capture, Gate, Spec
from evident.evidence.gate.verdict import Sight, failures, incomparabilities, judged
from evident.evidence.run import now
from evident.evidence.wrong_page.records import BLANK

_ABOUT_FRAMES = (
    "Frames are never loaded. To judge the rest of the page, name the frame in `ignore`."
)


def baseline_of(name: str, url: str, capture: Capture, picture: bytes) -> Baseline:
    digest = hashlib.sha256(picture).hexdigest()
    return Baseline(name=name, url=url, saved_at=now(), sha256=digest, capture=capture)


async def keep(active_run: ActiveRun, gate: Gate, pictures: dict[str, bytes]) -> Gate:
    taken = {role: picture for role, picture in pictures.items() if picture}
    return await active_run.put(gate, pictures=taken)


def _blankness(step: Step, spec: Spec) -> str:
    """An element that was named may be all that a page has, and need hold no text."""
    is_blank = step.fault and step.fault.code == BLANK
    is_meant = spec.selector and not step.script_errors
    return step.fault.detail if step.fault and is_blank and not is_meant else ""


class GateRunner:
    def __init__(
        self,
        browser: RunBrowser,
        caller: Caller,
        spec: Spec,
        again: Callable[[], Awaitable[bool]],
    ) -> None:
        """`again` loads the page afresh into the same state, and says whether it could."""
        self._active_run = active_run = browser.active_run
        self._caller = caller
        self._location = location_for(caller, parse(active_run.plan.url), active_run.plan.folder)
        self._spec = spec
        self._page = PageCaptures(browser, caller.settings, spec, again)
        self._pictures: dict[str, bytes] = {}
        self._blankness = ""

    async def gate(self, step: Step) -> Gate:
        spec, page, shelved = self._spec, self._page, await self._shelved()
        earlier = shelved.baseline.capture if shelved.baseline else None
        found = await page.capture_first_load(earlier)
        self._pictures["actual"] = page.picture
        degraded = [
            why for why in step.degraded if page.capture.has_frames or not is_frame_gap(why)
        ]
        self._blankness = _blankness(step, spec)
        sight = Sight(None)
        if "visual" in spec.aspects:
            sight = await self._look(shelved, step.url, is_whole=not degraded)
            doubts = [*sight.doubts, *([TOO_LONG] if is_too_long(page.capture) else [])]
            notes = [*sight.notes, *disclosures(page.capture, earlier)]
            sight = sight._replace(doubts=doubts, notes=notes)
        if emptiness := self._emptiness():
            sight = sight._replace(doubts=[emptiness, *sight.doubts])
        if any(is_frame_gap(why) for why in degraded):
            sight = sight._replace(notes=[_ABOUT_FRAMES, *sight.notes])
        audit = found and mark_accepted(found, shelved.accepted)
        command = advice = ""
        is_wanting = sight.wants_approval or failures(sight.difference, audit)
        if is_wanting and not (degraded or emptiness):
            command = self._approve_command()
            advice = approval_advice(command, audit, has_picture="visual" in spec.aspects)
            sight = sight._replace(notes=[advice, *self._about_owner(shelved), *sight.notes])
        verdict, reasons = judged(sight, audit, degraded)
        if cause := step.doubt or self._blankness:
            reasons = tuple(dict.fromkeys([cause, *reasons]))
        gate = Gate(
            spec=spec,
            url=step.url,
            verdict=verdict,
            baseline_state=sight.state,
            reasons=reasons,
            difference=sight.difference,
            audit=audit,
            capture=page.capture,
            degraded=tuple(degraded),
            location=self._location,
            approve_command=command,
            approval_advice=advice,
        )
        return await keep(self._active_run, gate, self._pictures)

    def _approve_command(self) -> str:
        spec, plan = self._spec, self._active_run.plan
        # Two checks of one file may each gate half of a page, under one name.
        only = spec.aspects[0] if plan.kind == "check" and len(spec.aspects) == 1 else None
        return approve_command(self._caller, spec.name, plan.run_id, self._location.folder, only)

    def _about_owner(self, shelved: StoredBaseline) -> list[str]:
        owner, project = shelved.owner, self._location.project
        if not (owner and project) or owner.id == project.id:
            return []
        return [
            f"The baseline “{self._spec.name}” was stored for another site or project. Approving "
            "leaves it as it is, and stores one for this site."
        ]

    def _emptiness(self) -> str:
        """Why there is nothing to judge, so that no check could fail. Otherwise it is ""."""
        if self._blankness or self._page.capture.things or self._spec.selector:
            return self._blankness
        if not self._page.capture.ignored:
            return advise("The page shows nothing.", Advice.CHECK_SCRIPTS)
        if "visual" in self._spec.aspects:
            return advise("All that the page shows is ignored.", Advice.IGNORE_LESS)
        return ""

    async def _look(self, shelved: StoredBaseline, url: str, *, is_whole: bool) -> Sight:
        page = self._page
        if shelved.damage:
            damage = advise(shelved.damage, Advice.RESTORE_BASELINE)
            return Sight("incomparable", doubts=[damage], wants_approval=True)
        if not (baseline := shelved.baseline):
            return await self._first_look(url, is_whole=is_whole)
        if shelved.picture != page.picture:
            self._pictures["baseline"] = shelved.picture
        if not is_whole:
            return Sight("incomparable")
        if doubts := list(incomparabilities(baseline.capture, page.capture)):
            return Sight("incomparable", doubts=doubts, wants_approval=True)
        found = await page.compare_with(baseline.capture, shelved.picture)
        if isinstance(found, str):
            return Sight("incomparable", doubts=[found])
        self._pictures["difference"] = found.picture
        return Sight("compared", found.difference)

    async def _first_look(self, url: str, *, is_whole: bool) -> Sight:
        name, page = self._spec.name, self._page
        if not is_whole or self._emptiness():
            return Sight("missing", notes=["No baseline was stored from it."])
        if doubt := await page.find_what_varies():
            return Sight("missing", doubts=[doubt, "No baseline was stored."])
        if self._caller.settings.require_baseline:
            doubt = f"There is no baseline “{name}” for this platform, and one is required."
            return Sight("missing", doubts=[doubt], wants_approval=True)
        baseline = baseline_of(name, url, page.capture, page.picture)
        folder, project = self._location.folder, self._location.project
        request = SaveBaseline(folder, name, baseline, page.picture, project=project)
        if await self._active_run.actors.store.ask(request):
            return Sight(
                "created",
                notes=[
                    f"There was no baseline “{name}”, so this run was stored as it. Nothing was "
                    "compared."
                ],
            )
        # Another gate has just stored one.
        return await self._look(await self._shelved(), url, is_whole=True)

    async def _shelved(self) -> StoredBaseline:
        request = LoadBaseline(self._location.folder, self._spec.name, self._location.project)
        return await self._active_run.actors.store.ask(request)
