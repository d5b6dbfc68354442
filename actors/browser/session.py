"""One run's session in a browser worker. Two tabs alternate when a plan opens many pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import anyio
from anyio.abc import TaskGroup

from evident.actors.browser.contexts import EmptyPages
from evident.actors.browser.emulation import ContextShape
from evident.actors.browser.memory_watch import MemoryWatch
from evident.actors.browser.messages import (
    NO_FOCUS,
    CapturedStep,
    Examine,
    GateExamination,
    OpenSession,
    PictureFocus,
    TakeStep,
)
from evident.actors.browser.network.shared import SharedResources
from evident.actors.browser.step_runner import StepRunner
from evident.evidence.capture.actions import BrowserAction
from evident.evidence.capture.budget import Budget, LeaseReport
from evident.evidence.capture.request_log import Traffic
from evident.evidence.gate.health.records import ServedResponse
from evident.sandbox.page_headers import HeaderPolicy
from evident.sandbox.transport import Transport
from evident.sandbox.user_agent import build_browser_agent


@dataclass
class _StepInProgress:
    runner: StepRunner
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    was_read: anyio.Event = field(default_factory=anyio.Event)
    ended: anyio.Event = field(default_factory=anyio.Event)
    is_content: bool = False  # It is False for a bot wall or an error page.
    captured: CapturedStep | None = None

    async def take(self, action: BrowserAction, focus: PictureFocus) -> None:
        with self.scope:
            self.captured = await self.runner.take(action, focus, self._read)
        self.was_read.set()
        self.ended.set()

    def _read(self, is_content: bool) -> None:
        self.is_content = is_content
        self.was_read.set()


class WorkerSession:
    def __init__(
        self,
        options: OpenSession,
        empty_pages: EmptyPages,
        transport: Transport,
        budget: Budget,
        memory: MemoryWatch,
        tasks: TaskGroup,
    ) -> None:
        self.options = options
        self._empty_pages = empty_pages
        self._budget = budget
        self._tasks = tasks
        self._transport = transport
        setup = options.setup
        user_agent = build_browser_agent(empty_pages.browser.version, mobile=setup.mobile)
        policy = HeaderPolicy(options.grant, setup.network, user_agent, setup.locale)
        resources = SharedResources(
            transport, policy, options.max_response_bytes, memory, options.command
        )
        self._active, self._standby = (
            StepRunner(options, empty_pages, resources, budget, tasks) for _ in range(2)
        )
        self._in_progress: list[_StepInProgress] = []
        self._has_audited = False

    async def take(self, request: TakeStep) -> CapturedStep:
        """Takes a step. If its page has content, the next page starts loading in the other tab."""
        if request.as_new_visitor:
            await self._active.drop_cookies()
        if self._in_progress:
            self._active, self._standby = self._standby, self._active
        elif request.then_open:
            self._start(self._active, request.action, request.focus)
        else:
            return await self._active.take(request.action, request.focus)
        step = self._in_progress[0]
        await step.was_read.wait()
        if request.then_open and step.is_content:
            self._standby.share_context_with(self._active)
            self._start(self._standby, request.then_open, NO_FOCUS)
        # The other tab is closed, or its page could still make requests after a control has cut off
        # the network.
        else:
            await self._standby.close_tab(keep_context=True)
        await step.ended.wait()
        self._in_progress.remove(step)
        assert step.captured
        return step.captured

    async def await_text(self, phrases: Sequence[str]) -> CapturedStep | None:
        return await self._active.await_text(phrases)

    async def examine(self, wanted: Examine) -> GateExamination:
        self._has_audited |= wanted.a11y
        return await self._active.examine(wanted)

    def list_served(self) -> tuple[ServedResponse, ...]:
        return self._active.list_served()

    async def close(self) -> tuple[Traffic, LeaseReport]:
        for step in self._in_progress:
            step.scope.cancel()
            await step.ended.wait()
        try:
            await self._standby.close_tab()
            await self._active.close_tab()
        finally:
            await self._transport.aclose()
        shape = ContextShape.of(self.options.setup)
        if self.options.wants_spare:
            self._tasks.start_soon(
                partial(self._empty_pages.prepare_spare, shape, for_audit=self._has_audited)
            )
        return self._transport.log.traffic, self._budget.lease_report

    def _start(self, runner: StepRunner, action: BrowserAction, focus: PictureFocus) -> None:
        self._in_progress.append(step := _StepInProgress(runner))
        self._tasks.start_soon(step.take, action, focus)
