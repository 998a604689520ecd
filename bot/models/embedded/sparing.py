"""Tools for a model too weak to choose among them.

Given a list of tools, SmolLM2 calls one for every message, and SmolLM3 only pretends to. Both copy
any tag that they read. So they get one tool, only for a message that plainly asks for it, and must
otherwise use words. This decides only what is offered: each call still goes through the gate.
"""

import json
import re

from bot.models import cues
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
from bot.proactive import plain_times
from workspaces.boundaries import OWN_WRITABLE

# llama.cpp's grammars: an answer that is no tag, JSON, heading or link, and a string of JSON.
_WORDS = r"[^<{\[`#\n ] [^<\[#]*"
# It may not start with the form's own blank, which the model would copy.
_STRING = r'"\"" [^"\\\n…. ] [^"\\\n]* "\""'
_PATH = re.compile(r"[\w~.-]*(?:/[\w.-]*\w|\w\.[a-z]{2,4}\b)[\w./-]*(?<!\.)")
_A_DATE = re.compile(
    r"(?i)\d|day\b|\b(tomorrow|tonight|morning|evening|week(?<!the week)|month|year|every|next)"
)
_CONTEXT = re.compile(r"<context>(.*?)</context>", re.DOTALL)
_REMINDER = re.compile(r"\s*<reminder>.*", re.DOTALL)
_SKILL_INDEX = re.compile(r"# Skills, to read with.*?(\n\n|\Z)", re.DOTALL)


class Sparing:
    def __init__(self, model: Model) -> None:
        self._model = model

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        messages = tuple(_plain(message, request.tools) for message in request.messages)
        grammar = _WORDS
        if tool := _cued(request.messages[-1], request.tools):
            form = _form(tool, _words(request.messages[-1]))
            grammar = f" {_STRING} ".join(map(json.dumps, form.split('"…"')))
            # A list may go on.
            grammar = grammar.replace(f'{_STRING} "]', f'{_STRING} (", " {_STRING}){{0,30}} "]')
            # On a heartbeat, saying nothing is a right answer too.
            grammar += f" | {_WORDS}" * (tool.name == "notify")
        system = _SKILL_INDEX.sub("", request.system).strip()
        plain = Request(system, messages, (), request.max_tokens, grammar=f"root ::= {grammar}")
        return await self._model.reply(plain, on_text)

    async def close(self) -> None:
        await self._model.close()


def _cued(message: Message, tools: tuple[ToolSpec, ...]) -> ToolSpec | None:
    if not isinstance(message, UserMessage):
        return None
    return {tool.name: tool for tool in tools}.get(cues.tool_for(_words(message)))


def _words(message: Message) -> str:
    return " ".join(_CONTEXT.sub("", _REMINDER.sub("", message.text)).split())


def _form(tool: ToolSpec, words: str) -> str:
    """It cannot copy exactly, so what the message plainly gives is filled in for it."""
    is_plain = not re.search(r"(?i)\b(not|but|except|keep)\b", words)
    paths, times = _PATH.findall(words) * is_plain, plain_times.PHRASE.findall(words)
    if tool.name == "list_files":
        paths = paths or [folder for folder in OWN_WRITABLE if folder in words]
    given: dict[str, object] = {"quote": words, "path": paths[-1] if paths else None}
    if tool.name == "remember":  # It would make up a fact, and only the quote is checked.
        given["text"] = cues.fact_in(words)
    if tool.name != "move_files":
        given["paths"] = paths
    elif len(paths) > 1:
        given |= {"paths": paths[:-1], "to": paths[-1]}
    if len(times) == 1 and not _A_DATE.search(plain_times.PHRASE.sub("", words)):
        given["when"] = times[0]
    blanks = {
        name: given.get(name) or (["…"] if kind["type"] == "array" else "…")
        for name, kind in tool.parameters["properties"].items()
        if name in tool.parameters["required"] or name == "quote"
    }
    call = json.dumps([{"name": tool.name, "arguments": blanks}], ensure_ascii=False)
    return f"<tool_call>{call}</tool_call>"


def _plain(message: Message, tools: tuple[ToolSpec, ...]) -> Message:
    if isinstance(message, ToolResult):
        return UserMessage(f"(The result: {message.text})\nTell me the result in your own words.")
    if not isinstance(message, UserMessage):
        return as_plain_message(message)
    # It would answer the note at the end, and not the person.
    text = _CONTEXT.sub(r"(\1)", _REMINDER.sub("", message.text))
    if tool := _cued(message, tools):
        about = re.split(r" where:| With to_details", tool.description)[0]
        text += f"\n\nTool: {about} To use it, fill in: {_form(tool, _words(message))}"
    return UserMessage(text)
