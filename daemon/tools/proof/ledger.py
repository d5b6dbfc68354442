"""The proof ledger: a journal of tool calls and a journal of verdicts, both redacted."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import anyio
from msgspec import DecodeError, json
from msgspec.structs import replace

from evident.actors.store.messages import AppendToJournal, ReadJournal
from evident.actors.system import Actors
from evident.evidence.proof.records import Proof, RecordedToolCall, VerdictEntry
from evident.evidence.proof.tool_calls import ObservedToolCall, record_tool_call
from evident.evidence.run import now
from evident.evidence.text.secrets import redacted

_CALLS, _VERDICTS = "proof-calls", "proof-verdicts"
_Record = TypeVar("_Record")


async def add_calls(actors: Actors, observed: Sequence[ObservedToolCall]) -> None:
    if lines := await anyio.to_thread.run_sync(
        lambda: tuple(json.encode(record_tool_call(call)) for call in observed)
    ):
        await actors.store.ask(AppendToJournal(_CALLS, lines))


async def add_verdict(actors: Actors, proof: Proof, session: str, mode: str) -> None:
    claims = tuple(
        replace(c, words=redacted(c.words), reason=redacted(c.reason)) for c in proof.claims
    )
    entry = VerdictEntry(
        at=now(),
        session=session,
        mode=mode,
        verdict=proof.verdict,
        claims=claims,
        error=redacted(proof.error),
    )
    await actors.store.ask(AppendToJournal(_VERDICTS, (json.encode(entry),)))


async def load_session_calls(actors: Actors, session: str) -> tuple[RecordedToolCall, ...]:
    """Returns the session's calls, oldest first, including those of its subagents.

    A subagent has its own session id, so its calls are found by the time of the delegation.
    """
    lines = await actors.store.ask(ReadJournal(_CALLS))
    calls = await anyio.to_thread.run_sync(lambda: list(_decode_lines(lines, RecordedToolCall)))
    delegations = [c for c in calls if c.session == session and c.tool == "delegate_task"]
    own_calls = (
        call
        for call in calls
        if call.session == session or any(d.began <= call.ended <= d.ended for d in delegations)
    )
    return tuple(sorted(own_calls, key=lambda call: call.ended))


async def load_verdicts(actors: Actors) -> list[VerdictEntry]:
    return list(_decode_lines(await actors.store.ask(ReadJournal(_VERDICTS)), VerdictEntry))


def _decode_lines(lines: Iterable[bytes], kind: type[_Record]) -> Iterator[_Record]:
    for line in lines:
        with suppress(DecodeError):  # A crash may have truncated the line.
            yield json.decode(line, type=kind)
