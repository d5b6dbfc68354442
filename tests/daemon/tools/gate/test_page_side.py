"""How a gate loads a page. The browser is scripted, as a real one waits 12 s for such a page."""

import pytest

from evident.daemon.tools.gate.page_side import load_page
from evident.evidence.capture.step import STILL_LOADING
from evident.evidence.gate.records import GateSpec
from tests.support.steps import step

LOADED, LOADING = step("/", "Shop"), step("/", "Shop", degraded=(STILL_LOADING,))


class ScriptedBrowser:
    def __init__(self, *steps):
        self.steps = list(steps)

    async def run_steps(self, *_, fresh):
        assert fresh
        return self.steps.pop(0)


@pytest.mark.anyio
@pytest.mark.parametrize("loads", [[LOADED], [LOADING, LOADED], [LOADING, LOADING]])
async def test_a_page_that_is_still_loading_is_opened_once_more(loads):
    browser, spec = ScriptedBrowser(*loads), GateSpec(name="shop", aspects=("visual",))
    assert await load_page(browser, LOADED.url, spec, allow_error=False) == loads[-1]
    assert not browser.steps
