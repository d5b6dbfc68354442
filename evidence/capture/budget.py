"""What a run may spend. Spenders elsewhere take a lease, report as they go, then settle."""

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

    @property
    def for_reading(self) -> "Amounts":
        return Amounts(
            requests=self.requests, body_bytes=self.body_bytes, image_bytes=self.image_bytes
        )


class LeaseReport(Struct, frozen=True):
    """What a lease holder has spent so far, and the meters on which it wanted more."""

    spent: Amounts = Amounts()
    exhausted: tuple[Meter, ...] = ()


def exhaustion(meter: Meter) -> Exhausted:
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
        self._exhausted: set[Meter] = set()

    @property
    def account(self) -> LeaseReport:
        spent = {
            meter: self._spent[meter] + sum(lease.spent[meter] for lease in self._leases)
            for meter in METERS
        }
        return LeaseReport(Amounts(**spent), tuple(m for m in METERS if m in self._exhausted))

    def left(self, meter: Meter) -> int:
        held = sum(lease.held(meter) for lease in self._leases)
        return max(0, self.limits[meter] - self._spent[meter] - held)

    def spend(self, meter: Meter, amount: int = 1) -> None:
        """Charge `amount`. If it does not fit, nothing is charged and the meter is exhausted."""
        if amount > self.left(meter):
            self.exhaust(meter)
            raise exhaustion(meter)
        self._spent[meter] += amount

    def exhaust(self, meter: Meter) -> None:
        self._exhausted.add(meter)

    def lease(self, wanted: Amounts) -> "Lease":
        """Reserve as much of `wanted` as is left."""
        lease = Lease(Amounts(**{m: min(wanted[m], self.left(m)) for m in METERS}))
        self._leases.append(lease)
        return lease


class Lease:
    def __init__(self, limits: Amounts) -> None:
        self.limits = limits
        self.spent = Amounts()
        self._settled = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.settle()

    def report(self, spent: Amounts) -> None:
        """Take a running total. Reports may arrive out of order, so totals only grow."""
        self.spent = Amounts(**{m: max(self.spent[m], spent[m]) for m in METERS})

    def settle(self) -> None:
        """Give back what was not spent."""
        self._settled = True

    def held(self, meter: Meter) -> int:
        """A model may use more tokens than were set aside for it."""
        return max(self.spent[meter], 0 if self._settled else self.limits[meter])
