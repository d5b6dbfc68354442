"""`evident_scan`: review a site."""

from typing import Annotated

import anyio
from msgspec import Meta

from actors.store.messages import SaveWalk
from daemon.context import Caller
from daemon.flights import Flight
from daemon.grants import browser_for, grant_for, limits_for, new_plan
from daemon.results import RunResult
from daemon.settings import MOST_PAGES, MOST_SECONDS
from daemon.workflows.explorer import Explorer
from daemon.workflows.journey import Journey, open_journey, open_reader
from daemon.workflows.scouting import Scouting, scouting_lease
from evidence.pages import Url, page_key, site_of, web_url
from evidence.plan import PHONE, Address, BrowserPlan, Strict, Viewport
from evidence.problem import Unavailable
from sandbox.grant import Grant
from sandbox.urls import requested_url, unwrap

# Ten screens. What bears on the objective is pictured wherever it is.
PICTURED_HEIGHT = 8000
GENERAL = "A general review"


class ScanArguments(Strict, frozen=True):
    url: Annotated[Address, Meta(description="The site, or the page to start from.")]
    objective: Annotated[
        Annotated[str, Meta(max_length=2000)] | None,
        Meta(description="A buyer's question or goal, in the site's language."),
    ] = None
    general: Annotated[bool, Meta(description="Review with no objective.")] = False
    context: Annotated[
        bool | None, Meta(description="Ask for independent AI answers; scans have none.")
    ] = None
    max_pages: Annotated[int, Meta(ge=1, le=MOST_PAGES)] | None = None
    seconds: Annotated[int, Meta(ge=1, le=MOST_SECONDS)] | None = None
    mobile: Annotated[bool, Meta(description="At phone size, with touch.")] = False
    visit: Annotated[
        tuple[Address, ...],
        Meta(max_length=MOST_PAGES, description="Pages of the site to include."),
    ] = ()


async def scan(caller: Caller, arguments: ScanArguments) -> RunResult:
    objective = " ".join((arguments.objective or "").split()) or None
    if objective and arguments.general:
        raise Unavailable(
            "bad_arguments", "A general review has no objective; give one or the other."
        )
    url = requested_url(arguments.url)
    browser = browser_for(caller)
    grant = grant_for(caller, url, own_public_origin=True)
    settings = caller.settings
    plan = new_plan(
        "scan",
        url,
        grant,
        objective=objective,
        limits=limits_for(caller, grant, pages=arguments.max_pages, seconds=arguments.seconds),
        viewport=PHONE if arguments.mobile else Viewport(),
        mobile=arguments.mobile,
        network="data",
        visit=tuple(_page_of_site(typed, url, grant) for typed in arguments.visit),
        wants_context=bool(arguments.context),
    )

    if len({page_key(page) for page in (plan.url, *plan.visit)}) > plan.limits.pages:
        raise Unavailable(
            "too_many_pages",
            f"The entry page and those to visit are more than the {plan.limits.pages} that "
            f"this run "
            "may render; name fewer, or raise max_pages.",
        )

    async def walk(flight: Flight) -> None:
        share = scouting_lease(plan.limits, settings.scout_pages)
        async with (
            open_reader(flight, grant, share, settings.max_source_bytes) as reader,
            open_journey(
                flight,
                browser,
                grant,
                max_bytes=settings.max_response_bytes,
                pictured_height=PICTURED_HEIGHT,
            ) as journey,
        ):
            explorer = Explorer(journey, Scouting(reader, settings.scout_pages), grant)
            try:
                await explorer.explore()
            finally:
                with anyio.CancelScope(shield=True):
                    flight.survey = await explorer.survey()
                    await caller.actors.store.ask(
                        SaveWalk(plan.run_id, _expanded(journey), flight.survey)
                    )

    return await caller.follow(await caller.daemon.flights.launch(plan, settings.max_runs, walk))


def _expanded(journey: Journey) -> BrowserPlan | None:
    """What the walk came to, as a plan that `evident_browse` replays without an explorer."""
    plan = journey.flight.plan
    if not journey.actions:
        return None
    return BrowserPlan(
        objective=plan.objective or GENERAL,
        steps=tuple(journey.actions),
        viewport=plan.viewport,
        network=plan.network,
        mobile=plan.mobile,
    )


def _page_of_site(typed: str, site: Url, grant: Grant) -> str:
    text = unwrap(typed)
    names_host = text.lower().removeprefix("www.").startswith(site_of(site))
    relative = None if names_host else web_url(text, site.href)
    url = requested_url(relative.href if relative else text)
    if not grant.covers(url):
        raise Unavailable(
            "origin_not_granted",
            f"`visit` takes pages of the site under review, and {url.origin} is another; leave "
            f"it out.",
        )
    return url.href
