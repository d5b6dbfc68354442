"""How a command reaches the daemon."""

import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from daemon import config, home
from daemon.cli import output
from daemon.client import Client, named_variables
from daemon.protocol import Call, Greeting
from daemon.settings import parse_layer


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
    data = home.data_folder()
    given = {name: value for name, value in flags.items() if value is not None}
    settings = config.load(data, os.environ) | parse_layer(given)
    greeting = Greeting(
        build=home.build(),
        settings=settings,
        variables=named_variables(settings, os.environ),
        operator=operator,
        folder=folder,
        result_limit=None,
    )
    call = Call(tool=tool, arguments={n: v for n, v in arguments.items() if v is not None})
    with output.progress() if live else nullcontext(lambda _: None) as show:
        client = Client(data, lambda progress: show(progress.message))
        with _ctrl_c_cancels(client) if live else nullcontext():
            return client.call(greeting, call)


@contextmanager
def _ctrl_c_cancels(client: Client) -> Iterator[None]:
    """The first Ctrl-C ends the run in good order. A second stops waiting for that."""

    def interrupted(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if not client.cancel():
            raise KeyboardInterrupt

    earlier = {
        number: signal.signal(number, interrupted) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
