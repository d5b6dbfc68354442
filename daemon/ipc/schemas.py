"""JSON Schemas that every host accepts, and that cost a model few tokens.

References are inlined and tagged unions flattened, because several hosts take neither. The
structs, not these schemas, are what validates a call.
"""

from typing import Any

import msgspec

Schema = dict[str, Any]
_UNSAID = ("title", "default", "minLength", "maxLength", "discriminator", "additionalProperties")


def schema_of(struct: type[msgspec.Struct]) -> Schema:
    whole = msgspec.json.schema(struct)
    return _plain(whole, whole.pop("$defs"))


def choices(schema: Schema, field: str) -> list[str]:
    """The values that fields of this name take, at any depth."""
    inner = schema.get("items", schema).get("properties", {})
    own = inner.get(field, {}).get("enum", [])
    return [*own, *(value for nested in inner.values() for value in choices(nested, field))]


def _plain(schema: Schema, named: Schema) -> Schema:
    said = {key: value for key, value in schema.items() if key not in _UNSAID}
    if reference := said.pop("$ref", None):
        # A struct's docstring is for those who read the code.
        struct = {
            k: v for k, v in named[reference.rpartition("/")[2]].items() if k != "description"
        }
        return _plain(struct, named) | said
    if either := said.pop("anyOf", None):
        return _either([_plain(c, named) for c in either if c.get("type") != "null"]) | said
    if "properties" in said:
        said["properties"] = {name: _plain(s, named) for name, s in said["properties"].items()}
        said["required"] = [name for name in said.get("required", ()) if name != "mode"]
    if "items" in said:
        said["items"] = _plain(said["items"], named)
    if "enum" in said:
        said = {"type": "string", **said}
    return {key: value for key, value in said.items() if value != []}


def _either(forms: list[Schema]) -> Schema:
    if len(forms) == 1:
        return forms[0]
    if not all("properties" in form for form in forms):
        forms = [form for form in forms if "properties" not in form]  # the plainer way to say it
        if len(forms) == 1:
            return forms[0]
        return {"anyOf": [{"type": form["type"]} for form in forms]}
    properties: Schema = {}
    for name, schema in (pair for form in forms for pair in form["properties"].items()):
        values = dict.fromkeys([*properties.get(name, {}).get("enum", ()), *schema.get("enum", ())])
        properties[name] = {**schema, "enum": list(values)} if values else schema
    required = [name for name in properties if all(name in f.get("required", ()) for f in forms)]
    return {"type": "object", "properties": properties, "required": required}
