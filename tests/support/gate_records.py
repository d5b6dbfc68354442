"""Builds the gate's captures, pictures and violations from literals."""

import numpy as np

from evident.evidence.capture.step import Box
from evident.evidence.gate.comparison_scope import find_comparison_scope
from evident.evidence.gate.describe_changes import describe_difference
from evident.evidence.gate.records import Capture, GateElement, Violation

PAGE = Box(0, 0, 800, 600)


def make_element(text, y=0, *, kind="text", x=0, width=400, selector=None, **fields):
    """Returns an element that is 20 px tall."""
    return GateElement(kind, text, selector or f"#at-{y}", Box(x, y, width, 20), **fields)


def make_lines(*texts, top=0):
    """Returns one text element for each text, 30 px apart."""
    return [make_element(text, top + 30 * index) for index, text in enumerate(texts)]


def make_capture(*elements, **fields):
    """Returns a capture of PAGE. A string stands for a line of text."""
    things = tuple(
        make_element(each, 30 * index) if isinstance(each, str) else each
        for index, each in enumerate(elements)
    )
    defaults = {"format": 2, "width": 800, "height": 600, "whole_height": 600}
    return Capture(things=things, **defaults | fields)


def make_picture(*rectangles, size=(100, 100), background=255):
    """Returns pixels. Each rectangle is a NumPy slice and its grey level."""
    pixels = np.full((*size, 3), background, dtype=np.uint8)
    for area, grey in rectangles:
        pixels[area] = grey
    return pixels


def make_violation(selector="#note", rule="color-contrast", **fields):
    defaults = {"criteria": ("1.4.3",), "impact": "serious", "message": "It is faint."}
    return Violation(rule=rule, selector=selector, key=f"{rule} {selector}", **defaults | fields)


def compare(before, after, areas=(), shift=(0, 0), tolerance=0.001):
    scope = find_comparison_scope(before, after)
    return describe_difference(before, after, scope, areas, shift, tolerance)


def describe(before, after, areas=(), **options):
    return [region.description for region in compare(before, after, areas, **options).regions]
