"""Listing and calling tools, in both generations of the protocol."""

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
from evident.daemon.ipc.schemas import schema_of
from evident.daemon.tools.catalogue import TOOLS
from evident.evidence.llm.calls import Completion
from evident.mcp_server import sampling
from evident.mcp_server.exchange import Exchange
from evident.mcp_server.resources import report_uri

RequestContext = ServerRequestContext[Any]
_MOST_UNANSWERED = 64
_LAST_FULL_ROUND = 7  # clients allow ten, and questions may be on their way when we ask for no more


class _Unanswered(NamedTuple):
    tool: str
    exchange: Exchange
    ids: list[int]  # of its questions


class Tools:
    def __init__(self, tasks: TaskGroup) -> None:
        self.client_has_left = False
        self._tasks = tasks
        # A request's state travels unsealed, so all that it holds is a key to this.
        self._unanswered: dict[str, _Unanswered] = {}

    async def list(self, _: RequestContext, __: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=schema_of(tool.arguments),
                annotations=types.ToolAnnotations(
                    **{f"{name}_hint": value for name, value in tool.effects._asdict().items()}
                ),
            )
            for tool in TOOLS.values()
        ]
        return types.ListToolsResult(tools=tools)

    async def call(
        self, context: RequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        exchange = self._resumed(params) if params.request_state else self._begun(context, params)
        try:
            async with anyio.create_task_group() as samplings:
                outcome = await self._relay(context, params.name, exchange, samplings)
                samplings.cancel_scope.cancel()
        except anyio.get_cancelled_exc_class():
            if not self.client_has_left:  # a client that dies has not asked for its run to end
                exchange.cancel()
            raise
        return outcome

    async def _relay(
        self, context: RequestContext, tool: str, exchange: Exchange, samplings: TaskGroup
    ) -> types.CallToolResult | types.InputRequiredResult:
        async def sample(question: ModelQuestion) -> None:
            exchange.answer(question.id, await _sampled(context, question))

        events = 0
        while True:
            match said := await exchange.next():
                case Progress():
                    events += 1
                    await context.session.report_progress(events, message=said.message)
                case ModelQuestion() if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                    return self._input_required(tool, exchange, await exchange.with_others(said))
                case ModelQuestion():
                    samplings.start_soon(sample, said)
                case _:
                    return _presented(said.result)

    def _begun(self, context: RequestContext, params: types.CallToolRequestParams) -> Exchange:
        capabilities = context.session.client_capabilities
        model = "sampling" if capabilities and capabilities.sampling is not None else None
        return Exchange(self._tasks, params.name, params.arguments or {}, model=model)

    def _input_required(
        self, tool: str, exchange: Exchange, questions: Sequence[ModelQuestion]
    ) -> types.InputRequiredResult:
        if len(self._unanswered) == _MOST_UNANSWERED:  # the daemon gave up on it long ago
            del self._unanswered[next(iter(self._unanswered))]
        key = secrets.token_urlsafe()
        self._unanswered[key] = _Unanswered(tool, exchange, [question.id for question in questions])
        asked = {str(question.id): sampling.request(question.prompt) for question in questions}
        exchange.rounds += 1
        if exchange.rounds == _LAST_FULL_ROUND:
            exchange.leave()
        return types.InputRequiredResult(input_requests={**asked}, request_state=key)

    def _resumed(self, params: types.CallToolRequestParams) -> Exchange:
        waiting = self._unanswered.pop(params.request_state or "", None)
        if waiting is None or waiting.tool != params.name:
            raise MCPError(
                types.INVALID_PARAMS, "That request state is spent; call the tool afresh."
            )
        replies = params.input_responses or {}
        for id in waiting.ids:
            waiting.exchange.answer(id, sampling.completion(replies.get(str(id))))
        return waiting.exchange


async def _sampled(context: RequestContext, question: ModelQuestion) -> Completion:
    with anyio.move_on_after(question.prompt.seconds):
        try:
            reply = await context.session.create_message(
                sampling.messages(question.prompt),
                system_prompt=question.prompt.system,
                max_tokens=question.prompt.max_tokens,
                related_request_id=context.request_id,
            )
        except MCPError as error:
            return Completion(error=f"the client declined to sample: {error}", raw=str(error))
        except ValueError:
            reply = None
        return sampling.completion(reply)
    return Completion.for_timeout(question.prompt)


def _presented(result: dict[str, Any]) -> types.CallToolResult:
    """Some hosts show only the text and others only the structure, so each is whole."""
    image = result.get("image", {})
    data = image.pop("data", None)
    content: list[types.ContentBlock] = [
        types.TextContent(text=json.dumps(result, ensure_ascii=False))
    ]
    if data:
        content.append(types.ImageContent(data=data, mime_type=image["mime_type"]))
    if result.get("report_path"):
        uri = report_uri(result["run_id"])
        content.append(types.ResourceLink(uri=uri, name="report.html", mime_type="text/html"))
    # A run that fell short still has evidence to read, and its state says so.
    is_error = result["state"] not in ("complete", "running") and not result.get("steps")
    return types.CallToolResult(content=content, structured_content=result, is_error=is_error)
