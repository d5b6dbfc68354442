"""What the gate says about the parts of a page that it did not compare."""

import pytest

from evident.evidence.capture.step import Box
from evident.evidence.gate.exclusion_notes import describe_exclusions, is_too_long
from evident.evidence.gate.records import FieldValue, VaryingWords
from tests.support.gate_records import PAGE, make_capture, make_element


def capture_field(**fields):
    return make_capture(make_element("", kind="field", value=FieldValue("Code", **fields)))


@pytest.mark.parametrize(
    ("capture", "words"),
    [
        (make_capture(make_element("7 teams", varying=(VaryingWords(0, 1, True),))), ": “7”."),
        (make_capture(unstable=(Box(1, 2, 30, 40),)), "there: 1, 2 (30 × 40 px)."),
        (make_capture(ignored=(PAGE, PAGE)), "2 regions were ignored."),
        (make_capture(whole_height=900), "Below 600 px only the words and styles"),
        (make_capture(make_element("Terms", clipped=True)), "scrolled out of view"),
        (make_capture(make_element("Terms", x=800)), "scrolled out of view"),
        (capture_field(is_password=True), "Passwords are never stored"),
        (make_capture(text_truncated=True), "compared by pixels alone"),
        (make_capture(unloaded=("font from cdn.test",)), "drawn without: font from cdn.test."),
    ],
)
def test_each_exclusion_gets_one_note(capture, words):
    [note] = describe_exclusions(capture, None)
    assert words in note


def test_only_an_older_baseline_is_said_to_lack_the_values_of_fields():
    filled = capture_field(digest="9f86d081")
    assert describe_exclusions(filled, make_capture()) == []
    [note] = describe_exclusions(filled, make_capture(format=1))
    assert note.startswith("This baseline holds no values of fields")


def test_a_page_that_is_neither_read_nor_pictured_whole_is_too_long():
    assert is_too_long(make_capture(text_truncated=True, whole_height=20_000))
    assert not is_too_long(make_capture(text_truncated=True))
