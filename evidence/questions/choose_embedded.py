"""Chooses which of a site's passages are embedded. The others are found by keyword.

Embedding is the slow part of a search. Its time grows with the length of the text, so that is what
is limited. A usual business site fits whole, apart from its articles.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evident.evidence.snapshot.records import ListedPage

MOST_WHOLE_PAGES = 500  # Of any later page, only the opening may be chosen.
OPENING = 2  # passages
_MOST_CHARACTERS = 300_000
_LEADING_PAGES = 40
_SHARE_FOR_LEADING = 0.7  # The rest is kept for the openings of the other pages.
_PASSAGES_A_TURN = 30  # Pages take turns, so that a very long one does not use up the limit.


class IndexedPassage(NamedTuple):
    page: int  # its page's position in the snapshot
    position: int
    text_hash: int
    length: int


def choose_embedded(
    passages: Sequence[IndexedPassage], pages: Sequence[ListedPage]
) -> dict[int, IndexedPassage]:
    """Returns the chosen passages by the hash of their text, with the most useful first."""
    chosen: dict[int, IndexedPassage] = {}
    spent = 0

    def take(wanted: Iterable[IndexedPassage], share: float = 1) -> None:
        nonlocal spent
        for passage in wanted:
            if spent < share * _MOST_CHARACTERS and passage.text_hash not in chosen:
                chosen[passage.text_hash] = passage
                spent += passage.length

    in_turns = sorted(sorted(passages), key=lambda each: each.position // _PASSAGES_A_TURN)
    own = [each for each in in_turns if pages[each.page].kind != "article"]
    take((each for each in own if each.page < _LEADING_PAGES), _SHARE_FOR_LEADING)
    take(each for each in in_turns if each.position < OPENING)
    take(own)
    take(in_turns)
    return chosen
