"""A real daemon on a full disk and on a damaged data folder, and what `evident doctor` says."""

import json
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from evident.actors.store.paths import DATABASE
from evident.actors.store.store import Store
from evident.daemon.ipc.protocol import MODEL_RESULT_LIMIT
from tests.support import stocked_store
from tests.support.disks import disk
from tests.support.product import COMMAND, Evident, eventually
from tests.support.web import Reply, page

FACT = {"action": "remember", "url": "shop.example", "kind": "fact", "key": "price", "value": "$24"}
# The browser's part of the diagnosis has its own test, and takes seconds.
NO_BROWSER = {"browser_path": "/no/chrome"}


def observe(evident, *urls, **options):
    assertions = [{"kind": "text_contains", "expected": "Hello"}]
    steps = [{"url": url, "assertions": assertions} for url in urls]
    plan = {"mode": "http", "objective": "Look", "steps": steps}
    return evident.call("evident_observe", {"plan": plan}, **options)


def failures(evident, tool="evident_status", arguments={"view": "doctor"}, **options):  # noqa: B006
    checks = evident.call(tool, arguments, NO_BROWSER, **options)["checks"]
    return [(c["name"], c["detail"]) for c in checks if not c["ok"] and c["name"] != "browser"]


def restarts(evident):
    return sum(actor["restarts"] for actor in evident.call("evident_status")["actors"])


def stocked(evident):
    evident.home.mkdir()
    with closing(Store(evident.home)) as store:
        stocked_store.stock(store)
    return evident.home


@pytest.fixture(params=["small disk", "size limit"])
def cramped(request, tmp_path):
    with disk(request.param, tmp_path) as room:
        evident = Evident(tmp_path / "home")
        yield evident, room
        evident.stop()


def test_a_full_disk_is_named_spoils_nothing_and_is_forgotten_once_there_is_room(cramped, serve):
    evident, room = cramped
    pid = evident.call("evident_status")["pid"]
    site = serve({"/": page("Hello"), "/fills": lambda _: room.fill(pid) or page("Hello")})
    earlier = observe(evident, site.url())

    cut = observe(evident, site.url(), site.url("/fills"))
    assert (cut["code"], len(cut["steps"]), cut["report_path"]) == ("disk_full", 1, None)
    assert f"no room to write in {evident.home}" in cut["detail"]

    def is_full_and_still_readable():
        refused = (
            observe(evident, site.url()),
            evident.call("evident_memory", FACT),
            evident.call("evident_proof", {"text": "I reviewed the site."}),
        )
        assert [result.get("code") for result in refused] == ["disk_full"] * 3
        assert evident.record(earlier)["state"] == "complete"
        assert evident.call("evident_status", {"view": "costs"})["stored_runs"] == 2
        assert [name for name, _ in failures(evident)] == ["data folder"]
        assert restarts(evident) == 0

    is_full_and_still_readable()
    room.free(pid)
    closed = evident.record(cut)
    assert (closed["code"], Path(closed["report_path"]).exists()) == ("disk_full", True)

    evident.stop()
    start = [*room.fill_for_a_start(), *COMMAND, "status", "--json"]
    started = subprocess.run(start, env=evident.environment, capture_output=True)
    pid = json.loads(started.stdout)["pid"]
    is_full_and_still_readable()

    room.free(pid)
    assert evident.call("evident_memory", FACT)["item"]["revision"] == 1
    assert (observe(evident, site.url())["state"], failures(evident)) == ("complete", [])
    for folder in (evident.home / "runs").iterdir():
        listed = (folder / "SHA256SUMS").read_text().split()[1::2]
        assert {file.name for file in folder.iterdir()} == {"SHA256SUMS", *listed}


def test_with_a_damaged_database_status_answers_and_the_doctors_advice_mends_it(fresh):
    home = stocked(fresh)
    stocked_store.overwrite(home, 0, 100)
    refused = fresh.cli("runs")
    assert (refused.returncode, "evident doctor --rebuild-index" in refused.stderr) == (3, True)
    assert [name for name, _ in failures(fresh)] == ["database"]
    assert fresh.call("doctor", {"rebuild_index": True}, operator=False)["code"] == "unknown_tool"

    mended = fresh.cli("doctor", "--rebuild-index")
    [aside] = home.glob("damaged-*")
    assert mended.returncode == 0, mended.stdout
    for said in ("rebuilt from 3 runs", str(aside), "1 memory revision and 1 saved test"):
        assert said in mended.stdout
    assert [site["site"] for site in fresh.call("sites")["sites"]] == [stocked_store.KEPT]

    sites = fresh.call("sites")
    (home / DATABASE).unlink()
    assert failures(fresh, "doctor", {"rebuild_index": True}) == []
    assert (fresh.call("sites"), len(fresh.call("runs")["runs"])) == (sites, 3)
    assert restarts(fresh) == 0


def test_a_run_in_flight_outlives_a_rebuild_that_replaces_the_database(fresh, serve):
    site = serve({"/": page("Hello"), "/slow": Reply(page("Hello"), hangs=True)})
    run_id = observe(fresh, site.url(), site.url("/slow"), wait=0)["run_id"]
    eventually(lambda: "/slow" in site.paths)
    (fresh.home / DATABASE).unlink()
    assert failures(fresh, "doctor", {"rebuild_index": True}) == []
    assert [run["state"] for run in fresh.call("runs")["runs"]] == ["running"]
    site.closing.set()
    assert fresh.call("evident_finish", {"run_id": run_id})["state"] == "complete"
    assert [run["state"] for run in fresh.call("runs")["runs"]] == ["complete"]


def test_the_doctor_keeps_to_its_time_and_size_and_says_what_it_left_out(fresh):
    home = stocked(fresh)
    with closing(Store(home)) as store:
        for number in range(30):
            stocked_store.begin(
                store, f"run-{number:02}", created_at=f"2026-02-01T00:00:{number:02}Z"
            )
            (home / "runs" / f"run-{number:02}" / "step-000.json").write_text("{}")
    shutil.rmtree(home / "runs" / "retest")
    stocked_store.execute(home, "DELETE FROM runs WHERE run_id = 'review'")
    fresh.start(patch={"evident.daemon.tools.status.doctor_storage.HASHING_SECONDS": 0})
    (_, index), (_, newest), *others, (_, total) = failures(fresh, result_limit=MODEL_RESULT_LIMIT)
    assert (
        "1 run folder not in the index (review) and 1 listed run with no folder (retest)" in index
    )
    assert ("run-29/step-000.json no longer matches" in newest, len(others)) == (True, 4)
    assert "19 are damaged; the oldest 12 were not checked. `evident doctor --all-runs`" in total
    every = failures(fresh, "doctor", {"all_runs": True})
    assert sum(name == "run files" for name, _ in every) == 30
