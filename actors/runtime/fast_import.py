"""Imports the code of a long-lived process without running the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pause_collector() -> Iterator[None]:
    """Pauses garbage collection, and exempts whatever exists afterwards from later collections.

    Imports create many objects and almost no garbage. Searching those objects takes an eighth of
    the time to start, and more time at each full collection and at exit.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
