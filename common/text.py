"""A text that remembers how it was worded, so that it can be translated later."""

import json
from collections.abc import Iterable
from typing import Any, Self

_ENCODED = "text+json:"


class Text(str):
    """A string in English that keeps its template and its values.

    The model, the logs and the terminal take it as the string that it is. Where it is shown to
    the person, `languages.retold` words it again in their language. A value may be another Text,
    or an error that was raised with one. Pickling keeps all that. Slicing, `+`, `str()` and an
    f-string give a plain string, which stays English.
    """

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        values = {name: _kept(value) for name, value in values.items()}
        text = super().__new__(cls, template.format_map(values) if values else template)
        text.template = template
        text.values = values
        return text

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.template,), self.values


def text_of(error: object) -> str:
    """Returns `str(error)`, as a Text if the error was raised with one."""
    if isinstance(error, BaseException) and len(error.args) == 1:
        error = error.args[0] if isinstance(error.args[0], Text) else error
    return error if isinstance(error, Text) else str(error)


def joined(separator: str, parts: Iterable[str]) -> Text:
    """Works like `separator.join(parts)`, and each part can still be translated."""
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return Text(separator.join(f"{{{name}}}" for name in values), **values)


def dump_text(text: str) -> str:
    """Returns a plain string to store, from which `load_text` makes the same text again."""
    needs_encoding = isinstance(text, Text) or text.startswith(_ENCODED)
    return _ENCODED + json.dumps(_as_data(text)) if needs_encoding else text


def load_text(stored: str) -> str:
    if not stored.startswith(_ENCODED):
        return stored
    return text_of(_from_data(json.loads(stored.removeprefix(_ENCODED))))


def _kept(value: object) -> object:
    """Keeps only strings and numbers, which can be stored and hold no traceback alive."""
    return value if type(value) in (int, float) else text_of(value)


def _as_data(value: object) -> object:
    if not isinstance(value, Text):
        return value
    return [value.template, {name: _as_data(inner) for name, inner in value.values.items()}]


def _from_data(data: Any) -> object:
    if not isinstance(data, list):
        return data
    template, values = data
    return Text(template, **{name: _from_data(inner) for name, inner in values.items()})
