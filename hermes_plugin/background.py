"""Runs work in another thread, for callers that may not block."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Value = TypeVar("Value")


def run_in_background(work: Callable[[], Value], *, delays_exit: bool = False) -> Future[Value]:
    """Starts the work, and returns its future result.

    The thread gets this one's context, which holds the profile, its secrets and the chat's model.
    """
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(run,), daemon=not delays_exit).start()
    return future
