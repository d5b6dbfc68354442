"""Decoding the daemon's results for a command."""

import pytest

from evident.daemon.cli.reply import decode_reply
from evident.daemon.results.run.base import RunHeader
from evident.evidence.errors import Unavailable


def test_a_refusal_is_raised_with_its_code():
    refusal = {"state": "unavailable", "code": "unknown_run", "detail": "There is no such run."}
    with pytest.raises(Unavailable, match="no such run") as raised:
        decode_reply(refusal, RunHeader)
    assert raised.value.code == "unknown_run"


def test_a_run_that_ended_early_is_decoded_and_keeps_all_of_its_json():
    fault = {"state": "timeout", "code": "slow", "detail": "It was slow."}
    header = {"run_id": "r", "url": "u", "objective": None, "summary": "s", "report_path": None}
    sent = fault | header | {"outcome": "failed", "findings": []}
    reply = decode_reply(sent, RunHeader)
    assert reply.result == RunHeader(**fault, **header)
    assert reply.exit_fields.outcome == "failed"
    assert reply.with_fields(path="p").json == sent | {"path": "p"}
