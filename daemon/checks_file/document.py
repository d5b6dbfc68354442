"""Parses a checks file's TOML with loose spellings, and gives the line of any mistake."""

import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from evident.daemon.checks_file.keys import CHECK_KEYS, TOP_LEVEL_KEYS
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import as_read, clip

_HEADER = re.compile(r"""\s*\[\[?\s*["']?checks?["']?\s*\]""", re.IGNORECASE)


def describe_mistake(name: str, line: int, cause: str) -> Unavailable:
    return Unavailable("bad_checks_file", f"{name}, line {line}: {cause}")


class ChecksDocument:
    """A `start` is the line at which a check's table begins, or 0 for the top of the file."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self._text = text
        self._lines = text.split("\n")
        # TOML would keep [[check]] and [[Check]] apart, and refuse a second [check].
        self.starts = [n for n, line in enumerate(self._lines, start=1) if _HEADER.match(line)]

    def parse(self) -> dict[str, Any]:
        lines = ("[[check]]" if n in self.starts else line for n, line in enumerate(self._lines, 1))
        try:
            return tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError as error:
            cause, _, position = str(error).rpartition(" (at ")
        except (ValueError, RecursionError):
            longest = self._lines.index(max(self._lines, key=len)) + 1
            raise describe_mistake(self.name, longest, "a value is too long or too deep.") from None
        found = re.search(r"line (\d+)", position)
        line = int(found[1]) if found else len(self._text.rstrip().split("\n"))
        if re.search("= *\\[? *[“”‘’]", self._lines[line - 1]):
            cause = 'text goes between straight quotes, as in "this"'
        elif cause == "Invalid value":
            cause = 'text goes between quotes, as in says = "$24 / month"'
        elif cause == "Cannot overwrite a value":
            cause = "this key is given twice; use a list, or begin another [[check]]"
        raise describe_mistake(self.name, line, f"{cause[0].lower()}{clip(cause, 200)[1:]}.")

    def normalize_keys(
        self, table: Mapping[str, Any], known: Collection[str], start: int
    ) -> dict[str, Any]:
        normalized: dict[str, Any] = {}
        for typed, value in table.items():
            key = re.sub(r"[-\s]+|(?<=[a-z])(?=[A-Z])", "_", typed.strip()).lower()
            if key in normalized:
                raise self.mistake_at(typed, start, f"`{key}` is given twice.")
            if key in TOP_LEVEL_KEYS and key not in known:
                raise self.mistake_at(
                    typed, start, f"`{key}` goes at the top, above the first [[check]]."
                )
            if key not in known:
                guess = difflib.get_close_matches(key, known, 1)
                advice = f"did you mean `{guess[0]}`?" if guess else f"use {', '.join(known)}."
                if key in CHECK_KEYS:
                    advice = "put a line [[check]] above it."
                raise self.mistake_at(
                    typed, start, f"there is no key `{clip(typed, 60)}` here; {advice}"
                )
            normalized[key] = value
        return normalized

    def read_text(self, value: object, key: str, start: int) -> str:
        single = value[0] if isinstance(value, list) and len(value) == 1 else value
        # A float would lose its last zero, so the only numbers accepted as text are integers.
        if not (isinstance(single, str) or (type(single) is int and single.bit_length() < 64)):
            raise self.mistake_at(key, start, f"`{key}` takes text between quotes.")
        return " ".join(str(single).split())

    def read_texts(self, value: object, key: str, start: int) -> tuple[str, ...]:
        texts = tuple(
            self.read_text(item, key, start)
            for item in (value if isinstance(value, list) else [value])
        )
        if not all(map(as_read, texts)):
            raise self.mistake_at(
                key, start, f"`{key}` holds a blank, which every page would match."
            )
        return texts

    def mistake_at(self, key: str, start: int, cause: str) -> Unavailable:
        return describe_mistake(self.name, self.find_line(key, start), cause)

    def find_line(self, key: str, start: int) -> int:
        """Returns the line of a key in the table that begins at line `start`."""
        key_pattern = re.escape(key).replace("_", "[-_ ]?")
        assignment = re.compile(
            rf"""(?:^|[{{,\[])\s*["']?{key_pattern}["']?\s*[=\]]""", re.IGNORECASE
        )
        lines = enumerate(self._lines[start:], start=start + 1)
        return next((number for number, line in lines if assignment.search(line)), max(start, 1))
