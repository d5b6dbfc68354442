from typing import ClassVar, Literal

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.capture.budget import Amounts
from evident.evidence.llm.calls import Completion, ModelCall, Prompt
from evident.evidence.usage.prices import Ceiling

MOST_SECONDS = 1800


class Endpoint(Struct, frozen=True, tag=True):
    url: str
    model: str
    key: str
    kind: Literal["endpoint"] = "endpoint"

    def __repr__(self) -> str:
        return f"Endpoint({self.model})"


class ClientModel(Struct, frozen=True, tag=True):
    """The model that lives in the front end on this connection."""

    kind: Literal["hermes", "sampling"]
    connection: int


class CallModel(Request[ModelCall], frozen=True, kw_only=True):
    """Answered from the store if this run has had a reply for the prompt's purpose."""

    deadline: ClassVar[float] = 2 * MOST_SECONDS  # it may have to wait its turn
    run_id: str
    prompt: Prompt
    route: Endpoint | ClientModel
    consented: bool
    lease: Amounts
    at_once: int
    ceiling: Ceiling = Ceiling()


class AskClientModel(Request[Completion], frozen=True):
    """From the planner, to whoever holds the front ends' connections."""

    connection: int
    prompt: Prompt
