"""Where a quote is in its element's picture."""

from msgspec.structs import replace

from evident.evidence.capture.step import Box, Element, Word
from evident.evidence.findings.highlights import find_highlight_boxes


def test_a_highlight_is_a_box_for_each_line_of_the_quoted_words():
    words = (
        Word(3, 0, 0, 30, 10),
        Word(5, 35, 0, 50, 10),
        Word(3, 90, 0, 30, 10),
        Word(4, 0, 12, 40, 10),
    )
    element = Element("Pro costs $29 flat", image=0, box=Box(0, 0, 120, 22), words=words)
    assert find_highlight_boxes(element, "costs $29 flat") == (
        Box(35, 0, 85, 10),
        Box(0, 12, 40, 10),
    )
    assert find_highlight_boxes(replace(element, words=words[:2]), "Pro") == (element.box,)
