"""The records of a model call: its prompt, its request and its reply.

The request is stored before it is sent, and the reply before it is used.
"""

import re
from typing import Any, Literal, Self, TypeVar

import msgspec
from msgspec import Struct

_Shape = TypeVar("_Shape")
ModelRoute = Literal["endpoint", "hermes", "sampling"]
PICTURE_TOKENS = 1600
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|many tokens)", re.IGNORECASE)
_ABOUT_IMAGES = re.compile(r"image|\bvision|multi-?modal|mmproj", re.IGNORECASE)


def estimate_tokens(value: object) -> int:
    """Estimates the tokens of a text or a JSON value generously, at three bytes to a token."""
    return len(value.encode() if isinstance(value, str) else msgspec.json.encode(value)) // 3


def fit_items(items: list[_Shape], room: int) -> list[_Shape]:
    """Returns as many items from the start of the list as fit in `room` tokens."""
    for number, item in enumerate(items):
        if (room := room - estimate_tokens(item) - 1) < 0:
            return items[:number]
    return items


class Attachment(Struct, frozen=True):
    mime_type: str
    data: bytes


class Prompt(Struct, frozen=True, kw_only=True):
    purpose: str  # Identifies the call in its run. A purpose with a reply is never asked again.
    system: str
    text: str
    images: tuple[Attachment, ...] = ()
    schema: dict[str, Any]
    max_tokens: int
    seconds: int

    @property
    def kind(self) -> str:
        """The purpose without its suffix: `answer` for `answer-3-retry`."""
        return self.purpose.partition("-")[0]

    @property
    def most_tokens(self) -> int:
        """The most tokens that the call could use, in and out."""
        sent = estimate_tokens(self.system + self.text) + PICTURE_TOKENS * len(self.images)
        return sent + self.max_tokens


class Completion(Struct, frozen=True, kw_only=True):
    """A model's reply. `text` is None if there was none, and so is an unknown token count."""

    text: str | None = None
    model: str = ""  # The model that answered, which may not be the one that was asked for.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None  # These are included in `input_tokens`.
    cost: float | None = None  # In US dollars, as the provider reported it.
    error: str = ""
    status: int | None = None  # The HTTP status, if the server refused the request.
    raw: str = ""  # An endpoint's whole response, or the error that a client's model gave.
    was_sent: bool = True  # False if no connection was made.
    timed_out: bool = False

    @classmethod
    def for_timeout(cls, prompt: Prompt) -> Self:
        return cls(error=f"timeout: no reply within {prompt.seconds} s", timed_out=True)

    @property
    def suggests_overload(self) -> bool:
        """Whether the server may be queueing our calls, or limiting their rate."""
        return self.timed_out or self.status in (429, 503)

    @property
    def is_too_long(self) -> bool:
        """Whether the server said that the prompt does not fit the model."""
        return bool(_TOO_LONG.search(self._server_error))

    @property
    def blames_images(self) -> bool:
        return bool(_ABOUT_IMAGES.search(self._server_error))

    @property
    def _server_error(self) -> str:
        """The start of the server's own words. The rest may repeat our request."""
        return " ".join(self.raw.split())[:200] if self.text is None else ""


class ModelRequest(Struct, frozen=True, kw_only=True):
    route: ModelRoute
    model: str
    server: str = ""  # The endpoint's origin. It is empty for a client's model.
    prompt: Prompt
    adapted: tuple[str, ...] = ()  # The changes made because the server had refused a field.
    sent_at: str


INTERRUPTED = Completion(error="interrupted: its reply was lost, and its usage is unknown")


class ModelCall(Struct, frozen=True):
    request: ModelRequest
    completion: Completion = INTERRUPTED


class Usage(Struct, frozen=True):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    calls_of_unknown_usage: int = 0


def sum_usage(calls: tuple[ModelCall, ...]) -> Usage:
    """Adds up the calls' tokens."""
    completions = [call.completion for call in calls]
    return Usage(
        len(calls),
        sum(completion.input_tokens or 0 for completion in completions),
        sum(completion.output_tokens or 0 for completion in completions),
        sum(completion.output_tokens is None for completion in completions),
    )


def read_reply(text: str, shape: type[_Shape]) -> _Shape | None:
    """Decodes the JSON object in a reply. It may be bare, fenced, or follow prose or thinking."""
    answer = text.rpartition("</think>")[2]
    fenced = (part.removeprefix("json") for part in answer.split("```")[1::2])
    for candidate in (answer, *fenced, answer[answer.find("{") : answer.rfind("}") + 1]):
        try:
            return msgspec.json.decode(candidate, type=shape, strict=False)
        except (msgspec.DecodeError, ValueError, RecursionError):
            continue
    return None
