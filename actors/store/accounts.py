"""Each run's account, kept until the run changes, and the day's model calls for its ceiling."""

from collections.abc import Callable
from contextlib import suppress

import apsw
from msgspec import DecodeError, json

from actors.store import messages as m
from actors.store.index import Index
from evidence.accounts.account import Account, account_of, charge_of
from evidence.accounts.prices import Charge
from evidence.model import ModelRequest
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
            listed.append(_decoded(kept) or _worked_out(index, load, run_id, state != "running"))
        except (Problem, OSError):
            unreadable.append(run_id)
    return m.Accounts(tuple(listed), tuple(unreadable), _today(index))


def _decoded(kept: str | None) -> Account | None:
    with suppress(DecodeError):
        return json.decode(kept, type=Account) if kept else None
    return None


def _worked_out(index: Index, load: Callable[[str], Run], run_id: str, has_ended: bool) -> Account:
    # Held, or a write could land between the reading and the keeping. So `load` takes no lock.
    with index.held():
        account = account_of(load(run_id))
        if has_ended:
            with suppress(apsw.FullError, apsw.IOError, apsw.ReadOnlyError):  # it only saves time
                _keep(index, account)
    return account


def _keep(index: Index, account: Account) -> None:
    index.run("REPLACE INTO accounts VALUES (?, ?)", account.run_id, _text(account))


def restore(index: Index, run: Run) -> None:
    """Its account, and any of today's calls that the ceiling has lost count of."""
    run_id = run.plan.run_id
    if run.receipt:
        _keep(index, account_of(run))
    for number, call in enumerate(run.model_calls):
        if (day := call.request.sent_at[:10]) == now()[:10]:
            row = run_id, number, day, _text(_most(call.request))
            if index.run("INSERT OR IGNORE INTO charges VALUES (?, ?, ?, ?) RETURNING 1", *row):
                settle(index, m.SaveCompletion(run_id, number, call.completion))


def _most(sent: ModelRequest) -> Charge:
    prompt = sent.prompt
    return Charge(
        sent.model, "", prompt.most_tokens - prompt.max_tokens, None, prompt.max_tokens, None
    )


def outdate(index: Index, run_id: str) -> None:
    index.run("DELETE FROM accounts WHERE run_id = ?", run_id)


def reserve(index: Index, request: m.SaveModelRequest, number: int) -> None:
    """A call counts as the most it could use until its reply says otherwise."""
    sent, most = request.request, _most(request.request)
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
