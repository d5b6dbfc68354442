"""Approves gates: finds the run that the user means, and stores its pages as their baselines."""

from collections.abc import AsyncIterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from evident.actors.store import messages as store
from evident.daemon.results.baselines import BaselineApproved
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.gate.baseline_location import (
    find_stored_location,
    format_approve_command,
    get_baselines_folder,
    is_shared,
    locate_baselines,
)
from evident.daemon.tools.gate.with_baseline import build_baseline
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Unavailable
from evident.evidence.gate.accepted_violations import (
    accept_violations,
    describe_newly_accepted,
    mark_accepted,
)
from evident.evidence.gate.health.records import Health
from evident.evidence.gate.records import Aspect, Audit, BaselineLocation, Gate, Violation
from evident.evidence.gate.site.records import SITE_GATE_LABEL
from evident.evidence.history.site_memory import site_key
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip, count

_MOST_OFFERED = 4


class _RunGate(NamedTuple):
    run: Run
    gate: Gate


class _Approval(NamedTuple):
    """What approving one gate stores."""

    name: str
    gate: Gate
    location: BaselineLocation
    stored: store.StoredBaseline
    has_picture: bool
    audit: Audit | None
    health: Health | None

    @property
    def new_violations(self) -> list[Violation]:
        return mark_accepted(self.audit, self.stored.accepted).blocking if self.audit else []

    def describe(self) -> str:
        parts = ["its picture"] if self.has_picture else []
        if self.audit:
            new, accepted = self.new_violations, accept_violations(self.audit).violations
            including = f", including {describe_newly_accepted(new)}" if new else ""
            parts.append(f"its {count(len(accepted), 'accepted violation')}{including}")
        if self.health and (self.health.problems or not parts):
            parts.append(
                f"its links and {count(len(self.health.as_baseline.known), 'known problem')}"
            )
        return " and ".join(parts)


async def approve(
    caller: Caller, name: str | None, run_id: str | None, only: Aspect | None, *, confirm: bool
) -> BaselineApproved:
    """Stores gates' pictures as baselines and accepts what they found, or does `only` one of those.

    Without a `run_id`, it takes the latest gate of that name. Without a `name`, it takes each gate
    of the run that needs approval. Without `confirm`, it raises an error that says what it would
    do.
    """
    if run_id is not None:
        run = await load_finished_run(caller, run_id)
        gates = _select_gates(run, name, only)
    elif name is not None:
        run, gate = await _find_latest_gate(caller, name, only)
        gates = [gate]
    else:
        raise Unavailable("bad_arguments", "Give the `run_id` of a gate, or a baseline's `name`.")
    run_id = run.plan.run_id
    # The run records its baseline's name, owner and folder as they were before the move.
    if run.plan.moved_from:
        raise Unavailable(
            "nothing_to_approve",
            f"Run {run_id[:8]} was made before the site moved to {run.plan.folder}; gate the site "
            "there, and approve that run.",
        )
    approvals = [await _prepare(caller, run, gate, name or gate.spec.name, only) for gate in gates]
    update = _describe_update(approvals, run_id)
    if not confirm:
        raise make_unconfirmed_error(f"update {update}")
    paths = [await _store(caller, run, approval) for approval in approvals]
    (first, *others), summary = approvals, f"Updated {update}."
    if not others and first.location.project and PurePath(paths[0]).name != first.name:
        summary += f" Another project has that name, so this one's is “{PurePath(paths[0]).name}”."
    return BaselineApproved(
        name=first.name,
        names=tuple(dict.fromkeys(approval.name for approval in approvals)),
        summary=summary,
        approved_run=run_id,
        path=first.location.folder if others else paths[0],
        newly_accepted=tuple(
            replace(v, accepted=True) for a in approvals for v in a.new_violations
        ),
        accepted_problems=tuple(p for a in approvals if a.health for p in a.health.blocking),
    )


def make_unconfirmed_error(action: str) -> Unavailable:
    """Returns the error for an action that the user has not confirmed."""
    return Unavailable(
        "not_confirmed", f"This would {action}; ask the user, then pass confirm: true."
    )


async def _prepare(
    caller: Caller, run: Run, gate: Gate, name: str, only: Aspect | None
) -> _Approval:
    location = _resolve_location(caller, run, gate)
    has_picture = only in (None, "visual") and "actual" in gate.pictures
    audit = gate.audit if only in (None, "a11y") else None
    health = gate.health if only in (None, "health") else None
    if gate.view and not gate.approve_command and not gate.degraded:
        raise Unavailable("nothing_to_approve", f"{gate.view.page} needs no approval in that run.")
    if not (has_picture or audit or health):
        raise Unavailable(
            "nothing_to_approve", f"That gate made no {only} check; run one that does."
        )
    if gate.degraded:
        raise Unavailable(
            "capture_degraded",
            f"That capture may lack content ({gate.degraded[0]}), so it cannot be a baseline.",
        )
    stored = await caller.actors.store.ask(
        store.LoadBaseline(location.folder, name, location.project)
    )
    return _Approval(name, gate, location, replace(stored, picture=b""), has_picture, audit, health)


def _describe_update(approvals: Sequence[_Approval], run_id: str) -> str:
    if len(approvals) == 1:
        return f"“{approvals[0].name}” from run {run_id[:8]} with {approvals[0].describe()}"
    violations = sum(len(each.new_violations) for each in approvals)
    problems = sum(len(each.health.blocking) for each in approvals if each.health)
    return (
        f"{count(len({each.name for each in approvals}), 'baseline')} from run {run_id[:8]}, with "
        f"{count(violations, 'new violation')} and {count(problems, 'new problem')} accepted"
    )


async def _store(caller: Caller, run: Run, approval: _Approval) -> str:
    """Returns the baseline's path."""
    name, gate, location, stored, has_picture, audit, health = approval
    picture = await _load_picture(caller, run, gate.pictures["actual"]) if has_picture else b""
    await caller.actors.store.ask(
        store.SaveBaseline(
            location.folder,
            name,
            build_baseline(name, gate.url, gate.capture, picture) if has_picture else None,
            picture,
            accept_violations(audit) if audit else None,
            health=health.as_baseline if health else None,
            replaces=True,
            project=location.project,
            adopts=bool(location.project) and await _is_only_user(caller, run, name, stored),
        )
    )
    return (
        await caller.actors.store.ask(store.LoadBaseline(location.folder, name, location.project))
    ).path


def _select_gates(run: Run, name: str | None, only: Aspect | None) -> list[Gate]:
    if run.plan.against:
        raise Unavailable(
            "nothing_to_approve",
            "That run was compared with a base, and has no baselines; merge the change instead.",
        )
    candidates = [gate for gate in run.gates if gate.spec.name == name] or list(run.gates)
    if len({gate.spec.name for gate in candidates}) == 1:  # Two checks may each gate one aspect.
        candidates = [gate for gate in candidates if only in gate.spec.aspects] or candidates
    if len(candidates) == 1 and not run.plan.compared:
        return candidates
    if not candidates or run.plan.compared:
        raise Unavailable(
            "not_a_gate",
            "That run does not have exactly one gate; give the run of a gate whose page loaded.",
        )
    if name:
        names = clip(", ".join(gate.spec.name for gate in run.gates), 400)
        raise Unavailable(
            "not_a_gate", f"That run does not have exactly one gate; name one of {names}."
        )
    pending = [g for g in candidates if g.approve_command and only in (None, *g.spec.aspects)]
    if not pending:
        raise Unavailable("nothing_to_approve", "No gate of that run needs approval.")
    return pending


def _resolve_location(caller: Caller, run: Run, gate: Gate) -> BaselineLocation:
    """Returns the run's own baseline location, if the caller may write there.

    An operator who names no folder may write to any. Other callers are limited to their own.
    """
    if not (location := find_stored_location(caller, gate)):  # Evident 0.1.0 did not record it.
        return locate_baselines(caller, parse(run.plan.url), run.plan.folder)
    folder = get_baselines_folder(caller)
    may_use_any_folder = caller.greeting.operator and not caller.settings.baselines_dir
    if location.folder != folder and not may_use_any_folder:
        command = _quote_approve_command(caller, run, gate)
        raise Unavailable(
            "other_project",
            f"Run {run.plan.run_id[:8]} belongs to the baselines in {location.folder}, and "
            f"not to those in {folder}. To approve it there, run {command}.",
        )
    return location


async def _find_latest_gate(caller: Caller, name: str, only: Aspect | None) -> _RunGate:
    """Returns the latest gate of the caller's own project. It never guesses between two."""
    folder = get_baselines_folder(caller)
    own: dict[str, _RunGate] = {}
    others: dict[BaselineLocation | None, _RunGate] = {}
    async for run_gate in _list_gates_named(caller, name, only):
        location = find_stored_location(caller, run_gate.gate)
        location = location or await _infer_location(caller, run_gate)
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
    sites = await caller.actors.store.ask(store.ListRuns(kind="gate", objective=SITE_GATE_LABEL))
    checks = await caller.actors.store.ask(store.ListRuns(kind="check"))
    for listing in sorted(
        [*gates, *sites, *checks], key=lambda each: each.created_at, reverse=True
    ):
        run = await caller.daemon.runs.load_and_repair(listing.run_id)
        if named := [gate for gate in run.gates if gate.spec.name == name and not run.plan.against]:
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
    site = run.plan.site_key
    if any(site_key(parse(each.url), each.folder) != site for each in gates):
        return False
    return not stored.baseline or site_key(parse(stored.baseline.url), run.plan.folder) == site


async def _load_picture(caller: Caller, run: Run, file: str) -> bytes:
    return (await caller.actors.store.ask(store.LoadPictures(run.plan.run_id, (file,))))[file]


def _quote_approve_command(caller: Caller, run: Run, gate: Gate) -> str:
    location = find_stored_location(caller, gate)
    folder = location.folder if location else get_baselines_folder(caller)
    return f"`{format_approve_command(caller, gate.spec.name, run.plan.run_id, folder)}`"
