"""Steps written as literals, for testing rules with no browser."""

from evident.evidence.capture.gaps import Gap
from evident.evidence.capture.step import Element, Head, Link, Step

_FRAME = Gap("frame", "https://pay.example/", "origin_not_granted")
UNLOADED_FRAME = {"gaps": (_FRAME,), "degraded": (_FRAME.summary,)}


def element(text):
    """ "# Title" is a heading, by the number of its marks."""
    if isinstance(text, Element):
        return text
    level = len(text) - len(text.lstrip("#"))
    return Element(text[level:].strip(), role="heading" if level else "text", level=level)


def step(path, *lines, title=None, links=(), head=(), origin="https://shop.example", **fields):
    """A page with nothing wrong, unless it is given something."""
    elements = tuple(map(element, lines))
    title = f"{elements[0].text} | Shop" if title is None else title
    declared = {
        "description": f"What is at {path}",
        "main_headings": sum(e.level == 1 for e in elements),
        **dict(head),
    }
    return Step(
        **{"action": "open", "requested_url": origin + path, "http_status": 200, **fields},
        url=origin + path,
        title=title,
        text="\n".join(e.text for e in elements),
        elements=elements,
        links=tuple(k if isinstance(k, Link) else Link(origin + k[1], k[0]) for k in links),
        head=Head(**declared),
    )
