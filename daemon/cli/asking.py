"""How a command reaches the daemon."""

import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from daemon import home
from daemon.cli import output
from daemon.cli.hosting import host
from daemon.cli.paths import permitted_folders
from daemon.client import Client
from daemon.greeting import greeting
from daemon.protocol import MODEL_RESULT_LIMIT, Call


def ask(
    tool: str,
    arguments: Mapping[str, Any],
    *,
    operator: bool = True,
    flags: Mapping[str, object] = {},
    folder: str | None = None,
    live: bool = False,
) -> output.Json:
    """Arguments and flags that are None are left out. With `live`, progress is shown."""
    with output.progress() if live else nullcontext(lambda _: None) as show:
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
) -> tuple[Client, Callable[[], output.Json]]:
    lender = host()
    wait = lender.lent.wait if lender else None
    greeted = greeting(
        {name: value for name, value in flags.items() if value is not None},
        lender.lent.config if lender else None,
        operator=operator,
        folder=folder,
        chat_folders=permitted_folders(),
        model="hermes" if lender else None,
        result_limit=MODEL_RESULT_LIMIT if wait else None,
    )
    given = {name: value for name, value in arguments.items() if value is not None}
    on_question = lender.ask if lender else lambda _: None
    client = Client(home.data_folder(), lambda progress: show(progress.message), on_question)
    if lender:
        lender.client = client
    return client, lambda: client.call(greeted, Call(tool=tool, arguments=given, wait=wait))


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
