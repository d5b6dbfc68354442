"""Today's model calls, which the daily ceiling counts. They outlive their runs and the index.

The day's file has a line for each call when it is sent, and another when it is answered.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, Struct, json

from evident.actors.store import messages as m
from evident.actors.store.append_lines import append
from evident.actors.store.paths import CHARGES
from evident.evidence.llm.calls import Completion, ModelRequest
from evident.evidence.run import Run, now
from evident.evidence.usage.prices import Charge
from evident.evidence.usage.run_usage import charge_of


class ChargeLine(Struct, frozen=True):
    run_id: str
    number: int
    charge: Charge


def today(home: Path) -> tuple[Charge, ...]:
    return tuple(_read(home, _day(now())).values())


def reserve(home: Path, request: m.SaveModelRequest, number: int) -> None:
    """Count a call as the most that it could use, until its reply says otherwise."""
    for path in (home / CHARGES).glob("????-??-??.jsonl"):
        if path.stem < _day(now()):
            path.unlink()
    most = _most(request.request)
    request.ceiling.admit(today(home), most)
    _write(home, _day(request.request.sent_at), [ChargeLine(request.run_id, number, most)])


def settle(home: Path, request: m.SaveCompletion) -> None:
    day = _day(now())
    if most := _read(home, day).get((request.run_id, request.number)):
        _write(
            home, day, [ChargeLine(request.run_id, request.number, _used(most, request.completion))]
        )


def restore(home: Path, run: Run) -> None:
    """Count any of the run's calls of today that the file has lost."""
    day = _day(now())
    lines = [
        ChargeLine(run.plan.run_id, number, _used(_most(call.request), call.completion))
        for number, call in enumerate(run.model_calls)
        if _day(call.request.sent_at) == day
    ]
    add_missing(home, day, lines)


def add_missing(home: Path, day: str, lines: list[ChargeLine]) -> None:
    known = _read(home, day) if lines else {}
    if missing := [line for line in lines if (line.run_id, line.number) not in known]:
        _write(home, day, missing)


def _most(sent: ModelRequest) -> Charge:
    prompt = sent.prompt
    return Charge(
        sent.model, "", prompt.most_tokens - prompt.max_tokens, None, prompt.max_tokens, None
    )


def _used(most: Charge, reply: Completion) -> Charge:
    is_counted = reply.input_tokens is not None and reply.output_tokens is not None
    return charge_of(most.asked, reply) if is_counted else most._replace(reported=reply.cost)


def _day(time: str) -> str:
    return time[:10]


def _read(home: Path, day: str) -> dict[tuple[str, int], Charge]:
    charges = {}
    with suppress(FileNotFoundError):
        for text in (home / CHARGES / f"{day}.jsonl").read_bytes().splitlines():
            with suppress(DecodeError, UnicodeDecodeError):  # A crash cut the line short.
                line = json.decode(text, type=ChargeLine)
                charges[line.run_id, line.number] = line.charge
    return charges


def _write(home: Path, day: str, lines: Iterable[ChargeLine]) -> None:
    (home / CHARGES).mkdir(mode=0o700, exist_ok=True)
    append(home / CHARGES / f"{day}.jsonl", json.Encoder().encode_lines(lines), durably=True)
