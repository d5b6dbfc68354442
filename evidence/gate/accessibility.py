"""From what the probes found to violations, what is unverified, and a score."""

import hashlib
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.records import (
    IMPACT_WEIGHTS,
    Audit,
    Fingerprint,
    Impact,
    Unverified,
    Violation,
)
from evident.evidence.text.normalize import tidy

_CRITERION = re.compile(r"wcag(\d)(\d)(\d+)")
_LARGE_TEXT_RATIO = 3.0


class Rule(NamedTuple):
    criteria: tuple[str, ...]
    impact: Impact = "serious"
    advisory: bool = False


KEYBOARD_RULES = {
    "keyboard-unreachable": Rule(("2.1.1",)),
    "keyboard-trap": Rule(("2.1.2",), "critical"),
    "focus-hidden": Rule(("2.4.3", "2.4.7")),
    "focus-invisible": Rule(("2.4.7",)),
    "focus-covered": Rule(("2.4.11",)),
}
# Our own rules, and those of axe-core that bear on more criteria than it says.
RULES = KEYBOARD_RULES | {
    "keyboard-walk": Rule(("2.1.1", "2.1.2", "2.4.3", "2.4.7", "2.4.11")),
    "aria-hidden-focus": Rule(("4.1.2",)),
    "control-boundary": Rule(("1.4.11",)),
    "placeholder-contrast": Rule(("1.4.3",)),
    "frame-unreachable": Rule(("2.1.1",)),
    "link-purpose": Rule(("2.4.4",), "moderate", advisory=True),
    "empty-heading": Rule(("2.4.6",)),
    "heading-order": Rule(("2.4.6",), advisory=True),
    "label": Rule(("1.3.1", "3.3.2")),
    "select-name": Rule(("1.3.1", "3.3.2")),
}


class Flaw(Struct, frozen=True):
    rule: str
    selector: str
    message: str
    text: str = ""
    what: str = ""  # the element's tag, names and text
    shape: str = ""  # the same without its names, and with its ancestors' tags
    names: tuple[str, ...] = ()
    box: Box | None = None
    tags: tuple[str, ...] = ()
    impact: Impact | None = None
    ratio: float | None = None
    required: float | None = None
    colours: str = ""


class UnmeasuredText(Struct, frozen=True):
    """Text with no one colour behind it."""

    flaw: Flaw
    words: list[Box]
    size: float
    is_large: bool


class AxeResults(Struct, frozen=True):
    violations: list[Flaw]
    doubts: list[Flaw]
    texts: list[UnmeasuredText]
    passed: dict[str, Impact]


class OwnResults(Struct, frozen=True):
    violations: list[Flaw]
    doubts: list[Flaw]
    applied: list[str]


def audit_of(
    by_axe: AxeResults,
    ratios: Sequence[tuple[float, float] | None],
    ours: Sequence[OwnResults],
    contrast: float,
) -> Audit:
    """`ratios` is, for each of the texts, the range of its weakest part, where it was measured."""
    flaws = [*by_axe.violations, *(flaw for own in ours for flaw in own.violations)]
    doubts = [*by_axe.doubts, *(flaw for own in ours for flaw in own.doubts)]
    passed = by_axe.passed | {rule: RULES[rule].impact for own in ours for rule in own.applied}
    for text, measured in zip(by_axe.texts, ratios, strict=True):
        required = _LARGE_TEXT_RATIO if text.is_large else contrast
        if measured is None:
            message = "No pixels of its glyphs could be told from what is behind them"
            doubts.append(replace(text.flaw, message=message))
        elif measured[1] < required:
            flaws.append(_from_pixels(text.flaw, measured[1], required))
        elif measured[0] < required:
            spread = f"{measured[0]:.1f} to {measured[1]:.1f}:1"
            message = f"Its weakest part ranges from {spread}, and needs {required:g}:1"
            doubts.append(replace(text.flaw, message=message))
        else:
            passed["color-contrast"] = "serious"
    distinct = {(flaw.rule, flaw.box, flaw.what): flaw for flaw in reversed(flaws)}
    violations = tuple(map(_violation, reversed(distinct.values())))
    unsettled = (doubt for doubt in doubts if (doubt.rule, doubt.box, doubt.what) not in distinct)
    unverified = tuple(
        Unverified(d.rule, _criteria(d), d.selector, tidy(d.message, 400)) for d in unsettled
    )
    return Audit(violations, unverified, _score(passed, violations, unverified))


def _from_pixels(flaw: Flaw, ratio: float, required: float) -> Flaw:
    ratio = math.floor(ratio * 100) / 100
    shortfall = f"{ratio}:1, and needs {required:g}:1"
    message = f"Measured from pixels, part of {_quoted(flaw)} has {shortfall}"
    return replace(
        flaw, message=message, ratio=ratio, required=required, colours="", impact="serious"
    )


def _violation(flaw: Flaw) -> Violation:
    rule = RULES.get(flaw.rule, Rule(()))
    message = tidy(flaw.message, 400)
    if flaw.colours:
        shortfall = f"{flaw.ratio}:1, and needs {flaw.required:g}:1"
        message = f"{_quoted(flaw)} is {flaw.colours}, which is {shortfall}"
    return Violation(
        rule=flaw.rule,
        criteria=_criteria(flaw),
        selector=flaw.selector,
        impact=flaw.impact or rule.impact,
        message=message,
        ratio=flaw.ratio,
        required=flaw.required,
        key=f"{flaw.rule} {_digest(flaw.what, flaw.colours)}",
        fingerprint=Fingerprint(_digest(flaw.rule, flaw.shape, flaw.colours), flaw.names),
        box=flaw.box,
        advisory=rule.advisory,
    )


def _quoted(flaw: Flaw) -> str:
    """The probe does not report what a field holds."""
    return f"“{tidy(flaw.text, 40)}”" if flaw.text else "the field's text"


def _digest(*parts: str) -> str:
    return hashlib.sha256("|".join(parts).encode()).hexdigest()[:12]


def _criteria(flaw: Flaw) -> tuple[str, ...]:
    tagged = (".".join(found.groups()) for tag in flaw.tags if (found := _CRITERION.fullmatch(tag)))
    return tuple(sorted({*tagged, *RULES.get(flaw.rule, Rule(())).criteria}))


def _score(
    passed: dict[str, Impact], violations: Sequence[Violation], unverified: Sequence[Unverified]
) -> int:
    """The weighted share of the rules that applied and held. One in doubt counts neither way."""
    failed = {violation.rule: violation.impact for violation in violations}
    doubted = {doubt.rule for doubt in unverified}
    held = sum(
        IMPACT_WEIGHTS[i]
        for rule, i in passed.items()
        if rule not in failed and rule not in doubted
    )
    return 100 * held // max(1, held + sum(IMPACT_WEIGHTS[impact] for impact in failed.values()))
