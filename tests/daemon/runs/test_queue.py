"""More runs than browsers: they wait in order and know their place, or are turned away."""

import json
import re
import subprocess
import threading
from contextlib import ExitStack

import pytest

from evident.actors.browser.pool import SESSIONS_PER_WORKER, WORKERS
from tests.support.model import PATH
from tests.support.product import COMMAND, eventually
from tests.support.scripted_reviewer import SMALL_SHOP, led_by, script_reviewer
from tests.support.web import page

SEATS = WORKERS * SESSIONS_PER_WORKER
WAITING = 3
PLACE = re.compile(r"number (\d+) in the queue")


@pytest.fixture
def held(serve):
    """A site that holds each page back until `let_through` is set."""
    let_through = threading.Event()

    def answer(_):
        let_through.wait()
        return page("Hello")

    site = serve({f"/{number}": answer for number in range(10)})
    site.let_through = let_through
    yield site
    let_through.set()


def queue(evident):
    """The id of each run that waits, by its place."""
    runs = evident.call("evident_status")["runs"]
    return {int(place[1]): run["run_id"] for run in runs if (place := PLACE.search(run["stage"]))}


def browsing(url):
    steps = [{"action": "open", "url": url}]
    return {"plan": {"mode": "browser", "objective": "Look", "steps": steps}}


@pytest.fixture(scope="module")
def daemon(evident):
    """In this file, a run gives up its browser as soon as it waits for a model."""
    with evident.patched({"evident.daemon.tools.scan.model_strategy.IDLE_BROWSER_SECONDS": 0}):
        yield evident


def stored_runs(evident, site):
    return {run["run_id"] for run in evident.call("runs", {"site": site.url()})["runs"]}


def run_folders(evident):
    return {folder.name for folder in (evident.home / "runs").glob("*")}


def test_commands_that_wait_are_told_their_place_and_are_served_in_order(daemon, held):
    seated = [
        daemon.call("evident_browse", browsing(held.url(f"/{number}")), wait=0)["run_id"]
        for number in range(SEATS)
    ]
    eventually(lambda: len(held.seen) == SEATS)
    with ExitStack() as stack:
        commands = [
            stack.enter_context(
                subprocess.Popen(
                    [*COMMAND, "scan", held.url(f"/{number}"), "--json"],
                    env={**daemon.environment, "EVIDENT_SCOUT_PAGES": "0"},
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    text=True,
                )
            )
            for number in range(SEATS, SEATS + WAITING)
        ]
        stack.callback(held.let_through.set)
        waiting = eventually(lambda: len(now := queue(daemon)) == WAITING and now, 120)
        shown = daemon.cli("status").stdout
        held.let_through.set()
        outputs = [command.communicate() for command in commands]

    assert sorted(waiting) == list(range(1, WAITING + 1))
    assert f"number {WAITING} in the queue" in shown
    results = [json.loads(out) for out, _ in outputs]
    results += [daemon.call("evident_finish", {"run_id": run_id}) for run_id in seated]
    assert {result["state"] for result in results} == {"complete"}
    told = {json.loads(out)["run_id"]: list(map(int, PLACE.findall(err))) for out, err in outputs}
    for place, run_id in waiting.items():
        assert told[run_id] == list(range(place, 0, -1))


def test_a_run_past_the_limit_is_refused_and_leaves_nothing(daemon, held):
    earlier = run_folders(daemon)
    limit = {"max_queued_runs": 1}
    begun = [
        daemon.call("evident_browse", browsing(held.url(f"/{number}")), limit, wait=0)["run_id"]
        for number in range(SEATS + 1)
    ]
    eventually(lambda: queue(daemon) == {1: begun[-1]})
    refused = daemon.cli(
        "scan", held.url("/9"), "--json", environment={"EVIDENT_MAX_QUEUED_RUNS": "1"}
    )
    result = json.loads(refused.stdout)
    assert (refused.returncode, result["state"], result["code"]) == (2, "unavailable", "queue_full")
    assert "max_queued_runs (1)" in result["detail"]
    assert stored_runs(daemon, held) == set(begun)
    assert run_folders(daemon) - earlier == set(begun)
    held.let_through.set()
    states = {daemon.call("evident_finish", {"run_id": run_id})["state"] for run_id in begun}
    assert (states, "/9" in held.paths) == ({"complete"}, False)


def test_a_run_that_gave_its_browser_up_may_always_queue_for_another(daemon, held, serve):
    may_answer, answer = threading.Event(), script_reviewer()[PATH]
    model = serve({PATH: lambda seen: may_answer.wait(120) and answer(seen)})
    settings = led_by(model, max_queued_runs=0)
    scanning = {"url": serve(SMALL_SHOP).url(), "context": False}
    run_id = daemon.call("evident_scan", scanning, settings, wait=0)["run_id"]
    eventually(lambda: model.seen)
    seated = [
        daemon.call("evident_browse", browsing(held.url(f"/{number}")), wait=0)["run_id"]
        for number in range(SEATS)
    ]
    eventually(lambda: len(held.seen) == SEATS)
    may_answer.set()
    eventually(lambda: queue(daemon) == {1: run_id})
    held.let_through.set()
    states = {daemon.call("evident_finish", {"run_id": id})["state"] for id in (run_id, *seated)}
    assert states == {"complete"}
