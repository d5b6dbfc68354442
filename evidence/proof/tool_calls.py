"""Works out what a tool call did and whether it succeeded, once, when it enters the ledger."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import Struct

from evident.evidence.proof.match_numbers import find_numbers
from evident.evidence.proof.records import Operation, RecordedToolCall
from evident.evidence.proof.shell_commands import UNKNOWN_PATH, ShellOperation, find_operations
from evident.evidence.text.secrets import redact_arguments, redacted

# The user's messages are recorded as calls to this tool. Only their figures are kept.
USER_TOOL = "user"
_KEPT_CHARACTERS = 1600
_KEPT_FIGURES = 1000
_KEPT_PATHS = 50
_ID = re.compile(r"\b[0-9a-f]{8}(?=[0-9a-f-]{0,28}\b)")
_TARGETS = ("command", "cmd", "code", "path", "file_path", "target", "to", "channel", "recipient")
_TOOL_NAMES: dict[Operation, re.Pattern[str]] = {
    "edit": re.compile(
        r"(?:write|edit|create|delete|move|update|save)_?file|patch|^(?:edit|write)$"
    ),
    "message": re.compile(r"send|e?mail$|post_message|reply|comment$|notify|^discord$|sms"),
    "command": re.compile(r"^(?:terminal|process|bash|shell|execute_code|run_\w+)$"),
    "tests": re.compile(r"run_tests"),
}
# A pipe hides the exit code of a test run, but the run's summary still shows a failure.
_TESTS_FAILED = re.compile(
    r"\b[1-9]\d{0,5} (?:failed|failing|failures?|errors?)\b|\bFAIL(?:ED)?\b"
    r"|(?i:no tests (?:ran|found))"
)
_TALLIED = re.compile(r"\b(\d{1,6}) (?:passed|passing|failed|failing|skipped)")
_FAILED = re.compile(r"\s*(?:error\b|traceback|fatal:)", re.IGNORECASE)


class ObservedToolCall(Struct, frozen=True, kw_only=True):
    """A tool call as its host reported it."""

    session: str
    tool: str
    began: str
    ended: str
    status: str = ""
    arguments: dict[str, object] = {}
    result: str = ""


def record_tool_call(observed: ObservedToolCall) -> RecordedToolCall:
    """Returns the ledger's record of a call: classified, redacted and truncated."""
    fields = _parse_fields(observed.result)
    given = redact_arguments(observed.arguments)
    assert isinstance(given, dict)
    arguments = json.dumps(given, ensure_ascii=False)
    result = redacted(
        "\n".join(_flatten_to_lines(redact_arguments(fields))) if fields else observed.result
    )
    target = " ".join(str(given[name]) for name in _TARGETS if name in given)
    found_operations = _list_operations(observed.tool, target)
    operations = tuple(dict.fromkeys(each.kind for each in reversed(found_operations)))[::-1]
    written = tuple(
        dict.fromkeys(_keep_both_ends(path) for each in found_operations for path in each.paths)
    )
    # An agent may quote a figure that it wrote to a file. Its arguments to other tools prove
    # nothing.
    figures = find_numbers(f"{result} {arguments if 'edit' in operations else ''}")[:_KEPT_FIGURES]
    # "7 failed, 3 passed" is also 10 tests.
    tally = sum(map(int, _TALLIED.findall(result))) if "tests" in operations else 0
    listed = given.get("content") or fields.get("output") or result
    return RecordedToolCall(
        session=observed.session,
        tool=observed.tool,
        began=observed.began,
        ended=observed.ended,
        succeeded=_read_success(
            observed, fields, "tests" in operations and bool(_TESTS_FAILED.search(result))
        ),
        operations=operations,
        written=written if len(written) <= _KEPT_PATHS else (UNKNOWN_PATH,),
        target=_keep_both_ends(target),
        arguments=_keep_both_ends(arguments),
        result="" if observed.tool == USER_TOOL else _keep_both_ends(result),
        figures=(*figures, tally, len(str(listed).splitlines())),
        ids=find_ids(f"{arguments} {result}") if "evident" in observed.tool + target else (),
    )


def find_ids(text: str) -> tuple[str, ...]:
    """Returns the first eight characters of each run id or test id in the text."""
    return tuple(dict.fromkeys(_ID.findall(text)))[:20]


def _list_operations(tool: str, target: str) -> list[ShellOperation]:
    found_operations = [
        ShellOperation(operation)
        for operation, name in _TOOL_NAMES.items()
        if name.search(tool.lower())
    ]
    return (
        [*found_operations, *find_operations(target)]
        if ShellOperation("command") in found_operations
        else found_operations
    )


def _read_success(
    observed: ObservedToolCall, fields: Mapping[str, object], tests_failed: bool
) -> bool | None:
    """Tells whether the call succeeded, or returns None if that is unknown.

    Hermes reports `ok` for a command that exited with 1, so the result is read too.
    """
    has_failed = (
        tests_failed
        or fields.get("error")
        or False in (fields.get("success", True), fields.get("ok", True))
        or fields.get("exit_code")
        or fields.get("status") in ("error", "failed", "timeout", "blocked")
        or fields.get("state") in ("unavailable", "error")
        or _FAILED.match(observed.result)
    )
    if has_failed or observed.status in ("error", "blocked", "timeout", "cancelled"):
        return False
    is_running = observed.arguments.get("background") or fields.get("status") == "running"
    return True if observed.status == "ok" and not is_running else None


def _parse_fields(result: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.JSONDecoder().raw_decode(result)[0], dict):
            return fields
    return {}


def _flatten_to_lines(value: object, name: str = "") -> Iterator[str]:
    """Yields a line for each value and for each list's length, which a reply may quote."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten_to_lines(inner, f"{key}: ")
    elif isinstance(value, list):
        yield f"{name}({len(value)})"
        for inner in value:
            yield from _flatten_to_lines(inner)
    else:
        yield f"{name}{value}"


def _keep_both_ends(text: str) -> str:
    half = _KEPT_CHARACTERS // 2
    return text if len(text) <= _KEPT_CHARACTERS else f"{text[:half]} … {text[-half:]}"
