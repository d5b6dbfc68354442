"""Has the verifiers review one turn of a Hermes conversation.

The review is stored as a run, so that its cost is recorded.
"""

from functools import partial
from pathlib import Path

import anyio
from msgspec import Struct
from msgspec.structs import replace

from evident.daemon.results.run.turn import TurnReviewed
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.runs.start_run import launch_run
from evident.daemon.settings.project_briefs import add_project_briefs
from evident.daemon.tools.second_opinion.engagement import find_reason_to_skip
from evident.daemon.tools.second_opinion.verifiers import (
    MOST_READING_ROUNDS,
    SecondOpinionRunner,
    has_room_for_evidence,
    load_verifier_config,
)
from evident.evidence.capture.urls import parse
from evident.evidence.report.second_opinion import list_opinion_gaps
from evident.evidence.run_specs import TurnSpec
from evident.evidence.second_opinion.records import (
    SecondOpinion,
    VerifierConfig,
    combine_opinions,
    list_objections,
)
from evident.evidence.second_opinion.turns import Turn

# Every run needs an address. This one is reserved, so it belongs to no site and is never requested.
_CONVERSATION = "https://conversation.invalid/"


class ReviewTurnArguments(Struct, frozen=True):
    turn: Turn
    project: str = ""  # The top of the repository that the agent works in.
    working_folder: str = ""
    on_request: bool = False  # The user asked for this review, so it is not skipped.


async def review_turn(caller: Caller, arguments: ReviewTurnArguments) -> TurnReviewed:
    route, settings = caller.model_consent.require_route("turn"), caller.settings
    config, notes = await _load_config(caller, arguments)
    is_gated = settings.verifier_engagement_gate and not arguments.on_request
    has_tools = settings.verifier_file_tools and caller.greeting.model == "hermes"
    read_file = partial(caller.daemon.client_models.read_file, caller.connection)
    skipped = ""

    async def ask_verifiers(active_run: ActiveRun) -> None:
        nonlocal skipped
        session = ModelSession.for_task(active_run, route, settings, active_run.budget)
        if is_gated and (skipped := await find_reason_to_skip(session, arguments.turn)):
            caveat = f"The engagement gate skipped this turn: {skipped}"
            opinion = SecondOpinion(config, (), (caveat,))
        else:
            runner = SecondOpinionRunner(session, config)
            opinion = await runner.ask_about_turn(arguments.turn, read_file if has_tools else None)
        await active_run.put(replace(opinion, caveats=(*opinion.caveats, *notes)))

    calls = is_gated + len(config.verifiers) * (1 + has_tools * MOST_READING_ROUNDS)
    spec, limits = TurnSpec(route=route.kind), AskedLimits(extra_calls=calls)
    active_run = await launch_run(caller, parse(_CONVERSATION), spec, ask_verifiers, limits)
    result = await caller.follow(active_run)
    opinions = active_run.stored.opinions_on(None)
    return TurnReviewed(
        state=result.state,
        code=result.code,
        detail=result.detail,
        run_id=active_run.plan.run_id,
        standing=combine_opinions(opinions),
        skipped=skipped,
        objections=list_objections(opinions),
        shortfalls=tuple(list_opinion_gaps(active_run.stored)),
    )


async def _load_config(
    caller: Caller, arguments: ReviewTurnArguments
) -> tuple[VerifierConfig, list[str]]:
    """Returns the verifiers for this turn, and a note on each project brief that was left out."""
    own = await load_verifier_config(caller)
    if not (caller.settings.verifier_project_briefs and arguments.project):
        return own, []
    config, notes = await anyio.to_thread.run_sync(
        add_project_briefs, own, Path(arguments.project), Path(arguments.working_folder)
    )
    if has_room_for_evidence(caller.settings, config):
        return config, notes
    return own, ["The project's briefs were left out, because they leave no room for evidence."]
