"""What passes over the socket: JSON, one message to a line, and one call to a connection.

The front end sends a Greeting and a Call, and later perhaps a Cancel. The daemon answers with any
number of Progress messages and one Result, or with Outdated.
"""

from typing import Any

from msgspec import Struct

MAX_LINE = 4 * 1024 * 1024  # towards the daemon
MODEL_RESULT_LIMIT = 8000


class _Message(Struct, frozen=True, kw_only=True, tag=str.lower, omit_defaults=True):
    pass


class Greeting(_Message, frozen=True):
    """All that grants anything travels here, and never in a tool's arguments."""

    build: str | None = None  # None takes whichever daemon is running
    settings: dict[str, Any] = {}
    variables: dict[str, str] = {}  # those that the settings name; secret
    operator: bool = False  # a person typed this, so naming a target grants it
    folder: str | None = None
    result_limit: int | None = MODEL_RESULT_LIMIT


class Call(_Message, frozen=True):
    tool: str
    arguments: dict[str, Any] = {}
    wait: float | None = None  # seconds, before a run is reported as still running


class Cancel(_Message, frozen=True):
    pass


class Progress(_Message, frozen=True):
    message: str
    run_id: str | None = None


class Result(_Message, frozen=True):
    result: dict[str, Any]


class Outdated(_Message, frozen=True):
    """This daemon runs other code than the front end, and leaves once its runs have ended."""

    runs: int
