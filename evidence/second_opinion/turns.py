"""Builds what a verifier is shown of one turn of a conversation."""

from typing import Literal

from msgspec import Struct

from evident.evidence.llm.records import estimate_tokens
from evident.evidence.text.normalize import clip
from evident.evidence.text.secrets import redact_json_or_text, redacted

# Levels of detail, from the most to the least. The first that fits the model's window is used.
_CALLS_AND_LENGTH = ((30, 4000), (30, 1500), (16, 700), (8, 300), (3, 120))
_LONGEST_DIGEST = 1500


class ToolCall(Struct, frozen=True):
    tool: str
    arguments: str
    result: str


class FileRequest(Struct, frozen=True, kw_only=True):
    """A verifier's use of a file tool."""

    tool: Literal["read_file", "search_files"]
    path: str = "."
    text: str = ""  # What to search for, or to find in a long file.


class Turn(Struct, frozen=True, omit_defaults=True):
    """What one turn added to a conversation."""

    request: str
    calls: tuple[ToolCall, ...]
    reply: str
    calls_not_shown: int = 0
    your_reads: tuple[ToolCall, ...] = ()  # What this verifier has read with its file tools.


def build_turn_case(turn: Turn, room: int) -> Turn:
    """Redacts a turn and fits it into `room` tokens.

    Redaction comes first, because a key that has been cut in half is no longer recognised.
    """
    request, reply = redacted(turn.request), redacted(turn.reply)
    calls, reads = _redact_calls(turn.calls), _redact_calls(turn.your_reads)
    for most, length in _CALLS_AND_LENGTH:
        kept = calls[-most:]
        case = Turn(
            clip(request, length),
            _shorten_calls(kept, length),
            clip(reply, 4 * length),
            turn.calls_not_shown + len(calls) - len(kept),
            _shorten_calls(reads, 2 * length),
        )
        if estimate_tokens(case) <= room:
            break
    return case


def digest_turn(turn: Turn) -> str:
    """Returns a redacted summary of the turn, for the engagement gate."""
    calls = ", ".join(f"{c.tool} {clip(c.arguments, 60)}" for c in _redact_calls(turn.calls))
    lines = (
        f"Request: {clip(redacted(turn.request), 350)}",
        f"Tool calls ({len(turn.calls) + turn.calls_not_shown}): {clip(calls, 450)}",
        f"Reply: {_cut_middle(redacted(turn.reply), 650)}",
    )
    return clip("\n".join(lines), _LONGEST_DIGEST)


def _redact_calls(calls: tuple[ToolCall, ...]) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(call.tool, redact_json_or_text(call.arguments), redact_json_or_text(call.result))
        for call in calls
    )


def _shorten_calls(calls: tuple[ToolCall, ...], length: int) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(clip(c.tool, 80), clip(c.arguments, length // 2), _cut_middle(c.result, length))
        for c in calls
    )


def _cut_middle(text: str, length: int) -> str:
    """Keeps both ends, because a command's output often ends with its summary."""
    half = (length - 1) // 2
    return text if len(text) <= length else f"{text[:half]}…{text[-half:]}"
