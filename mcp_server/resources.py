"""Offers runs and their reports as MCP resources, and the prompt that starts a review."""

import json
import re
from importlib.resources import files

import anyio
import msgspec
from anyio.abc import TaskGroup
from mcp import types
from mcp.shared.exceptions import MCPError

from evident.daemon.results.run.base import RunHeader
from evident.daemon.results.stored import RunsResult
from evident.mcp_server.daemon_call import read_from_daemon
from evident.mcp_server.viewer.resources import read_viewer_resource

_LISTED_RUNS = 20
_URI = re.compile(r"evident://runs/([0-9a-f-]+)(/report)?")
_PROMPT = types.Prompt(
    name="review",
    description="Review a website as a buyer would, and get one report with the evidence.",
    arguments=[
        types.PromptArgument(name="url", description="The website."),
        types.PromptArgument(name="objective", description="What its buyers need to decide."),
    ],
)


def run_uri(run_id: str) -> str:
    return f"evident://runs/{run_id}"


def report_uri(run_id: str) -> str:
    return f"{run_uri(run_id)}/report"


def read_text_file(name: str) -> str:
    """Reads one of the Markdown files of this package."""
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class ResourceHandlers:
    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks

    async def list_resources(self, _: object, __: object) -> types.ListResourcesResult:
        listed = await read_from_daemon(self._tasks, "runs", {"limit": _LISTED_RUNS}, operator=True)
        resources = [
            types.Resource(
                uri=uri(run.run_id),
                name=f"{kind} of {run.url}, {run.created_at}",
                mime_type=mime,
            )
            for run in msgspec.convert(listed.result, RunsResult).runs
            for kind, uri, mime in (
                ("Run", run_uri, "application/json"),
                ("Report", report_uri, "text/html"),
            )
            if kind == "Run" or run.state != "running"
        ]
        return types.ListResourcesResult(resources=resources)

    async def list_templates(self, _: object, __: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(
            resource_templates=[
                types.ResourceTemplate(
                    uri_template=run_uri("{run_id}"), name="run", mime_type="application/json"
                ),
                types.ResourceTemplate(
                    uri_template=report_uri("{run_id}"), name="report", mime_type="text/html"
                ),
            ]
        )

    async def read_resource(
        self, _: object, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if for_viewer := await read_viewer_resource(self._tasks, params.uri):
            return types.ReadResourceResult(contents=[for_viewer])
        if not (match := _URI.fullmatch(params.uri)):
            raise MCPError(
                types.INVALID_PARAMS, f"A resource's URI is {run_uri('ID')} or {report_uri('ID')}."
            )
        run_id, is_report = match[1], bool(match[2])
        run = await read_from_daemon(
            self._tasks, "evident_inspect", {"run_id": run_id, "summary_only": is_report}
        )
        header = msgspec.convert(run.result, RunHeader)
        if not is_report:
            mime, text = "application/json", json.dumps(run.result, ensure_ascii=False)
        elif path := header.report_path:
            mime, text = "text/html", await anyio.Path(path).read_text(encoding="utf-8")
        else:
            raise MCPError(types.INVALID_PARAMS, header.detail or header.summary)
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, mime_type=mime, text=text)]
        )


async def list_prompts(_: object, __: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[_PROMPT])


async def get_prompt(_: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name != _PROMPT.name:
        raise MCPError(types.INVALID_PARAMS, f"The only prompt is “{_PROMPT.name}”.")
    values = {
        name: (params.arguments or {}).get(name) or "not given" for name in ("url", "objective")
    }
    message = types.PromptMessage(
        role="user", content=types.TextContent(text=read_text_file("review.md").format(**values))
    )
    return types.GetPromptResult(description=_PROMPT.description, messages=[message])
