"""The record of a site whose memory, tests and runs were pointed at its new folder.

The CLI imports this module, so it imports nothing heavy.
"""

from msgspec import Struct


class RelinkedSite(Struct, frozen=True, kw_only=True):
    old: str
    new: str
    items: int
    tests: int
    runs: int
    baselines: int
    notes: tuple[str, ...]
