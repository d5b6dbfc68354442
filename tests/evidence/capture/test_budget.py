import pytest
from hypothesis import given
from hypothesis import strategies as st

from evident.evidence.capture.budget import Amounts, Budget
from evident.evidence.capture.request_log import MAX_EVENTS, LoggedRequest, RequestLog
from evident.evidence.errors import Exhausted


def test_spending_past_a_limit_charges_nothing_and_names_the_setting():
    budget = Budget(Amounts(requests=2))
    budget.spend("requests")
    with pytest.raises(Exhausted, match="max_requests"):
        budget.spend("requests", 2)
    assert (budget.lease_report.spent.requests, budget.lease_report.exhausted) == (1, ("requests",))


def test_a_lease_holds_its_share_until_it_settles():
    budget = Budget(Amounts(requests=10))
    first = budget.lease(Amounts(requests=6))
    assert budget.lease(Amounts(requests=6)).limits.requests == 4
    first.report(Amounts(requests=2))
    first.report(Amounts(requests=1))  # overtaken on its way
    assert (budget.left("requests"), budget.lease_report.spent.requests) == (0, 2)
    first.settle()
    assert budget.left("requests") == 4


MOVES = st.tuples(
    st.sampled_from(["spend", "lease", "report", "settle"]),
    st.sampled_from(["requests", "tokens"]),
    st.integers(0, 30),
    st.integers(0, 3),
)


@given(st.integers(0, 60), st.lists(MOVES, min_size=8, max_size=40))
def test_in_any_order_nothing_is_spent_twice_or_lost(limit, moves):
    budget = Budget(Amounts(requests=limit, tokens=limit))
    spent, refused, open_leases = {"requests": 0, "tokens": 0}, set(), []
    for move, meter, amount, which in moves:
        left = budget.left(meter)
        if move == "spend" and amount > left:
            with pytest.raises(Exhausted) as refusal:
                budget.spend(meter, amount)
            assert refusal.value.code == f"{meter}_exhausted"
            refused.add(meter)
        elif move == "spend":
            budget.spend(meter, amount)
            spent[meter] += amount
        elif move == "lease":
            open_leases.append(budget.lease(Amounts(**{meter: amount})))
            assert open_leases[-1].limits[meter] == min(amount, left)
        elif open_leases and move == "report":
            lease = open_leases[which % len(open_leases)]
            total = min(amount, lease.limits[meter])  # its holder has a Budget of these limits
            spent[meter] += max(0, total - lease.spent[meter])
            lease.report(Amounts(**{meter: total}))
        elif open_leases:
            open_leases.pop(which % len(open_leases)).settle()
        assert budget.lease_report.spent == Amounts(**spent)
        assert set(budget.lease_report.exhausted) == refused
        for name, used in spent.items():
            reserved = sum(lease.limits[name] - lease.spent[name] for lease in open_leases)
            assert used + reserved + budget.left(name) == limit


@given(st.integers(0, 9), st.integers(0, 9), st.integers(0, 30))
def test_a_holder_that_overspends_is_charged_in_full_at_once(limit, wanted, used):
    """A model can use more tokens than were set aside for it."""
    budget = Budget(Amounts(tokens=limit))
    budget.lease(Amounts(tokens=wanted)).report(Amounts(tokens=used))
    assert budget.lease_report.spent.tokens == used
    assert budget.left("tokens") == max(0, limit - max(wanted, used))


def test_a_full_request_log_keeps_its_counts_and_makes_room_for_a_refusal():
    ledger = RequestLog()
    for number in range(MAX_EVENTS + 10):
        ledger.record(LoggedRequest(f"https://a.example/{number}", "fetched"))
    ledger.record(LoggedRequest("https://b.example/", "refused", "No."))
    traffic = RequestLog.merge([ledger.traffic])
    assert len(traffic.requests) == MAX_EVENTS
    assert traffic.requests[-1].outcome == "refused"
    assert (traffic.counts, traffic.omitted) == ({"fetched": MAX_EVENTS + 10, "refused": 1}, 11)
