"""The limits on a run's model calls. A scripted planner stands in for the model."""

from functools import partial

import anyio
import pytest

from evident.actors.planner.messages import ClientModel, Endpoint
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.settings.schema import Settings
from evident.evidence.capture.budget import Amounts, Budget
from evident.evidence.errors import Problem
from evident.evidence.llm.records import Completion, ModelCall, ModelRequest
from tests.support.planner import CLIENT, REPLY, prompt_for

pytestmark = pytest.mark.anyio
ENDPOINT = Endpoint("http://127.0.0.1/v1", "scripted", "")


class ScriptedPlanner:
    def __init__(self, completion=REPLY):
        self.completion = completion
        self.purposes = []
        self.most_at_once = self._in_progress = 0

    async def ask(self, request):
        self.purposes.append(request.prompt.purpose)
        self._in_progress += 1
        self.most_at_once = max(self.most_at_once, self._in_progress)
        for _ in range(30):  # Every other task gets as far as it can.
            await anyio.lowlevel.checkpoint()
        self._in_progress -= 1
        sent = ModelRequest(route=request.route.kind, model="", prompt=request.prompt, sent_at="")
        return ModelCall(sent, self.completion)


def open_session(planner, route=ENDPOINT, run_id="run", concurrency=3, calls=100, tokens=10**6):
    budget = Budget(Amounts(model_calls=calls, tokens=tokens))
    return ModelSession(run_id, planner, route, Settings(model_concurrency=concurrency), budget)


async def ask_all(sessions, purposes, urgent=()):
    """Asks each session for each purpose at once. Returns the codes of the calls that failed."""
    codes = []

    async def ask(session, purpose):
        try:
            await session.ask(prompt_for(purpose), urgent=purpose in urgent)
        except Problem as problem:
            codes.append(problem.code)

    async with anyio.create_task_group() as tasks:
        for session in sessions:
            for purpose in purposes:
                tasks.start_soon(partial(ask, session, purpose))
    return codes


@pytest.mark.parametrize(
    ("routes", "most_at_once"),
    [
        ([ENDPOINT], 3),
        ([ENDPOINT, ENDPOINT], 3),
        ([ENDPOINT, Endpoint(ENDPOINT.url, "another", "")], 6),
        ([CLIENT], 3),
        ([ClientModel("sampling", 0)], 2),
    ],
)
async def test_concurrency_is_limited_for_each_run_and_each_endpoint(routes, most_at_once):
    planner = ScriptedPlanner()
    await ask_all([open_session(planner, r, f"run-{n}") for n, r in enumerate(routes)], "abcde")
    assert planner.most_at_once == most_at_once


async def test_an_urgent_call_goes_ahead_of_the_queue():
    planner = ScriptedPlanner()
    await ask_all([open_session(planner, concurrency=1)], "abcde", urgent="e")
    assert planner.purposes.index("e") <= 1


@pytest.mark.parametrize(
    ("failure", "code", "most_at_once"),
    [
        (Completion(error="Any words.", timed_out=True), "model_timeout", 1),
        (Completion(error="Any words.", status=429), "model_failed", 1),
        (Completion(error="timeout is only a word here"), "model_failed", 3),
    ],
)
async def test_after_an_overload_calls_go_one_at_a_time(failure, code, most_at_once):
    session = open_session(planner := ScriptedPlanner(failure))
    assert await ask_all([session], "a") == [code]
    await ask_all([session], "bcd")
    assert planner.most_at_once == most_at_once


@pytest.mark.parametrize("concurrency", [1, 3])
async def test_a_duplicate_of_a_call_in_progress_shares_even_its_failure(concurrency):
    planner = ScriptedPlanner(Completion(error="It is down."))
    sessions = [open_session(planner, concurrency=concurrency) for _ in range(2)]
    assert (await ask_all(sessions, "a"), planner.purposes) == (["model_failed"] * 2, ["a"])
    await ask_all(sessions[:1], "a")
    assert planner.purposes == ["a", "a"]


@pytest.mark.parametrize(
    ("completion", "limits", "sent", "code"),
    [
        (REPLY, {"calls": 2}, 2, "model_calls_exhausted"),
        (REPLY, {"tokens": 1250}, 3, "tokens_exhausted"),
        (Completion(text="No usage is reported."), {"tokens": 1250}, 1, "tokens_exhausted"),
    ],
)
async def test_a_call_that_might_pass_a_limit_is_not_sent(completion, limits, sent, code):
    planner = ScriptedPlanner(completion)
    codes = await ask_all([open_session(planner, **limits)], "abcde")
    assert (len(planner.purposes), codes) == (sent, [code] * (5 - sent))


async def test_reserved_tokens_are_kept_for_their_purpose():
    session = open_session(ScriptedPlanner(), tokens=1500)
    session.reserve_tokens("review", 1000)
    assert await ask_all([session], ["answer"]) == ["tokens_exhausted"]
    assert await ask_all([session], ["review"]) == []
