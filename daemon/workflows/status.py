"""`evident_status`: what the daemon is doing, and whether this machine can do the job."""

import os
import uuid
from pathlib import Path
from typing import Literal

import anyio
from msgspec import Struct
from msgspec.structs import asdict

from actors.actor import ActorStatus
from actors.browser.messages import CloseSession, OpenSession, TakeStep
from actors.memory import tree_memory
from actors.store.messages import ListRuns
from daemon.context import Caller
from daemon.grants import browser_for
from daemon.results import Outcome
from daemon.workflows.oversight import Costs, Exposure, Quality, costs, exposure, quality
from daemon.workflows.proof import Overview, overview
from evidence import __version__
from evidence.budget import Amounts
from evidence.plan import Assertion, Open, Strict, Viewport
from evidence.problem import OwnFault, Problem, problem_of
from evidence.run import Isolation
from sandbox.grant import FOLDER_ORIGIN, Grant

_TEST_PAGE = Path(__file__).with_name("test_page")
_TEST_TEXT = "The browser runs scripts"


class StatusArguments(Strict, frozen=True):
    view: Literal["daemon", "doctor", "costs", "quality", "exposure", "proof"] = "daemon"
    cursor: str | None = None


class RunStatus(Struct, frozen=True):
    run_id: str
    url: str
    stage: str
    spent: Amounts
    limits: Amounts


class Status(Outcome, frozen=True, kw_only=True):
    version: str = __version__
    pid: int
    home: str
    uptime_seconds: int
    memory_bytes: int
    actors: tuple[ActorStatus, ...]
    runs: tuple[RunStatus, ...]


class Examined(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


class Diagnosis(Outcome, frozen=True, kw_only=True):
    checks: tuple[Examined, ...]
    isolation: Isolation | None


async def status(
    caller: Caller, arguments: StatusArguments
) -> Status | Diagnosis | Costs | Quality | Exposure | Overview:
    match arguments.view:
        case "daemon":
            return await _daemon(caller)
        case "doctor":
            return await _doctor(caller)
        case "costs":
            return await costs(caller)
        case "quality":
            return await quality(caller)
        case "exposure":
            return await exposure(caller)
        case "proof":
            return await overview(caller)


async def _daemon(caller: Caller) -> Status:
    daemon = caller.daemon
    return Status(
        pid=os.getpid(),
        home=str(daemon.home),
        uptime_seconds=round(anyio.current_time() - daemon.started),
        memory_bytes=await anyio.to_thread.run_sync(tree_memory, os.getpid()),
        actors=tuple(actor.status for actor in daemon.actors.all),
        runs=tuple(
            RunStatus(run_id, flight.plan.url, flight.stage, flight.spent, flight.plan.limits)
            for run_id, flight in daemon.flights.in_flight.items()
        ),
    )


class Stopped(Outcome, frozen=True, kw_only=True):
    pid: int


async def stop(caller: Caller, arguments: Strict) -> Stopped:
    caller.daemon.stopping = True
    return Stopped(pid=os.getpid())


async def _doctor(caller: Caller) -> Diagnosis:
    checks: list[Examined] = []
    problems: list[Problem] = []
    isolation = None
    try:
        await caller.actors.store.ask(ListRuns(limit=1))
        checks.append(Examined("data folder", True, str(caller.daemon.home)))
    except Problem as problem:
        problems.append(problem)
        checks.append(Examined("data folder", False, problem.detail))
    try:
        where, isolation = await _launch(caller)
        checks.append(
            Examined("browser", True, f"Chromium {isolation.browser} ({where}) rendered a page")
        )
        layers = ", ".join(isolation.layers).replace("_", " ")
        checks.append(Examined("isolation", True, f"{layers}. {isolation.note}".strip()))
    except Problem as problem:
        problems.append(problem)
        checks.append(Examined("browser", False, problem.detail))
    fault = problems[0].fault if problems else None
    return Diagnosis(
        **(asdict(fault) if fault else {}),
        checks=tuple(checks),
        isolation=isolation,
    )


async def _launch(caller: Caller) -> tuple[str, Isolation]:
    """The whole path of a real run, on a page of our own, with nothing stored."""
    browser = browser_for(caller, for_own_page=True)
    session = OpenSession(
        run_id=str(uuid.uuid4()),
        browser=browser,
        grant=Grant(
            local=True, origins=frozenset({FOLDER_ORIGIN}), folder=str(_TEST_PAGE), offline=True
        ),
        lease=Amounts(requests=10, body_bytes=100_000, image_bytes=4_000_000),
        viewport=Viewport(),
        mobile=False,
        network="strict",
        objective=None,
        max_response_bytes=100_000,
        pictured_height=1000,
    )
    action = Open(
        url=f"{FOLDER_ORIGIN}/", assertions=(Assertion(kind="visible_text", expected=_TEST_TEXT),)
    )
    async with caller.actors.browsers.seat(lambda _: None) as worker:
        isolation = await worker.ask(session)
        try:
            step = (await worker.ask(TakeStep(session.run_id, action))).step
        finally:
            await worker.ask(CloseSession(session.run_id))
    if step.fault:
        raise problem_of(step.fault)
    if not (step.assertions[0].outcome and step.images):
        raise OwnFault(
            "browser_failed", "The browser drew no text; install a font, such as Liberation."
        )
    return browser.location if browser.kind == "jailed" else browser.kind, isolation
