"""Exports a stored run as one file, or a sheet as HTML. Neither visits a site or asks a model."""

import json
from typing import Literal

from msgspec.structs import replace

from evident.actors.browser.messages import Print
from evident.actors.renderer.messages import RenderCsv, RenderFixList, RenderReport, RenderSheet
from evident.actors.store.messages import Recall, SiteRecord
from evident.daemon.results.fields import parts_of, to_json
from evident.daemon.results.full_record import FullRecord
from evident.daemon.results.stored import Export, HtmlPage
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import jailed_browser
from evident.daemon.runs.write_report import load_earlier_run
from evident.daemon.settings.brand import load_brand
from evident.daemon.tools.arguments import RunArguments
from evident.daemon.tools.stored.full_record import build_full_record
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.audience import Audience
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.urls import parse
from evident.evidence.compare.registration import apply_register
from evident.evidence.history.site_memory import Memory, build_memory
from evident.evidence.report.client_copy import for_client, redact_run
from evident.evidence.report.client_fields import field_audiences
from evident.evidence.report.file_names import file_name
from evident.evidence.report.table_sheet import Sheet
from evident.evidence.run import Run
from evident.sandbox.grant import FOLDER_ORIGIN


class ExportArguments(RunArguments, frozen=True):
    format: Literal["html", "pdf", "md", "csv", "json"]
    for_client: bool = False


async def export(caller: Caller, arguments: ExportArguments) -> Export:
    run, brand = await load_finished_run(caller, arguments.run_id), load_brand(caller.settings)
    name = file_name(run.plan, arguments.format, for_client=arguments.for_client)
    if arguments.format != "json":  # JSON keeps the brand that the run began with.
        run = replace(run, plan=replace(run.plan, brand=brand))
    record = await _recall(caller, run) if run.plan.kind == "scan" or arguments.for_client else None
    if record and run.plan.kind == "scan":
        run = apply_register(run, record.current_findings)
    memory = build_memory(record.items) if record and arguments.for_client else None
    if memory is not None:
        run = for_client(run, memory)
    match arguments.format:
        case "html":
            content = await _render_report(caller, run, memory)
        case "pdf":
            content = await _print_to_pdf(
                caller, _replace_folder_addresses(await _render_report(caller, run, memory))
            )
        case "md":
            content = await caller.actors.renderer.ask(RenderFixList(run))
        case "csv":
            content = await caller.actors.renderer.ask(RenderCsv(run))
        case "json":
            content = _encode_record(
                build_full_record(run, caller.daemon.home), for_client=arguments.for_client
            )
    if arguments.for_client and arguments.format != "pdf":
        content = _replace_folder_addresses(content)
    notes = (brand.trouble,) if brand.trouble and arguments.format in ("html", "pdf") else ()
    return Export(run_id=run.plan.run_id, name=name, content=content, notes=notes)


class SheetArguments(Strict, frozen=True):
    sheet: Sheet


async def render_sheet(caller: Caller, arguments: SheetArguments) -> HtmlPage:
    request = RenderSheet(arguments.sheet, load_brand(caller.settings))
    return HtmlPage(html=await caller.actors.renderer.ask(request))


def _replace_folder_addresses(content: bytes) -> bytes:
    """Reduces a folder's URLs to their paths, since its made-up host means nothing to a client."""
    host = parse(FOLDER_ORIGIN).host
    return content.replace(FOLDER_ORIGIN.encode(), b"").replace(host.encode(), b"this site")


async def _recall(caller: Caller, run: Run) -> SiteRecord:
    return await caller.actors.store.ask(Recall(run.plan.site_key))


async def _render_report(caller: Caller, run: Run, withheld: Memory | None) -> bytes:
    """Renders the report. For a client, `withheld` is redacted from the earlier run too."""
    earlier = await load_earlier_run(caller.actors, run)
    if earlier and withheld is not None:
        earlier = redact_run(earlier, withheld)
    return await caller.actors.renderer.ask(RenderReport(run, earlier))


async def _print_to_pdf(caller: Caller, html: bytes) -> bytes:
    """Prints with the local browser, because a remote one would be sent the whole report."""
    browser = jailed_browser(caller)
    async with caller.actors.browsers.reserve_worker(
        lambda _: caller.report_progress("Waiting for a browser")
    ) as worker:
        return await worker.ask(Print(browser, html))


def _encode_record(record: FullRecord, *, for_client: bool) -> bytes:
    fields = to_json(record)
    if for_client:
        # The record was built from the client's copy of the run, but it adds fields of its own.
        marks = {f.name: f.mark for part in parts_of(record) for f in field_audiences(type(part))}
        fields = {n: v for n, v in fields.items() if marks[n] not in (None, Audience.PRIVATE)}
        del fields["plan"]["limits"]
        pages = (competitor["page"] for competitor in fields["context"]["competitors"])
        compared = (step for site in fields["compared_sites"] for step in site["steps"])
        for step in filter(None, (*fields["steps"], *pages, *compared)):
            for image in step["images"]:
                del image["path"]
    return f"{json.dumps(fields, indent=2)}\n".encode()
