"""Reading a model's JSON piece by piece, so that one bad piece costs nothing but itself."""

import re
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Struct

from evident.evidence.audience import Prose, Public
from evident.evidence.llm.calls import read_reply
from evident.evidence.text.normalize import clip

ReplyShape = TypeVar("ReplyShape", bound=Struct)
_MOST_ITEMS = 400


class Drop(Struct, frozen=True, omit_defaults=True):
    """A piece of a reply that was left out, or changed."""

    piece: Prose[str]
    reason: Prose[str]
    unbound_quotes: Public[int] = 0
    is_malformed: bool = False


class _Field(NamedTuple):
    name: str
    key: str
    kind: Any
    required: bool


def salvage(reply: str, shape: type[ReplyShape]) -> tuple[ReplyShape | None, list[Drop]]:
    """None if the reply holds no JSON object with any of the shape's fields."""
    drops: list[Drop] = []
    given = read_reply(reply, dict[str, Any])
    if not given or given.keys().isdisjoint(shape.__struct_encode_fields__):
        return None, drops
    try:
        return _struct(given, shape, "", drops), drops
    except ValueError:
        return None, drops


def _piece(given: object, kind: Any, path: str, drops: list[Drop]) -> Any:
    if isinstance(kind, type) and issubclass(kind, Struct):
        return _struct(given, kind, f"{path}.", drops)
    if get_origin(kind) is tuple:
        return _items(given, get_args(kind)[0], path, drops)
    if get_origin(kind) is Literal and isinstance(given, str):
        given = re.sub(r"[ -]", "_", given.strip().lower())
    if kind is str and isinstance(given, dict) and "url" in given:  # an address, with its title
        given = given["url"]
    try:
        return msgspec.convert(given, kind, strict=False)
    except (msgspec.ValidationError, OverflowError) as error:
        raise ValueError(clip(str(error), 120)) from None


def _struct(given: object, shape: type[ReplyShape], path: str, drops: list[Drop]) -> ReplyShape:
    if not isinstance(given, dict):
        raise ValueError("it is not an object")
    values = {}
    within: list[Drop] = []  # a piece that is dropped whole counts once
    for field in _fields(shape):
        try:
            if given.get(field.key) is not None:
                values[field.name] = _piece(given[field.key], field.kind, path + field.key, within)
            elif field.required:
                raise ValueError("it is missing")
        except ValueError as error:
            if field.required:
                raise ValueError(f"`{field.key}`: {error}") from None
            within.append(_malformed(path + field.key, error))
    drops += within
    return shape(**values)


def _items(given: object, kind: Any, path: str, drops: list[Drop]) -> tuple[Any, ...]:
    listed = given if isinstance(given, list) else [given]
    items = []
    for number, item in enumerate(listed[:_MOST_ITEMS]):
        try:
            items.append(_piece(item, kind, f"{path}[{number}]", drops))
        except ValueError as error:
            drops.append(_malformed(f"{path}[{number}]", error))
    if len(listed) > _MOST_ITEMS:
        drops.append(Drop(path, f"Only its first {_MOST_ITEMS} items were read."))
    return tuple(items)


def _malformed(piece: str, error: ValueError) -> Drop:
    return Drop(piece, f"It is not as asked: {error}.", is_malformed=True)


@cache
def _fields(shape: type[Struct]) -> list[_Field]:
    bare = get_type_hints(shape)
    return [
        _Field(field.name, field.encode_name, bare[field.name], field.required)
        for field in msgspec.structs.fields(shape)
    ]
