"""`evident_scan`, which checks its arguments and starts a scan. The stages are in `stages.py`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.scan import ScanResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for
from evident.daemon.runs.limits import AskedLimits, limits_for
from evident.daemon.runs.start_run import start_run
from evident.daemon.settings.schema import MOST_PAGES, MOST_READ_PAGES, MOST_SECONDS
from evident.daemon.tools.answers.ask_as_buyer import choose_search
from evident.daemon.tools.arguments import QuestionText
from evident.daemon.tools.competitors.choose import grant_named, grant_remembered, list_distinct
from evident.daemon.tools.competitors.stages import CompetitorInputs
from evident.daemon.tools.scan.stages import FINAL_STAGES, ScanInputs, run_scan
from evident.daemon.tools.second_opinion.verifiers import count_most_calls, load_verifier_config
from evident.daemon.tools.site_history import load_site_history
from evident.evidence.capture.actions import DEFAULT_LOCALE, ColorScheme, Locale, Strict, UrlText
from evident.evidence.capture.urls import Url, page_key, site_of, web_url
from evident.evidence.errors import Unavailable
from evident.evidence.questions.records import MOST_COMPARED, MOST_QUESTIONS
from evident.evidence.run_specs import PageSetup, ScanSpec
from evident.evidence.text.normalize import fold, to_one_line
from evident.sandbox.grant import Grant
from evident.sandbox.urls import requested_url, unwrap_url


class ScanArguments(Strict, frozen=True):
    url: Annotated[UrlText, Meta(description="The site, or the page to start from.")]
    objective: Annotated[
        Annotated[str, Meta(max_length=2000)] | None,
        Meta(description="A buyer's question or goal, in the site's language."),
    ] = None
    buyer_questions: Annotated[tuple[QuestionText, ...], Meta(max_length=MOST_QUESTIONS)] = ()
    competitors: Annotated[
        tuple[UrlText, ...], Meta(max_length=MOST_COMPARED, description="Sites to compare with.")
    ] = ()
    general: Annotated[bool, Meta(description="Standard questions, and no saved goal.")] = False
    context: Annotated[
        bool | None, Meta(description="False leaves out AI answers and competitors.")
    ] = None
    max_pages: Annotated[int, Meta(ge=1, le=MOST_PAGES)] | None = None
    read_pages: Annotated[int, Meta(ge=0, le=MOST_READ_PAGES)] | None = None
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
    return await start_scan(caller, arguments, series=None)


async def start_scan(caller: Caller, arguments: ScanArguments, series: str | None) -> ScanResult:
    objective = " ".join((arguments.objective or "").split()) or None
    if objective and arguments.general:
        raise Unavailable(
            "bad_arguments", "A general review has no objective; give one or the other."
        )
    url = requested_url(arguments.url)
    access = access_for(caller, url, own_public_origin=True)
    route = None if arguments.no_model else caller.model_consent.optional_route()
    if route and arguments.context is not False:
        choose_search(caller.settings, route.kind)  # A wrong setting is refused before the scan.
    verifiers = (
        await load_verifier_config(caller) if route and caller.settings.second_opinion else None
    )
    setup = PageSetup.for_visitor(
        mobile=arguments.mobile, color_scheme=arguments.color_scheme, locale=arguments.locale
    )
    recalled = await load_site_history(caller.actors, url, access.grant.folder, setup.locale)
    questions = _tidy_questions(arguments.buyer_questions, objective)
    saved_goal = (
        None if objective or questions or arguments.general else recalled.memory.latest("goal")
    )
    spec = ScanSpec(
        setup=setup,
        objective=objective or saved_goal,
        buyer_questions=questions,
        goal_is_remembered=bool(saved_goal),
        audience=recalled.memory.latest("audience"),
        visit=tuple(_resolve_page(typed, url, access.grant) for typed in arguments.visit),
        wants_context=arguments.context is not False,
        wants_second_opinion=caller.settings.second_opinion,
        route=route.kind if route else None,
        series=series,
    )
    remembered = grant_remembered(recalled.memory, access) if spec.wants_context else []
    chosen = list_distinct(
        [*grant_named(caller, access, arguments.competitors), *remembered], access
    )
    limits = AskedLimits(
        seconds=arguments.seconds,
        pages=arguments.max_pages,
        extra_calls=count_most_calls(verifiers) if verifiers else 0,
        operator_set=caller.greeting.settings,
        competitors=len(chosen),
    )
    if arguments.read_pages is not None:
        caller.settings = replace(
            caller.settings, read_pages=_allow_reading(caller, arguments.read_pages)
        )
    _require_room(url, spec, limits_for(spec, caller.settings, access.grant, limits).pages)
    is_general = arguments.general or not (spec.objective or questions)
    inputs = ScanInputs(
        spec,
        route,
        recalled,
        verifiers,
        asks_standard_questions=is_general,
        competitors=CompetitorInputs(caller.daemon.runs, chosen),
    )
    stages = partial(run_scan, inputs)
    result = await start_run(caller, access, spec, stages, limits, FINAL_STAGES)
    return expect_kind(ScanResult, result)


def _tidy_questions(questions: Sequence[str], objective: str | None) -> tuple[str, ...]:
    """Puts each question on one line, and leaves out blanks and repeats."""
    distinct = {fold(objective or ""): ""}
    for question in map(to_one_line, questions):
        distinct.setdefault(fold(question), question)
    return tuple(text for text in distinct.values() if any(map(str.isalnum, text)))


def _allow_reading(caller: Caller, asked: int) -> int:
    """A call may ask for more pages than the default, and never for more than the operator set."""
    is_set = {"read_pages", "scout_pages"} & caller.greeting.settings.keys()
    return min(asked, caller.settings.read_pages) if is_set else asked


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
