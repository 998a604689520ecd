"""A msgspec Struct from YAML as people type it. Its annotations say how each key is read.

msgspec alone would refuse `yes`, `30m` and `12 000`, and its errors know no line.
"""

from collections.abc import Callable
from datetime import time, timedelta, tzinfo
from functools import cache, partial
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from msgspec import Struct, structs

from common.text import Text
from workspaces.fields import Fields, Hours

S = TypeVar("S", bound=Struct)

Url = Annotated[str, Fields.url]
Variable = Annotated[str, Fields.variable]
Machine = Annotated[str, Fields.machine]
Size = Annotated[int, Fields.size]
Positive = Annotated[int, partial(Fields.number, least=1)]
Words = Annotated[tuple[str, ...], partial(Fields.texts, separator="[,; ]")]

_READERS: dict[object, Callable[[Fields, str], object]] = {
    str: Fields.text,
    bool: Fields.flag,
    int: Fields.number,
    float: Fields.decimal,
    time: Fields.clock,
    timedelta: Fields.duration,
    tzinfo: Fields.zone,
    Hours: Fields.hours,
    Fields: Fields.section,
    tuple[str, ...]: Fields.texts,
    tuple[Path, ...]: Fields.paths,
}


class Invalid(Exception):
    """A Struct's `__post_init__` raises it with the key and the problem. `read` adds the place."""


def read(fields: Fields, kind: type[S], base: S | None = None, allows_others: bool = False) -> S:
    """Keys that are absent keep their default, or their value in `base`. Raises FileError."""
    known = _fields_of(kind)
    if not allows_others:
        fields.allow_only(known)
    values = structs.asdict(base) if base else {}
    for key, field in known.items():
        if key in fields:
            values[field.name] = read_value(fields, key, field.type)
        elif field.required and base is None:
            needed = ", ".join(f"`{key}`" for key, field in known.items() if field.required)
            raise fields.error(key, Text("is missing. This needs {needed}.", needed=needed))
    try:
        return kind(**values)
    except Invalid as error:
        raise fields.error(*error.args) from None


def read_value(fields: Fields, key: str, kind: Any) -> Any:
    origin = get_origin(kind)
    parts = get_args(kind)
    if origin is Annotated:
        return parts[1](fields, key)
    if kind in _READERS:
        return _READERS[kind](fields, key)
    if origin is Literal:
        return fields.choice(key, parts)
    if NoneType in parts:
        is_empty = hasattr(parts[0], "__struct_fields__") and not list(fields.section(key))
        return None if is_empty else read_value(fields, key, parts[0])
    if origin is tuple:
        return tuple(read(entry, parts[0]) for entry in fields.sections(key))
    section = fields.section(key)
    if origin is dict:
        return {name: read_value(section, name, parts[1]) for name in section}
    return read(section, kind)


@cache
def _fields_of(kind: type[Struct]) -> dict[str, structs.FieldInfo]:
    return {field.encode_name: field for field in structs.fields(kind)}
