"""Chooses which of an answer's sources are read, and what the checking model sees of them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from msgspec import Struct

from evident.evidence.answers.claims import AnswerSources
from evident.evidence.answers.model_reply_schemas import ProposedLink
from evident.evidence.answers.records import Answer, FollowUp
from evident.evidence.capture.scan_survey import SourceLink
from evident.evidence.capture.urls import page_key, web_url
from evident.evidence.llm.records import estimate_tokens, fit_items
from evident.evidence.search.excerpts import PER_CLAIM, join_passages, select_excerpts, split_blocks
from evident.evidence.text.normalize import clip, tidy

_SOURCES_PER_SET = 8  # For each set of four answers. Competitors' pages are extra.
MOST_SOURCES = 32
MOST_FOLLOW_UPS = 6
_ANSWERS_PER_CALL = 5
_Item = TypeVar("_Item")
OfferedLinks = Sequence[tuple[int, SourceLink]]  # Each link with the number of its source.


class Excerpt(Struct, frozen=True):
    source: int
    url: str
    title: str
    is_whole: bool
    passages: list[str]


class ListedLink(Struct, frozen=True):
    link: int
    source: int
    text: str
    url: str


def address_key(typed: str) -> str:
    """Returns a key that is equal for two spellings of one page's address."""
    url = web_url(typed if "://" in typed else f"https://{typed}")
    return page_key(url.href) if url else typed


def compute_source_limit(answers: int) -> int:
    """Returns how many sources a run may read for this many answers."""
    return min(MOST_SOURCES, _SOURCES_PER_SET * math.ceil(answers / 4))


def interleave(lists: Iterable[Sequence[_Item]]) -> list[_Item]:
    """Takes each list's first item, then each one's second, so that a limit treats all alike."""
    return [item for turn in zip_longest(*lists) for item in turn if item is not None]


def list_distinct_sources(answers: Sequence[Answer]) -> list[str]:
    distinct: dict[str, str] = {}
    for typed in interleave(answer.named_sources for answer in answers):
        distinct.setdefault(address_key(typed), typed)
    return list(distinct.values())


def batch_answers(
    answers: Sequence[Answer], room: int, is_wanted: Callable[[Answer], bool]
) -> list[dict[int, Answer]]:
    """Splits the wanted answers into batches for one call each, keyed by answer number.

    The samples of one question are kept together.
    """
    made: list[dict[int, Answer]] = []
    for number, answer in sorted(enumerate(answers), key=lambda pair: pair[1].role):
        if is_wanted(answer):
            texts = [answer.text, *(other.text for other in made[-1].values())] if made else []
            if not 0 < len(texts) <= _ANSWERS_PER_CALL or estimate_tokens(texts) > room:
                made.append({})
            made[-1][number] = answer
    return made


def build_excerpts(claims: Sequence[str], sources: AnswerSources, room: int) -> list[Excerpt]:
    """Cuts the sources to the passages that matter to the claims, in `room` tokens in all.

    Short sources go first, and leave the room that they do not need to the long ones.
    """
    readable = sorted(
        (n for n in sources if sources[n].state == "read"), key=lambda n: len(sources[n].text)
    )
    left, found = 3 * room, []
    for done, number in enumerate(readable):
        source = sources[number]
        bytes_per_letter = len(source.text.encode()) / max(1, len(source.text))
        share = (left / (len(readable) - done) - 400) / bytes_per_letter * 0.9
        sentences = split_blocks(source.text.splitlines())
        kept = select_excerpts(claims, sentences, int(min(share, PER_CLAIM * max(1, len(claims)))))
        is_whole = len(kept) == len(sentences) and not source.text_truncated
        shown = join_passages(sentences, kept)
        found.append(
            Excerpt(number, clip(source.url, 160), clip(source.title, 100), is_whole, shown)
        )
        left -= 400 + len("".join(shown).encode())
    return sorted(found, key=lambda excerpt: excerpt.source)


def list_links(
    claims: Sequence[str], sources: AnswerSources, room: int
) -> tuple[OfferedLinks, list[ListedLink]]:
    """Lists the sources' links that fit in `room` tokens, preferring those about the claims.

    Returns the links, and the same links in the form that the model sees.
    """
    read = {
        address_key(url) for source in sources.values() for url in (source.url, source.final_url)
    }
    distinct = {
        k.href: (n, k) for n, s in sources.items() for k in s.links if page_key(k.href) not in read
    }
    offered = list(distinct.values())
    labels = [f"{clip(link.text, 80)} {clip(link.href, 140)} {' ' * 45}" for _, link in offered]
    offered = [offered[index] for index in select_excerpts(claims, labels, 3 * room)]
    listed = [
        ListedLink(n, source, clip(link.text, 80), clip(link.href, 140))
        for n, (source, link) in enumerate(offered)
    ]
    listed = fit_items(listed, room)
    return offered[: len(listed)], listed


def bind_follow_ups(
    number: int, answer: Answer, proposed: Sequence[ProposedLink], offered: OfferedLinks
) -> Iterator[FollowUp]:
    """Validates the links that the model asked to follow.

    Each must be one of those offered, and its claim must equal exactly one factual span.
    """
    for offer in proposed[: 2 * MOST_FOLLOW_UPS]:
        claim = offer.claim[:2000]
        spans = [
            n for n, s in enumerate(answer.spans) if s.kind == "fact" and s.text == claim.strip()
        ]
        if not 0 <= offer.link < len(offered):
            yield FollowUp(
                answer=number, requested_claim=claim, rejected="No such link was observed."
            )
            continue
        parent, link = offered[offer.link]
        yield FollowUp(
            answer=number,
            requested_claim=claim,
            span=spans[0] if len(spans) == 1 else None,
            parent=parent,
            link=link,
            rejected="" if len(spans) == 1 else f"“{tidy(claim, 80)}” is not one claim of fact.",
        )
