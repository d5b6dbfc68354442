"""What a model is shown of a run: each passage once, by its index, and the most relevant first.

It is JSON, so that no text of a page can pass for structure or for an instruction of ours.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.capture.step import Element, Step
from evident.evidence.capture.urls import page_key, parse, short_name, web_url
from evident.evidence.llm.calls import tokens_of
from evident.evidence.search.query import Objective
from evident.evidence.search.scoring import Passages, term_weights
from evident.evidence.text.amounts import measures, prices
from evident.evidence.text.normalize import clip, opening, tidy

ElementRef = tuple[int, int]  # a step, and an element of it
PromptRow = tuple[int, str] | tuple[int, str, str]
_LONGEST_PASSAGE = 1200
_LONGEST_JSON_LD = 1500
_MASTHEAD = 100
_FIRST_SCREEN = 800
_AROUND = {-3: 0.5, -2: 0.6, -1: 0.75, 1: 0.75, 2: 0.6, 3: 0.5}
_EFFECTS = {
    "changed": "the page changed",
    "no_change": "no visible text changed",
    "already_active": "it was already on",
}


class Shown(Struct, frozen=True, omit_defaults=True):
    step: int
    page: str
    how: str
    title: str = ""
    declared: dict[str, str] = {}
    caveats: tuple[str, ...] = ()
    elements: tuple[PromptRow, ...] = ()
    no_longer_shown: tuple[str, ...] = ()
    elements_left_out: int = 0


class PromptPages(NamedTuple):
    steps: tuple[Shown, ...]
    passages: int  # distinct ones in the run
    left_out: dict[str, int]  # by page
    worth: dict[ElementRef, float]


def dossier(
    steps: Sequence[Step],
    numbers: Iterable[int],
    questions: Sequence[str],
    room: int,
    pinned: Iterable[ElementRef] = (),
) -> PromptPages:
    """The steps with these `numbers`, in `room` tokens. `pinned` elements go in first."""
    fresh = _fresh(steps, set(numbers))
    worth = _worth(steps, fresh, questions, set(pinned))
    frames = {number: _frame(steps, number, declared=True) for number in fresh}
    if tokens_of(list(frames.values())) > room / 3:
        frames = {number: _frame(steps, number, declared=False) for number in fresh}
    # Room for what an empty frame does not spell out: its two other keys.
    room -= tokens_of(list(frames.values())) + 14 * len(frames)
    rows: dict[ElementRef, PromptRow] = {}
    targets = {number: _targets(steps[number]) for number in fresh}
    for place in sorted(worth, key=lambda place: -worth[place]):
        row = _row(steps[place[0]].elements[place[1]], place[1], targets[place[0]][place[1]])
        if (cost := tokens_of(row) + 1) <= room:
            rows[place], room = row, room - cost
    shown, left_out = [], Counter[str]()
    for number, frame in frames.items():
        kept = tuple(rows[number, i] for i in fresh[number] if (number, i) in rows)
        left_out[frame.page] += (missing := len(fresh[number]) - len(kept))
        shown.append(replace(frame, elements=kept, elements_left_out=missing))
    return PromptPages(tuple(shown), len(worth), dict(+left_out), worth)


def _fresh(steps: Sequence[Step], wanted: set[int]) -> dict[int, list[int]]:
    """For each step, the elements that no earlier one had. A mere way back is left out."""
    seen: set[tuple[str, str]] = set()
    fresh = {}
    for number, step in enumerate(steps):
        page = page_key(step.url)
        keys = [(_site_wide(e) or page, e.text) for e in step.elements]
        new = {index for index, key in enumerate(keys) if key not in seen}
        if number in wanted and (new or step.action != "return_to"):
            fresh[number] = [] if step.fault else sorted(new.union(_changed(step)))
        seen.update(() if step.fault else keys)
    return fresh


def _site_wide(element: Element) -> str:
    """The part of the site's frame that it is in, if it is in one."""
    if not element.is_own:
        return element.landmark
    is_masthead = 0 < element.top < _MASTHEAD and not element.level
    return f"masthead {element.selector}" if is_masthead else ""


def _changed(step: Step) -> Iterator[int]:
    """A bare "$24" needs the line that names its plan."""
    for index in step.change.shown if step.change else ():
        yield index
        if index and len(step.elements[index].text) < 40 and prices(step.elements[index].text):
            yield index - 1


def _worth(
    steps: Sequence[Step],
    fresh: Mapping[int, list[int]],
    questions: Sequence[str],
    pinned: set[ElementRef],
) -> dict[ElementRef, float]:
    worth = {
        (number, index): _plain_worth(steps[number], index, turn)
        for number, indexes in fresh.items()
        for turn, index in enumerate(indexes)
    }
    relevance = dict.fromkeys(pinned, 2.0)
    for question in questions:
        for place, score in _scores(steps, [n for n in fresh if fresh[n]], question):
            relevance[place] = max(score, relevance.get(place, 0))
    lent: dict[ElementRef, float] = {}
    for (number, index), score in relevance.items():
        heads = dict.fromkeys(steps[number].elements[index].headers, 1.0)
        for near, share in ({index + way: s for way, s in _AROUND.items()} | heads).items():
            lent[number, near] = max(score * share, lent.get((number, near), 0))
    return {
        place: plain + 2 * max(relevance.get(place, 0), lent.get(place, 0))
        for place, plain in worth.items()
    }


def _scores(
    steps: Sequence[Step], numbers: Sequence[int], text: str
) -> Iterator[tuple[ElementRef, float]]:
    objective = Objective(text, steps[0].head.language)
    pages = {number: Passages.of_step(objective, steps[number]) for number in numbers}
    weights = term_weights(objective, list(pages.values()))
    for number, passages in pages.items():
        yield from (((number, index), s) for index, s in passages.scores(weights).items())


def _plain_worth(step: Step, index: int, turn: int) -> float:
    """Whatever the question. It falls along a page, so that a long one starves no other."""
    element = step.elements[index]
    start = element.text[:_LONGEST_PASSAGE]
    amounts = 0.9 if prices(start) else 0.3 if measures(start) else 0
    standing = (
        0.8 * bool(step.change)
        + 0.5 * (element.top < _FIRST_SCREEN and element.is_own)
        + (0.6 / element.level if element.level > 0 else 0)
        - 0.3 * (not element.is_own or element.role == "code")
    )
    return amounts + standing + 1 / (1 + turn / 60)


def _frame(steps: Sequence[Step], number: int, *, declared: bool) -> Shown:
    step = steps[number]
    page = clip(short_name(step.url), 120)
    if step.fault:
        return Shown(number, page, "failed", caveats=(clip(step.fault.detail, 200),))
    is_first = all(page_key(earlier.url) != page_key(step.url) for earlier in steps[:number])
    partial = ["only part of the text was captured"] * step.text_truncated
    return Shown(
        number,
        page,
        _how(steps, number),
        clip(step.title, 200) if is_first else "",
        _declared(step) if is_first and declared else {},
        tuple(clip(f"may lack content: {why}", 120) for why in (*partial, *step.degraded[:2]))
        if is_first
        else (),
        no_longer_shown=_gone(steps[number - 1], step) if step.change and declared else (),
    )


def _how(steps: Sequence[Step], number: int) -> str:
    step = steps[number]
    if change := step.change:
        label = clip(change.control.text, 100)
        state = {True: ", which is now on", False: ", which stayed off", None: ""}[change.after]
        return f"used the {change.control.kind} “{label}”{state}: {_EFFECTS[change.outcome]}"
    if step.action == "follow_href":
        links = (k.text for k in steps[number - 1].links if k.href == step.requested_url and k.text)
        return f"followed the link “{clip(next(links, ''), 60)}”"
    return {"open": "opened by its address", "return_to": "came back"}.get(step.action, "scrolled")


def _declared(step: Step) -> dict[str, str]:
    head = step.head
    said = {
        "description": opening(head.description, 400),
        "canonical": opening(head.canonical, 200),
        "robots": opening(head.robots, 100),
        "json_ld": tidy("\n".join(head.json_ld), _LONGEST_JSON_LD),
    }
    return {name: text for name, text in said.items() if text}


def _gone(before: Step, after: Step) -> tuple[str, ...]:
    still = {element.text for element in after.elements}
    return tuple(clip(e.text, 60) for e in before.elements if e.text not in still)[:8]


def _targets(step: Step) -> defaultdict[int, list[str]]:
    """Where each element's links lead."""
    targets: defaultdict[int, list[str]] = defaultdict(list)
    for link in step.links:
        if link.visible and link.element is not None:
            url = web_url(link.href)
            is_near = url and url.origin == parse(step.url).origin
            where = url.href.removeprefix(url.origin) if url and is_near else link.href
            is_all = link.text == step.elements[link.element].text
            words = "" if is_all else f"“{clip(link.text, 30)}” "
            targets[link.element].append(f"{words}→ {clip(where, 60)}")
    return targets


def _row(element: Element, index: int, targets: Sequence[str]) -> PromptRow:
    text = opening(element.text, _LONGEST_PASSAGE)
    notes = "; ".join([*_notes(element), *targets[:3], *["cut short"] * (text != element.text)])
    return (index, text, notes) if notes else (index, text)


def _notes(element: Element) -> Iterator[str]:
    """What a reader sees of an element beside its words."""
    if element.role not in ("text", "link"):
        yield f"h{element.level}" if element.role == "heading" else element.role
    if not element.is_own:
        yield element.landmark
    if element.headers:
        yield f"headed by {', '.join(map(str, element.headers[:4]))}"
    for mark in element.marks[:8]:
        yield f"{mark.kind}: {clip(mark.text, 40)}" + (f" under {mark.column}" * bool(mark.column))
    if element.in_source is False and element.landmark == "main" and len(element.text) > 40:
        yield "added by script"
