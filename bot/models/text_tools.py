"""Tools written into the prompt, for a model whose chat template ignores them."""

import json
from dataclasses import replace
from typing import Any

from bot.models.base import (
    AssistantMessage,
    Message,
    Model,
    OnText,
    Reply,
    Request,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from bot.support import templates

_INSTRUCTIONS = templates.load(__file__)["instructions"]


class TextTools:
    """The calls come back as text, where `bot.models.reply_text` finds them."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        system = request.system
        if request.tools:
            tools = "\n".join(map(_signature, request.tools))
            system = f"{_INSTRUCTIONS.format(tools=tools)}\n\n{system}"
        messages = tuple(map(as_plain_message, request.messages))
        plain = replace(request, system=system, messages=messages, tools=())
        return await self._model.reply(plain, on_text)

    async def close(self) -> None:
        await self._model.close()


def _signature(tool: ToolSpec) -> str:
    names = []
    for name, schema in tool.parameters["properties"].items():
        kind = _kind(schema) if isinstance(schema, dict) else ""
        mark = "?" if name not in tool.parameters.get("required", ()) else ""
        names.append(f"{name}{mark}" + (f": {kind}" if kind else ""))
    return f"- {tool.name}({', '.join(names)}): {tool.description}"


def _kind(schema: dict[str, Any]) -> str:
    options = (one if isinstance(one, str) else json.dumps(one) for one in schema.get("enum", ()))
    return "|".join(options) or ("list" if schema.get("type") == "array" else "")


def as_plain_message(message: Message) -> Message:
    match message:
        case AssistantMessage(text, calls) if calls:
            written = [{"name": call.name, "arguments": call.valid_arguments()} for call in calls]
            block = f"<tool_call>{json.dumps(written, ensure_ascii=False)}</tool_call>"
            return AssistantMessage(f"{text}\n{block}".lstrip())
        case ToolResult(_, text):
            return UserMessage(f"<tool_response>{text}</tool_response>")
        case _:
            return message
