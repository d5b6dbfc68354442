"""The operations on a site's register. Only a typed command edits or adds a finding."""

import uuid
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from evident.actors.store.messages import AddFinding, EditFindings, SaveMemoryItem, SiteRecord
from evident.daemon.results.sites import FindingsResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.site_register import recall_site
from evident.daemon.tools.sites.describe_site import describe_findings
from evident.daemon.tools.sites.memory import choose_disposition_key, resolve_site_key
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.capture.actions import Strict, UrlText
from evident.evidence.capture.urls import web_url
from evident.evidence.compare.registration import build_entry, find_citation
from evident.evidence.errors import EVIDENT, Unavailable
from evident.evidence.findings.records import Finding, Priority
from evident.evidence.history.records import FindingWording
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.register.records import FindingEdit, RegisteredFinding
from evident.evidence.run import now
from evident.evidence.text.normalize import clip, to_one_line

_DISPOSITIONS = {"dismiss": "Dismissed", "fix": "Fixed", "reopen": "Reopened"}
_Text = Annotated[str, Meta(max_length=2000)]


class FindingsArguments(Strict, frozen=True):
    url: UrlText
    action: Literal["list", "dismiss", "fix", "reopen", "reword", "reorder", "add"] = "list"
    ids: tuple[str, ...] = ()
    note: _Text = ""
    title: Annotated[str, Meta(max_length=300)] = ""
    why: _Text = ""
    change: _Text = ""
    priority: Priority | None = None
    quotes: Annotated[tuple[_Text, ...], Meta(max_length=8)] = ()
    page: str | None = None


async def findings(caller: Caller, arguments: FindingsArguments) -> FindingsResult:
    record = await recall_site(caller.actors, resolve_site_key(caller, arguments.url))
    if not (record.reviews or record.register.findings):
        raise Unavailable(
            "no_review", f"{record.site} has no scan.", f"run `{EVIDENT} scan` first."
        )
    named, store = [_find_entry(record, each) for each in arguments.ids], caller.actors.store
    title, why, change = map(to_one_line, (arguments.title, arguments.why, arguments.change))
    wording = FindingWording("", title, why, change, arguments.priority)
    if arguments.action in _DISPOSITIONS:
        value = ": ".join(
            filter(None, [_DISPOSITIONS[arguments.action], to_one_line(arguments.note)])
        )
        for entry in named:
            await store.ask(SaveMemoryItem(record.site, _build_disposition(record, entry, value)))
    elif arguments.action == "reword":
        edits = (FindingEdit(now(), replace(wording, id=entry.id)) for entry in named)
        await store.ask(EditFindings(record.site, tuple(edits)))
    elif arguments.action == "reorder":
        await store.ask(EditFindings(record.site, _put_first(record, named)))
    elif arguments.action == "add":
        named = [await _build_own_finding(caller, record, wording, arguments)]
        await store.ask(AddFinding(record.site, named[0]))
    listed = describe_findings(await recall_site(caller.actors, record.site))
    return FindingsResult(site=record.site, findings=listed, edited=tuple(e.id for e in named))


def _find_entry(record: SiteRecord, typed: str) -> RegisteredFinding:
    wanted = f"f-{typed.strip().lower().removeprefix('f-')}"
    for entry in record.register.findings:
        if entry.id == wanted:
            return entry
    raise Unavailable(
        "unknown_finding",
        f"{record.site} has no finding with the id “{clip(typed, 40)}”, so nothing was changed.",
        f"`{EVIDENT} findings SITE` lists the ids.",
    )


def _build_disposition(record: SiteRecord, entry: RegisteredFinding, value: str) -> MemoryItem:
    return MemoryItem(
        key=choose_disposition_key(record, entry.signature),
        kind="finding_disposition",
        value=value,
        provenance="user",
        source_run=entry.source_run,
        recorded_at=now(),
        about=entry.signature,
    )


def _put_first(record: SiteRecord, first: list[RegisteredFinding]) -> tuple[FindingEdit, ...]:
    """Returns the edits that put these findings ahead of any that were ordered before."""
    placed = [each.entry for each in record.current_findings if each.entry.wording.position]
    ids = dict.fromkeys(entry.id for entry in (*first, *placed))
    return tuple(
        FindingEdit(now(), FindingWording(each, position=n)) for n, each in enumerate(ids, 1)
    )


async def _build_own_finding(
    caller: Caller, record: SiteRecord, wording: FindingWording, arguments: FindingsArguments
) -> RegisteredFinding:
    """Builds the operator's finding. Its quotes must be on pages that the last scan rendered."""
    if not (wording.title and arguments.quotes):
        raise Unavailable("bad_arguments", "A finding needs a --title and a --quote.")
    if not record.reviews:
        raise Unavailable(
            "no_review",
            f"No scan of {record.site} is remembered, so the quotes cannot be checked.",
            f"run `{EVIDENT} scan` again, and then add the finding.",
        )
    run = await load_finished_run(caller, record.reviews[0].run_id)
    page = web_url(arguments.page, run.plan.url) if arguments.page else None
    citations = []
    for quote in arguments.quotes:
        if not (citation := quote.strip() and find_citation(quote, run.steps, page and page.href)):
            raise Unavailable(
                "quotes_not_found",
                f"Nothing was saved, because the last scan did not see “{clip(quote, 120)}”"
                f"{' on that page' * bool(page)}.",
                "copy the words exactly, or scan again with their page in --visit.",
            )
        citations.append(citation)
    finding = Finding(
        rule="",
        author="operator",
        title=wording.title,
        check="offer_clarity",
        priority=wording.priority or "medium",
        why=wording.why,
        change=wording.change,
        acceptance="",
        citations=tuple(citations),
    )
    return build_entry(run, finding, f"f-{uuid.uuid4().hex[:6]}")
