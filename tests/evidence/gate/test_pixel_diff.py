"""Which pixels count as changed, and how they are grouped."""

import numpy as np
import pytest

from evident.evidence.capture.step import Box
from evident.evidence.gate.pixel_diff import find_changed_pixels, group_changed_pixels
from tests.support.gate_records import make_picture

WHITE = make_picture()


def find(before, after, threshold=12, masked=(), repainted=(), align=False):
    return find_changed_pixels(before, after, threshold, masked, repainted, align=align)


def make_square(right=0, down=0):
    return make_picture((np.s_[40 + down : 60 + down, 40 + right : 60 + right], 0))


@pytest.mark.parametrize(("difference", "changed"), [(0, 0), (12, 0), (13, 1)])
@pytest.mark.parametrize("channel", range(3))
def test_a_pixel_changes_when_any_channel_exceeds_the_threshold(channel, difference, changed):
    after = make_picture((np.s_[5, 5, channel], 255 - difference))
    assert find(WHITE, after).mask.sum() == find(after, WHITE).mask.sum() == changed


def test_masked_pixels_never_count():
    mask = find(WHITE, make_square(), masked=[Box(-10, -10, 60, 200)]).mask
    assert group_changed_pixels(mask) == [(Box(50, 40, 10, 20), 200)]


def test_rows_that_only_one_picture_has_are_changed():
    taller = make_picture(size=(130, 100))
    for pictures in ((WHITE, taller), (taller, WHITE)):
        assert group_changed_pixels(find(*pictures).mask) == [(Box(0, 100, 100, 30), 3000)]


def test_every_row_of_a_tall_picture_is_compared():
    before = make_picture(size=(3000, 10))
    assert find(before, make_picture((np.s_[:, 4], 0), size=(3000, 10))).mask.sum() == 3000


@pytest.mark.parametrize("area", [np.s_[10:90, 10:90], np.s_[50, 10:90], np.s_[10:90, 50]])
def test_a_pale_area_or_line_counts_unless_the_threshold_was_raised(area):
    pale = make_picture((area, 250))
    assert find(pale, WHITE).mask[area].all()
    assert not find(pale, WHITE, threshold=13).mask.any()


def test_the_faintest_change_counts_only_where_a_style_has_changed():
    pale = make_picture((np.s_[10:30, 10:30], 254))
    assert not find(WHITE, pale).mask.any()
    assert find(WHITE, pale, repainted=[Box(0, 0, 50, 50)]).mask.sum() == 400


def test_faint_noise_does_not_count():
    random = np.random.default_rng(0)
    photograph = random.integers(20, 230, (100, 100, 3), dtype=np.uint8)
    noisy = photograph + random.integers(0, 12, photograph.shape, dtype=np.uint8)
    assert not find(photograph, noisy).mask.any()


@pytest.mark.parametrize("shift", [(2, 0), (0, -2), (-1, 1)])
def test_a_shift_of_up_to_two_pixels_is_undone_if_asked(shift):
    aligned = find(make_square(), make_square(*shift), align=True)
    assert (aligned.shift, aligned.mask.any()) == (shift, False)
    assert find(make_square(), make_square(*shift)).mask.any()


def test_a_shift_of_three_pixels_is_still_a_change():
    assert find(make_square(), make_square(3), align=True).mask.any()


def test_a_shift_is_not_undone_if_most_of_the_picture_stayed():
    before, after = make_square(), make_square(2)
    before[5:35, 10:90:5] = after[5:35, 10:90:5] = 0
    changes = find(before, after, align=True)
    assert (changes.shift, changes.mask.sum()) == ((0, 0), 80)


def test_nearby_pixels_form_one_area_and_areas_come_from_the_top_down():
    mask = np.zeros((100, 100), dtype=bool)
    mask[90, 3] = mask[2, 70] = mask[10, 82] = mask[99, 99] = True
    assert group_changed_pixels(mask) == [
        (Box(70, 2, 13, 9), 2),
        (Box(3, 90, 1, 1), 1),
        (Box(99, 99, 1, 1), 1),
    ]


def test_two_columns_that_meet_lower_down_are_one_area():
    mask = np.zeros((100, 100), dtype=bool)
    mask[:80, 0] = mask[:80, 79] = mask[80, :80] = True
    assert group_changed_pixels(mask) == [(Box(0, 0, 80, 81), 240)]
