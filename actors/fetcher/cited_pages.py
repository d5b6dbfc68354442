"""Reads a page that a model named, once and under its own grant. A block is not retried."""

from collections.abc import Callable
from contextlib import aclosing

import anyio
from msgspec.structs import replace

from evident.actors.fetcher.messages import ReadReference, ReferenceReply
from evident.actors.fetcher.reader import SiteReader
from evident.evidence.answers.records import Reference, ReferenceState
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.scan_survey import Source, SourceLink
from evident.evidence.capture.urls import page_key, parse
from evident.evidence.errors import Blocked, Exhausted, Problem, Refusal
from evident.evidence.text.normalize import clip
from evident.evidence.wrong_page.substitute_pages import find_source_fault
from evident.sandbox.grant import Grant
from evident.sandbox.model_urls import check_model_url
from evident.sandbox.transport import Transport
from evident.sandbox.urls import is_worth_exploring, upgrade_to_https, without_secrets

_MOST_TEXT = 300_000
_MOST_ANCHORS = 640
_MOST_LINKS = 120
_LINK_BYTES = 24 * 1024


async def read_reference(
    request: ReadReference, transport_for: Callable[[Grant, Budget], Transport]
) -> ReferenceReply:
    """Returns the page's text and links, or the reason why it could not be read."""
    budget, shown = Budget(request.lease), clip(without_secrets(request.url), 500)
    try:
        url, grant = check_model_url(request.url, request.grant)
    except Refusal as refusal:
        return ReferenceReply(
            Reference(shown, "refused", refusal.detail), budget.lease_report, Traffic()
        )
    async with aclosing(transport_for(grant, budget)) as transport:
        try:
            source = await SiteReader(transport, budget, request.max_bytes).read_cited(url)
            reference = await anyio.to_thread.run_sync(
                _build_reference, shown, source, request.grant
            )
        except Problem as problem:
            reference = Reference(shown, _state_for(problem), problem.detail)
    return ReferenceReply(reference, budget.lease_report, transport.log.traffic)


def _state_for(problem: Problem) -> ReferenceState:
    if isinstance(problem, Exhausted):
        return "not_read"
    return "refused" if isinstance(problem, Refusal) else "dead"


def _build_reference(url: str, source: Source, run_grant: Grant) -> Reference:
    text = "\n".join(source.blocks)
    found = Reference(
        url,
        "read",
        final_url=without_secrets(source.url),
        status=source.status,
        transfer=source.transfer,
        title=clip(source.title, 200),
    )
    if fault := find_source_fault(source):
        if fault.state == Blocked.state:
            return replace(found, state="blocked", detail="The site turned Evident away.")
        answer = f"HTTP {source.status}" if source.status >= 400 else "with an error page"
        return replace(found, state="dead", detail=f"It answered {answer}.")
    if not (source.readable and text):
        kind = (
            "has no text in its source"
            if source.readable
            else f"is {source.transfer.mime or 'of no type'}"
        )
        return replace(found, state="unreadable", detail=f"It {kind}.")
    links, is_cut = _select_links(source, run_grant)
    return replace(
        found,
        text=text[:_MOST_TEXT],
        text_truncated=len(text) > _MOST_TEXT,
        links=links,
        links_truncated=is_cut,
    )


def _select_links(source: Source, run_grant: Grant) -> tuple[tuple[SourceLink, ...], bool]:
    """Returns the links that may be followed, navigation last, and whether any were left out."""
    eligible: dict[str, SourceLink] = {}
    for link in sorted(source.links[:_MOST_ANCHORS], key=lambda link: link.in_navigation):
        url = upgrade_to_https(parse(link.href))
        if is_worth_exploring(url) and page_key(url.document) != page_key(source.url):
            try:
                href = check_model_url(url.href, run_grant)[0].href
            except Refusal:
                continue
            eligible.setdefault(href, SourceLink(href, link.text, link.in_navigation))
    kept, room = [], _LINK_BYTES
    for link in list(eligible.values())[:_MOST_LINKS]:
        if (room := room - len(f"{link.href}{link.text}".encode())) >= 0:
            kept.append(link)
    return tuple(kept), len(kept) < len(eligible) or len(source.links) > _MOST_ANCHORS
