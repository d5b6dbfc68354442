"""A real database damaged in each way, and how a rebuild repairs it."""

import os
import resource
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from evident.actors.store import messages as m
from evident.actors.store import run_files
from evident.actors.store.paths import DATABASE
from evident.actors.store.store import Store
from evident.evidence.errors import Problem
from tests.support import stocked_store
from tests.support.steps import step
from tests.support.stocked_store import (
    FORGOTTEN,
    KEPT,
    PAGE,
    begin,
    code_of,
    end,
    files_in,
    overwrite,
    pages_of,
    rebuild,
    spoil,
)

HARMS = {
    "garbage header": lambda home: overwrite(home, 0, 100),
    "a header that forbids writing": lambda home: overwrite(home, 18, 1),
    "a column renamed": lambda home: stocked_store.execute(
        home, "ALTER TABLE runs RENAME series TO s"
    ),
    "garbage first page": lambda home: overwrite(home, 0, PAGE),
    "a bad page of runs": lambda home: spoil(home, "runs"),
    "a bad page of accounts": lambda home: spoil(home, "accounts"),
    "garbled text": lambda home: stocked_store.execute(home, "UPDATE runs SET kind = '{'"),
    "truncated": lambda home: os.truncate(home / DATABASE, pages_of(home, "accounts")[0] + 7),
    "a table dropped": lambda home: stocked_store.execute(home, "DROP TABLE accounts"),
    "an unknown version": lambda home: stocked_store.execute(home, "PRAGMA user_version = 2"),
    "no version": lambda home: stocked_store.execute(home, "PRAGMA user_version = 0"),
}


@pytest.fixture
def home(tmp_path):
    return tmp_path


@pytest.fixture
def store(home):
    """The store is closed, as it is between two daemons. It opens again at its next request."""
    store = Store(home)
    stocked_store.stock(store)
    store.close()
    yield store
    store.close()


def known(store):
    site = store.serve(m.Recall(KEPT))
    tests = [(entry.test, [(r.run_id, r.outcome) for r in entry.results]) for entry in site.tests]
    return store.serve(m.ListRuns()), store.serve(m.ListUsage()), site.items, tests


def recalled(store, site):
    return [review.run_id for review in store.serve(m.Recall(site)).reviews]


@pytest.mark.parametrize("name", HARMS)
def test_a_damaged_database_is_set_aside_and_the_index_is_rebuilt_in_full(store, home, name):
    before, runs = known(store), files_in(home / "runs")
    store.close()
    HARMS[name](home)
    damaged = (home / DATABASE).read_bytes()
    assert code_of(store, m.CheckDatabase()) == "database_damaged"
    renewal, unreadable = rebuild(store)
    assert (renewal.partial, unreadable) == ((), ())
    assert Path(renewal.set_aside, DATABASE).read_bytes() == damaged
    assert (known(store), files_in(home / "runs")) == (before, runs)
    assert recalled(store, FORGOTTEN) == []
    assert recalled(store, KEPT) == ["review"]
    store.serve(m.CheckDatabase())


@pytest.mark.parametrize(
    "harm", [os.unlink, lambda path: os.truncate(path, 0)], ids=["deleted", "emptied"]
)
def test_a_lost_database_loses_nothing_and_brings_back_nothing_forgotten(store, home, harm):
    begin(store, "spender")
    stocked_store.call_model(store, "spender")
    store.serve(m.DeleteRun("spender"))
    before = known(store)
    assert len(before[1].today) == 2
    store.close()
    harm(home / DATABASE)
    assert code_of(store, m.ListRuns()) == "database_missing"
    assert rebuild(store)[0].partial == ()
    assert known(store) == before
    assert (recalled(store, FORGOTTEN), recalled(store, KEPT)) == ([], ["review"])


def test_a_rebuild_counts_todays_calls_again_if_their_file_was_damaged(store, home):
    before = known(store)
    [charges] = (home / "charges").iterdir()
    charges.write_bytes(b"\xa5" * 50)
    rebuild(store)
    assert known(store) == before


def test_a_database_deleted_while_open_loses_nothing(store, home):
    before = known(store)
    (home / DATABASE).unlink()
    assert code_of(store, m.Recall(KEPT)) == "database_missing"
    assert rebuild(store)[0].partial == ()
    assert (known(store), recalled(store, KEPT)) == (before, ["review"])


def test_runs_of_the_same_moment_keep_their_order(store):
    for run_id in ("first", "second"):
        begin(store, run_id, created_at="2026-03-01T00:00:00.000Z")
    before = store.serve(m.ListRuns())
    rebuild(store)
    assert store.serve(m.ListRuns()) == before


def test_a_newer_database_is_not_rebuilt(store, home):
    stocked_store.execute(home, "PRAGMA user_version = 99")
    before = files_in(home)
    assert code_of(store, m.ReplaceDatabase()) == "data_from_newer_version"
    assert files_in(home) == before


def test_a_read_only_database_is_read_and_nothing_is_half_done(store, home):
    (home / DATABASE).chmod(0o400)
    before = files_in(home)
    assert (len(store.serve(m.ListUsage()).runs), recalled(store, KEPT)) == (3, ["review"])
    for request in (m.DeleteRun("review"), m.Relink("/old", "/new"), m.ReplaceDatabase()):
        assert code_of(store, request) == "database_read_only"
    with pytest.raises(Problem, match="read-only"):
        begin(store, "another")
    assert files_in(home) == before
    (home / DATABASE).chmod(0o600)
    begin(store, "another")


def test_an_undamaged_database_is_updated_in_place_from_the_run_folders(store, home):
    stocked_store.execute(home, "DELETE FROM runs WHERE run_id IN ('review', 'secret')")
    shutil.rmtree(home / "runs" / "retest")
    shutil.copytree(home / "runs" / "review", home / "runs" / "review copy")
    (home / "runs" / "secret" / "step-000.json").write_text("{}")
    assert code_of(store, m.LoadRun("retest")) == "run_missing"
    stock = store.serve(m.ListRunFolders())
    assert (stock.unlisted, stock.without_folder) == (
        ("review", "review copy", "secret"),
        ("retest",),
    )
    assert rebuild(store) == (None, ("review copy", "secret"))
    runs, _, items, [(_, results)] = known(store)
    assert {run.run_id: run.state for run in runs} == {"review": "complete", "secret": "running"}
    assert (len(items), results, recalled(store, FORGOTTEN)) == (1, [("retest", "passed")], [])


@pytest.mark.parametrize("name", ["plan.json", "step-000.json", "SHA256SUMS"])
def test_a_truncated_file_is_found_and_harms_no_other_run(store, home, name):
    file = home / "runs" / "review" / name
    os.truncate(file, file.stat().st_size // 2)
    (home / "runs" / "retest" / "report.html").write_text("A report is rendered again")
    [fault] = store.serve(m.CheckRuns(("review", "retest", "secret")))
    assert (fault.code, str(file) in fault.detail) == ("run_damaged", True)
    assert code_of(store, m.LoadRun("review")) == "run_damaged"
    assert rebuild(store) == (None, ("review",))
    assert store.serve(m.FindRun("review")).state == "complete"


@pytest.mark.parametrize("meanwhile", ["ends", "is deleted"])
def test_a_run_that_changes_while_it_is_being_indexed_is_listed_as_it_now_is(
    store, monkeypatch, meanwhile
):
    begin(store, "going")
    load = run_files.load

    def then_change(folder):
        run = load(folder)
        monkeypatch.undo()
        end(store, "going") if meanwhile == "ends" else store.serve(m.DeleteRun("going"))
        return run

    monkeypatch.setattr(run_files, "load", then_change)
    store.serve(m.Reindex(("going",)))
    states = [run.state for run in store.serve(m.ListRuns()) if run.run_id == "going"]
    assert states == (["complete"] if meanwhile == "ends" else [])


def test_computing_usage_does_not_deadlock_with_a_writer(store, monkeypatch):
    """One holds the index and reads a folder. The other holds the store and wants the index."""
    index_is_held, store_is_held = threading.Event(), threading.Event()
    load, require_writable = store._load, store._index.require_writable

    def loading(run_id):
        index_is_held.set()
        assert store_is_held.wait(30)
        return load(run_id)

    monkeypatch.setattr(store, "_load", loading)
    monkeypatch.setattr(
        store._index, "require_writable", lambda: (store_is_held.set(), require_writable())
    )
    with ThreadPoolExecutor(2) as pool:
        listing = pool.submit(store.serve, m.ListUsage())
        assert index_is_held.wait(30)
        pool.submit(begin, store, "another").result(30)
        assert len(listing.result(30).runs) == 3


@contextmanager
def files_no_larger_than(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_write_that_runs_out_of_room_halfway_is_rolled_back(store, home):
    for number in range(1, 40):
        store.serve(m.PutPart("review", "steps", step("/", "Hello"), number))
    size = (home / "runs" / "review" / "SHA256SUMS").stat().st_size + 70  # ends within a name
    baseline = str(home / "baselines"), "home", None, b""
    store.serve(m.SaveBaseline(*baseline, accepted=("one",)))
    store.serve(m.AppendToJournal("calls", (b"first",)))
    store.close()
    before = files_in(home)
    requests = (
        m.PutPart("review", "steps", step("/", "Hello"), 40),
        m.AppendToJournal("calls", (b"second", b"x" * size)),
        m.SaveBaseline(*baseline, accepted=("x" * size,)),
    )
    with files_no_larger_than(size):
        codes = [code_of(store, request) for request in requests]
    assert (codes, files_in(home)) == (["disk_full"] * 3, before)


def test_a_rebuild_with_no_room_leaves_the_damaged_database_where_it_is(store, home):
    overwrite(home, 0, 100)
    before = files_in(home)
    with files_no_larger_than(40_000):
        code = code_of(store, m.ReplaceDatabase())
    assert (code, files_in(home)) == ("disk_full", before)
