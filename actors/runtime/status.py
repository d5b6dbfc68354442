"""The state of an actor, as `evident status` shows it.

The CLI imports this module, so it imports nothing heavy.
"""

from typing import Literal

from msgspec import Struct

ActorState = Literal["not_started", "starting", "running", "restarting", "failed"]


class ActorStatus(Struct, frozen=True):
    name: str
    pid: int | None
    state: ActorState
    restarts: int
