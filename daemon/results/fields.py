"""What a result's type can declare about a field, and how those declarations are read."""

from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

import msgspec
from msgspec import Meta, Struct

from evident.evidence.errors import Fault
from evident.evidence.nested_records import replace_nested

_Declaration = TypeVar("_Declaration")


def about(description: str) -> Meta:
    """Describes a field in the tool reference."""
    return Meta(description=description)


class Shortening(NamedTuple):
    """How a field is cut short when its result is too long for a model.

    The names are those of fields of its items, at any depth.
    """

    share: float = 1  # How much room the list gets, compared with the other lists.
    dispensable: tuple[str, ...] = ()  # These are the first to be left out.
    quotes: tuple[str, ...] = ()  # These get no ellipsis, so that they can still be cited.
    whole: tuple[str, ...] = ()  # These lists keep all of their items.


class Inline:
    """Marks a result within a result. In JSON, its fields are among those of the outer one."""


class AlwaysEmpty:
    """Marks a list that every run's JSON has, and that this kind of run never fills."""


Empty = Annotated[tuple[()], AlwaysEmpty()]


def declarations(kind: type[Struct], of: type[_Declaration]) -> dict[str, _Declaration]:
    """Returns the declarations of one class on the type's own fields, by field name."""
    return {
        name: declared
        for name, hint in get_type_hints(kind, include_extras=True).items()
        for declared in getattr(hint, "__metadata__", ())
        if isinstance(declared, of)
    }


def parts_of(result: Struct) -> list[Struct]:
    """Returns the results that are inline in this one, innermost first, and then the result."""
    inner = (getattr(result, name) for name in declarations(type(result), Inline))
    return [*(part for each in inner for part in parts_of(each)), result]


def collect_declarations(result: Struct, of: type[_Declaration]) -> dict[str, _Declaration]:
    """Returns the declarations of one class on a result and on those inline in it."""
    return {
        name: declared
        for part in parts_of(result)
        for name, declared in declarations(type(part), of).items()
    }


def to_json(result: Struct) -> dict[str, Any]:
    """Returns the result as JSON values. An outer field replaces an inline one of its name."""
    fields: dict[str, Any] = {}
    for part in parts_of(result):
        inline = dict.fromkeys(declarations(type(part), Inline), msgspec.UNSET)
        own = msgspec.structs.replace(part, **inline)
        fields |= msgspec.to_builtins(replace_nested(own, Fault, Fault.without_parts))
    return fields
