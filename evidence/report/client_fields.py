"""Reads the audience that each field of a record declares (see `evidence/audience.py`)."""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Literal, NamedTuple, Union, get_args, get_origin

from msgspec import NODEFAULT, Struct, UnsetType
from msgspec.structs import FieldInfo, fields

from evident.evidence.audience import Audience, ClientSees
from evident.evidence.nested_records import record_types_in


class FieldAudience(NamedTuple):
    name: str
    mark: Audience | ClientSees | None  # None if it needs a mark and has none
    has_records: bool
    empty: object  # the value that a client gets if the field is private


@cache
def field_audiences(record: type[Struct]) -> tuple[FieldAudience, ...]:
    return tuple(
        FieldAudience(
            field.name, _find_mark(field.type), any(record_types_in(field.type)), _empty(field)
        )
        for field in fields(record)
    )


def _find_mark(annotation: object) -> Audience | ClientSees | None:
    for mark in getattr(annotation, "__metadata__", ()):
        if isinstance(mark, Audience | ClientSees):
            return mark
    return None if _needs_mark(annotation) else Audience.PUBLIC


def _needs_mark(annotation: object) -> bool:
    """Returns whether the type can hold text or a number outside any record."""
    kind, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if kind is Annotated:
        return _needs_mark(arguments[0])
    if kind in (tuple, Union, UnionType) and get_origin(annotation):
        return any(map(_needs_mark, arguments))
    is_record = isinstance(kind, type) and issubclass(kind, Struct)
    return not (is_record or kind in (bool, Literal, NoneType, UnsetType, ...))


def _empty(field: FieldInfo) -> object:
    bare = get_args(field.type)[0] if get_origin(field.type) is Annotated else field.type
    kind = get_origin(bare) or bare
    if kind in (str, bytes, int, float, bool, tuple, list, dict):
        return kind()
    return None if field.default is NODEFAULT else field.default
