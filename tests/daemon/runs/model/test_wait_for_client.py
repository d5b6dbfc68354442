"""A run whose model lives in the front end. The model is scripted, at the end of the real socket."""

import json
import time

import pytest

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting, Leave, ModelAnswer
from evident.evidence.errors import Problem
from evident.evidence.llm.records import Completion
from tests.support.product import eventually
from tests.support.scripted_reviewer import SHOP, SMALL_SHOP, respond

SETTINGS = {"offline": True, "allow_model_interpretation": True}


def lend(evident, tool, arguments, *, wait=None, before=lambda client: None):
    """One call from a front end that has a model. Returns its result, and what it was asked."""
    purposes = []

    def answer(question):
        purposes.append(question.prompt.purpose)
        before(client)
        text = respond(question.prompt.system, question.prompt.text)
        client.send(ModelAnswer(id=question.id, completion=Completion(text=text)))

    client = Client(evident.home, on_question=answer)
    greeting = Greeting(settings=SETTINGS, operator=True, model="hermes", result_limit=None)
    return client.call(greeting, Call(tool=tool, arguments=arguments, wait=wait)), purposes


def leave(client):
    client.send(Leave())


def stage(evident):
    return evident.call("evident_status")["runs"][0]["stage"]


@pytest.fixture
def scanning(serve):
    return {"url": serve(SMALL_SHOP).url(), "context": False}


def test_a_call_finishes_its_model_call_and_the_next_call_takes_over(evident, serve):
    scanning = {"url": serve(SHOP).url(), "context": False}
    result, purposes = lend(evident, "evident_scan", scanning, before=leave)
    calls = [purposes]
    while result["state"] == "running":
        result, purposes = lend(
            evident, result["next_tool"], {"run_id": result["run_id"]}, before=leave
        )
        calls.append(purposes)
    assert [c for c in calls if c] == [["planning-0"], ["planning-1"], ["planning-2"], ["review"]]
    assert (result["state"], result["headline"]) == ("complete", "Say how long the trial is")


@pytest.fixture
def _short_idle_time(evident):
    with evident.patched({"evident.daemon.tools.scan.model_strategy.IDLE_BROWSER_SECONDS": 0.2}):
        yield


@pytest.mark.usefixtures("_short_idle_time")
def test_between_calls_the_clock_stops_and_an_idle_browser_is_released(evident, scanning):
    result, purposes = lend(evident, "evident_scan", scanning, wait=0)
    assert (result["state"], purposes) == ("running", [])
    eventually(lambda: stage(evident).startswith("Planning"))
    time.sleep(0.5)
    spent = evident.call("evident_status")["runs"][0]["spent"]["seconds"]
    time.sleep(2.5)
    assert evident.call("evident_status")["runs"][0]["spent"]["seconds"] - spent <= 1

    result, _ = lend(evident, "evident_finish", {"run_id": result["run_id"]})
    record = evident.record(result)
    assert (record["state"], record["steps"][1]["action"]) == ("complete", "return_to")


def test_a_caller_with_no_model_gets_a_labelled_end_instead_of_a_long_wait(evident, scanning):
    result, _ = lend(evident, "evident_scan", scanning, wait=0)
    result = evident.call("evident_finish", {"run_id": result["run_id"]})
    assert (result["state"], result["code"], bool(result["findings"])) == (
        "incomplete",
        "model_gone",
        True,
    )


def test_a_reply_lost_with_its_front_end_is_not_asked_for_again(evident, scanning):
    with pytest.raises(Problem):
        lend(evident, "evident_scan", scanning, before=Client.hang_up)
    [run] = evident.call("evident_status")["runs"]
    result, purposes = lend(evident, "evident_finish", {"run_id": run["run_id"]})
    assert (result["code"], purposes) == ("planning_failed", ["review"])
    assert "interrupted" in json.dumps(evident.record(result)["model_calls"][0]["completion"])
