"""The memory of all of Evident's processes (PSS): in one scan, idle, in four, and after many."""

import argparse
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import Evident, fresh_evident
from evident.actors.planner.local_models.supervisor import IDLE_SECONDS
from evident.actors.process_memory import measure_tree_memory

_AT_ONCE = 4
_SAMPLED = 20


def megabytes(evident: Evident) -> float:
    return measure_tree_memory(evident.call("evident_status")["pid"]) / 1e6


def measure_peak(evident: Evident, jobs: Sequence[Callable[[], object]]) -> float:
    """Runs the jobs at once, and returns the most memory that was seen meanwhile."""
    pid, peak = evident("status")["pid"], 0.0
    with ThreadPoolExecutor(len(jobs)) as threads:
        runs = [threads.submit(job) for job in jobs]
        while wait(runs, timeout=0.5).not_done:
            peak = max(peak, measure_tree_memory(pid) / 1e6)
        for run in runs:
            run.result()
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs=_AT_ONCE, help="folders of English sites")
    parser.add_argument("--runs", type=int, default=0, help="Also repeat a short scan so often.")
    options = parser.parse_args()
    sites = [str(site) for site in options.sites]
    with fresh_evident() as evident:
        peak = measure_peak(evident, [partial(evident.scan, sites[0])])
        print(f"One scan, at its peak: {peak:.0f} MB", flush=True)
        time.sleep(1.3 * IDLE_SECONDS)
        print(f"Idle, with the models unloaded: {megabytes(evident):.0f} MB", flush=True)
    with fresh_evident() as evident:
        peak = measure_peak(evident, [partial(evident.scan, site) for site in sites])
        print(f"Four scans at once, at their peak: {peak:.0f} MB", flush=True)
        held = []
        for _ in range(options.runs):
            evident.scan(sites[0], "--max-pages", "2")
            held.append(megabytes(evident))
        if held:
            first, last = median(held[:_SAMPLED]), median(held[-_SAMPLED:])
            print(f"Over {len(held)} runs: {first:.0f} to {last:.0f} MB, {last / first - 1:+.1%}")


if __name__ == "__main__":
    main()
