"""Literal tool calls and runs, for the proof checker's tests."""

import json

from evident.evidence.proof.records import ProofEvidence, RunReceipt
from evident.evidence.proof.tool_calls import ObservedToolCall, record_tool_call


def call(tool, result="{}", status="ok", **arguments):
    return {"tool": tool, "result": result, "status": status, "arguments": arguments}


def ran(command, output="", exit_code=0):
    return call("terminal", json.dumps({"output": output, "exit_code": exit_code}), command=command)


def run(kind, outcome="passed", site="example.com", subject="test", paths=("/pricing",), **more):
    more.setdefault("tested", ("visual", "a11y") if kind == "gate" else ())
    return dict(kind=kind, outcome=outcome, site=site, subject=subject, paths=paths, **more)


def build_evidence(*events, in_session=True):
    timed = [(f"{turn:08}", event) for turn, event in enumerate(events)]
    calls = [
        record_tool_call(ObservedToolCall(session="s", began=at, ended=at, **e))
        for at, e in timed
        if "tool" in e
    ]
    receipts = [RunReceipt(run_id=at, began=at, **e) for at, e in timed if "kind" in e]
    return ProofEvidence(tuple(calls) if in_session else None, tuple(receipts))
