"""What a run may spend, and what it has spent.

A run has one `Budget`. A spender that works elsewhere, such as the browser, takes a `Lease` on part
of it, reports its running total, and settles when it is done. A group of spenders that must not
crowd out the others, as the AI answers must not crowd out the site, takes its leases from a share.
"""

from typing import Literal, Self, get_args

from msgspec import Struct

from evident.evidence.audience import Private, Public
from evident.evidence.errors import Exhausted

Meter = Literal[
    "seconds", "pages", "steps", "requests", "body_bytes", "image_bytes", "model_calls", "tokens"
]
METERS: tuple[Meter, ...] = get_args(Meter)

SETTING_OF: dict[Meter, str] = {
    "seconds": "review_seconds, --seconds",
    "pages": "review_max_pages, --max-pages",
    "steps": "max_steps",
    "requests": "max_requests (max_local_requests for a local site)",
    "body_bytes": "max_body_bytes",
    "image_bytes": "max_image_bytes",
    "tokens": "max_model_tokens",
}


class Amounts(Struct, frozen=True):
    """An amount for each meter, used both for limits and for what was spent."""

    seconds: Public[int] = 0
    pages: Public[int] = 0
    steps: Public[int] = 0
    requests: Public[int] = 0
    body_bytes: Public[int] = 0
    image_bytes: Public[int] = 0
    model_calls: Private[int] = 0
    tokens: Private[int] = 0

    def __getitem__(self, meter: Meter) -> int:
        amount: int = getattr(self, meter)
        return amount

    def __add__(self, other: "Amounts") -> "Amounts":
        return Amounts(**{meter: self[meter] + other[meter] for meter in METERS})

    def __sub__(self, other: "Amounts") -> "Amounts":
        """Subtracts each meter, and stops at zero."""
        return Amounts(**{meter: max(0, self[meter] - other[meter]) for meter in METERS})

    @property
    def for_reading(self) -> "Amounts":
        """Only the meters that reading pages uses."""
        return Amounts(
            requests=self.requests, body_bytes=self.body_bytes, image_bytes=self.image_bytes
        )


_MIB = 1024 * 1024

# A scan sets ANSWERS_SHARE aside for its AI answers' sources and competitors, but only if that
# leaves SITE_SHARE for the site itself. The default limits are the sum of the two.
SITE_SHARE = Amounts(requests=1500, body_bytes=128 * _MIB, image_bytes=12 * _MIB)
ANSWERS_SHARE = Amounts(requests=800, body_bytes=128 * _MIB, image_bytes=6 * _MIB)


class LeaseReport(Struct, frozen=True):
    """What a lease holder has spent so far, and the meters on which it wanted more."""

    spent: Amounts = Amounts()
    exhausted: tuple[Meter, ...] = ()


def exhausted_error(meter: Meter) -> Exhausted:
    """Returns the error for a meter that has run out, with the setting that raises it."""
    or_plan = "" if meter == "tokens" else " or the plan's own limit"
    advice = f"raise {SETTING_OF[meter]}{or_plan}." if meter in SETTING_OF else ""
    return Exhausted(
        f"{meter}_exhausted", f"The run used up its budget of {meter.replace('_', ' ')}.", advice
    )


class Budget:
    def __init__(self, limits: Amounts) -> None:
        self.limits = limits
        self._spent = dict.fromkeys(METERS, 0)
        self._leases: list[Lease] = []
        self._shares: list[Budget] = []
        self._exhausted: set[Meter] = set()

    @property
    def spent(self) -> Amounts:
        """The total so far, with what its leases and shares have spent."""
        leased = sum((lease.spent for lease in self._leases), Amounts(**self._spent))
        return sum((share.spent for share in self._shares), leased)

    @property
    def lease_report(self) -> LeaseReport:
        """The totals to send back, when this budget is another process's copy of a lease."""
        return LeaseReport(self.spent, tuple(m for m in METERS if m in self._exhausted))

    def left(self, meter: Meter) -> int:
        """Returns how much is neither spent nor reserved."""
        leased = sum(lease.amount_held(meter) for lease in self._leases)
        shared = sum(share.limits[meter] for share in self._shares)
        return max(0, self.limits[meter] - self._spent[meter] - leased - shared)

    def has_left(self, wanted: Amounts) -> bool:
        return all(wanted[meter] <= self.left(meter) for meter in METERS)

    def spend(self, meter: Meter, amount: int = 1) -> None:
        """Charges `amount`. If it does not fit, this charges nothing and raises `Exhausted`."""
        if amount > self.left(meter):
            self.exhaust(meter)
            raise exhausted_error(meter)
        self._spent[meter] += amount

    def exhaust(self, meter: Meter) -> None:
        """Records that a spender wanted more of this meter than was left."""
        self._exhausted.add(meter)

    def lease(self, wanted: Amounts) -> "Lease":
        """Reserves as much of `wanted` as is left, until the lease is settled."""
        self._leases.append(lease := Lease(self._limit_to_left(wanted)))
        return lease

    def share(self, wanted: Amounts) -> "Budget":
        """Permanently reserves as much of `wanted` as is left, as a budget within this one.

        What the share spends counts here too. A share that runs out does not exhaust this budget.
        """
        self._shares.append(share := Budget(self._limit_to_left(wanted)))
        return share

    def _limit_to_left(self, wanted: Amounts) -> Amounts:
        return Amounts(**{meter: min(wanted[meter], self.left(meter)) for meter in METERS})


def reserve_for_answers(budget: Budget) -> Budget | None:
    """Sets the AI answers' share aside, or returns None if the site could not spare it."""
    return budget.share(ANSWERS_SHARE) if budget.has_left(SITE_SHARE + ANSWERS_SHARE) else None


def estimate_crawl(pages: int) -> Amounts:
    """Returns room for a redirect on every page, and for the sitemaps and robots.txt."""
    if not pages:
        return Amounts()
    return Amounts(requests=2 * pages + 100, body_bytes=(64 + pages // 2) * _MIB)


def size_crawl_share(budget: Budget, pages: int) -> Amounts:
    """Returns what the crawl needs, as far as that leaves the browser its own share."""
    wanted = estimate_crawl(pages)
    meters: tuple[Meter, ...] = ("requests", "body_bytes")
    spare = {m: max(budget.left(m) // 4, budget.left(m) - SITE_SHARE[m]) for m in meters}
    return Amounts(**{meter: min(wanted[meter], spare[meter]) for meter in meters})


class Lease:
    """Part of a budget, reserved for one spender. A `with` block settles it at the end."""

    def __init__(self, limits: Amounts) -> None:
        self.limits = limits
        self.spent = Amounts()
        self._settled = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.settle()

    def report(self, spent: Amounts) -> None:
        """Records a running total. Reports may arrive out of order, so the total only grows."""
        self.spent = Amounts(**{m: max(self.spent[m], spent[m]) for m in METERS})

    def settle(self) -> None:
        """Gives back what was not spent."""
        self._settled = True

    def amount_held(self, meter: Meter) -> int:
        """Returns what is reserved or spent. A model may use more tokens than were reserved."""
        return max(self.spent[meter], 0 if self._settled else self.limits[meter])
