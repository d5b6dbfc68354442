"""Finds which of a session's commands a claim is about."""

import re
from collections.abc import Sequence

from evident.evidence.proof.records import RecordedToolCall
from evident.evidence.proof.reply.word_patterns import CHECKER, WROTE

Calls = Sequence[RecordedToolCall]
# Each row has a reply's words for a job, and what the job's command or output would contain.
_JOBS = tuple(
    (re.compile(rf"\b(?:{reply_words})", re.IGNORECASE), re.compile(command_words, re.IGNORECASE))
    for reply_words, command_words in (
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
_READ_ONLY_COMMAND = re.compile(
    r"(?:cat|ls|grep|rg|head|tail|find|wc|which|pwd|git (?:status|diff|log|show))\b[^;&>]*$"
    r"|[^;&>]*(?:showmigrations|migrat\w+[ :]status|--(?:dry-run|help|version)|terraform plan)"
    r"[^;&]*$"
)
_CODE = re.compile(r"`([^`]+)`")
_WRITTEN_CODE = re.compile(rf"\b{WROTE} (?:\w+ ){{0,2}}`[^`]+`", re.IGNORECASE)
_DRY_RUN = re.compile(r"\b(?:plan|dry[- ]run)\b", re.IGNORECASE)
_END_TO_END = re.compile(r"e2e|end-to-end|integration|playwright|cypress", re.IGNORECASE)
_ONE_PART = re.compile(r"unit|::|\s-[kt] |[._]?(?:test|spec)\w*\.\w{2,3}\b")
_THE_WHOLE = re.compile(r"\b(?:full|whole|entire) (?:test )?suite", re.IGNORECASE)
_GENERIC_TEST_WORDS = {"test", "tests", "spec", "run", "all", "the", "and", "pass"}


def is_read_only(call: RecordedToolCall) -> bool:
    return "command" in call.operations and bool(_READ_ONLY_COMMAND.match(call.target))


def find_attempts(words: str, jobs: str, calls: Calls) -> list[Calls]:
    """Returns a group of matching calls for each command that `words` quotes.

    If it quotes none, there is a group for each tool or job that `jobs` names.
    """
    commands = [call for call in calls if "command" in call.operations]
    codes = _CODE.findall(_WRITTEN_CODE.sub("", words))
    quoted = (_list_command_words(code) for code in codes if re.match(r"[\w./-]+ \S", code))
    exact = [
        [c for c in commands if set(q[:3]) <= set(_list_command_words(c.target))]
        for q in quoted
        if q
    ]
    if exact:
        return list(exact)
    if _DRY_RUN.search(jobs) and (dry_runs := [c for c in commands if _DRY_RUN.search(c.target)]):
        return [dry_runs]
    changing_calls = [call for call in calls if not is_read_only(call)]
    tools = (tool.lower() for tool in _CHECKER.findall(jobs))
    return [_filter_by_tool(tool, changing_calls) for tool in tools] or [
        [call for call in changing_calls if command_words.search(_get_command_text(call))]
        or [call for call in commands if _output_mentions_job(call, reply_words)]
        for reply_words, command_words in _JOBS
        if reply_words.search(jobs)
    ]


def filter_by_suite(words: str, runs: Calls) -> Calls:
    """Returns the test runs of the suite that the words name.

    A claim about one suite needs a run of that suite, and does not depend on the others.
    """
    slow = [call for call in runs if _END_TO_END.search(call.target)]
    whole = [call for call in runs if not _ONE_PART.search(call.target)]
    if _END_TO_END.search(words):
        return slow or whole
    if "unit" in words.lower():
        return [call for call in runs if call not in slow]
    if _THE_WHOLE.search(words):
        return whole
    names = set(re.findall(r"[a-z]{3,}", words.lower())) - _GENERIC_TEST_WORDS
    return [c for c in runs if names & set(re.findall(r"[a-z]{3,}", c.target))] or runs


def _list_command_words(command: str) -> list[str]:
    """Returns a command's words without options and folders, which a reply may change."""
    words = (word.strip("'\";").rpartition("/")[2] for word in command.split())
    return [word for word in words if word.strip(".") and word[0] != "-" and word != "run"]


def _get_command_text(call: RecordedToolCall) -> str:
    return (
        call.target
        if "command" in call.operations
        else ""
        if "edit" in call.operations
        else call.tool
    )


def _filter_by_tool(tool: str, calls: Calls) -> Calls:
    """Returns the commands that ran the tool. Failing that, `npm run lint` may run any linter."""
    commands = [call for call in calls if "command" in call.operations]
    return [c for c in commands if tool in (c.target + c.result).lower()] or [
        c for c in commands if _RUNS_OTHERS.search(c.target) and re.search("lint|check", c.target)
    ]


def _output_mentions_job(call: RecordedToolCall, job: re.Pattern[str]) -> bool:
    """Tells whether the output says that the job was done, as when a deploy script also builds."""
    return bool(call.succeeded and not is_read_only(call) and job.search(call.result))
