"""Runs several jobs concurrently, and raises a failure as itself, not as an exception group."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

import anyio

One = TypeVar("One")
Other = TypeVar("Other")


async def together(jobs: Iterable[Callable[[], Awaitable[One]]]) -> list[One]:
    """Starts the jobs in order and returns their results in order.

    The first job to fail cancels the rest, and its own error is raised.
    """
    results: dict[int, One] = {}

    async def run(index: int, job: Callable[[], Awaitable[One]]) -> None:
        results[index] = await job()

    try:
        async with anyio.create_task_group() as tasks:
            for index, job in enumerate(jobs):
                tasks.start_soon(run, index, job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [results[index] for index in sorted(results)]


async def both(
    one: Callable[[], Awaitable[One]], other: Callable[[], Awaitable[Other]]
) -> tuple[One, Other]:
    """Runs two jobs with different result types, as `together` does."""
    jobs: list[Callable[[], Awaitable[Any]]] = [one, other]
    first, second = await together(jobs)
    return first, second
