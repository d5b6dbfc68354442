"""Approves a gate: finds the run that is meant, and stores it where that run's baseline is kept."""

from collections.abc import AsyncIterator
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from evident.actors.store import messages as store
from evident.daemon.results.baselines import BaselineApproved
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.gate.baseline_location import (
    approve_command,
    baselines_folder,
    is_shared,
    location_for,
)
from evident.daemon.tools.gate.compare import baseline_of
from evident.daemon.tools.stored.inspect import finished_run
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.evidence.gate.accepted_violations import (
    accepted_from,
    describe_newly_accepted,
    mark_accepted,
)
from evident.evidence.gate.records import Aspect, Gate, Location
from evident.evidence.history.site_memory import site_key
from evident.evidence.run import Run
from evident.evidence.text.normalize import count

_MOST_OFFERED = 4


class _Gated(NamedTuple):
    run: Run
    gate: Gate


async def approve(
    caller: Caller, name: str | None, run_id: str | None, only: Aspect | None, *, confirm: bool
) -> BaselineApproved:
    if run_id is not None:
        run = await finished_run(caller, run_id)
        gate = _gate_in(run, name, only)
    elif name is not None:
        run, gate = await _latest_gate(caller, name, only)
    else:
        raise Unavailable("bad_arguments", "Give the `run_id` of a gate, or a baseline's `name`.")
    name, run_id = name or gate.spec.name, run.plan.run_id
    if run.plan.moved_from:  # It records its baseline's name, owner and folder as they were then.
        raise Unavailable(
            "nothing_to_approve",
            f"Run {run_id[:8]} was made before the site moved to {run.plan.folder}; gate the site "
            "there, and approve that run.",
        )
    location = _location_of(caller, run, gate)
    visual = only != "a11y" and "actual" in gate.pictures
    audit = None if only == "visual" else gate.audit
    if not (visual or audit):
        raise Unavailable(
            "nothing_to_approve", f"That gate made no {only} check; run one that does."
        )
    if gate.degraded:
        raise Unavailable(
            "capture_degraded",
            f"That capture may lack content ({gate.degraded[0]}), so it cannot be a baseline.",
        )
    load = store.LoadBaseline(location.folder, name, location.project)
    shelved = await caller.actors.store.ask(load)
    parts, known = ["its picture"] if visual else [], accepted_from(audit) if audit else None
    marked = mark_accepted(audit, shelved.accepted).violations if audit else ()
    new = tuple(violation for violation in marked if violation.blocks)
    if known:
        among = f", including {describe_newly_accepted(new)}" if new else ""
        parts.append(f"its {count(len(known.violations), 'violation')} as known{among}")
    what = " and ".join(parts)
    if not confirm:
        raise not_confirmed(f"give “{name}”, from run {run_id[:8]}, {what}")
    picture = await _picture(caller, run, gate.pictures["actual"]) if visual else b""
    await caller.actors.store.ask(
        store.SaveBaseline(
            location.folder,
            name,
            baseline_of(name, gate.url, gate.capture, picture) if visual else None,
            picture,
            known,
            replaces=True,
            project=location.project,
            adopts=bool(location.project) and await _is_only_user(caller, run, name, shelved),
        )
    )
    path = (await caller.actors.store.ask(load)).path
    summary = f"“{name}” now has, from run {run_id[:8]}, {what}."
    if location.project and PurePath(path).name != name:
        summary += f" Another project has that name, so this one's is “{PurePath(path).name}”."
    return BaselineApproved(
        name=name,
        summary=summary,
        approved_run=run_id,
        path=path,
        newly_accepted=tuple(replace(violation, accepted=True) for violation in new),
    )


def not_confirmed(what: str) -> Unavailable:
    return Unavailable(
        "not_confirmed", f"This would {what}; ask the user, then pass confirm: true."
    )


def _gate_in(run: Run, name: str | None, only: Aspect | None) -> Gate:
    meant = [gate for gate in run.gates if gate.spec.name == name] or run.gates
    if len({gate.spec.name for gate in meant}) == 1:  # two checks may each gate half of a page
        meant = [gate for gate in meant if only in gate.spec.aspects] or meant
    if len(meant) != 1 or run.plan.compared:
        has = ", ".join(gate.spec.name for gate in run.gates) if len(run.gates) > 1 else ""
        advice = f"name one of {has}" if has else "give the run of a gate whose page loaded"
        raise Unavailable("not_a_gate", f"That run has no one gate to approve; {advice}.")
    return meant[0]


def _location_of(caller: Caller, run: Run, gate: Gate) -> Location:
    """An operator who names no folder gets the run's own. No caller gets another one."""
    if gate.location is None:  # Evident 0.1.0 did not record it.
        return location_for(caller, parse(run.plan.url), run.plan.folder)
    folder = baselines_folder(caller)
    is_open = caller.greeting.operator and not caller.settings.baselines_dir
    if gate.location.folder != folder and not is_open:
        raise Unavailable(
            "other_project",
            f"Run {run.plan.run_id[:8]} belongs to the baselines in {gate.location.folder}, and "
            f"not to those in {folder}. To approve it there, run {_offer(caller, run, gate)}.",
        )
    return gate.location


async def _latest_gate(caller: Caller, name: str, only: Aspect | None) -> _Gated:
    """Returns the caller's own project's, and never guesses between two projects."""
    folder = baselines_folder(caller)
    own: dict[str, _Gated] = {}
    others: dict[Location | None, _Gated] = {}
    async for gated in _gates_named(caller, name, only):
        location = gated.gate.location or await _inferred_location(caller, gated)
        if not (location and location.folder == folder and _is_callers(caller, gated, location)):
            others.setdefault(location, gated)
        elif not (is_shared(caller, folder) and location.project):
            return gated
        else:
            own.setdefault(location.project.id, gated)
    waiting = [gated for gated in own.values() if gated.gate.verdict != "PASS"] or [*own.values()]
    if len(waiting) == 1:
        return waiting[0]
    offered = (waiting or [*others.values()])[:_MOST_OFFERED]
    offers = "; ".join(
        f"{_offer(caller, run, gate)} for {run.plan.folder or gate.url}" for run, gate in offered
    )
    if waiting:
        said = f"Several sites were gated as “{name}”, so name the run: {offers}."
        raise Unavailable("ambiguous_run", said)
    advice = (
        f"Run one first, or name a run from elsewhere: {offers}." if offers else "Run one first."
    )
    raise Unavailable("unknown_run", f"This project has no stored gate for “{name}”. {advice}")


async def _gates_named(caller: Caller, name: str, only: Aspect | None) -> AsyncIterator[_Gated]:
    """Yields the newest first."""
    gates = await caller.actors.store.ask(store.ListRuns(kind="gate", objective=name))
    checks = await caller.actors.store.ask(store.ListRuns(kind="check"))
    for listing in sorted([*gates, *checks], key=lambda each: each.created_at, reverse=True):
        run = await caller.daemon.runs.load_and_repair(listing.run_id)
        if named := [gate for gate in run.gates if gate.spec.name == name]:
            yield _Gated(run, next((g for g in named if only in g.spec.aspects), named[0]))


def _is_callers(caller: Caller, gated: _Gated, location: Location) -> bool:
    """Tells whether the gate was run from within the caller's directory, or on a folder in it."""
    here, site = caller.greeting.project_directory, gated.run.plan.folder
    if not (location.project and location.project.directory and here):
        return True
    paths = filter(None, (location.project.directory, site))
    return any(PurePath(path).is_relative_to(here) for path in paths)


async def _inferred_location(caller: Caller, gated: _Gated) -> Location | None:
    """A run of Evident 0.1.0 belongs to this folder if it holds the picture that is stored here."""
    run, gate = gated
    location = location_for(caller, parse(run.plan.url), run.plan.folder)
    load = store.LoadBaseline(location.folder, gate.spec.name, location.project)
    stored = (await caller.actors.store.ask(load)).picture
    files = [file for role, file in gate.pictures.items() if role != "difference"]
    return location if stored in [await _picture(caller, run, file) for file in files] else None


async def _is_only_user(caller: Caller, run: Run, name: str, shelved: store.StoredBaseline) -> bool:
    """Tells whether nothing suggests that a baseline with no recorded owner is another site's."""
    gates = await caller.actors.store.ask(store.ListRuns(kind="gate", objective=name))
    site = site_key(parse(run.plan.url), run.plan.folder)
    if any(site_key(parse(each.url), each.folder) != site for each in gates):
        return False
    return not shelved.baseline or site_key(parse(shelved.baseline.url), run.plan.folder) == site


async def _picture(caller: Caller, run: Run, file: str) -> bytes:
    return (await caller.actors.store.ask(store.LoadPictures(run.plan.run_id, (file,))))[file]


def _offer(caller: Caller, run: Run, gate: Gate) -> str:
    folder = gate.location.folder if gate.location else baselines_folder(caller)
    return f"`{approve_command(caller, gate.spec.name, run.plan.run_id, folder)}`"
