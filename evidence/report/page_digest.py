"""A run's pages in brief, for a reader who must choose which to read in full."""

from collections.abc import Sequence

from msgspec import Struct

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import short_name
from evident.evidence.text.amounts import prices
from evident.evidence.text.normalize import clip, opening

_EXCERPT = 700
_LINE = 140


class PageDigest(Struct, frozen=True):
    step: int
    page: str
    excerpt: str  # each line is an exact quote


def digest(steps: Sequence[Step]) -> tuple[PageDigest, ...]:
    return tuple(
        PageDigest(number, _named(step), excerpt)
        for number, step in enumerate(steps)
        if not step.fault and news(steps, number) and (excerpt := _excerpt(step))
    )


def news(steps: Sequence[Step], number: int) -> str:
    """A step's text, without what a reader of the earlier steps has already had."""
    step = steps[number]
    if step.change:
        return step.change.shown_text
    return "" if any(earlier.text == step.text for earlier in steps[:number]) else step.text


def _named(step: Step) -> str:
    name = clip(short_name(step.url), 120)
    return f"{name} after “{clip(step.change.control.text, 60)}”" if step.change else name


def _excerpt(step: Step) -> str:
    """Headings and prices, then the page's first prose, in the page's own order."""
    indexes = step.change.shown if step.change else range(len(step.elements))
    own = {i: e for i in indexes if (e := step.elements[i]).is_own}
    priced = {index for index, element in own.items() if prices(element.text[:_LINE])}

    def rank(index: int) -> int:
        element = own[index]
        if element.level == 1 or priced & {index, index + 1}:
            return 0
        if element.level or len(element.text) > 60:
            return 1
        return 3 if element.role == "link" else 2

    lines, room = {}, _EXCERPT
    for index in sorted(own, key=rank):
        line = opening(own[index].text.partition("\n")[0], _LINE)
        if (room := room - len(line) - 1) < 0:
            break
        lines[index] = line
    return "\n".join(line for _, line in sorted(lines.items()))
