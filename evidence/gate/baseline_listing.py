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
    # This is the name that the project's gates use, if another project already owned that name.
    copy_of: str | None = None
    project: Project | None = None
