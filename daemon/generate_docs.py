"""Writes the files that derive from the tool catalogue and the settings.

Run this module after changing either.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from inspect import get_annotations
from pathlib import Path
from typing import Any, get_args, get_type_hints

from msgspec import Struct, UnsetType, inspect

from evident.daemon.ipc.tool_json_schemas import build_schema
from evident.daemon.results.fields import AlwaysEmpty, Inline, declarations
from evident.daemon.settings.paths import CODE
from evident.daemon.settings.schema import Settings
from evident.daemon.tools.catalogue import TOOLS, Tool
from evident.evidence import __version__

_MARK = "<!-- Written by `python -m evident.daemon.generate_docs` from here on. -->\n"
_YAML_MARK = "# Written by `python -m evident.daemon.generate_docs` from here on.\n"
_TYPE_WORDS: dict[type, str] = {
    inspect.StrType: "text",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.BoolType: "true or false",
    inspect.StructType: "object",
    inspect.DictType: "table",
}
_RESULTS_HEADING = """
# Results

A field that is marked optional is left out when it does not apply. A list that is always empty is \
there so that a program can read the result of any kind of run in the same way.

## Shared fields

Several results have these fields. Each result's section names the ones that it has.

"""
_LONGEST_REPEATED_ROW = 70  # A short row is easier to read in place than to look up.
_FIELDS_HEADING = ("| Field | Holds | Meaning |", "|---|---|---|")


def build_generated_files() -> dict[Path, str]:
    """Returns what each generated file should hold."""
    declared = [
        {
            "name": tool.name,
            "description": tool.description,
            "parameters": build_schema(tool.arguments),
        }
        for tool in TOOLS.values()
    ]
    manifest = CODE / "hermes_plugin/plugin.yaml"
    provided = f"version: {__version__}\nprovides_tools:\n" + "".join(
        f"  - {name}\n" for name in TOOLS
    )
    return {
        manifest: manifest.read_text(encoding="utf-8").partition(_YAML_MARK)[0]
        + _YAML_MARK
        + provided,
        manifest.with_name("tools.json"): json.dumps(declared, indent=1, ensure_ascii=False) + "\n",
        CODE / "docs/tools.md": _replace_below_mark("docs/tools.md", _describe_tools()),
        CODE / "docs/settings.md": _replace_below_mark(
            "docs/settings.md", "\n" + _tabulate_arguments(Settings, "Setting")
        ),
    }


def _replace_below_mark(name: str, text: str) -> str:
    return (CODE / name).read_text(encoding="utf-8").partition(_MARK)[0] + _MARK + text


def _describe_tools() -> str:
    tools = TOOLS.values()
    kinds = dict.fromkeys(k for tool in tools for kind in tool.results for k in _list_bases(kind))
    shared = _find_shared_rows(kinds)
    sections = [
        *map(_describe_tool, tools),
        _RESULTS_HEADING,
        "\n".join([*_FIELDS_HEADING, *shared.values(), ""]),
        *(_describe_result(kind, shared) for kind in kinds),
    ]
    return "".join(sections)


def _find_shared_rows(kinds: Iterable[type[Struct]]) -> dict[str, str]:
    """Returns the table rows that several results have in common, by field name.

    If a name has several meanings, only the most common one is shared.
    """
    counts = Counter(item for kind in kinds for item in _describe_own_fields(kind).items())
    shared: dict[str, str] = {}
    for (name, row), count in counts.most_common():
        if count > 1 and len(row) > _LONGEST_REPEATED_ROW:
            shared.setdefault(name, row)
    return dict(sorted(shared.items()))


def _describe_own_fields(kind: type[Struct]) -> dict[str, str]:
    """Returns a table row for each field that the type itself declares and can fill."""
    left_out = {*declarations(kind, Inline), *declarations(kind, AlwaysEmpty)}
    own = get_annotations(kind)
    return {name: _describe_field(name, own[name]) for name in own if name not in left_out}


def _describe_tool(tool: Tool) -> str:
    table = _tabulate_arguments(tool.arguments, "Argument")
    results = _link_to_types(tool.results)
    return f"\n## `{tool.name}`\n\n{tool.description}\n\n{table}\nReturns {results}.\n"


def _list_bases(kind: type[Struct]) -> list[type[Struct]]:
    """Returns the types from which a result gets its fields, the most general first."""
    return [base for base in kind.__mro__[::-1] if issubclass(base, Struct) and base is not Struct]


def _describe_result(kind: type[Struct], shared: dict[str, str]) -> str:
    hints, own = get_type_hints(kind), get_annotations(kind)
    inline = [name for name in own if name in declarations(kind, Inline)]
    empty = [name for name in own if name in declarations(kind, AlwaysEmpty)]
    inner = [each for name in inline for each in get_args(hints[name]) or [hints[name]]]
    sources = inner or _list_bases(kind)[-2:-1]
    opening = [(kind.__doc__ or "").partition("\n")[0]]
    if sources:
        opening.append(f"It has the fields of {_link_to_types(sources)}.")
    fields = _describe_own_fields(kind)
    if names := [name for name, row in fields.items() if shared.get(name) == row]:
        opening.append(f"Of the [shared fields](#shared-fields), it has {_quote(names)}.")
    rows = [row for name, row in fields.items() if name not in names]
    paragraphs = [
        f"## `{kind.__name__}`",
        " ".join(opening).strip(),
        "\n".join([*_FIELDS_HEADING, *rows]) if rows else "",
        f"Always empty: {_quote(empty)}." if empty else "",
    ]
    return "".join(f"\n{paragraph}\n" for paragraph in paragraphs if paragraph)


def _describe_field(name: str, hint: Any) -> str:
    kind = inspect.type_info(hint)
    is_optional = UnsetType in get_args(hint.__origin__)
    holds = _describe_type(kind) + (", optional" if is_optional else "")
    return f"| `{name}` | {holds} | {_get_description(kind)}{_list_keys(kind)} |"


def _link_to_types(kinds: Sequence[type]) -> str:
    links = [f"[`{kind.__name__}`](#{kind.__name__.lower()})" for kind in kinds]
    return " or ".join(filter(None, [", ".join(links[:-1]), links[-1]]))


def _quote(names: Iterable[object], separator: str = ", ") -> str:
    return separator.join(f"`{name}`" for name in names)


def _tabulate_arguments(struct: type[Struct], heading: str) -> str:
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    rows = [f"| {heading} | Takes | Default | Meaning |", "|---|---|---|---|"]
    rows += [
        f"| `{field.name}` | {_describe_range(field.type)} | {_describe_default(field)} "
        f"| {_get_description(field.type)} |"
        for field in described.fields
    ]
    return "\n".join(rows) + "\n"


def _unwrap(kind: inspect.Type) -> inspect.Type:
    """Returns the type without its metadata. Of a union, it returns the first that is not None."""
    if isinstance(kind, inspect.Metadata):
        return _unwrap(kind.type)
    if isinstance(kind, inspect.UnionType):
        return _unwrap(next(t for t in kind.types if not isinstance(t, inspect.NoneType)))
    return kind


def _describe_type(kind: inspect.Type) -> str:
    if isinstance(kind := _unwrap(kind), inspect.LiteralType):
        return _quote(kind.values, " or ")
    return _TYPE_WORDS.get(type(kind), "list")


def _describe_range(kind: inspect.Type) -> str:
    if isinstance(kind := _unwrap(kind), inspect.IntType):
        return f"{kind.ge or 0} to {kind.le}" if kind.le else f"{kind.ge or 0} or more"
    return _describe_type(kind)


def _list_keys(kind: inspect.Type) -> str:
    """Returns a sentence that names the keys of an object, or of the objects in a list."""
    subject, kind = "Its keys are", _unwrap(kind)
    if isinstance(kind, inspect.VarTupleType):
        subject, kind = "An item's keys are", _unwrap(kind.item_type)
    if not isinstance(kind, inspect.StructType):
        return ""
    return f" {subject} {_quote(field.encode_name for field in kind.fields)}."


def _describe_default(field: inspect.Field) -> str:
    if field.required:
        return "required"
    if isinstance(field.default, int):
        return (
            str(field.default).lower() if isinstance(field.default, bool) else f"{field.default:,}"
        )
    if isinstance(field.default, float):
        return f"{field.default:g}"
    return f"`{field.default}`" if isinstance(field.default, str) and field.default else ""


def _get_description(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.UnionType):
        return "".join(map(_get_description, kind.types))
    schema = isinstance(kind, inspect.Metadata) and kind.extra_json_schema
    return str(schema.get("description", "")) if schema else ""


if __name__ == "__main__":
    for path, content in build_generated_files().items():
        path.write_text(content, encoding="utf-8")
