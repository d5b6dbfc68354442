"""Injects a fault while a daemon scans or browses, and saves a fact and a test."""

import itertools
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.support.faults.daemon_control import Json
from tests.support.faults.kinds import InjectedFault
from tests.support.faults.processes import find_processes, kill_one_of
from tests.support.faults.run_log import RunLog, Trial, describe_failures
from tests.support.web import Site

PAGES = ("index", "pricing", "about", "contact")
# The number of progress messages between a run's start and its report.
_MESSAGES_IN_A_RUN = 4
_TWO_RUNS_SHARE = 0.2  # This share of trials scans and browses at once.
_MOST_DELAY = 0.1
_FACTS = 100  # A site's memory is bounded, so later facts revise earlier ones.


_LINKS = " ".join(f"<a href='/{name}.html'>{name}</a>" for name in PAGES)
_SITE = {
    f"/{name}.html": f"<!doctype html><title>{name}</title><h1>{name}</h1><p>Pro is $29 / month.</p>"
    f"<p>Lorem ipsum dolor sit amet.</p><nav>{_LINKS}</nav>"
    for name in PAGES
}
_SITE["/"] = _SITE["/index.html"]


class Workload:
    def __init__(self, runs: RunLog, site: Site) -> None:
        site.routes.update(_SITE)
        self._runs, self._control, self._origin = runs, runs.control, site.origin
        self._numbers = itertools.count()
        self._facts: set[str] = set()
        self._tests: set[str] = set()
        self._baseline = runs.scan(site.origin, objective="What does Pro cost?")["run_id"]

    def run_trial(self, fault: InjectedFault, random: Random) -> Trial:
        if fault.when_idle:
            return self._kill_when_idle(fault.victim, random)
        landing, results = self._inject_during_jobs(fault, random)
        return Trial(landing, results, list(self.find_losses()))

    def check_next_run(self) -> list[str]:
        return describe_failures("the next call", self._scan())

    def find_losses(self) -> Iterator[str]:
        """Describes each fact or test that was reported as saved, and is not stored."""
        known = self._control.call("evident_memory", action="recall", url=self._origin)
        facts = {item["value"] for item in (*known["items"], *known["revisions"])}
        tests = {test["test_id"] for test in known["tests"]}
        yield from (f"“{fact}” was forgotten" for fact in self._facts - facts)
        yield from (f"test {test} was lost" for test in self._tests - tests)

    def _kill_when_idle(self, victim: str, random: Random) -> Trial:
        daemon = self._control.daemon()
        results = [] if find_processes(daemon, victim) else self._scan()
        was_killed = kill_one_of(daemon, victim, random)
        return Trial("when idle" * was_killed, results, [])

    def _inject_during_jobs(self, fault: InjectedFault, random: Random) -> tuple[str, list[Json]]:
        daemon, progress = self._control.daemon(), self._runs.progress
        runs = random.sample([self._scan, self._browse], 1 + (random.random() < _TWO_RUNS_SHARE))
        moment = random.randrange(_MESSAGES_IN_A_RUN * len(runs))
        while progress.acquire(blocking=False):
            pass
        with ThreadPoolExecutor() as threads:
            jobs = list(map(threads.submit, (*runs, self._save_fact_and_test)))
            while moment and not all(job.done() for job in jobs):
                moment -= progress.acquire(timeout=0.02)
            time.sleep(random.uniform(0, _MOST_DELAY))
            landing = "when idle" if all(job.done() for job in jobs) else "during runs"
            if fault.aims:
                self._control.set_aim(fault.draw_aim(random))
            elif not kill_one_of(daemon, fault.victim, random):
                landing = ""
            results = [result for job in jobs for result in job.result()]
        if self._control.is_aiming:  # The jobs did not use that actor again, and a scan uses all.
            results += self._scan()
        return self._control.collect_landing() if fault.aims else landing, results

    def _scan(self) -> list[Json]:
        scan = self._runs.scan(self._origin, objective="What does Pro cost?")
        return [scan, *self._explain(scan)]

    def _browse(self) -> list[Json]:
        """Opens one page after another, so that the browser uses two tabs."""
        steps = [{"action": "open", "url": f"{self._origin}/{name}.html"} for name in PAGES[:2]]
        plan = {"mode": "browser", "objective": "Look", "steps": steps}
        browsed = self._runs.call("evident_browse", plan=plan)
        return [browsed, *self._explain(browsed)]

    def _explain(self, run: Json) -> list[Json]:
        if run["state"] != "complete":
            return []
        return [self._runs.call("evident_explain", run_id=run["run_id"], consent=True)]

    def _save_fact_and_test(self) -> list[Json]:
        number = next(self._numbers)
        price = f"Pro is ${number} / year."
        fact = {"kind": "fact", "key": f"price {number % _FACTS}", "value": price}
        remembered = self._runs.call(
            "evident_memory", action="remember", url=self._origin, confirm=True, **fact
        )
        if remembered["state"] == "complete":
            self._facts.add(price)
        criteria = [{"step": 0, "element": 2, "expected_text": price}]
        saved = self._runs.call(
            "evident_save_test", run_id=self._baseline, finding=0, criteria=criteria, confirm=True
        )
        if saved["state"] == "complete":
            self._tests.add(saved["test_id"])
        return [remembered, saved]
