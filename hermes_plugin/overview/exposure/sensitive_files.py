"""Finds the sensitive files that tool calls named. It reads only the calls, and never the files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..tool_calls import StoredToolCall, ToolHistory, find_arguments
from ..view import MOST_ROWS, PERIOD, Figure, ViewCell, ViewSection, describe_limit
from .call_cells import CALL_COLUMNS, make_call_cells
from .levels import LEVELS, Level, make_level_cell

Access = Literal["read", "write", "command"]  # A command may have read the file or written it.


@dataclass(frozen=True)
class SensitivePlace:
    name: str
    if_read: Level  # Writing to any of these places is a high risk.
    pattern: str  # It matches whole parts of a path.


# Hermes refuses to install a plugin that spells out the path of the system's password file, so
# system files are matched by their folder.
_PLACES = (
    SensitivePlace(
        "Keys and logins",
        "high",
        r"\.(?:ssh|aws|gnupg|kube|azure|netrc|npmrc|pypirc|pgpass|git-credentials|password-store)"
        r"|\.env(?!\.(?:example|sample|template))(?:\.\w+)?|\.docker/config\.json"
        r"|\.config/(?:gh|gcloud)|(?:auth|credentials)\.json|id_(?:rsa|ecdsa|ed25519)"
        r"|[\w.-]{1,80}\.(?:pem|p12|pfx)|Keychains|etc/(?:g?shadow|ssl/private)",
    ),
    SensitivePlace(
        "Browser data",
        "high",
        r"\.mozilla|\.config/(?:google-chrome|chromium)|Google/Chrome|Login Data|logins\.json",
    ),
    SensitivePlace(
        "Startup items",
        "low",
        r"Launch(?:Agents|Daemons)|\.config/(?:autostart|systemd)|\.git/hooks|var/spool/cron"
        r"|etc/(?:cron[\w.]*|systemd|init\.d|rc\.local)",
    ),
    SensitivePlace(
        "Shell settings",
        "low",
        r"\.(?:bashrc|bash_profile|profile|zsh(?:rc|env)|zprofile)|\.config/fish",
    ),
    SensitivePlace(
        "Hermes's settings",
        "medium",
        r"\.hermes/(?:profiles/[\w-]+/)?(?:config\.yaml|SOUL\.md|hooks|cron)",
    ),
    SensitivePlace("System files", "low", r"^/(?:private/)?(?:etc|boot)"),
)
_PATTERNS = {place: re.compile(rf"(?:^|/)(?:{place.pattern})(?=/|$)") for place in _PLACES}
_ANY_PLACE = re.compile("|".join(pattern.pattern for pattern in _PATTERNS.values()))
_WRITING_TOOLS = {"write_file", "patch"}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_WEB_ADDRESS = re.compile(r"\bhttps?://\S+")
# This is a word with a dot or a slash in it, and the redirection or `tee` that may come before it.
_PATH_WORD = re.compile(
    r"""(>\s{0,3}["']?|\btee (?:-a )?["']?)?(?<![\w~$./{}-])([\w~${}-]*[./][\w~$./{}-]*)"""
)
_ACCESS_WORDS = {"read": "read", "write": "written", "command": "named in a command"}


def build_sensitive_files(title: str, history: ToolHistory) -> ViewSection:
    calls_by_use: dict[tuple[str, Access], list[StoredToolCall]] = defaultdict(list)
    for call in history.calls:
        for path, access in set(_find_paths(call)):
            if _ANY_PLACE.search(path):
                calls_by_use[path, access].append(call)
    levels = {use: _judge_use(*use) for use in calls_by_use}
    uses = sorted(levels, key=lambda use: (LEVELS.index(levels[use]), -calls_by_use[use][-1].time))
    rows = [
        [
            ViewCell(path, f"{_find_place(path).name}, {_ACCESS_WORDS[access]}"),
            make_level_cell(levels[path, access]),
            *make_call_cells(calls_by_use[path, access]),
        ]
        for path, access in uses[:MOST_ROWS]
    ]
    paths = {path for path, _ in uses}
    high = len({path for (path, _), level in levels.items() if level == "high"})
    detail = f"{high:,} at high risk" if high else ""
    return ViewSection(
        title,
        ("File", "Risk", *CALL_COLUMNS),
        rows,
        empty=f"No tool call has named a sensitive file in {PERIOD}.",
        note=f"{history.note} {describe_limit(len(uses))}".strip(),
        figures=[Figure(title, f"{len(paths):,}", detail, "bad" if high else None)],
    )


def _find_paths(call: StoredToolCall) -> Iterator[tuple[str, Access]]:
    for path in find_arguments(call.arguments, {"path", "file_path"}):
        yield path, "write" if call.tool in _WRITING_TOOLS else "read"
    for patch in find_arguments(call.arguments, {"patch"}):
        yield from ((path.strip(), "write") for path in _PATCHED_FILE.findall(patch))
    for program in find_arguments(call.arguments, {"command", "code", "workdir"}):
        for redirection, path in _PATH_WORD.findall(_WEB_ADDRESS.sub("", program)):
            yield path, "write" if redirection else "command"


def _find_place(path: str) -> SensitivePlace:
    return next(place for place, pattern in _PATTERNS.items() if pattern.search(path))


def _judge_use(path: str, access: Access) -> Level:
    if access == "write":
        return "high"
    level = _find_place(path).if_read
    return "medium" if access == "command" and level == "low" else level
