"""Approves a gate: finds the run that the user means, and stores it as that run's baseline."""

from collections.abc import AsyncIterator
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from evident.actors.store import messages as store
from evident.daemon.results.baselines import BaselineApproved
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.gate.baseline_location import (
    format_approve_command,
    get_baselines_folder,
    is_shared,
    locate_baselines,
)
from evident.daemon.tools.gate.runner import build_baseline
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.evidence.gate.accepted_violations import (
    accept_violations,
    describe_newly_accepted,
    mark_accepted,
)
from evident.evidence.gate.records import Aspect, BaselineLocation, Gate
from evident.evidence.history.site_memory import site_key
from evident.evidence.run import Run
from evident.evidence.text.normalize import count

_MOST_OFFERED = 4


class _RunGate(NamedTuple):
    run: Run
    gate: Gate


async def approve(
    caller: Caller, name: str | None, run_id: str | None, only: Aspect | None, *, confirm: bool
) -> BaselineApproved:
    """Stores a gate's picture as the baseline and accepts its violations, or does `only` one.

    Without a `run_id`, it takes the latest gate of that name. Without `confirm`, it raises an error
    that says what it would do.
    """
    if run_id is not None:
        run = await load_finished_run(caller, run_id)
        gate = _select_gate(run, name, only)
    elif name is not None:
        run, gate = await _find_latest_gate(caller, name, only)
    else:
        raise Unavailable("bad_arguments", "Give the `run_id` of a gate, or a baseline's `name`.")
    name, run_id = name or gate.spec.name, run.plan.run_id
    # The run records its baseline's name, owner and folder as they were before the move.
    if run.plan.moved_from:
        raise Unavailable(
            "nothing_to_approve",
            f"Run {run_id[:8]} was made before the site moved to {run.plan.folder}; gate the site "
            "there, and approve that run.",
        )
    location = _resolve_location(caller, run, gate)
    has_picture = only != "a11y" and "actual" in gate.pictures
    audit = None if only == "visual" else gate.audit
    if not (has_picture or audit):
        raise Unavailable(
            "nothing_to_approve", f"That gate made no {only} check; run one that does."
        )
    if gate.degraded:
        raise Unavailable(
            "capture_degraded",
            f"That capture may lack content ({gate.degraded[0]}), so it cannot be a baseline.",
        )
    load = store.LoadBaseline(location.folder, name, location.project)
    stored = await caller.actors.store.ask(load)
    parts = ["its picture"] if has_picture else []
    accepted = accept_violations(audit) if audit else None
    marked = mark_accepted(audit, stored.accepted).violations if audit else ()
    new = tuple(violation for violation in marked if violation.is_blocking)
    if accepted:
        including = f", including {describe_newly_accepted(new)}" if new else ""
        parts.append(f"its {count(len(accepted.violations), 'accepted violation')}{including}")
    contents = " and ".join(parts)
    if not confirm:
        raise make_unconfirmed_error(f"update “{name}” from run {run_id[:8]} with {contents}")
    picture = await _load_picture(caller, run, gate.pictures["actual"]) if has_picture else b""
    await caller.actors.store.ask(
        store.SaveBaseline(
            location.folder,
            name,
            build_baseline(name, gate.url, gate.capture, picture) if has_picture else None,
            picture,
            accepted,
            replaces=True,
            project=location.project,
            adopts=bool(location.project) and await _is_only_user(caller, run, name, stored),
        )
    )
    path = (await caller.actors.store.ask(load)).path
    summary = f"Updated “{name}” from run {run_id[:8]} with {contents}."
    if location.project and PurePath(path).name != name:
        summary += f" Another project has that name, so this one's is “{PurePath(path).name}”."
    return BaselineApproved(
        name=name,
        summary=summary,
        approved_run=run_id,
        path=path,
        newly_accepted=tuple(replace(violation, accepted=True) for violation in new),
    )


def make_unconfirmed_error(action: str) -> Unavailable:
    """Returns the error for an action that the user has not confirmed."""
    return Unavailable(
        "not_confirmed", f"This would {action}; ask the user, then pass confirm: true."
    )


def _select_gate(run: Run, name: str | None, only: Aspect | None) -> Gate:
    candidates = [gate for gate in run.gates if gate.spec.name == name] or run.gates
    if len({gate.spec.name for gate in candidates}) == 1:  # Two checks may each gate one aspect.
        candidates = [gate for gate in candidates if only in gate.spec.aspects] or candidates
    if len(candidates) != 1 or run.plan.compared:
        names = ", ".join(gate.spec.name for gate in run.gates) if len(run.gates) > 1 else ""
        advice = f"name one of {names}" if names else "give the run of a gate whose page loaded"
        raise Unavailable("not_a_gate", f"That run does not have exactly one gate; {advice}.")
    return candidates[0]


def _resolve_location(caller: Caller, run: Run, gate: Gate) -> BaselineLocation:
    """Returns the run's own baseline location, if the caller may write there.

    An operator who names no folder may write to any. Other callers are limited to their own.
    """
    if gate.location is None:  # Evident 0.1.0 did not record it.
        return locate_baselines(caller, parse(run.plan.url), run.plan.folder)
    folder = get_baselines_folder(caller)
    may_use_any_folder = caller.greeting.operator and not caller.settings.baselines_dir
    if gate.location.folder != folder and not may_use_any_folder:
        command = _quote_approve_command(caller, run, gate)
        raise Unavailable(
            "other_project",
            f"Run {run.plan.run_id[:8]} belongs to the baselines in {gate.location.folder}, and "
            f"not to those in {folder}. To approve it there, run {command}.",
        )
    return gate.location


async def _find_latest_gate(caller: Caller, name: str, only: Aspect | None) -> _RunGate:
    """Returns the latest gate of the caller's own project. It never guesses between two."""
    folder = get_baselines_folder(caller)
    own: dict[str, _RunGate] = {}
    others: dict[BaselineLocation | None, _RunGate] = {}
    async for run_gate in _list_gates_named(caller, name, only):
        location = run_gate.gate.location or await _infer_location(caller, run_gate)
        if not (location and location.folder == folder and _is_own(caller, run_gate, location)):
            others.setdefault(location, run_gate)
        elif not (is_shared(caller, folder) and location.project):
            return run_gate
        else:
            own.setdefault(location.project.id, run_gate)
    pending = [each for each in own.values() if each.gate.verdict != "PASS"] or [*own.values()]
    if len(pending) == 1:
        return pending[0]
    offered = (pending or [*others.values()])[:_MOST_OFFERED]
    offers = "; ".join(
        f"{_quote_approve_command(caller, run, gate)} for {run.plan.folder or gate.url}"
        for run, gate in offered
    )
    if pending:
        message = f"Several sites were gated as “{name}”, so name the run: {offers}."
        raise Unavailable("ambiguous_run", message)
    advice = (
        f"Run one first, or name a run from elsewhere: {offers}." if offers else "Run one first."
    )
    raise Unavailable("unknown_run", f"This project has no stored gate for “{name}”. {advice}")


async def _list_gates_named(
    caller: Caller, name: str, only: Aspect | None
) -> AsyncIterator[_RunGate]:
    """Yields the gates of this name, the newest first."""
    gates = await caller.actors.store.ask(store.ListRuns(kind="gate", objective=name))
    checks = await caller.actors.store.ask(store.ListRuns(kind="check"))
    for listing in sorted([*gates, *checks], key=lambda each: each.created_at, reverse=True):
        run = await caller.daemon.runs.load_and_repair(listing.run_id)
        if named := [gate for gate in run.gates if gate.spec.name == name]:
            yield _RunGate(run, next((g for g in named if only in g.spec.aspects), named[0]))


def _is_own(caller: Caller, run_gate: _RunGate, location: BaselineLocation) -> bool:
    """Tells whether the gate was run from within the caller's directory, or on a folder in it."""
    directory, site = caller.greeting.project_directory, run_gate.run.plan.folder
    if not (location.project and location.project.directory and directory):
        return True
    paths = filter(None, (location.project.directory, site))
    return any(PurePath(path).is_relative_to(directory) for path in paths)


async def _infer_location(caller: Caller, run_gate: _RunGate) -> BaselineLocation | None:
    """Finds the location for a run of Evident 0.1.0, which recorded none.

    The run belongs to the caller's folder if one of its pictures is the baseline stored there.
    """
    run, gate = run_gate
    location = locate_baselines(caller, parse(run.plan.url), run.plan.folder)
    load = store.LoadBaseline(location.folder, gate.spec.name, location.project)
    stored = (await caller.actors.store.ask(load)).picture
    files = [file for role, file in gate.pictures.items() if role != "difference"]
    pictures = [await _load_picture(caller, run, file) for file in files]
    return location if stored in pictures else None


async def _is_only_user(caller: Caller, run: Run, name: str, stored: store.StoredBaseline) -> bool:
    """Tells whether nothing suggests that a baseline with no recorded owner is another site's."""
    gates = await caller.actors.store.ask(store.ListRuns(kind="gate", objective=name))
    site = site_key(parse(run.plan.url), run.plan.folder)
    if any(site_key(parse(each.url), each.folder) != site for each in gates):
        return False
    return not stored.baseline or site_key(parse(stored.baseline.url), run.plan.folder) == site


async def _load_picture(caller: Caller, run: Run, file: str) -> bytes:
    return (await caller.actors.store.ask(store.LoadPictures(run.plan.run_id, (file,))))[file]


def _quote_approve_command(caller: Caller, run: Run, gate: Gate) -> str:
    folder = gate.location.folder if gate.location else get_baselines_folder(caller)
    return f"`{format_approve_command(caller, gate.spec.name, run.plan.run_id, folder)}`"
