"""Normalises a reply once, where it enters: its text, and its calls' names and arguments."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from bot.models import schemas, toolbox
from bot.models.base import Reply, ToolCall, ToolSpec, well_formed
from bot.models.reply_text import clean


def normalise(reply: Reply, tools: Sequence[ToolSpec]) -> Reply:
    specs = {tool.name: tool for tool in tools}
    cleaned = clean(reply.message.text, specs, reply.ending == "complete")
    calls: dict[tuple[str, str], ToolCall] = {}
    for place, written in enumerate(reply.message.calls or cleaned.calls):
        for call in _tidied(written, specs):
            values = call.valid_arguments()
            same = call.arguments if values is None else json.dumps(values, sort_keys=True)
            if reply.message.calls and call.name in specs and specs[call.name].counts_each:
                same += call.id or str(place)  # Only one that came again under its ID is a repeat.
            calls.setdefault((call.name, same), call)
    is_written = bool(cleaned.calls) and not reply.message.calls
    message = replace(
        reply.message, text=cleaned.text, calls=tuple(calls.values()), is_held=is_written
    )
    is_broken = reply.ending != "complete" if calls else cleaned.has_broken_call
    return replace(reply, message=message, has_broken_call=is_broken, declines=cleaned.declines)


def _tidied(call: ToolCall, specs: Mapping[str, ToolSpec]) -> Iterator[ToolCall]:
    """Several, if a server has run the arguments of several calls together."""
    name = _name(well_formed(call.name), specs)
    objects = _objects(call.arguments)
    if not objects:
        yield replace(call, name=name, arguments=well_formed(call.arguments))
    for values in objects:
        boxed = replace(call, name=name, arguments=json.dumps(values))
        if (inner := toolbox.unwrapped(boxed)) is not boxed:
            yield from _tidied(inner, specs)
            continue
        typed = schemas.coerce(values, specs[name].parameters) if name in specs else values
        yield replace(call, name=name, arguments=well_formed(json.dumps(typed, ensure_ascii=False)))


def _name(written: str, specs: Mapping[str, ToolSpec]) -> str:
    """Models write `functions.remind`, `remind:0` and `remind<|channel|>commentary`."""
    bare = re.sub(r"^(functions?|tools?|default_api)[.:]|(:\d+|<\|.*)$", "", written.strip())
    known = {name.lower(): name for name in specs}
    name = written if written in specs else known.get(bare.lower(), bare)
    # The name goes back in every later request, where a server may check its form.
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "unnamed"


def _objects(written: str) -> list[dict[str, object]]:
    """Empty unless the text is nothing but JSON objects."""
    rest = re.sub(r"\A```\w*|```\Z", "", written.strip()).strip()
    if rest in ("", "null", "[]"):
        return [{}]
    found = []
    with suppress(ValueError, RecursionError):
        while rest:
            value, end = json.JSONDecoder(strict=False).raw_decode(rest)
            value = json.loads(value, strict=False) if isinstance(value, str) else value
            if not isinstance(value, dict):
                return []
            found.append(value)
            rest = rest[end:].lstrip()
    # Some servers open every call with `{}`, and send the real arguments after it.
    return [] if rest else [values for values in found if values] or [{}]
