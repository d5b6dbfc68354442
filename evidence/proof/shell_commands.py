"""Works out what a shell command line does, and in which order. Nothing is run or expanded."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evident.evidence.proof.records import Operation

UNKNOWN_PATH = "?"  # It replaces the paths of an edit that does not name its files.
_LONGEST_COMMAND = 2000
_HEREDOC = re.compile(r"<<-? ?['\"]?(\w{1,40})")
_TOKEN = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|[<>]&|&>|[;&|\n]|[^;&|\n'"<>]+|.""", re.DOTALL)
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""")
_A_SUBSHELL = re.compile(r"""\b(?:(?:ba|z)?sh -l?c|ssh \S+) (['"])(.*)\1""")
_REDIRECTED = re.compile(r"(?<![=>-])>>? ?([a-zA-Z.~/_$][^\s<>]*)")
_SCRATCH = re.compile(r"/dev/|/tmp/[^/]*$")
_BEFORE_THE_PROGRAM = r"^[\s({]*(?:(?:sudo|do|then|time|xargs(?: -\S+)*|\w+=\S*) ){0,6}"
_EDITS_ITS_OPERANDS = re.compile(
    rf"\b(?:sed|perl) (?:-\w+ ){{0,4}}(?:-\w{{0,4}}i|--in-place)\S*(?: -\w+)* (?:\S+ )?"
    rf"|{_BEFORE_THE_PROGRAM}(?:tee|mv|rm|touch|truncate|(?:cp|rsync|ln)(?: -\S+)* \S+) "
)
_EDITS = re.compile(
    rf"{_BEFORE_THE_PROGRAM}patch |--(?:write|fix)\b|\b(?:gofmt -w|(?:go|cargo) fmt|ruff format"
    r"|black)(?!\S| .*--(?:check|diff))|\bgit (?:apply|(?:checkout|switch)(?! -[bc] )|restore"
    r"|revert|reset --hard|pull|merge|rebase|cherry-pick|stash(?! list| show)|mv|rm)\b"
)
_CODE_THAT_EDITS = re.compile(
    r"\.write(?:_text|_bytes)?\(|\b(?:write_?file\w*|patch|to_csv)\(", re.I
)
_SENDS = re.compile(
    r"\b(?:sendmail|mailx?|mutt|msmtp|smtplib|himalaya|hermes send|gh (?:pr|issue) (?:comment"
    r"|create|review))\b|hooks\.slack|/webhooks?\b|_WEBHOOK|sendMessage|postMessage"
)
_TESTS = re.compile(
    r"\b(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit|pest|tox|nox|ctest|bats|cypress run"
    r"|gh (?:run|pr checks)|(?:npm|pnpm|yarn|bun|deno|go|cargo|make|just|mvnw?|gradlew?|dotnet|mix"
    r"|playwright|rails|rake|swift|flutter|dart|artisan|composer|bazel|sbt|ng|turbo|nx|manage\.py"
    r"|node)(?: run)?(?: -\S+(?: \S+)?){0,2} -{0,2}(?:test|(?<!cargo )check|e2e|nextest|verify))"
    r"|(?:bin/|scripts/|run[_-]|\./)tests?\b"
    r"|\b(?:ruby|python3?|node|php|perl|bash|sh) (?:-\S+ ){0,3}(?:\S*[/_.])?(?:tests?|spec)[/_.]"
)
_RUNS_NO_TEST = re.compile(
    r"--(?:collect-only|co|list\w*|version|help|no-run|dry-run)\b"
    r"|^\s*(?:cat|ls|grep|rg|which|echo|sed|git|cd|(?:uv )?pip3? install|npm i(?:nstall)?) "
)
_RUNS_EVIDENT = re.compile(r"\bevident (?:scan|verify|check|gate|call)\b")


class ShellOperation(NamedTuple):
    kind: Operation
    paths: tuple[str, ...] = ()  # The paths that an edit wrote.


def find_operations(line: str) -> Iterator[ShellOperation]:
    """Yields the edits, messages, test runs and Evident runs of a command line."""
    if _CODE_THAT_EDITS.search(line):
        yield ShellOperation("edit", (UNKNOWN_PATH,))
    if _SENDS.search(line):
        yield ShellOperation("message")
    for outer in _split_commands(line):
        inner = _A_SUBSHELL.search(outer)
        for command in _split_commands(inner[2]) if inner else (outer,):
            yield from _find_command_operations(command)


def _find_command_operations(command: str) -> Iterator[ShellOperation]:
    bare = _QUOTED.sub(lambda found: re.sub(r"[\s<>]", "_", found[0][1:-1]) or "_", command)
    written = _REDIRECTED.findall(bare)
    if editor := _EDITS_ITS_OPERANDS.search(bare):
        operands = re.split(r"\d?[<>]", bare[editor.end() :])[0].split()
        written += [word for word in operands if not word.startswith("-")] or [UNKNOWN_PATH]
    elif _EDITS.search(bare):
        written.append(UNKNOWN_PATH)
    if kept := tuple(path for path in written if not _SCRATCH.match(path)):
        yield ShellOperation("edit", kept)
    if not editor and _TESTS.search(command) and not _RUNS_NO_TEST.search(command):
        yield ShellOperation("tests")
    if _RUNS_EVIDENT.search(bare):
        yield ShellOperation("run")


def _split_commands(line: str) -> Iterator[str]:
    tokens: list[str] = []
    for token in (*_TOKEN.findall(_remove_heredocs(line)), ";"):
        if token in (";", "&", "|", "\n"):
            yield "".join(tokens)[:_LONGEST_COMMAND]
            tokens = []
        else:
            tokens.append(token)


def _remove_heredocs(line: str) -> str:
    """Removes the bodies of heredocs, which are data and not commands."""
    kept, until = [], ""
    for each in line.replace("\\\n", " ").splitlines():
        if until:
            until = "" if each.strip() == until else until
        else:
            kept.append(each)
            until = found[1] if (found := _HEREDOC.search(each)) else ""
    return "\n".join(kept)
