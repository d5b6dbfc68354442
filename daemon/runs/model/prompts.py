"""Builds prompts from the instruction files in `daemon/prompts/`, sized to the model's window."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
from msgspec import Struct

from evident.daemon.ipc.tool_json_schemas import build_schema
from evident.daemon.settings.schema import SMALLEST_WINDOW, Settings
from evident.evidence.llm.records import Attachment, Prompt

# A smaller window gets only the part of an instruction file that comes before its `---` line.
_WINDOW_FOR_GUIDANCE = 12_000


class PromptSpec(NamedTuple):
    """One kind of model call: its instructions, the shape of its reply, and its limits."""

    name: str  # The name of its file in `daemon/prompts/`.
    shape: type[Struct]
    max_tokens: int
    seconds: int


class Prompter(NamedTuple):
    window: int  # The most tokens for one call, in and out.
    seconds: int  # The time limit for every call. With 0, each kind of call keeps its own.

    @classmethod
    def of(cls, settings: Settings) -> "Prompter":
        # One call may use at most half of the run's tokens, which leaves some for the others.
        share = max(SMALLEST_WINDOW, settings.max_model_tokens // 2)
        return cls(min(settings.model_context_tokens, share), settings.model_seconds)

    def room(self, spec: PromptSpec) -> int:
        """Returns how many tokens are left for the evidence in a prompt of this kind."""
        return self.window - self.prompt(spec, "", "").most_tokens

    def prompt(
        self, spec: PromptSpec, purpose: str, given: object, images: tuple[Attachment, ...] = ()
    ) -> Prompt:
        """Builds a prompt. `given` is the user message, and is sent as JSON unless it is text."""
        schema = build_schema(spec.shape)
        # A server that enforces the schema would let a model skip every optional field.
        schema["required"] = list(schema["properties"])
        essentials, _, guidance = _read_instructions(spec.name).partition("\n---\n")
        instructions = essentials + guidance * (self.window >= _WINDOW_FOR_GUIDANCE)
        return Prompt(
            purpose=purpose,
            # Many servers ignore `response_format` and clients lack it, so the text has the schema.
            system=f"{instructions}\nAnswer with one JSON object in this schema:\n{_json(schema)}",
            text=given if isinstance(given, str) else _json(given),
            images=images,
            schema=schema,
            max_tokens=min(spec.max_tokens, self.window // 4),
            seconds=self.seconds or spec.seconds,
        )


@cache
def _read_instructions(name: str) -> str:
    return files("evident.daemon").joinpath(f"prompts/{name}.md").read_text(encoding="utf-8")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
