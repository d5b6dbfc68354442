"""Keeps a site's register up to date with its scans."""

from contextlib import suppress

import anyio

from evident.actors.store.messages import EnterReview, LoadRun, Recall, SiteRecord
from evident.actors.system import Actors
from evident.evidence.compare.registration import list_entries
from evident.evidence.errors import Problem
from evident.evidence.run import Run


async def recall_site(actors: Actors, site: str) -> SiteRecord:
    """Returns what is stored of the site, after entering any scans that its register lacks.

    Those are scans by an earlier release, and scans that a crash cut short.
    """
    record = await actors.store.ask(Recall(site))
    for run_id in record.unregistered:
        with suppress(Problem):  # A damaged run must not hide the others' findings.
            await enter_scan(actors, await actors.store.ask(LoadRun(run_id)))
    return await actors.store.ask(Recall(site)) if record.unregistered else record


async def enter_scan(actors: Actors, run: Run) -> None:
    if run.plan.kind == "scan" and not run.plan.is_demo:
        entries = await anyio.to_thread.run_sync(list_entries, run)
        await actors.store.ask(EnterReview(run.plan.site_key, entries))
