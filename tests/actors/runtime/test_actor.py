"""The runtime, with small behaviours in place of the real actors."""

import os
import signal
from contextlib import asynccontextmanager
from functools import partial
from typing import ClassVar

import anyio
import pytest

from evident.actors.runtime import actor as runtime
from evident.actors.runtime.actor import Actor, retry_after_crash
from evident.actors.runtime.process import run_in_child_process
from evident.evidence.errors import Problem
from tests.support.small_actor import Crash, Echo, Hang, Refuse, Relay, answer_messages

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("importable_tests")]


class Impatient(Hang, frozen=True):
    deadline: ClassVar[float] = 0.05


@asynccontextmanager
async def supervised(*actors):
    async with anyio.create_task_group() as tasks:
        for actor in actors:
            tasks.start_soon(actor.supervise)
        yield tasks
        tasks.cancel_scope.cancel()


async def code_of(reply):
    with pytest.raises(Problem) as raised:
        await reply
    return raised.value.code


@pytest.fixture(params=["in the daemon", "in a child"])
async def actor(request):
    local = Actor("sibling", partial(answer_messages, None))
    behaviours = {
        "in the daemon": partial(answer_messages, local),
        "in a child": partial(
            run_in_child_process, "tests.support.small_actor:CHILD", may_ask=(Echo, local)
        ),
    }
    async with supervised(local, subject := Actor("subject", behaviours[request.param])):
        yield subject


async def test_a_reply_or_a_problem_comes_back_and_the_actor_keeps_running(actor):
    assert (actor.state, actor.pid) == ("not_started", None)
    assert await actor.ask(Echo(b"\0bytes")) == (b"\0bytes", 1)
    assert await code_of(actor.ask(Refuse())) == "refused"
    assert await actor.ask(Relay(b"up")) == (b"up", 1)
    assert (actor.state, actor.restarts) == ("running", 0)


async def test_a_slow_request_blocks_no_other_and_stops_when_its_caller_is_cancelled(actor):
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(actor.ask, Hang())
        await anyio.wait_all_tasks_blocked()
        assert await actor.ask(Echo(b"hanging?")) == (b"hanging?", 2)
        tasks.cancel_scope.cancel()
    with anyio.fail_after(10):
        while (await actor.ask(Echo(b"")))[1] != 1:
            await anyio.sleep(0.01)


async def test_a_crash_fails_what_is_pending_at_once_and_restarts_the_actor(actor):
    codes = []

    async def wait():
        codes.append(await code_of(actor.ask(Hang())))

    with anyio.fail_after(20):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(wait)
            await anyio.wait_all_tasks_blocked()
            codes.append(await code_of(actor.ask(Crash())))
    assert codes == ["actor_died"] * 2
    assert await actor.ask(Echo(b"again")) == (b"again", 1)
    assert actor.restarts == 1


async def test_a_killed_child_is_replaced_and_a_retired_one_exits_cleanly():
    async with supervised(
        child := Actor("subject", partial(run_in_child_process, "tests.support.small_actor:CHILD"))
    ):
        await child.ask(Echo(b""))
        os.kill(killed := child.pid, signal.SIGKILL)
        while child.restarts == 0:
            await anyio.sleep(0.01)
        await child.ask(Echo(b""))
        retired = child.pid
        child.retire()
        await child.ask(Echo(b""))
        assert len({killed, retired, child.pid}) == 3
        assert child.restarts == 1


async def test_every_request_has_a_deadline():
    async with supervised(slow := Actor("subject", partial(answer_messages, None))):
        assert await code_of(slow.ask(Impatient())) == "actor_overdue"


async def test_an_actor_that_keeps_crashing_is_marked_failed_and_its_sibling_is_untouched(
    monkeypatch,
):
    monkeypatch.setattr(runtime, "FIRST_BACKOFF", 0)
    doomed, sibling = (
        Actor("doomed", partial(answer_messages, None)),
        Actor("sibling", partial(answer_messages, None)),
    )
    async with supervised(doomed, sibling):
        for _ in range(runtime.MOST_RESTARTS):
            await code_of(doomed.ask(Crash()))
            await anyio.wait_all_tasks_blocked()
        assert doomed.state == "failed"
        assert await code_of(doomed.ask(Echo(b""))) == "actor_died"
        assert await sibling.ask(Echo(b"fine")) == (b"fine", 1)


async def test_a_repeatable_job_is_retried_after_one_crash_and_not_after_two(actor):
    requests = [Crash(), Echo(b"again"), Crash(), Crash(), Echo(b"never")]

    def job():
        return actor.ask(requests.pop(0))

    assert await retry_after_crash(job) == (b"again", 1)
    assert await code_of(retry_after_crash(job)) == "actor_died"
