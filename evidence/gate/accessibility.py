"""Turns the accessibility probes' results into violations, unverified checks and a score."""

import hashlib
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from evident.evidence.capture.step import Box
from evident.evidence.gate.records import (
    IMPACT_WEIGHTS,
    Audit,
    Fingerprint,
    Impact,
    UnverifiedCheck,
    Violation,
)
from evident.evidence.text.normalize import tidy

_CRITERION = re.compile(r"wcag(\d)(\d)(\d+)")
_LARGE_TEXT_RATIO = 3.0


class _RuleInfo(NamedTuple):
    criteria: tuple[str, ...]
    impact: Impact = "serious"
    advisory: bool = False


KEYBOARD_RULES = {
    "keyboard-unreachable": _RuleInfo(("2.1.1",)),
    "keyboard-trap": _RuleInfo(("2.1.2",), "critical"),
    "focus-hidden": _RuleInfo(("2.4.3", "2.4.7")),
    "focus-invisible": _RuleInfo(("2.4.7",)),
    "focus-covered": _RuleInfo(("2.4.11",)),
}
# These are Evident's own rules, and the rules of axe-core that cover more criteria than it lists.
_RULES = KEYBOARD_RULES | {
    "keyboard-walk": _RuleInfo(("2.1.1", "2.1.2", "2.4.3", "2.4.7", "2.4.11")),
    "aria-hidden-focus": _RuleInfo(("4.1.2",)),
    "object-alt": _RuleInfo(("1.1.1",)),
    "control-boundary": _RuleInfo(("1.4.11",)),
    "placeholder-contrast": _RuleInfo(("1.4.3",)),
    "frame-unreachable": _RuleInfo(("2.1.1",)),
    "link-purpose": _RuleInfo(("2.4.4",), "moderate", advisory=True),
    "empty-heading": _RuleInfo(("2.4.6",)),
    "heading-order": _RuleInfo(("2.4.6",), advisory=True),
    # axe-core calls these three experimental, and they guess at what the author meant.
    "p-as-heading": _RuleInfo((), advisory=True),
    "table-fake-caption": _RuleInfo((), advisory=True),
    "td-has-header": _RuleInfo((), advisory=True),
    "label": _RuleInfo(("1.3.1", "3.3.2")),
    "select-name": _RuleInfo(("1.3.1", "3.3.2")),
}


class ProbedIssue(Struct, frozen=True):
    """A possible violation, as a probe reports it."""

    rule: str
    selector: str
    message: str
    text: str = ""
    what: str = ""  # The element's tag, names and text.
    shape: str = ""  # The same as `what`, without the names and with the ancestors' tags.
    names: tuple[str, ...] = ()
    box: Box | None = None
    inner_box: Box | None = None  # Its box within a frame. `box` is then the frame's.
    tags: tuple[str, ...] = ()
    impact: Impact | None = None
    ratio: float | None = None
    required: float | None = None
    colours: str = ""

    @property
    def identity(self) -> object:
        """Two rules that find the same defect in the same element give one issue."""
        return self.rule, self.box, self.inner_box, self.what


class UnmeasuredText(Struct, frozen=True):
    """Text whose contrast must be measured from pixels, as its background is not one colour."""

    issue: ProbedIssue = field(name="flaw")
    words: list[Box]
    size: float
    is_large: bool


class AxeResults(Struct, frozen=True):
    violations: list[ProbedIssue]
    doubts: list[ProbedIssue]
    texts: list[UnmeasuredText]
    passed: dict[str, Impact]


class OwnRuleResults(Struct, frozen=True):
    """The results of rules that Evident adds to those of axe-core."""

    violations: list[ProbedIssue]
    doubts: list[ProbedIssue]
    applied: list[str]  # The rules that had something to check.


def build_audit(
    axe_results: AxeResults,
    ratios: Sequence[tuple[float, float] | None],
    own_results: Sequence[OwnRuleResults],
    required_ratio: float,
) -> Audit:
    """Merges the results of axe-core, of Evident's own rules and of measuring pixels.

    `ratios` has an entry for each of `axe_results.texts`. It is the range of contrast in the text's
    weakest part, or None if that could not be measured.
    """
    issues = [*axe_results.violations, *(issue for own in own_results for issue in own.violations)]
    doubts = [*axe_results.doubts, *(issue for own in own_results for issue in own.doubts)]
    passed = axe_results.passed | {
        rule: _RULES[rule].impact for own in own_results for rule in own.applied
    }
    for text, measured in zip(axe_results.texts, ratios, strict=True):
        required = _LARGE_TEXT_RATIO if text.is_large else required_ratio
        if measured is None:
            message = "The text could not be told apart from its background in the picture"
            doubts.append(replace(text.issue, message=message))
        elif measured[1] < required:
            issues.append(_add_measured_ratio(text.issue, measured[1], required))
        elif measured[0] < required:
            spread = f"{measured[0]:.1f} to {measured[1]:.1f}:1"
            message = f"The text's lowest contrast ranges from {spread}, and needs {required:g}:1"
            doubts.append(replace(text.issue, message=message))
        else:
            passed["color-contrast"] = "serious"
    distinct = {issue.identity: issue for issue in reversed(issues)}
    violations = tuple(map(_build_violation, reversed(distinct.values())))
    undecided = (doubt for doubt in doubts if doubt.identity not in distinct)
    unverified = tuple(
        UnverifiedCheck(doubt.rule, _list_criteria(doubt), doubt.selector, tidy(doubt.message, 400))
        for doubt in undecided
    )
    return Audit(violations, unverified, _compute_score(passed, violations, unverified))


def _add_measured_ratio(issue: ProbedIssue, ratio: float, required: float) -> ProbedIssue:
    ratio = math.floor(ratio * 100) / 100
    shortfall = f"{ratio}:1, and needs {required:g}:1"
    message = f"Measured from pixels, part of {_quote_text(issue)} has {shortfall}"
    return replace(
        issue, message=message, ratio=ratio, required=required, colours="", impact="serious"
    )


def _build_violation(issue: ProbedIssue) -> Violation:
    rule = _RULES.get(issue.rule, _RuleInfo(()))
    message = tidy(issue.message, 400)
    if issue.colours:
        shortfall = f"{issue.ratio}:1, and needs {issue.required:g}:1"
        message = f"{_quote_text(issue)} is {issue.colours}, which is {shortfall}"
    return Violation(
        rule=issue.rule,
        criteria=_list_criteria(issue),
        selector=issue.selector,
        impact=issue.impact or rule.impact,
        message=message,
        ratio=issue.ratio,
        required=issue.required,
        key=f"{issue.rule} {_hash_parts(issue.what, issue.colours)}",
        fingerprint=Fingerprint(_hash_parts(issue.rule, issue.shape, issue.colours), issue.names),
        box=issue.box,
        advisory=rule.advisory,
    )


def _quote_text(issue: ProbedIssue) -> str:
    """Quotes the element's text. The probe never reports what a field holds."""
    return f"“{tidy(issue.text, 40)}”" if issue.text else "the field's text"


def _hash_parts(*parts: str) -> str:
    return hashlib.sha256("|".join(parts).encode()).hexdigest()[:12]


def _list_criteria(issue: ProbedIssue) -> tuple[str, ...]:
    tagged = (
        ".".join(found.groups()) for tag in issue.tags if (found := _CRITERION.fullmatch(tag))
    )
    return tuple(sorted({*tagged, *_RULES.get(issue.rule, _RuleInfo(())).criteria}))


def _compute_score(
    passed: dict[str, Impact],
    violations: Sequence[Violation],
    unverified: Sequence[UnverifiedCheck],
) -> int:
    """Returns the percentage of the applicable rules that passed, weighted by impact.

    A rule with an unverified check counts neither as passed nor as failed.
    """
    failed = {violation.rule: violation.impact for violation in violations}
    doubted = {doubt.rule for doubt in unverified}
    passed_weight = sum(
        IMPACT_WEIGHTS[impact]
        for rule, impact in passed.items()
        if rule not in failed and rule not in doubted
    )
    failed_weight = sum(IMPACT_WEIGHTS[impact] for impact in failed.values())
    return 100 * passed_weight // max(1, passed_weight + failed_weight)
