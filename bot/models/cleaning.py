"""Parts what a model wrote for the person from its reasoning, control words and written calls."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from bot.models.base import ToolCall, well_formed

_CONTROL_WORDS = ("NO_UPDATE", "NO_REPLY", "HEARTBEAT_OK")
_ANY_WORD = "|".join(word.replace("_", r"\\?_") for word in _CONTROL_WORDS)
_CONTROL = rf"(?<![\w@])[*_`~\"'\[(<]{{0,4}}(?:{_ANY_WORD})(?![^\W_]|@|_\w)[*_`~\"'\])>.!:]{{0,6}}"
_ONLY_CONTROL = re.compile(rf"\W*(?:```\w*\n)?(?:{_ANY_WORD}|NO UPDATE)[\W_]*", re.IGNORECASE)

_THINK = "(?i:think|thinking|thought|reasoning)"
_CALL = "tool_calls?|function_calls?"
# One pass from left to right, so that a fence in reasoning and a tag in code both mean nothing.
_PIECE = re.compile(
    rf"""(?P<code>^[ \t>]*(?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}}).*?(?:\n[ \t>]*(?P=fence)|\Z))
    |(?P<control>{_CONTROL}[ ]?)
    |(?P<span>(?<!`)(?P<ticks>`{{1,2}})(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`))
    |(?P<think><{_THINK}>.*?(?:</{_THINK}>|\Z))
    |(?P<think_end></{_THINK}>)
    |<(?:{_CALL})>(?P<call>.*?)(?:</(?:{_CALL})>|\Z)
    |(?:\[TOOL_CALLS\]|<\|python_tag\|>|<function=)(?P<open_call>.*)
    |</(?:{_CALL})>""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_MARKERS = (
    *("<think>", "<thinking>", "<thought>", "<reasoning>", "</think>", "</thinking>"),
    *("<tool_calls>", "<tool_call>", "<function_calls>", "<function_call>", "<function="),
    *("[TOOL_CALLS]", "<|python_tag|>", *_CONTROL_WORDS),
)
_BARE_JSON = re.compile(r"(?:```(?:json|tool_call|tool_code)?\s*)?(\[?\s*\{.*?)(?:```)?", re.DOTALL)


@dataclass(frozen=True)
class Cleaned:
    text: str
    calls: tuple[ToolCall, ...] = ()
    has_broken_call: bool = False
    declines: bool = False
    """It begins with a control word, so the rest only explains why there is nothing to say."""


def clean(raw: str, tools: Collection[str] = ()) -> Cleaned:
    """Beside a written call the text is dropped: a model that writes one often adds "Done!"."""
    text, blocks = _take_apart(well_formed(raw))
    if not blocks and (bare := _BARE_JSON.fullmatch(text)):
        names = re.findall(r'"name"\s*:\s*"([^"]*)"', bare[1])
        has_arguments = re.search(r'"(arguments|parameters)"\s*:', bare[1])
        if has_arguments and names and (names[0] in tools or not text.startswith("```")):
            blocks = [bare[1]]
    if not blocks:
        answer = re.split(f"</{_THINK}>", raw)[-1]
        declines = bool(_ONLY_CONTROL.fullmatch(answer) or re.match(rf"\s*{_CONTROL}", answer))
        has_words = not _ONLY_CONTROL.fullmatch(text) and (not declines or re.search(r"\w", text))
        return Cleaned(text if has_words else "", declines=declines)
    try:
        calls = tuple(call for block in blocks for call in _parse_calls(block))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Cleaned("", has_broken_call=True)
    return Cleaned("", calls) if calls else Cleaned(text)


def draft(raw: str) -> str:
    """What may be shown of an unfinished text: its end could be the start of something hidden."""
    text, blocks = _take_apart(well_formed(raw))
    could_be_json = re.match(r"(```\w*\s*)?(\[?\s*\{|\[?\s*$)|`{1,2}$", text)
    if blocks or could_be_json or _ONLY_CONTROL.fullmatch(text):
        return ""
    for at in range(max(len(text) - 20, 0), len(text)):
        tail = text[at:].replace("\\", "")
        if any(marker.startswith(tail) for marker in _MARKERS):
            text = text[:at]
            break
    return text.rstrip("*_`~ \n") if re.search(r"\w", text) or not text.isascii() else ""


def _take_apart(raw: str) -> tuple[str, list[str]]:
    text, at = "", 0
    blocks: list[str] = []
    for piece in _PIECE.finditer(raw):
        text += raw[at : piece.start()]
        at = piece.end()
        if piece["code"] or piece["span"]:
            text += piece[0]
        elif piece["think_end"]:
            # Some templates open the tag themselves, so all before it was reasoning.
            text, blocks = "", []
        elif piece["call"] is not None or piece["open_call"] is not None:
            blocks.append(piece["call"] or piece["open_call"] or "")
    return (text + raw[at:]).strip(), blocks


def _parse_calls(block: str) -> list[ToolCall]:
    parsed, _ = json.JSONDecoder(strict=False).raw_decode(block.strip())
    return [_call(item) for item in (parsed if isinstance(parsed, list) else [parsed])]


def _call(item: dict[str, Any]) -> ToolCall:
    item = item.get("function", item)
    name = item.pop("name")
    arguments = item.get("arguments", item.get("parameters", item))
    return ToolCall(
        "", str(name), arguments if isinstance(arguments, str) else json.dumps(arguments)
    )
