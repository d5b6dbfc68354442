"""Injects faults at seeded moments of real runs, and checks that nothing is lost or left behind."""

import argparse
import itertools
import time
from collections import Counter, defaultdict
from random import Random

from tests.support.faults.trials import FAULTS, open_trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=FAULTS, nargs="+", default=list(FAULTS))
    options = parser.parse_args()
    names = list(itertools.islice(itertools.cycle(options.only), options.times))
    endings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    failed: Counter[str] = Counter()
    began = time.monotonic()
    with open_trials() as trials:
        for number, name in enumerate(names):
            trial = trials.run(FAULTS[name], Random(f"{options.seed} {number}"))
            endings[name].update(trial.endings)
            failed[name] += bool(trial.problems)
            for problem in trial.problems:
                print(f"Trial {number}, {name}: {problem}", flush=True)
        late = trials.close()
        steps = trials.workload.steps

    print("| Fault | Times | Failed | How the calls under way ended |\n|---|---|---|---|")
    for name, codes in endings.items():
        ended = ", ".join(f"{times} {code}" for code, times in codes.most_common())
        print(f"| {name} | {names.count(name)} | {failed[name]} | {ended} |")
    print(
        f"\n{len(names)} faults in {time.monotonic() - began:.0f} s, over {len(steps)} runs with "
        f"{sum(steps.values())} finished steps. At the end: {'; '.join(late) or 'all is there'}."
    )
    raise SystemExit(bool(late or failed.total()))


if __name__ == "__main__":
    main()
