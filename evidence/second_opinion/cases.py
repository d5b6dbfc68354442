"""Builds what a verifier is shown of a finding, and validates its reply to any case."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.capture.step import Element, Step
from evident.evidence.findings.records import Author, Citation, CitedFrom, Finding, FindingKind
from evident.evidence.llm.parse_reply import CUT_OFF, parse_valid_parts
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.second_opinion.records import Opinion
from evident.evidence.second_opinion.turns import FileRequest, Turn
from evident.evidence.text.normalize import clip, find_exact_quote, tidy, to_one_line

# Levels of detail, from the most to the least. The first that fits the model's window is used.
_NEIGHBOURS_AND_LENGTH = ((6, 800), (3, 400), (1, 240), (0, 120))
_MOST_CITATIONS = 12
_LONGEST_REASON, _LONGEST_QUOTE = 600, 300


class VerifierReply(Struct, frozen=True, kw_only=True):
    reason: str = ""
    quote: str = ""
    objection: Literal["none", "note", "caution", "blocker"]


class ReplyWithReads(VerifierReply, frozen=True, kw_only=True):
    reads: tuple[FileRequest, ...] = ()


class _Claim(Struct, omit_defaults=True):
    title: str
    kind: FindingKind
    author: Author
    why: str
    change: str
    wording: str = ""


class _Cited(Struct, omit_defaults=True):
    page: str
    page_title: str
    source: CitedFrom
    quote: str
    after_using: str = ""
    heading: str = ""
    text_around: tuple[str, ...] = ()
    leads_to: str = ""
    page_description: str = ""
    page_is_partial: bool = False


class FindingCase(Struct, omit_defaults=True):
    """A finding and its evidence, as a verifier sees them."""

    finding: _Claim
    evidence: list[_Cited]
    citations_not_shown: int = 0


def build_finding_case(finding: Finding, steps: Sequence[Step], room: int) -> FindingCase:
    """Fits a finding, its citations and the text around them into `room` tokens, if possible."""
    citations = finding.citations[:_MOST_CITATIONS]
    for neighbours, length in _NEIGHBOURS_AND_LENGTH:
        prose = (clip(text, 2 * length) for text in (finding.why, finding.change, finding.wording))
        case = FindingCase(
            _Claim(finding.title, finding.kind, finding.author, *prose),
            [_describe_citation(c, steps[c.step], neighbours, length) for c in citations],
            len(finding.citations) - len(citations),
        )
        if estimate_tokens(case) <= room:
            break
    while case.evidence[1:] and estimate_tokens(case) > room:
        case.evidence.pop()
        case.citations_not_shown += 1
    return case


def _describe_citation(citation: Citation, step: Step, neighbours: int, length: int) -> _Cited:
    cited = _Cited(
        clip(step.url, 200),
        clip(step.title, 120),
        citation.source,
        clip(citation.quote, 2 * length),
        after_using=clip(step.change.control.text, 120) if step.change else "",
        page_is_partial=not step.is_whole,
    )
    if citation.link is not None:
        cited.leads_to = clip(step.links[citation.link].href, 200)
    if (at := citation.element) is not None:
        headings = [element.text for element in step.elements[:at] if element.role == "heading"]
        cited.heading = clip(headings[-1], length) if headings else ""
        around = step.elements[max(0, at - neighbours) : at + neighbours + 1]
    else:  # A page's metadata is judged against the start of its main text.
        cited.page_description = clip(step.head.description, length)
        around = tuple(e for e in step.elements if e.landmark == "main")[: 2 * neighbours]
    cited.text_around = tuple(
        _describe_element(element, citation.quote, length) for element in around
    )
    return cited


def _describe_element(element: Element, quote: str, length: int) -> str:
    """Returns an element's text and marks. A long text is cut to the part around the quote."""
    start = max(0, element.text.find(quote) - length // 3) if len(element.text) > length else 0
    marks = "".join(f" [{mark.kind}: {clip(mark.text, 40)}]" for mark in element.marks[:3])
    return "…" * bool(start) + clip(element.text[start:], length) + marks


def read_opinion(text: str, case: FindingCase | Turn, blank: Opinion) -> Opinion:
    """Fills in `blank`, which names the verifier, from the verifier's reply.

    An objection needs a reason. If it has a quote, that must be in what the verifier was shown.
    """
    reply, drops = parse_valid_parts(text, VerifierReply)
    if reply is None or CUT_OFF in drops:
        return replace(blank, failure="Its reply was not the JSON asked for.")
    if reply.objection == "none":
        return blank
    if not (reason := to_one_line(reply.reason)):
        return replace(blank, failure="It objected and gave no reason.")
    quote = to_one_line(reply.quote).strip('"“”… ')
    if quote and not any(
        find_exact_quote(quote, shown) for shown in _texts(msgspec.to_builtins(case))
    ):
        return replace(blank, failure="Its objection quoted text that it was never shown.")
    return replace(
        blank,
        severity=reply.objection,
        reason=tidy(reason, _LONGEST_REASON),
        quote=tidy(quote, _LONGEST_QUOTE),
    )


def _texts(value: object) -> Iterator[str]:
    """Yields all the text in a JSON value."""
    if isinstance(value, str):
        yield value
        if value.startswith(("{", "[")):  # A verifier quotes a tool's JSON without its escapes.
            with suppress(msgspec.DecodeError, RecursionError):
                yield from _texts(msgspec.json.decode(value))
    elif isinstance(value, dict | list | tuple):
        inner = list(value.values() if isinstance(value, dict) else value)
        if inner and all(isinstance(item, str) for item in inner):
            yield " ".join(inner)  # A quote may run from one passage into the next.
        for item in inner:
            yield from _texts(item)
