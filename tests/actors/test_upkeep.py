"""A real database in every state of disrepair, and what a rebuild makes of it."""

import os
import resource
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from actors.store import messages as m
from actors.store import records
from actors.store.layout import DATABASE
from actors.store.store import Store
from evidence.problem import Problem
from evidence.run import now
from tests.support import shelves
from tests.support.shelves import FORGOTTEN, KEPT, PAGE, begin, end, overwrite, pages_of, spoil
from tests.support.steps import step

EVERYTHING = {"runs", "memory", "horizons", "tests", "results", "charges"}
# Each harm, and the tables that it puts in doubt.
HARMS = {
    "garbage header": (lambda home: overwrite(home, 0, 100), set()),
    "a header that forbids writing": (lambda home: overwrite(home, 18, 1), set()),
    "a column renamed": (lambda home: shelves.execute(home, "ALTER TABLE tests RENAME forgotten TO f"), set()),
    "garbage first page": (lambda home: overwrite(home, 0, PAGE), EVERYTHING),
    "a bad page of runs": (lambda home: spoil(home, "runs"), {"runs"}),
    "a bad page of accounts": (lambda home: spoil(home, "accounts"), set()),
    "a bad page of horizons": (lambda home: spoil(home, "horizons"), {"horizons"}),
    "a bad page of results": (lambda home: spoil(home, "results"), {"results"}),
    "truncated": (lambda home: os.truncate(home / DATABASE, pages_of(home, "charges")[0] + 7), {"charges"}),
    "a table dropped": (lambda home: shelves.execute(home, "DROP TABLE charges"), {"charges"}),
    "no version": (lambda home: shelves.execute(home, "PRAGMA user_version = 0"), set()),
}  # fmt: skip


@pytest.fixture
def home(tmp_path):
    return tmp_path


@pytest.fixture
def store(home):
    """Closed, as between two daemons. It opens again at its next request."""
    store = Store(home)
    shelves.stock(store)
    store.close()
    yield store
    store.close()


def code_of(store, request):
    with pytest.raises(Problem) as raised:
        store.serve(request)
    return raised.value.code


def rebuild(store):
    renewal, stock = store.serve(m.RenewDatabase()), store.serve(m.TakeStock())
    return renewal, store.serve(m.Reindex(stock.folders + stock.without_folder))


def known(store):
    site = store.serve(m.Recall(KEPT))
    tests = [(entry.test, [(r.run_id, r.outcome) for r in entry.results]) for entry in site.tests]
    return store.serve(m.ListRuns()), store.serve(m.ListAccounts()), site.items, tests


def recalled(store, site):
    return [review.run_id for review in store.serve(m.Recall(site)).reviews]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", HARMS)
def test_a_damaged_database_is_set_aside_and_what_it_knew_is_known_again(store, home, name):
    harm, doubted = HARMS[name]
    before, runs = known(store), files_in(home / "runs")
    store.close()
    harm(home)
    damaged = (home / DATABASE).read_bytes()
    assert code_of(store, m.ExamineDatabase()) == "database_damaged"
    renewal, unreadable = rebuild(store)
    assert (set(renewal.partial), unreadable) == (doubted, ())
    assert Path(renewal.set_aside, DATABASE).read_bytes() == damaged
    assert (known(store), files_in(home / "runs")) == (before, runs)
    assert recalled(store, FORGOTTEN) == []
    assert recalled(store, KEPT) == ([] if "horizons" in doubted else ["review"])
    store.serve(m.ExamineDatabase())


@pytest.mark.parametrize(
    "harm", [os.unlink, lambda path: os.truncate(path, 0)], ids=["deleted", "emptied"]
)
def test_a_lost_database_is_not_quietly_replaced_and_recalls_only_later_reviews(store, home, harm):
    runs, accounts, *_ = known(store)
    store.close()
    harm(home / DATABASE)
    assert code_of(store, m.ListRuns()) == "database_missing"
    assert set(rebuild(store)[0].partial) == EVERYTHING
    assert known(store) == (runs, accounts, (), [])
    begin(store, "later", created_at=f"9{now()[1:]}")
    assert (recalled(store, FORGOTTEN), recalled(store, KEPT)) == ([], ["later"])


def test_a_database_deleted_while_open_loses_nothing(store, home):
    before = known(store)
    (home / DATABASE).unlink()
    assert code_of(store, m.Recall(KEPT)) == "database_missing"
    assert rebuild(store)[0].partial == ()
    assert (known(store), recalled(store, KEPT)) == (before, ["review"])


def test_the_rows_on_both_sides_of_bad_pages_are_kept(store, home):
    for number in range(40):
        shelves.remember(store, f"fact-{number:02}", "x" * 1700)  # two to a page
    store.close()
    pages = pages_of(home, "memory")
    for page in (pages[3], pages[9]):
        overwrite(home, page, PAGE)
    assert code_of(store, m.Recall(KEPT)) == "database_damaged"
    assert rebuild(store)[0].partial == ("memory",)
    assert len(store.serve(m.Recall(KEPT)).items) == 41 - 4


def test_garbled_text_in_a_sound_page_is_damage_too(store, home):
    shelves.remember(store, "other")
    shelves.execute(home, "UPDATE memory SET item = '{' WHERE key = 'price'")
    assert (
        code_of(store, m.Recall(KEPT)) == code_of(store, m.ExamineDatabase()) == "database_damaged"
    )
    assert rebuild(store)[0].partial == ("memory",)
    assert [item.key for item in store.serve(m.Recall(KEPT)).items] == ["other"]


def test_runs_of_the_same_moment_keep_their_order(store):
    for run_id in ("first", "second"):
        begin(store, run_id, created_at="2026-03-01T00:00:00.000Z")
    before = store.serve(m.ListRuns())
    rebuild(store)
    assert store.serve(m.ListRuns()) == before


def test_a_newer_database_is_not_rebuilt(store, home):
    shelves.execute(home, "PRAGMA user_version = 99")
    before = files_in(home)
    assert code_of(store, m.RenewDatabase()) == "data_from_newer_version"
    assert files_in(home) == before


def test_a_read_only_database_is_read_and_nothing_is_half_done(store, home):
    (home / DATABASE).chmod(0o400)
    before = files_in(home)
    assert (len(store.serve(m.ListAccounts()).accounts), recalled(store, KEPT)) == (3, ["review"])
    for request in (m.DeleteRun("review"), m.Forget(KEPT, None), m.RenewDatabase()):
        assert code_of(store, request) == "database_read_only"
    with pytest.raises(Problem, match="read-only"):
        begin(store, "another")
    assert files_in(home) == before
    (home / DATABASE).chmod(0o600)
    begin(store, "another")


def test_a_whole_database_is_brought_in_line_with_the_folders_where_it_is(store, home):
    shelves.execute(home, "DELETE FROM runs WHERE run_id IN ('review', 'secret')")
    shutil.rmtree(home / "runs" / "retest")
    shutil.copytree(home / "runs" / "review", home / "runs" / "review copy")
    (home / "runs" / "secret" / "step-000.json").write_text("{}")
    assert code_of(store, m.LoadRun("retest")) == "run_missing"
    stock = store.serve(m.TakeStock())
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
    load = records.load

    def then_change(folder):
        run = load(folder)
        monkeypatch.undo()
        end(store, "going") if meanwhile == "ends" else store.serve(m.DeleteRun("going"))
        return run

    monkeypatch.setattr(records, "load", then_change)
    store.serve(m.Reindex(("going",)))
    states = [run.state for run in store.serve(m.ListRuns()) if run.run_id == "going"]
    assert states == (["complete"] if meanwhile == "ends" else [])


def test_working_out_accounts_never_waits_for_a_writer_that_waits_for_it(store, monkeypatch):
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
        listing = pool.submit(store.serve, m.ListAccounts())
        assert index_is_held.wait(30)
        pool.submit(begin, store, "another").result(30)
        assert len(listing.result(30).accounts) == 3


@contextmanager
def files_no_larger_than(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_write_that_runs_out_of_room_halfway_is_taken_back(store, home):
    for number in range(1, 40):
        store.serve(m.SaveStep("review", number, step("/", "Hello")))
    size = (home / "runs" / "review" / "SHA256SUMS").stat().st_size + 70  # ends within a name
    baseline = str(home / "baselines"), "home", None, b""
    store.serve(m.SaveBaseline(*baseline, accepted=("one",)))
    store.serve(m.AppendToJournal("calls", (b"first",)))
    store.close()
    before = files_in(home)
    requests = (
        m.SaveStep("review", 40, step("/", "Hello")),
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
        code = code_of(store, m.RenewDatabase())
    assert (code, files_in(home)) == ("disk_full", before)
