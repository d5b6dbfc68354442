"""Injects one fault at a seeded moment, and checks what must still be true afterwards."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from random import Random
from typing import Protocol

from tests.support.faults.daemon_control import DaemonControl, open_daemon
from tests.support.faults.kinds import InjectedFault, Subject
from tests.support.faults.monitor_trials import MonitorTrials
from tests.support.faults.processes import wait_until
from tests.support.faults.register_trials import RegisterTrials
from tests.support.faults.run_log import RunLog, Trial, describe_failures
from tests.support.faults.snapshot_trials import SnapshotTrials
from tests.support.faults.workload import Workload
from tests.support.model import PATH, says
from tests.support.web import Site

_EXPLANATION = {"summary": "Prices.", "observations": [], "assumptions": [], "limitations": []}


class _SubjectTrials(Protocol):
    def run_trial(self, fault: InjectedFault, random: Random) -> Trial: ...

    def check_next_run(self) -> list[str]: ...

    def find_losses(self) -> Iterator[str]: ...


_SUBJECTS: dict[Subject, Callable[[RunLog, Site], _SubjectTrials]] = {
    "runs": Workload,
    "snapshot": SnapshotTrials,
    "register": RegisterTrials,
    "monitor": MonitorTrials,
}


class Trials:
    """Each subject has a site of its own, which is scanned before its first trial."""

    def __init__(self, control: DaemonControl, sites: ExitStack) -> None:
        self.control, self.runs = control, RunLog(control)
        self._sites = sites
        self._subjects: dict[Subject, _SubjectTrials] = {}

    def run(
        self,
        fault: InjectedFault,
        random: Random,
        *,
        is_cold: bool = False,
        checks_next: bool = True,
    ) -> Trial:
        """A cold trial begins with a new daemon, so its fault may hit a process as it starts.

        Without `checks_next`, one later call of `check_next_runs` can serve several trials.
        """
        if fault.subject not in self._subjects:
            site = self._sites.enter_context(closing(Site({})))
            self._subjects[fault.subject] = _SUBJECTS[fault.subject](self.runs, site)
        earlier = set(self.runs.steps)
        problems = self._describe_leftovers(stopping=True) if is_cold else []
        trial = self._subjects[fault.subject].run_trial(fault, random)
        problems += [
            *["the fault never landed"] * (not trial.landing),
            *describe_failures("a call", trial.results, *fault.codes),
            *trial.problems,
            *(self._subjects[fault.subject].check_next_run() if checks_next else ()),
            *self.runs.find_losses(set(self.runs.steps) - earlier),
            *self._describe_leftovers(stopping=False),
        ]
        return trial._replace(problems=problems)

    def check_next_runs(self) -> list[str]:
        return [each for subject in self._subjects.values() for each in subject.check_next_run()]

    def find_losses(self) -> list[str]:
        """Checks everything again, since a later fault could harm what an earlier trial stored."""
        return [
            *(loss for subject in self._subjects.values() for loss in subject.find_losses()),
            *self.runs.find_losses(set(self.runs.steps)),
        ]

    def close(self) -> list[str]:
        """Stops the daemon, and returns what has been lost or left behind."""
        return [*self.find_losses(), *self._describe_leftovers(stopping=True)]

    def _describe_leftovers(self, *, stopping: bool) -> list[str]:
        if stopping:
            self.control.stop()
        daemon = None if stopping else self.control.daemon()
        if wait_until(lambda: not self.control.find_leftovers(daemon)):
            return []
        return [f"left behind: {leftover}" for leftover in self.control.find_leftovers(daemon)]


@contextmanager
def open_trials() -> Iterator[Trials]:
    with (
        ExitStack() as sites,
        closing(Site({PATH: says(json.dumps(_EXPLANATION))})) as model,
        open_daemon(
            model_url=model.url("/v1"),
            model="scripted",
            allow_model_interpretation=True,
            max_runs=10**6,
        ) as control,
    ):
        yield Trials(control, sites)
