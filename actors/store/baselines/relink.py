"""Renames the baselines of a folder that has moved.

A baseline that nobody named has a name made from its site's folder. If it kept that name, the
next gate would store a new baseline and compare nothing.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evident.actors.store import messages as m
from evident.actors.store import run_files
from evident.actors.store.baselines import files as baselines
from evident.actors.store.baselines.projects import transfer_baselines
from evident.actors.store.paths import BASELINES, run_dir
from evident.actors.store.run_folder import run_folder
from evident.actors.store.run_index import RunIndex
from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Problem
from evident.evidence.gate.baseline_names import make_default_name
from evident.sandbox.grant import FOLDER_ORIGIN


class _NameParts(NamedTuple):
    """The parts of a baseline's default name, apart from its site."""

    url: str
    viewport: Viewport | None
    details: tuple[str, ...]

    def make_name(self, site: str) -> str:
        return make_default_name(parse(self.url), site, self.viewport or Viewport(), *self.details)


def rename_baselines(index: RunIndex, old: str, new: str) -> tuple[int, tuple[str, ...]]:
    """Returns how many baselines were renamed, and a note on each whose new name is taken."""
    root, renamed, notes = index.path.parent / BASELINES, 0, []
    for parts in dict.fromkeys([*_read_from_baselines(root), *_read_from_runs(index, old)]):
        source, destination = root / parts.make_name(old), root / parts.make_name(new)
        if source.is_dir() and destination.exists():
            notes.append(
                f"The gate compares with “{destination.name}”, which was stored after the move. "
                f"The earlier baseline is still there as “{source.name}”."
            )
        elif source.is_dir():
            source.rename(destination)
            renamed += 1
    transfer_baselines(root, old, new)
    return renamed, tuple(notes)


def _read_from_baselines(root: Path) -> Iterator[_NameParts]:
    for folder in root.glob("*/"):
        with suppress(Problem):  # It is a symlink.
            stored = baselines.serve(m.LoadBaseline(str(root), folder.name))
            assert isinstance(stored, m.StoredBaseline)
            if stored.baseline and stored.baseline.url.startswith(f"{FOLDER_ORIGIN}/"):
                conditions = stored.baseline.capture.conditions
                details = (conditions.selector, *conditions.preferences)
                yield _NameParts(stored.baseline.url, conditions.viewport, details)


def _read_from_runs(index: RunIndex, folder: str) -> Iterator[_NameParts]:
    """Reads the parts of names from the folder's runs, which record more than baselines do.

    A baseline does not record which controls were opened, and may have no picture at all.
    """
    gates = {run.objective: run for run in index.listings(m.ListRuns(folder=folder, kind="gate"))}
    for listing in (*gates.values(), *index.listings(m.ListRuns(folder=folder, kind="check"))):
        with suppress(Problem), run_folder(run_dir(index.path.parent, listing.run_id)) as files:
            run = run_files.load(files)
            viewport, preferences = run.plan.setup.viewport, run.plan.setup.preferences
            for check in run.file_checks:
                setup = run.plan.setup.for_check(check)
                details = (check.selector, *check.open, *setup.preferences)
                yield _NameParts(check.page, setup.viewport, details)
            for gate in run.gates:
                yield _NameParts(run.plan.url, viewport, (gate.spec.selector, *preferences))
                if gate.view:
                    details = (gate.spec.selector, *gate.capture.conditions.preferences)
                    yield _NameParts(gate.url, gate.view.viewport, details)
