"""Judges a plan's assertions on literal steps."""

import pytest

from evident.evidence.capture.actions import Assertion
from evident.evidence.capture.assertions import judge_assertions
from evident.evidence.text.phrase_search import find_phrase
from tests.support.steps import step


def is_visible(text, *lines, **fields):
    [result] = judge_assertions([Assertion("visible_text", text)], step("/", *lines, **fields))
    return result.outcome


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["− $24"], False),
        (["Credit: −$24"], False),
        (["CA$24"], False),
        (["$24 CAD"], False),
        (["$240"], False),
        (["Pro - $24"], True),
        (["$19−$24"], True),
        (["−", "$24"], True),
        (["$24", "CAD"], True),
    ],
)
def test_visible_text_and_says_agree_on_what_is_the_same_amount(lines, expected):
    assert is_visible("$24", *lines) is expected
    assert any(find_phrase("$24", lines, same_amount=True)) is expected


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        ("- $24", ["− $24"], True),
        ("− $24", ["− $24"], True),
        ("Pro $24", ["Pro", "$24"], True),
        ("Annu", ["Annual"], True),
        ("annual", ["Annual"], False),
        ("It's  here", ["It’s here"], True),
    ],
)
def test_visible_text_matches_by_case_and_ignores_spacing(text, lines, expected):
    assert is_visible(text, *lines) is expected


def test_text_that_is_missing_from_a_partial_capture_is_unknown():
    assert is_visible("$24", "Pro", text_truncated=True) is None
