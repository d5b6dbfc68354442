"""Sets off a fault at a chosen request to an actor, from inside the faulty daemon.

A file in `triggers/` has an actor's name, and holds an `Aim`. The fault happens once, and the file
`landing` then says where.
"""

import sys
import threading
import time
from pathlib import Path
from random import Random
from typing import Any, Literal

import apsw
import psutil
from msgspec import Struct, json
from msgspec.structs import replace

from evident.actors.runtime.message import Handler, Request
from tests.support.faults.processes import choose_victims, find_processes, kill

TRIGGERS = "triggers"
LANDING = "landing"
Timing = Literal["before", "during", "after"]
# A kill during a request waits for up to this many seconds, once its victim exists.
_MOST_DELAYS = {"daemon": 0.003, "parser": 0.05, "models": 0.05}
_awaiting_write: list[tuple["Aim", str]] = []


class Aim(Struct, frozen=True):
    actor: str
    request: str = ""  # The name of the request's type. If it is empty, any request will do.
    url_end: str = ""
    skip: int = 0  # This many matching requests are served first.
    timing: Timing | None = None
    share: float = 0  # The part of the longest delay for which a kill during a request waits.
    victim: str = ""  # The kind of process to kill. If it is empty, the actor raises an exception.


def watch_writes() -> None:
    """Lets a kill land just before a file is moved into place, or a transaction is committed."""

    def set_off_if_waiting() -> bool:
        if _awaiting_write:
            _set_off(*_awaiting_write.pop())
        return False  # SQLite would take True as an order to roll back.

    sys.addaudithook(lambda event, _: event == "os.rename" and set_off_if_waiting())
    apsw.connection_hooks.append(lambda db: db.set_commit_hook(set_off_if_waiting))


async def serve_with_faults(actor: str, handle: Handler, request: Request[Any]) -> object:
    if not (aim := _claim_aim(actor, request)):
        return await handle(request)
    name, served = type(request).__name__, threading.Event()
    if aim.timing == "before":
        _set_off(aim, f"before {name}")
    elif aim.timing == "during" and actor == "store":
        _awaiting_write.append((aim, f"during {name}"))
    elif aim.timing == "during":
        if aim.victim == "models":  # Otherwise it may answer before it can be killed.
            for process in find_processes(psutil.Process(), aim.victim):
                process.suspend()
        threading.Thread(target=_kill_during, args=(aim, name, served), daemon=True).start()
    try:
        return await handle(request)
    finally:
        served.set()
        if aim.timing == "after" or _awaiting_write:
            _awaiting_write.clear()
            _set_off(aim, f"after {name}")


def _claim_aim(actor: str, request: Request[Any]) -> Aim | None:
    """Returns the aim if this is its request. Only one of two workers can remove its file."""
    path = Path(TRIGGERS, actor)
    try:
        aim = json.decode(path.read_bytes(), type=Aim)
        is_wanted = aim.request in ("", type(request).__name__)
        if not (is_wanted and str(getattr(request, "url", "")).endswith(aim.url_end)):
            return None
        if aim.skip:
            path.write_bytes(json.encode(replace(aim, skip=aim.skip - 1)))
            return None
        path.unlink()
    except FileNotFoundError:
        return None
    return aim


def _set_off(aim: Aim, landing: str) -> None:
    _record_landing(landing)
    if not aim.victim:
        raise RuntimeError(f"A fault was injected into the {aim.actor}.")
    kill(choose_victims(psutil.Process(), aim.victim, Random(aim.share)))


def _kill_during(aim: Aim, name: str, served: threading.Event) -> None:
    victims = choose_victims(psutil.Process(), aim.victim, Random(aim.share))
    time.sleep(aim.share * _MOST_DELAYS[aim.victim])
    landing = f"{'after' if served.is_set() else 'during'} {name}"
    if aim.victim == "daemon":
        _record_landing(landing)
    _record_landing(landing if kill(victims) else "")


def _record_landing(landing: str) -> None:
    (draft := Path(f"{LANDING}.part")).write_text(landing)
    draft.rename(LANDING)
