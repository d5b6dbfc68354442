"""A page tries every way out, against a second loopback server, and never arrives."""

import os
import sys
from pathlib import Path

import pytest

from evident.sandbox.jail import build_jail, explain_launch_failure
from evident.sandbox.temp_profiles import remove_abandoned, scratch_folder
from tests.support.leaks import assert_nothing_leaks
from tests.support.product import descendants
from tests.support.web import page


@pytest.mark.parametrize("network", ["strict", "data"])
@pytest.mark.parametrize("namespace", [True, False])
def test_no_forbidden_channel_gets_out(evident, serve, namespace, network):
    record = assert_nothing_leaks(evident, serve, {"network_namespace": namespace}, network)
    assert "chromium_sandbox" in record["isolation"]["layers"]
    if not namespace:
        assert record["isolation"]["mode"] == "flags"


@pytest.mark.skipif(sys.platform != "linux", reason="namespaces are Linux's")
def test_chromium_runs_sandboxed_unprivileged_and_with_no_interface(evident, serve):
    record = evident.browse(serve(page("Hello")).url())
    chromium = descendants(
        evident.call("evident_status")["pid"], "--remote-debugging-pipe", but="--type="
    )
    assert chromium
    for process in chromium:
        assert "--no-sandbox" not in " ".join(process.cmdline())
        assert process.uids().effective != 0
        interfaces = Path(f"/proc/{process.pid}/net/dev").read_text().splitlines()[2:]
        is_empty = {line.split(":")[0].strip() for line in interfaces} == {"lo"}
        assert is_empty or record["isolation"]["mode"] == "flags"
    assert os.geteuid() != 0 or "unprivileged_user" in record["isolation"]["layers"]


def test_chrome_is_told_not_to_clone_itself_on_macos(tmp_path):
    command = build_jail(Path("/usr/bin/chromium"), tmp_path, namespace=False).command
    [disabled] = [flag for flag in command if flag.startswith("--disable-features=")]
    assert "MacAppCodeSignClone" in disabled.split(",")


def test_a_sandbox_that_cannot_start_is_an_error_that_names_the_fix():
    problem = explain_launch_failure(
        Path("/usr/bin/chromium"), "[FATAL] No usable sandbox! If you are running…"
    )
    assert (problem.code, "apparmor_restrict_unprivileged_userns" in problem.detail) == (
        "no_sandbox",
        True,
    )


def test_profiles_left_by_a_crash_are_swept_and_live_ones_are_not():
    with scratch_folder() as live:
        left = live.with_name(f"{live.name}-crashed")
        (left / "profile").mkdir(parents=True)
        remove_abandoned()
        assert (live.exists(), left.exists()) == (True, False)
    assert not live.exists()
