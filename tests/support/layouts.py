"""Builds steps with containers and tables from literals, for tests that need a page's layout."""

from msgspec.structs import replace

from evident.evidence.capture.step import Element, TextMark
from tests.support.steps import element, step


def nested(tree, **fields):
    """Returns a step in which each list of the tree is a container."""
    elements, fork = [], 0

    def visit(node, depth):
        nonlocal fork
        if not isinstance(node, list):
            elements.append(replace(element(node), fork=fork))
            return
        for position, child in enumerate(node):
            fork = depth if position else min(fork, depth)
            visit(child, depth + 1)

    visit(tree, 0)
    return step("/", *elements, **fields)


def grid(*rows):
    """Returns cells that only their positions make a table. An empty string is an empty cell."""
    return [
        replace(element(cell), top=40 * number)
        for number, row in enumerate(rows, start=1)
        for cell in row
        if cell
    ]


def struck(text, part=None):
    """Returns an element in which `part`, or else all of the text, is crossed out."""
    return Element(text, marks=(TextMark("struck", part or text),))
