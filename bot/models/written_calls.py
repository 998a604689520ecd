"""Tool calls that a server has left in the text, in the markup of the model's maker."""

import json
import re
from typing import Any

from bot.models.base import ToolCall

OPENER = r"""(?:
    <(?![^<>\s]*(?i:end[|｜]))(?:[|｜][^<>\s/]{0,12}|[a-z]{2,12}[:_])?
        (?i:(?:tool|function)[_▁-]?(?:calls?|use|code)|start_action)[^<>\s]{0,24}>
    |<(?:[^<>\s/]{0,12}invoke|(?:\w+:)?(?:tool|function)(?:_call|_use)?)[ ]name=
    |<tools>(?=\s*[\[{])|\bfunctools(?=\[\s*\{)|(?<![^\n])(?=[\w.-]+\[ARGS\])
    |<function=
    |<\|python_tag\|>
    |\[TOOL_(?:CALLS|REQUEST)\]
    |(?:<\|start\|>assistant|<\|channel\|>\w+)(?=[ ]to=)
)"""
"""This verbose pattern knows more makers than can be read. Their model is asked again."""

_OPENER = re.compile(OPENER, re.VERBOSE)
_WRAPPING = re.compile(
    r"(?:[\s,;]|functools|```\w*|<\|(?:start|channel)\|>\w+|<[^<>\s=]{1,40}>|\[TOOL_[A-Z]+\])*"
)
# Each has the tool's name and the body, and a pattern for the names and values in that.
_TAGGED = (
    (
        r"""<[^<>\s]+ name=["']([^"']+)["']\s*>(?!\s*\{)(.*?)"""
        r"</[^<>\s]{0,20}(?:invoke|function|call|use|tool)>",
        r"""<[^<>\s]{0,12}param\w* name=["']([^"']+)["'][^<>]*>(.*?)</[^<>\s]{0,12}param\w*>""",
    ),
    (
        r"<function=([^<>\s]+)>(?!\s*\{)(.*?)</function>",
        r"<parameter=([^<>\s]+)>\n?(.*?)\n?</parameter>",
    ),
    (
        r"([\w.-]+)\s*(?=<arg_key>|</tool_call>)(.*?)</tool_call>",
        r"<arg_key>(.*?)</arg_key>\s*<arg_value>(.*?)</arg_value>",
    ),
)
_NAME_THEN_JSON = re.compile(
    r"(?:function<[^<>]+>|<function=|<[^<>\s]+ name=.|to=)?([\w.-]++)(?::\d+)?"
    r"(?:[\s>`\"']|json|commentary|\[ARGS\]|\[CALL_ID\]\w+|<[^<>]+>)*+(?=\{)"
)
_JSON = json.JSONDecoder(strict=False)


def read(text: str) -> list[ToolCall]:
    """The text begins with a call. Raises ValueError if any call in it cannot be read."""
    calls: list[ToolCall] = []
    at: int | None = 0
    while at is not None:
        try:
            found, end = _read_one(text, _after_wrapping(text, at))
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError("not a call") from error
        calls += found
        if text.startswith("{", _after_wrapping(text, end)):
            at = end
        else:
            opener = _OPENER.search(text, end)
            at = opener.start() if opener else None
    return calls


def _after_wrapping(text: str, at: int) -> int:
    wrapping = _WRAPPING.match(text, at)
    return wrapping.end() if wrapping else at


def _read_one(text: str, at: int) -> tuple[list[ToolCall], int]:
    for outer, inner in _TAGGED:
        if tagged := re.compile(outer, re.DOTALL).match(text, at):
            if re.sub(inner, "", tagged[2], flags=re.DOTALL).strip():
                raise ValueError("an argument is not closed")
            values = dict(re.findall(inner, tagged[2], re.DOTALL))
            return [_call({"name": tagged[1], "arguments": values})], tagged.end()
    if named := _NAME_THEN_JSON.match(text, at):
        values, end = _JSON.raw_decode(text, named.end())
        return [_call({"name": named[1], "arguments": values})], end
    parsed, end = _JSON.raw_decode(text, at)
    return [_call(item) for item in (parsed if isinstance(parsed, list) else [parsed])], end


def _call(item: dict[str, Any]) -> ToolCall:
    item = item.get("function", item)
    name = item.pop("tool_name", None) or item.pop("name")
    values = next((item[key] for key in ("arguments", "parameters", "input") if key in item), item)
    written = values if isinstance(values, str) else json.dumps(values, ensure_ascii=False)
    return ToolCall("", str(name), written)
