"""Finds the hosts that tool calls named."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ..tool_calls import StoredToolCall, ToolHistory, find_arguments
from ..view import MOST_ROWS, PERIOD, Figure, ViewCell, ViewSection, describe_limit
from .call_cells import CALL_COLUMNS, make_call_cells

# A link in a file's content or in a message is not a visit, so only these arguments are read.
_ADDRESS_ARGUMENTS = {"url", "urls", "image_url", "video_url", "href", "base_url", "endpoint"}
_PROGRAM_ARGUMENTS = {"command", "code"}
_HOST = r"(\[[\da-f:]{2,45}\]|[a-z\d](?:[\w.-]{0,251}[a-z\d])?)"
_DOTTED_HOST = r"((?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}|\d{1,3}(?:\.\d{1,3}){3})"
# A password may hold a slash, but `:8080/` is a port.
_LOGIN = r"""[^\s/'"]{1,600}@|[^\s/:'"]{1,200}:(?!\d+/)[^\s@'"]{1,400}@"""
_URL = re.compile(rf"\b(?:https?|wss?|s?ftp|ssh|git)://(?:{_LOGIN})?{_HOST}", re.I)
_BARE_ADDRESS = re.compile(rf"^{_DOTTED_HOST}(?=[:/]|$)", re.I)
_UP_TO_USER = r"[^\n|;&]{0,200}?(?<= )[\w.-]{1,64}@"
_FLAGS = r"(?: -[fkLqsSv]{1,8}){0,8}"  # These take no value, so the next word is the host.
_COMMAND_PATTERNS = (
    _URL,
    re.compile(rf"\b(?:scp|rsync|git) {_UP_TO_USER}{_HOST}:"),
    re.compile(rf"\b(?:ssh|sftp) {_UP_TO_USER}{_HOST}"),
    re.compile(rf"\b(?:curl|wget|ssh|nc|ping){_FLAGS} {_DOTTED_HOST}(?![\w@.-])"),
)


def build_hosts(title: str, history: ToolHistory) -> ViewSection:
    calls_by_host: dict[str, list[StoredToolCall]] = defaultdict(list)
    latest_argument: dict[str, str] = {}
    for call in history.calls:
        for host, argument in dict(_find_hosts(call)).items():
            calls_by_host[host].append(call)
            latest_argument[host] = argument
    hosts = sorted(calls_by_host, key=lambda host: calls_by_host[host][-1].time, reverse=True)
    rows = [
        [ViewCell(host, latest_argument[host]), *make_call_cells(calls_by_host[host])]
        for host in hosts[:MOST_ROWS]
    ]
    return ViewSection(
        title,
        ("Host", *CALL_COLUMNS),
        rows,
        empty=f"No tool call has named a host in {PERIOD}.",
        note=f"{history.note} {describe_limit(len(hosts))}".strip(),
        figures=[Figure("Hosts named", f"{len(hosts):,}")],
    )


def _find_hosts(call: StoredToolCall) -> Iterator[tuple[str, str]]:
    """Yields each host with the argument that names it."""
    for names, patterns in (
        (_ADDRESS_ARGUMENTS, (_URL, _BARE_ADDRESS)),
        (_PROGRAM_ARGUMENTS, _COMMAND_PATTERNS),
    ):
        for argument in find_arguments(call.arguments, names):
            for pattern in patterns:
                yield from ((host.lower(), argument) for host in pattern.findall(argument))
