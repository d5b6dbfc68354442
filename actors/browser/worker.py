"""The browser worker's process, which owns its browsers and a session for each run."""

import os
import pkgutil
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from msgspec.structs import replace

from evident.actors.browser import messages as m
from evident.actors.browser.launch import LaunchedBrowser, launch
from evident.actors.browser.memory_watch import MemoryWatch
from evident.actors.browser.pdf import print_pdf
from evident.actors.browser.session import WorkerSession
from evident.actors.browser.tab import browser_died_error
from evident.actors.resolver.messages import build_host_resolver
from evident.actors.runtime.actor import ActorDied
from evident.actors.runtime.message import Handler, Mailbox
from evident.actors.runtime.process import ChildActor
from evident.evidence.capture.budget import Budget
from evident.evidence.capture.isolation import Isolation
from evident.sandbox.network import Network
from evident.sandbox.temp_profiles import scratch_folder
from evident.sandbox.transport import Transport


class Worker:
    """Launches browsers when they are needed, and passes each request to its run's session."""

    def __init__(
        self,
        scratch: Path,
        tasks: TaskGroup,
        resolver: Mailbox,
        network: Network,
    ) -> None:
        self._scratch = scratch
        self._tasks = tasks
        self._resolver = resolver
        self._network = network
        self._launching = anyio.Lock()
        self._browsers: dict[m.BrowserChoice, LaunchedBrowser] = {}
        self._sessions: dict[tuple[str, int], WorkerSession] = {}
        self._printing: Counter[m.BrowserChoice] = Counter()
        self._memory = MemoryWatch()
        tasks.start_soon(self._memory.watch, lambda: bool(self._sessions))

    async def handle(self, request: m.BrowserRequest) -> object:
        if isinstance(request, m.OpenSession):
            return await self._open(request)
        if isinstance(request, m.Print):
            return await self._print(request)
        if not (session := self._sessions.get((request.run_id, request.visit))):
            raise ActorDied("browser")  # The session was lost when this worker restarted.
        if isinstance(request, m.TakeStep):
            return await session.take(request)
        if isinstance(request, m.AwaitText):
            return await session.await_text(request.phrases)
        if isinstance(request, m.ListServed):
            return session.list_served()
        if isinstance(request, m.Examine):
            examined = await session.examine(request)
            if not (launched := self._browsers.get(session.options.browser)):
                raise browser_died_error()
            return replace(examined, fonts=await launched.fonts())
        with anyio.CancelScope(shield=True):
            closed = await session.close()
            del self._sessions[request.run_id, request.visit]
            await self._drop_unused(keep=session.options.browser, close_remote=True)
        return closed

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            for launched in self._browsers.values():
                await launched.browser.close()

    async def _open(self, request: m.OpenSession) -> Isolation:
        async with self._launching:
            launched = await self._ensure_launched(request.browser)
            budget = Budget(request.lease)
            resolve = build_host_resolver(self._resolver, request.run_id, request.grant)
            transport = Transport(request.grant, budget, resolve, self._network)
            self._sessions[request.run_id, request.visit] = WorkerSession(
                request, launched.empty_pages, transport, budget, self._memory, self._tasks
            )
        return launched.isolation

    async def _print(self, request: m.Print) -> bytes:
        async with self._launching:
            launched = await self._ensure_launched(request.browser)
            self._printing[request.browser] += 1
        try:
            return await print_pdf(launched.browser, request.html.decode())
        finally:
            self._printing[request.browser] -= 1

    async def _ensure_launched(self, choice: m.BrowserChoice) -> LaunchedBrowser:
        if warm := self._browsers.get(choice):
            await warm.ping()
        await self._drop_unused(keep=choice, close_remote=False)
        if choice not in self._browsers:
            # A launch that was cancelled halfway would leave a browser that nobody closes.
            with anyio.CancelScope(shield=True):
                self._browsers[choice] = await launch(choice, self._scratch, self._tasks)
        await anyio.lowlevel.checkpoint()
        return self._browsers[choice]

    async def _drop_unused(self, *, keep: m.BrowserChoice, close_remote: bool) -> None:
        """Closes dead and unused browsers.

        One unused browser stays open, unless it is remote and may be billed.
        """
        users = Counter(session.options.browser for session in self._sessions.values())
        users += self._printing
        for choice, launched in list(self._browsers.items()):
            is_spare = choice != keep or (close_remote and choice.kind != "jailed")
            is_done = not launched.browser.is_connected or (is_spare and not users[choice])
            if is_done and self._browsers.pop(choice, None) is not None:
                await launched.browser.close()


@asynccontextmanager
async def worker(resolver: Mailbox, network_name: str) -> AsyncIterator[Handler]:
    network: Network = pkgutil.resolve_name(network_name)()
    with scratch_folder() as scratch:
        os.environ["TMPDIR"] = str(scratch)  # Playwright's temporary folders are removed with ours.
        async with anyio.create_task_group() as tasks:
            browsers = Worker(scratch, tasks, resolver, network)
            try:
                yield browsers.handle
            finally:
                tasks.cancel_scope.cancel()
                await browsers.close()


CHILD = ChildActor(m.BrowserRequest, worker)
