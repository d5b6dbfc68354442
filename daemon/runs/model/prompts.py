"""Builds prompts from the instruction files in `daemon/prompts/`, sized to the model's window."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from evident.daemon.ipc.tool_json_schemas import build_schema
from evident.daemon.settings.schema import SMALLEST_WINDOW, Settings
from evident.evidence.llm.records import Attachment, Prompt, SearchService, WebPage, fit_items

# A smaller window gets only the part of an instruction file that comes before its `---` line.
_WINDOW_FOR_GUIDANCE = 12_000
_FOR_AN_ANSWER, _SECONDS_WITH_SEARCH = 3000, 150
_FOR_REASONING = 8000  # Tokens. Reasoning counts against a reply's limit.


class PromptSpec(NamedTuple):
    """One kind of model call: its instructions, the shape of its reply, and its limits."""

    name: str  # The name of its file in `daemon/prompts/`.
    shape: type[Struct]
    max_tokens: int
    seconds: int


class Prompter(NamedTuple):
    window: int  # The most tokens for one call, in and out.
    seconds: int  # The time limit for every call. With 0, each kind of call keeps its own.
    output_tokens: int = 0  # The limit on every reply, likewise.

    @classmethod
    def of(cls, settings: Settings) -> "Prompter":
        # One call may use at most half of the run's tokens, which leaves some for the others.
        share = max(SMALLEST_WINDOW, settings.max_model_tokens // 2)
        window = min(settings.model_context_tokens, share)
        return cls(window, settings.model_seconds, settings.model_output_tokens)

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
        essentials, _, guidance = read_instructions(spec.name).partition("\n---\n")
        instructions = essentials + guidance * (self.window >= _WINDOW_FOR_GUIDANCE)
        return Prompt(
            purpose=purpose,
            # Many servers ignore `response_format` and clients lack it, so the text has the schema.
            system=f"{instructions}\nAnswer with one JSON object in this schema:\n{_json(schema)}",
            text=given if isinstance(given, str) else _json(given),
            images=images,
            schema=schema,
            max_tokens=self.limit_reply(spec.max_tokens),
            seconds=self.seconds or spec.seconds,
        )

    def prompt_as_typed(
        self, purpose: str, text: str, search: SearchService, results: Sequence[WebPage]
    ) -> Prompt:
        """Builds a prompt with no schema, and no instructions unless there are search results."""
        numbered = [{"number": n, **asdict(page)} for n, page in enumerate(results, start=1)]
        shown = fit_items(numbered, self.window // 2)
        return Prompt(
            purpose=purpose,
            system=f"{read_instructions('search_results')}\n{_json(shown)}" if shown else "",
            text=text,
            schema={},
            max_tokens=self.limit_reply(_FOR_AN_ANSWER),
            seconds=self.seconds or _SECONDS_WITH_SEARCH,
            search=search,
            results=tuple(results[: len(shown)]),
        )

    def limit_reply(self, for_answer: int) -> int:
        """Returns the output limit for an answer of up to this many tokens, and its reasoning."""
        if self.output_tokens:
            return min(self.output_tokens, 3 * self.window // 4)
        return min(for_answer + _FOR_REASONING, self.window // 4)

    def allow_more_reasoning(self, prompt: Prompt) -> Prompt | None:
        """Returns the prompt with a far higher output limit, if it may have one."""
        most = min(3 * prompt.max_tokens, self.window - prompt.most_tokens + prompt.max_tokens)
        if self.output_tokens or 2 * most < 3 * prompt.max_tokens:
            return None
        return replace(prompt, purpose=f"{prompt.purpose}-longer", max_tokens=most)


@cache
def read_instructions(name: str) -> str:
    return files("evident.daemon").joinpath(f"prompts/{name}.md").read_text(encoding="utf-8")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
