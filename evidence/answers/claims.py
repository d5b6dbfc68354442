"""Binds claims to an answer's own words, and verdicts to quotes from that answer's sources.

A model's proposals and a calling agent's both go through these functions.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from evident.evidence.answers.model_reply_schemas import ProposedSpan, ProposedVerdict, SourceQuote
from evident.evidence.answers.records import Reference, SourcePassage, SourceVerdict, Span
from evident.evidence.answers.report_arguments import SuppliedSpan
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.amounts import Quantity, find_prices
from evident.evidence.text.normalize import find_exact_quote, split_words, tidy

AnswerSources = Mapping[int, Reference]  # One answer's sources, by their index in the run.
_FindSource = Callable[[str], int | None]
_MOST_PASSAGES = 4
_LONGEST_PASSAGE = 1200


def bind_claims(
    piece: str,
    text: str,
    proposed: Sequence[ProposedSpan | SuppliedSpan],
    sources: AnswerSources,
    drops: list[Drop],
    number_of: _FindSource = lambda _: None,
) -> tuple[Span, ...]:
    """Splits the whole answer into spans, in order, and adds invalid proposals to `drops`.

    Text that no proposal covers becomes spans of kind `unknown`. `number_of` finds the source that
    an agent named by its URL.
    """
    spans: list[Span] = []
    for number, proposal in enumerate(proposed):
        name = f"{piece}'s span {number}"
        exact = find_exact_quote(proposal.text.strip(), text)
        if not exact or (start := _find_free_start(exact, text, spans)) is None:
            drops.append(Drop(name, "It is not in the answer, or overlaps another span."))
            continue
        span = Span(text=exact, start=start, kind=proposal.kind, topic=proposal.topic)
        if proposal.kind == "fact":
            judged = _apply_verdict(name, span, proposal, sources, drops, number_of)
            span = judged or replace(span, verdict="unknown")
        spans.append(span)
    return tuple(_fill_gaps(text, sorted(spans, key=lambda span: span.start)))


def bind_new_verdicts(
    piece: str,
    spans: Sequence[Span],
    proposed: Sequence[ProposedVerdict],
    sources: AnswerSources,
    drops: list[Drop],
) -> tuple[Span, ...]:
    """Applies a second round of verdicts. The spans' words and kinds never change."""
    now = list(spans)
    for proposal in proposed:
        if not (0 <= proposal.claim < len(spans) and spans[proposal.claim].kind == "fact"):
            drops.append(Drop(f"{piece}'s second check", "It names no claim of fact."))
            continue
        earlier = spans[proposal.claim]
        later = _apply_verdict(
            f"{piece}'s span {proposal.claim}", earlier, proposal, sources, drops
        )
        if later and later.verdict != earlier.verdict:
            now[proposal.claim] = replace(later, earlier_verdict=earlier.verdict)
        elif later and later.passages:
            now[proposal.claim] = later
    return tuple(now)


def _apply_verdict(
    piece: str,
    span: Span,
    proposal: ProposedSpan | SuppliedSpan | ProposedVerdict,
    sources: AnswerSources,
    drops: list[Drop],
    number_of: _FindSource = lambda _: None,
) -> Span | None:
    """Returns the span with the proposed verdict, or None if that lacks the evidence it needs."""
    passages = []
    for quoted in proposal.evidence[:_MOST_PASSAGES]:
        number = quoted.source if isinstance(quoted, SourceQuote) else number_of(quoted.url)
        if number is None or not (source := sources.get(number)) or source.state != "read":
            drops.append(
                Drop(piece, "It quotes a source that is not this answer's, or was not read.")
            )
        elif not (
            _is_substantial(quoted.quote) and (exact := _find_quote(quoted.quote, source.text))
        ):
            drops.append(
                Drop(piece, f"Its quote is not a passage of source {number}.", unbound_quotes=1)
            )
        else:
            passages.append(SourcePassage(number, exact))
    verdict = proposal.verdict or "unknown"
    if missing := _missing_evidence(verdict, span.text, passages):
        if passages or not proposal.evidence:  # Otherwise each quote already has a drop.
            drops.append(Drop(piece, missing))
        return None
    reason = tidy(proposal.reason, 400)
    return replace(span, verdict=verdict, reason=reason, passages=tuple(passages))


def _missing_evidence(verdict: SourceVerdict, claim: str, passages: Sequence[SourcePassage]) -> str:
    """Says what evidence the verdict lacks. It is empty if there is enough."""
    if verdict != "unknown" and not passages:
        return f"The verdict “{verdict}” has no quote that supports it."
    quoted = {
        key
        for passage in passages
        for price in find_prices(passage.quote)
        for key in _price_keys(price)
    }
    if verdict == "supported" and any(
        p.low and not _price_keys(p) & quoted for p in find_prices(claim)
    ):
        return "It is called supported, and gives a price that its passages do not."
    return ""


def _price_keys(price: Quantity) -> set[tuple[str, object]]:
    """Identifies a price by value and also by digits, as "$10M" may be written "$10 million"."""
    return {(price.unit, price.low), (price.unit, re.sub(r"[^\d.]", "", price.shown))}


def _find_quote(quote: str, text: str) -> str | None:
    """Finds a quote in a source.

    An excerpt puts each sentence on its own line, so a quote may have white space where the source,
    in a script without spaces, has none.
    """
    return find_exact_quote(quote, text) or find_exact_quote(
        re.sub(r"(?<=[。！？])\s+", "", quote), text
    )


def _is_substantial(quote: str) -> bool:
    """Rejects a single bare word, because a word such as "the" is on any page."""
    is_more = len(split_words(quote)) > 1 or any(map(str.isdigit, quote)) or not quote.isascii()
    return is_more and len(quote) <= _LONGEST_PASSAGE


def _find_free_start(exact: str, text: str, spans: Sequence[Span]) -> int | None:
    """Finds an occurrence that overlaps no span.

    It looks after the last span first, because spans come in order and words repeat.
    """
    for origin in (spans[-1].start if spans else 0, 0):
        start = text.find(exact, origin)
        while start >= 0:
            end = start + len(exact)
            if not any(start < s.start + len(s.text) and s.start < end for s in spans):
                return start
            start = text.find(exact, start + 1)
    return None


def _fill_gaps(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    at = 0
    for span in (*spans, None):
        gap = text[at : span.start if span else None]
        if any(map(str.isalpha, gap)) or find_prices(gap):  # A list item's number alone is skipped.
            start = at + len(gap) - len(gap.lstrip())
            yield Span(text=gap.strip(), start=start, kind="unknown", verdict="unknown")
        if span:
            yield span
            at = span.start + len(span.text)
