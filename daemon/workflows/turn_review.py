"""The verifiers read one turn of a Hermes conversation. It is a run, so its cost is on record."""

import uuid

from actors.store.messages import SaveRecord
from daemon.context import Caller
from daemon.counsel import Counsel
from daemon.flights import Flight
from daemon.grants import model_route
from daemon.results import Outcome
from daemon.workflows.second_opinion import Hearing, roster_for
from evidence.budget import Amounts
from evidence.hearing import Turn
from evidence.opinion import Opinion, Standing, objections, standing
from evidence.problem import Unavailable
from evidence.run import Plan, now
from evidence.standing import shortfalls

# Every run has an address. This one is reserved, so it is no site's, and nothing dials it.
_CONVERSATION = "https://conversation.invalid/"


class TurnReviewed(Outcome, frozen=True, kw_only=True):
    run_id: str
    standing: Standing
    objections: tuple[Opinion, ...]
    shortfalls: tuple[str, ...]


async def review_turn(caller: Caller, arguments: Turn) -> TurnReviewed:
    settings, flights = caller.settings, caller.daemon.flights
    if not (settings.review_turns and settings.allow_model_interpretation):
        raise Unavailable(
            "model_not_allowed",
            "A turn is sent to a model only if review_turns and allow_model_interpretation are "
            "both on; set them with `evident config set`.",
        )
    route, roster = model_route(caller), await roster_for(caller)
    plan = Plan(
        run_id=str(uuid.uuid4()),
        kind="turn",
        created_at=now(),
        url=_CONVERSATION,
        objective=None,
        limits=Amounts(model_calls=len(roster.verifiers), tokens=settings.max_model_tokens),
        route=route.kind,
        wants_second_opinion=True,
    )

    async def hear(flight: Flight) -> None:
        counsel = Counsel(flight, route, settings, flight.budget)
        heard = await Hearing(counsel, roster, settings.model_concurrency).of_turn(arguments)
        await flight.actors.store.ask(SaveRecord(plan.run_id, "second-opinion", heard))
        flight.second_opinion = heard

    await flights.expire("turn", settings.max_runs - 1)
    flight = await flights.launch(plan, settings, hear)
    result = await caller.follow(flight)
    opinions = flight.run().opinions_on(None)
    return TurnReviewed(
        state=result.state,
        code=result.code,
        detail=result.detail,
        run_id=plan.run_id,
        standing=standing(opinions),
        objections=objections(opinions),
        shortfalls=tuple(shortfalls(flight.run())),
    )
