"""Decides the gate's verdict and writes its reasons."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.gate.health.describe_health import (
    describe_problems,
    describe_weight,
    summarize_health,
)
from evident.evidence.gate.health.records import Health
from evident.evidence.gate.records import (
    Audit,
    BaselineState,
    Capture,
    CaptureConditions,
    Difference,
    Gate,
    GateVerdict,
    NewlyLoaded,
)
from evident.evidence.text.normalize import clip, count

_MOST_LISTED = 5
_NEWLY_LOADED: dict[NewlyLoaded, str] = {
    "frames": "loads frames",
    "cookies": "keeps cookies",
    "first_input": "starts the scripts that wait for input",
    "counters": "lets counters finish",
    "concealed_text": "waits for a page that hides itself",
    "published_files": "serves a folder's files at their published addresses",
}


class VisualCheck(NamedTuple):
    """The result of comparing a page with its baseline."""

    state: BaselineState | None  # It is None if no visual check was asked for.
    difference: Difference = Difference()
    doubts: Sequence[str] = ()  # Each of these prevents a pass.
    notes: Sequence[str] = ()  # These do not affect the verdict.
    needs_approval: bool = False  # There is no baseline that the page could be compared with.
    unchanged_note: str = "The page looks the same as its baseline."

    @property
    def changed(self) -> Difference:
        """The difference that fails the gate. That of two incomparable captures is only listed."""
        return self.difference if self.state == "compared" else Difference()


def explain_incomparability(before: Capture, after: Capture) -> Iterator[str]:
    """Yields each reason why the two pictures cannot be compared, if there is any."""
    old, new = before.conditions, after.conditions
    if old.browser != new.browser:
        yield f"The baseline was taken with {old.browser}, and this picture with {new.browser}."
    yield from _compare_fonts(old, new)
    if old.viewport != new.viewport:
        sizes = [v.label if v else "another size" for v in (old.viewport, new.viewport)]
        yield f"The baseline was taken at {sizes[0]}, and this picture at {sizes[1]}."
    if old.selector != new.selector:
        scopes = [
            f"“{clip(s, 60)}”" if s else "the whole page" for s in (old.selector, new.selector)
        ]
        yield f"The baseline shows {scopes[0]}, and this picture shows {scopes[1]}."
    if old.preferences != new.preferences:
        named = [" and ".join(each.preferences) or "the defaults" for each in (old, new)]
        yield f"The baseline was taken with {named[0]}, and this picture with {named[1]}."
    if lost := set(after.unloaded) - set(before.unloaded):
        yield f"The baseline had a {min(lost)}, which could not be loaded this time."


def _compare_fonts(old: CaptureConditions, new: CaptureConditions) -> Iterator[str]:
    """Format 1 did not record the page's fonts, so all of the machine's count for it."""
    if old.used_fonts is None or new.used_fonts is None:
        yield from ["The baseline was taken on a machine with other fonts."] * (
            old.fonts != new.fonts
        )
    elif other := [
        f for f, width in new.used_fonts.items() if old.used_fonts.get(f, width) != width
    ]:
        yield f"The baseline was taken on a machine with other fonts for “{clip(other[0], 80)}”."


def explain_older_baseline(before: Capture, after: Capture, difference: Difference) -> str:
    """Returns why a difference may come from Evident and not from the site, or an empty string."""
    if before.format != 1:
        return ""
    old, new = (
        (*(each.box for each in before.things), *before.ignored),
        after.frames + after.ignored,
    )
    # A frame's pixels are not compared, so it matters only if it has set its own height.
    is_resized = not {(b.width, b.height) for b in new} <= {(b.width, b.height) for b in old}
    causes = [_NEWLY_LOADED[each] for each in after.newly_loaded if each != "frames" or is_resized]
    if not (causes and difference.regions):
        return ""
    return (
        f"{difference.regions[0].description}. Evident now {' and '.join(causes)}, and did not "
        "when the baseline was stored, so the site may not have changed."
    )


def decide_verdict(gate: Gate, visual: VisualCheck) -> Gate:
    """Returns the gate with its verdict and its reasons: the failures, the doubts and the notes.

    A failure gives FAIL even if something else is in doubt.
    """
    budget = gate.spec.budget
    over, within = (
        describe_weight(gate.weight, gate.weight_before, budget) if gate.weight else ([], [])
    )
    failures = [*describe_failures(visual.changed, gate.audit, gate.health), *over]
    doubts = [
        *(f"The capture may lack content: {cause}." for cause in gate.degraded[:_MOST_LISTED]),
        *visual.doubts,
    ]
    if visual.state != "compared":
        doubts += _describe_regions(visual.difference)
    notes = [*within, *visual.notes, *_describe_tolerated(visual.difference)]
    notes += [*summarize_health(gate.health), *_summarize_audit(gate.audit)]
    if visual.state == "compared" and not visual.difference.regions and not visual.doubts:
        notes.insert(0, visual.unchanged_note)
    verdict: GateVerdict = "FAIL" if failures else "INCONCLUSIVE" if doubts else "PASS"
    return replace(gate, verdict=verdict, reasons=(*failures, *doubts, *notes))


def describe_failures(
    difference: Difference, audit: Audit | None, health: Health | None
) -> list[str]:
    """Describes the new problems, the changed regions and the new violations."""
    return [
        *describe_problems(health),
        *_describe_regions(difference),
        *_describe_violations(audit),
    ]


def _describe_regions(difference: Difference) -> Iterator[str]:
    for region in difference.regions[:_MOST_LISTED]:
        size = f"{region.width} × {region.height} px"
        yield f"{region.description}, at {region.x}, {region.y} ({size})."
    if more := len(difference.regions[_MOST_LISTED:]):
        yield f"{count(more, 'more region has', 'more regions have')} changed."


def _describe_tolerated(difference: Difference) -> Iterator[str]:
    if any(difference.shift):
        right, down = difference.shift
        yield f"The whole picture had shifted by {right}, {down} px, and was aligned."
    if difference.tolerated:
        yield f"{count(difference.tolerated, 'small change')} stayed under the tolerance."


def _describe_violations(audit: Audit | None) -> Iterator[str]:
    """Yields one sentence for each broken rule, which names its first violation."""
    blocking = audit.blocking if audit else []
    first_by_rule = {violation.rule: violation for violation in reversed(blocking)}
    for rule, total in Counter(violation.rule for violation in blocking).items():
        first, others = first_by_rule[rule], f" and {total - 1} more" if total > 1 else ""
        where = f"{clip(first.selector, 120)}{others}"
        yield f"WCAG {', '.join(first.criteria)}, {rule}, at {where}: {first.message.rstrip('.')}."


def _summarize_audit(audit: Audit | None) -> Iterator[str]:
    """Yields the notes on whatever in the audit does not fail the gate."""
    if audit is None:
        return
    if not audit.blocking:
        yield f"No new accessibility violation was found; the score is {audit.score}."
    if accepted := sum(violation.accepted for violation in audit.violations):
        yield f"{count(accepted, 'known violation is', 'known violations are')} accepted."
    if advisory := sum(v.advisory and not v.accepted for v in audit.violations):
        findings = count(advisory, "advisory finding does", "advisory findings do")
        yield f"{findings} not fail the gate."
    if audit.unverified:
        labels = dict.fromkeys(
            f"{each.rule} at {clip(each.selector, 80)}" if each.selector else clip(each.reason, 80)
            for each in audit.unverified
        )
        listed = "; ".join(list(labels)[:3]) + ("; and more" if len(labels) > 3 else "")
        checks = count(len(audit.unverified), "check")
        yield f"{checks} could not be made, so a person should look: {listed}."
