"""Builds JSON Schemas that every host accepts, and that cost a model few tokens.

References are inlined and tagged unions flattened, because several hosts accept neither. A call is
validated by its struct, and not by the schema.
"""

from typing import Any

import msgspec

Schema = dict[str, Any]
_DROPPED_KEYWORDS = (
    "title",
    "default",
    "minLength",
    "maxLength",
    "discriminator",
    "additionalProperties",
)


def build_schema(struct: type[msgspec.Struct]) -> Schema:
    schema = msgspec.json.schema(struct)
    return _simplify(schema, schema.pop("$defs"))


def list_choices(schema: Schema, field: str) -> list[str]:
    """Returns the values that fields of this name may take, at any depth."""
    inner = schema.get("items", schema).get("properties", {})
    own = inner.get(field, {}).get("enum", [])
    return [*own, *(value for nested in inner.values() for value in list_choices(nested, field))]


def _simplify(schema: Schema, definitions: Schema) -> Schema:
    kept = {key: value for key, value in schema.items() if key not in _DROPPED_KEYWORDS}
    if reference := kept.pop("$ref", None):
        # A struct's docstring is left out, because it is written for developers.
        struct = {
            k: v for k, v in definitions[reference.rpartition("/")[2]].items() if k != "description"
        }
        return _simplify(struct, definitions) | kept
    if alternatives := kept.pop("anyOf", None):
        return (
            _merge_alternatives(
                [_simplify(c, definitions) for c in alternatives if c.get("type") != "null"]
            )
            | kept
        )
    if "properties" in kept:
        kept["properties"] = {
            name: _simplify(s, definitions) for name, s in kept["properties"].items()
        }
        kept["required"] = [name for name in kept.get("required", ()) if name != "mode"]
    if "items" in kept:
        kept["items"] = _simplify(kept["items"], definitions)
    if "enum" in kept:
        kept = {"type": "string", **kept}
    return {key: value for key, value in kept.items() if value != []}


def _merge_alternatives(forms: list[Schema]) -> Schema:
    if len(forms) == 1:
        return forms[0]
    if not all("properties" in form for form in forms):
        forms = [form for form in forms if "properties" not in form]  # Keep the simpler forms.
        if len(forms) == 1:
            return forms[0]
        return {"anyOf": [{"type": form["type"]} for form in forms]}
    properties: Schema = {}
    for name, schema in (pair for form in forms for pair in form["properties"].items()):
        values = dict.fromkeys([*properties.get(name, {}).get("enum", ()), *schema.get("enum", ())])
        properties[name] = {**schema, "enum": list(values)} if values else schema
    required = [name for name in properties if all(name in f.get("required", ()) for f in forms)]
    return {"type": "object", "properties": properties, "required": required}
