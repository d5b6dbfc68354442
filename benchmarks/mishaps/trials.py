"""One fault at a seeded moment, and all that must still hold after it."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import psutil

from benchmarks.bench import Json, model_endpoint, serving
from benchmarks.mishaps.customer import Customer, write_site
from benchmarks.mishaps.rig import Rig, comes_true, kill, members, open_rig

_NEWS_IN_A_ROUND = 11  # messages of progress, from the first run's start to the last one's report
_MOST_DELAY = 0.1
COLD_SHARE = 0.25  # of trials, which begin with a new daemon and so may strike what is starting
_EXPLANATION = {"summary": "Prices.", "observations": [], "assumptions": [], "limitations": []}


class Mishap(NamedTuple):
    how: Literal["kill", "raise"]
    victim: str
    labels: tuple[str, ...]  # with which a call may end because of it
    when_idle: bool = False


MISHAPS = {
    "kill chromium": Mishap("kill", "chromium", ("browser_died",)),
    "kill idle chromium": Mishap("kill", "chromium", (), when_idle=True),
    "kill tabs": Mishap("kill", "tab", ("page_crashed", "browser_died")),
    "kill spare pages": Mishap("kill", "tab", (), when_idle=True),
    "kill driver": Mishap("kill", "driver", ("actor_died", "browser_died")),
    "kill worker": Mishap("kill", "worker", ("actor_died",)),
    "kill renderer": Mishap("kill", "renderer", ("actor_died",)),
    "kill daemon": Mishap("kill", "daemon", ("daemon_died",)),
    **{
        f"raise in {actor}": Mishap("raise", actor, ("actor_died",))
        for actor in ("resolver", "browser", "planner", "fetcher", "store", "renderer")
    },
}


class Trial(NamedTuple):
    endings: list[str]  # of the calls that were under way: "complete", or a code
    breaches: list[str]


@dataclass
class Trials:
    rig: Rig
    customer: Customer

    def run(self, mishap: Mishap, chance: Random) -> Trial:
        earlier = set(self.customer.steps)
        if chance.random() < COLD_SHARE:
            self.rig.stop()
        results = self._under_fire(mishap, chance)
        breaches = [
            *(f"a call ended as {_told(r)}" for r in results if not _ends_as(r, *mishap.labels)),
            *(f"the next was {_told(r)}" for r in self.customer.next_commands() if not _ends_as(r)),
            *self.customer.losses(set(self.customer.steps) - earlier),
            *self._left_behind(stopping=mishap.victim == "daemon"),
        ]
        return Trial([result.get("code") or "complete" for result in results], breaches)

    def close(self) -> list[str]:
        """The breaches that show only at the end: no later fault harmed an earlier run."""
        return [*self.customer.losses(set(self.customer.steps)), *self._left_behind(stopping=True)]

    def _under_fire(self, mishap: Mishap, chance: Random) -> list[Json]:
        daemon, news = self.rig.daemon(), self.customer.news
        moment, delay = chance.randrange(_NEWS_IN_A_ROUND), chance.uniform(0, _MOST_DELAY)
        while news.acquire(blocking=False):
            pass
        with ThreadPoolExecutor() as threads:
            errands = [threads.submit(errand) for errand in self.customer.errands]
            while (moment or mishap.when_idle) and not all(errand.done() for errand in errands):
                moment -= news.acquire(timeout=0.02)
            time.sleep(delay)
            self._strike(mishap, daemon, chance)
            results = [result for errand in errands for result in errand.result()]
        if any(self.rig.fuses.iterdir()):  # the runs had no more need of that actor
            results += self.customer.next_commands()
        assert not any(self.rig.fuses.iterdir()), f"The {mishap.victim} never raised."
        return results

    def _strike(self, mishap: Mishap, daemon: psutil.Process, chance: Random) -> None:
        if mishap.how == "raise":
            return (self.rig.fuses / mishap.victim).touch()
        victims: list[psutil.Process] = []

        def find() -> bool:
            victims.extend(members(daemon, mishap.victim))
            return bool(victims)

        assert comes_true(find), f"There was no {mishap.victim} to kill."
        # Nothing says which of Chromium's processes holds which page.
        return kill(victims if mishap.victim == "tab" else [chance.choice(victims)])

    def _left_behind(self, *, stopping: bool) -> list[str]:
        if stopping:
            self.rig.stop()
        daemon = None if stopping else self.rig.daemon()
        if comes_true(lambda: not self.rig.leftovers(daemon)):
            return []
        return [f"left behind: {leftover}" for leftover in self.rig.leftovers(daemon)]


def _ends_as(result: Json, *labels: str) -> bool:
    return result["state"] == "complete" or result["code"] in labels


def _told(result: Json) -> str:
    return f"{result['code']}: {result['detail']}"


@contextmanager
def open_trials() -> Iterator[Trials]:
    with (
        TemporaryDirectory() as site,
        serving(Path(site)) as origin,
        model_endpoint(lambda _: json.dumps(_EXPLANATION)) as model_url,
        open_rig(
            model_url=model_url, model="scripted", allow_model_interpretation=True, max_runs=10**6
        ) as rig,
    ):
        write_site(Path(site))
        yield Trials(rig, Customer(rig, origin))
