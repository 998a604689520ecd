"""Parts what a model wrote for the person from its reasoning, control words and written calls."""

import re
from collections.abc import Collection

from msgspec import Struct

from bot.models import written_calls
from bot.models.base import ToolCall, well_formed

_CONTROL_WORDS = ("NO_UPDATE", "NO_REPLY", "HEARTBEAT_OK")
_ANY_WORD = "|".join(word.replace("_", r"\\?_") for word in _CONTROL_WORDS)
_CONTROL = rf"(?<![\w@])[*_`~\"'\[(<]{{0,4}}(?:{_ANY_WORD})(?![^\W_]|@|_\w)[*_`~\"'\])>.!:]{{0,6}}"
_ONLY_CONTROL = re.compile(rf"\W*(?:```\w*\n)?(?:(?i:{_ANY_WORD})|NO UPDATE)[\W_]*")

_TAG = r"(?i:(?:\w+:)?(?:think|thinking|thought|reasoning))"
_THINK = rf"""(?:<{_TAG}>|\[THINK\]|◁think▷|<\|START_THINKING\|>
    |<\|channel>thought|<\|channel\|>analysis(?![ ]to=))"""
_THINK_END = rf"(?:</{_TAG}>|\[/THINK\]|◁/think▷|<\|END_THINKING\|>|<channel\|>)"
# One pass from left to right, so that a fence in reasoning and a tag in code both mean nothing.
_PIECE = re.compile(
    rf"""(?P<call_fence>^```tool_(?:code|call))
    |(?P<code>^[ \t>]*(?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}}).*?(?:\n[ \t>]*(?P=fence)|\Z))
    |(?P<example>(?<=\n)>[ ]?(?={written_calls.OPENER})[^\n]*(?:\n>[^\n]*)*
        |(?<=\n\n)(?:[ ]{{4}}|\t)(?={written_calls.OPENER})[^\n]*(?:\n[ \t][^\n]*)*)
    |(?P<control>{_CONTROL})
    |(?P<span>(?<!`)(?P<ticks>`{{1,2}})(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`))
    |(?P<think>{_THINK})
    |(?P<think_end>{_THINK_END})
    |<tool_calls?>\s*(?:\[\s*\]\s*)?</tool_calls?>
    |(?P<call>{written_calls.OPENER})
    |</[^<>\s]{{0,12}}(?:tool|function)_calls?>
    |<\|(?:start|channel)\|>\w*|<\|im_start\|>(?:assistant)?|<[|｜][\w▁]{{1,40}}[|｜]>|<(?:end_of_turn|eos)>""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_END_OF_REASONING = re.compile(rf"{_THINK_END}|<\|end\|>|(?=<\|channel\|>final)|\Z", re.VERBOSE)
_UNFINISHED_TAG = re.compile(
    r"(?:<\|(?:start|channel)\|>[^<]*|<\|im_start\|>\w*|[<◁][^<>\s]{0,40}(?: \w*)?|<tools>\s*"
    r'|\n\[?\s*\{\s*("(?s:.*))?|(?<![^\n])(\[\w*(\((?s:.*))?|[\w.-]+\[[A-Z]*))\Z'
)
_MARKERS = ("[TOOL_CALLS]", "[TOOL_REQUEST]", "[THINK]", "[/THINK]", *_CONTROL_WORDS)
_BARE_JSON = re.compile(r"(?:```(?:json)?\s*)?(\[?\s*\{.*?)(?:```)?", re.DOTALL)
_CALL_AT_THE_END = re.compile(
    r"""(?ms)^(?:\[(\w+)\(.*\)\]|\[?\{\s*"name"\s*:\s*"(\w+)"\s*,\s*"(?:argu|para).*\}\]?)\Z"""
)


class Cleaned(Struct, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    has_broken_call: bool = False
    declines: bool = False
    """It begins with a control word, so the rest only explains why there is nothing to say."""


def clean(raw: str, tools: Collection[str] = (), is_whole: bool = True) -> Cleaned:
    """What follows a written call is dropped: the model has made up its result."""
    text, markup, declines = _take_apart(well_formed(raw), is_whole)
    if not markup and (bare := _BARE_JSON.fullmatch(text)):
        names = re.findall(r'"name"\s*:\s*"([^"]*)"', bare[1])
        has_arguments = re.search(r'"(arguments|parameters)"\s*:', bare[1])
        if has_arguments and names and (names[0] in tools or not text.startswith("```")):
            text = ""
            markup = bare[1]
    if markup:
        try:
            return Cleaned(text, tuple(written_calls.read(markup)))
        except ValueError:
            return Cleaned(text, has_broken_call=True)
    # It could be an example, so it is not run. The model is asked again.
    last = _CALL_AT_THE_END.search(text)
    if last and (last[1] or last[2]) in tools:
        return Cleaned(text[: last.start()].strip(), has_broken_call=True)
    if _ONLY_CONTROL.fullmatch(text) or (declines and not re.search(r"\w", text)):
        return Cleaned("", declines=True)
    return Cleaned(text, declines=declines or bool(_ONLY_CONTROL.fullmatch(text.upper())))


def draft(raw: str) -> str:
    """Returns what may be shown of an unfinished text, whose end could begin something hidden."""
    text, markup, _ = _take_apart(_UNFINISHED_TAG.sub("", well_formed(raw)), False)
    could_be_json = re.match(r"(```\w*\s*)?(\[?\s*\{|\[?\s*$)|`{1,2}$", text)
    if markup or could_be_json or _ONLY_CONTROL.fullmatch(text):
        return ""
    for at in range(max(len(text) - 20, 0), len(text)):
        tail = text[at:].replace("\\", "")
        if any(marker.startswith(tail) for marker in _MARKERS):
            text = text[:at]
            break
    return text.rstrip("*_`~ \n") if re.search(r"\w", text) or not text.isascii() else ""


def _take_apart(raw: str, is_whole: bool) -> tuple[str, str, bool]:
    """Returns the words, all from the first written call on, and whether a control word leads."""
    text = ""
    at = 0
    declines = False
    while piece := _PIECE.search(raw, at):
        text += raw[at : piece.start()]
        at = piece.end()
        is_quoted = piece["code"] or piece["span"] or piece["example"]
        if is_quoted or (piece[0] and _is_mentioned(raw, piece.start(), at)):
            text += piece[0]
        elif piece["think"]:
            end = _END_OF_REASONING.search(raw, at)
            at = end.end() if end else len(raw)
            if _is_no_reasoning(raw, piece, at, is_whole, bool(text.strip())):
                text += raw[piece.start() : at]
        elif piece["think_end"]:
            # Some templates open the tag themselves, so all before it was reasoning.
            text = ""
            declines = False
        elif piece["control"]:
            declines |= not text.strip()
            if raw.startswith(" ", at):
                at += 1
        elif piece.lastgroup in ("call", "call_fence") and not _is_reasoning(raw, at):
            return text.strip(), raw[piece.start() :], declines
        elif not piece[0]:
            text += raw[at]
            at += 1
    return (text + raw[at:]).strip(), "", declines


def _is_reasoning(raw: str, at: int) -> bool:
    """Says whether a tag that the template opened is closed further on, at the end of a line."""
    end = re.compile(rf"{_THINK_END}(?=\n|\Z)").search(raw, at)
    return bool(end) and not re.compile(_THINK, re.VERBOSE).search(raw, at)


def _is_mentioned(raw: str, start: int, end: int) -> bool:
    """An answer may be about a tag or a control word, which then stands as a word does."""
    if raw[start] in "`\"'" and re.match(r",? \w", raw[end : end + 3]):
        return True
    before = raw[raw.rfind("\n", 0, start) + 1 : start][-80:]
    after = raw[end : end + 3]
    is_marked = re.search(r"(?:\w.*[*_]|\| ?|[「«]|<code>)\Z", before) and re.match(
        r" ?\||[*_」»]|</c", after
    )
    is_item = re.fullmatch(r"\s*(?:[-*•]|\d+\.) ", before) and re.match(r" [\w–—-]", after)
    if is_marked or is_item:
        return True
    has_word_before = re.search(r"(?:[\w,:] |[\"“„‘'(])\Z", raw[max(start - 2, 0) : start])
    ends_as_a_word = raw[end - 1] in ".!" or re.match(r" [\w(]|[.,;:?!)\"”“’']", raw[end : end + 2])
    return bool(has_word_before and ends_as_a_word) and not raw[start:end].endswith("=")


def _is_no_reasoning(raw: str, tag: re.Match[str], end: int, is_whole: bool, is_late: bool) -> bool:
    """Says whether a tag that could open reasoning is only text. It `is_late` after other words."""
    start = tag.start()
    inside = raw[tag.end() : end]
    if not re.search(rf"(?:{_THINK_END}|<\|end\|>)\Z", inside):
        # Never closed, and running on as a sentence does, in a script with spaces or without.
        is_unspaced = is_late and min(raw[start - 1], inside[:1]) >= "\u2e80"
        return is_whole and (is_unspaced or bool(re.match(r" [a-z]+ ", inside) and not is_late))
    if is_late and tag[0].lower() in ("<thought>", "<reasoning>"):
        return True  # Plain words, which a form or a diary may have for its own tags.
    after = raw[end : end + 2]
    has_word_before = re.fullmatch(r"\w ", raw[max(start - 2, 0) : start])
    goes_on = after[:1] in tuple(".,") or (after[:1] == " " and after.islower())
    return "\n" not in inside and bool(has_word_before) and goes_on
