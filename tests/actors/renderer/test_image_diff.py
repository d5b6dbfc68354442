"""Comparing two picture files, and converting a user's image for that."""

import io

import numpy as np
import pytest
from PIL import Image

from evident.actors.renderer.image_diff import compare_pictures, convert_to_png
from evident.actors.renderer.messages import Compare
from evident.evidence.capture.step import Box
from evident.evidence.errors import Unavailable
from tests.support.gate_records import make_capture, make_picture


def encode(image, format="png", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def compare_squares(shift, *, align=True, **fields):
    """Compares pictures of a black square, which has moved to the right in the second."""
    capture = make_capture(width=100, height=100, whole_height=100, **fields)
    before, after = (
        encode(Image.fromarray(make_picture((np.s_[40:60, x : x + 20], 0))))
        for x in (40, 40 + shift)
    )
    return compare_pictures(Compare(capture, before, capture, after, 12, 0.001, align))


def test_changed_pixels_are_drawn_in_colour_on_a_faded_page():
    comparison = compare_squares(20)
    assert [region.box for region in comparison.difference.regions] == [Box(40, 40, 40, 20)]
    picture = Image.open(io.BytesIO(comparison.picture))
    assert (picture.getpixel((45, 50)), picture.getpixel((5, 5))) == ((226, 24, 84), (255,) * 3)


def test_a_small_shift_is_no_change_unless_alignment_is_off():
    aligned = compare_squares(2)
    assert (aligned.difference.shift, aligned.picture) == ((2, 0), b"")
    assert compare_squares(2, align=False).difference.regions


@pytest.mark.parametrize("field", ["ignored", "unstable"])
def test_ignored_and_unstable_pixels_are_not_compared(field):
    assert compare_squares(20, **{field: (Box(40, 40, 40, 20),)}).difference.regions == ()


def test_a_transparent_image_is_put_on_white():
    png, *size = convert_to_png(encode(Image.new("RGBA", (3, 2))))
    assert (Image.open(io.BytesIO(png)).getpixel((0, 0)), size) == ((255, 255, 255), [3, 2])


def test_a_rotated_photograph_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6  # This orientation is a quarter turn.
    assert convert_to_png(encode(Image.new("RGB", (3, 2)), "jpeg", exif=exif))[1:] == (2, 3)


def test_a_file_that_is_no_image_is_refused():
    with pytest.raises(Unavailable, match="not an image"):
        convert_to_png(b"some notes")
