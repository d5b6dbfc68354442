"""The operations that estimate and start a visibility run. The stages are in `stages.py`."""

import hashlib
from functools import partial
from typing import Annotated

import msgspec
from msgspec import Meta

from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.visibility import VisibilityEstimate, VisibilityResult
from evident.daemon.runs.active_run import SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.start_run import start_run
from evident.daemon.tools.answers.ask_as_buyer import choose_search
from evident.daemon.tools.arguments import QuestionText
from evident.daemon.tools.visibility.ask_prompts import list_asks
from evident.daemon.tools.visibility.earlier_runs import load_earlier_runs, load_stored_questions
from evident.daemon.tools.visibility.stages import VisibilityInputs, run_visibility
from evident.evidence.capture.actions import Strict, UrlText
from evident.evidence.errors import Unavailable
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.questions.records import MOST_PROMPTS
from evident.evidence.run_specs import VisibilitySpec
from evident.evidence.text.normalize import to_one_line
from evident.evidence.usage.prices import Charge, estimate_cost, find_price
from evident.sandbox.urls import requested_url

_TOKENS_OF_AN_ANSWER = 1000
_TOKENS_OF_RESULTS = {"off": 0, "searxng": 1500, "openrouter": 8000, "responses": 8000}


class VisibilityArguments(Strict, frozen=True):
    url: UrlText
    prompts: Annotated[tuple[QuestionText, ...], Meta(max_length=MOST_PROMPTS)] = ()
    name: Annotated[str, Meta(max_length=60)] = ""
    fresh: bool = False


async def estimate(caller: Caller, arguments: VisibilityArguments) -> VisibilityEstimate:
    _, inputs = await _prepare(caller, arguments)
    spec, asks = inputs.spec, list_asks(inputs.spec)
    searches = int(spec.search in ("openrouter", "responses"))
    charges = [
        Charge(
            ask.model,
            "",
            estimate_tokens(ask.text) + _TOKENS_OF_RESULTS[spec.search],
            None,
            _TOKENS_OF_AN_ANSWER,
            None,
            searches,
        )
        for ask in asks
        if ask.purpose not in inputs.earlier.paid_for
    ]
    prices = caller.settings.ceiling.prices
    costs = [estimate_cost(charge, find_price(charge, prices)) for charge in charges]
    return VisibilityEstimate(
        prompts=len(spec.prompts),
        calls=len(charges),
        reused=len(asks) - len(charges),
        tokens=sum(charge.tokens for charge in charges),
        most_tokens=caller.settings.max_model_tokens,
        cost=None if None in costs else round(sum(filter(None, costs)), 4),
    )


async def measure(caller: Caller, arguments: VisibilityArguments) -> VisibilityResult:
    access, inputs = await _prepare(caller, arguments)
    # An answer may be asked for again with more room for reasoning.
    limits = AskedLimits(
        extra_calls=2 * len(list_asks(inputs.spec)), operator_set=caller.greeting.settings
    )
    result = await start_run(caller, access, inputs.spec, partial(run_visibility, inputs), limits)
    return expect_kind(VisibilityResult, result)


async def _prepare(
    caller: Caller, arguments: VisibilityArguments
) -> tuple[SiteAccess, VisibilityInputs]:
    settings, route = caller.settings, caller.model_consent.require_route("run")
    access = access_for(caller, requested_url(arguments.url))
    stored, memory = await load_stored_questions(caller.actors, access)
    typed = arguments.prompts or [
        question.text for question in (stored.questions if stored else ())
    ]
    if not (prompts := tuple(dict.fromkeys(filter(None, map(to_one_line, typed))))):
        raise Unavailable(
            "no_prompts",
            "No scan of this site has stored its questions.",
            "give a file of prompts with --prompts, or scan the site first.",
        )
    is_endpoint, search = route.kind == "endpoint", choose_search(settings, route.kind)
    models = (settings.answer_models or (settings.model,)) if is_endpoint else ("",)
    compared_by = msgspec.json.encode([sorted(prompts), sorted(models), search, settings.model_url])
    spec = VisibilitySpec(
        prompts=prompts,
        models=models,
        samples=settings.answer_samples if is_endpoint else 1,
        search=search,
        route=route.kind,
        series=hashlib.sha256(compared_by).hexdigest()[:16],
    )
    earlier = await load_earlier_runs(caller, access, spec, resumes=not arguments.fresh)
    name, scanned_name = to_one_line(arguments.name), stored.name if stored else ""
    return access, VisibilityInputs(spec, route, name, scanned_name, memory, earlier)
