"""Reading a checks file as people type one, and writing one. A mistake is named with its line."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from daemon.config import decoded
from evidence.problem import Unavailable
from evidence.retest.records import Check
from evidence.text import as_read

_LISTS = ("open", "says", "never_says")
_TEXTS = ("name", "page", "within")
_TABLES = ("check", "checks")
_HEADER = re.compile(r"""\s*\[\[?\s*["']?checks?["']?\s*\]""", re.IGNORECASE)


class Entry(NamedTuple):
    check: Check
    page_line: int


class ChecksFile(NamedTuple):
    site: str
    mobile: bool
    entries: list[Entry]


def mistake(path: Path, line: int, cause: str) -> Unavailable:
    return Unavailable("bad_checks_file", f"{path}, line {line}: {cause}")


def read(path: Path) -> ChecksFile:
    return _Reader(path, decoded(path.read_bytes())).read()


def written(site: str, checks: Iterable[Mapping[str, Any]], *, mobile: bool) -> str:
    import tomlkit  # slow to import, and only this needs it

    return tomlkit.dumps(
        {"site": site, **({"mobile": True} if mobile else {}), "check": list(checks)}
    )


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._text = text
        self._lines = text.split("\n")
        # TOML would keep [[check]] and [[Check]] apart, and refuse a second [check].
        self._starts = [n for n, line in enumerate(self._lines, start=1) if _HEADER.match(line)]

    def read(self) -> ChecksFile:
        top = self._keys(self._parsed(), ("site", "mobile", *_TABLES), 0)
        tables = top.get("check", top.get("checks", []))
        if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
            raise mistake(self._path, 1, "it has no checks; begin each with a line [[check]].")
        if not isinstance(mobile := top.get("mobile", False), bool):
            raise self._at("mobile", 0, "`mobile` is true or false.")
        starts = self._starts if len(self._starts) == len(tables) else [0] * len(tables)
        entries = [self._entry(table, start) for table, start in zip(tables, starts, strict=True)]
        return ChecksFile(self._one(top.get("site", ""), "site", 0), mobile, entries)

    def _parsed(self) -> dict[str, Any]:
        lines = (
            "[[check]]" if n in self._starts else line for n, line in enumerate(self._lines, 1)
        )
        try:
            return tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).partition(" (at ")
        line = (
            int(found[1])
            if (found := re.search(r"line (\d+)", place))
            else len(self._text.rstrip().split("\n"))
        )
        if re.search("= *\\[? *[“”‘’]", self._lines[line - 1]):
            cause = 'text goes between straight quotes, as in "this"'
        elif cause == "Invalid value":
            cause = 'text goes between quotes, as in says = "$24 / month"'
        elif cause == "Cannot overwrite a value":
            cause = "this key is given twice; use a list, or begin another [[check]]"
        raise mistake(self._path, line, f"{cause[0].lower()}{cause[1:]}.")

    def _entry(self, table: Mapping[str, Any], start: int) -> Entry:
        given = self._keys(table, (*_TEXTS, *_LISTS), start)
        texts = {key: self._one(given.get(key, ""), key, start) for key in _TEXTS}
        lists = {key: self._several(given.get(key, []), key, start) for key in _LISTS}
        if not (said := (*lists["says"], *lists["never_says"])):
            raise mistake(
                self._path,
                max(start, 1),
                "this check has no `says` or `never_says`, so it could never fail.",
            )
        page = texts["page"] or "/"
        name = texts["name"] or f"{page} {'says' if lists['says'] else 'never says'} “{said[0]}”"
        check = Check(name=name, page=page, within=texts["within"], **lists)
        return Entry(check, self._line_of("page", start))

    def _keys(self, table: Mapping[str, Any], known: Collection[str], start: int) -> dict[str, Any]:
        named: dict[str, Any] = {}
        for typed, value in table.items():
            key = re.sub(r"[-\s]+|(?<=[a-z])(?=[A-Z])", "_", typed.strip()).lower()
            if key in named:
                raise self._at(typed, start, f"`{key}` is given twice.")
            if key in ("site", "mobile") and key not in known:
                raise self._at(typed, start, f"`{key}` goes at the top, above the first [[check]].")
            if key not in known:
                guess = difflib.get_close_matches(key, known, 1)
                advice = f"did you mean `{guess[0]}`?" if guess else f"use {', '.join(known)}."
                if key in (*_TEXTS, *_LISTS):
                    advice = "put a line [[check]] above it."
                raise self._at(typed, start, f"there is no key `{typed}` here; {advice}")
            named[key] = value
        return named

    def _one(self, value: object, key: str, start: int) -> str:
        only = value[0] if isinstance(value, list) and len(value) == 1 else value
        # A float would lose its last zero, so only a whole number is taken for its text.
        if isinstance(only, bool) or not isinstance(only, str | int):
            raise self._at(key, start, f"`{key}` takes text between quotes.")
        return " ".join(str(only).split())

    def _several(self, value: object, key: str, start: int) -> tuple[str, ...]:
        texts = tuple(
            self._one(item, key, start) for item in (value if isinstance(value, list) else [value])
        )
        if not all(map(as_read, texts)):
            raise self._at(key, start, f"`{key}` holds a blank, which every page would match.")
        return texts

    def _at(self, key: str, start: int, cause: str) -> Unavailable:
        return mistake(self._path, self._line_of(key, start), cause)

    def _line_of(self, key: str, start: int) -> int:
        """In the table that begins at line `start`."""
        spelled = re.escape(key).replace("_", "[-_ ]?")
        assigns = re.compile(rf"""(?:^|[{{,\[])\s*["']?{spelled}["']?\s*[=\]]""", re.IGNORECASE)
        lines = enumerate(self._lines[start:], start=start + 1)
        return next((number for number, line in lines if assigns.search(line)), max(start, 1))
