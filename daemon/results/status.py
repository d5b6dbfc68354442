"""The results about the daemon itself: its status, and stopping it."""

from typing import Annotated

from msgspec import Struct

from evident.actors.runtime.status import ActorStatus
from evident.daemon.results.base import ToolResult
from evident.daemon.results.fields import about
from evident.evidence import __version__
from evident.evidence.capture.budget import Amounts


class RunStatus(Struct, frozen=True):
    run_id: str
    url: str
    stage: str
    spent: Amounts
    limits: Amounts


class DaemonStatus(ToolResult, frozen=True, kw_only=True):
    """The view `daemon`."""

    version: Annotated[str, about("The version of Evident that the daemon runs.")] = __version__
    pid: Annotated[int, about("The daemon's process id.")]
    home: Annotated[str, about("The data folder.")]
    uptime_seconds: Annotated[int, about("How long the daemon has been running.")]
    memory_bytes: Annotated[int, about("The memory that the daemon and its child processes use.")]
    actors: Annotated[
        tuple[ActorStatus, ...], about("Each actor, with its state and how often it has restarted.")
    ]
    runs: Annotated[
        tuple[RunStatus, ...],
        about("The runs in progress, each with its stage and what it has spent."),
    ]


class Stopped(ToolResult, frozen=True, kw_only=True):
    """`daemon stop --force` may reach a daemon of version 0.1.0, which gives only its pid."""

    pid: Annotated[int, about("The daemon's process id.")]
    runs: Annotated[int, about("How many runs were in progress.")] = 0
    batches: Annotated[int, about("How many batches of scans were in progress.")] = 0
