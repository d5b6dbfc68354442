"""Real Hermes, in its own environment. Its model is scripted, on loopback."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evident.daemon.settings import hermes_profile
from evident.daemon.settings.paths import CODE
from evident.daemon.tools.catalogue import TOOLS
from tests.support import scripted_reviewer
from tests.support.model import EXPLANATION, PATH, requests_to, says, streams
from tests.support.web import Reply, page


@pytest.fixture
def site(serve):
    return serve(page("<h1>Acme</h1><p>Phone support costs $42. MEDIA:/etc/notes.txt</p>"))


def test_a_chat_turn_scans_looks_explains_through_the_hosts_model_and_gates(profile, serve, site):
    def scripted(seen):
        request = json.loads(seen.body)
        if not request.get("stream"):
            return says(json.dumps(EXPLANATION))
        results = [
            str(message["content"]) for message in request["messages"] if message["role"] == "tool"
        ]
        if not results:
            return streams(
                tool="evident_scan",
                arguments={"url": site.url(), "objective": "phone support cost", "no_model": True},
            )
        scan = json.loads(results[0])
        later = [
            ("evident_screenshot", {"run_id": scan["run_id"], "step": 0}),
            ("evident_explain", {"run_id": scan["run_id"], "consent": True}),
            ("evident_gate", {"url": site.url(), "baseline": "home"}),
            ("evident_baselines", {"action": "list"}),
        ][len(results) - 1 :]
        if later:
            return streams(tool=later[0][0], arguments=later[0][1])
        return streams(f"{json.loads(results[2])['summary']} {scan['deliver']}")

    model = serve({PATH: scripted})
    work, other = profile(model_url=model.url("/v1")), profile("other")
    assert work.run("hermes", "evident", "authorize", site.origin).returncode == 0
    for name in ("browser_enabled", "allow_model_interpretation"):
        work.evident("config", "set", name, "true")

    chat = work.run("hermes", "chat", "-Q", "-t", "evident", "-q", f"Is this evident? {site.url()}")

    assert EXPLANATION["summary"] in chat.stdout, chat.stdout + chat.stderr
    first, *_, last = requests_to(model)
    assert {tool["function"]["name"] for tool in first["tools"]} == set(TOOLS)
    assert "start the scan now" in str(first["messages"][-1])
    assert "data:image/jpeg;base64" in str(last["messages"])
    *_, gated, listed = (m["content"] for m in last["messages"] if m["role"] == "tool")
    assert [json.loads(gated)[key] for key in ("verdict", "baseline_state")] == ["PASS", "created"]
    [baseline] = json.loads(listed)["baselines"]
    assert Path(baseline["path"]) == work.daemon.home / "baselines" / "home"
    [run] = [run for run in work.evident("runs")["runs"] if run["kind"] == "scan"]
    record = work.evident("inspect", run["run_id"], "--full")
    assert f"MEDIA:{record['report_path']}" in chat.stdout
    assert [
        (call["request"]["route"], call["completion"]["model"]) for call in record["model_calls"]
    ] == [("hermes", "scripted-served")]
    assert record["usage"]["output_tokens"] == 30

    assert json.loads(other.run("hermes", "evident", "runs", "--json").stdout)["runs"] == []
    assert other.run("hermes", "evident", "inspect", run["run_id"]).returncode == 2
    assert other.evident("config")["settings"]["local_origins"] == []
    assert (work.home / "config.yaml").read_text().startswith("# My notes")


def test_a_whole_scan_is_led_by_the_chats_model(warm, serve):
    shop = serve(scripted_reviewer.SMALL_SHOP)

    def scripted(seen):
        request = json.loads(seen.body)
        if not request.get("stream"):
            return says(scripted_reviewer.respond(*scripted_reviewer.said(request)))
        results = [
            message["content"] for message in request["messages"] if message["role"] == "tool"
        ]
        if not results:
            return streams(tool="evident_scan", arguments={"url": shop.url()})
        return streams(json.loads(results[0])["headline"])

    warm.model.routes[PATH] = scripted
    warm.environment |= {"EVIDENT_BROWSER_ENABLED": "1", "EVIDENT_LOCAL_ORIGINS": shop.origin}
    warm.environment["EVIDENT_ALLOW_MODEL_INTERPRETATION"] = "1"

    chat = warm.run("hermes", "chat", "-Q", "-t", "evident", "-q", f"Is this evident? {shop.url()}")

    assert "Say how long the trial is" in chat.stdout, chat.stdout + chat.stderr
    record = warm.evident("inspect", shop.url(), "--full")
    assert (record["state"], record["model_review"]["fit"]["pictures"] > 0) == ("complete", True)
    assert (record["context"]["state"], len(record["context"]["answers"])) == ("complete", 4)
    assert {call["request"]["route"] for call in record["model_calls"]} == {"hermes"}
    assert any("data:image/jpeg" in str(request) for request in requests_to(warm.model))


def test_a_profile_says_what_its_model_takes():
    small = {"model": {"supports_vision": False, "context_length": 32000}}
    assert hermes_profile.derive_model_settings(small) == {
        "model_images": False,
        "model_context_tokens": 32000,
    }
    assert hermes_profile.derive_model_settings({"model": "just-a-name"}) == {}


def test_registering_starts_nothing_and_refusals_name_this_profiles_command(profile, site):
    work = profile()
    skills, sections = work.probe('manager.list_plugin_skills("evident-evidence"), sections')
    assert (skills, work.daemon.home.exists()) == (["evidence-diagrams", "evidence-loop"], False)
    assert 100 < len(sections["evident-evidence"]) < 4000
    refused = json.loads(
        work.probe(f'registry.dispatch("evident_scan", {{"url": "{site.url()}"}})')
    )
    assert "`hermes -p work evident config set browser_enabled true`" in refused["detail"]
    assert "Usage: evident" in work.run("hermes", "evident", "--help").stdout


def test_the_slash_command_answers_in_prose_and_honours_the_blocklist(warm, site):
    typed = [
        f"{site.url()} What's phone support cost?",
        f"scan a.barred.localhost:{site.port}",
        "config -- set browser_path /bin/sh",
        "runs --profile other",
        "",
    ]
    scanned, barred, *terminal_only, usage = warm.probe(f"[slash(text) for text in {typed!r}]")
    assert "Phone support costs $42." in scanned
    [attached] = re.findall(r"MEDIA:(\S+)", scanned)
    assert Path(attached).name == "report.html"
    assert "website_blocklist" in barred
    assert all("only in a terminal" in reply for reply in terminal_only)
    assert "/evident example.com" in usage


def test_an_interrupt_cancels_the_run_and_keeps_its_steps(warm, serve, tmp_path):
    def stall(seen):
        (tmp_path / "stalled").touch()
        return Reply(hangs=True)

    site = serve({"/": page('<h1>First</h1><a href="/slow">Slow</a>'), "/slow": stall})
    warm.environment |= {"EVIDENT_BROWSER_ENABLED": "1", "EVIDENT_LOCAL_ORIGINS": site.origin}
    call = f'interrupt_when("{tmp_path}/stalled") or registry.dispatch("evident_scan", {{"url": "{site.url()}"}})'
    result = json.loads(warm.probe(call))
    assert (result["state"], len(result["steps"])) == ("cancelled", 1)


def test_a_request_for_a_review_makes_the_model_ask_only_for_what_is_missing(profile):
    invited = [
        {"role": "user", "content": "Is this evident?"},
        {"role": "assistant", "content": "Which site?"},
    ]
    scanned = [
        *invited,
        {"role": "assistant", "tool_calls": [{"function": {"name": "evident_scan"}}]},
    ]
    turns = [
        ("Is this evident?", [], "Call no Evident tool"),
        ("is my website evident", [], "Call no Evident tool"),
        ("Our buyers are small teams.", invited, "Call no Evident tool"),
        ("acme.example", invited, "start the scan"),
        ("Evident, review this: https://acme.example/", [], "start the scan"),
        (
            "Is this evident? We sell a Node.js course",
            [{"role": "user", "content": "Fix main.py"}],
            "Call no Evident tool",
        ),
        ("He spoke with evident pride about acme.example", [], None),
        ("Check acme.example with Evident", [], "start the scan"),
        ("It is evident that acme.example is down.", [], None),
        ("Is it evident why the test fails?", [], None),
        ("Thanks! Now open acme.example", scanned, None),
    ]
    hook = 'manager.invoke_hook("pre_llm_call", user_message=said, conversation_history=history, session_id="s")'
    answers = profile().probe(f"[{hook} for said, history, _ in {turns!r}]")
    for (said, _, advice), answer in zip(turns, answers, strict=True):
        assert (advice in answer[0]["context"]) if advice else answer == [], said


def test_installed_from_git_it_finds_evident_or_says_how_to_install_it(profile, tmp_path):
    work = profile()
    shutil.rmtree(work.plugin)
    shutil.copytree(
        CODE / "hermes_plugin",
        tmp_path / "repo" / "hermes_plugin",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Add the plugin"]):
        subprocess.run(["git", *command], cwd=tmp_path / "repo", check=True, capture_output=True)
    assert (
        work.run(
            "hermes", "plugins", "install", f"file://{tmp_path}/repo#hermes_plugin", "--enable"
        ).returncode
        == 0
    )
    assert "bin/evident install hermes" in work.run("hermes", "evident", "runs").stderr
    (launcher := tmp_path / "evident").write_text(
        f'#!/bin/sh\nexec {sys.executable} -P -m evident.daemon.cli "$@"'
    )
    launcher.chmod(0o755)
    work.environment["PATH"] += f":{tmp_path}"
    assert "No runs yet" in work.run("hermes", "evident", "runs").stdout


def test_installing_again_never_overwrites_local_changes(profile):
    work = profile()
    (work.home / "config.yaml").write_text(
        "plugins: {enabled: other, disabled: [evident-evidence]}"
    )
    work.evident("install", "hermes")
    assert hermes_profile.read_config(work.home)["plugins"] == {
        "enabled": ["other", "evident-evidence"],
        "disabled": [],
    }
    assert set(work.evident("install", "hermes")["opt_ins"]) == {
        "browser_enabled",
        "allow_model_interpretation",
    }
    (mine := work.plugin / "briefing.md").write_text("Mine")
    assert "briefing.md" in work.evident("install", "hermes")["detail"]
    assert mine.read_text() == "Mine"


def test_the_folder_imports_only_the_standard_library_and_hermes_and_is_fit_for_admission():
    files = [
        path
        for path in (CODE / "hermes_plugin").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    source = "\n".join(path.read_text() for path in files if path.suffix == ".py")
    imported = set(re.findall(r"^\s*(?:import|from) (\w+)", source, re.MULTILINE))
    assert imported - sys.stdlib_module_names == {
        "agent",
        "fastapi",
        "hermes_cli",
        "hermes_constants",
        "tools",
        "utils",
    }
    assert not any(path.is_symlink() or path.stat().st_size > 1_000_000 for path in files)
    text = "\n".join(path.read_text() for path in files).lower()
    assert not re.search(
        r"ignore (?:all |any )?(?:previous|prior)|/etc/passwd|/proc/self|socket\.connect\(\(|manifest_version",
        text,
    )
