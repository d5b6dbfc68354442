"""The command `monitor`."""

from collections.abc import Iterator, Sequence

import click
import msgspec

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.alerts import Notify, open_alerts
from evident.daemon.cli.call_daemon import call_tool, cancel_on_ctrl_c, prepare_call
from evident.daemon.cli.inputs.site_list.targets import (
    SiteListEntry,
    is_list,
    parse_entry,
    read_list,
)
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.terminal import print_line, print_notice
from evident.daemon.cli.reply import Reply, make_reply
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.results.monitor import MonitorResult, ReportedScan
from evident.evidence.errors import Cancelled, Problem
from evident.evidence.text.normalize import strip_unprintable, to_one_line

_LISTS = ("changes", "new", "fixed", "failing_tests")


@chat_permissions.allows("target")
@click.command()
@click.argument("target", metavar="SITE|LIST")
@terminal.common_options
def monitor(target: str) -> int:
    """Rescan, run the saved tests, and say only what has changed."""
    notify, is_many = open_alerts(), is_list(target)
    entries = read_list(target).entries if is_many else [parse_entry(target)]
    distinct = {entry.target: entry for entry in reversed(entries)}
    replies = []
    for entry in reversed(distinct.values()):
        replies.append(reply := _monitor_site(entry, notify, keep_going=is_many))
        if not terminal.wants_json():
            _mark_reported(reply.result)
    results = [reply.result for reply in replies]
    if terminal.wants_json():
        terminal.report_result(_combine(replies) if is_many else replies[0])
        for result in results:
            _mark_reported(result)
    if any(result.outcome == "failed" for result in results):
        return 1
    return 3 if any(result.state != "complete" for result in results) else 0


def _monitor_site(
    entry: SiteListEntry, notify: Notify, *, keep_going: bool
) -> Reply[MonitorResult]:
    url, folder = entry.target
    arguments = {"url": url, "objective": entry.objective}
    try:
        client, call = prepare_call("monitor", arguments, MonitorResult, {}, folder, lambda _: None)
        with cancel_on_ctrl_c(client.cancel):
            reply = call()
        if entry.client:
            call_tool(
                "name_client", {"url": url, "client": entry.client}, ToolResult, folder=folder
            )
    except Problem as problem:
        if isinstance(problem, Cancelled) or not keep_going:
            raise
        reply = make_reply(MonitorResult(**fault_fields(problem.fault), site=entry.typed))
    name = entry.client or reply.result.site
    lines = [to_one_line(strip_unprintable(line)) for line in _describe(reply.result)]
    if lines and not terminal.wants_json():
        print_line(to_one_line(name), bold=True)
        print_line("\n".join(f"  {line}" for line in lines))
    if _deserves_alert(reply.result) and not notify(
        f"Evident: {to_one_line(name)}", "\n".join(lines)
    ):
        print_notice(f"The alert about {to_one_line(name)} was not delivered.")
    return reply


def _mark_reported(result: MonitorResult) -> None:
    """Until this is done, the next call reports the same news."""
    if not result.is_compared:
        return
    try:
        call_tool("mark_reported", {"run_id": result.run_id}, ReportedScan)
    except Problem as problem:
        print_notice(f"The next call may repeat this news of {result.site}. {problem.detail}")


def _describe(result: MonitorResult) -> Iterator[str]:
    """Yields nothing if nothing has changed."""
    lines = [
        *(change.describe() for change in result.changes),
        *(f"New: {each.title} ({each.id})" for each in result.new),
        *(f"Fixed: {each.title} ({each.id})" for each in result.fixed),
        *(f"Failing test: {each.title}. {each.detail}" for each in result.failing_tests),
        *(f"Undecided test: {t.title}. {t.detail}" for t in result.undecided_tests if t.is_new),
        *["This first scan is what later ones are compared with."] * result.is_first,
        *([result.detail] if result.detail and result.state != "complete" else ()),
    ]
    yield from lines
    if lines and result.report_path:
        yield f"Report: {result.report_path}"


def _deserves_alert(result: MonitorResult) -> bool:
    has_new_failure = any(test.is_new for test in result.failing_tests)
    was_not_read = result.run_id is None
    return bool(result.changes or result.new or result.fixed or has_new_failure or was_not_read)


def _combine(replies: Sequence[Reply[MonitorResult]]) -> Reply[ToolResult]:
    """Returns one reply that has each site's result in `sites`, and their lists joined."""
    joined = {
        name: [item | {"site": reply.result.site} for reply in replies for item in reply.json[name]]
        for name in _LISTS
    }
    unfinished = next((r.result for r in replies if r.result.state != "complete"), ToolResult())
    first = msgspec.convert(unfinished, ToolResult, from_attributes=True)
    return make_reply(first).with_fields(
        **joined, report_path=None, sites=[r.json for r in replies]
    )
