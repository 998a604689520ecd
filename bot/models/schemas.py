"""Tools' JSON Schemas: in the form that every provider takes, and as the types of arguments."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bot.models.base import well_formed

Schema = Mapping[str, Any]

_CHOICES = ("anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_CHOICES, "allOf", "not", "enum", "const", "$ref", "if", "then", "else")
_TYPES: dict[type, tuple[str, ...]] = {
    **{str: ("string",), bool: ("boolean",), int: ("integer", "number"), float: ("number",)},
    **{list: ("array",), dict: ("object",), type(None): ("null",)},
}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DEEPEST = 8


def flattened(schema: Schema) -> dict[str, Any]:
    """Returns one object with every branch's properties.

    The tool's server still checks the choice.
    """
    properties, required = _merged(schema, schema, 0)
    flat = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_TOP}
    flat |= {"type": "object", "properties": properties}
    if required or "required" in flat:
        flat["required"] = required
    return dict(_mended(flat, schema, 0))


def coerce(value: Any, schema: Any, root: Schema | None = None, depth: int = 0) -> Any:
    """Converts the value to a type that the schema names, where it can mean only one thing."""
    root = root or schema
    value = well_formed(value) if isinstance(value, str) else value
    branches = {kind: branch for branch in _branches(schema, root) for kind in _kinds(branch)}
    if depth > _DEEPEST or not branches:
        return value
    value = next((v for v in _readings(value) if branches.keys() & _TYPES[type(v)]), value)
    options = branches.get("string", {}).get("enum", ())
    if isinstance(value, str) and value not in options:
        return next((o for o in options if str(o).lower() == value.strip().lower()), value)
    items = branches.get("array", {}).get("items")
    if isinstance(value, list) and isinstance(items, dict):
        return [coerce(item, items, root, depth + 1) for item in value]
    if isinstance(value, dict) and (known := branches.get("object", {}).get("properties")):
        typed = {k: coerce(v, known.get(k), root, depth + 1) for k, v in value.items()}
        # Models write null for what they mean to leave out.
        return {k: v for k, v in typed.items() if v is not None or _takes_null(known.get(k), root)}
    return value


def _mended(value: Any, root: Schema, depth: int) -> Any:
    """Inlines references into what flattening removes, and gives every array its `items`."""
    if isinstance(value, list):
        return [_mended(item, root, depth) for item in value]
    if not isinstance(value, dict):
        return value
    if str(value.get("$ref")).startswith(tuple(f"#/{key}/" for key in _NOT_AT_THE_TOP)):
        inlined = _resolved(value, root) if depth < 3 else {}
        value = {k: v for k, v in inlined.items() if k != "$ref"}
        depth += 1
    items: Schema = {"items": {}} if value.get("type") == "array" else {}
    return {key: _mended(item, root, depth) for key, item in {**items, **value}.items()}


def _readings(value: Any) -> list[Any]:
    """Lists what the value could mean, the plainest first."""
    readings = [value]
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value, strict=False)
            if not isinstance(parsed, float) or math.isfinite(parsed):
                readings.append(parsed)
    readings += [int(n) for n in readings if isinstance(n, float) and n.is_integer()]
    if type(value) in (int, float):
        readings.append(str(value))
    flag = _FLAGS.get(str(value).lower())
    if flag is not None:
        readings.append(flag)
    return readings if value is None else [*readings, [value]]


def _takes_null(schema: object, root: Schema) -> bool:
    kinds = [kind for branch in _branches(schema, root) for kind in _kinds(branch)]
    return not kinds or "null" in kinds


def _kinds(schema: Schema) -> list[str]:
    kind = schema.get("type", [])
    return [str(name) for name in kind] if isinstance(kind, list) else [str(kind)]


def _branches(schema: object, root: Schema) -> list[Schema]:
    own = _resolved(schema, root)
    return [own, *(_resolved(branch, root) for key in _CHOICES for branch in own.get(key) or ())]


def _resolved(schema: object, root: Schema) -> Schema:
    if not isinstance(schema, Mapping):
        return {}
    if not str(schema.get("$ref")).startswith("#/"):
        return schema
    target: Any = root
    for step in schema["$ref"].split("/")[1:]:
        if isinstance(target, list):
            target = {str(n): one for n, one in enumerate(target)}
        target = target.get(step) if isinstance(target, Mapping) else None
    return {**target, **schema} if isinstance(target, Mapping) else schema


def _merged(schema: object, root: Schema, depth: int) -> tuple[dict[str, Any], list[str]]:
    """Returns the properties of a schema and its branches, and those that every branch requires."""
    own = _resolved(schema, root) if depth < _DEEPEST else {}
    properties = dict(own.get("properties") or {})
    required = list(own.get("required") or ())
    for key in ("allOf", *_CHOICES):
        parts = [_merged(branch, root, depth + 1) for branch in own.get(key) or ()]
        for more, needed in parts:
            for name, kind in more.items():
                earlier = properties.setdefault(name, kind)
                if earlier != kind and key != "allOf":
                    properties[name] = {"anyOf": [*_alternatives(earlier), kind]}
            required += [n for n in needed if key == "allOf" or all(n in p[1] for p in parts)]
    return properties, list(dict.fromkeys(required))


def _alternatives(schema: Any) -> list[Any]:
    return schema["anyOf"] if isinstance(schema, dict) and list(schema) == ["anyOf"] else [schema]
