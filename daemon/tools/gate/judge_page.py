"""Judges a captured page against what it is compared with, be that a baseline or a base."""

from collections.abc import Sequence
from typing import NamedTuple

from anyio.to_thread import run_sync
from msgspec.structs import replace

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.tools.gate.capture_page import PageCaptures, PicturedCapture
from evident.evidence.advice import Advice, advise
from evident.evidence.capture.step import Step
from evident.evidence.gate.describe_changes import describe_text_changes
from evident.evidence.gate.exclusion_notes import (
    TOO_LONG,
    describe_exclusions,
    describe_unloaded_frames,
    is_too_long,
)
from evident.evidence.gate.health import find_problems
from evident.evidence.gate.health.records import Health, HealthBaseline, PageWeight
from evident.evidence.gate.records import Audit, Capture, Gate, GateSpec, GateVerdict
from evident.evidence.gate.verdict import (
    VisualCheck,
    decide_verdict,
    explain_incomparability,
    explain_older_baseline,
)
from evident.evidence.wrong_page.records import BLANK


class JudgedPage(NamedTuple):
    gate: Gate
    pictures: dict[str, bytes]
    step: Step


def build_uncaptured_gate(spec: GateSpec, url: str, verdict: GateVerdict, *reasons: str) -> Gate:
    nothing = Capture(width=0, height=0, whole_height=0)
    return Gate(
        spec=spec, url=url, verdict=verdict, baseline_state=None, reasons=reasons, capture=nothing
    )


async def save_gate(active_run: ActiveRun, gate: Gate, pictures: dict[str, bytes]) -> Gate:
    """Stores the gate in its run, with those of its pictures that are not empty."""
    present = {role: picture for role, picture in pictures.items() if picture}
    return await active_run.put(gate, pictures=present)


class PageJudge:
    def __init__(self, page: PageCaptures) -> None:
        self._page = page
        self.caveats: list[str] = []
        self._pictures = {"actual": page.picture}
        self.degraded = page.list_degraded()  # Each of these prevents a pass.
        self.emptiness = self._explain_emptiness()  # So does this.

    async def compare(self, before: PicturedCapture) -> VisualCheck:
        """Compares the pictures. If that cannot be done, it still compares the words."""
        page, (capture, picture) = self._page, before

        async def compare_words(doubts: Sequence[str], *, needs_approval: bool) -> VisualCheck:
            difference = await run_sync(describe_text_changes, capture, page.capture)
            return VisualCheck("incomparable", difference, doubts, needs_approval=needs_approval)

        if picture != page.picture:
            self._pictures["baseline"] = picture
        if self.degraded:
            return await compare_words((), needs_approval=False)
        if doubts := list(explain_incomparability(capture, page.capture)):
            return await compare_words(doubts, needs_approval=True)
        comparison = await page.compare_with(capture, picture)
        if isinstance(comparison, str):
            return await compare_words([comparison], needs_approval=False)
        self._pictures["difference"] = comparison.picture
        if doubt := explain_older_baseline(capture, page.capture, comparison.difference):
            return await compare_words([doubt], needs_approval=True)
        return VisualCheck("compared", comparison.difference)

    def disclose(self, visual: VisualCheck, before: Capture | None) -> VisualCheck:
        """Adds what the comparison of pictures left out."""
        capture = self._page.capture
        return visual._replace(
            doubts=[*visual.doubts, *[TOO_LONG] * is_too_long(capture)],
            notes=[
                *visual.notes,
                *describe_exclusions(capture, before),
                *describe_unloaded_frames(self._page.frame_gaps),
            ],
        )

    async def check_health(self, before: HealthBaseline) -> Health:
        """Call this after `compare`, so that the two share a second load of the page."""
        page, roots = self._page, self._page.side.builds.roots
        health = await page.assess_health(known_links=before.links)
        assert page.inspection
        if lost := find_problems.list_regressions(page.inspection, before, roots):
            # An address with a random part, or a slide that covers another, differs on each load.
            again = await page.inspect_again()
            repeated = find_problems.list_regressions(again, before, roots) if again else lost
            lost = [each for each in lost if any(each.key == other.key for other in repeated)]
        problems = find_problems.mark_known(health.problems, before.known)
        if not self.degraded:  # What was refused was refused on both sides.
            problems = [replace(problem, may_be_ours=False) for problem in problems]
        return replace(health, problems=find_problems.sort_problems([*problems, *lost]))

    def conclude(
        self,
        visual: VisualCheck,
        audit: Audit | None,
        health: Health | None,
        weight_before: PageWeight | None,
    ) -> JudgedPage:
        page = self._page
        if self.emptiness:
            visual = visual._replace(doubts=[self.emptiness, *visual.doubts])
        if page.inspection and page.inspection.wants_worker:
            self.caveats.append("Evident runs no web worker, so what one shows was not checked.")
        visual = visual._replace(notes=[*visual.notes, *self.caveats])
        gate = Gate(
            spec=page.spec,
            url=page.step.url,
            verdict="INCONCLUSIVE",
            baseline_state=visual.state,
            reasons=(),
            difference=visual.difference,
            audit=audit,
            health=health,
            weight=page.weight,
            weight_before=weight_before,
            capture=page.capture,
            degraded=tuple(self.degraded),
            caveats=tuple(self.caveats),
        )
        gate = decide_verdict(gate, visual)
        if cause := page.step.doubt or (self.emptiness and self._explain_blank_page()):
            gate = replace(gate, reasons=tuple(dict.fromkeys([cause, *gate.reasons])))
        return JudgedPage(gate, self._pictures, page.step)

    def _explain_emptiness(self) -> str:
        """Returns why the page has nothing that a check could fail on, or an empty string."""
        capture, spec = self._page.capture, self._page.spec
        if (cause := self._explain_blank_page()) or capture.things or spec.selector:
            return cause
        if not capture.ignored:
            return advise("The page shows nothing.", Advice.CHECK_SCRIPTS)
        if "visual" in spec.aspects:
            return advise("All that the page shows is ignored.", Advice.IGNORE_LESS)
        return ""

    def _explain_blank_page(self) -> str:
        """An element that the user selected may be all that the page has, and may hold no text."""
        step = self._page.step
        is_expected = self._page.spec.selector and not step.script_errors
        return (
            step.fault.detail if step.fault and step.fault.code == BLANK and not is_expected else ""
        )
