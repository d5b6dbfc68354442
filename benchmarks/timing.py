"""Timing several pieces of work in turn, so that a machine's moods fall on all alike."""

import time
from collections.abc import Callable
from statistics import median

ROUNDS = 7
_REST_SECONDS = 1  # so that none pays for what another does once it has answered


class Times(dict[str, list[float]]):
    def beside(self, name: str, other: str) -> str:
        pairs = list(zip(self[name], self[other], strict=True))
        ratio, more = median(a / b for a, b in pairs), median(a - b for a, b in pairs)
        return (
            f"{name}: {median(self[name]):.3f} s, {ratio:.2f} times {other} "
            f"({median(self[other]):.3f} s), {more:+.2f} s"
        )


def in_turn(rounds: int = ROUNDS, /, **work: Callable[[], object]) -> Times:
    """After one round that warms each up."""
    times = Times({name: [] for name in work})
    for _ in range(rounds + 1):
        for name, job in work.items():
            times[name].append(seconds(job))
    return Times({name: taken[1:] for name, taken in times.items()})


def seconds(job: Callable[[], object]) -> float:
    time.sleep(_REST_SECONDS)
    began = time.perf_counter()
    job()
    return time.perf_counter() - began
