"""`evident_scan`: review a site."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.scan import ScanResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import browser_for, grant_for, limits_for, new_plan
from evident.daemon.settings.schema import MOST_PAGES, MOST_SECONDS
from evident.daemon.tools.scan.stages import FINAL_STAGES, SiteReview
from evident.daemon.tools.second_opinion.verifiers import most_calls, roster_for
from evident.daemon.tools.site_history import recall
from evident.evidence.capture.actions import PHONE, Strict, UrlText, Viewport
from evident.evidence.capture.urls import Url, page_key, site_of, web_url
from evident.evidence.errors import Unavailable
from evident.sandbox.grant import Grant
from evident.sandbox.urls import requested_url, unwrap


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
    browser = browser_for(caller)
    grant = grant_for(caller, url, own_public_origin=True)
    route = None if arguments.no_model else caller.model_consent.optional_route()
    limits = limits_for(caller, grant, pages=arguments.max_pages, seconds=arguments.seconds)
    roster = await roster_for(caller) if route and caller.settings.second_opinion else None
    if roster:
        limits = replace(limits, model_calls=limits.model_calls + most_calls(roster))
    recalled = await recall(caller.actors, url, grant.folder)
    saved_goal = None if objective or arguments.general else recalled.memory.latest("goal")
    plan = new_plan(
        "scan",
        url,
        grant,
        objective=objective or saved_goal,
        goal_is_remembered=bool(saved_goal),
        audience=recalled.memory.latest("audience"),
        limits=limits,
        viewport=PHONE if arguments.mobile else Viewport(),
        mobile=arguments.mobile,
        network="data",
        visit=tuple(_page_of_site(typed, url, grant) for typed in arguments.visit),
        wants_context=arguments.context is not False,
        wants_second_opinion=caller.settings.second_opinion,
        route=route.kind if route else None,
    )

    if len({page_key(page) for page in (plan.url, *plan.visit)}) > plan.limits.pages:
        raise Unavailable(
            "too_many_pages",
            f"The entry page and those to visit are more than the {plan.limits.pages} that "
            "this run may render; name fewer, or raise max_pages.",
        )

    review = SiteReview(caller.settings, browser, grant, route, recalled, roster)
    active_run = await caller.daemon.runs.launch(
        plan, caller.settings, review.conduct, FINAL_STAGES
    )
    return expect_kind(ScanResult, await caller.follow(active_run))


def _page_of_site(typed: str, site: Url, grant: Grant) -> str:
    text = unwrap(typed)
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
