"""What a tool call did and whether it worked, read once, as it enters the ledger."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import Struct

from evident.evidence.proof.numbers import numbers_in
from evident.evidence.proof.records import Deed, RecordedToolCall
from evident.evidence.proof.shell_commands import SOMEWHERE, Act, acts_of
from evident.evidence.text.secrets import redacted, redacted_arguments

USER = "user"  # stands for a tool: of what the user says, only the figures are kept
_KEPT_CHARACTERS = 1600
_KEPT_FIGURES = 1000
_KEPT_PATHS = 50
_ID = re.compile(r"\b[0-9a-f]{8}(?=[0-9a-f-]{0,28}\b)")
_TARGETS = ("command", "cmd", "code", "path", "file_path", "target", "to", "channel", "recipient")
_BY_NAME: dict[Deed, re.Pattern[str]] = {
    "edit": re.compile(
        r"(?:write|edit|create|delete|move|update|save)_?file|patch|^(?:edit|write)$"
    ),
    "message": re.compile(r"send|e?mail$|post_message|reply|comment$|notify|^discord$|sms"),
    "command": re.compile(r"^(?:terminal|process|bash|shell|execute_code|run_\w+)$"),
    "tests": re.compile(r"run_tests"),
}
# A pipe hides the exit code of a test run, and its summary still tells.
_TESTS_FAILED = re.compile(
    r"\b[1-9]\d{0,5} (?:failed|failing|failures?|errors?)\b|\bFAIL(?:ED)?\b"
    r"|(?i:no tests (?:ran|found))"
)
_TALLIED = re.compile(r"\b(\d{1,6}) (?:passed|passing|failed|failing|skipped)")
_FAILED = re.compile(r"\s*(?:error\b|traceback|fatal:)", re.IGNORECASE)


class Observed(Struct, frozen=True, kw_only=True):
    """A tool call as its host reported it."""

    session: str
    tool: str
    began: str
    ended: str
    status: str = ""
    arguments: dict[str, object] = {}
    result: str = ""


def recorded(observed: Observed) -> RecordedToolCall:
    fields = _fields(observed.result)
    given = redacted_arguments(observed.arguments)
    assert isinstance(given, dict)
    arguments = json.dumps(given, ensure_ascii=False)
    result = redacted("\n".join(_lines(redacted_arguments(fields))) if fields else observed.result)
    target = " ".join(str(given[name]) for name in _TARGETS if name in given)
    acts = _acts(observed.tool, target)
    deeds = tuple(dict.fromkeys(act.deed for act in reversed(acts)))[::-1]
    written = tuple(dict.fromkeys(_ends(path) for act in acts for path in act.paths))
    # What an agent wrote to a file, it may quote. What it told another tool is only its own word.
    figures = numbers_in(f"{result} {arguments if 'edit' in deeds else ''}")[:_KEPT_FIGURES]
    # "7 failed, 3 passed" is also 10 tests.
    tally = sum(map(int, _TALLIED.findall(result))) if "tests" in deeds else 0
    listed = given.get("content") or fields.get("output") or result
    return RecordedToolCall(
        session=observed.session,
        tool=observed.tool,
        began=observed.began,
        ended=observed.ended,
        succeeded=_succeeded(
            observed, fields, "tests" in deeds and bool(_TESTS_FAILED.search(result))
        ),
        deeds=deeds,
        written=written if len(written) <= _KEPT_PATHS else (SOMEWHERE,),
        target=_ends(target),
        arguments=_ends(arguments),
        result="" if observed.tool == USER else _ends(result),
        figures=(*figures, tally, len(str(listed).splitlines())),
        ids=ids_in(f"{arguments} {result}") if "evident" in observed.tool + target else (),
    )


def ids_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_ID.findall(text)))[:20]


def _acts(tool: str, target: str) -> list[Act]:
    acts = [Act(deed) for deed, name in _BY_NAME.items() if name.search(tool.lower())]
    return [*acts, *acts_of(target)] if Act("command") in acts else acts


def _succeeded(observed: Observed, fields: Mapping[str, object], tests_failed: bool) -> bool | None:
    """Hermes says `ok` of a command that exited with 1, so the result is read as well."""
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
    is_under_way = observed.arguments.get("background") or fields.get("status") == "running"
    return True if observed.status == "ok" and not is_under_way else None


def _fields(result: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.JSONDecoder().raw_decode(result)[0], dict):
            return fields
    return {}


def _lines(value: object, name: str = "") -> Iterator[str]:
    """With the length of each list, which a reply may quote as a count."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lines(inner, f"{key}: ")
    elif isinstance(value, list):
        yield f"{name}({len(value)})"
        for inner in value:
            yield from _lines(inner)
    else:
        yield f"{name}{value}"


def _ends(text: str) -> str:
    half = _KEPT_CHARACTERS // 2
    return text if len(text) <= _KEPT_CHARACTERS else f"{text[:half]} … {text[-half:]}"
