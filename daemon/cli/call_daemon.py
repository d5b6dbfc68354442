"""Calls the daemon from a command, shows its progress, and forwards Ctrl-C to it."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from msgspec import Struct

from evident.daemon.cli.hermes_connection import get_hermes_connection
from evident.daemon.cli.inputs.paths import get_permitted_folders
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.terminal import print_line, show_progress
from evident.daemon.cli.reply import Reply, decode_reply
from evident.daemon.ipc.client import Client
from evident.daemon.ipc.greeting import build_greeting
from evident.daemon.ipc.protocol import MODEL_RESULT_LIMIT, Call, Greeting, Progress
from evident.daemon.settings import paths
from evident.evidence.errors import Problem

_BATCH_ID = os.urandom(8).hex()  # Every call sends this id, even if no batch is open.
_Result = TypeVar("_Result", bound=Struct)


def call_tool(
    tool: str,
    arguments: Mapping[str, Any],
    kind: type[_Result],
    *,
    operator: bool = True,
    flags: Mapping[str, object] = {},
    folder: str | None = None,
    competitor_folders: tuple[str | None, ...] = (),
    base_folder: str | None = None,
    live: bool = False,
    with_view: bool = False,
) -> Reply[_Result]:
    """Calls a tool and decodes its result as `kind`. If the call is refused, it raises a Problem.

    Arguments and flags that are None are left out. With `live`, progress is shown. With
    `with_view`, the reply has the view of its run, unless the command will only print JSON.
    """
    wants_view = with_view and not terminal.wants_json()
    with show_progress() if live else nullcontext(lambda _: None) as show:
        client, call = prepare_call(
            tool,
            arguments,
            kind,
            flags,
            folder,
            show,
            operator=operator,
            wants_view=wants_view,
            competitor_folders=competitor_folders,
            base_folder=base_folder,
        )
        with cancel_on_ctrl_c(client.cancel) if live else nullcontext():
            return call()


def prepare_call(
    tool: str,
    arguments: Mapping[str, Any],
    kind: type[_Result],
    flags: Mapping[str, object],
    folder: str | None,
    show: Callable[[str], None],
    *,
    operator: bool = True,
    wants_view: bool = False,
    competitor_folders: tuple[str | None, ...] = (),
    base_folder: str | None = None,
) -> tuple[Client, Callable[[], Reply[_Result]]]:
    """Returns a function that makes the call, and the client with which to cancel it."""
    hermes = get_hermes_connection()
    wait = hermes.context.wait if hermes else None
    call_greeting = build_greeting(
        {name: value for name, value in flags.items() if value is not None},
        hermes.context.config if hermes else None,
        operator=operator,
        folder=folder,
        competitor_folders=competitor_folders,
        base_folder=base_folder,
        batch=_BATCH_ID,
        chat_folders=get_permitted_folders(),
        model="hermes" if hermes else None,
        result_limit=MODEL_RESULT_LIMIT if wait else None,
    )
    given = {name: value for name, value in arguments.items() if value is not None}
    call = Call(tool=tool, arguments=given, wait=wait, wants_view=wants_view)
    forward = hermes.forward_question if hermes else lambda _: None
    client = Client(paths.data_folder(), lambda progress: show(progress.message), forward)
    if hermes:
        hermes.client = client

    def make_call() -> Reply[_Result]:
        message = client.call_for_reply(call_greeting, call)
        return decode_reply(message.result, kind, message.view)

    return client, make_call


@contextmanager
def open_batch() -> Iterator[None]:
    """Keeps this command's runs from being pruned or expiring, and makes `daemon stop` wait."""
    is_answered = threading.Event()

    def on_progress(progress: Progress) -> None:
        if progress.batch:
            is_answered.set()
        else:
            print_line(progress.message, err=True)

    client = Client(paths.data_folder(), on_progress)
    open_call = Call(tool="batch", arguments={"batch": _BATCH_ID})

    def keep_open() -> None:
        try:
            # If the daemon fails, each of the batch's own calls reports the cause.
            with suppress(Problem):
                client.call(Greeting(build=paths.compute_build_id(), operator=True), open_call)
        finally:
            is_answered.set()

    threading.Thread(target=keep_open, daemon=True).start()
    try:
        is_answered.wait()
        yield
    finally:
        client.hang_up()


@contextmanager
def cancel_on_ctrl_c(cancel: Callable[[], bool]) -> Iterator[None]:
    """Makes the first Ctrl-C cancel the run cleanly, and the second stop waiting for that."""

    def on_signal(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if not cancel():
            raise KeyboardInterrupt

    previous_handlers = {
        number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
