"""The full record, which a client's export as JSON is made from."""

from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from evident.daemon.results.fields import to_json
from evident.daemon.results.full_record import FullRecord
from evident.daemon.results.run.kinds import RunResult
from evident.daemon.tools.stored.full_record import build_full_record
from evident.evidence.errors import Fault
from evident.evidence.report.client_fields import field_audiences
from evident.evidence.run import Run
from tests.support.runs import plan
from tests.support.steps import step


def test_every_field_that_the_record_adds_to_a_run_declares_its_audience():
    kinds = (FullRecord, *get_args(RunResult))
    assert [(k, f.name) for k in kinds for f in field_audiences(k) if f.mark is None] == []


def test_a_fault_is_shown_with_its_whole_detail_and_no_other_fields():
    fault = Fault.of("error", "http_error", "It answered HTTP 500.", "check the server.")
    run = Run(plan=plan(), steps=(replace(step("/", "Hello"), fault=fault),))
    assert to_json(build_full_record(run, Path("/data")))["steps"][0]["fault"] == {
        "state": "error",
        "code": "http_error",
        "detail": "It answered HTTP 500; check the server.",
    }
