"""`evident_gate`: one verdict on a page's pixels and accessibility."""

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
from evident.daemon.tools.gate.baseline_location import location_for
from evident.daemon.tools.gate.compare import GateRunner
from evident.evidence.capture.actions import Open, Strict, UrlText, Viewport, Words
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Fault, SiteFault, Unavailable, problem_of
from evident.evidence.gate.baseline_names import slug, usual_name
from evident.evidence.gate.project_identity import series_of
from evident.evidence.gate.records import Aspect, Spec
from evident.evidence.history.site_memory import site_key
from evident.evidence.run_specs import (
    PageGateSpec,
    PageSetup,
)
from evident.evidence.text.normalize import clip
from evident.evidence.wrong_page.records import BLANK, ERROR_PAGE, NOT_FOUND
from evident.evidence.wrong_page.redirects import redirected_elsewhere
from evident.sandbox.urls import requested_url

Name = Annotated[str, Meta(max_length=200)]
_SIZE = re.compile(r"\s*(\d{1,5})\s*[x×X*, ]\s*(\d{1,5})\s*(?:px)?\s*")


class GateArguments(Strict, frozen=True):
    url: UrlText
    baseline: Annotated[
        Name | None, Meta(description="Its name; by default one for this page.")
    ] = None
    selector: Annotated[Words | None, Meta(description="CSS for the one element to gate.")] = None
    checks: tuple[Aspect, ...] = ()
    viewport: Annotated[Viewport | str | None, Meta(description="As “1280x800”.")] = None
    ignore: Annotated[
        tuple[Words, ...], Meta(max_length=50, description="CSS for what not to compare.")
    ] = ()
    allow_error_status: bool = False


async def gate(caller: Caller, arguments: GateArguments) -> GateResult:
    url, viewport = requested_url(arguments.url), _viewport(arguments.viewport)
    access = access_for(caller, url)
    selector = (arguments.selector or "").strip()
    spec = Spec(
        name=name_for(caller, arguments.baseline, url, viewport, selector),
        aspects=arguments.checks or ("visual", "a11y"),
        selector=selector,
        ignore=arguments.ignore,
    )
    run_spec = PageGateSpec(
        setup=PageSetup(viewport, network="data"),
        label=spec.name,
        series=series_of(location_for(caller, url, access.grant.folder), spec.name),
    )
    stages = partial(_gate_page, caller, spec, allow_error=arguments.allow_error_status)
    return expect_kind(GateResult, await start_run(caller, access, run_spec, stages))


async def _gate_page(
    caller: Caller, spec: Spec, active_run: ActiveRun, *, allow_error: bool
) -> None:
    most = active_run.settings.max_response_bytes
    async with use_browser(active_run, max_bytes=most, pictured_height=GATE_HEIGHT) as browser:

        async def load() -> Step:
            opening = Open(url=active_run.plan.url)
            return await browser.run_steps([opening], OnFailure.STOP, fresh=True)

        async def again() -> bool:
            return not _unfit_to_gate(await load(), allow_error=allow_error)

        with active_run.time_limit():
            step = await load()
            if fault := _unfit_to_gate(step, allow_error=allow_error):
                raise problem_of(fault)
            await GateRunner(browser, caller, spec, again).gate(step)


def _unfit_to_gate(step: Step, *, allow_error: bool) -> Fault | None:
    """A blank page is still gated, since it may differ from its baseline or break a rule."""
    if fault := step.fault:
        is_error = (step.http_status or 0) >= 400 or fault.code in (NOT_FOUND, ERROR_PAGE)
        if not (fault.code == BLANK or (allow_error and is_error)):
            return fault
    elsewhere = redirected_elsewhere(step)
    return SiteFault("redirected", elsewhere).fault if elsewhere else None


def name_for(caller: Caller, typed: str | None, url: Url, viewport: Viewport, *details: str) -> str:
    if typed is not None:
        return named(typed)
    # Baselines in a repository are of one site, wherever it happens to be served.
    site = None if caller.settings.baselines_dir else site_key(url, caller.greeting.folder)
    return usual_name(url, site, viewport, *details)


def named(typed: str) -> str:
    if not (name := slug(typed)):
        raise Unavailable(
            "bad_arguments",
            f"“{clip(typed, 40)}” is no name for a baseline; use letters or digits.",
        )
    return name


def _viewport(given: Viewport | str | None) -> Viewport:
    if not isinstance(given, str):
        return given or Viewport()
    try:
        size = _SIZE.fullmatch(given)
        return convert({"width": size and int(size[1]), "height": size and int(size[2])}, Viewport)
    except ValidationError:
        raise Unavailable(
            "bad_arguments",
            f"“{clip(given, 30)}” is no viewport; give one like 1280x800, from 320 to 1600 each "
            "way.",
        ) from None
