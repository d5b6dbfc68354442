"""What passes over the socket: JSON, one message to a line, and one call to a connection.

The front end sends a Greeting and a Call, and later perhaps a Cancel or a Leave. The daemon answers
with any number of Progress messages and one Result, or with Outdated. A front end that has a model
of its own may be sent ModelQuestions on the way, and answers each.
"""

from typing import Any, Literal

from msgspec import DecodeError, Struct, json

from evident.evidence.errors import Unavailable
from evident.evidence.llm.calls import Completion, Prompt
from evident.evidence.report.view import ReportView

MAX_LINE = 4 * 1024 * 1024  # towards the daemon
MODEL_RESULT_LIMIT = 7500  # characters; what front ends add to a result keeps it under 8,000


class _Message(Struct, frozen=True, kw_only=True, tag=str.lower, omit_defaults=True):
    pass


class Greeting(_Message, frozen=True):
    """All that grants anything travels here, and never in a tool's arguments."""

    build: str | None = None  # None takes whichever daemon is running
    settings: dict[str, Any] = {}
    variables: dict[str, str] = {}  # those that the settings name; secret
    operator: bool = False  # a person typed this, so naming a target grants it
    folder: str | None = None
    project_directory: str = ""  # that the front end runs in
    chat_folders: tuple[str, ...] | None = None  # set for a chat, which may read no others
    batch: str | None = None  # the open batch that this call is part of
    model: Literal["hermes", "sampling"] | None = None  # that this front end has
    blocked_hosts: tuple[str, ...] = ()
    command: str = "evident"  # how this user runs Evident, for advice that they can paste
    result_limit: int | None = MODEL_RESULT_LIMIT


class Call(_Message, frozen=True):
    tool: str
    arguments: dict[str, Any] = {}
    wait: float | None = None  # seconds, before a run is reported as still running
    wants_view: bool = False  # asks for the `ReportView` of the run that the result is about


class Cancel(_Message, frozen=True):
    pass


class Leave(_Message, frozen=True):
    """Ask no more questions, and return as soon as those already asked are answered."""


class ModelQuestion(_Message, frozen=True, tag="model_question"):
    id: int
    prompt: Prompt


class ModelAnswer(_Message, frozen=True, tag="model_answer"):
    id: int
    completion: Completion


class Progress(_Message, frozen=True):
    message: str
    run_id: str | None = None
    batch: str | None = None  # that has just been opened


class Result(_Message, frozen=True):
    result: dict[str, Any]
    view: ReportView | None = None  # travels beside the result, so that JSON output never has it


class Outdated(_Message, frozen=True):
    """This daemon runs other code than the front end, and leaves once its runs have ended."""

    runs: int  # An open batch counts as one.


def decode(line: bytes, kind: Any) -> Any:
    """A front end's message, of a kind or a union of kinds."""
    try:
        return json.decode(line, type=kind)
    except (ValueError, RecursionError, DecodeError) as error:
        raise unreadable(str(error)) from None


def unreadable(cause: str) -> Unavailable:
    return Unavailable(
        "bad_message", f"The daemon could not read a message ({cause[:200]}); send it again."
    )


def reword_advice(advice: str, command: str) -> str:
    """Replaces `evident` in the commands that the advice names with the way this user runs it.

    In a Hermes profile, a bare `evident config set` would change the wrong settings.
    """
    return advice.replace("`evident ", f"`{command} ")
