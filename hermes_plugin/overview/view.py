"""The shape of a view, which the tab and the popover both lay out.

Text from a record reaches the page only in a `ViewCell` or a `Figure`, and both redact it.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from threading import Lock
from typing import Literal, TypeVar

from ..redaction.secrets import redacted

PERIOD_DAYS = 30
PERIOD = f"the last {PERIOD_DAYS} days"
MOST_ROWS = 50
_LONGEST_TEXT = 280

_Records = TypeVar("_Records")
Tone = Literal["good", "warning", "bad", "neutral"]


class UnreadableRecords(Exception):
    """Some records cannot be read. The message says why, and is shown in their place."""


@dataclass
class ViewCell:
    text: str = ""
    detail: str = ""  # This is a second, quieter line.
    tone: Tone | None = None  # Text that has a tone is shown as a badge.
    time: float | None = None  # The page shows it in the reader's time zone.
    report: str | None = None  # This is the id of a run whose report the cell opens.
    reply: str | None = None  # This is the id of a reply that the cell rates.
    rating: int | None = None

    def __post_init__(self) -> None:
        self.text, self.detail = _prepare_text(self.text), _prepare_text(self.detail)


@dataclass
class Figure:
    """One headline number."""

    label: str
    value: str
    detail: str = ""
    tone: Tone | None = None

    def __post_init__(self) -> None:
        self.value, self.detail = _prepare_text(self.value), _prepare_text(self.detail)


@dataclass
class ChartBar:
    label: str
    value: float | None  # It is None if the value is unknown.
    text: str


@dataclass
class ViewSection:
    title: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[ViewCell]] = ()
    empty: str = ""  # This is shown if there are no rows.
    note: str = ""
    figures: Sequence[Figure] = ()  # The page gathers these above all the sections.
    chart: Sequence[ChartBar] = ()


@dataclass
class ProfileView:
    note: str
    sections: Sequence[ViewSection]


def build_sections(builders: Mapping[str, Callable[[str], ViewSection]]) -> list[ViewSection]:
    """Calls each builder with its title, in parallel. One that fails does not stop the others."""

    def build(title: str) -> ViewSection:
        try:
            return builders[title](title)
        except UnreadableRecords as error:
            return ViewSection(title, empty=_prepare_text(str(error)))
        except (OSError, KeyError, ValueError, sqlite3.Error) as error:
            return ViewSection(title, empty=_prepare_text(f"The records cannot be read: {error}"))

    with ThreadPoolExecutor(len(builders)) as pool:
        # The context holds the profile that the request is for.
        pending = [pool.submit(copy_context().run, build, title) for title in builders]
        return [section.result() for section in pending]


def read_once(read: Callable[[], _Records]) -> Callable[[], _Records]:
    """Lets sections that are built in parallel share one reading of the records."""
    lock, cached = Lock(), cache(read)

    def get_records() -> _Records:
        with lock:
            return cached()

    return get_records


def get_period_start() -> float:
    """Returns the start of the period's first day, in UTC."""
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return (today - timedelta(days=PERIOD_DAYS - 1)).timestamp()


def parse_time(text: object) -> float | None:
    try:
        return datetime.fromisoformat(str(text)).timestamp()
    except ValueError:
        return None


def describe_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe_tally(words: Iterable[str]) -> str:
    """Returns text such as "3 passed, 1 failed"."""
    return ", ".join(f"{number:,} {word}" for word, number in Counter(words).most_common())


def describe_limit(total: int) -> str:
    """Returns a sentence that says that rows were left out, if any were."""
    return f"The first {MOST_ROWS} of {total:,} are listed." if total > MOST_ROWS else ""


def _prepare_text(text: str) -> str:
    # Redaction comes first, because a secret that has been cut short may not be recognised.
    line = " ".join(redacted(text).split()).encode(errors="replace").decode()
    return line if len(line) <= _LONGEST_TEXT else f"{line[: _LONGEST_TEXT - 1]}…"
