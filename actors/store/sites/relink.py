"""Points a site's memory, tests and runs at the folder to which it has moved.

A run's files never change. The site's file records the move, and the index follows that record.
"""

import os
from collections.abc import Iterable
from pathlib import PurePath

from msgspec.structs import replace

from evident.actors.store import messages as m
from evident.actors.store.baselines.relink import rename_baselines
from evident.actors.store.run_index import DEMO, RunIndex
from evident.actors.store.sites import changes
from evident.actors.store.sites.files import Move, SiteFile, SiteFiles
from evident.evidence.errors import Unavailable, problem_of
from evident.evidence.history.relinked import RelinkedSite
from evident.evidence.run import now
from evident.evidence.run_plan import Plan
from evident.evidence.text.normalize import clip

_NAMED_FOLDERS = 5


def relink(files: SiteFiles, index: RunIndex, request: m.Relink) -> tuple[RelinkedSite, ...]:
    """Relinks the folder and any site within it. If this is interrupted, it can be run again."""
    index.require_writable()
    rows = index.execute(
        "SELECT DISTINCT folder FROM runs WHERE folder NOT NULL AND site != ?", DEMO
    )
    stored = files.read_all()
    known = sorted({*(folder for (folder,) in rows), *(file.site for file in stored.readable)})
    if fault := stored.damaged.get(files.path_of(request.old)):
        raise problem_of(fault)
    moves = {old: new for old in known if (new := _destination(old, request))}
    if not moves:
        raise _unknown_folder(request.old, known)
    for site in (*moves, *moves.values()):
        files.read(site)  # A damaged file stops the command before anything has changed.
    # A folder that is both a source and a destination is emptied before it is filled.
    return tuple(_move(files, index, old, moves[old]) for old in sorted(moves, key=len))


def find_new_folder(sites: Iterable[SiteFile], plan: Plan) -> str | None:
    """Returns where a run's folder moved to. A later site at the same path is not affected."""
    later = (
        (move.until, file.site)
        for file in sites
        for move in file.moves
        if move.folder == plan.folder and move.until >= plan.created_at
    )
    return min(later, default=("", None))[1]


def _destination(site: str, request: m.Relink) -> str | None:
    path = PurePath(site)
    if site == request.old:
        return request.new
    moved_down = PurePath(request.new).is_relative_to(request.old)
    if not path.is_relative_to(request.old) or (moved_down and path.is_relative_to(request.new)):
        return None
    new = os.path.realpath(request.new / path.relative_to(request.old))
    stayed_behind = os.path.isdir(site) and not os.path.isdir(new)
    return None if stayed_behind or new == site else new


def _move(files: SiteFiles, index: RunIndex, old: str, new: str) -> RelinkedSite:
    baselines, notes = rename_baselines(index, old, new)
    source = files.read(old)
    moved = replace(source, moves=(*source.moves, Move(old, now())))
    files.write(changes.merge(files.read(new), moved))
    with index.transaction():
        runs = index.execute(
            "UPDATE runs SET folder = ? WHERE folder = ? RETURNING run_id", new, old
        )
        for (run_id,) in runs:
            index.execute("DELETE FROM accounts WHERE run_id = ?", run_id)
    files.remove(old)
    return RelinkedSite(
        old=old,
        new=new,
        items=len({item.key for item in source.items}),
        tests=sum(not each.is_forgotten for each in source.tests),
        runs=len(runs),
        baselines=baselines,
        notes=notes,
    )


def _unknown_folder(folder: str, known: list[str]) -> Unavailable:
    gone = [site for site in known if os.path.isabs(site) and not os.path.isdir(site)]
    advice = "give the path that the site had before it moved"
    if gone:
        named = ", ".join(clip(site, 200) for site in gone[:_NAMED_FOLDERS])
        advice += f". These folders are known and no longer exist: {named}"
    return Unavailable(
        "unknown_site", f"No memory, test or run is stored for {clip(folder, 300)}; {advice}."
    )
