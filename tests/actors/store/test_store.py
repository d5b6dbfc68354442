import hashlib
import stat

import apsw
import pytest

from evident.actors.store import messages as m
from evident.actors.store.store import Store
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.step import Image
from evident.evidence.errors import Problem
from evident.evidence.run import Receipt
from evident.evidence.stored_plan import StoredPlan, restore_plan
from tests.support.steps import step

PICTURED = step("/", "Hello", images=(Image("", 1, 1, "whole page", 0),))


def plan(run_id):
    return restore_plan(
        StoredPlan(
            run_id=run_id,
            kind="scan",
            created_at=run_id,
            url="https://shop.example/",
            objective=None,
            limits=Amounts(),
        )
    )


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    store.serve(m.CreateRun(plan("run-1"), 2))
    store.serve(m.PutPart("run-1", "steps", PICTURED, 0, (b"\x89PNG",)))
    yield store
    store.close()


@pytest.fixture
def folder(tmp_path, store):
    return tmp_path / "runs" / "run-1"


def code_of(store, request):
    with pytest.raises(Problem) as raised:
        store.serve(request)
    return raised.value.code


def test_every_file_is_private_and_listed_with_its_hash(store, folder, tmp_path):
    store.serve(m.FinishRun("run-1", Receipt(finished_at="now"), "Done"))
    store.serve(m.SaveReport("run-1", "report.html", b"<p>"))
    listed = dict(
        line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines()
    )
    assert listed == {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest()
        for name in ("plan.json", "step-000.json", "step-000-0.png", "receipt.json", "report.html")
    }
    assert {stat.S_IMODE(p.stat().st_mode) for p in tmp_path.rglob("*") if p.is_file()} == {0o600}
    assert {stat.S_IMODE(p.stat().st_mode) for p in tmp_path.rglob("*") if p.is_dir()} == {0o700}
    assert store.serve(m.LoadRun("run-1")).steps[0].images[0].path == "step-000-0.png"


def test_nothing_is_written_twice(store):
    with pytest.raises(Problem, match="already written"):
        store.serve(m.PutPart("run-1", "steps", step("/", "Other"), 0))
    assert store.serve(m.LoadRun("run-1")).steps[0].text == "Hello"


def test_a_runs_ending_may_be_asked_for_again_after_a_crash(store, folder):
    for html in (b"first", b"second"):
        store.serve(m.FinishRun("run-1", Receipt(finished_at="now"), "Done"))
        store.serve(m.SaveReport("run-1", "report.html", html))
    assert (folder / "report.html").read_bytes() == b"first"


@pytest.mark.parametrize("harm", ["altered", "deleted", "a symlink"])
def test_a_harmed_file_is_no_longer_evidence(store, folder, tmp_path, harm):
    file = folder / "step-000.json"
    moved = file.rename(tmp_path / "elsewhere")
    if harm == "altered":
        file.write_bytes(moved.read_bytes().replace(b"Hello", b"Jello"))
    if harm == "a symlink":
        file.symlink_to(moved)
    assert code_of(store, m.LoadRun("run-1")) == "run_damaged"


def test_what_a_crash_left_half_written_does_not_count_and_is_not_written_through(
    store, folder, tmp_path
):
    (victim := tmp_path / "victim").write_text("Mine")
    (folder / "step-001.json").symlink_to(victim)
    (folder / "step-001.json.part").symlink_to(victim)
    with (folder / "SHA256SUMS").open("a") as sums:
        sums.write("abc123")
    assert len(store.serve(m.LoadRun("run-1")).steps) == 1
    store.serve(m.PutPart("run-1", "steps", step("/", "Second"), 1))
    assert (store.serve(m.LoadRun("run-1")).steps[1].text, victim.read_text()) == ("Second", "Mine")


def test_a_symlinked_run_folder_is_refused(store, folder, tmp_path):
    folder.symlink_to(folder.rename(tmp_path / "moved"))
    assert (
        code_of(store, m.LoadRun("run-1"))
        == code_of(store, m.DeleteRun("run-1"))
        == "symlink_refused"
    )


def test_a_run_with_a_strangers_file_is_not_deleted(store, folder):
    (notes := folder / "notes.txt").write_text("Mine")
    assert code_of(store, m.DeleteRun("run-1")) == "unexpected_file"
    assert store.serve(m.LoadRun("run-1")).steps
    notes.unlink()
    store.serve(m.DeleteRun("run-1"))
    assert (folder.exists(), store.serve(m.ListRuns())) == (False, ())


def test_runs_are_found_by_a_unique_prefix_and_capped(store):
    store.serve(m.CreateRun(plan("run-2"), 2))
    assert store.serve(m.FindRun(" RUN-2")).run_id == "run-2"
    assert code_of(store, m.FindRun("run-")) == "ambiguous_run"
    with pytest.raises(Problem, match="evident prune"):
        store.serve(m.CreateRun(plan("run-3"), 2))


def test_the_database_is_versioned_and_a_newer_one_is_left_alone(store, tmp_path):
    database = apsw.Connection(str(tmp_path / "evident.db"))
    assert (database.pragma("journal_mode"), database.pragma("user_version")) == ("wal", 4)
    database.pragma("user_version", 99)
    assert code_of(Store(tmp_path), m.ListRuns()) == "data_from_newer_version"
