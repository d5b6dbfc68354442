"""Has the verifiers review one turn of a Hermes conversation.

The review is stored as a run, so that its cost is recorded.
"""

import uuid

from evident.daemon.results.run.turn import TurnReviewed
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.model_session import ModelSession
from evident.daemon.tools.second_opinion.verifiers import SecondOpinionRunner, roster_for
from evident.evidence.capture.budget import Amounts
from evident.evidence.report.second_opinion import shortfalls
from evident.evidence.run import Plan, now
from evident.evidence.second_opinion.cases import Turn
from evident.evidence.second_opinion.records import objections, standing

# Every run needs an address. This one is reserved, so it belongs to no site and is never requested.
_CONVERSATION = "https://conversation.invalid/"


async def review_turn(caller: Caller, arguments: Turn) -> TurnReviewed:
    settings, runs = caller.settings, caller.daemon.runs
    route, config = caller.model_consent.require_route("turn"), await roster_for(caller)
    plan = Plan(
        run_id=str(uuid.uuid4()),
        kind="turn",
        created_at=now(),
        url=_CONVERSATION,
        objective=None,
        limits=Amounts(model_calls=len(config.verifiers), tokens=settings.max_model_tokens),
        route=route.kind,
        wants_second_opinion=True,
    )

    async def ask_verifiers(active_run: ActiveRun) -> None:
        session = ModelSession.for_task(active_run, route, settings, active_run.budget)
        second_opinion = await SecondOpinionRunner(session, config).of_turn(arguments)
        await active_run.put(second_opinion)

    await runs.expire("turn", settings.max_runs - 1)
    active_run = await runs.launch(plan, settings, ask_verifiers)
    result = await caller.follow(active_run)
    opinions = active_run.run().opinions_on(None)
    return TurnReviewed(
        state=result.state,
        code=result.code,
        detail=result.detail,
        run_id=plan.run_id,
        standing=standing(opinions),
        objections=objections(opinions),
        shortfalls=tuple(shortfalls(active_run.run())),
    )
