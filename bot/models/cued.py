"""Tools for a model too weak to choose among them.

Given a list of tools, SmolLM2 calls one for every message, and SmolLM3 only pretends to. Both copy
any tag that they read. So they get one tool, only for a message that plainly asks for it, and must
otherwise use words. This decides only what is offered: each call still goes through the gate.
The cues catch few phrasings, and only English ones. No capable model reaches this module.
"""

import json
import re
from dataclasses import replace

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
from bot.support import plain_times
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
_ASKING = r"(^|[.!?,] )\W*((please|can you|could you|would you),? )*"
_A_FILE = r"\b.*(\bfiles?\b|\bfolders?\b|\w\.[a-z]{2,4}\b|\w/\w)"
# The first that fits counts.
_CUES = {
    "notify": r"<heartbeat>",
    "remind": (
        rf"{_ASKING}(remind me(?! (wh(at|o|ere|y|ich)|how)\b)|(set|add|make) (me )?a reminder)\b"
    ),
    "remember": (
        rf"{_ASKING}(remember(?! when| how| what)|note (that|down)|make a note"
        r"|(keep|bear) in mind|(don.t|do not) forget|(save|note) (that|this)\W*$)(?!\w)"
    ),
    "forget": rf"{_ASKING}forget (about|what|the|my|that)\b",
    "fetch": rf"{_ASKING}(fetch|open|read|summari[sz]e)\b.*https?://",
    "chart": rf"{_ASKING}(plot|chart|(draw|make|show)\b.*\b(chart|graph))\b.*\d",
    "delete_files": rf"{_ASKING}(delete|remove|trash|throw away){_A_FILE}",
    "move_files": rf"{_ASKING}(move|rename|sort|put){_A_FILE}",
    "write_file": rf"{_ASKING}(write|save|create){_A_FILE}",
    "list_files": rf"{_ASKING}(list|what|which) (the )?files\b",
    "read_file": rf"{_ASKING}(read|open|show|summari[sz]e|what does|what.{{1,2}}s in){_A_FILE}",
}
_CHANGING = ("remind", "remember", "forget", "delete_files", "move_files", "write_file")
_BRIEFLY = "Answer in under 60 words and without lists, unless their safety needs more."
_SKILL_INDEX = re.compile(r"# Skills, to read with.*?(\n\n|\Z)", re.DOTALL)


class CuedTools:
    def __init__(self, model: Model) -> None:
        self._model = model

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        messages = tuple(_plain(message, request.tools) for message in request.messages)
        grammar = _WORDS
        if tool := _cued(request.messages[-1], request.tools):
            form = _form(tool, words_of(request.messages[-1]))
            grammar = f" {_STRING} ".join(map(json.dumps, form.split('"…"')))
            # A list may go on.
            grammar = grammar.replace(f'{_STRING} "]', f'{_STRING} (", " {_STRING}){{0,30}} "]')
            # On a heartbeat, saying nothing is a right answer too.
            if tool.name == "notify":
                grammar += f" | {_WORDS}"
        system = f"{_SKILL_INDEX.sub('', request.system).strip()}\n\n{_BRIEFLY}"
        plain = replace(
            request, system=system, messages=messages, tools=(), grammar=f"root ::= {grammar}"
        )
        return await self._model.reply(plain, on_text)

    async def close(self) -> None:
        await self._model.close()


def _cued(message: Message, tools: tuple[ToolSpec, ...]) -> ToolSpec | None:
    if not isinstance(message, UserMessage):
        return None
    return {tool.name: tool for tool in tools}.get(_tool_for(words_of(message)))


def words_of(message: Message) -> str:
    return " ".join(_CONTEXT.sub("", _REMINDER.sub("", message.text)).split())


def _form(tool: ToolSpec, words: str) -> str:
    """It cannot copy exactly, so what the message plainly gives is filled in for it."""
    is_plain = not re.search(r"(?i)\b(not|but|except|keep)\b", words)
    paths = _PATH.findall(words) if is_plain else []
    times = plain_times.PHRASE.findall(words)
    if tool.name == "list_files":
        paths = paths or [folder for folder in OWN_WRITABLE if folder in words]
    given: dict[str, object] = {"quote": words, "path": paths[-1] if paths else None}
    if tool.name == "remember":  # It would make up a fact, and only the quote is checked.
        given["text"] = _fact_in(words)
    if tool.name != "move_files":
        given["paths"] = paths
    elif len(paths) > 1:
        given |= {"paths": paths[:-1], "to": paths[-1]}
    if len(times) == 1 and not _A_DATE.search(plain_times.PHRASE.sub("", words)):
        given["when"] = times[0]
    blanks = {
        name: given.get(name) or (["…"] if kind["type"] == "array" else "…")
        for name, kind in tool.parameters["properties"].items()
        if name in tool.parameters.get("required", ()) or name == "quote"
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
        text += f"\n\nTool: {about} To use it, fill in: {_form(tool, words_of(message))}"
    return UserMessage(text)


def _tool_for(words: str) -> str:
    """Gives "" if the words ask for none."""
    return next((name for name, cue in _CUES.items() if re.search(cue, words, re.IGNORECASE)), "")


def asks_for_a_change(words: str) -> bool:
    return _tool_for(words) in _CHANGING


def _fact_in(words: str) -> str:
    """Leaves out the words that ask to remember it."""
    return re.sub(rf"(?i){_CUES['remember']}( that\b)?[\s:,.]*", r"\1", words).strip()
