"""`evident_ask`, which searches a site's stored snapshot with no network."""

from functools import partial
from typing import Annotated

import anyio
from msgspec import UNSET, Meta

from evident.actors.runtime.gather import both
from evident.actors.store.messages import ListSnapshots
from evident.daemon.results.ask import AskResult
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.arguments import QuestionText, RunId
from evident.daemon.tools.questions.search import SnapshotSearcher
from evident.evidence.capture.actions import Strict, UrlText
from evident.evidence.capture.urls import page_key, parse
from evident.evidence.errors import EVIDENT, Problem, Unavailable
from evident.evidence.history.site_memory import site_key
from evident.evidence.questions.judge import judge_questions
from evident.evidence.questions.outcomes import build_outcomes
from evident.evidence.questions.records import SHOWN_PASSAGES, BuyerQuestion
from evident.evidence.snapshot.records import Snapshot
from evident.evidence.text.normalize import to_one_line
from evident.sandbox.folder.file_target import are_different_files
from evident.sandbox.urls import requested_url

_HOW_TO_CITE = (
    "A passage with no step was read in source, and cannot be cited. To have it rendered, call "
    "evident_scan with this question as its `objective`."
)
# A search ends with one of these if a scan replaces its snapshot meanwhile.
_REPLACED = ("snapshot_lost", "unknown_run")


class AskArguments(Strict, frozen=True):
    question: QuestionText
    url: Annotated[UrlText | None, Meta(description="A site that has been scanned.")] = None
    run_id: RunId | None = None
    passages: Annotated[int, Meta(ge=1, le=30, description="More, to compare a topic.")] = (
        SHOWN_PASSAGES
    )


async def ask(caller: Caller, arguments: AskArguments) -> AskResult:
    if not any(map(str.isalnum, text := to_one_line(arguments.question))):
        raise Unavailable("bad_arguments", "The question has no words.")
    try:
        return await _answer(caller, arguments, text)
    except Problem as problem:
        if problem.code not in _REPLACED:
            raise
    return await _answer(caller, arguments, text)


async def _answer(caller: Caller, arguments: AskArguments, text: str) -> AskResult:
    site, snapshot = await _find_snapshot(caller, arguments)
    searcher = SnapshotSearcher(
        caller.actors, caller.settings, site, caller.report_progress, may_download=False
    )
    search = partial(searcher.search, snapshot, [BuyerQuestion(text)])
    load_run = partial(caller.daemon.runs.load_and_repair, snapshot.run_id)
    results, run = await caller.unless_cancelled(both(search, load_run))
    disputed = run.facts.contradictions if run.facts else ()
    # Nothing has tried to show these passages, so one that no step shows is not called hidden.
    searched = judge_questions(results, snapshot, (), disputed, arguments.passages)
    [outcome] = await anyio.to_thread.run_sync(
        build_outcomes, searched, run.steps, (), arguments.passages
    )
    note = f"{outcome.note} {searcher.fallback}".strip().replace(EVIDENT, caller.greeting.command)
    return AskResult(
        question=text,
        status=outcome.status,
        passages=outcome.passages,
        note=note or UNSET,
        run_id=snapshot.run_id,
        read_at=snapshot.read_at,
        coverage=snapshot.coverage,
        how_to_cite=_HOW_TO_CITE if any(p.step is None for p in outcome.passages) else UNSET,
    )


async def _find_snapshot(caller: Caller, arguments: AskArguments) -> tuple[str, Snapshot]:
    """Returns the site's name, and its snapshot from the same entry page or else its latest."""
    if (arguments.run_id is None) == (arguments.url is None):
        raise Unavailable("bad_arguments", "Give either `run_id` or `url`.")
    if arguments.run_id is None:
        url, folder = requested_url(arguments.url or ""), caller.greeting.folder
    else:
        plan = (await caller.daemon.runs.load_and_repair(arguments.run_id)).plan
        url, folder = parse(plan.url), plan.folder
    site = site_key(url, folder)
    # Two files in one folder may belong to different clients.
    snapshots = [
        each
        for each in await caller.actors.store.ask(ListSnapshots(site))
        if not (folder and are_different_files(url.href, each.entry))
    ]
    if not snapshots:
        raise Unavailable(
            "no_snapshot",
            f"There is no snapshot of {site} to search.",
            f"scan it first, with `{EVIDENT} scan` or evident_scan.",
        )
    same_entry = (each for each in snapshots if page_key(each.entry) == page_key(url.href))
    return site, next(same_entry, snapshots[0])
