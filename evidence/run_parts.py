"""Reads the table of a run's parts from the fields of `Run`.

A field that is annotated with `StoredAs` is a part. Saving, loading and deleting a run all work
from this table, so a new part needs only its field.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from string import Formatter
from typing import Any, Generic, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Struct
from msgspec.structs import replace

_Run = TypeVar("_Run", bound=Struct)

COMPRESSED = ".gz"  # This is added to the name of a record that is stored with gzip.
# What each placeholder in a file name template matches.
_PLACEHOLDERS = {"number": r"\d+", "index": r"\d+", "role": "[a-z]+", "format": "(?:png|jpg)"}


@dataclass(frozen=True, eq=False)
class StoredAs:
    """Names the files of one part in a run's folder."""

    # A part that is a tuple has one file for each item, with the item's position as `{number}`.
    file: str
    # The template for other files that belong to the part, such as its pictures.
    also: str = ""
    # A part can also be saved in stages, as PART-STAGE.json. This gives each stage's fields.
    stages: Mapping[Any, tuple[str, ...]] | None = None


@dataclass(frozen=True)
class Part:
    """One row of the table."""

    name: str
    record_type: type[Any]
    stored_as: StoredAs

    @property
    def is_numbered(self) -> bool:
        return "{number" in self.stored_as.file

    def file_name(self, number: int = 0) -> str:
        return self.stored_as.file.format(number=number)

    def stage_file_name(self, stage: str) -> str:
        return f"{self.name}-{stage}.json"

    def select_files(self, names: Iterable[str]) -> list[str]:
        """Returns the names of the files that hold this part's records, in numerical order."""
        found = filter(re.compile(_to_pattern(self.stored_as.file)).fullmatch, names)
        return sorted(found, key=lambda name: (len(name.removesuffix(COMPRESSED)), name))


class PartTable(Generic[_Run]):
    """The parts of a run. Those given as `on_demand` are stored with it, but loaded separately."""

    def __init__(self, run_type: type[_Run], on_demand: Iterable[Part] = ()) -> None:
        self.run_type = run_type
        self.fields = tuple(_read_parts(run_type))
        self._by_name = {part.name: part for part in (*self.fields, *on_demand)}
        templates = (t for part in self._by_name.values() for t in _file_templates(part))
        self._files = re.compile("|".join(map(_to_pattern, templates)))

    def __getitem__(self, name: str) -> Part:
        return self._by_name[name]

    def find_for(self, record: Struct) -> Part:
        """Returns the first part whose records have this record's type."""
        for part in self._by_name.values():
            if type(record) is part.record_type:
                return part
        raise TypeError(f"{type(record).__name__} is not a part of a run")

    def owns_file(self, name: str) -> bool:
        return bool(self._files.fullmatch(name))

    def next_number(self, run: _Run, part: Part) -> int:
        return len(getattr(run, part.name)) if part.is_numbered else 0

    def add_record(self, run: _Run, part: Part, record: Struct) -> _Run:
        """Returns the run with this record assigned to its part, or appended to a numbered one."""
        if part not in self.fields:
            return run
        value = (*getattr(run, part.name), record) if part.is_numbered else record
        return replace(run, **{part.name: value})


def _read_parts(run_type: type[Struct]) -> Iterator[Part]:
    hints = get_type_hints(run_type, include_extras=True)
    for name in run_type.__struct_fields__:
        declared, *notes = get_args(hints[name])
        (stored_as,) = (note for note in notes if isinstance(note, StoredAs))
        # The declared type is `Record`, `Record | None` or `tuple[Record, ...]`.
        yield Part(name, get_args(declared)[0] if get_origin(declared) else declared, stored_as)


def _file_templates(part: Part) -> Iterator[str]:
    yield from filter(None, (part.stored_as.file, part.stored_as.also))
    yield from map(part.stage_file_name, part.stored_as.stages or ())


def _to_pattern(template: str) -> str:
    pattern = "".join(
        re.escape(text) + (_PLACEHOLDERS[placeholder] if placeholder else "")
        for text, placeholder, _, _ in Formatter().parse(template)
    )
    return f"{pattern}(?:{re.escape(COMPRESSED)})?" if template.endswith(".json") else pattern
