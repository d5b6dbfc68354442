import pytest

from evidence.budget import Amounts, Budget
from evidence.ledger import MAX_EVENTS, Ledger, Request
from evidence.problem import Exhausted


def test_spending_past_a_limit_charges_nothing_and_names_the_setting():
    budget = Budget(Amounts(requests=2))
    budget.spend("requests")
    with pytest.raises(Exhausted, match="max_requests"):
        budget.spend("requests", 2)
    assert (budget.account.spent.requests, budget.account.exhausted) == (1, ("requests",))


def test_a_lease_holds_its_share_until_it_settles():
    budget = Budget(Amounts(requests=10))
    first = budget.lease(Amounts(requests=6))
    assert budget.lease(Amounts(requests=6)).limits.requests == 4
    first.report(Amounts(requests=2))
    first.report(Amounts(requests=1))  # overtaken on its way
    assert (budget.left("requests"), budget.account.spent.requests) == (0, 2)
    first.settle()
    assert budget.left("requests") == 4


def test_a_full_ledger_keeps_its_counts_and_makes_room_for_a_refusal():
    ledger = Ledger()
    for number in range(MAX_EVENTS + 10):
        ledger.record(Request(f"https://a.example/{number}", "fetched"))
    ledger.record(Request("https://b.example/", "refused", "No."))
    traffic = Ledger.merged([ledger.traffic])
    assert len(traffic.requests) == MAX_EVENTS
    assert traffic.requests[-1].outcome == "refused"
    assert (traffic.counts, traffic.omitted) == ({"fetched": MAX_EVENTS + 10, "refused": 1}, 11)
