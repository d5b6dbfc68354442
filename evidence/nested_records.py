"""Finds and replaces the records of one type that lie anywhere inside another record."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields, replace

Record = TypeVar("Record", bound=Struct)
Value = TypeVar("Value")


def record_types_in(annotation: object) -> Iterator[type[Struct]]:
    """Yields the structs that an annotation names, such as `Step` in `tuple[Step, ...] | None`."""
    kind = get_origin(annotation) or annotation
    if isinstance(kind, type) and issubclass(kind, Struct):
        yield kind
    for argument in get_args(annotation):
        yield from record_types_in(argument)


def find_nested(value: object, kind: type[Record]) -> Iterator[Record]:
    if isinstance(value, kind):
        yield value
    elif type(value) is tuple:
        for item in value:
            yield from find_nested(item, kind)
    elif isinstance(value, Struct):
        for name in _fields_leading_to(type(value), kind):
            yield from find_nested(getattr(value, name), kind)


def replace_nested(value: Value, kind: type[Record], edit: Callable[[Record], Record]) -> Value:
    edited: Any = value
    if isinstance(value, kind):
        edited = edit(value)
    elif type(edited) is tuple:
        edited = tuple(replace_nested(item, kind, edit) for item in edited)
    elif isinstance(value, Struct):
        names = _fields_leading_to(type(value), kind)
        edited = replace(value, **{n: replace_nested(getattr(value, n), kind, edit) for n in names})
    return edited  # type: ignore[no-any-return]


@cache
def _fields_leading_to(owner: type[Struct], kind: type[Struct]) -> tuple[str, ...]:
    """Reads from the types where to look, so a page's thousands of elements are never visited."""
    return tuple(
        field.name
        for field in fields(owner)
        if any(
            inner is kind or (inner is not owner and _fields_leading_to(inner, kind))
            for inner in record_types_in(field.type)
        )
    )
