"""`evident_browse`, which carries out a plan's steps in the browser."""

from functools import partial

from msgspec.structs import replace

from evident.daemon.results.run.capture import CaptureResult
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.run_browser import BROWSE_HEIGHT, OnFailure, RunBrowser, use_browser
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.capture.check_plan_length import require_within_step_limit
from evident.evidence.capture.actions import (
    PHONE,
    BrowserAction,
    BrowserPlan,
    FollowHref,
    Open,
    ReturnTo,
    Strict,
    Viewport,
)
from evident.evidence.capture.urls import page_key, parse, web_url
from evident.evidence.errors import Refusal
from evident.evidence.run_specs import BrowseSpec, PageSetup
from evident.sandbox.urls import requested_url, secret_parameter


class BrowseArguments(Strict, frozen=True):
    plan: BrowserPlan


async def browse(caller: Caller, arguments: BrowseArguments) -> CaptureResult:
    settings = caller.settings
    require_within_step_limit(len(arguments.plan.steps), settings.max_steps)
    script = replace(arguments.plan, steps=tuple(map(_normalize_action, arguments.plan.steps)))
    first = script.steps[0]
    assert isinstance(first, Open)
    viewport = script.viewport or (PHONE if script.mobile else Viewport())
    setup = PageSetup(
        viewport,
        script.mobile,
        script.network,
        script.color_scheme,
        script.locale,
        keeps_choices=True,
    )
    spec = BrowseSpec(setup=setup, objective=script.objective, script=script)
    limits = AskedLimits(seconds=script.limits.seconds, requests=script.limits.resources)
    result = await start_run(caller, parse(first.url), spec, partial(_take_steps, script), limits)
    return expect_kind(CaptureResult, result)


async def _take_steps(script: BrowserPlan, active_run: ActiveRun) -> None:
    max_bytes = active_run.settings.max_response_bytes
    max_bytes = min(max_bytes, script.limits.bytes_per_resource or max_bytes)
    async with use_browser(
        active_run, max_bytes=max_bytes, pictured_height=BROWSE_HEIGHT
    ) as browser:
        with active_run.time_limit():
            check = partial(_require_visited, browser)
            await browser.run_steps(script.steps, OnFailure.RAISE, check=check)


def _require_visited(run_browser: RunBrowser, action: BrowserAction) -> None:
    if isinstance(action, ReturnTo) and page_key(action.url) not in run_browser.pages:
        raise Refusal(
            "not_visited",
            f"`return_to` goes back to a page of this run, and {action.url} is not one.",
            "use `open`.",
        )


def _normalize_action(action: BrowserAction) -> BrowserAction:
    """Normalizes an action's URL. One that holds a secret is refused before the plan is stored."""
    if isinstance(action, Open | ReturnTo):
        return replace(action, url=requested_url(action.url).href)
    url = web_url(action.href, "https://site.invalid/") if isinstance(action, FollowHref) else None
    if url and (url.has_credentials or secret_parameter(url)):
        requested_url(url.href)  # This raises an error that gives the cause.
    return action
