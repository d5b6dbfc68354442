"""What became of each thing on a page between two captures, in words."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import NamedTuple

from evident.evidence.capture.step import Box
from evident.evidence.gate.records import FieldValue, Thing
from evident.evidence.gate.varying_words import without_numbers
from evident.evidence.text.normalize import clip

_RGB = re.compile(r"rgb\((\d+), (\d+), (\d+)\)")
_WOBBLE = 1  # a move by a fraction of a pixel rounds either way
_LONGEST_SAID = 60


class Pair(NamedTuple):
    was: Thing | None
    now: Thing | None

    @property
    def thing(self) -> Thing:
        thing = self.now or self.was
        assert thing
        return thing

    @property
    def drop(self) -> int | None:
        return self.now.box.y - self.was.box.y if self.was and self.now else None

    @property
    def rewrites(self) -> bool:
        return not (self.was and self.now and self.was.text == self.now.text)

    @property
    def restyled(self) -> list[str]:
        """The names of the looks that both have, and that differ."""
        old, new = (thing.looks if thing else {} for thing in self)
        return [name for name in new if old.get(name, new[name]) != new[name]]

    @property
    def boxes(self) -> list[Box]:
        return [thing.box for thing in self if thing]


class Edit(NamedTuple):
    pair: Pair
    box: Box
    description: str
    is_only_a_move: bool = False


class Push(NamedTuple):
    """Everything from some point on has moved by the same distance."""

    top: int
    distance: int
    causes: Sequence[Edit]


def paired(before: Sequence[Thing], after: Sequence[Thing]) -> Iterator[Pair]:
    """Pairs the written texts in reading order, then the generated ones, and then the rest."""
    for is_generated in (False, True):
        was, now = (
            [t for t in things if t.is_worded and t.is_generated == is_generated]
            for things in (before, after)
        )
        yield from _paired_texts(was, now)
    was, now = ([t for t in things if not t.is_worded] for things in (before, after))
    for part in _matched(was, now, lambda t: (t.text, _outline(t))):
        yield from map(Pair._make, zip_longest(*part))


def _paired_texts(was: Sequence[Thing], now: Sequence[Thing]) -> Iterator[Pair]:
    for old, new in _matched(was, now, lambda t: (t.text, t.kind)):
        # A line whose figures have changed is still that line, whatever was added beside it.
        is_same = [t.text for t in old] == [t.text for t in new]
        parts = [(old, new)] if is_same else _matched(old, new, lambda t: without_numbers(t.text))
        for part in parts:
            yield from map(Pair._make, zip_longest(*part))


def split_reordered(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Sets apart the pairs whose words have only gone to, or come from, another place."""
    changed = [pair for pair in pairs if pair.rewrites and pair.thing.is_worded]
    gone = Counter(pair.was.text for pair in changed if pair.was)
    come = Counter(pair.now.text for pair in changed if pair.now)
    reordered = [p for p in changed if all(gone[t.text] == come[t.text] for t in p if t)]
    taken = set(map(id, reordered))
    return [pair for pair in pairs if id(pair) not in taken], reordered


def pushes(pairs: Sequence[Pair], growth: int) -> list[Push]:
    """`growth` is how much taller the page has become."""
    worded = [
        p for p in pairs if p.thing.is_worded and not (p.thing.clipped or p.thing.is_generated)
    ]
    kept = [(at, pair) for at, pair in enumerate(worded) if not pair.rewrites]
    runs = _runs(kept)
    found, distance, last = [], 0, -1
    for run in runs:
        (start, first), drop = run[0], run[0][1].drop or 0
        # One thing that moves by itself has been moved, and not pushed.
        is_the_rest = run is runs[-1] and (
            len(run) > 1 or abs(drop - growth) <= _WOBBLE or start > last + 1
        )
        if abs(drop - distance) > _WOBBLE and (
            is_the_rest or (len(run) > 2 and _never_returns(runs, run, distance))
        ):
            causes = [
                edit for pair in worded[last + 1 : start] if (edit := edit_of(pair, (0, distance)))
            ]
            top = min(box.y for box in (*(cause.box for cause in causes), _swept(first)))
            found.append(Push(max(0, top), drop - distance, causes))
            distance = drop
        last = run[-1][0]
    return found


def edit_of(pair: Pair, carried: tuple[int, int]) -> Edit | None:
    """`carried` is how far it would have moved with everything around it."""
    was, now = pair
    if not (was and now):
        return Edit(
            pair, pair.thing.box, f"{named(pair.thing)} was {'added' if now else 'removed'}"
        )
    swept = _swept(pair, carried)
    if was.text != now.text:
        return Edit(pair, swept, _rewording(was.text, now.text))
    if was.value and now.value and (revalued := _revaluing(was.value, now.value, now)):
        return Edit(pair, swept, revalued)
    if restyled := pair.restyled:
        told = (
            f"{name} from {_plain(was.looks[name])} to {_plain(now.looks[name])}"
            for name in restyled[:2]
        )
        return Edit(pair, swept, f"{named(now)} changed its {' and '.join(told)}")
    if max(abs(now.box.width - was.box.width), abs(now.box.height - was.box.height)) > _WOBBLE:
        sizes = (f"{box.width} × {box.height}" for box in (was.box, now.box))
        return Edit(
            pair, swept, f"{named(now)} went from {' to '.join(sizes)} px", is_only_a_move=True
        )
    across, down = now.box.x - was.box.x - carried[0], now.box.y - was.box.y - carried[1]
    if across or abs(down) > (_WOBBLE if carried[1] else 0):
        return Edit(pair, swept, f"{named(now)} moved {way(across, down)}", is_only_a_move=True)
    return None


def named(thing: Thing) -> str:
    noun = "" if thing.kind == "text" else f"the {thing.kind} "
    return f"{noun}“{clip(thing.text, 40)}”" if thing.text else f"{noun}{_short(thing.selector)}"


def way(across: int, down: int) -> str:
    moves = ((across, "right", "left"), (down, "down", "up"))
    return " and ".join(
        f"{abs(by)} px {more if by > 0 else less}" for by, more, less in moves if by
    )


def _matched(
    was: Sequence[Thing], now: Sequence[Thing], key: Callable[[Thing], Hashable]
) -> Iterator[tuple[Sequence[Thing], Sequence[Thing]]]:
    matcher = SequenceMatcher(None, [*map(key, was)], [*map(key, now)], autojunk=len(was) > 2000)
    return ((was[a:b], now[c:d]) for _, a, b, c, d in matcher.get_opcodes())


def _revaluing(was: FieldValue, now: FieldValue, thing: Thing) -> str:
    if (was.digest, was.is_password) == (now.digest, now.is_password):
        return ""
    field = f"the field “{clip(now.label, 40)}”" if now.label else named(thing)
    if was.text == "" or now.text == "":
        return f"{field} was {'emptied' if now.text == '' else 'filled'}"
    if was.text is None or now.text is None:
        return f"{field} holds another value"
    return f"in {field}, {_rewording(was.text, now.text)}"


def _runs(kept: Sequence[tuple[int, Pair]]) -> list[list[tuple[int, Pair]]]:
    """Neighbours that moved alike."""
    runs: list[list[tuple[int, Pair]]] = []
    for drop, alike in groupby(kept, key=lambda each: each[1].drop or 0):
        if runs and abs(drop - (runs[-1][0][1].drop or 0)) <= _WOBBLE:
            runs[-1] += alike
        else:
            runs.append(list(alike))
    return runs


def _never_returns(
    runs: list[list[tuple[int, Pair]]], run: list[tuple[int, Pair]], distance: int
) -> bool:
    """A pinned footer or a side column may stay behind; most of what follows does not."""
    later = runs[runs.index(run) :]
    stayed = sum(len(each) for each in later if abs((each[0][1].drop or 0) - distance) <= _WOBBLE)
    return 2 * stayed < sum(map(len, later))


def _swept(pair: Pair, carried: tuple[int, int] = (0, 0)) -> Box:
    assert pair.was and pair.now
    was = pair.was.box
    return pair.now.box.joined(Box(was.x + carried[0], was.y + carried[1], was.width, was.height))


def _rewording(was: str, now: str) -> str:
    if max(len(was), len(now)) > _LONGEST_SAID:  # only the words that differ, with one on each side
        old, new = was.split(), now.split()
        start = next((at for at, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1]), 0)
        ends = enumerate(zip_longest(old[start:][::-1], new[start:][::-1]))
        end = next((at for at, pair in ends if pair[0] != pair[1]), 0)
        was, now = (" ".join(w[max(0, start - 1) : len(w) - end + 1]) for w in (old, new))
    return f"“{clip(was, 100)}” became “{clip(now, 100)}”"


def _outline(thing: Thing) -> str:
    return f"{thing.kind} {_short(thing.selector).partition(':')[0]}"


def _short(selector: str) -> str:
    return " > ".join(selector.split(" > ")[-2:])


def _plain(value: str) -> str:
    return clip(_RGB.sub(lambda c: "#" + bytes(map(int, c.groups())).hex(), value), 40)
