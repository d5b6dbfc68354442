"""The record of how a run's browser was kept off the network.

The CLI imports this module, so it imports nothing heavy.
"""

from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Private, Public


class Isolation(Struct, frozen=True):
    """Which browser ran, and which layers of network isolation applied to it."""

    mode: Literal["namespace", "flags", "server", "hosted"]
    browser: Public[str]
    layers: Public[tuple[str, ...]]
    note: Public[str] = ""
    server: Private[str] = ""  # the origin of a browser that is not ours, without any key
