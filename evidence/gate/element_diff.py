"""Pairs the elements of two captures, and says in words how each one changed."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from evident.evidence.capture.step import Box
from evident.evidence.gate.records import ChangeKind, FieldValue, GateElement
from evident.evidence.gate.varying_words import tokenize_without_numbers
from evident.evidence.text.normalize import clip

ROUNDING_ERROR = 1  # A move by a fraction of a pixel may round either way.
_COLOUR = re.compile(r"\b(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^()]{1,80}\)")
_FIGURE = re.compile(r"\d[\d.,]{0,20}")
_LONGEST_QUOTED_WHOLE = 60


class ElementPair(NamedTuple):
    """One element in two captures. A side is None if the element was added or removed."""

    before: GateElement | None
    after: GateElement | None

    @property
    def element(self) -> GateElement:
        """The element as it was last seen."""
        element = self.after or self.before
        assert element
        return element

    @property
    def vertical_move(self) -> int:
        """How far the element moved down. It is 0 for one that was added or removed."""
        return self.after.box.y - self.before.box.y if self.before and self.after else 0

    @property
    def has_text_change(self) -> bool:
        """Tells whether the element was added, removed or given another text."""
        return not (self.before and self.after and self.before.text == self.after.text)

    @property
    def changed_styles(self) -> list[str]:
        """The names of the styles that both sides record, with different values."""
        old, new = (element.looks if element else {} for element in self)
        return [name for name in new if old.get(name, new[name]) != new[name]]

    @property
    def boxes(self) -> list[Box]:
        return [element.box for element in self if element]


class ElementChange(NamedTuple):
    pair: ElementPair
    box: Box  # It covers both the element's old position and its new one.
    description: str
    kind: ChangeKind
    verb: str
    detail: str = ""  # With the verb, it says what happened without naming the element.

    @property
    def is_geometry_only(self) -> bool:
        """Tells whether the element only moved or changed its size."""
        return self.kind == "layout"


def pair_elements(
    before: Sequence[GateElement], after: Sequence[GateElement]
) -> Iterator[ElementPair]:
    """Pairs the written texts in reading order, then the generated ones, and then the rest."""
    for is_generated in (False, True):
        old, new = (
            [each for each in elements if each.is_textual and each.is_generated == is_generated]
            for elements in (before, after)
        )
        yield from _pair_texts(old, new)
    old, new = ([each for each in elements if not each.is_textual] for elements in (before, after))
    for part in _align(old, new, lambda each: (each.text, _make_structure_key(each))):
        yield from map(ElementPair._make, zip_longest(*part))


def split_reordered(pairs: Sequence[ElementPair]) -> tuple[list[ElementPair], list[ElementPair]]:
    """Returns the pairs in two lists, of which the second has the texts that only changed order."""
    changed = [pair for pair in pairs if pair.has_text_change and pair.element.is_textual]
    removed = Counter(pair.before.text for pair in changed if pair.before)
    added = Counter(pair.after.text for pair in changed if pair.after)
    reordered = [
        pair for pair in changed if all(removed[e.text] == added[e.text] for e in pair if e)
    ]
    reordered_ids = set(map(id, reordered))
    return [pair for pair in pairs if id(pair) not in reordered_ids], reordered


def find_change(pair: ElementPair, offset: tuple[int, int] = (0, 0)) -> ElementChange | None:
    """Returns the most important change to the element, or None if it is unchanged.

    `offset` is how far everything around the element has moved. Moving with it is no change.
    """
    before, after = pair
    if not (before and after):
        element, verb = pair.element, "was added" if after else "was removed"
        kind: ChangeKind = "words" if element.is_textual else "content"
        return ElementChange(pair, element.box, f"{name_element(element)} {verb}", kind, verb)
    box = join_positions(pair, offset)
    if before.text != after.text:
        words = _describe_text_change(before.text, after.text)
        has_new_figure = _FIGURE.findall(before.text) != _FIGURE.findall(after.text)
        return ElementChange(
            pair, box, words, "amount" if has_new_figure else "words", "changed", words
        )
    if (
        before.value
        and after.value
        and (words := _describe_value_change(before.value, after.value, after))
    ):
        return ElementChange(pair, box, words, "words", "changed", words)

    def build_change(kind: ChangeKind, verb: str, words: str, detail: str = "") -> ElementChange:
        return ElementChange(pair, box, f"{name_element(pair.element)} {words}", kind, verb, detail)

    if changed_styles := pair.changed_styles:
        styles = " and ".join(
            f"{name} from {_format_style(before.looks[name])} to {_format_style(after.looks[name])}"
            for name in changed_styles[:2]
        )
        kind = "content" if changed_styles == ["file"] else "style"
        return build_change(kind, "changed", f"changed its {styles}", styles)
    old, new = before.box, after.box
    if max(abs(new.width - old.width), abs(new.height - old.height)) > ROUNDING_ERROR:
        sizes = f"from {old.width} × {old.height} to {new.width} × {new.height} px"
        return build_change("layout", "changed size", f"went {sizes}", sizes)
    right, down = new.x - old.x - offset[0], new.y - old.y - offset[1]
    if right or abs(down) > (ROUNDING_ERROR if offset[1] else 0):
        move = f"moved {describe_move(right, down)}"
        return build_change("layout", move, move)
    return None


def name_element(element: GateElement) -> str:
    """Names the element by its kind and text, or by what is in it or near it."""
    noun = "" if element.kind == "text" else f"the {element.kind} "
    if element.text:
        return f"{noun}“{clip(element.text, 40)}”"
    return element.name or noun + _shorten_selector(element.selector)


def describe_move(right: int, down: int) -> str:
    """Returns words such as “3 px left and 8 px down”."""
    moves = ((right, "right", "left"), (down, "down", "up"))
    return " and ".join(
        f"{abs(distance)} px {positive if distance > 0 else negative}"
        for distance, positive, negative in moves
        if distance
    )


def join_positions(pair: ElementPair, offset: tuple[int, int] = (0, 0)) -> Box:
    """Returns the box around the element's new position and its old one, moved by `offset`."""
    assert pair.before and pair.after
    old = pair.before.box
    return pair.after.box.joined(Box(old.x + offset[0], old.y + offset[1], old.width, old.height))


def _pair_texts(
    before: Sequence[GateElement], after: Sequence[GateElement]
) -> Iterator[ElementPair]:
    for old, new in _align(before, after, lambda each: (each.text, each.kind)):
        if [each.text for each in old] == [each.text for each in new]:
            yield from map(ElementPair._make, zip_longest(old, new))
            continue
        # A line whose numbers have changed is still the same line, whatever was added beside it.
        for part in _align(old, new, lambda each: tokenize_without_numbers(each.text)):
            yield from map(ElementPair._make, zip_longest(*part))


def _align(
    before: Sequence[GateElement],
    after: Sequence[GateElement],
    key: Callable[[GateElement], Hashable],
) -> Iterator[tuple[Sequence[GateElement], Sequence[GateElement]]]:
    """Cuts both lists into corresponding slices, whose keys either all match or all differ."""
    old_keys, new_keys = [*map(key, before)], [*map(key, after)]
    matcher = SequenceMatcher(None, old_keys, new_keys, autojunk=len(before) > 2000)
    return ((before[a:b], after[c:d]) for _, a, b, c, d in matcher.get_opcodes())


def _describe_value_change(before: FieldValue, after: FieldValue, element: GateElement) -> str:
    if (before.digest, before.is_password) == (after.digest, after.is_password):
        return ""
    field = f"the field “{clip(after.label, 40)}”" if after.label else name_element(element)
    if before.text == "" or after.text == "":
        return f"{field} was {'emptied' if after.text == '' else 'filled'}"
    if before.text is None or after.text is None:
        return f"{field} holds another value"
    return f"in {field}, {_describe_text_change(before.text, after.text)}"


def _describe_text_change(before: str, after: str) -> str:
    """Quotes both texts. Long ones are cut to the words that differ, with one more on each side."""
    if max(len(before), len(after)) > _LONGEST_QUOTED_WHOLE:
        old, new = before.split(), after.split()
        start = _find_first_difference(old, new)
        end = _find_first_difference(old[start:][::-1], new[start:][::-1])
        before, after = (
            " ".join(words[max(0, start - 1) : len(words) - end + 1]) for words in (old, new)
        )
    return f"“{clip(before, 100)}” became “{clip(after, 100)}”"


def _find_first_difference(old: Sequence[str], new: Sequence[str]) -> int:
    return next((index for index, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)


def _make_structure_key(element: GateElement) -> str:
    """Identifies an element that has no text, whatever its position among its siblings."""
    return f"{element.kind} {_shorten_selector(element.selector).partition(':')[0]}"


def _shorten_selector(selector: str) -> str:
    return " > ".join(selector.split(" > ")[-2:])


def _format_style(value: str) -> str:
    """Shortens a CSS value, and writes its colours in hexadecimal."""
    return clip(_COLOUR.sub(lambda found: _convert_to_hex(found[0]), value), 40)


@lru_cache(maxsize=1024)
def _convert_to_hex(css: str) -> str:
    from coloraide import Color  # It is slow to import, and few gates need it.

    if not (found := Color.match(css)):
        return css
    return found.color.convert("srgb").to_string(hex=True) if found.color.alpha() else "transparent"
