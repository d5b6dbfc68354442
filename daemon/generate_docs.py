"""The files that derive from the catalogue and the settings. Run this module to rewrite them."""

import json
from pathlib import Path

import msgspec
from msgspec import inspect

from evident.daemon.ipc.schemas import schema_of
from evident.daemon.settings.paths import CODE
from evident.daemon.settings.schema import Settings
from evident.daemon.tools.catalogue import TOOLS, Tool
from evident.evidence import __version__

_MARK = "<!-- Written by `python -m evident.daemon.generate_docs` from here on. -->\n"
_YAML_MARK = "# Written by `python -m evident.daemon.generate_docs` from here on.\n"
_PLAIN: dict[type, str] = {
    inspect.StrType: "text",
    inspect.BoolType: "true or false",
    inspect.StructType: "object",
    inspect.DictType: "table",
}


def derived_files() -> dict[Path, str]:
    declared = [
        {
            "name": tool.name,
            "description": tool.description,
            "parameters": schema_of(tool.arguments),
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
        CODE / "docs/tools.md": _below_mark("docs/tools.md", "".join(map(_tool, TOOLS.values()))),
        CODE / "docs/settings.md": _below_mark(
            "docs/settings.md", "\n" + _table(Settings, "Setting")
        ),
    }


def _below_mark(name: str, text: str) -> str:
    return (CODE / name).read_text(encoding="utf-8").partition(_MARK)[0] + _MARK + text


def _tool(tool: Tool) -> str:
    fields = dict.fromkeys(name for kind in tool.results for name in kind.__struct_fields__)
    returned = ", ".join(f"`{name}`" for name in fields if name not in ("state", "code", "detail"))
    table = _table(tool.arguments, "Argument")
    return f"\n## `{tool.name}`\n\n{tool.description}\n\n{table}\nReturns {returned}.\n"


def _table(struct: type[msgspec.Struct], heading: str) -> str:
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    rows = [f"| {heading} | Takes | Default | Meaning |", "|---|---|---|---|"]
    rows += [
        f"| `{field.name}` | {_takes(field.type)} | {_default(field)} | {_meaning(field.type)} |"
        for field in described.fields
    ]
    return "\n".join(rows) + "\n"


def _takes(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata():
            return _takes(kind.type)
        case inspect.UnionType():
            return _takes(next(t for t in kind.types if not isinstance(t, inspect.NoneType)))
        case inspect.LiteralType():
            return " or ".join(f"`{value}`" for value in kind.values)
        case inspect.IntType():
            return f"{kind.ge or 0} to {kind.le}" if kind.le else f"{kind.ge or 0} or more"
    return _PLAIN.get(type(kind), "list")


def _default(field: inspect.Field) -> str:
    if field.required:
        return "required"
    if isinstance(field.default, int):
        return (
            str(field.default).lower() if isinstance(field.default, bool) else f"{field.default:,}"
        )
    return f"`{field.default}`" if isinstance(field.default, str) and field.default else ""


def _meaning(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.UnionType):
        return "".join(map(_meaning, kind.types))
    is_described = isinstance(kind, inspect.Metadata) and kind.extra_json_schema
    return str(is_described.get("description", "")) if is_described else ""


if __name__ == "__main__":
    for path, content in derived_files().items():
        path.write_text(content, encoding="utf-8")
