"""The `evident_gate` tool, which gives one verdict on a page's pixels and accessibility."""

import re
from functools import partial
from typing import Annotated

from msgspec import Meta, ValidationError, convert

from evident.daemon.results.run.gate import GateResult
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for
from evident.daemon.runs.run_browser import GATE_HEIGHT, OnFailure, use_browser
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.gate.baseline_location import locate_baselines
from evident.daemon.tools.gate.runner import GateRunner
from evident.evidence.capture.actions import (
    DEFAULT_LOCALE,
    ColorScheme,
    Locale,
    Open,
    Strict,
    UrlText,
    Viewport,
    Words,
)
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Fault, SiteFault, Unavailable, problem_of
from evident.evidence.gate.baseline_names import make_default_name, slugify
from evident.evidence.gate.project_identity import make_series_id
from evident.evidence.gate.records import Aspect, GateSpec
from evident.evidence.history.site_memory import site_key
from evident.evidence.run_specs import PageGateSpec, PageSetup
from evident.evidence.text.normalize import clip
from evident.evidence.wrong_page.records import BLANK, ERROR_PAGE, NOT_FOUND
from evident.evidence.wrong_page.redirects import redirected_elsewhere
from evident.sandbox.urls import requested_url

BaselineName = Annotated[str, Meta(max_length=200)]
_SIZE = re.compile(r"\s*(\d{1,5})\s*[x×X*, ]\s*(\d{1,5})\s*(?:px)?\s*")


class GateArguments(Strict, frozen=True):
    url: UrlText
    baseline: Annotated[
        BaselineName | None, Meta(description="Its name; by default one for this page.")
    ] = None
    selector: Annotated[Words | None, Meta(description="CSS for the one element to gate.")] = None
    checks: tuple[Aspect, ...] = ()
    viewport: Annotated[Viewport | str | None, Meta(description="As “1280x800”.")] = None
    color_scheme: ColorScheme = "light"
    locale: Locale = DEFAULT_LOCALE
    ignore: Annotated[
        tuple[Words, ...], Meta(max_length=50, description="CSS for what not to compare.")
    ] = ()
    allow_error_status: bool = False


async def gate(caller: Caller, arguments: GateArguments) -> GateResult:
    url, viewport = requested_url(arguments.url), _parse_viewport(arguments.viewport)
    access = access_for(caller, url)
    selector = (arguments.selector or "").strip()
    setup = PageSetup(viewport, False, "data", arguments.color_scheme, arguments.locale)
    spec = GateSpec(
        name=choose_baseline_name(caller, arguments.baseline, url, setup, selector),
        aspects=arguments.checks or ("visual", "a11y"),
        selector=selector,
        ignore=arguments.ignore,
    )
    run_spec = PageGateSpec(
        setup=setup,
        label=spec.name,
        series=make_series_id(locate_baselines(caller, url, access.grant.folder), spec.name),
    )
    stages = partial(_gate_page, caller, spec, allow_error=arguments.allow_error_status)
    return expect_kind(GateResult, await start_run(caller, access, run_spec, stages))


async def _gate_page(
    caller: Caller, spec: GateSpec, active_run: ActiveRun, *, allow_error: bool
) -> None:
    max_bytes = active_run.settings.max_response_bytes
    async with use_browser(active_run, max_bytes=max_bytes, pictured_height=GATE_HEIGHT) as browser:

        async def load() -> Step:
            opening = Open(url=active_run.plan.url)
            return await browser.run_steps([opening], OnFailure.STOP, fresh=True)

        async def reload_page() -> bool:
            return not _find_blocking_fault(await load(), allow_error=allow_error)

        with active_run.time_limit():
            runner = await GateRunner.prepare(browser, caller, spec, reload_page)
            step = await load()
            if fault := _find_blocking_fault(step, allow_error=allow_error):
                raise problem_of(fault)
            await runner.run(step)


def _find_blocking_fault(step: Step, *, allow_error: bool) -> Fault | None:
    """Returns the fault that prevents gating this page, if there is one.

    A blank page is still gated, since it may differ from its baseline or break a rule.
    """
    if fault := step.fault:
        is_error = (step.http_status or 0) >= 400 or fault.code in (NOT_FOUND, ERROR_PAGE)
        if not (fault.code == BLANK or (allow_error and is_error)):
            return fault
    redirect = redirected_elsewhere(step)
    return SiteFault("redirected", redirect).fault if redirect else None


def choose_baseline_name(
    caller: Caller, typed: str | None, url: Url, setup: PageSetup, *details: str
) -> str:
    """Returns the name that the user gave, made safe for a folder, or else the default name."""
    if typed is not None:
        return clean_baseline_name(typed)
    # The baselines in a repository all belong to one site, wherever it happens to be served.
    site = None if caller.settings.baselines_dir else site_key(url, caller.greeting.folder)
    return make_default_name(url, site, setup.viewport or Viewport(), *details, *setup.preferences)


def clean_baseline_name(typed: str) -> str:
    if not (name := slugify(typed)):
        raise Unavailable(
            "bad_arguments",
            f"“{clip(typed, 40)}” is not a valid name for a baseline; use letters or digits.",
        )
    return name


def _parse_viewport(given: Viewport | str | None) -> Viewport:
    if not isinstance(given, str):
        return given or Viewport()
    try:
        size = _SIZE.fullmatch(given)
        return convert({"width": size and int(size[1]), "height": size and int(size[2])}, Viewport)
    except ValidationError:
        raise Unavailable(
            "bad_arguments",
            f"“{clip(given, 30)}” is not a valid viewport; give one like 1280x800, with each side "
            "from 320 to 2560.",
        ) from None
