"""The proof ledger: a journal of tool calls and one of verdicts. All that enters is redacted."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import anyio
from msgspec import DecodeError, json
from msgspec.structs import replace

from evident.actors.store.messages import AppendToJournal, ReadJournal
from evident.actors.system import Actors
from evident.evidence.proof.records import (
    Proof,
    RecordedToolCall,
    VerdictEntry,
)
from evident.evidence.proof.tool_calls import Observed, recorded
from evident.evidence.run import now
from evident.evidence.text.secrets import redacted

_CALLS, _VERDICTS = "proof-calls", "proof-verdicts"
_Record = TypeVar("_Record")


async def add_calls(actors: Actors, observed: Sequence[Observed]) -> None:
    if lines := await anyio.to_thread.run_sync(
        lambda: tuple(json.encode(recorded(call)) for call in observed)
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


async def calls_of(actors: Actors, session: str) -> tuple[RecordedToolCall, ...]:
    """In order. A subagent has a session of its own, and its calls fall within the delegation."""
    lines = await actors.store.ask(ReadJournal(_CALLS))
    calls = await anyio.to_thread.run_sync(lambda: list(_decoded(lines, RecordedToolCall)))
    delegations = [c for c in calls if c.session == session and c.tool == "delegate_task"]
    ours = (
        call
        for call in calls
        if call.session == session or any(d.began <= call.ended <= d.ended for d in delegations)
    )
    return tuple(sorted(ours, key=lambda call: call.ended))


async def verdicts(actors: Actors) -> list[VerdictEntry]:
    return list(_decoded(await actors.store.ask(ReadJournal(_VERDICTS)), VerdictEntry))


def _decoded(lines: Iterable[bytes], kind: type[_Record]) -> Iterator[_Record]:
    for line in lines:
        with suppress(DecodeError):  # a crash cut it short
            yield json.decode(line, type=kind)
