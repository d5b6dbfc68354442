"""A baseline as the list of baselines shows it.

The CLI imports this module, so it imports nothing heavy.
"""

from msgspec import Struct

from evident.evidence.gate.records import Project


class BaselineListing(Struct, frozen=True, kw_only=True):
    name: str
    platforms: tuple[str, ...]
    url: str | None
    saved_at: str | None
    accepted_violations: int
    path: str
    copy_of: str | None = None  # the name that its project's gates give, if another has it
    project: Project | None = None
