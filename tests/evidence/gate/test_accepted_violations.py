"""Which violations an accepted list excuses."""

import pytest

from evident.evidence.gate.accepted_violations import (
    accept_violations,
    has_only_generated_difference,
    mark_accepted,
)
from evident.evidence.gate.records import AcceptedViolations, Audit, Fingerprint, Violation


def audit(*ids, shape="an empty button"):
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


def new_ones(found, accepted):
    return [each.selector for each in mark_accepted(found, accepted).violations if each.is_blocking]


@pytest.mark.parametrize(
    ("was", "now"),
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
def test_a_generated_id_may_change(was, now):
    assert has_only_generated_difference(was, now)


@pytest.mark.parametrize(
    ("was", "now"),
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
def test_an_id_that_someone_wrote_names_another_element(was, now):
    assert not has_only_generated_difference(was, now)


def test_a_twin_of_an_accepted_violation_is_new():
    accepted = accept_violations(audit(":r1:"))
    assert new_ones(audit(":r5:"), accepted) == []
    assert new_ones(audit(":r0:", ":r1:"), accepted) == [":r0:"]
    assert new_ones(audit(":r5:", ":r6:"), accepted) == [":r6:"]
    assert new_ones(audit(":r5:", shape="one in the footer"), accepted) == [":r5:"]


def test_a_list_of_bare_keys_still_accepts_its_violations():
    assert new_ones(audit("buy", "sell"), AcceptedViolations(("button-name buy",))) == ["sell"]
