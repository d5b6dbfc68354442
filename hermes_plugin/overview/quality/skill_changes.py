"""Builds a timeline of skill changes from three of Hermes's records.

A chat's changes are among its tool calls, and installs are in the skill hub's log. The background
review and the curator store no messages, so their changes are known only from each skill's dates.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hermes_constants import get_hermes_home
from tools.skill_usage import load_usage

from ..tool_calls import StoredToolCall, parse_object, read_tool_history
from ..view import (
    MOST_ROWS,
    PERIOD,
    ViewCell,
    ViewSection,
    describe_limit,
    get_period_start,
    parse_time,
)

_TOOL = "skill_manage"
_TOOL_ACTIONS = {
    "create": "Created",
    "patch": "Edited",
    "edit": "Rewritten",
    "delete": "Deleted",
    "write_file": "File written",
    "remove_file": "File removed",
}
_HUB_ACTIONS = {"INSTALL": "Installed", "UNINSTALL": "Uninstalled", "BLOCKED": "Install refused"}
_DATED_ACTIONS = {"created_at": "Created", "last_patched_at": "Edited", "archived_at": "Archived"}
_SAME_CHANGE_SECONDS = 300  # A skill's date this near a chat's change is taken for that change.
_ADDITIONS = {"link": re.compile(r"https?://\S+"), "code": re.compile(r"```[^`]+```")}
_SCRIPT = re.compile(r"^scripts/|\.(?:sh|py|js|ps1)$")


@dataclass
class SkillChange:
    skill: str
    time: float
    action: str
    origin: str
    additions: Sequence[str] = ()


def build_skill_changes(title: str) -> ViewSection:
    history = read_tool_history(with_results_of=_TOOL)
    in_chats = [_describe_call(call) for call in history.calls if _changed_a_skill(call)]
    start = get_period_start()
    changes = [*in_chats, *_read_hub_log(), *_read_skill_dates(in_chats)]
    changes = sorted((c for c in changes if c.time >= start), key=lambda c: c.time, reverse=True)
    rows = [
        [
            ViewCell(change.skill, change.origin),
            ViewCell(time=change.time),
            ViewCell(change.action),
            ViewCell(", ".join(change.additions), tone="warning" if change.additions else None),
        ]
        for change in changes[:MOST_ROWS]
    ]
    return ViewSection(
        title,
        ("Skill", "When", "Change", "New in it"),
        rows,
        empty=f"No skill has changed in {PERIOD}.",
        note=f"{history.note} {describe_limit(len(changes))}".strip(),
    )


def _changed_a_skill(call: StoredToolCall) -> bool:
    result = parse_object(call.result) if call.tool == _TOOL else {}
    return bool(result.get("success")) and not result.get("staged")  # It may await approval.


def _describe_call(call: StoredToolCall) -> SkillChange:
    arguments = {name: str(value or "") for name, value in call.arguments.items()}
    new = " ".join(arguments.get(name, "") for name in ("content", "new_string", "file_content"))
    old = arguments.get("old_string", "")
    additions = [
        name
        for name, pattern in _ADDITIONS.items()
        if any(found not in old for found in pattern.findall(new))
    ]
    if new.strip() and _SCRIPT.search(arguments.get("file_path", "")):
        additions.append("script")
    action = _TOOL_ACTIONS.get(arguments.get("action", ""), "Changed")
    origin = f"In the session {call.session}"
    return SkillChange(arguments.get("name", ""), call.time, action, origin, additions)


def _read_hub_log() -> Iterator[SkillChange]:
    path = Path(get_hermes_home(), "skills", ".hub", "audit.log")
    lines = path.read_text("utf-8", errors="replace").splitlines() if path.exists() else []
    for words in map(str.split, lines):
        if len(words) >= 4 and words[1] in _HUB_ACTIONS and (time := parse_time(words[0])):
            origin = f"From the skill hub ({words[3]})"
            yield SkillChange(words[2], time, _HUB_ACTIONS[words[1]], origin)


def _read_skill_dates(in_chats: Sequence[SkillChange]) -> Iterator[SkillChange]:
    for skill, record in load_usage().items():
        known_times = [change.time for change in in_chats if change.skill == skill]
        for name, action in _DATED_ACTIONS.items():
            # For a skill that the agent did not write, this is only the date of its first use.
            if name == "created_at" and record.get("created_by") != "agent":
                continue
            time = parse_time(record.get(name))
            if time and all(abs(time - known) > _SAME_CHANGE_SECONDS for known in known_times):
                yield SkillChange(skill, time, action, "Not in a stored session")
