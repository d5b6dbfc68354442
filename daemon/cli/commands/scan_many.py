"""Several scans from one command, and an index page that links to their reports."""

import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from evident.daemon.cli.call_daemon import batch_of_calls, ctrl_c_cancels, prepare_call
from evident.daemon.cli.export_file import save_report, save_sheet
from evident.daemon.cli.hermes_bridge import get_hermes_host
from evident.daemon.cli.inputs.paths import host_path
from evident.daemon.cli.inputs.site_list.targets import SiteList, SiteListEntry, Skipped
from evident.daemon.cli.output import terminal
from evident.daemon.cli.reply import Reply, make_reply
from evident.daemon.ipc.client import Client
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.results.local import BatchResult
from evident.daemon.results.run.scan import ScanResult
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.report.tables import Sheet, Table
from evident.evidence.text.normalize import clip, count, one_line

_AT_ONCE = 3  # This leaves one of the daemon's browsers to other callers.


class _Scan(NamedTuple):
    entry: SiteListEntry
    objective: str | None
    reply: Reply[ToolResult]  # It holds a ScanResult, unless the scan never began.

    @property
    def result(self) -> ScanResult | None:
        return self.reply.result if isinstance(self.reply.result, ScanResult) else None

    def to_json(self) -> dict[str, Any]:
        asked = {"target": self.entry.typed, "client": self.entry.client}
        return asked | {"objective": self.objective} | self.reply.json


def scan_all(
    sites: SiteList, arguments: dict[str, Any], flags: Mapping[str, object], to: str | None
) -> int:
    """Scans every site, even if some fail, and saves the reports with an index page."""
    folder = _create_folder(to)
    with batch_of_calls():
        scans = [_save_report(scan, folder) for scan in _run_scans(sites.entries, arguments, flags)]
        sheet = _build_sheet(scans, sites.skipped)
        index = save_sheet(sheet, f"{folder}{os.sep}", "index.html")
    reply = make_reply(
        BatchResult(
            index_path=str(index),
            runs=[scan.to_json() for scan in scans],
            skipped=[row._asdict() for row in sites.skipped],
        )
    )
    if failed := sum(scan.reply.result.state != "complete" for scan in scans):
        detail = f"{failed} of {count(len(scans), 'scan')} did not complete; the index says why."
        reply = reply.with_fields(state="incomplete", code="scans_incomplete", detail=detail)

    def show(result: BatchResult) -> None:
        terminal.sheet(sheet)
        terminal.line(f"\nIndex   {result.index_path}")

    return terminal.finish(reply, show)


def _create_folder(typed: str | None) -> Path:
    folder = host_path(typed or f"evident-scans-{date.today()}")
    if os.path.isfile(folder):
        raise Unavailable("file_unusable", f"{folder} is a file; --output takes a folder.")
    folder.mkdir(parents=True, exist_ok=True)  # If this fails, it should be before the scans.
    return folder


def _run_scans(
    entries: Sequence[SiteListEntry], arguments: dict[str, Any], flags: Mapping[str, object]
) -> list[_Scan]:
    clients: list[Client] = []
    stopped = threading.Event()

    def cancel() -> bool:
        stopped.set()
        for client in clients:
            client.cancel()
        return True

    def scan(entry: SiteListEntry) -> _Scan:
        objective = entry.objective or arguments["objective"]
        given = arguments | {"url": entry.target.url, "objective": objective}
        given["general"] = arguments["general"] and not entry.objective
        fault = terminal.INTERRUPTED
        if not stopped.is_set():
            try:
                show = partial(_show_progress, entry)
                client, call = prepare_call(
                    "evident_scan", given, ScanResult, flags, entry.target.folder, show
                )
                clients.append(client)
                reply = call()
                return _Scan(entry, reply.result.objective, reply)
            except Problem as problem:
                fault = problem.fault
        return _Scan(entry, objective, make_reply(ToolResult(**fault_fields(fault))))

    # Hermes's model serves one call at a time.
    at_once = 1 if get_hermes_host() else _AT_ONCE
    with ctrl_c_cancels(cancel), ThreadPoolExecutor(at_once) as threads:
        return list(threads.map(scan, entries))


def _show_progress(entry: SiteListEntry, message: str) -> None:
    terminal.line(one_line(f"{clip(entry.typed, 40)}: {message}"), err=True)


def _save_report(scan: _Scan, folder: Path) -> _Scan:
    """Copies the scan's report into the folder, and returns the scan with that path."""
    if not (scan.result and scan.result.report_path):
        return scan
    path = str(save_report(scan.result.run_id, folder))
    moved = Reply(replace(scan.result, report_path=path), scan.reply.json | {"report_path": path})
    return scan._replace(reply=moved)


def _build_sheet(scans: Sequence[_Scan], skipped: Sequence[Skipped]) -> Sheet:
    has_clients = any(scan.entry.client for scan in scans)
    site_columns = ("Client", "Site") if has_clients else ("Site",)

    def name_site(scan: _Scan) -> tuple[str, ...]:
        client = clip(scan.entry.client or scan.entry.typed, 80)
        return (client, scan.entry.typed) if has_clients else (scan.entry.typed,)

    reports = tuple((*name_site(scan), *_summarize_scan(scan)) for scan in scans)
    links = tuple(Path((scan.result and scan.result.report_path) or "").name for scan in scans)
    heading = (*site_columns, "State", "To change", "What matters most")
    tables = [Table("Reports", heading, reports, links=links)]
    answers = tuple(
        (*name_site(scan), clip(scan.objective, 200), _quote_best_match(scan.result))
        for scan in scans
        if scan.objective and scan.result and scan.result.steps
    )
    if answers:
        tables.append(Table("Questions", (*site_columns, "Question", "Best match"), answers))
    done = sum(scan.reply.result.state == "complete" for scan in scans)
    headline = f"{done} of {count(len(scans), 'site')} reviewed in full"
    if skipped:
        rows = tuple((each.client or "-", each.place, each.reason) for each in skipped)
        tables.append(Table("Skipped rows", ("Client", "Where", "Why"), rows))
        headline += f"; {count(len(skipped), 'row')} skipped"
    return Sheet("Website reviews", headline, (), tuple(tables))


def _summarize_scan(scan: _Scan) -> tuple[str, str, str]:
    """Returns the scan's state, its number of things to change, and what matters most."""
    ending, result = scan.reply.result, scan.result
    changes = [f for f in (result.findings if result else ()) if f.kind != "strength"]
    first = min(changes, key=lambda finding: finding.number).title if changes else ""
    most_important = ending.detail or (result and result.headline) or first
    number = str(len(changes)) if result and result.steps else "-"
    return ending.state.replace("_", " "), number, clip(most_important, 200)


def _quote_best_match(result: ScanResult) -> str:
    return f"“{clip(result.matches[0].quote, 200)}”" if result.matches else "No passage matches."
