"""Calling the daemon from a command, with its progress shown and Ctrl-C passed on."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from msgspec import Struct

from evident.daemon.cli.hermes_bridge import get_hermes_host
from evident.daemon.cli.inputs.paths import permitted_folders
from evident.daemon.cli.output import terminal
from evident.daemon.cli.reply import Reply, decode_reply
from evident.daemon.ipc.client import Client
from evident.daemon.ipc.greeting import greeting
from evident.daemon.ipc.protocol import MODEL_RESULT_LIMIT, Call, Greeting, Progress
from evident.daemon.settings import paths
from evident.evidence.errors import Problem

_BATCH = os.urandom(8).hex()  # Every call of this process names it, whether or not it is open.
_Kind = TypeVar("_Kind", bound=Struct)


def ask(
    tool: str,
    arguments: Mapping[str, Any],
    kind: type[_Kind],
    *,
    operator: bool = True,
    flags: Mapping[str, object] = {},
    folder: str | None = None,
    live: bool = False,
    with_view: bool = False,
) -> Reply[_Kind]:
    """Calls a tool and decodes its result as `kind`. If the call is refused, it raises a Problem.

    Arguments and flags that are None are left out. With `live`, progress is shown. With
    `with_view`, the reply has the view of its run, unless the command will only print JSON.
    """
    wants_view = with_view and not terminal.wants_json()
    with terminal.progress() if live else nullcontext(lambda _: None) as show:
        client, call = prepare_call(
            tool, arguments, kind, flags, folder, show, operator=operator, wants_view=wants_view
        )
        with ctrl_c_cancels(client.cancel) if live else nullcontext():
            return call()


def prepare_call(
    tool: str,
    arguments: Mapping[str, Any],
    kind: type[_Kind],
    flags: Mapping[str, object],
    folder: str | None,
    show: Callable[[str], None],
    *,
    operator: bool = True,
    wants_view: bool = False,
) -> tuple[Client, Callable[[], Reply[_Kind]]]:
    """Returns a function that makes the call, and the client with which to cancel it."""
    hermes = get_hermes_host()
    wait = hermes.context.wait if hermes else None
    hello = greeting(
        {name: value for name, value in flags.items() if value is not None},
        hermes.context.config if hermes else None,
        operator=operator,
        folder=folder,
        batch=_BATCH,
        chat_folders=permitted_folders(),
        model="hermes" if hermes else None,
        result_limit=MODEL_RESULT_LIMIT if wait else None,
    )
    given = {name: value for name, value in arguments.items() if value is not None}
    call = Call(tool=tool, arguments=given, wait=wait, wants_view=wants_view)
    on_question = hermes.ask if hermes else lambda _: None
    client = Client(paths.data_folder(), lambda progress: show(progress.message), on_question)
    if hermes:
        hermes.client = client

    def make_call() -> Reply[_Kind]:
        message = client.call_for_reply(hello, call)
        return decode_reply(message.result, kind, message.view)

    return client, make_call


@contextmanager
def batch_of_calls() -> Iterator[None]:
    """Keeps this command's runs from being pruned or expiring, and makes `daemon stop` wait."""
    is_answered = threading.Event()

    def on_progress(progress: Progress) -> None:
        if progress.batch:
            is_answered.set()
        else:
            terminal.line(progress.message, err=True)

    client = Client(paths.data_folder(), on_progress)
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
    """Makes the first Ctrl-C cancel the run cleanly, and the second stop waiting for that."""

    def on_signal(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if not cancel():
            raise KeyboardInterrupt

    earlier = {
        number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
