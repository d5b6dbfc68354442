"""Adds up tokens and spend. Usage that was not reported stays unknown, and never counts as free."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from evident.evidence.usage.prices import Price, estimate_cost, find_price
from evident.evidence.usage.records import Basis, Cost
from evident.evidence.usage.run_usage import CallUsage, RunUsage


def sum_costs_by(
    runs: Sequence[RunUsage],
    prices: Sequence[Price],
    name: Callable[[RunUsage, CallUsage], str],
) -> tuple[Cost, ...]:
    """Groups calls by `name` and totals each group, in the order in which they first appear."""
    groups: defaultdict[str, list[CallUsage]] = defaultdict(list)
    for run in runs:
        for call in reversed(run.calls):
            groups[name(run, call)].append(call)
    return tuple(sum_costs(group, calls, prices) for group, calls in groups.items())


def sum_costs(name: str, calls: Sequence[CallUsage], prices: Sequence[Price]) -> Cost:
    """Totals the calls. A reported cost is used where there is one, and otherwise an estimate."""
    charges = [call.charge for call in calls]
    reported = [charge.reported for charge in charges if charge.reported is not None]
    guesses = [estimate_cost(c, find_price(c, prices)) for c in charges if c.reported is None]
    estimated = [guess for guess in guesses if guess is not None]
    unknown = len(guesses) - len(estimated)
    cached = sum(charge.cached_tokens or 0 for charge in charges)
    cacheable = sum(c.input_tokens or 0 for c in charges if c.cached_tokens is not None)
    basis: Basis = "estimated" if estimated else "reported"
    if unknown:
        basis = "partly_unknown" if reported or any(estimated) else "unknown"
    return Cost(
        name=name,
        calls=len(charges),
        input_tokens=sum(charge.input_tokens or 0 for charge in charges),
        cached_tokens=cached,
        output_tokens=sum(charge.output_tokens or 0 for charge in charges),
        cache_share=round(min(1, cached / cacheable), 3) if cacheable else None,
        spend=None if basis == "unknown" else round(sum(reported) + sum(estimated), 6),
        basis=basis,
        calls_of_unknown_usage=sum(charge.output_tokens is None for charge in charges),
        calls_of_unknown_spend=unknown,
    )
