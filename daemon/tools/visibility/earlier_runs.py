"""Loads what a visibility run takes from the site's earlier runs."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from evident.actors.store.messages import ListRuns, LoadModelCalls, LoadPart, Recall
from evident.actors.system import Actors
from evident.daemon.runs.active_run import SiteAccess
from evident.daemon.runs.caller import Caller
from evident.evidence.answers.records import AiAnswers, QuestionSet
from evident.evidence.capture.urls import site_of
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.history.run_listing import RunListing
from evident.evidence.history.site_memory import Memory, build_memory, site_key
from evident.evidence.llm.records import ModelCall
from evident.evidence.run_specs import VisibilitySpec
from evident.evidence.visibility.records import TrendPoint, Visibility

_RESUMABLE_FOR = timedelta(days=3)
_MOST_POINTS = 23
_MOST_BRANDS = 30  # of each earlier run


class EarlierRuns(NamedTuple):
    paid_for: dict[str, ModelCall]  # the answers of interrupted runs, by purpose
    trend: tuple[TrendPoint, ...]


async def load_stored_questions(
    actors: Actors, access: SiteAccess
) -> tuple[QuestionSet | None, Memory]:
    """Returns the questions of the latest scan that has any, and the site's memory."""
    record = await actors.store.ask(Recall(site_key(access.url, access.grant.folder)))
    memory = build_memory(record.items)
    for review in record.reviews:
        with suppress(Problem):  # A damaged run must not stop a new one.
            context: AiAnswers | None = await actors.store.ask(LoadPart(review.run_id, "context"))
            if context and context.brief:
                return context.brief, memory
    return None, memory


async def load_earlier_runs(
    caller: Caller, access: SiteAccess, spec: VisibilitySpec, *, resumes: bool
) -> EarlierRuns:
    """Loads answers and trend points from the runs with the same prompts, models and search."""
    wanted = ListRuns(
        site=site_of(access.url), folder=access.grant.folder, kind="visibility", series=spec.series
    )
    listings = await caller.actors.store.ask(wanted)
    if going := next((each for each in listings if each.run_id in caller.daemon.runs.active), None):
        raise Unavailable(
            "run_in_flight",
            f"The run {going.run_id[:8]} is still asking these prompts; wait for it.",
        )
    paid_for: dict[str, ModelCall] = {}
    for listing in takewhile(_was_interrupted, listings if resumes else ()):
        with suppress(Problem):
            for call in await caller.actors.store.ask(LoadModelCalls(listing.run_id)):
                if (call.completion.text or "").strip() and not call.completion.has_only_reasoning:
                    paid_for.setdefault(call.request.prompt.purpose.removesuffix("-longer"), call)
    complete = [each for each in listings if each.state == "complete"][:_MOST_POINTS]
    points = [await _load_point(caller.actors, listing) for listing in reversed(complete)]
    return EarlierRuns(paid_for, tuple(filter(None, points)))


def _was_interrupted(listing: RunListing) -> bool:
    age = datetime.now(UTC) - datetime.fromisoformat(listing.created_at)
    return listing.state != "complete" and age < _RESUMABLE_FOR


async def _load_point(actors: Actors, listing: RunListing) -> TrendPoint | None:
    with suppress(Problem):
        stored: Visibility | None = await actors.store.ask(LoadPart(listing.run_id, "visibility"))
        if stored:
            shares = (
                s for n, s in enumerate(stored.share_of_voice) if n < _MOST_BRANDS or s.is_own
            )
            searched = sum(answer.searched for answer in stored.answers)
            return TrendPoint(listing.run_id, listing.created_at, searched, tuple(shares))
    return None
