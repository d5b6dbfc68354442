"""The memory of all of Evident's processes (PSS): idle, with four runs, and after many."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median

from benchmarks.bench import SITES, Evident, fetch_site, fresh_evident, serving
from benchmarks.speed import PAGES, browse, scan
from evident.actors.process_memory import measure_tree_memory

_RUNS = 200
_SAMPLED = 20
_IDLE_SECONDS = 15


def megabytes(evident: Evident) -> float:
    return measure_tree_memory(evident.call("evident_status")["pid"]) / 1e6


def main() -> None:
    with serving(fetch_site(SITES, "modern-business")) as origin:
        with fresh_evident() as evident:
            evident("status")
            scan(evident, origin)
            time.sleep(_IDLE_SECONDS)
            print(f"Idle with one warm worker: {megabytes(evident):.0f} MB", flush=True)
            held = []
            for _ in range(_RUNS):
                browse(evident, [f"{origin}/{page}.html" for page in PAGES])
                time.sleep(0.3)  # for the next run's page to be opened
                held.append(megabytes(evident))
            first, last = median(held[:_SAMPLED]), median(held[-_SAMPLED:])
            print(f"Over {_RUNS} runs: {first:.0f} to {last:.0f} MB, {last / first - 1:+.1%}")
        with fresh_evident() as evident, ThreadPoolExecutor(4) as threads:
            evident("status")
            runs, peak = [threads.submit(scan, evident, origin) for _ in range(4)], 0.0
            while wait(runs, timeout=0.1).not_done:
                peak = max(peak, megabytes(evident))
            for run in runs:
                run.result()
            print(f"Four scans at once, at their peak: {peak:.0f} MB")


if __name__ == "__main__":
    main()
