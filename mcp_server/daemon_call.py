"""Makes one call to the daemon, and turns the daemon's messages into an async stream."""

import math
from contextlib import suppress
from typing import Any

import anyio
import msgspec
from anyio.abc import TaskGroup
from mcp import types
from mcp.shared.exceptions import MCPError

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.greeting import build_greeting, find_typed_command
from evident.daemon.ipc.protocol import (
    Call,
    FileQuestion,
    Leave,
    ModelAnswer,
    ModelQuestion,
    Progress,
    Result,
)
from evident.daemon.results.base import ToolResult, fault_fields
from evident.daemon.settings import paths
from evident.evidence.errors import Fault, Problem, Unavailable
from evident.evidence.llm.records import Completion

DaemonMessage = Progress | ModelQuestion | Result
# Hosts time out after 60 seconds. This leaves time to start a daemon and still answer within 45.
WAIT_SECONDS = 38
_COLLECT_SECONDS = 0.15


class DaemonCall:
    """A call that is in progress.

    It can outlive an MCP request, because in the newer protocol the client answers a model question
    in its next request.
    """

    def __init__(
        self,
        tasks: TaskGroup,
        tool: str,
        arguments: dict[str, Any],
        *,
        wants_view: bool = False,
        **greeting_fields: Any,
    ) -> None:
        self.rounds = 0  # This counts the times that the client has been asked for input.
        self._early_result: Result | None = None
        self._sender, self._receiver = anyio.create_memory_object_stream[DaemonMessage](math.inf)
        self._client = Client(
            paths.data_folder(), self._enqueue_from_thread, self._enqueue_from_thread
        )
        tasks.start_soon(
            self._call_daemon,
            Call(tool=tool, arguments=arguments, wait=WAIT_SECONDS, wants_view=wants_view),
            greeting_fields,
        )

    async def receive(self) -> DaemonMessage:
        return self._early_result or await self._receiver.receive()

    async def collect_questions(self, question: ModelQuestion) -> list[ModelQuestion]:
        """Returns this question and any that follow at once, so that they share one round."""
        questions = [question]
        with anyio.move_on_after(_COLLECT_SECONDS):
            while not isinstance(message := await self.receive(), Result):
                if isinstance(message, ModelQuestion):
                    questions.append(message)
            self._early_result = message
        return questions

    async def wait_for_result(self) -> Result:
        """Returns the call's result, and discards the messages that come before it."""
        while not isinstance(message := await self.receive(), Result):
            pass
        return message

    def send_answer(self, question_id: int, completion: Completion) -> None:
        self._client.send(ModelAnswer(id=question_id, completion=completion))

    def stop_waiting(self) -> None:
        """Tells the daemon to ask no more questions, and to return once all are answered."""
        self._client.send(Leave())

    def cancel(self) -> None:
        if not self._client.cancel():
            self._client.hang_up()  # The call has not been sent yet, and this prevents it.

    async def _call_daemon(self, call: Call, greeting_fields: dict[str, Any]) -> None:
        try:
            result = await anyio.to_thread.run_sync(
                lambda: self._client.call_for_reply(
                    build_greeting(command=find_typed_command(), **greeting_fields), call
                ),
                abandon_on_cancel=True,
            )
        except Problem as problem:
            result = Result(result=dict(fault_fields(problem.fault)))
        except OSError as error:
            result = Result(result=dict(fault_fields(Unavailable.for_file(error).fault)))
        finally:
            self._client.hang_up()  # If this server is exiting, the run continues in the daemon.
        self._sender.send_nowait(result)

    def _enqueue_from_thread(self, message: DaemonMessage | FileQuestion) -> None:
        assert not isinstance(message, FileQuestion)  # Only Hermes is asked for files.
        with suppress(RuntimeError):  # The server has already stopped.
            anyio.from_thread.run_sync(self._sender.send_nowait, message)


async def read_from_daemon(
    tasks: TaskGroup,
    tool: str,
    arguments: dict[str, Any],
    *,
    operator: bool = False,
    wants_view: bool = False,
) -> Result:
    """Returns a call's whole result, for a resource. It raises an MCP error if that is refused."""
    call = DaemonCall(
        tasks, tool, arguments, wants_view=wants_view, operator=operator, result_limit=None
    )
    reply = await call.wait_for_result()
    if reply.result.keys() == set(ToolResult.__struct_fields__):  # A refusal has no other fields.
        raise MCPError(types.INVALID_PARAMS, msgspec.convert(reply.result, Fault).detail)
    return reply
