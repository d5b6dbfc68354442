"""The `evident_gate` tool, which gives one verdict on pages' pixels, accessibility and health."""

from functools import partial
from itertools import product
from typing import Annotated

from msgspec import Meta

from evident.daemon.results.run.gate import GateResult
from evident.daemon.results.run.kinds import RunResult, expect_kind
from evident.daemon.runs.active_run import ActiveRun, SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.run_browser import AS_PLANNED
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.gate.baseline_location import (
    choose_baseline_name,
    clean_baseline_name,
    locate_baselines,
)
from evident.daemon.tools.gate.builds import grant_base, open_builds
from evident.daemon.tools.gate.judge_page import save_gate
from evident.daemon.tools.gate.page_side import NotLoaded, load_page, open_side
from evident.daemon.tools.gate.site_gate import SiteGateOptions, gate_site
from evident.daemon.tools.gate.with_baseline import BaselineGate
from evident.evidence.capture.actions import (
    DEFAULT_LOCALE,
    ColorScheme,
    Locale,
    Strict,
    UrlText,
    Viewport,
    Words,
)
from evident.evidence.capture.preferences import parse_viewport
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Unavailable, problem_of
from evident.evidence.gate.baseline_names import make_default_name
from evident.evidence.gate.project_identity import make_series_id
from evident.evidence.gate.records import ASPECTS, Aspect, GateSpec
from evident.evidence.gate.site.records import SITE_GATE_LABEL
from evident.evidence.history.site_memory import site_key
from evident.evidence.run_specs import PageGateSpec, PageSetup, SiteGateSpec
from evident.sandbox.urls import requested_url

BaselineName = Annotated[str, Meta(max_length=200)]
_MOST_VIEWPORTS = 8


class GateArguments(Strict, frozen=True):
    url: UrlText
    all_pages: bool = False
    against: Annotated[
        UrlText | None, Meta(description="A build to compare with, in place of baselines.")
    ] = None
    baseline: Annotated[
        BaselineName | None, Meta(description="Its name; by default one for this page.")
    ] = None
    selector: Annotated[Words | None, Meta(description="CSS for the one element to gate.")] = None
    checks: tuple[Aspect, ...] = ()
    viewport: Annotated[
        Viewport | str | tuple[str, ...] | None, Meta(description="As “1280x800”.")
    ] = None
    color_scheme: ColorScheme | tuple[ColorScheme, ...] = "light"
    locale: Locale = DEFAULT_LOCALE
    ignore: Annotated[
        tuple[Words, ...], Meta(max_length=50, description="CSS for what not to compare.")
    ] = ()
    allow_error_status: bool = False


async def gate(caller: Caller, arguments: GateArguments) -> GateResult:
    setups = _list_setups(arguments)
    access = access_for(caller, requested_url(arguments.url))
    is_one_page = len(setups) == 1 and not (arguments.all_pages or arguments.against)
    start = _start_page_gate if is_one_page else _start_site_gate
    return expect_kind(GateResult, await start(caller, access, arguments, setups))


async def _start_page_gate(
    caller: Caller, access: SiteAccess, arguments: GateArguments, setups: list[PageSetup]
) -> RunResult:
    selector = _get_selector(arguments)
    name = choose_baseline_name(caller, arguments.baseline, access.url, setups[0], selector)
    series = make_series_id(locate_baselines(caller, access.url, access.grant.folder), name)
    spec = _build_spec(name, arguments)
    stages = partial(_gate_page, caller, spec, allow_error=arguments.allow_error_status)
    return await start_run(
        caller, access, PageGateSpec(setup=setups[0], label=name, series=series), stages
    )


async def _gate_page(
    caller: Caller, spec: GateSpec, active_run: ActiveRun, *, allow_error: bool
) -> None:
    load = partial(load_page, url=active_run.plan.url, spec=spec, allow_error=allow_error)
    async with (
        open_builds(active_run, None, crawls=False) as builds,
        open_side(active_run, builds, builds.head, AS_PLANNED, load) as side,
    ):
        with active_run.time_limit():
            judged = await BaselineGate(caller, side, spec).run()
        if isinstance(judged, NotLoaded):
            raise problem_of(judged.fault)
        await save_gate(active_run, judged.gate, judged.pictures)


async def _start_site_gate(
    caller: Caller, access: SiteAccess, arguments: GateArguments, setups: list[PageSetup]
) -> RunResult:
    base, selector = grant_base(caller, access, arguments.against), _get_selector(arguments)
    if base and arguments.baseline:
        raise Unavailable("bad_arguments", "A gate against a base uses no baseline; name only one.")
    if arguments.all_pages and any(each and each.grant.file_url for each in (access, base)):
        raise Unavailable(
            "bad_arguments", "A file is one page; to gate all pages, name its folder."
        )
    prefix = arguments.baseline and clean_baseline_name(arguments.baseline)

    def make_spec(url: Url, setup: PageSetup) -> GateSpec:
        viewport, details = setup.viewport or Viewport(), (selector, *setup.preferences)
        name = prefix and make_default_name(url, prefix, viewport, *details)
        return _build_spec(
            name or choose_baseline_name(caller, None, url, setup, selector), arguments
        )

    location = locate_baselines(caller, access.url, access.grant.folder)
    spec = SiteGateSpec(
        setup=setups[0],
        label=SITE_GATE_LABEL,
        against=base and (base.grant.folder or base.url.href),
        series=make_series_id(location, site_key(access.url, access.grant.folder)),
    )
    options = SiteGateOptions(
        setups, make_spec, base, arguments.all_pages, arguments.allow_error_status
    )
    pages = caller.settings.max_gate_pages if arguments.all_pages else 1
    limits = AskedLimits(gated_views=pages * len(setups))
    return await start_run(caller, access, spec, partial(gate_site, caller, options), limits)


def _build_spec(name: str, arguments: GateArguments) -> GateSpec:
    aspects, selector = arguments.checks or ASPECTS, _get_selector(arguments)
    return GateSpec(name=name, aspects=aspects, selector=selector, ignore=arguments.ignore)


def _get_selector(arguments: GateArguments) -> str:
    return (arguments.selector or "").strip()


def _list_setups(arguments: GateArguments) -> list[PageSetup]:
    """Returns a setup for each viewport in each colour scheme."""
    sizes, schemes = arguments.viewport or Viewport(), arguments.color_scheme or "light"
    try:
        viewports = [
            parse_viewport(size) if isinstance(size, str) else size
            for size in (sizes if isinstance(sizes, tuple) else (sizes,))
        ]
    except ValueError as error:
        raise Unavailable("bad_arguments", str(error)) from None
    if len(viewports) > _MOST_VIEWPORTS:
        raise Unavailable("bad_arguments", f"A gate takes {_MOST_VIEWPORTS} viewports at most.")
    views = product(viewports, schemes if isinstance(schemes, tuple) else (schemes,))
    setups = (PageSetup(size, False, "data", scheme, arguments.locale) for size, scheme in views)
    return list(dict.fromkeys(setups))
