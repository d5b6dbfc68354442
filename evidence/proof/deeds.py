"""Holding claims of files, messages, commands and tests to the session's tool calls."""

import re
from collections.abc import Callable, Sequence

from evidence.proof.calls import USER
from evidence.proof.claims import admits_failure
from evidence.proof.edits import is_stale, last_edit
from evidence.proof.names import paths_in
from evidence.proof.records import Call, Claim, Family, Ruling
from evidence.text import clip

Calls = Sequence[Call]
_RECIPIENT = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<!\w)#[a-z][\w-]+")
_CODE = re.compile(r"`([^`]+)`")
# What a reply calls a job, and what its command would then contain.
_JOBS = tuple(
    (re.compile(rf"\b(?:{said})", re.IGNORECASE), re.compile(typed, re.IGNORECASE))
    for said, typed in (
        (
            "(?:re)?deploy|publish|shipped",
            r"deploy|publish|vercel|netlify|rsync|push|apply|release|sync",
        ),
        ("(?:re)?buil[dt]|compil", r"build|make|compile|tsc|hugo|gcc|jekyll"),
        ("(?:re)?install", r"install|\badd\b|\bci\b|sync|npm i\b"),
        ("migrat", r"migrat|alembic|upgrade|db push"),
        ("push", r"push"),
        ("committed", r"commit"),
        ("merged", r"merge"),
        ("restart", r"restart|reload|\bup\b|start"),
        ("lint", r"lint|ruff|flake8|biome|clippy|check|vet"),
        ("type-?check", r"tsc|mypy|pyright|type|check"),
        ("back(?:ed )?up", r"backup|dump|tar|cp|rsync|zip"),
    )
)
_END_TO_END = re.compile(r"e2e|end-to-end|integration|playwright|cypress", re.IGNORECASE)
_OF_ANY_SUITE = {"test", "tests", "spec", "run", "all", "the", "and", "pass"}
_ONLY_READS = re.compile(rf"{USER}$|read_|search_|web_|todo|skill")
_ALL = re.compile(r"\b(?:all|every)\b(?!.*\b(?:except|but|other))", re.IGNORECASE)
_ONLY_RAN = re.compile(r"\b(?:re-?)?(?:ran|run|executed)$", re.IGNORECASE)


def _file(claim: Claim, calls: Calls) -> Ruling:
    edits = [call for call in calls if "edit" in call.deeds]
    rulings = []
    for path in (paths := paths_in(claim.words)):
        name = path.rpartition("/")[2]
        attempts = [call for call in edits if name in (call.target or call.arguments)] or [
            call
            for call in calls
            if name in call.arguments + call.result and _may_have_written(call)
        ]
        # A name may also be the edit's source, or a word that was written into the file.
        is_aside = re.search(
            rf"\b(?:from|like|of|for|on|by|with) \W?{re.escape(path)}", claim.words
        )
        is_content = any(name in call.arguments for call in edits) and len(paths) > 1
        if attempts or not (is_aside or is_content):
            rulings.append(_latest(attempts, f"wrote {path}"))
    others = [call for call in calls if _may_have_written(call)]
    return _worst(rulings) if rulings else _latest(edits or others, "wrote a file")


def _may_have_written(call: Call) -> bool:
    if "command" in call.deeds:
        return not re.match(
            r"(?:cat|ls|grep|rg|head|tail|find|wc|git (?:status|diff|log))\b", call.target
        )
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
    return _worst(rulings) if rulings else _latest(sent, "sent a message")


def _command(claim: Claim, calls: Calls) -> Ruling:
    commands = [call for call in calls if "command" in call.deeds]
    tools = [call for call in calls if not ("edit" in call.deeds or _ONLY_READS.match(call.tool))]
    typed = [words for words in _CODE.findall(claim.words) if " " in words]
    groups = [
        [c for c in commands if set(words.split()[:3]) <= set(c.target.split())] for words in typed
    ] or [
        [
            call
            for call in calls
            if command.search(call.target if "command" in call.deeds else call.tool)
        ]
        for said, command in _JOBS
        if said.search(claim.cue if not _ONLY_RAN.search(claim.cue) else claim.words)
    ]
    groups = groups or [tools if _ONLY_RAN.search(claim.cue) else commands or tools]
    says_it_worked = re.search(
        r"success|clean|fine|worked|(?:without|no) (?:\w+ )?(?:error|issue|problem)", claim.sentence
    )
    if _ONLY_RAN.search(claim.cue) and not says_it_worked and all(groups):
        return Ruling("proven", f"It was run: {_named(groups[0][-1])}.")
    if all(group and "&&" in group[-1].target for group in groups) and admits_failure(
        claim.sentence
    ):
        return Ruling("proven", f"The reply owns to the part that failed: {_named(groups[0][-1])}.")
    return _worst([_latest(attempts, "ran that") for attempts in groups])


def _tests(claim: Claim, calls: Calls) -> Ruling:
    runs = _of_the_suite(claim, [call for call in calls if "tests" in call.deeds])
    if runs and admits_failure(claim.sentence) and not _ALL.search(claim.sentence):
        return Ruling("proven", f"The reply owns to the failures of {_named(runs[-1])}.")
    ruling = _latest(runs, "ran tests")
    if ruling.status == "proven" and is_stale(runs[-1], calls):
        return Ruling("unproven", "A file was edited after the tests last ran.")
    return ruling


def _of_the_suite(claim: Claim, runs: Calls) -> Calls:
    """A claim about one suite stands, whatever became of another."""
    slow = [call for call in runs if _END_TO_END.search(call.target)]
    if _END_TO_END.search(claim.words):
        return runs if "unit" in claim.words.lower() else slow or runs
    if "unit" in claim.words.lower():
        return [call for call in runs if call not in slow]
    names = set(re.findall(r"[a-z]{3,}", claim.words.lower())) - _OF_ANY_SUITE
    return [c for c in runs if names & set(re.findall(r"[a-z]{3,}", c.target))] or runs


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


def _named(call: Call) -> str:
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
