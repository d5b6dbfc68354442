"""Lists and calls the tools, in both generations of MCP.

They differ in how the daemon's model questions reach the client. The older protocol sends sampling
requests during the call. The newer one ends the call with `InputRequiredResult`, and the client
calls again with the answers.
"""

import json
import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

import anyio
from anyio.abc import TaskGroup
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from evident.daemon.ipc.protocol import ModelQuestion, Progress
from evident.daemon.ipc.tool_json_schemas import build_schema
from evident.daemon.tools.catalogue import TOOLS
from evident.evidence.llm.records import Completion
from evident.mcp_server import sampling
from evident.mcp_server.daemon_call import DaemonCall
from evident.mcp_server.resources import report_uri
from evident.mcp_server.viewer.page import get_tool_meta

RequestContext = ServerRequestContext[Any]
_MOST_PENDING = 64
# Clients allow ten rounds, and some questions may still arrive after we have asked for no more.
_LAST_FULL_ROUND = 7


class _PendingCall(NamedTuple):
    """A call that is waiting for the client to send its answers in a new request."""

    tool: str
    call: DaemonCall
    question_ids: list[int]


class ToolHandlers:
    def __init__(self, tasks: TaskGroup) -> None:
        self.client_has_left = False
        self._tasks = tasks
        # The client can read and change a request's state, so that holds only a key of this table.
        self._pending: dict[str, _PendingCall] = {}

    async def list_tools(self, _: RequestContext, __: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=build_schema(tool.arguments),
                _meta=get_tool_meta(tool.name),
                annotations=types.ToolAnnotations(
                    **{f"{name}_hint": value for name, value in tool.effects._asdict().items()}
                ),
            )
            for tool in TOOLS.values()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        self, context: RequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        call = (
            self._resume_call(params) if params.request_state else self._start_call(context, params)
        )
        try:
            async with anyio.create_task_group() as sampling_tasks:
                outcome = await self._relay_messages(context, params.name, call, sampling_tasks)
                sampling_tasks.cancel_scope.cancel()
        except anyio.get_cancelled_exc_class():
            if not self.client_has_left:  # The run of a client that has exited continues.
                call.cancel()
            raise
        return outcome

    async def _relay_messages(
        self, context: RequestContext, tool: str, call: DaemonCall, sampling_tasks: TaskGroup
    ) -> types.CallToolResult | types.InputRequiredResult:
        """Passes the daemon's messages to the client, until there is a result to return."""

        async def sample(question: ModelQuestion) -> None:
            call.send_answer(question.id, await _sample_from_client(context, question))

        progress_count = 0
        while True:
            match message := await call.receive():
                case Progress():
                    progress_count += 1
                    await context.session.report_progress(progress_count, message=message.message)
                case ModelQuestion() if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                    return self._request_input(tool, call, await call.collect_questions(message))
                case ModelQuestion():
                    sampling_tasks.start_soon(sample, message)
                case _:
                    return _to_mcp_result(message.result)

    def _start_call(
        self, context: RequestContext, params: types.CallToolRequestParams
    ) -> DaemonCall:
        capabilities = context.session.client_capabilities
        model = "sampling" if capabilities and capabilities.sampling is not None else None
        return DaemonCall(self._tasks, params.name, params.arguments or {}, model=model)

    def _request_input(
        self, tool: str, call: DaemonCall, questions: Sequence[ModelQuestion]
    ) -> types.InputRequiredResult:
        if len(self._pending) == _MOST_PENDING:  # The oldest has long since timed out.
            del self._pending[next(iter(self._pending))]
        key = secrets.token_urlsafe()
        self._pending[key] = _PendingCall(tool, call, [question.id for question in questions])
        requests = {
            str(question.id): sampling.build_request(question.prompt) for question in questions
        }
        call.rounds += 1
        if call.rounds == _LAST_FULL_ROUND:
            call.stop_waiting()
        return types.InputRequiredResult(input_requests={**requests}, request_state=key)

    def _resume_call(self, params: types.CallToolRequestParams) -> DaemonCall:
        pending = self._pending.pop(params.request_state or "", None)
        if pending is None or pending.tool != params.name:
            raise MCPError(
                types.INVALID_PARAMS,
                "That request state has expired or been used; call the tool again.",
            )
        replies = params.input_responses or {}
        for question_id in pending.question_ids:
            pending.call.send_answer(
                question_id, sampling.to_completion(replies.get(str(question_id)))
            )
        return pending.call


async def _sample_from_client(context: RequestContext, question: ModelQuestion) -> Completion:
    with anyio.move_on_after(question.prompt.seconds):
        try:
            reply = await context.session.create_message(
                sampling.build_messages(question.prompt),
                system_prompt=question.prompt.system,
                max_tokens=question.prompt.max_tokens,
                related_request_id=context.request_id,
            )
        except MCPError as error:
            return Completion(error=f"the client declined to sample: {error}", raw=str(error))
        except ValueError:
            reply = None
        return sampling.to_completion(reply)
    return Completion.for_timeout(question.prompt)


def _to_mcp_result(result: dict[str, Any]) -> types.CallToolResult:
    """Returns the whole result both as text and as structure, as some hosts show only one.

    A result with a picture has no structure, because Codex and others would then drop the picture.
    """
    image = result.get("image", {})
    data = image.pop("data", None)
    content: list[types.ContentBlock] = [
        types.TextContent(text=json.dumps(result, ensure_ascii=False, separators=(",", ":")))
    ]
    if data:
        content.append(types.ImageContent(data=data, mime_type=image["mime_type"]))
    if result.get("report_path"):
        uri = report_uri(result["run_id"])
        content.append(types.ResourceLink(uri=uri, name="report.html", mime_type="text/html"))
    # A run that ended early is not an error if it has steps to read. Its state says how it ended.
    is_error = result["state"] not in ("complete", "running") and not result.get("steps")
    return types.CallToolResult(
        content=content, structured_content=None if data else result, is_error=is_error
    )
