"""How a command reaches the daemon."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from evident.daemon.cli.hermes_bridge import host
from evident.daemon.cli.inputs.paths import permitted_folders
from evident.daemon.cli.output import terminal
from evident.daemon.ipc.client import Client
from evident.daemon.ipc.greeting import greeting
from evident.daemon.ipc.protocol import MODEL_RESULT_LIMIT, Call, Greeting, Progress
from evident.daemon.settings import paths
from evident.evidence.errors import Problem

_BATCH = os.urandom(8).hex()  # Every call of this process names it, whether or not it is open.


def ask(
    tool: str,
    arguments: Mapping[str, Any],
    *,
    operator: bool = True,
    flags: Mapping[str, object] = {},
    folder: str | None = None,
    live: bool = False,
) -> terminal.Json:
    """Arguments and flags that are None are left out. With `live`, progress is shown."""
    with terminal.progress() if live else nullcontext(lambda _: None) as show:
        client, call = prepared(tool, arguments, flags, folder, show, operator=operator)
        with ctrl_c_cancels(client.cancel) if live else nullcontext():
            return call()


def prepared(
    tool: str,
    arguments: Mapping[str, Any],
    flags: Mapping[str, object],
    folder: str | None,
    show: Callable[[str], None],
    *,
    operator: bool = True,
) -> tuple[Client, Callable[[], terminal.Json]]:
    lender = host()
    wait = lender.lent.wait if lender else None
    greeted = greeting(
        {name: value for name, value in flags.items() if value is not None},
        lender.lent.config if lender else None,
        operator=operator,
        folder=folder,
        batch=_BATCH,
        chat_folders=permitted_folders(),
        model="hermes" if lender else None,
        result_limit=MODEL_RESULT_LIMIT if wait else None,
    )
    given = {name: value for name, value in arguments.items() if value is not None}
    on_question = lender.ask if lender else lambda _: None
    client = Client(paths.data_folder(), lambda progress: show(progress.message), on_question)
    if lender:
        lender.client = client
    return client, lambda: client.call(greeted, Call(tool=tool, arguments=given, wait=wait))


@contextmanager
def batch_of_calls() -> Iterator[None]:
    """Within this, no run of ours is pruned or expires, and `daemon stop` waits for us."""
    is_answered = threading.Event()

    def heard(progress: Progress) -> None:
        if progress.batch:
            is_answered.set()
        else:
            terminal.line(progress.message, err=True)

    client = Client(paths.data_folder(), heard)
    opening = Call(tool="batch", arguments={"batch": _BATCH})

    def keep_open() -> None:
        try:
            # The daemon's failures show in the batch's own calls, each with its cause.
            with suppress(Problem):
                client.call(Greeting(build=paths.build(), operator=True), opening)
        finally:
            is_answered.set()

    threading.Thread(target=keep_open, daemon=True).start()
    try:
        is_answered.wait()
        yield
    finally:
        client.hang_up()


@contextmanager
def ctrl_c_cancels(cancel: Callable[[], bool]) -> Iterator[None]:
    """The first Ctrl-C ends the run in good order. A second stops waiting for that."""

    def interrupted(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if not cancel():
            raise KeyboardInterrupt

    earlier = {
        number: signal.signal(number, interrupted) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
