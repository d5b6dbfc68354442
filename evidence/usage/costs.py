"""Tokens and spend, summed. What nobody reported stays unknown, and is never counted as free."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from evident.evidence.usage.prices import Price, estimate, price_of
from evident.evidence.usage.run_usage import CallUsage, RunUsage

Basis = Literal["reported", "estimated", "partly_unknown", "unknown"]


class Cost(Struct, frozen=True, kw_only=True):
    name: str
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cache_share: float | None  # of the input of those calls that said
    spend: float | None  # US dollars, without the calls of unknown spend
    basis: Basis
    calls_of_unknown_usage: int
    calls_of_unknown_spend: int


def costs_by(
    accounts: Sequence[RunUsage],
    prices: Sequence[Price],
    name: Callable[[RunUsage, CallUsage], str],
) -> tuple[Cost, ...]:
    """In the order in which the accounts first name them."""
    groups: defaultdict[str, list[CallUsage]] = defaultdict(list)
    for account in accounts:
        for call in reversed(account.calls):
            groups[name(account, call)].append(call)
    return tuple(cost_of(group, calls, prices) for group, calls in groups.items())


def cost_of(name: str, calls: Sequence[CallUsage], prices: Sequence[Price]) -> Cost:
    charges = [call.charge for call in calls]
    reported = [charge.reported for charge in charges if charge.reported is not None]
    guesses = [estimate(c, price_of(c, prices)) for c in charges if c.reported is None]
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
