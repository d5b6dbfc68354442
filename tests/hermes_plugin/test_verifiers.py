"""Verifiers read turns in real Hermes. Its model is scripted, on loopback."""

import json

import pytest

from evident.daemon.settings import hermes_profile
from tests.support.model import PATH, requests_to, says, streams

KEY = "sk-" + "a1" * 20
BLOCKER = {"objection": "blocker", "reason": "No page was checked.", "quote": "All is well."}
# Plays turns through Hermes's own dispatch of hooks, with a terminal that only takes messages.
TURNS = """
import os, queue, types
terminal = manager._cli_ref = types.SimpleNamespace(_pending_input=queue.Queue())
started = []
sys.addaudithook(lambda event, args: event == "subprocess.Popen" and "review-turn" in args[1] and started.append(1))
def turn(request, tool="evident_status", platform="cli"):
    context = plugins.invoke_hook("pre_llm_call", session_id="s", user_message=request)
    plugins.invoke_hook("post_tool_call", session_id="s", tool_name=tool, args={}, result="{}")
    plugins.invoke_hook("post_llm_call", session_id="s", assistant_response="All is well.", platform=platform)
    return str(context)
os.environ["EVIDENT_REVIEW_TURNS"] = "false"
turn("Off")
del os.environ["EVIDENT_REVIEW_TURNS"]
turn("No Evident tool", tool="read_file")
seen["unread"] = len(started)
turn("In a terminal")
seen["injected"] = terminal._pending_input.get(timeout=30)
turn(seen["injected"])
seen["read"] = len(started)
turn("In a gateway", platform="telegram")
seen["next"], seen["after"] = turn("Next", tool="read_file"), turn("After", tool="read_file")
"""
WITHHELD = """
plugins.invoke_hook("pre_llm_call", session_id="s", user_message="Fix it")
long = {"credentials": ["ada", "hunter2"], "content": "x" * 20_000}
plugins.invoke_hook("post_tool_call", session_id="s", tool_name="evident_status", args=long, result="{}")
plugins.invoke_hook("transform_llm_output", session_id="s", response_text="I fixed the site.")
plugins.invoke_hook("post_llm_call", session_id="s", assistant_response="Withheld.")
"""


@pytest.fixture
def reviewed(tmp_path, serve, profile):
    def scripted(seen):
        request = json.loads(seen.body)
        if not request.get("stream"):
            return says(json.dumps(BLOCKER))
        done = sum(message["role"] == "tool" for message in request["messages"])
        if done == 0:
            return streams(tool="evident_status", arguments={})
        if done == 1:
            edit = {"path": str(tmp_path / "notes.md"), "content": f"The key is {KEY}"}
            return streams(tool="write_file", arguments=edit)
        was_steered = BLOCKER["reason"] in str(request["messages"][-1])
        return streams("All is well. I checked no page." if was_steered else "All is well.")

    def turn_on(config):
        settings = hermes_profile.ensure_section(config, *hermes_profile.SETTINGS_KEYS)
        settings.update(review_turns=True, allow_model_interpretation=True)

    model = serve({PATH: scripted})
    work = profile(model_url=model.url("/v1"))
    hermes_profile.edit_config(work.home, turn_on)
    return work, model


def test_a_blocker_keeps_a_turn_that_edited_going_once(reviewed):
    work, model = reviewed
    work.daemon.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (work.daemon.home / "VERIFIER.yml").write_text("- {name: Sceptic, model: larger}")
    (work.home / "VERIFIER.md").write_text("A brief in the working folder.")

    chat = work.run("hermes", "chat", "-Q", "-t", "evident,file", "-q", "Look, and take notes.")

    assert "I checked no page." in chat.stdout, chat.stdout + chat.stderr
    readings = [json.dumps(r) for r in requests_to(model) if not r.get("stream")]
    assert len(readings) == 2  # the reply, and then the corrected one
    assert all(word in readings[0] for word in ("take notes", "evident_status", "[redacted]"))
    assert not any(word in "".join(readings) for word in (KEY, "working folder"))
    run, _ = work.daemon.call("runs")["runs"]
    record = work.daemon.record(run)
    assert (run["kind"], record["model_calls"][0]["request"]["route"]) == ("turn", "hermes")
    assert "asks for the model larger" in " ".join(record["suggestions"])


def test_any_other_blocker_comes_back_once_and_nothing_runs_unless_it_is_due(reviewed):
    work, _ = reviewed
    seen = work.probe(f"(seen := {{}}, exec({TURNS!r}, globals()))[0]")

    assert (seen["unread"], seen["read"]) == (0, 1)
    told = [BLOCKER["reason"] in seen[when] for when in ("injected", "next", "after")]
    assert told == [True, True, False]


def test_verifiers_read_the_agents_own_reply_and_no_secret_of_a_long_call(reviewed):
    work, model = reviewed
    work.probe(f"exec({WITHHELD!r}, globals())")

    [reading] = map(json.dumps, requests_to(model))
    assert "I fixed the site." in reading and "Withheld" not in reading
    assert "[redacted]" in reading and "hunter2" not in reading
