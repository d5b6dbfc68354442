"""A few sentences and tables, as both the terminal and a page of HTML can show them."""

from msgspec import Struct


class Table(Struct, frozen=True):
    title: str
    heading: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    otherwise: str = ""  # what is said if it has no rows
    links: tuple[str, ...] = ()  # for each row, a file beside the page, or nothing


class Sheet(Struct, frozen=True):
    title: str
    headline: str
    notes: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
