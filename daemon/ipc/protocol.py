"""The socket's messages. Each is one line of JSON, and a connection carries one call.

The front end sends a Greeting and a Call, and later perhaps a Cancel or a Leave. The daemon answers
with any number of Progress messages and one Result, or with Outdated. A front end that has a model
of its own may be sent ModelQuestions on the way, and answers each. Hermes may also be sent
FileQuestions, which are a verifier's uses of its file tools.
"""

from typing import Any, Literal

from msgspec import DecodeError, Struct, json

from evident.evidence.errors import Unavailable
from evident.evidence.llm.records import Completion, Prompt
from evident.evidence.report.view import ReportView
from evident.evidence.second_opinion.turns import FileRequest

MAX_LINE = 4 * 1024 * 1024  # This limits only the messages to the daemon.
MODEL_RESULT_LIMIT = 7500  # With what front ends add, a result is under 8,000 characters.


class _Message(Struct, frozen=True, kw_only=True, tag=str.lower, omit_defaults=True):
    pass


class Greeting(_Message, frozen=True):
    """Holds the settings and everything else that grants access. A tool's arguments never do."""

    build: str | None = None  # None accepts whichever daemon is running.
    settings: dict[str, Any] = {}
    variables: dict[str, str] = {}  # These variables are named by the settings, and are secret.
    proxies: dict[str, str] = {}  # The proxy variables, by what comes before their `_proxy`.
    operator: bool = False  # A person typed the command, so naming a target grants it.
    folder: str | None = None
    competitor_folders: tuple[str | None, ...] = ()  # One for each of a scan's `competitors`.
    base_folder: str | None = None  # The folder that a gate or a check is run against.
    project_directory: str = ""  # The top of the project that the front end runs in.
    chat_folders: tuple[str, ...] | None = None  # If it is set, no other folder may be read.
    batch: str | None = None  # The open batch that this call is part of.
    model: Literal["hermes", "sampling"] | None = None  # The front end's own model.
    blocked_hosts: tuple[str, ...] = ()
    command: str = "evident"  # How this user runs Evident, for advice that they can paste.
    result_limit: int | None = MODEL_RESULT_LIMIT


class Call(_Message, frozen=True):
    tool: str
    arguments: dict[str, Any] = {}
    wait: float | None = None  # The seconds after which a run is reported as still running.
    wants_view: bool = False  # It asks for the `ReportView` of the result's run.


class Cancel(_Message, frozen=True):
    pass


class Leave(_Message, frozen=True):
    """Tells the daemon to ask no more model questions, and to return once all are answered."""


class ModelQuestion(_Message, frozen=True, tag="model_question"):
    id: int
    prompt: Prompt


class ModelAnswer(_Message, frozen=True, tag="model_answer"):
    id: int
    completion: Completion


class FileQuestion(_Message, frozen=True, tag="file_question"):
    id: int
    request: FileRequest


class FileAnswer(_Message, frozen=True, tag="file_answer"):
    id: int
    text: str


class Progress(_Message, frozen=True):
    message: str
    run_id: str | None = None
    batch: str | None = None  # The batch that has just been opened.


class Result(_Message, frozen=True):
    result: dict[str, Any]
    view: ReportView | None = None  # It is kept out of the result, so `--json` never prints it.


class Outdated(_Message, frozen=True):
    """Says that the daemon's code differs from the front end's. It exits once its runs end."""

    runs: int  # An open batch counts as one.


def decode(line: bytes, kind: Any) -> Any:
    """Decodes a front end's message as a type, or as one of a union of types."""
    try:
        return json.decode(line, type=kind)
    except (ValueError, RecursionError, DecodeError) as error:
        raise bad_message_error(str(error)) from None


def bad_message_error(cause: str) -> Unavailable:
    return Unavailable(
        "bad_message", f"The daemon could not read a message ({cause[:200]}); send it again."
    )
