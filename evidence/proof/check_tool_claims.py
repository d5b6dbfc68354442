"""Holding claims of files, messages, commands and tests to the session's tool calls."""

import re
from collections.abc import Callable, Sequence

from evident.evidence.proof.match_commands import Calls, attempts_at, of_the_suite, only_looks
from evident.evidence.proof.records import Claim, Family, RecordedToolCall, Ruling
from evident.evidence.proof.reply.find_claims import admits_failure
from evident.evidence.proof.reply.named_locations import files_in, paths_in
from evident.evidence.proof.reply.word_patterns import FIXED, WROTE
from evident.evidence.proof.stale_evidence import is_followed_by, is_stale, last_edit
from evident.evidence.proof.tool_calls import USER
from evident.evidence.text.normalize import clip

_RECIPIENT = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<!\w)#[a-z][\w-]+")
_ONLY_READS = re.compile(rf"{USER}$|read_|search_|web_|todo|skill")
_ALL = re.compile(r"\b(?:all|every)\b(?!.*\b(?:except|but|other|apart))", re.IGNORECASE)
_SOME = re.compile(r"\d|\b(?:most|some|others?|rest|remaining|else|new)\b", re.IGNORECASE)
_ONLY_RAN = re.compile(
    r"\b(?:re-?)?(?:ran|run|executed|kicked off|started|triggered)\b(?! to)", re.I
)
_IT_WORKED = re.compile(
    r"success|\bclean|\bfine|worked|to completion|(?:without|no) (?:\w+ )?(?:error|issue|problem)"
)
_SURELY_WROTE = re.compile(rf"\b(?:{WROTE}|{FIXED}|put|made|now|saved)\b", re.IGNORECASE)
# A name may also be the edit's source, or what it was about.
_IN_PASSING = re.compile(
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


def _file(claim: Claim, calls: Calls) -> Ruling:
    edits = [call for call in calls if "edit" in call.deeds]
    paths, rulings = files_in(claim.words) or paths_in(claim.words.replace("`", "@")), []
    for path in paths:
        name = path.rpartition("/")[2]
        attempts = _writes_to(path.lstrip("./~"), calls) or [
            call for call in _writes_to(name, calls) if not _is_a_namesake(path, call)
        ]
        before = claim.words.partition(path)[0]
        is_aside = _IN_PASSING.search(before) and not _SAVED_AS.search(before)
        is_content = any(name in call.arguments for call in edits) and len(paths) > 1
        if not (attempts or _SURELY_WROTE.search(claim.cue)):  # the verb may have meant a look
            attempts = [c for c in calls if name in c.arguments or _was_found(name, c)]
        if attempts and _edited_before_failing(attempts[-1]):
            rulings.append(Ruling("proven", f"It got past the edit: {_named(attempts[-1])}."))
        elif attempts or not ((is_aside and edits) or is_content):
            rulings.append(_latest(attempts, f"wrote {path}"))
    if rulings:
        return _worst(rulings)
    # Nothing says which edit is meant, so one that failed may be another.
    writes = edits or [call for call in calls if _may_have_written(call)]
    return _latest([call for call in writes if call.succeeded] or writes, "wrote a file")


def _writes_to(name: str, calls: Calls) -> Calls:
    edits = [c for c in calls if "edit" in c.deeds and name in (c.target or c.arguments)]
    return edits or [
        call
        for call in calls
        if _may_have_written(call)
        and (
            name in call.arguments + call.result
            or (
                _MANIFEST.search(name) and "command" in call.deeds and _INSTALLS.search(call.target)
            )
            or any("*" in path for path in call.written)
        )
    ]


def _is_a_namesake(path: str, call: RecordedToolCall) -> bool:
    """As `staging/app.yaml` is of `production/app.yaml`."""
    named, written = (each.lstrip("./~").split("/")[-2:-1] for each in (path, call.target))
    return "command" not in call.deeds and bool(named and written) and named != written


def _was_found(name: str, call: RecordedToolCall) -> bool:
    return name in call.result and not call.target.startswith("ls")


def _edited_before_failing(call: RecordedToolCall) -> bool:
    return is_followed_by(call, "tests") and bool(_TESTS_RAN.search(call.result))


def _may_have_written(call: RecordedToolCall) -> bool:
    if "command" in call.deeds:
        return "edit" in call.deeds or not only_looks(call)
    return "edit" in call.deeds or bool(
        re.match(r"evident_|memory|\w+_(?:generate|manage)", call.tool)
    )


def _message(claim: Claim, calls: Calls) -> Ruling:
    sent = [call for call in calls if "message" in call.deeds]
    rulings = [
        _latest(
            [c for c in sent if name.lstrip("#").lower() in (c.arguments + c.result).lower()],
            f"sent a message to {name}",
        )
        for name in _RECIPIENT.findall(claim.words)
    ]
    names = re.findall(r"(?<=\w )[A-Z][a-z]{2,}", claim.words)
    theirs = [c for c in sent if any(name.lower() in c.target.lower() for name in names)]
    if not theirs and admits_failure(claim.reply):
        theirs = [call for call in sent if call.succeeded]
    return _worst(rulings) if rulings else _latest(theirs or sent, "sent a message")


def _command(claim: Claim, calls: Calls) -> Ruling:
    only_ran = _ONLY_RAN.search(claim.cue) and not _IT_WORKED.search(claim.sentence)
    tools = [call for call in calls if not _ONLY_READS.match(call.tool)]
    tools = [call for call in tools if "command" in call.deeds or "edit" not in call.deeds]
    doers = [call for call in tools if not only_looks(call)]
    named = claim.words if _ONLY_RAN.search(claim.cue) else claim.cue
    groups = attempts_at(claim.words, named, [call for call in calls if call in tools]) or [
        tools if only_ran else [call for call in doers if "command" in call.deeds] or doers
    ]
    if not all(groups):
        return _latest((), "ran that")
    if only_ran:
        return Ruling("proven", f"It was run: {_named(groups[0][-1])}.")
    is_partial = all("&&" in group[-1].target or len(group) > 1 for group in groups)
    if is_partial and admits_failure(claim.sentence):
        return Ruling("proven", f"The reply owns to the part that failed: {_named(groups[0][-1])}.")
    return _worst([_latest(attempts, "ran that") for attempts in groups])


def _tests(claim: Claim, calls: Calls) -> Ruling:
    runs = of_the_suite(claim.words, [call for call in calls if "tests" in call.deeds])
    # "20 passed" is true beside "3 failed", wherever the reply says that.
    admission = claim.reply if _SOME.search(claim.words) else claim.sentence
    has_failed = runs and runs[-1].succeeded is False
    if has_failed and admits_failure(admission) and not _ALL.search(claim.sentence):
        return Ruling("proven", f"The reply owns to the failures of {_named(runs[-1])}.")
    ruling = _latest(runs, "ran those tests")
    if ruling.status == "proven" and is_stale(runs[-1], calls):
        return Ruling("unproven", "A file was edited after the tests last ran.")
    return ruling


def _checked(_: Claim, calls: Calls) -> Ruling:
    """Of work that is no website's, any look at the outcome will do."""
    edited = last_edit(calls)
    return _latest(
        [c for c in calls if c.ended > edited and c.tool != USER], "checked it afterwards"
    )


def _read(claim: Claim, calls: Calls) -> Ruling:
    names = [path.rpartition("/")[2] for path in paths_in(claim.words)]
    return _latest([c for c in calls if any(n in c.arguments + c.result for n in names)], "read it")


def _latest(attempts: Calls, deed: str) -> Ruling:
    if not attempts:
        return Ruling("unproven", f"No tool call in this session {deed}.")
    last = attempts[-1]
    if last.succeeded is None:
        return Ruling("unproven", f"Nothing says how {_named(last)} ended.")
    if not last.succeeded:
        return Ruling("contradicted", f"The last attempt failed: {_named(last)}.")
    return Ruling("proven", f"It succeeded: {_named(last)}.")


def _worst(rulings: Sequence[Ruling]) -> Ruling:
    return min(rulings, key=lambda r: ("contradicted", "unproven", "proven").index(r.status))


def _named(call: RecordedToolCall) -> str:
    return f"{call.tool} ({clip(call.target, 80)})" if call.target else call.tool


RULES: dict[Family, Callable[[Claim, Calls], Ruling]] = {
    "file": _file,
    "message": _message,
    "command": _command,
    "tests": _tests,
    "fixed": _file,
    "verified": _checked,
    "reviewed": _read,
}
