"""Streamable HTTP: its guards, real clients, and the conformance suite."""

import http.client
import json
import re
import subprocess

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.product import COMMAND, NODE_TOOLS
from tests.support.web import Reply

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@pytest.fixture(scope="module")
def server(evident):
    with subprocess.Popen(
        [*COMMAND, "mcp", "--http", "0"], env=evident.environment, stderr=subprocess.PIPE, text=True
    ) as process:
        port = int(re.search(r"127.0.0.1:(\d+)", process.stderr.readline())[1])
        yield port, (evident.home / "mcp-token").read_text()
        process.terminate()


def request(port, method, body, headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, "/mcp", body, headers)
    with connection.getresponse() as response:
        kept = {name: value for name, value in response.getheaders() if name.startswith("mcp-")}
        return Reply(response.read(), response.status, response.getheader("content-type"), kept)


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, 200),
        ({"authorization": ""}, 401),
        ({"authorization": "Bearer guess"}, 401),
        ({"host": "rebound.example"}, 421),
        ({"origin": "https://evil.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
    ],
)
def test_a_request_needs_the_token_a_loopback_host_and_no_foreign_origin(server, changes, status):
    port, token = server
    headers = {
        "authorization": f"Bearer {token}",
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
    }
    assert request(port, "POST", json.dumps(INITIALIZE), headers | changes).status == status


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_both_generations_call_tools(server, mode):
    port, token = server
    async with (
        httpx2.AsyncClient(
            headers={"authorization": f"Bearer {token}"}, trust_env=False, timeout=60
        ) as authorised,
        Client(
            streamable_http_client(f"http://127.0.0.1:{port}/mcp", http_client=authorised),
            mode=mode,
        ) as client,
    ):
        assert (await client.call_tool("evident_status")).structured_content["state"] == "complete"


@pytest.mark.parametrize(
    "scenario", ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]
)
def test_conformance(server, serve, tmp_path, scenario):
    """The suite cannot send a header, so a relay adds the token and changes nothing else."""
    port, token = server

    def relay(seen):
        if seen.method == "GET":
            return Reply(status=405)  # the optional stream, which would never end
        return request(
            port, seen.method, seen.body, {**seen.headers, "authorization": f"Bearer {token}"}
        )

    command = [
        NODE_TOOLS / "conformance",
        "server",
        "--url",
        serve({"/mcp": relay}).url("/mcp"),
        "--scenario",
        scenario,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0 and re.search(r"Passed: ([1-9])/\1, 0 failed", done.stdout), (
        done.stdout
    )


def test_a_port_that_is_taken_is_named(evident, server):
    done = evident.cli("mcp", "--http", str(server[0]))
    assert (done.returncode, "choose another" in done.stderr, "Traceback" in done.stderr) == (
        2,
        True,
        False,
    )
