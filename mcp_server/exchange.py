"""One call to the daemon, as a stream of what the daemon says."""

import math
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import TaskGroup

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.greeting import greeting, typed_command
from evident.daemon.ipc.protocol import Call, Leave, ModelAnswer, ModelQuestion, Progress, Result
from evident.daemon.results.base import fault_fields
from evident.daemon.settings import paths
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.llm.calls import Completion

Said = Progress | ModelQuestion | Result
# Hosts give up at 60 s. This leaves time to start a daemon and still answer within 45.
WAIT_SECONDS = 38
_TOGETHER_SECONDS = 0.15


class Exchange:
    """It can outlive an MCP request: the newer protocol answers a question in the next one."""

    def __init__(
        self, tasks: TaskGroup, tool: str, arguments: dict[str, Any], **greeted: Any
    ) -> None:
        self.rounds = 0
        self._early_result: Result | None = None
        self._post, self._said = anyio.create_memory_object_stream[Said](math.inf)
        self._client = Client(paths.data_folder(), self._heard, self._heard)
        tasks.start_soon(
            self._run, Call(tool=tool, arguments=arguments, wait=WAIT_SECONDS), greeted
        )

    async def next(self) -> Said:
        return self._early_result or await self._said.receive()

    async def with_others(self, question: ModelQuestion) -> list[ModelQuestion]:
        """Questions that are asked together go to the client together."""
        questions = [question]
        with anyio.move_on_after(_TOGETHER_SECONDS):
            while not isinstance(said := await self.next(), Result):
                if isinstance(said, ModelQuestion):
                    questions.append(said)
            self._early_result = said
        return questions

    async def result(self) -> dict[str, Any]:
        while not isinstance(said := await self.next(), Result):
            pass
        return said.result

    def answer(self, id: int, completion: Completion) -> None:
        self._client.send(ModelAnswer(id=id, completion=completion))

    def leave(self) -> None:
        self._client.send(Leave())

    def cancel(self) -> None:
        if not self._client.cancel():
            self._client.hang_up()  # it has not reached the daemon, and now never will

    async def _run(self, call: Call, greeted: dict[str, Any]) -> None:
        try:
            result = await anyio.to_thread.run_sync(
                lambda: self._client.call(greeting(command=typed_command(), **greeted), call),
                abandon_on_cancel=True,
            )
        except Problem as problem:
            result = dict(fault_fields(problem.fault))
        except OSError as error:
            result = dict(fault_fields(Unavailable.for_file(error).fault))
        finally:
            self._client.hang_up()  # if we are leaving, the run carries on in the daemon
        self._post.send_nowait(Result(result=result))

    def _heard(self, said: Said) -> None:
        with suppress(RuntimeError):  # the server has already stopped
            anyio.from_thread.run_sync(self._post.send_nowait, said)
