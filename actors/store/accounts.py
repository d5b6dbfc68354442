"""Each run's account, kept until the run changes, and the day's model calls for its ceiling."""

from collections.abc import Callable

from msgspec import json

from actors.store import messages as m
from actors.store.index import Index
from evidence.accounts.account import Account, account_of, charge_of
from evidence.accounts.prices import Charge
from evidence.problem import Problem
from evidence.run import Run, now


def accounts(index: Index, load: Callable[[str], Run]) -> m.Accounts:
    rows = index.run(
        "SELECT run_id, state, account FROM runs LEFT JOIN accounts USING (run_id) "
        "ORDER BY created_at DESC"
    )
    listed, unreadable = [], []
    for run_id, state, kept in rows:
        try:
            if kept:
                listed.append(json.decode(kept, type=Account))
                continue
            with index.transaction():  # or a write could land between the reading and the keeping
                listed.append(account_of(load(run_id)))
                if state != "running":
                    index.run("REPLACE INTO accounts VALUES (?, ?)", run_id, _text(listed[-1]))
        except (Problem, OSError):
            unreadable.append(run_id)
    return m.Accounts(tuple(listed), tuple(unreadable), _today(index))


def outdate(index: Index, run_id: str) -> None:
    index.run("DELETE FROM accounts WHERE run_id = ?", run_id)


def reserve(index: Index, request: m.SaveModelRequest, number: int) -> None:
    """A call counts as the most it could use until its reply says otherwise."""
    sent, prompt = request.request, request.request.prompt
    most = Charge(
        sent.model, "", prompt.most_tokens - prompt.max_tokens, None, prompt.max_tokens, None
    )
    with index.transaction():
        index.run("DELETE FROM charges WHERE day < ?", now()[:10])
        request.ceiling.admit(_today(index), most)
        row = request.run_id, number, sent.sent_at[:10], _text(most)
        index.run("REPLACE INTO charges VALUES (?, ?, ?, ?)", *row)


def settle(index: Index, request: m.SaveCompletion) -> None:
    reply, call = request.completion, (request.run_id, request.number)
    for (kept,) in index.run("SELECT charge FROM charges WHERE run_id = ? AND number = ?", *call):
        most = json.decode(kept, type=Charge)
        is_counted = reply.input_tokens is not None and reply.output_tokens is not None
        used = charge_of(most.asked, reply) if is_counted else most._replace(reported=reply.cost)
        index.run(
            "UPDATE charges SET charge = ? WHERE run_id = ? AND number = ?", _text(used), *call
        )


def _today(index: Index) -> tuple[Charge, ...]:
    rows = index.run("SELECT charge FROM charges WHERE day = ?", now()[:10])
    return tuple(json.decode(charge, type=Charge) for (charge,) in rows)


def _text(record: object) -> str:
    return json.encode(record).decode()
