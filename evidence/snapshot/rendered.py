"""Cuts into passages the text that only a browser shows: what scripts draw and controls change."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.capture.step import CHOICE_KINDS, Element, Head, Step, opens_an_answer
from evident.evidence.capture.urls import document_key, parse, web_url
from evident.evidence.snapshot.page_kinds import classify_page
from evident.evidence.snapshot.passages import cut_passages
from evident.evidence.snapshot.records import (
    LABEL_LEVEL,
    LEAST_TEXT,
    ListedPage,
    PageContent,
    PageWithContent,
    Passage,
    TextBlock,
    Zone,
)
from evident.evidence.snapshot.signs import read_sign
from evident.evidence.text.normalize import clip_at_word, join_words

_ZONES: dict[str, Zone] = {"navigation": "menu", "footer": "footer"}
_LONGEST_CHOICE = 60


class _ShownPassage(NamedTuple):
    url: str
    passage: Passage
    lines: list[str]  # as `join_words` gives them
    is_by_choice: bool


class RenderedText:
    """The passages of a run's steps. Each step is cut once, however often they are listed."""

    def __init__(self) -> None:
        self._shown: list[_ShownPassage] = []
        self._steps_cut = 0

    def list_added(
        self, steps: Sequence[Step], sources: Mapping[str, str]
    ) -> dict[str, tuple[Passage, ...]]:
        """Returns, by address, the passages that the sources lack.

        `sources` has what `join_source_text` gives for each page, by its document key.
        """
        for step in steps[self._steps_cut :]:
            self._shown += _list_shown(step)
        self._steps_cut = len(steps)
        added: dict[str, dict[str, Passage]] = {}
        urls: dict[str, str] = {}
        for url, passage, lines, is_by_choice in self._shown:
            url = urls.setdefault(key := document_key(url), url)
            if is_by_choice or not all(line in sources.get(key, "") for line in lines):
                added.setdefault(url, {}).setdefault(passage.text, passage)
        return {url: tuple(passages.values()) for url, passages in added.items()}


def join_source_text(content: PageContent) -> str:
    return join_words(" ".join(line for p in content.passages for line in (*p.headings, p.text)))


def has_repeating_variants(url: str, steps: Sequence[Step]) -> bool:
    """Tells whether the page showed almost nothing new with its last two query strings."""
    seen: set[str] = set()
    added: dict[str, int] = {}
    for step in steps if parse(url).query else ():
        if not step.fault and step.url.partition("?")[0] == url.partition("?")[0]:
            new = {element.text for element in step.elements} - seen
            added.setdefault(step.url, sum(map(len, new)))
            seen |= new
    return len(added) > 2 and max(list(added.values())[-2:]) < LEAST_TEXT


def list_pages_as_rendered(steps: Sequence[Step]) -> list[PageWithContent]:
    """Returns the pages as the steps alone show them, for a run that has no snapshot."""
    shown = {document_key(step.url): step for step in reversed(steps) if not step.fault}
    pages = []
    for url, passages in RenderedText().list_added(steps, {}).items():
        step = shown.get(document_key(url))
        content = PageContent(
            step.title if step else "", "", passages, head=step.head if step else Head()
        )
        clicks = 0 if step is steps[0] else None
        pages.append(PageWithContent(ListedPage(url, "", classify_page(url), clicks), content))
    return pages


def _list_shown(step: Step) -> Iterator[_ShownPassage]:
    if step.fault or step.was_stopped or step.pdf_page:
        return
    for url, passage in _cut_step(step):
        choice, lines = _find_choice(step, passage), passage.text.splitlines()
        labelled = replace(passage, headings=(*choice, *passage.headings))
        yield _ShownPassage(url, labelled, list(map(join_words, lines)), bool(choice))


def _cut_step(step: Step) -> Iterator[tuple[str, Passage]]:
    # A field shows an example or a visitor's input, which the site does not state.
    stated = ((n, e) for n, e in enumerate(step.elements) if e.role != "field")
    shown = [(n, e) for n, e in stated if e.landmark != "overlay"]
    in_order = sorted(shown, key=lambda pair: pair[1].frame)
    labels = {control.text for control in step.controls if opens_an_answer(control)}
    for frame, elements in groupby(in_order, key=lambda pair: pair[1].frame):
        blocks = [block for index, _ in elements for block in _build_blocks(step.elements, index)]
        blocks = [replace(b, level=LABEL_LEVEL) if b.text in labels else b for b in blocks]
        yield from ((frame if web_url(frame) else step.url, p) for p in cut_passages(blocks))


def _find_choice(step: Step, passage: Passage) -> tuple[str, ...]:
    """Returns the label of the choice that changed the passage, as "Annual" changes a price."""
    if not (change := step.change) or opens_an_answer(change.control):
        return ()
    is_choice = change.control.kind in CHOICE_KINDS or change.control.kind == "button"
    is_changed = set(change.shown_text.splitlines()) & set(passage.text.splitlines())
    label = clip_at_word(change.control.text, _LONGEST_CHOICE)
    return (label,) if is_choice and is_changed and label else ()


def _build_blocks(elements: Sequence[Element], index: int) -> Iterator[TextBlock]:
    """Yields the element's block, and one for each cell of its row that has only an icon."""
    element = elements[index]
    in_line = [n for n in element.headers if abs(elements[n].top - element.top) < 30]
    above = [n for n in element.headers if n not in in_line]
    icons = [(read_sign(m.text), m.column) for m in element.marks if m.kind == "icon"]
    block = TextBlock(
        " ".join(element.text.split()),
        element.level,
        element.fork,
        _ZONES.get(element.landmark, "main"),
        is_link=element.role in ("link", "control"),
        row=1 + min([index, *in_line]) if element.role == "cell" else 0,
        column=elements[above[-1]].text if above else "",
        sign=next((sign for sign, column in icons if not column), ""),
        struck=next((mark.text for mark in element.marks if mark.kind == "struck"), ""),
    )
    yield block
    for sign, column in icons if block.row else ():
        if sign and column:
            yield TextBlock("", 0, block.fork, block.zone, False, block.row, column, sign)
