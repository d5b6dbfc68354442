"""The contrast that is measured from pictures with and without a text."""

import numpy as np
import pytest

from evident.evidence.capture.step import Box
from evident.evidence.gate.text_contrast import measure_contrast
from tests.support.gate_records import make_picture

WORD = Box(0, 0, 40, 20)
FIRST_LETTER, SECOND_LETTER = np.s_[4:16, 4:16], np.s_[4:16, 24:36]


def measure(*letters, background=255, word=WORD):
    without_text = make_picture(background=background)
    return measure_contrast(without_text, make_picture(*letters, background=background), [word], 20)


@pytest.mark.parametrize(
    ("text", "background", "ratio"), [(0, 255, 21), (255, 0, 21), (0x76, 255, 4.54)]
)
def test_the_ratio_is_the_one_that_wcag_defines(text, background, ratio):
    measured = measure((FIRST_LETTER, text), (SECOND_LETTER, text), background=background)
    assert measured == pytest.approx((ratio, ratio), abs=0.01)


def test_the_weakest_letter_decides():
    measured = measure((FIRST_LETTER, 0), (SECOND_LETTER, 0x99))
    assert measured == pytest.approx((2.85, 2.85), abs=0.01)


def test_the_blended_edge_of_a_letter_does_not_count():
    letter = (np.s_[4:10, 4:10], 200), (np.s_[5:9, 5:9], 0)
    assert measure(*letter, word=Box(0, 0, 20, 20)) == pytest.approx((21, 21))


def test_a_letter_that_left_no_mark_might_have_no_contrast():
    assert measure((FIRST_LETTER, 0)) == pytest.approx((1, 21))


def test_text_that_is_unseen_too_thin_or_outside_the_picture_is_not_measured():
    assert measure() is None
    assert measure((np.s_[4:16, 4:6], 0)) is None
    assert measure((FIRST_LETTER, 0), word=Box(200, 0, 40, 20)) is None
