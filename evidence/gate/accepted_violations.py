"""Decides which violations of a page are the ones that a user has accepted.

Each accepted entry excuses one violation, so a second element with the same defect is new. A
violation is recognised by its key. Frameworks generate ids and names afresh in each build, which
changes the key, so it is also recognised by its fingerprint if only a generated name differs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.gate.health.records import Health
from evident.evidence.gate.records import (
    IMPACT_WEIGHTS,
    AcceptedViolations,
    Audit,
    Fingerprint,
    Violation,
)
from evident.evidence.text.normalize import clip, count

_SEPARATORS = re.compile(r"[\s#._-]+")
_REACT_ID = re.compile(r":[rR]\w+:|«[rR]\w+»|_[rR]_[a-zA-Z0-9]+_")
_CAMEL_CASE = re.compile(r"(?:[A-Za-z][a-z]+)(?:[A-Z][a-z]{2,})*|[A-Z]{3,}")
_UNPRONOUNCEABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]{3,}$|q[^u]", re.IGNORECASE)
_MOST_LISTED = 5


def accept_violations(audit: Audit) -> AcceptedViolations:
    """Returns what approving this audit stores. Advisory findings never fail, and are left out."""
    violations = sorted((v for v in audit.violations if not v.advisory), key=lambda v: v.key)
    return AcceptedViolations(
        tuple(v.key for v in violations),
        {v.key: v.fingerprint for v in violations if v.fingerprint},
    )


def mark_accepted(audit: Audit, accepted: AcceptedViolations) -> Audit:
    """Marks the accepted violations, and sorts the most urgent first."""
    unused = Counter(accepted.violations)
    keys_by_shape = defaultdict(list)
    for key, fingerprint in accepted.fingerprints.items():
        keys_by_shape[fingerprint.shape].append(key)

    def accept_if_listed(violation: Violation, keys: Sequence[str]) -> Violation:
        if (key := next((key for key in keys if unused[key]), None)) is None:
            return violation
        unused[key] -= 1
        return replace(violation, accepted=True)

    def find_renamed_keys(violation: Violation) -> list[str]:
        if violation.accepted or not (current := violation.fingerprint):
            return []
        keys = (key for key in keys_by_shape[current.shape] if unused[key])
        return [key for key in keys if _is_regenerated(accepted.fingerprints[key], current)]

    # Exact matches go first, so that a new copy cannot take the entry of an unchanged element.
    exact = [accept_if_listed(replace(v, accepted=False), [v.key]) for v in audit.violations]
    marked = [accept_if_listed(violation, find_renamed_keys(violation)) for violation in exact]
    marked.sort(
        key=lambda violation: (not violation.is_blocking, -IMPACT_WEIGHTS[violation.impact])
    )
    return replace(audit, violations=tuple(marked))


def mark_known_in_base(audit: Audit, base: Audit) -> Audit:
    """Marks the violations that the base has too, even where the element's words have changed."""

    def locate(violation: Violation) -> tuple[str, str, float | None]:
        return violation.rule, violation.selector, violation.ratio

    marked = mark_accepted(audit, accept_violations(base)).violations
    matched = {violation.key for violation in marked if violation.accepted}
    edited = {locate(violation) for violation in base.violations if violation.key not in matched}
    known = (v for v in marked if v.accepted or (v.is_blocking and locate(v) in edited))
    return mark_accepted(audit, AcceptedViolations(tuple(violation.key for violation in known)))


def describe_newly_accepted(violations: Sequence[Violation]) -> str:
    """Names the first few violations, and counts the others by rule."""
    listed = [f"{v.rule} at {clip(v.selector, 80)}" for v in violations[:_MOST_LISTED]]
    others = Counter(v.rule for v in violations[_MOST_LISTED:])
    listed += [f"{number} more of {rule}" for rule, number in others.items()]
    return f"{count(len(violations), 'new violation')} ({', '.join(listed)})"


def describe_approval(
    command: str, audit: Audit | None, health: Health | None, *, has_picture: bool
) -> str:
    """Says what the approving command would do to the baseline."""
    effects = ["makes this run the baseline"] if has_picture else []
    new = [describe_newly_accepted(audit.blocking)] if audit and audit.blocking else []
    new += [count(len(health.blocking), "new problem")] if health and health.blocking else []
    if new or audit:
        effects.append(f"accepts {' and '.join(new) or 'no new violation'}")
    choice = ", or none if you add --only visual" if new and has_picture else ""
    return f"`{command}` {' and '.join(effects)}{choice}."


def has_only_generated_difference(before: str, after: str) -> bool:
    """Tells whether two ids differ only in a part that a framework generated.

    That is true of “tab-0PyHjy4” and “tab-NWXL_yt”, and false of “email-1” and “phone-1”.
    """
    old, new = (
        set(_SEPARATORS.split(_REACT_ID.sub("-0-", name))) - {""} for name in (before, after)
    )
    has_generated_part = old == new or not all(map(_is_word, old ^ new))
    old_words, new_words = _find_long_words(old), _find_long_words(new)
    return has_generated_part and not (old_words - new_words and new_words - old_words)


def _find_long_words(parts: set[str]) -> set[str]:
    """Returns the parts that a person probably wrote.

    A word made only of the letters a to f is left out, because it may be part of a hash.
    """
    without_digits = (part.rstrip("0123456789") for part in parts)
    return {
        word for word in without_digits if len(word) > 3 and _is_word(word) and word.strip("abcdef")
    }


def _is_regenerated(before: Fingerprint, after: Fingerprint) -> bool:
    return all(map(has_only_generated_difference, before.names, after.names))


def _is_word(part: str) -> bool:
    return bool(_CAMEL_CASE.fullmatch(part)) and not _UNPRONOUNCEABLE.search(part)
