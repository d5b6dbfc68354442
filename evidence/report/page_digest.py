"""Short excerpts of a run's pages, from which an agent chooses the pages to read in full."""

from collections.abc import Sequence

from msgspec import Struct

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import short_name
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import clip, clip_at_word

_LONGEST_EXCERPT = 700
_LONGEST_LINE = 140


class PageDigest(Struct, frozen=True):
    step: int
    page: str
    excerpt: str  # Each line is an exact quote.


def digest(steps: Sequence[Step]) -> tuple[PageDigest, ...]:
    """Returns an excerpt of each step that showed new text."""
    return tuple(
        PageDigest(number, _name_step(step), excerpt)
        for number, step in enumerate(steps)
        if not step.fault and find_new_text(steps, number) and (excerpt := _make_excerpt(step))
    )


def find_new_text(steps: Sequence[Step], number: int) -> str:
    """Returns a step's text, without the text that the earlier steps already showed."""
    step = steps[number]
    if step.change:
        return step.change.shown_text
    return "" if any(earlier.text == step.text for earlier in steps[:number]) else step.text


def _name_step(step: Step) -> str:
    name = clip(short_name(step.url), 120)
    return f"{name} after “{clip(step.change.control.text, 60)}”" if step.change else name


def _make_excerpt(step: Step) -> str:
    """Picks headings and prices first and then prose, and lists them in the page's order."""
    indexes = step.change.shown if step.change else range(len(step.elements))
    own = {i: e for i in indexes if (e := step.elements[i]).is_own}
    priced = {index for index, element in own.items() if find_prices(element.text[:_LONGEST_LINE])}

    def rank(index: int) -> int:
        element = own[index]
        if element.level == 1 or priced & {index, index + 1}:
            return 0
        if element.level or len(element.text) > 60:
            return 1
        return 3 if element.role == "link" else 2

    lines, room = {}, _LONGEST_EXCERPT
    for index in sorted(own, key=rank):
        line = clip_at_word(own[index].text.partition("\n")[0], _LONGEST_LINE)
        if (room := room - len(line) - 1) < 0:
            break
        lines[index] = line
    return "\n".join(line for _, line in sorted(lines.items()))
