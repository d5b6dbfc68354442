"""Long steps are compressed, and a rescan shares its unchanged pictures with the scan before."""

import pytest

from evident.actors.store import messages as m
from evident.actors.store.store import Store
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.step import Image
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import ScanSpec
from tests.support.steps import step

PICTURED = step("/", "Hello", images=(Image("", 1, 1, "whole page", 0),))
PICTURE = b"\x89PNG one"


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    yield store
    store.close()


@pytest.fixture
def scan(store, tmp_path):
    def make(run_id, picture=PICTURE, url="https://shop.example/"):
        plan = Plan(run_id=run_id, created_at=run_id, url=url, spec=ScanSpec(), limits=Amounts())
        store.serve(m.CreateRun(plan, 10))
        store.serve(m.PutPart(run_id, "steps", PICTURED, 0, (picture,)))
        return tmp_path / "runs" / run_id / "step-000-0.png"

    return make


def test_an_unchanged_picture_is_stored_once_and_outlives_the_earlier_run(store, scan):
    first, second, changed = scan("run-1"), scan("run-2"), scan("run-3", b"\x89PNG two")
    assert first.samefile(second) and not second.samefile(changed)
    store.serve(m.DeleteRun("run-1"))
    assert store.serve(m.LoadPictures("run-2", (second.name,))) == {second.name: PICTURE}


def test_a_damaged_picture_is_not_shared(scan):
    scan("run-1").write_bytes(b"damaged")
    assert scan("run-2").read_bytes() == PICTURE


def test_two_sites_share_no_file(scan):
    assert not scan("run-1").samefile(scan("run-2", url="https://other.example/"))


def test_a_long_step_is_compressed_and_loads_in_its_place(store, scan):
    folder = scan("run-1").parent
    steps = [step("/long", *(f"Line {n} of the manual" for n in range(2000))), step("/last", "End")]
    for number, each in enumerate(steps, start=1):
        store.serve(m.PutPart("run-1", "steps", each, number))
    assert (folder / "step-001.json.gz").stat().st_size < 50_000
    assert list(store.serve(m.LoadRun("run-1")).steps[1:]) == steps
    store.serve(m.DeleteRun("run-1"))
    assert not folder.exists()
