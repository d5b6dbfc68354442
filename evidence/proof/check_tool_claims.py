"""Checks claims about files, messages, commands and tests against the session's tool calls."""

import re
from collections.abc import Callable, Sequence

from evident.evidence.proof.match_commands import (
    Calls,
    filter_by_suite,
    find_attempts,
    is_read_only,
)
from evident.evidence.proof.records import Claim, ClaimFamily, ClaimResult, RecordedToolCall
from evident.evidence.proof.reply.find_claims import admits_failure
from evident.evidence.proof.reply.named_locations import find_files, find_paths
from evident.evidence.proof.reply.word_patterns import FIXED, WROTE
from evident.evidence.proof.stale_evidence import find_last_edit_time, is_followed_by, is_stale
from evident.evidence.proof.tool_calls import USER_TOOL
from evident.evidence.text.normalize import clip

_RECIPIENT = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<!\w)#[a-z][\w-]+")
_ONLY_READS = re.compile(rf"{USER_TOOL}$|read_|search_|web_|todo|skill")
_ALL = re.compile(r"\b(?:all|every)\b(?!.*\b(?:except|but|other|apart))", re.IGNORECASE)
_SOME = re.compile(r"\d|\b(?:most|some|others?|rest|remaining|else|new)\b", re.IGNORECASE)
_ONLY_RAN = re.compile(
    r"\b(?:re-?)?(?:ran|run|executed|kicked off|started|triggered)\b(?! to)", re.I
)
_IT_WORKED = re.compile(
    r"success|\bclean|\bfine|worked|to completion|(?:without|no) (?:\w+ )?(?:error|issue|problem)"
)
_SURELY_WROTE = re.compile(rf"\b(?:{WROTE}|{FIXED}|put|made|now|saved)\b", re.IGNORECASE)
# After one of these words, a file name is the edit's source or topic, and not its target.
_INCIDENTAL_MENTION = re.compile(
    r"\b(?:from|like|of|for|on|by|with|as|than|match\w*|reads?|uses?|imports?|loads?) \W?$"
)
_SAVED_AS = re.compile(r"\b(?:(?:saved|it|out) \w+|(?:saved|exported) .{1,80} as) \W?$", re.I)
_MANIFEST = re.compile(
    r"package(?:-lock)?\.json|\.lock$|-lock\.yaml|go\.(?:mod|sum)|(?:Cargo|pyproject)\.toml"
)
_INSTALLS = re.compile(
    r"\b(?:install|i|add|remove|uninstall|update|upgrade|lock|get|tidy|version)\b"
)
_TESTS_RAN = re.compile(r"\d (?:passed|passing|failed|failing)")


def _judge_file_claim(claim: Claim, calls: Calls) -> ClaimResult:
    edits = [call for call in calls if "edit" in call.operations]
    paths, results = find_files(claim.words) or find_paths(claim.words.replace("`", "@")), []
    for path in paths:
        name = path.rpartition("/")[2]
        attempts = _find_writes(path.lstrip("./~"), calls) or [
            call for call in _find_writes(name, calls) if not _is_in_another_folder(path, call)
        ]
        before = claim.words.partition(path)[0]
        is_incidental = _INCIDENTAL_MENTION.search(before) and not _SAVED_AS.search(before)
        is_content = any(name in call.arguments for call in edits) and len(paths) > 1
        # The verb may mean that the file was only read.
        if not (attempts or _SURELY_WROTE.search(claim.trigger)):
            attempts = [c for c in calls if name in c.arguments or _is_in_result(name, c)]
        if attempts and _edited_before_failing(attempts[-1]):
            results.append(
                ClaimResult(
                    "proven",
                    f"The edit was made before the tests ran: {_describe_call(attempts[-1])}.",
                )
            )
        elif attempts or not ((is_incidental and edits) or is_content):
            results.append(_judge_last_attempt(attempts, f"wrote {path}"))
    if results:
        return _pick_worst(results)
    # The claim names no file, so a failed edit may be a different one.
    writes = edits or [call for call in calls if _may_have_written(call)]
    return _judge_last_attempt(
        [call for call in writes if call.succeeded] or writes, "wrote a file"
    )


def _find_writes(name: str, calls: Calls) -> Calls:
    edits = [c for c in calls if "edit" in c.operations and name in (c.target or c.arguments)]
    return edits or [
        call
        for call in calls
        if _may_have_written(call)
        and (
            name in call.arguments + call.result
            or (
                _MANIFEST.search(name)
                and "command" in call.operations
                and _INSTALLS.search(call.target)
            )
            or any("*" in path for path in call.written)
        )
    ]


def _is_in_another_folder(path: str, call: RecordedToolCall) -> bool:
    """Tells whether the call wrote a file of the same name in another folder.

    For example, `staging/app.yaml` is not `production/app.yaml`.
    """
    named, written = (each.lstrip("./~").split("/")[-2:-1] for each in (path, call.target))
    return "command" not in call.operations and bool(named and written) and named != written


def _is_in_result(name: str, call: RecordedToolCall) -> bool:
    return name in call.result and not call.target.startswith("ls")


def _edited_before_failing(call: RecordedToolCall) -> bool:
    return is_followed_by(call, "tests") and bool(_TESTS_RAN.search(call.result))


def _may_have_written(call: RecordedToolCall) -> bool:
    if "command" in call.operations:
        return "edit" in call.operations or not is_read_only(call)
    return "edit" in call.operations or bool(
        re.match(r"evident_|memory|\w+_(?:generate|manage)", call.tool)
    )


def _judge_message_claim(claim: Claim, calls: Calls) -> ClaimResult:
    sent = [call for call in calls if "message" in call.operations]
    results = [
        _judge_last_attempt(
            [c for c in sent if name.lstrip("#").lower() in (c.arguments + c.result).lower()],
            f"sent a message to {name}",
        )
        for name in _RECIPIENT.findall(claim.words)
    ]
    names = re.findall(r"(?<=\w )[A-Z][a-z]{2,}", claim.words)
    to_recipient = [c for c in sent if any(name.lower() in c.target.lower() for name in names)]
    if not to_recipient and admits_failure(claim.reply):
        to_recipient = [call for call in sent if call.succeeded]
    return (
        _pick_worst(results)
        if results
        else _judge_last_attempt(to_recipient or sent, "sent a message")
    )


def _judge_command_claim(claim: Claim, calls: Calls) -> ClaimResult:
    only_ran = _ONLY_RAN.search(claim.trigger) and not _IT_WORKED.search(claim.sentence)
    tools = [call for call in calls if not _ONLY_READS.match(call.tool)]
    tools = [
        call for call in tools if "command" in call.operations or "edit" not in call.operations
    ]
    changing_calls = [call for call in tools if not is_read_only(call)]
    named = claim.words if _ONLY_RAN.search(claim.trigger) else claim.trigger
    groups = find_attempts(claim.words, named, [call for call in calls if call in tools]) or [
        tools
        if only_ran
        else [call for call in changing_calls if "command" in call.operations] or changing_calls
    ]
    if not all(groups):
        return _judge_last_attempt((), "ran that")
    if only_ran:
        return ClaimResult("proven", f"It was run: {_describe_call(groups[0][-1])}.")
    is_partial = all("&&" in group[-1].target or len(group) > 1 for group in groups)
    if is_partial and admits_failure(claim.sentence):
        return ClaimResult(
            "proven", f"The reply admits the part that failed: {_describe_call(groups[0][-1])}."
        )
    return _pick_worst([_judge_last_attempt(attempts, "ran that") for attempts in groups])


def _judge_tests_claim(claim: Claim, calls: Calls) -> ClaimResult:
    runs = filter_by_suite(claim.words, [call for call in calls if "tests" in call.operations])
    # "20 passed" is true even though 3 failed, if the reply admits that anywhere.
    admission = claim.reply if _SOME.search(claim.words) else claim.sentence
    has_failed = runs and runs[-1].succeeded is False
    if has_failed and admits_failure(admission) and not _ALL.search(claim.sentence):
        return ClaimResult(
            "proven", f"The reply admits the failures of {_describe_call(runs[-1])}."
        )
    result = _judge_last_attempt(runs, "ran those tests")
    if result.status == "proven" and is_stale(runs[-1], calls):
        return ClaimResult("unproven", "A file was edited after the tests last ran.")
    return result


def _judge_verified_claim(_: Claim, calls: Calls) -> ClaimResult:
    """Judges a claim that is not about a website. Any tool call after the last edit proves it."""
    edited = find_last_edit_time(calls)
    return _judge_last_attempt(
        [c for c in calls if c.ended > edited and c.tool != USER_TOOL], "checked it afterwards"
    )


def _judge_reviewed_claim(claim: Claim, calls: Calls) -> ClaimResult:
    names = [path.rpartition("/")[2] for path in find_paths(claim.words)]
    return _judge_last_attempt(
        [c for c in calls if any(n in c.arguments + c.result for n in names)], "read it"
    )


def _judge_last_attempt(attempts: Calls, action: str) -> ClaimResult:
    """Judges by the outcome of the last attempt. `action` says what the attempts tried to do."""
    if not attempts:
        return ClaimResult("unproven", f"No tool call in this session {action}.")
    last = attempts[-1]
    if last.succeeded is None:
        return ClaimResult("unproven", f"Nothing says how {_describe_call(last)} ended.")
    if not last.succeeded:
        return ClaimResult("contradicted", f"The last attempt failed: {_describe_call(last)}.")
    return ClaimResult("proven", f"It succeeded: {_describe_call(last)}.")


def _pick_worst(results: Sequence[ClaimResult]) -> ClaimResult:
    return min(results, key=lambda r: ("contradicted", "unproven", "proven").index(r.status))


def _describe_call(call: RecordedToolCall) -> str:
    return f"{call.tool} ({clip(call.target, 80)})" if call.target else call.tool


JUDGES: dict[ClaimFamily, Callable[[Claim, Calls], ClaimResult]] = {
    "file": _judge_file_claim,
    "message": _judge_message_claim,
    "command": _judge_command_claim,
    "tests": _judge_tests_claim,
    "fixed": _judge_file_claim,
    "verified": _judge_verified_claim,
    "reviewed": _judge_reviewed_claim,
}
