"""Sums over stored runs, against a real store and the files that it wrote."""

import json
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evident.actors.store import messages as m
from evident.actors.store.store import Store
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.request_log import MAX_EVENTS, LoggedRequest, RequestLog
from evident.evidence.errors import Exhausted
from evident.evidence.llm.records import Completion, ModelRequest, Prompt
from evident.evidence.run import Receipt, now
from evident.evidence.stored_plan import StoredPlan, restore_plan
from evident.evidence.usage.costs import sum_costs, sum_costs_by
from evident.evidence.usage.prices import Ceiling, Charge, estimate_cost, find_price, parse_price

PRICES = (parse_price("small=2/10/1"),)
PROMPT = Prompt(purpose="review", system="s" * 300, text="", schema={}, max_tokens=900, seconds=1)
counts = st.none() | st.integers(0, 10**6)
replies = st.none() | st.builds(
    Completion,
    text=st.just("{}"),
    model=st.sampled_from(["small", "small-2026-01-31", "large", ""]),
    input_tokens=counts,
    output_tokens=counts,
    cached_tokens=counts,
    cost=st.none() | st.floats(0, 5),
)
events = st.tuples(
    st.sampled_from(["call", "call", "call", "finish", "delete", "look"]),
    st.integers(0, 3),
    st.sampled_from(["2026-03-01", "2026-03-02"]),
    replies,
)


def create(store, run_id):
    url = f"https://site{int(run_id) % 2}.example/"
    plan = restore_plan(
        StoredPlan(
            run_id=run_id, kind="scan", created_at=now(), url=url, objective=None, limits=Amounts()
        )
    )
    store.serve(m.CreateRun(plan, 100))


def call(store, run_id, reply, sent_at=None, ceiling=Ceiling()):  # noqa: B008
    request = ModelRequest(route="hermes", model="", prompt=PROMPT, sent_at=sent_at or now())
    number = store.serve(m.SaveModelRequest(run_id, request, ceiling))
    if reply:
        store.serve(m.SaveCompletion(run_id, number, reply))


def on_disk(home):
    total = Counter()
    for request in home.glob("runs/*/model-*-request.json"):
        file = request.with_name(request.name.replace("request", "reply"))
        reply = json.loads(file.read_text()) if file.exists() else {}
        read, cached, wrote = (reply.get(f"{n}_tokens") for n in ("input", "cached", "output"))
        total.update(
            calls=1, input_tokens=read or 0, cached_tokens=cached or 0, output_tokens=wrote or 0
        )
        if reply.get("cost") is not None:
            total["spend"] += reply["cost"]
        elif None not in (read, wrote) and (
            reply["model"].startswith("small") or read + wrote == 0
        ):
            total["spend"] += (2 * read - min(cached or 0, read) + 10 * wrote) / 1e6
        else:
            total["calls_of_unknown_spend"] += 1
    return total


@settings(max_examples=60)
@given(st.lists(events, max_size=25))
def test_every_grouping_adds_up_to_the_stored_receipts(history):
    with tempfile.TemporaryDirectory() as folder:
        store, there = Store(home := Path(folder)), set()
        for event, run, day, reply in history:
            if (run_id := f"{run:04}") not in there:
                create(store, run_id)
                there.add(run_id)
            if event == "call":
                call(store, run_id, reply, f"{day}T12:00:00Z")
            elif event == "finish":
                store.serve(m.FinishRun(run_id, Receipt(finished_at=now()), ""))
            elif event == "delete":
                store.serve(m.DeleteRun(run_id))
                there.remove(run_id)
            else:
                store.serve(m.ListUsage())
        accounts, expected = store.serve(m.ListUsage()).runs, on_disk(home)
        store.close()
    keys = (lambda a, _: a.run_id, lambda a, _: a.site, lambda _, c: c.day, lambda _, c: c.model)
    total = sum_costs("", [each for account in accounts for each in account.calls], PRICES)
    for rows in ([total], *(sum_costs_by(accounts, PRICES, key) for key in keys)):
        for name in (
            "calls",
            "input_tokens",
            "cached_tokens",
            "output_tokens",
            "spend",
            "calls_of_unknown_spend",
        ):
            summed = sum(getattr(row, name) or 0 for row in rows)
            assert summed == pytest.approx(expected[name], rel=0, abs=1e-5)


@pytest.mark.parametrize(
    ("typed", "served", "cost"),
    [
        ("small=2/10", "small", 12),
        ("Small: $2.00 / $10.00 / $.50", "small-20260131", 11.25),
        ("org/small:8b 2/10", "org/small:8b", 12),
        ("small=2/10", "small-mini", None),
    ],
)
def test_a_price_is_read_as_typed_and_applies_to_its_own_model_alone(typed, served, cost):
    charge = Charge("", served, 1_000_000, 500_000, 1_000_000, None)
    assert estimate_cost(charge, find_price(charge, [parse_price(typed)])) == cost


def test_the_ceiling_counts_an_open_call_at_its_most_and_outlasts_a_deleted_run(tmp_path):
    store, ceiling = Store(tmp_path), Ceiling(tokens=2100)
    create(store, "0001")
    call(store, "0001", Completion(text="", input_tokens=90, output_tokens=10), ceiling=ceiling)
    call(store, "0001", None, ceiling=ceiling)
    call(store, "0001", None, ceiling=ceiling)
    store.serve(m.DeleteRun("0001"))
    create(store, "0002")
    with pytest.raises(Exhausted, match="come to 2,100 tokens, this one could add 1,000"):
        call(store, "0002", None, ceiling=ceiling)
    with pytest.raises(Exhausted, match="without prices"):
        call(store, "0002", None, ceiling=Ceiling(spend=5))
    with pytest.raises(Exhausted, match=r"max_daily_spend is \$0.02"):
        call(store, "0002", None, ceiling=Ceiling(spend=0.02, prices=PRICES))
    assert on_disk(tmp_path)["calls"] == 0
    store.close()


def test_a_reported_cost_counts_towards_the_ceiling_without_token_counts(tmp_path):
    store, ceiling = Store(tmp_path), Ceiling(spend=5, prices=PRICES)
    create(store, "0001")
    call(store, "0001", Completion(text="", cost=5), ceiling=ceiling)
    with pytest.raises(Exhausted, match=r"come to \$5,"):
        call(store, "0001", None, ceiling=ceiling)
    store.close()


def test_a_host_is_counted_even_when_its_requests_are_too_many_to_list():
    ledger = RequestLog()
    for number in range(MAX_EVENTS):
        ledger.record(LoggedRequest(f"https://a.example/{number}", "fetched", kind="image"))
    ledger.record(LoggedRequest("https://b.example/x", "fetched", kind="font"))
    ledger.record(LoggedRequest("https://c.example/x", "refused", kind="font"))
    assert RequestLog.merge([ledger.traffic] * 2).contacts == (
        ("https://a.example", "image", 2 * MAX_EVENTS),
        ("https://b.example", "font", 2),
    )
