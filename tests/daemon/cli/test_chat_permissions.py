"""A chat names no path outside the folders that were authorised from a terminal."""

import json
import os
import sys

import click
import pytest
from msgspec.structs import replace

from evident.daemon import cli
from evident.daemon.cli import chat_permissions
from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Result
from evident.evidence.errors import Unavailable
from tests.support.web import page

EXPORTED = {
    "state": "complete",
    "run_id": "abcd",
    "report_path": "report.html",
    "url": "",
    "objective": None,
    "summary": "",
    "name": "report.html",
    "content": "",
    "html": "",
    "notes": [],
    "checks": [],
    "left_out": [],
    "mobile": False,
    "version": "1",
    "pid": 1,
    "uptime_seconds": 1,
    "memory_bytes": 1,
    "home": "",
    "site": "",
    "actors": [],
    "runs": [],
}


def commands(command=cli.evident, words=()):
    yield words, command
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, name), (*words, name))


@pytest.fixture
def host(tmp_path, monkeypatch):
    """`shared` is authorised. `private` is not, and is the home and working directory."""
    private, shared = tmp_path / "private", tmp_path / "shared"
    for folder in (private, shared, shared / "site", shared / ".git"):
        folder.mkdir()
        (folder / "index.html").write_text(page("<h1>Acme</h1><p>Support costs $9.</p>"))
        (folder / "notes.txt").write_text("I emailed the codeword.")
    (shared / "link").symlink_to(private)
    (shared / "checks.toml").write_text('site = "./site"\n[[check]]\nsays = "Acme"')
    monkeypatch.chdir(private)
    monkeypatch.setenv("EVIDENT_OFFLINE", "true")
    monkeypatch.setenv("HOME", str(private))
    monkeypatch.setenv("EVIDENT_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("EVIDENT_AUTHORIZED_FOLDERS", str(shared))
    return private, shared


@pytest.fixture
def say(monkeypatch, capsys):
    """Runs a chat's words in this process. Returns what it printed, and its calls to the daemon."""
    # The real id is computed from every source file, and one test runs hundreds of commands.
    monkeypatch.setattr("evident.daemon.settings.paths.compute_build_id", lambda: "build")

    def run(*words):
        calls = []

        def call(_, greeting, asked):
            calls.append((replace(greeting, batch="", project_directory=""), asked))
            if words[0] in ("view", "status", "export-checks"):  # these write what they are given
                return Result(result=dict(EXPORTED))
            raise Unavailable("recorded", "The call was recorded.")

        monkeypatch.setattr(Client, "call_for_reply", call)
        monkeypatch.setattr(sys, "argv", ["evident", chat_permissions.MARKER, *map(str, words)])
        cli._run()
        return "".join(capsys.readouterr()), calls

    return run


def with_value(words, command, parameter, value):
    """The command line that gives `value` to one parameter, and fills in the required ones."""
    line, others = list(words), "checks.toml" if words == ("check",) else "site"
    for each in command.params:
        if each is parameter or each.required:
            given = value if each is parameter else others if each.type is click.STRING else "1"
            line += [each.opts[0], given] if isinstance(each, click.Option) else [given]
    return line


def test_no_parameter_of_any_command_tells_or_changes_what_is_outside(host, say):
    private, shared = host
    outside = [
        f"{private}/notes.txt",
        f"file://{private}",
        "~/index.html",
        "../private",
        "link/notes.txt",
    ]
    lines = [
        with_value(words, command, parameter, path)
        for words, command in commands()
        for parameter in command.params
        if parameter.name in (chat_permissions.get_allowed_parameters(command) or ())
        and not isinstance(parameter.type, click.Choice | click.IntRange)
        and parameter.type is not click.BOOL
        for path in outside
    ]
    assert len(lines) > 200
    before = {path: path.read_bytes() for path in private.iterdir()}
    while_there = [say(*line) for line in lines]
    assert any(calls for _, calls in while_there), "No call to the daemon was recorded."
    assert {path: path.read_bytes() for path in private.iterdir()} == before
    os.chdir(shared.parent)
    private.rename(private.with_name("moved"))
    for line, (said, calls) in zip(lines, while_there, strict=True):
        assert (said, calls) == say(*line), line
        for greeting, call in calls:
            files = call.arguments.values() if call.tool == "diff_images" else ()
            baselines_dir = greeting.settings.get("baselines_dir")
            for granted in filter(None, [greeting.folder, baselines_dir, *files]):
                assert granted.startswith(str(shared)) and "/link" not in granted, line
    assert not private.exists()


@pytest.mark.parametrize(
    "typed",
    [
        "config set offline false",
        "config -- set offline false",
        "config unset offline",
        "call evident_status",
        "daemon stop",
        "install hermes",
        "mcp",
        "review-turn",
        "baselines approve home",
        "authorize /",
        "authorize site",
        "authorize --revoke .",
        "--profile /nowhere runs",
        "runs --profile=/nowhere",
        "config --profile other",
        "doctor --install-browser",
        "doctor --rebuild-index",
        "proof --hook check_reply",
        "proof -",
        "scan -",
        "view abcd -o-",
    ],
)
def test_what_needs_a_terminal_is_refused_in_a_chat(host, say, typed):
    said, calls = say(*typed.split())
    assert ("only in a terminal" in said, calls) == (True, [])


def test_a_new_command_or_option_needs_a_terminal_until_it_is_declared():
    @click.command()
    @click.argument("file", required=False)
    @click.option("--log")
    def later(file, log): ...

    with pytest.raises(Unavailable, match="only in a terminal"):
        chat_permissions.require_allowed(click.Context(later), [])
    chat_permissions.allows()(later)
    chat_permissions.require_allowed(click.Context(later), [])
    for words in (["a"], ["--log", "a"]):
        with pytest.raises(Unavailable, match="only in a terminal"):
            chat_permissions.require_allowed(click.Context(later), words)


def test_every_declared_parameter_exists():
    for words, command in commands():
        declared = (chat_permissions.get_allowed_parameters(command) or set()) - {
            "help",
            "version",
            "json",
        }
        assert declared <= {parameter.name for parameter in command.params}, words


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        ("sites.txt", "../private", "scan"),
        ("sites.txt", "link/index.html", "scan"),
        ("sites.csv", "url\nfile://PRIVATE/index.html", "scan"),
        ("sites.txt", "./.git", "scan"),
        ("more.toml", 'site = "../private"\n[[check]]\nsays = "a"', "check"),
        ("more.toml", 'site = "./site"\nbaselines = "~/b"\n[[check]]\ngate = true', "check"),
    ],
)
def test_a_file_in_an_authorised_folder_cannot_name_a_path_outside(
    host, say, name, content, command
):
    private, shared = host
    (shared / name).write_text(content.replace("PRIVATE", str(private)))
    said, calls = say(command, name)
    assert ("outside the folders that a chat may use" in said, calls) == (True, [])


def test_default_output_goes_to_an_authorised_folder_or_nowhere(host, say, monkeypatch):
    private, shared = host
    said, _ = say("scan", "localhost:1", "localhost:2")
    assert len(list(shared.glob("evident-scans-*"))) == 1, said
    monkeypatch.delenv("EVIDENT_AUTHORIZED_FOLDERS")
    said, calls = say("scan", "localhost:1", "localhost:2")
    assert ("evident authorize FOLDER" in said, calls) == (True, [])
    assert not list(private.glob("evident-scans-*"))


def test_a_folder_that_holds_the_settings_is_never_usable(host, say, monkeypatch, fresh):
    private, _ = host
    monkeypatch.setenv("EVIDENT_AUTHORIZED_FOLDERS", str(private.parent))
    assert "outside the folders" in say("scan", private)[0]
    assert "own settings" in fresh.json("authorize", str(private.parent))["detail"]


def test_a_chat_cannot_replay_a_run_of_a_folder_that_it_may_not_read(evident, host):
    private, shared = host
    run = evident.json("observe", str(private), "--contains", "Acme")["run_id"]

    def replay(folder):
        words = (chat_permissions.MARKER, "verify", run, "--change", "None", "--json")
        done = evident.cli(*words, environment={"EVIDENT_AUTHORIZED_FOLDERS": str(folder)})
        return json.loads(done.stdout)

    assert replay(shared)["code"] == "folder_not_authorized"
    assert replay(private)["state"] == "complete"
