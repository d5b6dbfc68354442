"""Injects one fault at a seeded moment, and checks what must still be true afterwards."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

import psutil

from tests.support.faults.daemon_control import (
    DaemonControl,
    Json,
    find_processes,
    kill,
    open_daemon,
    wait_until,
)
from tests.support.faults.workload import SITE, Workload
from tests.support.model import PATH, says
from tests.support.web import Site

# The number of progress messages between the first run's start and the last run's report.
_MESSAGES_IN_A_ROUND = 9
_MOST_DELAY = 0.1
# This share of trials begins with a new daemon, so that a fault may hit a process as it starts.
COLD_SHARE = 0.25
_EXPLANATION = {"summary": "Prices.", "observations": [], "assumptions": [], "limitations": []}


class InjectedFault(NamedTuple):
    how: Literal["kill", "raise"]
    target: str
    codes: tuple[str, ...]  # The error codes with which the fault may end a call.
    when_idle: bool = False


FAULTS = {
    "kill chromium": InjectedFault("kill", "chromium", ("browser_died",)),
    "kill idle chromium": InjectedFault("kill", "chromium", (), when_idle=True),
    "kill tabs": InjectedFault("kill", "tab", ("page_crashed", "browser_died")),
    "kill spare pages": InjectedFault("kill", "tab", (), when_idle=True),
    "kill driver": InjectedFault("kill", "driver", ("actor_died", "browser_died")),
    "kill worker": InjectedFault("kill", "worker", ("actor_died",)),
    "kill renderer": InjectedFault("kill", "renderer", ("actor_died",)),
    **{
        f"raise in {actor}": InjectedFault("raise", actor, ("actor_died",))
        for actor in ("resolver", "browser", "planner", "fetcher", "store", "renderer")
    },
    # This is last because it ends with the daemon stopped, so a later trial would start another.
    "kill daemon": InjectedFault("kill", "daemon", ("daemon_died",)),
}


class Trial(NamedTuple):
    endings: list[str]  # How each call in progress ended: "complete", or an error code.
    problems: list[str]


@dataclass
class Trials:
    control: DaemonControl
    workload: Workload

    def run(self, fault: InjectedFault, random: Random) -> Trial:
        earlier = set(self.workload.steps)
        if random.random() < COLD_SHARE:
            self.control.stop()
        results = self._inject_during_jobs(fault, random)
        problems = [
            *(f"a call ended as {_describe(r)}" for r in results if not _ends_as(r, *fault.codes)),
            *(
                f"the next was {_describe(r)}"
                for r in self.workload.scan_and_explain()
                if not _ends_as(r)
            ),
            *self.workload.find_losses(set(self.workload.steps) - earlier),
            *self._describe_leftovers(stopping=fault.target == "daemon"),
        ]
        return Trial([result.get("code") or "complete" for result in results], problems)

    def close(self) -> list[str]:
        """Stops the daemon and returns any problems, such as a later fault harming an earlier run."""
        return [
            *self.workload.find_losses(set(self.workload.steps)),
            *self._describe_leftovers(stopping=True),
        ]

    def _inject_during_jobs(self, fault: InjectedFault, random: Random) -> list[Json]:
        daemon, progress = self.control.daemon(), self.workload.progress
        moment, delay = random.randrange(_MESSAGES_IN_A_ROUND), random.uniform(0, _MOST_DELAY)
        while progress.acquire(blocking=False):
            pass
        with ThreadPoolExecutor() as threads:
            jobs = [threads.submit(job) for job in self.workload.jobs]
            while (moment or fault.when_idle) and not all(job.done() for job in jobs):
                moment -= progress.acquire(timeout=0.02)
            time.sleep(delay)
            self._inject(fault, daemon, random)
            results = [result for job in jobs for result in job.result()]
        if any(self.control.triggers.iterdir()):  # The runs did not use that actor again.
            results += self.workload.scan_and_explain()
        assert not any(self.control.triggers.iterdir()), f"The {fault.target} never raised."
        return results

    def _inject(self, fault: InjectedFault, daemon: psutil.Process, random: Random) -> None:
        if fault.how == "raise":
            return (self.control.triggers / fault.target).touch()
        targets: list[psutil.Process] = []

        def find() -> bool:
            targets.extend(find_processes(daemon, fault.target))
            return bool(targets)

        assert wait_until(find), f"There was no {fault.target} to kill."
        # Nothing says which of Chromium's processes holds which page.
        return kill(targets if fault.target == "tab" else [random.choice(targets)])

    def _describe_leftovers(self, *, stopping: bool) -> list[str]:
        if stopping:
            self.control.stop()
        daemon = None if stopping else self.control.daemon()
        if wait_until(lambda: not self.control.find_leftovers(daemon)):
            return []
        return [f"left behind: {leftover}" for leftover in self.control.find_leftovers(daemon)]


def _ends_as(result: Json, *codes: str) -> bool:
    return result["state"] == "complete" or result["code"] in codes


def _describe(result: Json) -> str:
    return f"{result['code']}: {result['detail']}"


@contextmanager
def open_trials() -> Iterator[Trials]:
    with (
        closing(Site(SITE)) as site,
        closing(Site({PATH: says(json.dumps(_EXPLANATION))})) as model,
        open_daemon(
            model_url=model.url("/v1"),
            model="scripted",
            allow_model_interpretation=True,
            max_runs=10**6,
        ) as control,
    ):
        yield Trials(control, Workload(control, site.origin))
