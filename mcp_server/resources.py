"""Runs and their reports as resources, and the prompt that starts a review."""

import json
import re
from importlib.resources import files
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp import types
from mcp.shared.exceptions import MCPError

from evident.mcp_server.exchange import Exchange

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


def text_of(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class Resources:
    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks

    async def list(self, _: object, __: object) -> types.ListResourcesResult:
        listed = await self._ask("runs", {"limit": _LISTED_RUNS}, operator=True)
        resources = [
            types.Resource(
                uri=uri(run["run_id"]),
                name=f"{kind} of {run['url']}, {run['created_at']}",
                mime_type=mime,
            )
            for run in listed["runs"]
            for kind, uri, mime in (
                ("Run", run_uri, "application/json"),
                ("Report", report_uri, "text/html"),
            )
            if kind == "Run" or run["state"] != "running"
        ]
        return types.ListResourcesResult(resources=resources)

    async def templates(self, _: object, __: object) -> types.ListResourceTemplatesResult:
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

    async def read(
        self, _: object, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if not (named := _URI.fullmatch(params.uri)):
            raise MCPError(
                types.INVALID_PARAMS, f"Resources are {run_uri('ID')} and {report_uri('ID')}."
            )
        run_id, is_report = named[1], bool(named[2])
        run = await self._ask("evident_inspect", {"run_id": run_id, "summary_only": is_report})
        if not is_report:
            mime, text = "application/json", json.dumps(run, ensure_ascii=False)
        elif path := run["report_path"]:
            mime, text = "text/html", await anyio.Path(path).read_text(encoding="utf-8")
        else:
            raise MCPError(types.INVALID_PARAMS, run["detail"])
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, mime_type=mime, text=text)]
        )

    async def _ask(
        self, tool: str, arguments: dict[str, Any], *, operator: bool = False
    ) -> dict[str, Any]:
        exchange = Exchange(self._tasks, tool, arguments, operator=operator, result_limit=None)
        result = await exchange.result()
        if result["state"] != "complete" and "run_id" not in result:
            raise MCPError(types.INVALID_PARAMS, result["detail"])
        return result


async def list_prompts(_: object, __: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[_PROMPT])


async def get_prompt(_: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name != _PROMPT.name:
        raise MCPError(types.INVALID_PARAMS, f"The only prompt is “{_PROMPT.name}”.")
    given = {
        name: (params.arguments or {}).get(name) or "not given" for name in ("url", "objective")
    }
    message = types.PromptMessage(
        role="user", content=types.TextContent(text=text_of("review.md").format(**given))
    )
    return types.GetPromptResult(description=_PROMPT.description, messages=[message])
