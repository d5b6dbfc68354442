"""The store's messages about journals, which are append-only files of lines."""

from evident.actors.runtime.message import Request


class AppendToJournal(Request[None], frozen=True):
    journal: str
    lines: tuple[bytes, ...]


class ReadJournal(Request[tuple[bytes, ...]], frozen=True):
    """Replies with the lines, oldest first. They may include one that a crash cut short."""

    journal: str


JournalRequest = AppendToJournal | ReadJournal
