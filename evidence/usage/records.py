"""The rows of the status views of costs, quality and exposure.

The CLI imports this module, so it imports nothing heavy.
"""

from typing import Literal

from msgspec import Struct

Basis = Literal["reported", "estimated", "partly_unknown", "unknown"]


class Cost(Struct, frozen=True, kw_only=True):
    """The total for one group of calls, such as a day, a model, a site or a run."""

    name: str
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cache_share: float | None  # The cached share of the input, among calls that reported it.
    spend: float | None  # In US dollars. Calls whose spend is unknown are left out.
    basis: Basis
    calls_of_unknown_usage: int
    calls_of_unknown_spend: int


class SavedTestStatus(Struct, frozen=True):
    """A saved test and its latest outcome."""

    test_id: str
    site: str
    title: str
    last_outcome: str
    at: str | None


class FeedbackCounts(Struct, frozen=True):
    """How many findings their owners accepted and rejected on one day."""

    day: str
    accepted: int
    rejected: int


class Reliability(Struct, frozen=True):
    """How often one model's replies were unusable, on one day or over all days."""

    model: str
    day: str | None
    replies: int = 0
    format_failures: int = 0  # Replies that had no JSON object.
    malformed_pieces: int = 0
    findings: int = 0
    unbound_quotes: int = 0


class ContactedHost(Struct, frozen=True):
    origin: str
    why: tuple[str, ...]
    kinds: tuple[str, ...]
    requests: int
    runs: int
    last_run: str
    last_at: str


class Disclosure(Struct, frozen=True):
    """What was sent to one model about one site."""

    model: str
    route: str
    server: str  # Empty for a client's model.
    site: str
    purposes: tuple[str, ...]
    calls: int
    characters: int
    pictures: int
