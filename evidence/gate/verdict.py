"""The gate's verdict and its reasons, and whether two pictures may be compared at all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evident.evidence.gate.records import Audit, BaselineState, Capture, Difference, GateVerdict
from evident.evidence.text.normalize import clip, count

_MOST_SAID = 5


class Sight(NamedTuple):
    """How the comparison of pixels went."""

    state: BaselineState | None
    difference: Difference = Difference()
    doubts: Sequence[str] = ()
    notes: Sequence[str] = ()
    wants_approval: bool = False  # there is no baseline that it could be compared with
    unchanged_note: str = "The page looks the same as its baseline."


def incomparabilities(was: Capture, now: Capture) -> Iterator[str]:
    old, new = was.conditions, now.conditions
    if old.browser != new.browser:
        yield f"The baseline was taken with {old.browser}, and this with {new.browser}."
    if old.fonts != new.fonts:
        yield "The baseline was taken on a machine with other fonts."
    if old.viewport != new.viewport:
        sizes = [
            f"{v.width}x{v.height}" if v else "another size" for v in (old.viewport, new.viewport)
        ]
        yield f"The baseline was taken at {sizes[0]}, and this at {sizes[1]}."
    if old.selector != new.selector:
        scopes = [
            f"“{clip(s, 60)}”" if s else "the whole page" for s in (old.selector, new.selector)
        ]
        yield f"The baseline is of {scopes[0]}, and this of {scopes[1]}."
    if lost := set(now.unloaded) - set(was.unloaded):
        yield f"The baseline had a {min(lost)}, which could not be loaded this time."


def judged(
    sight: Sight, audit: Audit | None, degraded: Sequence[str]
) -> tuple[GateVerdict, tuple[str, ...]]:
    """What certainly fails outranks what cannot be told."""
    failed = failures(sight.difference, audit)
    doubts = [
        *(f"The capture may lack content: {why}." for why in degraded[:_MOST_SAID]),
        *sight.doubts,
    ]
    notes = [*sight.notes, *_tolerated(sight.difference), *_reservations(audit)]
    if sight.state == "compared" and not sight.difference.regions and not sight.doubts:
        notes.insert(0, sight.unchanged_note)
    verdict: GateVerdict = "FAIL" if failed else "INCONCLUSIVE" if doubts else "PASS"
    return verdict, (*failed, *doubts, *notes)


def failures(difference: Difference, audit: Audit | None) -> list[str]:
    """The first of a gate's reasons, which retell its regions and violations."""
    return [*_changes(difference), *_violations(audit)]


def _changes(difference: Difference) -> Iterator[str]:
    for region in difference.regions[:_MOST_SAID]:
        size = f"{region.width} × {region.height} px"
        yield f"{region.description}, at {region.x}, {region.y} ({size})."
    if more := len(difference.regions[_MOST_SAID:]):
        yield f"{count(more, 'more region has', 'more regions have')} changed."


def _tolerated(difference: Difference) -> Iterator[str]:
    if any(difference.shift):
        across, down = difference.shift
        yield f"The whole picture had shifted by {across}, {down} px, and was aligned."
    if difference.tolerated:
        yield f"{count(difference.tolerated, 'speck')} of change stayed under the tolerance."


def _violations(audit: Audit | None) -> Iterator[str]:
    blocking = [violation for violation in audit.violations if violation.blocks] if audit else []
    firsts = {violation.rule: violation for violation in reversed(blocking)}
    for rule, times in Counter(violation.rule for violation in blocking).items():
        first, others = firsts[rule], f" and {times - 1} more" if times > 1 else ""
        where = f"{clip(first.selector, 120)}{others}"
        yield f"WCAG {', '.join(first.criteria)}, {rule}, at {where}: {first.message.rstrip('.')}."


def _reservations(audit: Audit | None) -> Iterator[str]:
    if audit is None:
        return
    if not any(violation.blocks for violation in audit.violations):
        yield f"No new accessibility violation was found; the score is {audit.score}."
    if accepted := sum(violation.accepted for violation in audit.violations):
        yield f"{count(accepted, 'known violation is', 'known violations are')} accepted."
    if advisory := sum(v.advisory and not v.accepted for v in audit.violations):
        findings = count(advisory, "advisory finding does", "advisory findings do")
        yield f"{findings} not fail the gate."
    if audit.unverified:
        places = dict.fromkeys(
            f"{d.rule} at {clip(d.selector, 80)}" if d.selector else clip(d.reason, 80)
            for d in audit.unverified
        )
        some = "; ".join(list(places)[:3]) + ("; and more" if len(places) > 3 else "")
        checks = count(len(audit.unverified), "check")
        yield f"{checks} could not be made, so a person should look: {some}."
