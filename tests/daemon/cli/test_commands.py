"""The real command, as people type it."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from evident.daemon.settings.paths import CODE
from tests.support.product import COMMAND
from tests.support.web import page, unused_port

SUPPORT = page("<h1>Acme</h1><p>Phone support costs $42.\x1b]0;owned\x07</p>")


def test_scan_prints_the_answer_and_the_report_and_nothing_that_drives_a_terminal(evident, serve):
    done = evident.cli(
        "scan",
        f"<{serve(SUPPORT).url()}>",
        "--objective",
        "What does phone support cost?",
        "--no-model",
        "--no-context",
    )
    assert done.returncode == 0
    assert "“Phone support costs $42." in done.stdout
    assert "\x1b" not in done.stdout
    assert Path(done.stdout.split()[-1]).is_file()
    assert "Step 0: /" in done.stderr


def test_progress_is_live_on_a_terminal(evident, serve):
    ours, theirs = pty.openpty()
    environment = {**evident.environment, "TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, "scan", serve(SUPPORT).url(), "--json"],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=theirs,
    ) as command:
        assert json.load(command.stdout)["state"] == "complete"
    shown = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    assert b"Writing the report" in shown and b"\x1b[2K" in shown


@pytest.mark.parametrize(
    "target", ["my site", "./my site/", "my site/index.html", "file://{}/my%20site"]
)
def test_a_folder_is_a_target(evident, tmp_path, target):
    (folder := tmp_path / "my site").mkdir()
    (folder / "index.html").write_text(
        '<h1>Café</h1><a href="/support">Support</a><img src="/.env">'
    )
    (folder / "support.html").write_text(SUPPORT)
    (folder / ".env").write_text("KEY=1")
    result = evident.json(
        "scan", target.format(tmp_path), "--objective", "phone support", cwd=tmp_path
    )
    record = evident.json("inspect", result["run_id"], "--full")
    assert record["steps"][0]["elements"][0]["text"] == "Café"
    assert record["matches"][0]["step"] == 1
    assert evident.json("view", target.format(tmp_path), cwd=tmp_path)["run_id"] == result["run_id"]
    assert [run["run_id"] for run in evident.json("prune", "--site", str(folder))["runs"]] == [
        result["run_id"]
    ]
    assert [r["outcome"] for r in record["requests"] if r["url"].endswith(".env")] == ["refused"]


def test_a_page_whose_assets_lie_above_its_folder_says_so(evident, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "site.css").write_text("")
    (file := tmp_path / "pages" / "a.html").write_text('<link rel=stylesheet href="../site.css">Hi')
    result = evident.json("scan", str(file))
    assert result["steps"][0]["degraded"] == ["stylesheet missing from the folder"]
    assert "top folder" in result["suggestions"][0]


def test_the_full_record_has_every_promised_field(evident, serve):
    run_id = evident.json(
        "scan",
        serve(
            page("<p>Lorem ipsum dolor</p><details><summary>More</summary>Ipsum</details>")
        ).url(),
        "--objective",
        "ipsum",
    )["run_id"]
    record = evident.json("inspect", run_id, "--full")
    step, finding = record["steps"][1], record["findings"][0]
    promised = [
        (
            record,
            "run_id state url objective run_dir report_path isolation limits_reached requests steps matches findings context usage",
        ),
        (record["requests"][0], "url outcome reason"),
        (
            step,
            "action requested_url url title http_status text text_truncated degraded images elements controls assertions",
        ),
        (step["images"][0], "path width height"),
        (step["elements"][0], "text selector image box"),
        (step["elements"][0]["box"], "x y width height"),
        (step["controls"][0], "kind selector text group active"),
        (step["assertions"][0], "kind expected outcome"),
        (record["matches"][0], "step element quote"),
        (finding, "title kind check author change acceptance citations"),
        (finding["citations"][0], "step element quote"),
        (record["context"], "answers competitors"),
        (record["usage"], "model_calls input_tokens output_tokens"),
    ]
    assert [set(names.split()) - found.keys() for found, names in promised] == [set()] * len(
        promised
    )
    assert Path(step["images"][0]["path"]).parent == Path(record["run_dir"])


@pytest.mark.parametrize(
    ("arguments", "environment", "exit_code", "names"),
    [
        (["scan", "not a url"], {}, 2, "not a web address"),
        (["scan", "./no-such-folder"], {}, 2, "does not exist"),
        (["scan", "dist/"], {}, 2, "does not exist"),
        (["scan", "3000"], {}, 2, "localhost:3000"),
        (["scan", "localhost:PORT", "How much?"], {}, 2, "--objective"),
        (["authorize", "--revoke", "localhost:PORT"], {}, 2, "nothing was revoked"),
        (["scan", "/usr"], {}, 2, "index.html"),
        (["scan", "example.com"], {}, 2, "offline"),
        (["scan", "localhost:PORT"], {}, 3, "was refused"),
        (["scan", "localhost:PORT", "--max-pages", "0"], {}, 2, "--max-pages"),
        (["scan", "localhost:PORT", "--general", "--objective", "x"], {}, 2, "one or the other"),
        (["scan", "localhost:PORT"], {"EVIDENT_BROWSER_PATH": "/no/chrome"}, 2, "browser_path"),
        (["scan", "localhost:PORT"], {"EVIDENT_BROWSER_PATH": "false"}, 2, "did not start"),
        (["scan", "localhost:PORT"], {"EVIDENT_OFLINE": "1"}, 2, "did you mean offline"),
        (["scan", "localhost:PORT"], {"EVIDENT_MAX_RUNS": "many"}, 2, "whole number"),
        (["doctor"], {"EVIDENT_BROWSER_PATH": "/no/chrome"}, 2, "browser_path"),
        (["runs"], {"EVIDENT_HOME": "/dev/null/home"}, 2, "EVIDENT_HOME"),
        (["config", "set", "colour", "red"], {}, 2, "no setting “colour”"),
        (["authorize", "192.168.1.1"], {}, 2, "private address"),
        (["authorize", "localhost"], {}, 2, "needs its port"),
        (["inspect", "nonesuch"], {}, 2, "evident runs"),
        (["scna"], {}, 2, "Did you mean scan?"),
    ],
)
def test_bad_input_gets_one_sentence_and_the_promised_exit_code(
    evident, arguments, environment, exit_code, names
):
    typed = [word.replace("PORT", str(unused_port())) for word in arguments]
    done = evident.cli(*typed, environment=environment)
    [sentence] = [line for line in done.stderr.splitlines() if line.startswith("evident: ")]
    assert (done.returncode, names in sentence, "Traceback" in done.stderr) == (
        exit_code,
        True,
        False,
    ), done.stderr
    result = evident.json(*typed, environment=environment)
    assert result["code"] and result["detail"] == sentence.removeprefix("evident: ")


def test_call_grants_nothing_until_the_operator_does(module_evident, serve):
    site = serve(SUPPORT)
    call = ("call", "evident_scan", json.dumps({"url": site.url()}))
    assert json.loads(module_evident.cli(*call).stdout)["code"] == "browser_disabled"
    module_evident.json("config", "set", "browser_enabled", "yes")
    assert json.loads(module_evident.cli(*call).stdout)["code"] == "origin_not_granted"
    module_evident.json("authorize", site.url("/any/page"))
    assert module_evident.cli(*call).returncode == 0
    module_evident.json("authorize", site.origin, "--revoke")
    assert module_evident.cli(*call).returncode == 2
    assert (
        "not valid JSON"
        in json.loads(module_evident.cli("call", "evident_scan", "{url").stdout)["detail"]
    )


def test_runs_are_listed_viewed_deleted_and_pruned(fresh, serve):
    site = serve(SUPPORT)
    oldest, middle, newest = (
        fresh.json("observe", site.url(), "--contains", "$42")["run_id"] for _ in range(3)
    )

    def stored():
        return [run["run_id"] for run in fresh.json("runs")["runs"]]

    assert stored() == [newest, middle, oldest]
    assert newest[:8] in fresh.cli("runs").stdout
    assert "Not found: “$43”" in fresh.cli("observe", site.url(), "--contains", "$43").stdout
    assert fresh.cli("view", middle[:8]).stdout.strip() == str(
        fresh.home / "runs" / middle / "report.html"
    )
    assert "Phone support" in fresh.cli("inspect", site.url(), "--step", "0").stdout
    assert fresh.cli("delete", middle).returncode == 0
    assert fresh.json("prune", "--yes")["runs"] == []
    assert [run["run_id"] for run in fresh.json("prune", "--keep", "2")["runs"]] == [oldest]
    assert oldest in stored()
    fresh.json("prune", "--keep", "2", "--yes")
    assert sorted(stored()) == sorted(path.name for path in (fresh.home / "runs").iterdir())
    assert stored()[1:] == [newest]


def test_doctor_really_launches_the_browser_and_status_shows_it(module_evident):
    stored = module_evident.json("runs")["runs"]
    diagnosis = module_evident.json("doctor")
    assert (diagnosis["state"], {check["ok"] for check in diagnosis["checks"]}) == (
        "complete",
        {True},
    )
    assert "chromium_sandbox" in diagnosis["isolation"]["layers"]
    worker = next(a for a in module_evident.json("status")["actors"] if a["name"] == "browser")
    assert f"browser   {worker['pid']}" in module_evident.cli("status").stdout
    assert module_evident.json("runs")["runs"] == stored


def test_the_launcher_works_through_a_symlink_and_is_silent_once_set_up(tmp_path):
    (link := tmp_path / "evident").symlink_to(CODE / "bin" / "evident")
    subprocess.run([link, "--version"], check=True, capture_output=True)
    done = subprocess.run(["./evident", "--version"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split()[0], done.stderr) == ("evident,", "")
