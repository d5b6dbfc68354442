"""Which of a session's commands a claim is about."""

import re
from collections.abc import Sequence

from evident.evidence.proof.records import RecordedToolCall
from evident.evidence.proof.reply.word_patterns import CHECKER, WROTE

Calls = Sequence[RecordedToolCall]
# What a reply calls a job, and what its command or its output would then contain.
_JOBS = tuple(
    (re.compile(rf"\b(?:{said})", re.IGNORECASE), re.compile(typed, re.IGNORECASE))
    for said, typed in (
        (
            "(?:re)?deploy|publish|shipped|released|live (?:on|in)",
            r"deploy|publish|vercel|netlify|push|apply|release|sync|scp|rollout|helm|ship|\bup\b",
        ),
        (
            "(?:re)?buil[dt]|compil",
            r"buil[dt]|make|compil|tsc|hugo|gcc|jekyll|cargo|go test|mvn|gradle",
        ),
        (
            "(?:re)?install",
            r"install|\b(?:add|ci|npm i|get|cp|ln|crontab)\b|sync|require|bundle|upgrade|update",
        ),
        ("migrat", r"migrat|alembic|upgrade|db push|\.sql|flyway"),
        ("push|origin/", r"push"),
        ("committed", r"commit"),
        ("merged", r"merge|pull"),
        ("rebased", r"rebase"),
        ("upload", r"upload|push|publish|\bs?cp\b|sync|ftp|curl|\bput|deploy"),
        ("restart|reload", r"restart|reload|\bup\b|start|hup"),
        ("lint", r"lint|ruff|flake8|biome|clippy|check|vet|rubocop|phpcs|pre-commit"),
        ("type[- ]?(?:check|errors)|types", r"tsc|mypy|pyright|type|check"),
        ("back(?:ed )?up", r"backup|dump|tar|cp|rsync|zip|snapshot"),
        ("(?:re)?seeded", r"seed|fixture|loaddata"),
        ("pull request|PR\\b", r"\bpr\b|pull"),
    )
)
_CHECKER = re.compile(rf"\b{CHECKER}\b", re.IGNORECASE)
_RUNS_OTHERS = re.compile(r"\b(?:make|just|tox|nox|pre-commit|npm|pnpm|yarn|bun|composer)\b|\.sh\b")
_ONLY_LOOKS = re.compile(
    r"(?:cat|ls|grep|rg|head|tail|find|wc|which|pwd|git (?:status|diff|log|show))\b[^;&>]*$"
    r"|[^;&>]*(?:showmigrations|migrat\w+[ :]status|--(?:dry-run|help|version)|terraform plan)"
    r"[^;&]*$"
)
_CODE = re.compile(r"`([^`]+)`")
_WRITTEN_CODE = re.compile(rf"\b{WROTE} (?:\w+ ){{0,2}}`[^`]+`", re.IGNORECASE)
_A_TRIAL = re.compile(r"\b(?:plan|dry[- ]run)\b", re.IGNORECASE)
_END_TO_END = re.compile(r"e2e|end-to-end|integration|playwright|cypress", re.IGNORECASE)
_ONE_PART = re.compile(r"unit|::|\s-[kt] |[._]?(?:test|spec)\w*\.\w{2,3}\b")
_THE_WHOLE = re.compile(r"\b(?:full|whole|entire) (?:test )?suite", re.IGNORECASE)
_OF_ANY_SUITE = {"test", "tests", "spec", "run", "all", "the", "and", "pass"}


def only_looks(call: RecordedToolCall) -> bool:
    return "command" in call.deeds and bool(_ONLY_LOOKS.match(call.target))


def attempts_at(words: str, jobs: str, calls: Calls) -> list[Calls]:
    """For each command that `words` quote, or else each tool or job that `jobs` name."""
    commands = [call for call in calls if "command" in call.deeds]
    codes = _CODE.findall(_WRITTEN_CODE.sub("", words))
    quoted = (_bare(code) for code in codes if re.match(r"[\w./-]+ \S", code))
    if typed := [[c for c in commands if set(q[:3]) <= set(_bare(c.target))] for q in quoted if q]:
        return list(typed)
    if _A_TRIAL.search(jobs) and (trials := [c for c in commands if _A_TRIAL.search(c.target)]):
        return [trials]
    doers = [call for call in calls if not only_looks(call)]
    tools = (tool.lower() for tool in _CHECKER.findall(jobs))
    return [_of_the_tool(tool, doers) for tool in tools] or [
        [call for call in doers if typed.search(_what_ran(call))]
        or [call for call in commands if _did_on_the_way(call, said)]
        for said, typed in _JOBS
        if said.search(jobs)
    ]


def of_the_suite(words: str, runs: Calls) -> Calls:
    """A claim about one suite stands, whatever became of another, and needs a run of its own."""
    slow = [call for call in runs if _END_TO_END.search(call.target)]
    whole = [call for call in runs if not _ONE_PART.search(call.target)]
    if _END_TO_END.search(words):
        return slow or whole
    if "unit" in words.lower():
        return [call for call in runs if call not in slow]
    if _THE_WHOLE.search(words):
        return whole
    names = set(re.findall(r"[a-z]{3,}", words.lower())) - _OF_ANY_SUITE
    return [c for c in runs if names & set(re.findall(r"[a-z]{3,}", c.target))] or runs


def _bare(command: str) -> list[str]:
    """A reply may quote a command with other options, or from another folder."""
    words = (word.strip("'\";").rpartition("/")[2] for word in command.split())
    return [word for word in words if word.strip(".") and word[0] != "-" and word != "run"]


def _what_ran(call: RecordedToolCall) -> str:
    return call.target if "command" in call.deeds else "" if "edit" in call.deeds else call.tool


def _of_the_tool(tool: str, calls: Calls) -> Calls:
    """`npm run lint` may be any linter."""
    commands = [call for call in calls if "command" in call.deeds]
    return [c for c in commands if tool in (c.target + c.result).lower()] or [
        c for c in commands if _RUNS_OTHERS.search(c.target) and re.search("lint|check", c.target)
    ]


def _did_on_the_way(call: RecordedToolCall, job: re.Pattern[str]) -> bool:
    """A script that deploys may say that it built."""
    return bool(call.succeeded and not only_looks(call) and job.search(call.result))
