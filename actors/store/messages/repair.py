"""The store's messages about checking and repairing the data folder."""

from typing import ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.errors import Fault


class TryWriting(Request[None], frozen=True):
    """Fails if a file cannot be written in the data folder."""


class CheckDatabase(Request[None], frozen=True):
    """Fails unless the database is undamaged and writable."""


class ReplacedDatabase(Struct, frozen=True):
    set_aside: str | None  # Where the damaged database was moved to.
    partial: tuple[str, ...]  # The tables of Evident 0.1.0 that could not be read in full


class ReplaceDatabase(Request[ReplacedDatabase | None], frozen=True):
    """Replaces a damaged or missing database. Replies with None if it is undamaged and stays."""

    deadline: ClassVar[float] = 600


class SitesChecked(Struct, frozen=True):
    revisions: int
    tests: int
    faults: tuple[Fault, ...]  # One for each file that cannot be read.


class CheckSites(Request[SitesChecked], frozen=True):
    """Reads every site's file, to find the damaged ones."""


class FolderInventory(Struct, frozen=True):
    folders: tuple[str, ...]  # The unlisted runs come first, and then the newest.
    unlisted: tuple[str, ...] = ()  # Folders that the index lacks.
    without_folder: tuple[str, ...] = ()  # Listed runs whose folder is gone.
    is_compared: bool = True  # This is false if the index could not be read.


class ListRunFolders(Request[FolderInventory], frozen=True):
    """Compares the run folders with the index."""


class CheckRuns(Request[tuple[Fault, ...]], frozen=True):
    """Replies with a fault for each of these runs that is damaged."""

    run_ids: tuple[str, ...]


class Reindex(Request[tuple[str, ...]], frozen=True):
    """Lists these runs again from their folders, and replies with those that cannot be read."""

    deadline: ClassVar[float] = 600
    run_ids: tuple[str, ...]


RepairRequest = (
    TryWriting | CheckDatabase | ReplaceDatabase | CheckSites | ListRunFolders | CheckRuns | Reindex
)
