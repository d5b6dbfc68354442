"""`evident_scan`, which checks its arguments and starts a scan. The stages are in `stages.py`."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.scan import ScanResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for
from evident.daemon.runs.limits import AskedLimits, limits_for
from evident.daemon.runs.start_run import start_run
from evident.daemon.settings.schema import MOST_PAGES, MOST_SECONDS
from evident.daemon.tools.scan.stages import FINAL_STAGES, ScanInputs, run_scan
from evident.daemon.tools.second_opinion.verifiers import count_most_calls, load_verifier_config
from evident.daemon.tools.site_history import load_site_history
from evident.evidence.capture.actions import DEFAULT_LOCALE, ColorScheme, Locale, Strict, UrlText
from evident.evidence.capture.urls import Url, page_key, site_of, web_url
from evident.evidence.errors import Unavailable
from evident.evidence.run_specs import PageSetup, ScanSpec
from evident.sandbox.grant import Grant
from evident.sandbox.urls import requested_url, unwrap_url


class ScanArguments(Strict, frozen=True):
    url: Annotated[UrlText, Meta(description="The site, or the page to start from.")]
    objective: Annotated[
        Annotated[str, Meta(max_length=2000)] | None,
        Meta(description="A buyer's question or goal, in the site's language."),
    ] = None
    general: Annotated[bool, Meta(description="No objective, not even the saved goal.")] = False
    context: Annotated[
        bool | None, Meta(description="False leaves out AI answers and competitors.")
    ] = None
    max_pages: Annotated[int, Meta(ge=1, le=MOST_PAGES)] | None = None
    seconds: Annotated[int, Meta(ge=1, le=MOST_SECONDS)] | None = None
    mobile: Annotated[bool, Meta(description="At phone size, with touch.")] = False
    color_scheme: ColorScheme = "light"
    locale: Locale = DEFAULT_LOCALE
    no_model: Annotated[bool, Meta(description="By rules alone, even if there is a model.")] = False
    visit: Annotated[
        tuple[UrlText, ...],
        Meta(max_length=MOST_PAGES, description="Pages of the site to include."),
    ] = ()


async def scan(caller: Caller, arguments: ScanArguments) -> ScanResult:
    objective = " ".join((arguments.objective or "").split()) or None
    if objective and arguments.general:
        raise Unavailable(
            "bad_arguments", "A general review has no objective; give one or the other."
        )
    url = requested_url(arguments.url)
    access = access_for(caller, url, own_public_origin=True)
    route = None if arguments.no_model else caller.model_consent.optional_route()
    verifiers = (
        await load_verifier_config(caller) if route and caller.settings.second_opinion else None
    )
    setup = PageSetup.for_visitor(
        mobile=arguments.mobile, color_scheme=arguments.color_scheme, locale=arguments.locale
    )
    recalled = await load_site_history(caller.actors, url, access.grant.folder, setup.locale)
    saved_goal = None if objective or arguments.general else recalled.memory.latest("goal")
    spec = ScanSpec(
        setup=setup,
        objective=objective or saved_goal,
        goal_is_remembered=bool(saved_goal),
        audience=recalled.memory.latest("audience"),
        visit=tuple(_resolve_page(typed, url, access.grant) for typed in arguments.visit),
        wants_context=arguments.context is not False,
        wants_second_opinion=caller.settings.second_opinion,
        route=route.kind if route else None,
    )
    limits = AskedLimits(
        seconds=arguments.seconds,
        pages=arguments.max_pages,
        verifier_calls=count_most_calls(verifiers) if verifiers else 0,
    )
    _require_room(url, spec, limits_for(spec, caller.settings, access.grant, limits).pages)
    stages = partial(run_scan, ScanInputs(spec, route, recalled, verifiers))
    result = await start_run(caller, access, spec, stages, limits, FINAL_STAGES)
    return expect_kind(ScanResult, result)


def _require_room(url: Url, spec: ScanSpec, most_pages: int) -> None:
    if len({page_key(page) for page in (url.href, *spec.visit)}) > most_pages:
        raise Unavailable(
            "too_many_pages",
            f"The entry page and those to visit are more than the {most_pages} that "
            "this run may render; name fewer, or raise max_pages.",
        )


def _resolve_page(typed: str, site: Url, grant: Grant) -> str:
    """Returns the full URL of a page in `visit`, which may be given relative to the site."""
    text = unwrap_url(typed)
    names_host = text.lower().removeprefix("www.").startswith(site_of(site))
    relative = None if names_host else web_url(text, site.href)
    url = requested_url(relative.href if relative else text)
    if not grant.covers(url):
        raise Unavailable(
            "origin_not_granted",
            f"`visit` takes pages of the site under review, and {url.origin} is another; leave "
            "it out.",
        )
    return url.href
