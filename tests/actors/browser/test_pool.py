"""Queueing and recycling, with a small child in place of the browser worker."""

from functools import partial

import anyio
import pytest

from evident.actors.browser import pool as pools
from evident.actors.runtime.actor import Actor
from evident.actors.runtime.process import run_in_child_process
from tests.support.small_actor import Echo

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("importable_tests")]


@pytest.fixture
async def pool(monkeypatch):
    monkeypatch.setattr(pools, "CHECK_SECONDS", 0.01)
    pool = pools.BrowserPool(None, "")
    pool.workers = [
        Actor("browser", partial(run_in_child_process, "tests.support.small_actor:CHILD"))
        for _ in pool.workers
    ]
    async with anyio.create_task_group() as tasks:
        for task in (*(worker.supervise for worker in pool.workers), pool.recycle):
            tasks.start_soon(task)
        yield pool
        tasks.cancel_scope.cancel()


async def test_runs_spread_over_workers_and_then_queue_in_order(pool):
    seated, positions, leave = [], [], anyio.Event()

    async def run():
        async with pool.reserve_worker(positions.append) as worker:
            seated.append(worker)
            await leave.wait()

    async with anyio.create_task_group() as runs:
        for _ in range(6):
            runs.start_soon(run)
            await anyio.wait_all_tasks_blocked()
        assert (seated, positions) == (pool.workers * 2, [1, 2])
        leave.set()
    assert len(seated) == 6


@pytest.mark.parametrize("limit", ["OLDEST_SECONDS", "LARGEST_BYTES"])
async def test_a_worn_worker_is_replaced_but_never_under_a_run(pool, monkeypatch, limit):
    monkeypatch.setattr(pools, limit, 0)
    async with pool.reserve_worker(print) as worker:
        await worker.ask(Echo(b""))
        pid = worker.pid
        await anyio.sleep(0.2)
        assert worker.pid == pid
    with anyio.fail_after(20):
        while worker.state != "not_started":
            await anyio.sleep(0.01)
    assert worker.restarts == 0


async def test_one_who_leaves_the_queue_moves_up_only_those_behind(pool):
    positions = {name: [] for name in "abcdefg"}
    scopes = {name: anyio.CancelScope() for name in positions}

    async def run(name):
        with scopes[name]:
            async with pool.reserve_worker(positions[name].append):
                await anyio.sleep_forever()

    async with anyio.create_task_group() as runs:
        for name in positions:
            runs.start_soon(run, name)
            await anyio.wait_all_tasks_blocked()
        scopes["f"].cancel()
        await anyio.wait_all_tasks_blocked()
        assert [positions[name] for name in "efg"] == [[1], [2], [3, 2]]
        runs.cancel_scope.cancel()
