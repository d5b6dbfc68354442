"""Each thing that a model is asked: its instructions, the shape of its reply, and its limits."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
from msgspec import Struct

from evident.daemon.ipc.schemas import schema_of
from evident.daemon.settings.schema import SMALLEST_WINDOW, Settings
from evident.evidence.llm.calls import Attachment, Prompt

_ROOMY = 12_000  # a smaller window gets only what comes before the rule in an instruction file


class PromptSpec(NamedTuple):
    name: str  # of its file in prompts/
    shape: type[Struct]
    max_tokens: int
    seconds: int


class Prompter(NamedTuple):
    window: int  # tokens in and out
    seconds: int  # for any call, or 0 for each request's own

    @classmethod
    def of(cls, settings: Settings) -> "Prompter":
        # Half of the run's tokens at most, so that one call leaves some for the others.
        share = max(SMALLEST_WINDOW, settings.max_model_tokens // 2)
        return cls(min(settings.model_context_tokens, share), settings.model_seconds)

    def room(self, request: PromptSpec) -> int:
        """Tokens left for the evidence."""
        return self.window - self.prompt(request, "", "").most_tokens

    def prompt(
        self, request: PromptSpec, purpose: str, given: object, images: tuple[Attachment, ...] = ()
    ) -> Prompt:
        schema = schema_of(request.shape)
        # A server that enforces the schema would let a model skip every optional field.
        schema["required"] = list(schema["properties"])
        essentials, _, guidance = _instructions(request.name).partition("\n---\n")
        said = essentials + guidance * (self.window >= _ROOMY)
        return Prompt(
            purpose=purpose,
            # Many servers ignore `response_format`, and hosts have none, so the words carry it too.
            system=f"{said}\nAnswer with one JSON object in this schema:\n{_json(schema)}",
            text=given if isinstance(given, str) else _json(given),
            images=images,
            schema=schema,
            max_tokens=min(request.max_tokens, self.window // 4),
            seconds=self.seconds or request.seconds,
        )


@cache
def _instructions(name: str) -> str:
    return files("evident.daemon").joinpath(f"prompts/{name}.md").read_text(encoding="utf-8")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
