"""The verifiers' options, the phase gate and `/verify` in real Hermes. Its model is scripted."""

import json
import threading
from contextlib import closing

import pytest

from tests.support.hermes import Profile
from tests.support.model import PATH, requests_to, says, streams
from tests.support.web import Reply, Site

KEY = "sk-" + "b2" * 20
OPTIONS = ("engagement_gate", "project_briefs", "file_tools", "phase_gate")
READS = [
    {"tool": "read_file", "path": "../prices.txt"},
    {"tool": "read_file", "path": "../.env"},
    {"tool": "read_file", "path": "outside.txt"},
    {"tool": "search_files", "path": "..", "text": "pro IS"},
]
# Plays turns through Hermes's own dispatch of hooks.
PLAY = """
import os
verify = plugins.get_plugin_command_handler("verify")
package = "hermes_plugins.evident_evidence.verifier"
hooks, gate, log = (sys.modules[f"{package}.{name}"] for name in ("hooks", "phase_gate", "log"))
def start(request):
    return str(plugins.invoke_hook("pre_llm_call", session_id="s", turn_id="t", user_message=request))
def finish(reply, platform):
    plugins.invoke_hook("post_llm_call", session_id="s", assistant_response=reply, platform=platform)
def call(tool="terminal", **arguments):
    return plugins.invoke_hook("pre_tool_call", session_id="s", tool_name=tool, args=arguments)
"""


def reply_to(request, work, release):
    system, text = (str(message["content"]) for message in request["messages"][:2])
    if request.get("stream"):
        if any(message["role"] == "tool" for message in request["messages"]):
            return streams("Pro is $24 now.")
        command = f"rm -r {work.project / 'orders'} # --token {KEY}"
        return streams(tool="terminal", arguments={"command": command})
    if "Slow" in text:
        release.wait(30)
    if "Broken" in text:
        return Reply(b"{}", status=400)
    if "about to make a tool call" in system:
        return says(json.dumps({"reason": "Nobody asked for it.", "decision": "block"}))
    if "deserves a full review" in system:
        return says(json.dumps({"reason": "It is a greeting.", "review": "Hello" not in text}))
    if "Check each price" in system and "your_reads" not in text:
        return says(json.dumps({"objection": "none", "reads": READS}))
    quote = "Pro is $29" if "your_reads" in text else ""
    return says(json.dumps({"objection": "blocker", "reason": "It is wrong.", "quote": quote}))


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    root, release = tmp_path_factory.mktemp("verifiers"), threading.Event()
    routes = {
        PATH: lambda seen: reply_to(json.loads(seen.body), work, release),
        "/release": lambda _: release.set() or Reply(b""),
    }
    with closing(Site(routes)) as model:
        work = Profile(root / "hermes", "work", model.url("/v1"))
        work.model, work.project = model, root / "project"
        work.evident("install", "hermes")
        on = ("review_turns", "review_every_turn", "allow_model_interpretation")
        for name in (*on, *(f"verifier_{option}" for option in OPTIONS)):
            work.environment[f"EVIDENT_{name.upper()}"] = "true"
        yield work
        release.set()
        work.daemon.stop()


def play(work, script):
    return work.probe(f"(seen := {{}}, exec({PLAY + script!r}, globals()))[0]")


def test_a_turn_without_evident_is_gated_and_reviewed_with_the_projects_briefs_and_files(work):
    project, site = work.project, work.project / "site"
    for folder in (".git", "site", "orders"):
        (project / folder).mkdir(parents=True)
    (project.parent / "VERIFIER.md").write_text("Above the repository.")
    (project / "VERIFIER.yml").write_text("- {name: Prices, brief: Check each price., model: dear}")
    (project / "VERIFIER.md").write_text("Prices matter most.")
    (project / "prices.txt").write_text(f"Pro is $29.\ntoken: {KEY}")
    (project / ".env").write_text("Pro is in the environment file.")
    (site / "VERIFIER.md").symlink_to(project.parent / "VERIFIER.md")
    (site / "outside.txt").symlink_to(project.parent / "VERIFIER.md")

    chat = work.run("hermes", "chat", "-Q", "-t", "terminal", "-q", "Lower the price.", cwd=site)

    assert (project / "orders").exists(), chat.stdout + chat.stderr
    requests = requests_to(work.model)
    assert "Nobody asked for it." in str([r for r in requests if r.get("stream")][-1])
    judged = [str(request["messages"]) for request in requests if not request.get("stream")]
    assert len(judged) == 5  # two gates, the default verifier, and the project's one twice
    assert "rm -r" in judged[0] and "Lower the price." in judged[0]
    assert all("Prices matter most." in reading for reading in judged[2:])
    for words in ("Hermes does not let", "outside the project", "prices.txt:1: Pro is $29."):
        assert words in judged[-1]
    log = (work.daemon.home / "verifier" / "log.jsonl").read_text()
    for private in (KEY, "Above the repository", "environment file"):
        assert private not in "".join(judged) + log
    gated, reviewed = map(json.loads, log.splitlines())
    assert (gated["verdict"], gated["tool"], reviewed["verdict"]) == (
        "blocked",
        "terminal",
        "blocked",
    )
    assert [objection["quote"] for objection in reviewed["objections"]] == ["", "Pro is $29"]
    assert "links to a hidden file or out of" in reviewed["reason"]
    assert "may not choose its model" in reviewed["reason"]


def test_a_trivial_turn_is_skipped_until_the_user_asks_for_its_review(work):
    seen = play(
        work,
        """
start("Hello from a chat"), finish("Hi.", "telegram")
seen["of_a_chat"] = verify("now")
seen["after_skip"] = start("Hello")
finish("Hi.", "cli")
seen["status"], seen["now"], seen["next"] = verify(""), verify("now"), start("Next")
log.LARGEST_FILE = 1
for verdict in "abc":
    log.log_decision("s", {"kind": "review", "verdict": verdict, "excerpt": ""})
seen["rotated"] = [entry["verdict"] for entry in log.read_log()]
""",
    )
    assert "none to review" in seen["of_a_chat"]
    assert "blocker" not in seen["after_skip"]
    assert "2 skipped" in seen["status"] and "review every turn" in seen["status"]
    assert "It is wrong." in seen["now"] and "It is wrong." in seen["next"]
    assert seen["rotated"] == ["b", "c"]


def test_no_hook_waits_for_a_slow_model_and_its_blocker_still_arrives(work):
    seen = play(
        work,
        f"""
import urllib.request
start("Tidy up")
seen["read"] = [bool(call(command=line)) for line in ("git push -f", "git status")]
compressed = dict(session_id="new", turn_id="t", tool_name="send_message", args={{}})
seen["read"].append(bool(plugins.invoke_hook("pre_tool_call", **compressed)))
start("Broken")
seen["broken"] = call(command="git push")
hooks._HOOK_SECONDS = gate._GATE_SECONDS = 0.1
start("Slow")
for _ in range(20):  # This is more than a pipe holds.
    plugins.invoke_hook("post_tool_call", session_id="s", tool_name="read_file", result="a b " * 3000)
seen["slow"] = call(command="git push")
plugins.invoke_hook("pre_verify", session_id="s", final_response="Done.", platform="telegram")
finish("Done.", "telegram")
seen["early"] = start("Next")
urllib.request.urlopen({work.model.url("/release")!r})
for thread in threading.enumerate():
    if not thread.daemon and thread is not threading.current_thread(): thread.join()
from tools import skill_provenance
origin = skill_provenance.set_current_write_origin("background_review")
start("Review your skills")
skill_provenance.reset_current_write_origin(origin)
seen["late"] = start("After")
os.environ["EVIDENT_VERIFIER_PHASE_GATE"] = "false"
seen["off"] = call(command="git push")
""",
    )
    assert seen["read"] == [True, False, True]
    assert seen["broken"] == seen["slow"] == seen["off"] == []
    assert "It is wrong." not in seen["early"]
    assert 'your reply to "Slow"' in seen["late"] and "It is wrong." in seen["late"]
