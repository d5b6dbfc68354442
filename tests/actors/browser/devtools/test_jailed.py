"""A browser that does not start. A shell script stands in for it."""

import anyio
import pytest

from evident.actors.browser.launch import launch
from evident.actors.browser.messages import BrowserChoice
from evident.evidence.errors import Problem
from evident.sandbox.temp_profiles import scratch_folder


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("script", "code", "advice"),
    [
        ("echo 'No usable sandbox!' >&2; exit 1", "no_sandbox", "user namespaces"),
        ("echo 'error while loading shared libraries' >&2", "browser_failed", "lacks system"),
        ("yes | head -c 1000000", "browser_failed", "check that it is Chrome"),
        ("kill -9 $$", "browser_died", "run the command again"),
    ],
)
async def test_the_error_names_the_cause_and_no_profile_is_left(script, code, advice):
    with scratch_folder() as scratch:
        (browser := scratch / "browser").write_text(f"#!/bin/sh\n{script}\n")
        browser.chmod(0o755)
        async with anyio.create_task_group() as tasks:
            with pytest.raises(Problem) as raised:
                await launch(BrowserChoice("jailed", str(browser)), scratch, tasks)
        assert (raised.value.code, advice in raised.value.detail) == (code, True)
        assert not list(scratch.glob("profile-*"))
