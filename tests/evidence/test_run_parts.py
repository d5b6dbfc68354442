from functools import partial
from types import SimpleNamespace
from typing import Annotated

import anyio
import pytest
from msgspec import Struct
from msgspec.structs import replace

from evident.actors.store import messages as m
from evident.actors.store.store import Store
from evident.daemon.runs.run_task import RunTask
from evident.evidence.answers.records import AiAnswers
from evident.evidence.findings.records import HostReview, Review
from evident.evidence.run import PARTS, Run
from evident.evidence.run_parts import PartTable, StoredAs
from tests.support.runs import finding, plan
from tests.support.steps import step


class Note(Struct, frozen=True):
    text: str


class Visit(Struct, frozen=True):
    url: str


class RunWithNewParts(Run, frozen=True, kw_only=True):
    note: Annotated[Note | None, StoredAs("note.json")] = None
    visits: Annotated[tuple[Visit, ...], StoredAs("visit-{number}.json")] = ()


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    store.serve(m.CreateRun(plan(run_id="run"), 1))
    yield store
    store.close()


def put_all(store, home, *records, **options):
    """Puts the records as a run in progress does, and returns the run that it then has."""

    async def put():
        mailbox = SimpleNamespace(ask=partial(anyio.to_thread.run_sync, store.serve))
        task = RunTask(store.serve(m.LoadRun("run")), home, SimpleNamespace(store=mailbox))
        for record in records:
            await task.put(record, **options)
        return task.stored

    return anyio.run(put)


def test_a_part_that_is_only_declared_is_saved_loaded_and_deleted(store, tmp_path, monkeypatch):
    for name, value in vars(PartTable(RunWithNewParts)).items():
        monkeypatch.setattr(PARTS, name, value)
    visits = tuple(Visit(f"/{number}") for number in range(11))
    run = put_all(store, tmp_path, Note("Hello"), *visits)
    assert (run.note, run.visits) == (Note("Hello"), visits)
    assert store.serve(m.LoadRun("run")) == run
    folder = tmp_path / "runs" / "run"
    assert (folder / "visit-10.json").read_text() == '{"url":"/10"}'
    store.serve(m.DeleteRun("run"))
    assert not folder.exists()


def test_a_part_that_is_already_stored_stays_and_is_the_one_assigned(store, tmp_path):
    first, second = HostReview("First", ()), HostReview("Second", ())
    assert put_all(store, tmp_path, first, second).host_review == first


def test_a_stage_stores_only_its_own_fields_and_a_whole_record_replaces_it(store, tmp_path):
    answers = AiAnswers(detail="Asked", notes=("Not a field of this stage",))
    put_all(store, tmp_path, answers, stage="questions")
    assert store.serve(m.LoadPart("run", "context")) == AiAnswers(detail="Asked")
    put_all(store, tmp_path, answers)
    assert store.serve(m.LoadPart("run", "context")) == answers


@pytest.mark.parametrize(
    "name",
    ["step-012.json", "step-012-3.jpg", "gate-000-actual.png", "competitor-1-0.png", "model-1000-reply.json", "context-claims-followup.json", "execution-plan.json"],
)  # fmt: skip
def test_the_table_owns_the_files_of_its_parts_and_no_file_with_a_similar_name(name):
    similar = [f"my-{name}", f"{name}.bak", name.replace(".", "_"), name.replace(".", "-copy2.")]
    assert [PARTS.owns_file(each) for each in (name, *similar)] == [True] + [False] * 4


def test_the_reviews_are_merged_once_for_a_run_and_again_for_a_changed_one():
    run = Run(plan=plan(), steps=(step("/", "Hello"),), review=Review(findings=(finding("Hello"),)))
    assert run.merged_review is run.merged_review and len(run.findings) == 1
    assert replace(run, review=Review()).findings == ()
