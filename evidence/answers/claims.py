"""Binding claims to an answer's own words, and verdicts to that answer's own sources."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from evident.evidence.answers.records import Reference, SourcePassage, SourceVerdict, Span
from evident.evidence.answers.reply_schemas import ProposedSpan, ProposedVerdict
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.amounts import Quantity, prices
from evident.evidence.text.normalize import bind, tidy, words

Own = Mapping[int, Reference]  # the sources of one answer, by their index in the run
_MOST_PASSAGES = 4
_LONGEST_PASSAGE = 1200


def classed(
    piece: str, text: str, proposed: Sequence[ProposedSpan], own: Own, drops: list[Drop]
) -> tuple[Span, ...]:
    """The whole answer in order, with what nobody classed as spans of its own."""
    spans: list[Span] = []
    for number, offer in enumerate(proposed):
        name = f"{piece}'s span {number}"
        exact = bind(offer.text.strip(), text)
        if not exact or (start := _free_place(exact, text, spans)) is None:
            drops.append(Drop(name, "It is not in the answer, or overlaps another span."))
            continue
        span = Span(text=exact, start=start, kind=offer.kind, topic=offer.topic)
        if offer.kind == "fact":
            span = _judged(name, span, offer, own, drops) or replace(span, verdict="unknown")
        spans.append(span)
    return tuple(_with_gaps(text, sorted(spans, key=lambda span: span.start)))


def rejudged(
    piece: str,
    spans: Sequence[Span],
    proposed: Sequence[ProposedVerdict],
    own: Own,
    drops: list[Drop],
) -> tuple[Span, ...]:
    """Only verdicts change. The words and their classes are frozen."""
    now = list(spans)
    for offer in proposed:
        if not (0 <= offer.claim < len(spans) and spans[offer.claim].kind == "fact"):
            drops.append(Drop(f"{piece}'s second check", "It names no claim of fact."))
            continue
        earlier = spans[offer.claim]
        later = _judged(f"{piece}'s span {offer.claim}", earlier, offer, own, drops)
        if later and later.verdict != earlier.verdict:
            now[offer.claim] = replace(later, earlier_verdict=earlier.verdict)
        elif later and later.passages:
            now[offer.claim] = later
    return tuple(now)


def _judged(
    piece: str, span: Span, offer: ProposedSpan | ProposedVerdict, own: Own, drops: list[Drop]
) -> Span | None:
    """None if the verdict needs evidence that it does not have."""
    passages = []
    for quoted in offer.evidence[:_MOST_PASSAGES]:
        source = own.get(quoted.source)
        if not (source and source.state == "read"):
            drops.append(
                Drop(piece, "It quotes a source that is not this answer's, or was not read.")
            )
        elif not (_says_something(quoted.quote) and (exact := _bound(quoted.quote, source.text))):
            drops.append(
                Drop(
                    piece,
                    f"Its quote is not a passage of source {quoted.source}.",
                    unbound_quotes=1,
                )
            )
        else:
            passages.append(SourcePassage(quoted.source, exact))
    if lack := _lack(offer.verdict, span.text, passages):
        if passages or not offer.evidence:  # otherwise its quotes have been counted already
            drops.append(Drop(piece, lack))
        return None
    reason = tidy(offer.reason, 400)
    return replace(span, verdict=offer.verdict, reason=reason, passages=tuple(passages))


def _lack(verdict: SourceVerdict, claim: str, passages: Sequence[SourcePassage]) -> str:
    if verdict != "unknown" and not passages:
        return f"It is called {verdict} with no passage to show it."
    quoted = {
        key for passage in passages for price in prices(passage.quote) for key in _keys(price)
    }
    if verdict == "supported" and any(p.low and not _keys(p) & quoted for p in prices(claim)):
        return "It is called supported, and gives a price that its passages do not."
    return ""


def _keys(price: Quantity) -> set[tuple[str, object]]:
    """By its digits too, as "$10M" may be written "$10 million"."""
    return {(price.unit, price.low), (price.unit, re.sub(r"[^\d.]", "", price.shown))}


def _bound(quote: str, text: str) -> str | None:
    """An excerpt has a line for each sentence, and some scripts put nothing between them."""
    return bind(quote, text) or bind(re.sub(r"(?<=[。！？])\s+", "", quote), text)


def _says_something(quote: str) -> bool:
    """Any page holds "the", so one bare word shows nothing."""
    is_more = len(words(quote)) > 1 or any(map(str.isdigit, quote)) or not quote.isascii()
    return is_more and len(quote) <= _LONGEST_PASSAGE


def _free_place(exact: str, text: str, spans: Sequence[Span]) -> int | None:
    """After the last span if it can be, since spans come in order and words repeat."""
    for origin in (spans[-1].start if spans else 0, 0):
        start = text.find(exact, origin)
        while start >= 0:
            end = start + len(exact)
            if not any(start < s.start + len(s.text) and s.start < end for s in spans):
                return start
            start = text.find(exact, start + 1)
    return None


def _with_gaps(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    at = 0
    for span in (*spans, None):
        gap = text[at : span.start if span else None]
        if any(map(str.isalpha, gap)) or prices(gap):  # not a list's mere number
            start = at + len(gap) - len(gap.lstrip())
            yield Span(text=gap.strip(), start=start, kind="unknown", verdict="unknown")
        if span:
            yield span
            at = span.start + len(span.text)
