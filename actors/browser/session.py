"""One run's use of a browser. Where a plan opens page after page, two tabs take turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import anyio
from anyio.abc import TaskGroup

from evident.actors.browser.contexts import ContextShape, EmptyPages
from evident.actors.browser.interceptor import Supply
from evident.actors.browser.memory_watch import MemoryWatch
from evident.actors.browser.messages import (
    Captured,
    Examine,
    GateExamination,
    OpenSession,
    TakeStep,
)
from evident.actors.browser.step_runner import StepRunner
from evident.evidence.capture.actions import BrowserAction
from evident.evidence.capture.budget import Budget, LeaseReport
from evident.evidence.capture.request_log import Traffic
from evident.sandbox import user_agent as agent
from evident.sandbox.transport import Transport


@dataclass
class _UnderWay:
    visitor: StepRunner
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    was_read: anyio.Event = field(default_factory=anyio.Event)
    ended: anyio.Event = field(default_factory=anyio.Event)
    is_content: bool = False  # and not a wall or an error page
    captured: Captured | None = None

    async def take(self, action: BrowserAction, look_for: Sequence[str]) -> None:
        with self.scope:
            self.captured = await self.visitor.take(action, look_for, self._read)
        self.was_read.set()
        self.ended.set()

    def _read(self, is_content: bool) -> None:
        self.is_content = is_content
        self.was_read.set()


class WorkerSession:
    def __init__(
        self,
        wanted: OpenSession,
        blanks: EmptyPages,
        transport: Transport,
        budget: Budget,
        memory: MemoryWatch,
        tasks: TaskGroup,
    ) -> None:
        self.wanted = wanted
        self._blanks = blanks
        self._budget = budget
        self._tasks = tasks
        self._transport = transport
        user_agent = agent.browser_agent(blanks.browser.version, mobile=wanted.mobile)
        supply = Supply(transport, wanted.network, user_agent, wanted.max_response_bytes, memory)
        self._visitor, self._companion = (
            StepRunner(wanted, blanks, supply, budget, tasks) for _ in range(2)
        )
        self._under_way: list[_UnderWay] = []
        self._has_audited = False

    async def take(self, request: TakeStep) -> Captured:
        """The next page starts to load while this one is pictured, and never past a wall."""
        if self._under_way:
            self._visitor, self._companion = self._companion, self._visitor
        elif request.then_open:
            self._start(self._visitor, request.action, request.look_for)
        else:
            return await self._visitor.take(request.action, request.look_for)
        step = self._under_way[0]
        await step.was_read.wait()
        if request.then_open and step.is_content:
            self._companion.join(self._visitor)
            self._start(self._companion, request.then_open)
        else:  # its page would run on unwatched, even once a control has shut the network
            await self._companion.leave(keep_context=True)
        await step.ended.wait()
        self._under_way.remove(step)
        assert step.captured
        return step.captured

    async def await_text(self, phrases: Sequence[str]) -> Captured | None:
        return await self._visitor.await_text(phrases)

    async def examine(self, wanted: Examine) -> GateExamination:
        self._has_audited |= wanted.a11y
        return await self._visitor.examine(wanted)

    async def close(self) -> tuple[Traffic, LeaseReport]:
        for step in self._under_way:
            step.scope.cancel()
            await step.ended.wait()
        try:
            await self._companion.leave()
            await self._visitor.leave()
        finally:
            await self._transport.aclose()
        shape = ContextShape(self.wanted.viewport, self.wanted.mobile)
        self._tasks.start_soon(partial(self._blanks.restock, shape, for_audit=self._has_audited))
        return self._transport.ledger.traffic, self._budget.account

    def _start(
        self, visitor: StepRunner, action: BrowserAction, look_for: Sequence[str] = ()
    ) -> None:
        self._under_way.append(step := _UnderWay(visitor))
        self._tasks.start_soon(step.take, action, look_for)
