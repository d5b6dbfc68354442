"""A Playwright server and a CDP endpoint, each a real process on loopback."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from evident.sandbox.find_browser import find_browser
from evident.sandbox.jail import build_jail
from evident.sandbox.temp_profiles import scratch_folder
from tests.support.leaks import assert_nothing_leaks
from tests.support.pixels import MARKED, assert_lands
from tests.support.product import COMMAND, eventually
from tests.support.web import page, unused_port


@pytest.fixture(scope="module")
def server():
    command = [*COMMAND, "worker", "--port", str(unused_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield {"browser_server_url": process.stdout.readline().strip()}
        process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def hosted():
    """Like a provider's, it can reach loopback, and has no proxy or WebRTC flags of ours."""
    with scratch_folder() as scratch:
        profile = Path(tempfile.mkdtemp(dir=scratch))
        jail = build_jail(find_browser(), profile, namespace=False)
        ours = ("--proxy-", "webrtc-ip", "--host-resolver", "--remote-debugging")
        command = [part for part in jail.command if not any(flag in part for flag in ours)]
        open_to_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        with subprocess.Popen(
            [*command, open_to_loopback, "--remote-debugging-port=0"],
            env=jail.environment,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            file = profile / "DevToolsActivePort"
            port, path = eventually(
                lambda: file.exists() and len(found := file.read_text().split()) == 2 and found
            )
            yield {
                "hosted_browser_url": f"ws://127.0.0.1:{port}{path}",
                "allow_hosted_browser": True,
            }
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("mode", ["server", "hosted"])
def test_a_remote_browser_captures_in_a_fresh_context_and_the_receipt_says_whose_browser_it_was(
    evident, serve, request, mode
):
    settings = request.getfixturevalue(mode)
    counts = (
        "<script>document.write(localStorage.visits = +(localStorage.visits ?? 0) + 1)</script>"
    )
    site = serve(page(f'<p>{counts}</p><div style="height:1500px"></div><p>{MARKED}</p>'))
    for _ in range(2):
        record = evident.browse(site.url(), settings=settings)
        assert record["steps"][0]["elements"][0]["text"] == "1"
        assert_lands(record["steps"][0])
    assert record["isolation"]["mode"] == mode
    assert "chromium_sandbox" not in record["isolation"]["layers"]
    endpoint = next(iter(settings.values()))
    assert endpoint not in str(record)
    hosts = evident.call("evident_status", {"view": "exposure"})["hosts"]
    assert [h["kinds"] for h in hosts if endpoint.startswith(h["origin"] + "/")] == [["browser"]]


@pytest.mark.parametrize("mode", ["server", "hosted"])
def test_a_remote_browser_gets_the_same_network_policy(evident, serve, request, mode):
    assert_nothing_leaks(evident, serve, request.getfixturevalue(mode))


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"browser_server_url": "ws://127.0.0.1:PORT/hunter2"}, "browser_unreachable"),
        (
            {"hosted_browser_url": "ws://127.0.0.1:PORT/hunter2", "allow_hosted_browser": "true"},
            "browser_unreachable",
        ),
        ({"hosted_browser_url": "ws://127.0.0.1:PORT/hunter2"}, "hosted_browser_not_allowed"),
    ],
)
def test_there_is_no_fallback_to_another_browser(evident, serve, settings, code):
    site = serve(page("Hello"))
    settings = {name: value.replace("PORT", str(unused_port())) for name, value in settings.items()}
    result = evident.call("evident_scan", {"url": site.url()}, settings)
    assert (result["state"], result["code"], site.seen) == ("unavailable", code, [])
    assert "hunter2" not in result["detail"]
