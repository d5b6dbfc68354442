"""Which violations an accepted list excuses."""

import pytest

from evident.evidence.gate.accepted_violations import (
    accept_violations,
    describe_approval,
    has_only_generated_difference,
    mark_accepted,
)
from evident.evidence.gate.records import AcceptedViolations, Audit, Fingerprint, Violation
from tests.support.gate_records import make_violation


def make_audit(*ids, shape="an empty button"):
    violations = (
        Violation(
            rule="button-name",
            criteria=("4.1.2",),
            selector=id,
            impact="critical",
            message="It has no name",
            key=f"button-name {id}",
            fingerprint=Fingerprint(shape, (id, "", "")),
        )
        for id in ids
    )
    return Audit(tuple(violations), (), 0)


def list_new(found, accepted):
    return [each.selector for each in mark_accepted(found, accepted).violations if each.is_blocking]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tab-0PyHjy4", "tab-NWXL_yt"),
        (":r1:", ":r2a:"),
        ("«r1»", "«r7»"),
        ("_r_a_", "_r_b_"),
        (":Rabm:", ":Rikm:"),
        ("radix-:r5:-trigger-annual", "radix-:rc:-trigger-annual"),
        ("headlessui-menu-button-3", "headlessui-menu-button-14"),
        ("Card_title__xKqzT", "Card_title__a9B2c"),
        ("mui-48213", "mui-7"),
        ("ember123", "ember456"),
        ("input3f9a", "input77c1"),
        ("field-kxzpqw", "field-mabelo"),
        ("3f2b8c1e-face-4a7b-9c1d-0e5f6a7b8c9d", "9a1b2c3d-bead-4c7b-8c1d-aa5f6a7b8c00"),
        ("", ":r1:"),
    ],
)
def test_a_generated_id_may_change(before, after):
    assert has_only_generated_difference(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("email", "phone"),
        ("email-1", "phone-2"),
        ("email1", "phone1"),
        ("firstName", "lastName"),
        ("btn-save", "btn-quit"),
        ("radix-:r5:-trigger-annual", "radix-:r6:-trigger-monthly"),
        ("", "phone"),
    ],
)
def test_an_id_that_someone_wrote_names_another_element(before, after):
    assert not has_only_generated_difference(before, after)


def test_a_copy_of_an_accepted_violation_is_new():
    accepted = accept_violations(make_audit(":r1:"))
    assert list_new(make_audit(":r5:"), accepted) == []
    assert list_new(make_audit(":r0:", ":r1:"), accepted) == [":r0:"]
    assert list_new(make_audit(":r5:", ":r6:"), accepted) == [":r6:"]
    assert list_new(make_audit(":r5:", shape="one in the footer"), accepted) == [":r5:"]


def test_a_list_of_bare_keys_still_accepts_its_violations():
    assert list_new(make_audit("buy", "sell"), AcceptedViolations(("button-name buy",))) == ["sell"]


def test_an_advisory_finding_is_not_stored_and_new_critical_violations_come_first():
    advisory, old = make_violation("#advisory", advisory=True), make_violation("#old")
    accepted = accept_violations(Audit((advisory, old), (), 0))
    assert accepted.violations == (old.key,)
    later = (old, make_violation("#serious"), make_violation("#critical", impact="critical"))
    marked = mark_accepted(Audit(later, (), 0), accepted).violations
    assert [each.selector for each in marked] == ["#critical", "#serious", "#old"]


@pytest.mark.parametrize(
    ("audit", "has_picture", "effect"),
    [
        (None, True, "makes this run the baseline"),
        (make_audit(), True, "makes this run the baseline and accepts no new violation"),
        (
            make_audit("a"),
            True,
            "makes this run the baseline and accepts 1 new violation (button-name at a), "
            "or none if you add --only visual",
        ),
        (
            make_audit(*"abcdefg"),
            False,
            "accepts 7 new violations (button-name at a, button-name at b, button-name at c, "
            "button-name at d, button-name at e, 2 more of button-name)",
        ),
    ],
)
def test_the_advice_says_what_approving_would_do(audit, has_picture, effect):
    assert (
        describe_approval("approve", audit, None, has_picture=has_picture) == f"`approve` {effect}."
    )
