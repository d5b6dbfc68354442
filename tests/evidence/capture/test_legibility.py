"""Telling legible words from hidden and struck ones, on drawn pictures."""

import pytest
from PIL import Image, ImageDraw, ImageFilter

from evident.evidence.capture.legibility import WordBox, judge_words

BOXES = [WordBox(10, 10, 40, 20, 16), WordBox(54, 10, 40, 20, 16)]


def states(decorate=lambda pen: None, *, ink="black", blur=0):
    """Two words of upright strokes, with `decorate` drawn over them and over their absence."""
    inked, bare = (Image.new("RGB", (110, 40), "white") for _ in range(2))
    for x in range(12, 92, 6):
        ImageDraw.Draw(inked).rectangle((x, 14, x + 1, 25), ink)
    inked = inked.filter(ImageFilter.GaussianBlur(blur))
    for picture in (inked, bare):
        decorate(ImageDraw.Draw(picture))
    return judge_words(inked, bare, BOXES)


def test_a_word_is_hidden_only_where_it_leaves_no_sharp_mark():
    assert states() == states(ink="#ccc") == ["legible"] * 2
    assert states(ink="#f8f8f8") == states(blur=4) == ["hidden"] * 2
    assert states(lambda pen: pen.rectangle((0, 0, 52, 40), "gold")) == ["hidden", "legible"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ((10, 20, 94, 20), ["struck", "struck"]),
        ((10, 25, 94, 14), ["struck", "struck"]),
        ((10, 20, 50, 20), ["struck", "legible"]),
        ((10, 28, 94, 28), ["legible", "legible"]),
        ((10, 11, 94, 11), ["legible", "legible"]),
    ],
)
def test_only_a_line_through_the_middle_strikes_words_out(line, expected):
    assert states(lambda pen: pen.line(line, "red", 2)) == expected
