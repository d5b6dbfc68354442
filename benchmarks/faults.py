"""Injects faults at seeded moments of real runs, and checks that nothing is lost or left behind."""

import argparse
import itertools
import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import NamedTuple

from tests.support.faults.kinds import FAULTS
from tests.support.faults.run_log import Trial
from tests.support.faults.trials import open_trials

# Trials share a data folder in batches, so that they do not get slower as runs pile up.
_MOST_IN_A_BATCH = 125
_COLD_SHARE = 0.04  # This share of trials begins with a new daemon.


class _Batch(NamedTuple):
    trials: list[tuple[str, Trial]]
    late_problems: list[str]
    steps: dict[str, int]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="daemons to run side by side")
    parser.add_argument("--only", choices=FAULTS, nargs="+", default=list(FAULTS))
    options = parser.parse_args()
    planned = list(zip(range(options.times), itertools.cycle(options.only)))
    rounds = math.ceil(options.times / options.jobs / _MOST_IN_A_BATCH)
    size = math.ceil(options.times / options.jobs / rounds)
    began = time.monotonic()
    with ThreadPoolExecutor(options.jobs) as threads:
        # Python is started hundreds of times.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        parts = (planned[start : start + size] for start in range(0, len(planned), size))
        batches = list(threads.map(partial(_run_batch, options.seed), parts))
    _print_results(batches, time.monotonic() - began)
    has_failed = any(b.late_problems or any(t.problems for _, t in b.trials) for b in batches)
    raise SystemExit(has_failed)


def _run_batch(seed: int, planned: Sequence[tuple[int, str]]) -> _Batch:
    """A trial's fault depends only on the seed and its number, however many jobs there are."""
    done = []
    with open_trials() as trials:
        for number, name in planned:
            random = Random(f"{seed} {number}")
            try:
                trial = trials.run(FAULTS[name], random, is_cold=random.random() < _COLD_SHARE)
            except Exception as error:  # The other trials' results are still wanted.
                trial = Trial("", [], [f"the trial could not be finished: {error!r}"])
            done.append((name, trial))
            for problem in trial.problems:
                print(f"Trial {number}, {name}, {trial.landing}: {problem}", flush=True)
        return _Batch(done, trials.close(), trials.runs.steps)


def _print_results(batches: Sequence[_Batch], seconds: float) -> None:
    done = [each for batch in batches for each in batch.trials]
    print("| Fault | Times | Failed | Where it landed | How the calls under way ended |")
    print("|---|---|---|---|---|")
    for name in dict(done):
        trials = [trial for fault, trial in done if fault == name]
        failed = sum(bool(trial.problems) for trial in trials)
        landed = _tally(trial.landing or "nowhere" for trial in trials)
        ended = _tally(ending for trial in trials for ending in trial.endings)
        print(f"| {name} | {len(trials)} | {failed} | {landed} | {ended} |")
    steps = [count for batch in batches for count in batch.steps.values()]
    late = "; ".join(problem for batch in batches for problem in batch.late_problems)
    print(
        f"\n{len(done):,} faults in {seconds:.0f} s, over {len(steps):,} runs with "
        f"{sum(steps):,} finished steps. At the end: {late or 'all is there'}."
    )


def _tally(items: Iterable[str]) -> str:
    return ", ".join(f"{times} {item}" for item, times in Counter(items).most_common())


if __name__ == "__main__":
    main()
