"""Sets off a fault at a chosen request to an actor, from inside the faulty daemon.

A file in `triggers/` has an actor's name, and holds an `Aim`. The fault happens once, and the file
`landing` then says where.
"""

import threading
import time
from pathlib import Path
from random import Random
from typing import Any, Literal

import psutil
from msgspec import Struct, json
from msgspec.structs import replace

from evident.actors.runtime.message import Handler, Request
from tests.support.faults.processes import choose_victims, kill

TRIGGERS = "triggers"
LANDING = "landing"
Timing = Literal["before", "during", "after"]
_USUAL_SECONDS = 0.004
_durations: dict[str, float] = {}  # How long the last request of each type took.


class Aim(Struct, frozen=True):
    actor: str
    request: str = ""  # The name of the request's type. If it is empty, any request will do.
    url_end: str = ""
    skip: int = 0  # This many matching requests are served first.
    timing: Timing | None = None
    share: float = 0  # How much of its usual time a request has taken at a kill during it.
    victim: str = ""  # The kind of process to kill. If it is empty, the actor raises an exception.


async def serve_with_faults(actor: str, handle: Handler, request: Request[Any]) -> object:
    aim, name, served = _claim_aim(actor, request), type(request).__name__, threading.Event()
    if aim and aim.timing == "before":
        _set_off(aim, f"before {name}")
    if aim and aim.timing == "during":
        threading.Thread(target=_kill_during, args=(aim, name, served), daemon=True).start()
    began = time.monotonic()
    try:
        return await handle(request)
    finally:
        served.set()
        _durations[name] = time.monotonic() - began
        if aim and aim.timing == "after":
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
    """A child process may not exist yet, so the time is counted from when it does."""
    victims = choose_victims(psutil.Process(), aim.victim, Random(aim.share))
    time.sleep(aim.share * min(_durations.get(name, _USUAL_SECONDS), 0.05))
    landing = f"{'after' if served.is_set() else 'during'} {name}"
    if aim.victim == "daemon":
        _record_landing(landing)
    _record_landing(landing if kill(victims) else "")


def _record_landing(landing: str) -> None:
    (draft := Path(f"{LANDING}.part")).write_text(landing)
    draft.rename(LANDING)
