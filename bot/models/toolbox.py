"""Rarely used tools stand behind one tool, with a line each, so that a request stays short.

Most models can call only what a request declares, and declaring more later would break the
provider's cache of the prefix. The rest of Rada sees each call under its own name.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from bot.models.base import AssistantMessage, Message, Request, ToolCall, ToolSpec

NAME = "use_tool"
_ROOM = 6900
_LINE = 150
_SMALL_CONTEXT = 6000
_NEEDED = ("recall", "remember", "remind")
_MORE = "Call one of these tools. A wrong call gets its whole description."
_LACKING = (
    "You lack these. If a request needs one and you cannot pass it, call it for a tap: {names}."
)
_PARAMETERS = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "arguments": {"type": "string"}},
    "required": ["name"],
}


def packed(tools: Sequence[ToolSpec], lacking: Sequence[str], context: int) -> tuple[ToolSpec, ...]:
    """Adds the toolbox. It covers the rare tools only where all of them would be long.

    In a small context it covers all but the few that every conversation needs.
    """
    is_long = sum(len(tool.as_json) for tool in tools) > _ROOM
    rare = [tool for tool in tools if tool.is_rare and is_long]
    if context < _SMALL_CONTEXT:
        rare = [tool for tool in tools if tool.name not in _NEEDED]
        lacking = ()
    if not (rare or lacking):
        return tuple(tools)
    lines = [f"{_MORE} arguments: a JSON object.", *map(_line, rare)]
    if lacking:
        lines.append(_LACKING.format(names=", ".join(lacking)))
    covers = (*(tool.name for tool in rare), *lacking)
    return (*tools, ToolSpec(NAME, "\n".join(lines), _PARAMETERS, covers=covers))


def declared(tools: Sequence[ToolSpec]) -> tuple[ToolSpec, ...]:
    covered = _covered(tools)
    return tuple(tool for tool in tools if tool.name not in covered)


def as_sent(request: Request) -> Request:
    covered = _covered(request.tools)
    messages = tuple(_wrapped(message, covered) for message in request.messages)
    return replace(request, tools=declared(request.tools), messages=messages)


def _covered(tools: Sequence[ToolSpec]) -> set[str]:
    return {name for tool in tools for name in tool.covers}


def _line(tool: ToolSpec) -> str:
    about = tool.description
    if len(about) > _LINE:
        about = about.partition(". ")[0] + "."
    parameters = (
        f"{name}[]" if kind.get("type") == "array" else name
        for name, kind in tool.parameters["properties"].items()
    )
    return f"{tool.name}({', '.join(parameters)}): {about}"


def _wrapped(message: Message, covered: set[str]) -> Message:
    if not (isinstance(message, AssistantMessage) and message.calls):
        return message
    calls = (_wrapped_call(call) if call.name in covered else call for call in message.calls)
    return replace(message, calls=tuple(calls))


def _wrapped_call(call: ToolCall) -> ToolCall:
    whole = {"name": call.name, "arguments": call.arguments}
    return replace(call, name=NAME, arguments=json.dumps(whole, ensure_ascii=False))


def unwrapped(call: ToolCall) -> ToolCall:
    """Returns the call itself, unless it is the toolbox's and names a tool."""
    given = call.valid_arguments() if call.name == NAME else None
    if not (given and isinstance(given.get("name"), str)):
        return call
    name = given.pop("name")
    # Models also write the arguments as an object, or beside the name.
    arguments = given.get("arguments", given) or "{}"
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return replace(call, name=name, arguments=written)
