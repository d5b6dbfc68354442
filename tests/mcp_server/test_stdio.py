"""Real MCP clients of both generations. Where a model answers, it is scripted."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters, types
from mcp.shared.exceptions import MCPError

from evident.daemon.tools.catalogue import TOOLS
from evident.mcp_server.daemon_call import WAIT_SECONDS
from tests.support import scripted_reviewer
from tests.support.model import EXPLANATION
from tests.support.product import COMMAND, HERMES, NODE_TOOLS, eventually
from tests.support.web import Reply, page

pytestmark = pytest.mark.anyio
MCP = [*COMMAND, "mcp"]
both_generations = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": page("<h1>Acme</h1><p>Phone support costs $42.</p>"),
            "/stalls": page('<h1>First</h1><a href="/slow">Slow</a>'),
            "/slow": Reply(hangs=True),
        }
    )


@pytest.fixture
def opted_in(evident, site):
    settings = {
        "BROWSER_ENABLED": "1",
        "ALLOW_MODEL_INTERPRETATION": "1",
        "LOCAL_ORIGINS": site.origin,
        "SCOUT_PAGES": "0",
        "LOCAL_MODELS": "0",
    }
    return {**evident.environment, **{f"EVIDENT_{name}": value for name, value in settings.items()}}


def connected(environment, **options):
    return Client(StdioServerParameters(command=MCP[0], args=MCP[1:], env=environment), **options)


@both_generations
async def test_a_scan_with_progress_a_picture_resources_and_a_sampled_call(opted_in, site, mode):
    asked, progress = [], []

    async def sample(context, params):
        asked.append(params)
        return types.CreateMessageResult(
            role="assistant",
            model="scripted",
            content=types.TextContent(text=json.dumps(EXPLANATION)),
        )

    async def note(done, total, message):
        progress.append(message)

    async with connected(opted_in, mode=mode, sampling_callback=sample) as client:
        assert (client.protocol_version == "2026-07-28") == (mode == "auto")
        scan = await client.call_tool(
            "evident_scan",
            {"url": site.url(), "objective": "phone support cost", "no_model": True},
            progress_callback=note,
        )
        result, (text, link) = scan.structured_content, scan.content
        run = {"run_id": result["run_id"]}
        assert (json.loads(text.text), scan.is_error, "Step 0: /" in progress) == (
            result,
            False,
            True,
        )
        assert (result["matches"][0]["quote"], "untrusted" in result) == (
            "Phone support costs $42.",
            True,
        )

        shot = await client.call_tool("evident_screenshot", {**run, "step": 0})
        assert (shot.content[1].mime_type, len(shot.content[0].text) < 1000) == ("image/jpeg", True)
        assert shot.structured_content is None  # Codex would otherwise drop the picture.

        assert link.uri in [resource.uri for resource in (await client.list_resources()).resources]
        assert (await client.read_resource(link.uri)).contents[0].text == Path(
            result["report_path"]
        ).read_text()
        assert (
            json.loads(
                (await client.read_resource(link.uri.removesuffix("/report"))).contents[0].text
            )["run_id"]
            == run["run_id"]
        )

        explained = (
            await client.call_tool("evident_explain", {**run, "consent": True})
        ).structured_content
    assert (
        explained["summary"],
        explained["route"],
        explained["usage"]["calls_of_unknown_usage"],
    ) == (EXPLANATION["summary"], "sampling", 1)
    assert [(params.max_tokens, "$42" in params.messages[0].content.text) for params in asked] == [
        (8900, True)
    ]


@both_generations
async def test_a_whole_scan_is_led_through_sampling(evident, opted_in, serve, mode):
    shop, kinds = serve(scripted_reviewer.SMALL_SHOP), []

    async def sample(context, params):
        kinds.append([message.content.type for message in params.messages])
        text = scripted_reviewer.respond(params.system_prompt, params.messages[0].content.text)
        content = types.TextContent(text=text)
        return types.CreateMessageResult(role="assistant", model="scripted", content=content)

    environment = opted_in | {"EVIDENT_LOCAL_ORIGINS": shop.origin}
    async with connected(environment, mode=mode, sampling_callback=sample) as client:
        result = (await client.call_tool("evident_scan", {"url": shop.url()})).structured_content
        while result["state"] == "running":
            again = await client.call_tool(result["next_tool"], {"run_id": result["run_id"]})
            result = again.structured_content
    assert (result["state"], result["headline"]) == ("complete", "Say how long the trial is")
    assert result["context"]["state"] == "complete"
    assert sum("image" in sent for sent in kinds) == 1
    assert {call["request"]["route"] for call in evident.record(result)["model_calls"]} == {
        "sampling"
    }


async def test_an_agent_gates_its_edit_and_approves_it(opted_in, site):
    gate = ("evident_gate", {"url": site.url(), "baseline": "by-mcp", "viewport": "800x600"})
    async with connected(opted_in) as client:

        async def baselines(action, **more):
            arguments = {"action": action, "name": "by-mcp", **more}
            return await client.call_tool("evident_baselines", arguments)

        assert (await client.call_tool(*gate)).structured_content["baseline_state"] == "created"
        site.routes["/"] = site.routes["/"].replace("$42", "$52")
        failed = await client.call_tool(*gate)
        result = failed.structured_content
        assert (failed.is_error, result["verdict"]) == (False, "FAIL")
        assert "became “Phone support costs $52.”" in result["regions"][0]["description"]
        assert "$52" in (await client.read_resource(failed.content[-1].uri)).contents[0].text

        assert (await baselines("approve")).is_error
        assert not (await baselines("approve", confirm=True)).is_error
        assert (await client.call_tool(*gate)).structured_content["verdict"] == "PASS"
        [listed] = (await baselines("list")).structured_content["baselines"]
        assert listed["url"] == site.url()
        await baselines("delete", confirm=True)
        assert (await baselines("list")).structured_content["baselines"] == []


def test_mcp_1_26_runs_a_scan_and_a_sampled_call(opted_in, site):
    script = Path(__file__).parents[1] / "support" / "old_mcp_client.py"
    output = subprocess.check_output(
        [HERMES / "python", "-P", script, site.url(), json.dumps(EXPLANATION), *MCP], env=opted_in
    )
    version, tools, scan, explained = json.loads(output)
    assert (version, tools, scan["state"], explained["summary"]) == (
        "1.26.0",
        len(TOOLS),
        "complete",
        EXPLANATION["summary"],
    )


async def test_the_listing_is_small_truthful_and_teaches_the_loop(evident):
    async with connected(evident.environment) as client:
        listing = await client.list_tools()
        prompt = await client.get_prompt("review", {"url": "{example}.com"})
        assert "evident_report" in client.instructions
    tools = {tool.name: tool for tool in listing.tools}
    assert list(tools) == list(TOOLS)
    assert len(tools) == 19
    assert len(listing.model_dump_json(by_alias=True, exclude_none=True)) < 20_000
    assert "$ref" not in listing.model_dump_json()
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == {
        "evident_ask",
        "evident_inspect",
        "evident_screenshot",
        "evident_proof",
        "evident_status",
    }
    assert {name for name, tool in tools.items() if tool.annotations.destructive_hint} == {
        "evident_baselines",
        "evident_delete",
        "evident_memory",
    }
    assert "Website: {example}.com" in prompt.messages[0].content.text


@both_generations
async def test_refusals_are_errors_that_an_agent_can_act_on(evident, site, mode):
    run_id = evident.browse(site.url())["run_id"]
    refusals = {
        "evident config set browser_enabled true": ("evident_scan", {"url": site.url()}),
        "`max_pages`": ("evident_scan", {"url": site.url(), "max_pages": "many"}),
        "unknown field `browser_path`": (
            "evident_scan",
            {"url": site.url(), "browser_path": "/bin/sh"},
        ),
        "not a web address": ("evident_scan", {"url": "./dist"}),
        "model_url": ("evident_explain", {"run_id": run_id, "consent": True}),
        "There is no tool": ("prune", {"confirm": True}),
    }
    async with connected(evident.environment, mode=mode) as client:
        for names, call in refusals.items():
            result = await client.call_tool(*call)
            assert result.is_error and names in result.structured_content["detail"]
        with pytest.raises(MCPError, match="evident://runs/ID"):
            await client.read_resource("file:///etc/hosts")


@both_generations
async def test_cancelling_a_call_cancels_its_run(evident, opted_in, site, mode):
    async with connected(opted_in, mode=mode) as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "evident_scan", {"url": site.url("/stalls")})
            await anyio.to_thread.run_sync(eventually, lambda: "/slow" in site.paths)
            run_id = evident.call("evident_status")["runs"][0]["run_id"]
            calls.cancel_scope.cancel()
        result = await client.call_tool("evident_finish", {"run_id": run_id})
    assert (result.structured_content["state"], len(result.structured_content["steps"])) == (
        "cancelled",
        1,
    )


async def test_a_long_run_returns_in_time_and_is_finished_from_the_cli(evident, opted_in, serve):
    def slow(seen):
        site.closing.wait(15)
        return page(f"<p>{seen.path}</p>")

    site = serve({f"/{n}": slow for n in range(4)})
    plan = {
        "objective": "Wait",
        "steps": [{"action": "open", "url": site.url(f"/{n}")} for n in range(4)],
    }
    assert WAIT_SECONDS <= 40  # The docs promise an answer in 45 s. This server waits for one.
    impatient = (
        "import runpy, evident.mcp_server.daemon_call as call; call.WAIT_SECONDS = 1; "
        "runpy.run_module('evident.mcp_server', run_name='__main__')"
    )
    environment = {**opted_in, "EVIDENT_LOCAL_ORIGINS": site.origin}
    server = StdioServerParameters(
        command=sys.executable, args=["-P", "-c", impatient], env=environment
    )
    async with Client(server) as client:
        result = await client.call_tool("evident_browse", {"plan": plan}, read_timeout_seconds=15)
    run = result.structured_content
    assert (result.is_error, run["state"], run["next_tool"]) == (False, "running", "evident_finish")
    site.closing.set()
    assert (
        evident.cli("call", "evident_finish", json.dumps({"run_id": run["run_id"]})).returncode == 0
    )
    assert [step["text"] for step in evident.json("inspect", run["run_id"], "--full")["steps"]] == [
        "/0",
        "/1",
        "/2",
        "/3",
    ]


@pytest.mark.parametrize("ending", ["stdin closes", "killed with its group"])
def test_a_client_that_goes_mid_run_leaves_the_run_and_no_process(evident, opted_in, site, ending):
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    with subprocess.Popen(
        MCP,
        env=opted_in,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(
            id=2,
            method="tools/call",
            params={"name": "evident_scan", "arguments": {"url": site.url("/stalls")}},
        )
        eventually(lambda: "/slow" in site.paths)
        status = evident.call("evident_status")
        assert {child.pid for child in psutil.Process(server.pid).children()} <= {status["pid"]}
        if ending == "stdin closes":
            server.stdin.close()
            assert server.wait(20) == 0
        else:
            os.killpg(server.pid, signal.SIGKILL)
    site.closing.set()
    assert (
        evident.call("evident_finish", {"run_id": status["runs"][0]["run_id"]})["state"]
        == "complete"
    )


def test_the_inspector_lists_the_tools_from_the_printed_configuration(evident, tmp_path):
    installed = evident.json("install", "mcp")
    assert installed["server"]["env"]["EVIDENT_BROWSER_ENABLED"] == "true"
    (config := tmp_path / "mcp.json").write_text(
        installed["clients"]["Cursor (~/.cursor/mcp.json)"]
    )
    command = [
        NODE_TOOLS / "mcp-inspector",
        "--cli",
        "--config",
        config,
        "--server",
        "evident",
        "--method",
        "tools/list",
    ]
    listed = json.loads(
        subprocess.check_output(command, env={**os.environ, "HOME": str(tmp_path)}, timeout=90)
    )
    assert [tool["name"] for tool in listed["tools"]] == list(TOOLS)
