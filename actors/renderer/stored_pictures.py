"""Reads a run's pictures from its folder. The renderer never writes there; only the store does."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evident.actors.store.errors import explain_errors
from evident.actors.store.paths import run_dir
from evident.actors.store.run_folder import run_folder
from evident.evidence.capture.step import Step
from evident.evidence.errors import Problem
from evident.evidence.report.gate.outcome import list_pictured_gates
from evident.evidence.run import Run


def read_pictures(home: Path, run_id: str, names: Iterable[str]) -> dict[str, bytes]:
    """Returns the pictures by name, after the same hash and symlink checks as the store makes."""
    with explain_errors(home), run_folder(run_dir(home, run_id)) as folder:
        return {name: folder.read(name) for name in names}


class PicturesOnDemand(dict[str, bytes]):
    """A run's pictures by name. Each is read when it is first asked for."""

    def __init__(self, home: Path, run_id: str) -> None:
        self._home, self._run_id = home, run_id

    def __missing__(self, name: str) -> bytes:
        self.update(read_pictures(self._home, self._run_id, [name]))
        return self[name]


def read_report_pictures(home: Path, run: Run) -> dict[str, bytes]:
    """Returns the pictures of the run's steps, competitors and gates."""
    competitor_pages = (competitor.page for competitor in run.competitors if competitor.page)
    compared = run.site_comparison.sites if run.site_comparison else ()
    names = _picture_names([*run.steps, *competitor_pages, *(s for c in compared for s in c.steps)])
    names += [name for gate in list_pictured_gates(run) for name in gate.pictures.values()]
    return read_pictures(home, run.plan.run_id, names)


def read_earlier_pictures(
    home: Path, earlier: Run, steps: Iterable[int]
) -> dict[str, bytes] | None:
    """Returns the pictures of these steps of an earlier run, or None if any cannot be read.

    A report can do without its "before" pictures, so a damaged earlier run does not fail it.
    """
    names = _picture_names(earlier.steps[number] for number in steps)
    with suppress(Problem):
        return read_pictures(home, earlier.plan.run_id, names)
    return None


def _picture_names(steps: Iterable[Step]) -> list[str]:
    return [image.path for step in steps for image in step.images]
