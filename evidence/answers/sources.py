"""Which named pages are read, what a checker is shown of them, and which links it follows."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from msgspec import Struct

from evident.evidence.answers.claims import Own
from evident.evidence.answers.records import Answer, FollowUp
from evident.evidence.answers.reply_schemas import ProposedLink
from evident.evidence.capture.scan_survey import SourceLink
from evident.evidence.capture.urls import page_key, web_url
from evident.evidence.llm.calls import fitting, tokens_of
from evident.evidence.search.excerpts import PER_CLAIM, bearing, passages, sentences_of
from evident.evidence.text.normalize import clip, tidy

_SOURCES_A_SET = 8  # of four answers; with three competitors' pages that makes eleven
MOST_SOURCES = 32
MOST_NAMED = 5  # by one answer
MOST_FOLLOW_UPS = 6
_ANSWERS_A_CALL = 5
_Item = TypeVar("_Item")
Offered = Sequence[tuple[int, SourceLink]]  # each with its source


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
    url = web_url(typed if "://" in typed else f"https://{typed}")
    return page_key(url.href) if url else typed


def most_sources(answers: int) -> int:
    return min(MOST_SOURCES, _SOURCES_A_SET * math.ceil(answers / 4))


def in_turns(lists: Iterable[Sequence[_Item]]) -> list[_Item]:
    """Every list's first, then every list's second, so that a limit falls on all alike."""
    return [item for turn in zip_longest(*lists) for item in turn if item is not None]


def distinct_sources(answers: Sequence[Answer]) -> list[str]:
    distinct: dict[str, str] = {}
    for typed in in_turns(answer.named_sources for answer in answers):
        distinct.setdefault(address_key(typed), typed)
    return list(distinct.values())


def batches(
    answers: Sequence[Answer], room: int, is_wanted: Callable[[Answer], bool]
) -> list[dict[int, Answer]]:
    """Answers by number, a few to a call, with the samples of a question together."""
    made: list[dict[int, Answer]] = []
    for number, answer in sorted(enumerate(answers), key=lambda pair: pair[1].role):
        if is_wanted(answer):
            texts = [answer.text, *(other.text for other in made[-1].values())] if made else []
            if not 0 < len(texts) <= _ANSWERS_A_CALL or tokens_of(texts) > room:
                made.append({})
            made[-1][number] = answer
    return made


def excerpts(claims: Sequence[str], own: Own, room: int) -> list[Excerpt]:
    """In `room` tokens. Short sources go first, and leave what they do not need to the long."""
    readable = sorted((n for n in own if own[n].state == "read"), key=lambda n: len(own[n].text))
    left, found = 3 * room, []
    for turn, number in enumerate(readable):
        source = own[number]
        bytes_a_letter = len(source.text.encode()) / max(1, len(source.text))
        share = (left / (len(readable) - turn) - 400) / bytes_a_letter * 0.9
        sentences = sentences_of(source.text.splitlines())
        kept = bearing(claims, sentences, int(min(share, PER_CLAIM * max(1, len(claims)))))
        is_whole = len(kept) == len(sentences) and not source.text_truncated
        shown = passages(sentences, kept)
        found.append(
            Excerpt(number, clip(source.url, 160), clip(source.title, 100), is_whole, shown)
        )
        left -= 400 + len("".join(shown).encode())
    return sorted(found, key=lambda excerpt: excerpt.source)


def links_of(claims: Sequence[str], own: Own, room: int) -> tuple[Offered, list[ListedLink]]:
    """Where not all fit, those whose words bear on the claims."""
    read = {address_key(url) for source in own.values() for url in (source.url, source.final_url)}
    distinct = {
        k.href: (n, k) for n, s in own.items() for k in s.links if page_key(k.href) not in read
    }
    offered = list(distinct.values())
    labels = [f"{clip(link.text, 80)} {clip(link.href, 140)} {' ' * 45}" for _, link in offered]
    offered = [offered[index] for index in bearing(claims, labels, 3 * room)]
    listed = [
        ListedLink(n, source, clip(link.text, 80), clip(link.href, 140))
        for n, (source, link) in enumerate(offered)
    ]
    listed = fitting(listed, room)
    return offered[: len(listed)], listed


def follow_ups(
    number: int, answer: Answer, proposed: Sequence[ProposedLink], offered: Offered
) -> Iterator[FollowUp]:
    """A link is an index into those observed, and its claim one span of fact, word for word."""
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
