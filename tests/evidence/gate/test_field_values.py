"""How much of a field's value is stored."""

import pytest

from evident.evidence.gate.field_values import FilledField, make_storable_value
from evident.evidence.gate.records import FieldValue


@pytest.mark.parametrize(
    ("names", "value", "is_shown"),
    [
        ("Install", "npm i acme@2.1", True),
        ("Total", "$1,290.00", True),
        ("Your API key", "abc", False),
        ("Yours", "9f86d081884c7d65", False),
        ("Contact", "ada@example.com", False),
        ("Number", "4242 4242 4242 4242", False),
        ("Connect", "postgres://ada:opensesame@db/shop", False),
    ],
)
def test_a_read_only_value_is_stored_as_a_hash_if_it_may_be_private(names, value, is_shown):
    stored = make_storable_value(FilledField(names, names, value, is_password=False, is_fixed=True))
    assert stored.digest
    assert stored.text == (value if is_shown else None)


@pytest.mark.parametrize("names", ["newPassword", "card_cvc", "one-time-code"])
def test_a_value_that_could_be_guessed_from_its_hash_is_not_stored(names):
    field = FilledField("Code", names, "1234", is_password=False, is_fixed=True)
    assert make_storable_value(field) == FieldValue("Code", is_password=True)


def test_what_a_visitor_could_type_is_stored_only_as_a_hash():
    field = FilledField("Note", "note", "Dear Ada", is_password=False, is_fixed=False)
    stored = make_storable_value(field)
    assert (len(stored.digest), stored.text) == (8, None)
