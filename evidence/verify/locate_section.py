"""Finds the part of a page that a name refers to: a section, a card, or a row or column."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise

from evident.evidence.advice import Advice, advise
from evident.evidence.text.normalize import clip, fold
from evident.evidence.verify.locate_element import PageElements
from evident.evidence.verify.page_structure import (
    MAX_CARD_ELEMENTS,
    infer_visual_structure,
    is_label,
    is_price,
    list_containers,
)
from evident.evidence.verify.records import Undecidable


def locate_section(page: PageElements, name: str) -> Sequence[int]:
    """Returns the indexes of the elements in the part that has this heading or label."""
    page = infer_visual_structure(page)
    named = _find_named_element(page, name)
    cells = [i for i, element in enumerate(page) if named in element.headers]
    if cells:
        return sorted([named, *cells])
    if page[named].level:
        return _find_priced_card(page, named) or _find_heading_section(page, named)
    return _find_flat_section(page, named) or _find_card(page, named)


def _find_named_element(page: PageElements, name: str) -> int:
    """Returns the element with this text. Headings take precedence, and menus are ignored."""
    texts = [fold(element.text).rstrip(" ¶#:") for element in page]
    same = [i for i, text in enumerate(texts) if text == fold(name).rstrip(" ¶#:")]
    headings = [i for i in same if page[i].level]
    content = [i for i in same if page[i].landmark == "main" and page[i].role != "link"]
    if len(found := headings or content) == 1:
        return found[0]
    if found:
        cause = f"“{clip(name, 60)}” names {len(found)} sections."
        raise Undecidable(advise(cause, Advice.NAME_UNIQUE_SECTION))
    offered = {text: page[i].text for i, text in enumerate(texts) if page[i].level}
    near = get_close_matches(fold(name), offered, 3, 0.4) or list(offered)[:3]
    hint = (
        f" Its headings include {', '.join(f'“{clip(offered[n], 40)}”' for n in near)}."
        if near
        else ""
    )
    raise Undecidable(f"The page has no heading or label “{clip(name, 60)}”.{hint}")


def _find_heading_section(page: PageElements, heading: int) -> range:
    peers = {i for i, e in enumerate(page) if i != heading and 0 < e.level <= page[heading].level}
    own, parent = _find_own_container(page, heading, peers)
    following = min((i for i in peers if heading < i < parent.stop), default=None)
    # If cards have their prices above their names, the next card starts before its heading.
    stop = (
        parent.stop
        if following is None
        else _find_own_container(page, following, {heading})[0].start
    )
    has_sibling = any(page[i].level == page[heading].level for i in peers if i in parent)
    start = own.start if has_sibling and len(own) <= MAX_CARD_ELEMENTS else heading
    while stop > heading + 1 and page[stop - 1].landmark == "footer" != page[heading].landmark:
        stop -= 1
    return range(start, stop)


def _find_priced_card(page: PageElements, heading: int) -> range | None:
    """Returns a plan's card. It ends at the next plan, even if that has a lower-level heading."""
    if page[heading].level == 1:
        return None
    headings = {i for i, element in enumerate(page) if element.level and i != heading}
    own, parent = _find_own_container(page, heading, headings)
    if own.stop not in parent:
        return None
    beside = _find_own_container(page, own.stop, {heading})[0]
    are_both_priced = all(any(is_price(page[i].text) for i in card) for card in (own, beside))
    return own if are_both_priced and any(i in headings for i in beside) else None


def _find_flat_section(page: PageElements, label: int) -> range | None:
    """Returns a question or a plan up to the next one, where they all share one container."""

    def is_question(index: int) -> bool:
        return page[index].text.rstrip().endswith(("?", "\uff1f"))

    def is_priced(index: int) -> bool:
        return is_label(page[index]) and index + 1 in container and is_price(page[index + 1].text)

    container = next(list_containers(page, label), range(0))
    for is_alike in (is_question, is_priced):
        if is_alike(label) and len(alike := [i for i in container if is_alike(i)]) > 1:
            return range(label, next((i for i in alike if i > label), container.stop))
    return None


def _find_own_container(page: PageElements, member: int, others: set[int]) -> tuple[range, range]:
    """Returns the largest container of `member` that holds none of `others`, and its parent."""
    own = range(member, member + 1)
    for container in list_containers(page, member):
        if any(other in container for other in others):
            return own, container
        own = container
    return own, own


def _find_card(page: PageElements, label: int) -> range:
    """Returns the smallest container that starts with the label and has a similar neighbour."""
    around = list(list_containers(page, label))
    starting_here = [c for c in around if label - c.start <= 1 and len(c) <= 2 * MAX_CARD_ELEMENTS]
    for container, parent in pairwise(around):
        beside = (i for i in (container.start - 1, container.stop) if i in parent)
        sizes = (len(_find_own_container(page, i, {label})[0]) for i in beside)
        if (
            container in starting_here
            and len(container) > 2
            and any(len(container) / 2 <= n <= 2 * len(container) for n in sizes)
        ):
            return container
    if not starting_here or len(starting_here[0]) == len(page):
        raise Undecidable(
            f"“{clip(page[label].text, 60)}” is not a heading or the start of a card."
        )
    return starting_here[0]
