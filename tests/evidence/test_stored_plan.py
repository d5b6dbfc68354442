import tarfile

import pytest
from msgspec import json, msgpack

from evident.evidence.capture.budget import Amounts
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import (
    ChecksFileSpec,
    DemoSpec,
    ImageComparisonSpec,
    PageGateSpec,
    PageSetup,
    SavedTestSpec,
    ScanSpec,
    TurnSpec,
)
from evident.evidence.stored_plan import StoredPlan, flatten_plan, restore_plan
from tests.released.keep import FOLDER

PHONE = PageSetup.for_visitor(mobile=True)


def test_every_released_plan_keeps_all_its_values():
    with tarfile.open(FOLDER / "0.1.0.tar.xz") as archive:
        files = [archive.extractfile(f).read() for f in archive if f.name.endswith("/plan.json")]
    plans = [json.decode(file, type=StoredPlan) for file in files]
    assert {plan.kind for plan in plans} >= {"scan", "verify", "gate"}
    assert [flatten_plan(restore_plan(plan)) for plan in plans] == plans


@pytest.mark.parametrize(
    ("spec", "objective", "stored_fields"),
    [
        (ScanSpec(objective="Price?", visit=("/a",)), "Price?", {"kind": "scan", "objective": "Price?", "network": "data", "visit": ("/a",)}),
        (SavedTestSpec(setup=PHONE, label="Title", test_id="t", baseline="b"), None, {"kind": "verify", "objective": "Title", "mobile": True, "test_id": "t"}),
        (ChecksFileSpec(setup=PHONE, label="a.toml", checks=(), series="s"), None, {"kind": "check", "objective": "a.toml", "series": "s"}),
        (PageGateSpec(setup=PHONE, label="home"), None, {"kind": "gate", "objective": "home", "compared": ()}),
        (ImageComparisonSpec(label="diff", compared=("a", "b")), None, {"kind": "gate", "objective": "diff", "viewport": None}),
        (TurnSpec(route="hermes"), None, {"kind": "turn", "objective": None, "wants_second_opinion": True}),
        (DemoSpec(objective="Price?", baseline="b", change_context="c"), "Price?", {"kind": "verify", "is_demo": True, "baseline": "b"}),
    ],
    ids=lambda value: type(value).__name__,
)  # fmt: skip
def test_a_label_is_stored_as_the_objective_and_is_not_one_when_loaded(
    spec, objective, stored_fields
):
    plan = Plan(run_id="r", created_at="", url="https://a.example/", spec=spec, limits=Amounts())
    stored = flatten_plan(plan)
    assert {name: getattr(stored, name) for name in stored_fields} == stored_fields
    assert restore_plan(stored) == msgpack.decode(msgpack.encode(plan), type=Plan) == plan
    assert plan.objective == objective
