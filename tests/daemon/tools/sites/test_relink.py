"""A site's folder is moved, and `evident relink` brings its memory, tests and runs along."""

import shlex

from evident.sandbox.grant import FOLDER_ORIGIN
from tests.support.stocked_store import files_in
from tests.support.web import page


def test_a_moved_folder_is_named_in_the_error_and_works_again_once_relinked(evident, tmp_path):
    def command(*words):
        return evident.json(*words, cwd=tmp_path)

    def call(tool, folder, **arguments):
        return evident.call(tool, {"url": f"{FOLDER_ORIGIN}/", **arguments}, folder=str(folder))

    old, new = tmp_path / "my site", tmp_path / "elsewhere"
    old.mkdir()
    (old / "index.html").write_text(page("<h1>Plans</h1><p>Lorem ipsum dolor sit amet.</p>"))
    call("evident_memory", old, action="remember", kind="goal", value="What does Pro cost?")
    scan = command("scan", "./my site")["run_id"]
    criteria = [{"step": 0, "element": 1, "expected_text": "Pro is $24 a month."}]
    saving = {"run_id": scan, "finding": 0, "criteria": criteria, "confirm": True}
    test = {"test_id": evident.call("evident_save_test", saving)["test_id"]}
    gate = call("evident_gate", old, checks=["visual"])
    assert gate["baseline_state"] == "created"
    stored = files_in(evident.home / "runs" / scan)
    old.rename(new)
    (new / "index.html").write_text(page("<h1>Plans</h1><p>Pro is $24 a month.</p>"))

    def verify(what):
        return evident.call("evident_verify", {**what, "change_context": "Wrote it"})

    for refused in (verify(test), verify({"run_id": scan})):
        assert refused["code"] == "folder_missing"
        assert f"`evident relink {shlex.quote(str(old))} NEW_FOLDER`" in refused["detail"]
    assert "evident relink" in command("scan", "./my site")["detail"]
    assert command("relink", "elsewhere", "my site")["code"] == "bad_target"
    paths = {"old": str(old), "new": str(new)}
    assert evident.call("relink", paths, operator=False)["code"] == "unknown_tool"
    assert evident.json("--chat", "relink", *paths.values())["code"] == "terminal_only"

    assert command("relink", "my site/", "elsewhere")["sites"] == [
        {**paths, "items": 1, "tests": 1, "runs": 2, "baselines": 1, "notes": []}
    ]
    assert verify(test)["outcome"] == "passed"
    approving = {"action": "approve", "run_id": gate["run_id"], "confirm": True}
    assert "before the site moved" in evident.call("evident_baselines", approving)["detail"]
    assert call("evident_gate", new, checks=["visual"])["verdict"] == "FAIL"
    assert verify({"run_id": scan})["state"] == "complete"
    again = evident.record(call("evident_scan", new))
    assert (again["objective"], again["history"]["earlier_run"]) == ("What does Pro cost?", scan)
    sites = {row["site"]: row for row in evident.call("sites")["sites"]}
    assert (str(old) in sites, sites[str(new)]["tests"]) == (False, 1)
    assert files_in(evident.home / "runs" / scan) == stored
    exported = evident.cli("view", scan, "--format", "json", "--for-client", "-o", "-").stdout
    assert (scan in exported, str(tmp_path) in exported) == (True, False)
