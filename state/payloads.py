"""Turns typed values into the JSON that the database keeps, and back."""

import json
from collections.abc import Mapping
from typing import TypeVar

import msgspec

T = TypeVar("T")


def dump(value: object, **more: object) -> str:
    """`more` is added to a value that has fields."""
    plain = msgspec.to_builtins(value)
    # msgspec's own encoder refuses half a surrogate pair, which a chat can deliver.
    return json.dumps({**more, **plain} if more else plain)


def load(payload: str, kind: type[T]) -> T:
    """Fields that `kind` lacks are passed over."""
    return msgspec.convert(json.loads(payload), kind, strict=False)


def dump_one_of(kinds: Mapping[str, type[T]], value: T) -> str:
    return dump(value, kind=next(name for name, kind in kinds.items() if type(value) is kind))


def load_one_of(kinds: Mapping[str, type[T]], payload: str) -> T:
    fields = json.loads(payload)
    return msgspec.convert(fields, kinds[fields["kind"]], strict=False)
