"""Several scans from one command, and a page that leads to their reports."""

import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path

from msgspec.structs import asdict

from evident.daemon.cli.call_daemon import batch_of_calls, ctrl_c_cancels, prepared
from evident.daemon.cli.export_file import save_report, save_sheet
from evident.daemon.cli.hermes_bridge import host
from evident.daemon.cli.inputs.paths import host_path
from evident.daemon.cli.inputs.site_list.targets import SiteList, SiteListEntry, Skipped
from evident.daemon.cli.output import terminal
from evident.daemon.ipc.client import Client
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.report.tables import Sheet, Table
from evident.evidence.text.normalize import clip, count, one_line

_AT_ONCE = 3  # which leaves one of the daemon's browsers to others


def scan_all(
    sites: SiteList, arguments: terminal.Json, flags: Mapping[str, object], to: str | None
) -> int:
    """One that fails stops no other."""
    folder = _new_folder(to)
    with batch_of_calls():
        results = _scanned(sites.entries, arguments, flags)
        for result in results:
            if result.get("report_path"):
                result["report_path"] = str(save_report(result["run_id"], folder))
        sheet = _sheet(results, sites.skipped)
        index = save_sheet(sheet, f"{folder}{os.sep}", "index.html")
    outcome: terminal.Json = {"state": "complete", "index_path": str(index), "runs": results}
    outcome["skipped"] = [row._asdict() for row in sites.skipped]
    if short := sum(result["state"] != "complete" for result in results):
        detail = f"{short} of {count(len(results), 'scan')} did not complete; the index says why."
        outcome |= {"state": "incomplete", "code": "scans_incomplete", "detail": detail}

    def show(_: terminal.Json) -> None:
        terminal.sheet(sheet)
        terminal.line(f"\nIndex   {index}")

    return terminal.finish(outcome, show, needs="runs")


def _new_folder(typed: str | None) -> Path:
    folder = host_path(typed or f"evident-scans-{date.today()}")
    if os.path.isfile(folder):
        raise Unavailable("file_unusable", f"{folder} is a file; --output takes a folder.")
    folder.mkdir(parents=True, exist_ok=True)  # before the scans, in case it cannot be made
    return folder


def _scanned(
    entries: Sequence[SiteListEntry], arguments: terminal.Json, flags: Mapping[str, object]
) -> list[terminal.Json]:
    clients: list[Client] = []
    stopped = threading.Event()

    def cancel() -> bool:
        stopped.set()
        for client in clients:
            client.cancel()
        return True

    def scan(entry: SiteListEntry) -> terminal.Json:
        objective = entry.objective or arguments["objective"]
        given = arguments | {"url": entry.target.url, "objective": objective}
        given["general"] = arguments["general"] and not entry.objective
        result = asdict(terminal.INTERRUPTED)
        if not stopped.is_set():
            try:
                tell = partial(_told, entry)
                client, call = prepared("evident_scan", given, flags, entry.target.folder, tell)
                clients.append(client)
                result = call()
            except Problem as problem:
                result = asdict(problem.fault)
        return {"target": entry.typed, "client": entry.client, "objective": objective, **result}

    # Hermes lends its model to one call at a time.
    with ctrl_c_cancels(cancel), ThreadPoolExecutor(1 if host() else _AT_ONCE) as threads:
        return list(threads.map(scan, entries))


def _told(entry: SiteListEntry, message: str) -> None:
    terminal.line(one_line(f"{clip(entry.typed, 40)}: {message}"), err=True)


def _sheet(results: Sequence[terminal.Json], skipped: Sequence[Skipped]) -> Sheet:
    has_clients = any(result["client"] for result in results)
    whose = ("Client", "Site") if has_clients else ("Site",)

    def named(result: terminal.Json) -> tuple[str, ...]:
        client = clip(result["client"] or result["target"], 80)
        return (client, result["target"]) if has_clients else (result["target"],)

    def row(result: terminal.Json) -> tuple[str, ...]:
        changes = [f for f in result.get("findings", ()) if f["kind"] != "strength"]
        changes.sort(key=lambda finding: finding["number"])
        first = changes[0]["title"] if changes else ""
        said = result.get("detail") or result.get("headline") or first
        number = str(len(changes)) if result.get("steps") else "-"
        return *named(result), result["state"].replace("_", " "), number, clip(said, 200)

    def answer(result: terminal.Json) -> tuple[str, ...]:
        quotes = (f"“{clip(match['quote'], 200)}”" for match in result.get("matches", ()))
        return *named(result), clip(result["objective"], 200), next(quotes, "No passage matches.")

    links = tuple(Path(result.get("report_path") or "").name for result in results)
    heading = (*whose, "State", "To change", "What matters most")
    tables = [Table("Reports", heading, tuple(map(row, results)), links=links)]
    if asked := [result for result in results if result["objective"] and result.get("steps")]:
        columns = (*whose, "Question", "Best match")
        tables.append(Table("Questions", columns, tuple(map(answer, asked))))
    done = sum(result["state"] == "complete" for result in results)
    headline = f"{done} of {count(len(results), 'site')} reviewed in full"
    if skipped:
        rows = tuple((each.client or "-", each.place, each.reason) for each in skipped)
        tables.append(Table("Skipped rows", ("Client", "Where", "Why"), rows))
        headline += f"; {count(len(skipped), 'row')} skipped"
    return Sheet("Website reviews", headline, (), tuple(tables))
