"""`evident relink`, which points a site's memory, tests and runs at its new folder."""

from evident.actors.store.messages import Relink
from evident.daemon.results.sites import RelinkedSites
from evident.daemon.runs.caller import Caller
from evident.evidence.capture.actions import Strict


class RelinkArguments(Strict, frozen=True):
    """Both are absolute paths."""

    old: str
    new: str


async def relink(caller: Caller, arguments: RelinkArguments) -> RelinkedSites:
    return RelinkedSites(sites=await caller.actors.store.ask(Relink(arguments.old, arguments.new)))
