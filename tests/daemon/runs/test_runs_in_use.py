"""Several clients share one daemon, and none of them can harm the work of another."""

import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting
from tests.support.product import COMMAND, Evident, eventually
from tests.support.web import Reply, page

DRAFT = page("<h1>Plans</h1><p>Lorem ipsum dolor sit amet.</p>")
FIXED = page("<h1>Plans</h1><p>Pro is $24 a month.</p>")


@contextmanager
def running(evident, *words):
    with subprocess.Popen(
        [*COMMAND, *words, "--json"],
        env=evident.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        try:
            yield command
        except BaseException:
            command.kill()
            raise


class Paused:
    """A page that is not answered until the test allows it."""

    def __init__(self, html):
        self.resume, self._html = threading.Event(), html

    def __call__(self, request):
        self.resume.wait(60)
        return self._html


def observe(evident, site, **options):
    step = {"url": site.url(), "assertions": [{"kind": "http_status", "expected": 200}]}
    plan = {"mode": "http", "objective": "Look", "steps": [step]}
    return evident.call("evident_observe", {"plan": plan}, **options)


def states(evident):
    return sorted(run["state"] for run in evident.call("runs")["runs"])


def test_a_batch_outlives_a_prune_and_a_stop_and_so_does_a_late_caller(fresh, serve, tmp_path):
    quick, slow = serve(FIXED), serve(paused := Paused(FIXED))
    daemon = fresh.start()
    with running(
        fresh, "scan", quick.url(), slow.url(), "--output", str(tmp_path / "out")
    ) as batch:
        eventually(lambda: states(fresh) == ["complete", "running"])
        pruned = fresh.call("prune", {"confirm": True})
        assert (pruned["runs"], "still going needs it" in pruned["spared"][0]) == ([], True)
        with running(fresh, "daemon", "stop") as stop:
            assert stop.stderr.readline().startswith("Waiting for 1 run and 1 batch to end;")
            assert observe(fresh, quick)["state"] == "complete"
            assert stop.poll() is None
            paused.resume.set()
            result = json.loads(batch.communicate()[0])
            assert json.loads(stop.communicate()[0])["pid"] == daemon.pid
    assert [Path(run["report_path"]).parent.name for run in result["runs"]] == ["out", "out"]
    assert (result["state"], stop.returncode, daemon.wait(30)) == ("complete", 0, 0)


def test_a_batch_is_served_across_an_upgrade_and_holds_nothing_once_it_hangs_up(evident, serve):
    site, is_open = serve(FIXED), threading.Event()
    batch = Client(evident.home, lambda _: is_open.set())
    pruning = {"site": site.url(), "confirm": True}
    with ThreadPoolExecutor(1) as thread:
        thread.submit(
            batch.call, Greeting(operator=True), Call(tool="batch", arguments={"batch": "b"})
        )
        try:
            assert is_open.wait(60)
            assert observe(evident, site, batch="b", build="newer")["state"] == "complete"
            assert evident.call("prune", pruning)["runs"] == []
        finally:
            batch.hang_up()
    eventually(lambda: evident.call("prune", pruning)["runs"])


def test_a_forced_stop_cancels_the_runs_that_a_plain_stop_waits_for(fresh, serve):
    site = serve(Reply(FIXED, hangs=True))
    run_id = observe(fresh, site, wait=0)["run_id"]
    with running(fresh, "daemon", "stop") as patient:
        assert patient.stderr.readline().startswith("Waiting for 1 run to end;")
        assert fresh.cli("daemon", "stop", "--force").returncode == patient.wait(30) == 0
    receipt = json.loads((fresh.home / "runs" / run_id / "receipt.json").read_text())
    assert receipt["fault"]["code"] == "cancelled"


@pytest.mark.parametrize("tool", ["evident_verify", "evident_scan"])
def test_the_run_that_a_run_in_flight_is_compared_with_is_not_deleted(evident, serve, tool):
    site = serve(DRAFT)
    earlier = evident.scan(site.url())["run_id"]
    site.routes["/"] = paused = Paused(FIXED)
    arguments = {
        "evident_verify": {"run_id": earlier, "change_context": "Wrote it"},
        "evident_scan": {"url": site.url()},
    }[tool]
    run_id = evident.call(tool, arguments, wait=0)["run_id"]
    deleting = {"run_id": earlier, "confirm_delete": True}
    assert evident.call("prune", {"site": site.url(), "confirm": True})["runs"] == []
    assert evident.call("evident_delete", deleting)["code"] == "run_in_flight"
    paused.resume.set()
    assert evident.call("evident_finish", {"run_id": run_id})["state"] == "complete"
    assert evident.call("evident_delete", deleting)["deleted"]


def test_a_run_is_not_deleted_while_it_is_being_exported(evident, serve):
    site = {"site": serve(DRAFT).url()}
    run_id = evident.scan(site["site"])["run_id"]
    [pid] = (a["pid"] for a in evident.call("evident_status")["actors"] if a["name"] == "renderer")
    os.kill(pid, signal.SIGSTOP)
    with ThreadPoolExecutor(1) as thread:
        try:
            export = thread.submit(evident.call, "export", {"run_id": run_id, "format": "html"})
            eventually(lambda: evident.call("prune", site)["spared"])
            assert evident.call("prune", {**site, "confirm": True})["runs"] == []
        finally:
            os.kill(pid, signal.SIGCONT)
    assert export.result()["content"]


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """One daemon for the tests whose low limits would expire other tests' runs."""
    own = Evident(tmp_path_factory.mktemp("limited")).start_without_spare_pages()
    yield own
    own.stop()


def test_each_checks_file_keeps_its_own_runs_and_a_moved_ones_expire(limited, serve, tmp_path):
    site = serve(FIXED)
    for project in ("quiet", "busy"):
        (tmp_path / project).mkdir()
        (tmp_path / project / "checks.toml").write_text(
            f'site = "{site.url()}"\n[[check]]\npage = "/"\nsays = "Plans"'
        )

    def check(path):
        one = {"EVIDENT_KEEP_SHOTS": "1", "EVIDENT_MAX_RUNS": "1"}
        return limited.json("check", path, cwd=tmp_path, environment=one)["run_id"]

    def kept():
        return [run["run_id"] for run in limited.call("runs", {"site": site.url()})["runs"]]

    quiet, _, busy = map(
        check, ("quiet/checks.toml", "busy/checks.toml", "quiet/../busy/checks.toml")
    )
    assert kept() == [busy, quiet]
    (tmp_path / "quiet").rename(tmp_path / "moved")
    assert [check("moved/checks.toml"), busy] == kept()


def test_verify_works_at_max_runs_and_its_results_outlive_its_runs(limited, serve):
    site, full = serve(DRAFT), {"max_runs": 1}
    scan = limited.scan(site.url(), settings=full)
    assert limited.call("evident_scan", {"url": site.url()}, full)["code"] == "too_many_runs"
    criteria = [{"step": 0, "element": 1, "expected_text": "Pro is $24 a month."}]
    saving = {"run_id": scan["run_id"], "finding": 0, "criteria": criteria, "confirm": True}
    test_id = limited.call("evident_save_test", saving)["test_id"]
    verifying = {"test_id": test_id, "change_context": "Wrote it"}
    assert limited.call("evident_verify", verifying, full)["outcome"] == "failed"
    site.routes["/"] = FIXED
    assert limited.call("evident_verify", verifying, full)["outcome"] == "passed"
    assert [run["kind"] for run in limited.call("runs", {"site": site.url()})["runs"]] == [
        "verify",
        "scan",
    ]
    [test] = limited.call("evident_memory", {"action": "recall", "url": site.url()})["tests"]
    assert [result["outcome"] for result in test["results"]] == ["passed", "failed"]

    limited.call("evident_memory", {"action": "forget", "url": site.url(), "confirm": True})
    forgotten = limited.call("evident_verify", verifying, full)
    assert (forgotten["outcome"], "forgotten" in forgotten["suggestions"][0]) == (
        "inconclusive",
        True,
    )
