"""One gate on a page that is open: picture it, audit it, and set it beside its baseline."""

import hashlib
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio
from msgspec.structs import replace

from actors.browser.messages import Examine, Examined
from actors.renderer.messages import Compare, Compared
from actors.store.layout import BASELINES
from actors.store.messages import LoadBaseline, SaveBaseline, SaveGate, Shelved
from daemon.flights import Flight
from daemon.settings import Settings
from daemon.workflows.journey import Journey
from evidence.gate.acceptance import mark_accepted
from evidence.gate.records import Baseline, Capture, Conditions, Difference, Gate, Region, Spec
from evidence.gate.verdict import Sight, incomparabilities, judged
from evidence.run import now
from evidence.step import Box, Step
from evidence.text import count

Pictured = tuple[Capture, bytes]
_APART_SECONDS = 1.05  # so that a clock on the page has ticked between two shots
_ABOUT_FRAMES = (
    "Frames are never loaded. To judge the rest of the page, name the frame in `ignore`."
)


def shelf_of(settings: Settings, home: Path) -> str:
    return settings.baselines_dir or str(home / BASELINES)


def baseline_of(name: str, url: str, capture: Capture, picture: bytes) -> Baseline:
    digest = hashlib.sha256(picture).hexdigest()
    return Baseline(name=name, url=url, saved_at=now(), sha256=digest, capture=capture)


async def compared(
    flight: Flight, settings: Settings, before: Pictured, after: Pictured
) -> Compared:
    old, new = ([(t.text, t.looks) for t in capture.things] for capture, _ in (before, after))
    if before[1] == after[1] and old == new:
        return Compared(Difference(), b"")
    request = Compare(
        *before,
        *after,
        threshold=settings.threshold,
        tolerance=settings.tolerance,
        align=settings.align,
    )
    return await flight.actors.renderer.ask(request)


async def keep(flight: Flight, gate: Gate, pictures: dict[str, bytes]) -> Gate:
    taken = {role: picture for role, picture in pictures.items() if picture}
    request = SaveGate(flight.plan.run_id, len(flight.gates), gate, taken)
    flight.gates.append(await flight.actors.store.ask(request))
    return flight.gates[-1]


class Keeper:
    def __init__(
        self,
        journey: Journey,
        settings: Settings,
        root: str,
        spec: Spec,
        again: Callable[[], Awaitable[bool]],
    ) -> None:
        """`again` loads the page afresh into the same state, and says whether it could."""
        self._journey = journey
        self._flight = journey.flight
        self._settings = settings
        self._root = root
        self._spec = spec
        self._again = again
        self._advice = f"`evident baselines approve {spec.name}` makes this run the baseline."
        self._pictures: dict[str, bytes] = {}
        self._capture = Capture(width=0, height=0, whole_height=0)
        self._pictured_at = 0.0

    async def gate(self, step: Step) -> Gate:
        spec, self._pictured_at = self._spec, anyio.current_time()
        seen = await self._examine(a11y="a11y" in spec.aspects)
        self._capture, self._pictures["actual"] = seen.capture, seen.picture
        degraded = [
            why for why in step.degraded if seen.capture.has_frames or not why.startswith("frame")
        ]
        shelved = await self._shelved()
        sight = Sight(None)
        if "visual" in spec.aspects:
            sight = await self._look(shelved, step.url, is_whole=not degraded)
            earlier = shelved.baseline.capture.unstable if shelved.baseline else ()
            notes = _disclosures(self._capture, earlier, step.masked_fields)
            sight = sight._replace(notes=[*sight.notes, *notes])
        if emptiness := self._emptiness():
            sight = sight._replace(doubts=[emptiness, *sight.doubts])
        if any(why.startswith("frame") for why in degraded):
            sight = sight._replace(notes=[_ABOUT_FRAMES, *sight.notes])
        audit = seen.audit and mark_accepted(seen.audit, shelved.accepted)
        verdict, reasons = judged(sight, audit, degraded)
        gate = Gate(
            spec=spec,
            url=step.url,
            verdict=verdict,
            baseline_state=sight.state,
            reasons=reasons,
            difference=sight.difference,
            audit=audit,
            capture=self._capture,
            degraded=tuple(degraded),
        )
        return await keep(self._flight, gate, self._pictures)

    def _emptiness(self) -> str:
        """An app that crashed leaves a blank page, on which no check can fail."""
        if self._capture.things or self._spec.selector:
            return ""
        if not self._capture.ignored:
            return "The page shows nothing; check that its scripts load and run."
        if "visual" in self._spec.aspects:
            return "All that the page shows is ignored; name less in `ignore`."
        return ""

    async def _look(self, shelved: Shelved, url: str, *, is_whole: bool) -> Sight:
        if shelved.damage:
            return Sight("incomparable", doubts=[f"{shelved.damage} Restore it, or approve a run."])
        if not (baseline := shelved.baseline):
            return await self._first_look(url, is_whole=is_whole)
        if shelved.picture != self._pictures["actual"]:
            self._pictures["baseline"] = shelved.picture
        if not is_whole:
            return Sight("incomparable")
        if doubts := list(incomparabilities(baseline.capture, self._capture)):
            return Sight("incomparable", doubts=[*doubts, self._advice])
        found = await self._beside(baseline.capture, shelved.picture)
        if found.difference.regions:
            if doubt := await self._find_what_is_unstable():
                return Sight("incomparable", doubts=[doubt])
            if self._capture.unstable:
                found = await self._beside(baseline.capture, shelved.picture)
        self._capture = replace(
            self._capture, unstable=self._capture.unstable or baseline.capture.unstable
        )
        self._pictures["difference"] = found.picture
        notes = [self._advice] if found.difference.regions else []
        return Sight("compared", found.difference, notes=notes)

    async def _first_look(self, url: str, *, is_whole: bool) -> Sight:
        name = self._spec.name
        if not is_whole or self._emptiness():
            return Sight("missing", notes=["No baseline was stored from it."])
        if doubt := await self._find_what_is_unstable():
            return Sight("missing", doubts=[doubt, "No baseline was stored."])
        if self._settings.require_baseline:
            return Sight(
                "missing",
                doubts=[
                    f"There is no baseline “{name}” for this platform, and one is required. "
                    f"{self._advice}"
                ],
            )
        picture = self._pictures["actual"]
        request = SaveBaseline(
            self._root, name, baseline_of(name, url, self._capture, picture), picture
        )
        if await self._flight.actors.store.ask(request):
            return Sight(
                "created",
                notes=[
                    f"There was no baseline “{name}”, so this run was stored as it. Nothing was "
                    "compared."
                ],
            )
        # Another gate has just stored one.
        return await self._look(await self._shelved(), url, is_whole=True)

    async def _shelved(self) -> Shelved:
        return await self._flight.actors.store.ask(LoadBaseline(self._root, self._spec.name))

    async def _find_what_is_unstable(self) -> str:
        """By a second load of the page. Returns why it is too unstable to judge, if it is."""
        await anyio.sleep_until(self._pictured_at + _APART_SECONDS)
        if not await self._again():
            return "The page did not load a second time."
        second = await self._examine(a11y=False)
        regions = (await self._beside(second.capture, second.picture)).difference.regions
        first = self._capture
        if 2 * sum(region.width * region.height for region in regions) > first.width * first.height:
            return (
                f"Most of the page differs between two loads of it: {regions[0].description}. "
                "Name that part in `ignore`, or gate one element."
            )
        self._capture = replace(first, unstable=_with_their_things(regions, first))
        return ""

    async def _beside(self, capture: Capture, picture: bytes) -> Compared:
        return await compared(
            self._flight,
            self._settings,
            (capture, picture),
            (self._capture, self._pictures["actual"]),
        )

    async def _examine(self, *, a11y: bool) -> Examined:
        spec, flight = self._spec, self._flight
        wanted = Examine(
            run_id=flight.plan.run_id,
            selector=spec.selector,
            ignore=spec.ignore,
            visual="visual" in spec.aspects,
            a11y=a11y,
            contrast=self._settings.contrast_aa,
            most_text=self._settings.max_text_nodes,
        )
        seen = await self._journey.examine(wanted)
        assert flight.isolation
        browser = f"Chromium {flight.isolation.browser.partition('.')[0]}"
        conditions = Conditions(browser, seen.fonts, flight.plan.viewport, spec.selector)
        return replace(seen, capture=replace(seen.capture, conditions=conditions))


def _with_their_things(regions: tuple[Region, ...], capture: Capture) -> tuple[Box, ...]:
    """All of each thing that changed, as a clock's minutes will follow its seconds."""
    selectors = {selector for region in regions for selector in region.elements}
    things = [t.box for t in capture.things if t.selector in selectors and t.kind != "box"]
    loose = (r.box for r in regions if not any(r.box.within(box) == r.box for box in things))
    return tuple(dict.fromkeys([*things, *loose]))


def _disclosures(capture: Capture, earlier: tuple[Box, ...], masked_fields: int) -> list[str]:
    """`earlier` is what was unstable in the baseline, which is not compared either."""
    boxes = list(dict.fromkeys([*capture.unstable, *earlier]))
    unstable = "; ".join(f"{b.x}, {b.y} ({b.width} × {b.height} px)" for b in boxes[:3])
    several = count(len(boxes), "region is", "regions are")
    is_cut = capture.whole_height > capture.height
    is_out_of_view = any(t.clipped or not 0 <= t.box.x < capture.width for t in capture.things)
    has_fields = not capture.conditions.selector or any(t.kind == "field" for t in capture.things)
    said = {
        f"{several} unstable between two shots, and not compared: {unstable}.": boxes,
        f"{count(len(capture.ignored), 'region was', 'regions were')} ignored.": capture.ignored,
        f"Below {capture.height:,} px only the words and their styles were compared.": is_cut,
        "Of what is scrolled out of view, only words and styles were compared.": is_out_of_view,
        "What filled fields hold is masked, and was not compared.": masked_fields and has_fields,
        "The page is so long that only its first words were compared.": capture.text_truncated,
        f"It was drawn without: {'; '.join(capture.unloaded[:3])}.": capture.unloaded,
    }
    return [sentence for sentence, applies in said.items() if applies]
