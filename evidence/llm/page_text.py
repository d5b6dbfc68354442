"""Selects the page text that a model is shown: each passage once, and the most relevant first.

The text is sent as JSON, so that nothing on a page can pass for structure or for an instruction of
ours.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.capture.step import Element, Step
from evident.evidence.capture.urls import page_key, parse, short_name, web_url
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.search.query import Objective
from evident.evidence.search.scoring import Passages, weigh_terms
from evident.evidence.text.amounts import find_measures, find_prices
from evident.evidence.text.normalize import clip, clip_at_word, tidy

ElementRef = tuple[int, int]  # The indexes of a step and of an element in it.
PromptRow = tuple[int, str] | tuple[int, str, str]
_LONGEST_PASSAGE = 1200
_LONGEST_JSON_LD = 1500
_MASTHEAD_HEIGHT = 100
_FIRST_SCREEN_HEIGHT = 800
# The share of an element's relevance that its neighbours get, by their distance.
_NEIGHBOUR_SHARES = {-3: 0.5, -2: 0.6, -1: 0.75, 1: 0.75, 2: 0.6, 3: 0.5}
_EFFECTS = {
    "changed": "the page changed",
    "no_change": "no visible text changed",
    "already_active": "it was already on",
}


class PromptStep(Struct, frozen=True, omit_defaults=True):
    """One step as a model sees it. The prompts in `daemon/prompts/` name these fields."""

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
    steps: tuple[PromptStep, ...]
    passages: int  # The number of distinct passages, including those left out.
    left_out: dict[str, int]  # The number of passages that did not fit, by page.
    scores: dict[ElementRef, float]  # Each element's score. The highest were put in first.


def select_page_text(
    steps: Sequence[Step],
    numbers: Iterable[int],
    questions: Sequence[str],
    room: int,
    pinned: Iterable[ElementRef] = (),
) -> PromptPages:
    """Fits the steps with these `numbers` into `room` tokens. `pinned` elements go in first."""
    new_elements = _new_elements(steps, set(numbers))
    scores = _score_elements(steps, new_elements, questions, set(pinned))
    outlines = {number: _describe_step(steps, number, declared=True) for number in new_elements}
    if estimate_tokens(list(outlines.values())) > room / 3:
        outlines = {
            number: _describe_step(steps, number, declared=False) for number in new_elements
        }
    # Each step also needs room for two keys that are omitted while it has no elements.
    room -= estimate_tokens(list(outlines.values())) + 14 * len(outlines)
    rows: dict[ElementRef, PromptRow] = {}
    targets = {number: _link_targets(steps[number]) for number in new_elements}
    for ref in sorted(scores, key=lambda ref: -scores[ref]):
        row = _build_row(steps[ref[0]].elements[ref[1]], ref[1], targets[ref[0]][ref[1]])
        if (cost := estimate_tokens(row) + 1) <= room:
            rows[ref], room = row, room - cost
    shown, left_out = [], Counter[str]()
    for number, outline in outlines.items():
        kept = tuple(rows[number, i] for i in new_elements[number] if (number, i) in rows)
        left_out[outline.page] += (missing := len(new_elements[number]) - len(kept))
        shown.append(replace(outline, elements=kept, elements_left_out=missing))
    return PromptPages(tuple(shown), len(scores), dict(+left_out), scores)


def _new_elements(steps: Sequence[Step], wanted: set[int]) -> dict[int, list[int]]:
    """Returns, for each wanted step, the indexes of the elements that no earlier step had.

    A step that only returned to an earlier page is left out.
    """
    seen: set[tuple[str, str]] = set()
    new_elements = {}
    for number, step in enumerate(steps):
        page = page_key(step.url)
        keys = [(_site_wide_region(e) or page, e.text) for e in step.elements]
        new = {index for index, key in enumerate(keys) if key not in seen}
        if number in wanted and (new or step.action != "return_to"):
            new_elements[number] = [] if step.fault else sorted(new.union(_revealed_elements(step)))
        seen.update(() if step.fault else keys)
    return new_elements


def _site_wide_region(element: Element) -> str:
    """Names the site-wide region (menu, footer, masthead) that the element is in, if any."""
    if not element.is_own:
        return element.landmark
    is_masthead = 0 < element.top < _MASTHEAD_HEIGHT and not element.level
    return f"masthead {element.selector}" if is_masthead else ""


def _revealed_elements(step: Step) -> Iterator[int]:
    """Yields what a control revealed. A bare price comes with the line that names its plan."""
    for index in step.change.shown if step.change else ():
        yield index
        if index and len(step.elements[index].text) < 40 and find_prices(step.elements[index].text):
            yield index - 1


def _score_elements(
    steps: Sequence[Step],
    new_elements: Mapping[int, list[int]],
    questions: Sequence[str],
    pinned: set[ElementRef],
) -> dict[ElementRef, float]:
    """Scores each element. A relevant element also raises its neighbours and its headers."""
    scores = {
        (number, index): _base_score(steps[number], index, position)
        for number, indexes in new_elements.items()
        for position, index in enumerate(indexes)
    }
    relevance = dict.fromkeys(pinned, 2.0)
    for question in questions:
        for ref, score in _score_relevance(
            steps, [n for n in new_elements if new_elements[n]], question
        ):
            relevance[ref] = max(score, relevance.get(ref, 0))
    borrowed: dict[ElementRef, float] = {}
    for (number, index), score in relevance.items():
        heads = dict.fromkeys(steps[number].elements[index].headers, 1.0)
        for near, share in (
            {index + offset: s for offset, s in _NEIGHBOUR_SHARES.items()} | heads
        ).items():
            borrowed[number, near] = max(score * share, borrowed.get((number, near), 0))
    return {
        ref: plain + 2 * max(relevance.get(ref, 0), borrowed.get(ref, 0))
        for ref, plain in scores.items()
    }


def _score_relevance(
    steps: Sequence[Step], numbers: Sequence[int], text: str
) -> Iterator[tuple[ElementRef, float]]:
    objective = Objective(text, steps[0].head.language)
    pages = {number: Passages.of_step(objective, steps[number]) for number in numbers}
    weights = weigh_terms(objective, list(pages.values()))
    for number, passages in pages.items():
        yield from (((number, index), s) for index, s in passages.score_blocks(weights).items())


def _base_score(step: Step, index: int, position: int) -> float:
    """Scores an element without regard to any question.

    The score falls along a page, so that a long page does not crowd out the others.
    """
    element = step.elements[index]
    start = element.text[:_LONGEST_PASSAGE]
    amounts = 0.9 if find_prices(start) else 0.3 if find_measures(start) else 0
    prominence = (
        0.8 * bool(step.change)
        + 0.5 * (element.top < _FIRST_SCREEN_HEIGHT and element.is_own)
        + (0.6 / element.level if element.level > 0 else 0)
        - 0.3 * (not element.is_own or element.role == "code")
    )
    return amounts + prominence + 1 / (1 + position / 60)


def _describe_step(steps: Sequence[Step], number: int, *, declared: bool) -> PromptStep:
    """Describes a step, without its elements."""
    step = steps[number]
    page = clip(short_name(step.url), 120)
    if step.fault:
        return PromptStep(number, page, "failed", caveats=(clip(step.fault.detail, 200),))
    is_first = all(page_key(earlier.url) != page_key(step.url) for earlier in steps[:number])
    partial = ["only part of the text was captured"] * step.text_truncated
    return PromptStep(
        number,
        page,
        _describe_action(steps, number),
        clip(step.title, 200) if is_first else "",
        _declared_metadata(step) if is_first and declared else {},
        tuple(clip(f"may lack content: {why}", 120) for why in (*partial, *step.degraded[:2]))
        if is_first
        else (),
        no_longer_shown=_removed_texts(steps[number - 1], step) if step.change and declared else (),
    )


def _describe_action(steps: Sequence[Step], number: int) -> str:
    step = steps[number]
    if change := step.change:
        label = clip(change.control.text, 100)
        if change.stopped_by:
            return (
                f"tried “{label}”, but Evident's own rules stopped it, so this step shows no fault "
                f"of the site. {clip(change.stopped_by, 160)}"
            )
        state = {True: ", which is now on", False: ", which stayed off", None: ""}[change.after]
        return f"used the {change.control.kind} “{label}”{state}: {_EFFECTS[change.outcome]}"
    if step.pdf_page:
        return f"page {step.pdf_page} of a PDF"
    if step.action == "follow_href":
        links = (k.text for k in steps[number - 1].links if k.href == step.requested_url and k.text)
        return f"followed the link “{clip(next(links, ''), 60)}”"
    return {"open": "opened by its address", "return_to": "came back"}.get(step.action, "scrolled")


def _declared_metadata(step: Step) -> dict[str, str]:
    head = step.head
    values = {
        "description": clip_at_word(head.description, 400),
        "canonical": clip_at_word(head.canonical, 200),
        "robots": clip_at_word(head.robots, 100),
        "json_ld": tidy("\n".join(head.json_ld), _LONGEST_JSON_LD),
    }
    return {name: text for name, text in values.items() if text}


def _removed_texts(before: Step, after: Step) -> tuple[str, ...]:
    still = {element.text for element in after.elements}
    return tuple(clip(e.text, 60) for e in before.elements if e.text not in still)[:8]


def _link_targets(step: Step) -> defaultdict[int, list[str]]:
    """Describes where each element's links lead."""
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


def _build_row(element: Element, index: int, targets: Sequence[str]) -> PromptRow:
    text = clip_at_word(element.text, _LONGEST_PASSAGE)
    notes = "; ".join([*_notes(element), *targets[:3], *["cut short"] * (text != element.text)])
    return (index, text, notes) if notes else (index, text)


def _notes(element: Element) -> Iterator[str]:
    """Yields what a reader sees of an element besides its words."""
    if element.role not in ("text", "link"):
        yield f"h{element.level}" if element.role == "heading" else element.role
    if not element.is_own:
        yield element.landmark
    if element.frame:
        yield "in a frame"
    if element.headers:
        yield f"headed by {', '.join(map(str, element.headers[:4]))}"
    for mark in element.marks[:8]:
        yield f"{mark.kind}: {clip(mark.text, 40)}" + (f" under {mark.column}" * bool(mark.column))
    if element.in_source is False and element.landmark == "main" and len(element.text) > 40:
        yield "added by script"
