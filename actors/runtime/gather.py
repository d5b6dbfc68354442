"""Waiting for several things at once, where one failure should read as it would alone."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

import anyio

One = TypeVar("One")
Other = TypeVar("Other")


async def together(jobs: Iterable[Callable[[], Awaitable[One]]]) -> list[One]:
    """They start in order. The first to fail cancels the rest, and its own error is raised."""
    results: dict[int, One] = {}

    async def run(place: int, job: Callable[[], Awaitable[One]]) -> None:
        results[place] = await job()

    try:
        async with anyio.create_task_group() as tasks:
            for place, job in enumerate(jobs):
                tasks.start_soon(run, place, job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [results[place] for place in sorted(results)]


async def both(
    one: Callable[[], Awaitable[One]], other: Callable[[], Awaitable[Other]]
) -> tuple[One, Other]:
    jobs: list[Callable[[], Awaitable[Any]]] = [one, other]
    first, second = await together(jobs)
    return first, second
