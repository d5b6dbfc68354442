"""The part of a page that a name stands for: a section, a card, a table's row or column."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise

from evident.evidence.advice import Advice, advise
from evident.evidence.text.normalize import clip, fold
from evident.evidence.verify.locate_element import PageElements
from evident.evidence.verify.page_structure import (
    LARGEST_CARD,
    as_laid_out,
    boxes,
    is_label,
    is_price,
)
from evident.evidence.verify.records import Undecidable


def section(page: PageElements, name: str) -> Sequence[int]:
    page = as_laid_out(page)
    at = _named(page, name)
    cells = [index for index, element in enumerate(page) if at in element.headers]
    if cells:
        return sorted([at, *cells])
    if page[at].level:
        return _priced_card(page, at) or _under_heading(page, at)
    return _up_to_its_like(page, at) or _card(page, at)


def _named(page: PageElements, name: str) -> int:
    """A heading before any other text, and the page's content before its menus."""
    texts = [fold(element.text).rstrip(" ¶#:") for element in page]
    same = [at for at, text in enumerate(texts) if text == fold(name).rstrip(" ¶#:")]
    headings = [at for at in same if page[at].level]
    content = [at for at in same if page[at].landmark == "main" and page[at].role != "link"]
    if len(found := headings or content) == 1:
        return found[0]
    if found:
        cause = f"“{clip(name, 60)}” heads {len(found)} places."
        raise Undecidable(advise(cause, Advice.NAME_UNIQUE_SECTION))
    offered = {text: page[at].text for at, text in enumerate(texts) if page[at].level}
    near = get_close_matches(fold(name), offered, 3, 0.4) or list(offered)[:3]
    hint = (
        f" Its headings include {', '.join(f'“{clip(offered[n], 40)}”' for n in near)}."
        if near
        else ""
    )
    raise Undecidable(f"The page has no heading or label “{clip(name, 60)}”.{hint}")


def _under_heading(page: PageElements, heading: int) -> range:
    peers = {
        at for at, e in enumerate(page) if at != heading and 0 < e.level <= page[heading].level
    }
    own, parent = _own_box(page, heading, peers)
    following = min((at for at in peers if heading < at < parent.stop), default=None)
    # A card may have its price above its name, and then so has the next one.
    stop = parent.stop if following is None else _own_box(page, following, {heading})[0].start
    has_twin = any(page[at].level == page[heading].level for at in peers if at in parent)
    start = own.start if has_twin and len(own) <= LARGEST_CARD else heading
    while stop > heading + 1 and page[stop - 1].landmark == "footer" != page[heading].landmark:
        stop -= 1
    return range(start, stop)


def _priced_card(page: PageElements, heading: int) -> range | None:
    """A plan's card ends where the next plan's begins, even if that has a lesser heading."""
    if page[heading].level == 1:
        return None
    headings = {at for at, element in enumerate(page) if element.level and at != heading}
    own, parent = _own_box(page, heading, headings)
    if own.stop not in parent:
        return None
    beside = _own_box(page, own.stop, {heading})[0]
    is_a_pair = all(any(is_price(page[at].text) for at in card) for card in (own, beside))
    return own if is_a_pair and any(at in headings for at in beside) else None


def _up_to_its_like(page: PageElements, label: int) -> range | None:
    """Questions, or plans, that share one container with no card each."""

    def asks(at: int) -> bool:
        return page[at].text.rstrip().endswith(("?", "\uff1f"))

    def is_priced(at: int) -> bool:
        return is_label(page[at]) and at + 1 in box and is_price(page[at + 1].text)

    box = next(boxes(page, label), range(0))
    for is_alike in (asks, is_priced):
        if is_alike(label) and len(alike := [at for at in box if is_alike(at)]) > 1:
            return range(label, next((at for at in alike if at > label), box.stop))
    return None


def _own_box(page: PageElements, index: int, others: set[int]) -> tuple[range, range]:
    """The largest container of `index` that holds none of `others`, and the one around that."""
    own = range(index, index + 1)
    for box in boxes(page, index):
        if any(other in box for other in others):
            return own, box
        own = box
    return own, own


def _card(page: PageElements, label: int) -> range:
    """The smallest container that begins with the label and has a neighbour of about its size."""
    around = list(boxes(page, label))
    begun = [box for box in around if label - box.start <= 1 and len(box) <= 2 * LARGEST_CARD]
    for box, parent in pairwise(around):
        beside = (at for at in (box.start - 1, box.stop) if at in parent)
        sizes = (len(_own_box(page, at, {label})[0]) for at in beside)
        if box in begun and len(box) > 2 and any(len(box) / 2 <= n <= 2 * len(box) for n in sizes):
            return box
    if not begun or len(begun[0]) == len(page):
        raise Undecidable(f"“{clip(page[label].text, 60)}” is no heading, and begins no card.")
    return begun[0]
