"""Tools for a model too weak to choose among them.

SmolLM2 answers every message with a call once it sees a list of tools, and copies any tag that it
reads. So it is shown a tool only beside a message that asks for one, and must otherwise use words.
This decides only what is offered: each call still goes through the gate.
"""

import json
import re

from bot.models.base import (
    Message,
    Model,
    OnText,
    Reply,
    Request,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from bot.models.text_tools import as_plain_message

# llama.cpp's grammar for an answer that is neither a tag nor JSON.
WORDS_ONLY = {"grammar": r"root ::= [^<{\[`\n ] [^<]*"}

_A_FILE = r"(?=.*(\bfiles?\b|\bfolders?\b|\w\.[a-z]{2,4}\b|\w/\w))"
# The first that fits is offered. The model knows only English.
_CUES = {
    "notify": r"<heartbeat>",
    "remember": r"^\W*(please,? )?remember\b",
    "forget": r"^\W*(please,? )?forget\b",
    "delete_files": rf"^{_A_FILE}.*\b(delete|remove|trash|throw away)\b",
    "move_files": rf"^{_A_FILE}.*\b(move|rename)\b",
    "write_file": rf"^{_A_FILE}.*\b(write|save|create)\b",
    "edit_file": rf"^{_A_FILE}.*\b(edit|replace|change)\b",
    "list_files": rf"^{_A_FILE}.*\b(list|(what|which) files)\b",
    "read_file": rf"^{_A_FILE}.*\b(read|open|show|summari[sz]e)\b",
}
_CONTEXT = re.compile(r"<context>(.*?)</context>", re.DOTALL)
_REMINDER = re.compile(r"\s*<reminder>.*", re.DOTALL)


class Sparing:
    def __init__(self, model: Model) -> None:
        self._model = model

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        messages = tuple(_plain(message, request.tools) for message in request.messages)
        may_call = _cued(request.messages[-1], request.tools) and not request.words_only
        plain = Request(request.system, messages, (), request.max_tokens, words_only=not may_call)
        return await self._model.reply(plain, on_text)

    async def close(self) -> None:
        await self._model.close()


def _cued(message: Message, tools: tuple[ToolSpec, ...]) -> ToolSpec | None:
    if not isinstance(message, UserMessage):
        return None
    words = " ".join(_CONTEXT.sub("", _REMINDER.sub("", message.text)).split())
    by_name = {tool.name: tool for tool in tools}
    cued = (name for name, cue in _CUES.items() if re.search(cue, words, re.IGNORECASE))
    return by_name.get(next(cued, ""))


def _plain(message: Message, tools: tuple[ToolSpec, ...]) -> Message:
    if isinstance(message, ToolResult):
        return UserMessage(f"(The result: {message.text})\nTell me the result in your own words.")
    if not isinstance(message, UserMessage):
        return as_plain_message(message)
    # It would answer the note at the end, and not the person.
    text = _CONTEXT.sub(r"(\1)", _REMINDER.sub("", message.text))
    if tool := _cued(message, tools):
        schema = tool.parameters
        blanks = {
            name: ["…"] if kind["type"] == "array" else "…"
            for name, kind in schema["properties"].items()
            if kind["type"] in ("string", "array") and "enum" not in kind
        }
        form = json.dumps([{"name": tool.name, "arguments": blanks}], ensure_ascii=False)
        about = tool.description.partition(". ")[0].rstrip(".")
        text += f"\n\nTool: {about}. To use it, fill in: <tool_call>{form}</tool_call>"
    return UserMessage(text)
