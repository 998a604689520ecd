"""Chat Completions, as OpenAI and all its imitators speak it."""

import json
import re
from dataclasses import replace
from typing import Any

from bot.home.model_settings import ModelSettings
from bot.models import pictures, wire
from bot.models.base import (
    AssistantMessage,
    BadRequest,
    ModelError,
    OnText,
    Reply,
    Request,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from bot.models.endings import ending_of
from bot.models.errors import expecting_format, unfinished
from bot.models.http import DONE, Endpoint, billed

_BROKEN = ("error", "network_error", "insufficient_system_resource", "abort")
# Some servers need these fields, and others refuse them. A refusal that names one settles it.
_DISPUTED = ("reasoning_content", "stream_options", "max_completion_tokens", "cache_control")
# Behind a gateway, Claude caches only what is marked. OpenRouter's own choice may be Claude.
_MAY_BE_CLAUDE = re.compile("~?anthropic/|openrouter/auto")
_AFFORDABLE = re.compile(r"can only afford (\d+)")
_SHORTEST_USEFUL_ANSWER = 500
# Mistral refuses a user's message straight after a tool's result.
_BRIDGE = AssistantMessage("(I have the results.)")


class OpenAI:
    def __init__(self, settings: ModelSettings, key: str) -> None:
        self._settings = settings
        self._origin = f"{settings.base_url} {settings.name}"
        self._endpoint = Endpoint(
            f"{settings.base_url}/chat/completions", wire.bearer(key), settings
        )
        self._sends = {
            "stream_options": True,
            "max_completion_tokens": False,
            "cache_control": bool(_MAY_BE_CLAUDE.match(settings.name)),
        }

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        try:
            return await self._negotiated_reply(request, on_text)
        except ModelError as error:
            # OpenRouter wants the balance to cover the longest answer that the request allows.
            found = _AFFORDABLE.search(error.said)
            if not found or int(found[1]) < _SHORTEST_USEFUL_ANSWER:
                raise
        within_means = replace(request, max_tokens=int(found[1]) * 9 // 10)
        return await self._negotiated_reply(within_means, on_text)

    async def _negotiated_reply(self, request: Request, on_text: OnText) -> Reply:
        sends = {"reasoning_content": self._has_reasoned(request), **self._sends}
        changed: dict[str, bool] = {}
        while True:
            answer = _Answer()
            try:
                with billed(request, answer, self._settings.name):
                    await self._endpoint.stream(
                        self._body(request, sends | changed), answer, on_text
                    )
                    reply = answer.reply(self._origin, self._settings.name)
                break
            except BadRequest as error:
                named = [name for name in _DISPUTED if name in error.said and name not in changed]
                if not named:
                    raise
                changed |= {name: not sends[name] for name in named}
        self._sends |= changed
        if "reasoning_content" in answer.reasoning:
            self._sends.setdefault("reasoning_content", True)
        return reply

    async def close(self) -> None:
        await self._endpoint.close()

    def _has_reasoned(self, request: Request) -> bool:
        own = (m for m in request.messages if isinstance(m, AssistantMessage))
        return any("reasoning_content" in self._reasoning(message) for message in own)

    def _reasoning(self, message: AssistantMessage) -> dict[str, Any]:
        return wire.own_reasoning(message, self._origin) or {}

    def _body(self, request: Request, sends: dict[str, bool]) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._settings.name, "stream": True}
        if sends["stream_options"]:
            body["stream_options"] = {"include_usage": True}
        if request.tools:
            body["tools"] = [
                {"type": "function", "function": tool.as_function()} for tool in request.tools
            ]
        if request.tools and request.words_only:
            body["tool_choice"] = "none"
        if request.grammar:
            body["grammar"] = request.grammar
        if limit := request.max_tokens or self._settings.max_tokens:
            name = "max_completion_tokens" if sends["max_completion_tokens"] else "max_tokens"
            body[name] = limit
        messages = self._messages(request, sends["reasoning_content"])
        if sends["cache_control"]:
            # The first mark serves the next conversation, and the last one the next request.
            _mark_for_cache(messages[0])
            _mark_for_cache(messages[-1])
        return {**wire.with_extra(body, self._settings), "messages": messages}

    def _messages(self, request: Request, with_reasoning: bool) -> list[dict[str, Any]]:
        ids = wire.call_ids(request.messages, self._origin)
        messages: list[dict[str, Any]] = [{"role": "system", "content": request.system}]
        for message in request.messages:
            match message:
                case UserMessage():
                    if messages[-1]["role"] == "tool":
                        messages.append(self._assistant(_BRIDGE, ids, with_reasoning))
                    # Some chat templates refuse two user messages in a row.
                    earlier = messages.pop()["content"] if messages[-1]["role"] == "user" else ""
                    messages.append({"role": "user", "content": _content(earlier, message)})
                case ToolResult(call, text):
                    messages.append({"role": "tool", "tool_call_id": ids[call], "content": text})
                case AssistantMessage():
                    messages.append(self._assistant(message, ids, with_reasoning))
        return messages

    def _assistant(
        self, message: AssistantMessage, ids: dict[str, str], with_reasoning: bool
    ) -> dict[str, Any]:
        fields = {"role": "assistant", "content": message.text, **self._reasoning(message)}
        thought = fields.pop("reasoning_content", "")
        if with_reasoning:  # DeepSeek wants it on every message, even if it is empty.
            fields["reasoning_content"] = thought
        if message.calls:
            is_own = message.origin == self._origin
            fields["tool_calls"] = [
                {
                    **(json.loads(call.extra) if call.extra and is_own else {}),
                    "id": ids[call.id],
                    "type": "function",
                    "function": {
                        "name": call.name,
                        "arguments": json.dumps(call.valid_arguments() or {}, ensure_ascii=False),
                    },
                }
                for call in message.calls
            ]
        return fields


def _mark_for_cache(message: dict[str, Any]) -> None:
    content = message["content"]
    if not content:
        return
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    message["content"] = [*parts[:-1], {**parts[-1], "cache_control": {"type": "ephemeral"}}]


def _content(earlier: str | list[object], message: UserMessage) -> str | list[object]:
    """Returns plain text unless there is a picture, since not every server takes a list."""
    images = [
        {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}
        for kind, data in pictures.encoded(message)
    ]
    if isinstance(earlier, str):
        text = f"{earlier}\n\n{message.text}" if earlier else message.text
        return [*images, {"type": "text", "text": text}] if images else text
    return [*earlier, *images, {"type": "text", "text": message.text}]


class _Answer:
    def __init__(self) -> None:
        self.text = self.unseen = self.finish_reason = ""
        self.has_begun = self.is_complete = self.is_thinking = False
        self.reasoning: dict[str, Any] = {}
        """These fields go back to the server with the message."""
        self.calls: list[dict[str, Any]] = []
        self._usage: Usage | None = None

    def usage(self) -> Usage | None:
        return self._usage

    def reply(self, origin: str, model: str) -> Reply:
        reason = self.finish_reason
        if reason.lower() in _BROKEN:
            raise unfinished(said=reason)
        with expecting_format():
            calls = tuple(map(_finished_call, self.calls))
        reasoning = json.dumps(self.reasoning, ensure_ascii=False) if self.reasoning else ""
        message = AssistantMessage(self.text, calls, reasoning, origin)
        return Reply(message, ending_of(reason), self._usage, model, reason)

    def add(self, event: dict[str, Any]) -> bool:
        usage = wire.usage_of(event.get("usage"), "prompt_tokens", "completion_tokens")
        self._usage = usage or self._usage
        self.is_complete |= event is DONE
        has_news = False
        for choice in event.get("choices") or ():
            if choice.get("index"):
                continue
            whole = None if choice.get("delta") else choice.get("message")
            if whole:
                # A reply that was not streamed, or that is repeated whole at the end.
                if whole.get("content") or whole.get("tool_calls"):
                    self.text = ""
                    self.calls = []
                    self.reasoning = {}
                self.is_complete |= event.get("object") == "chat.completion"
            has_news |= self._add_delta(whole or choice.get("delta") or {})
            reason = str(choice.get("finish_reason") or "")
            if reason.lower() not in ("", "null"):
                self.finish_reason = reason
            self.is_complete |= bool(self.finish_reason)
        return has_news or self.is_complete

    def _add_delta(self, delta: dict[str, Any]) -> bool:
        self.text += _text_of(delta.get("content")) or _text_of(delta.get("refusal"))
        thought = delta.get("reasoning_content")
        self.unseen += _text_of(thought or delta.get("reasoning"))
        if isinstance(thought, str):
            so_far = self.reasoning.get("reasoning_content", "")
            self.reasoning["reasoning_content"] = so_far + thought
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        if legacy := delta.get("function_call"):
            self._add_to_call({"index": 0, "function": legacy})
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        return _has_substance(delta)

    def _add_detail(self, piece: dict[str, Any]) -> None:
        """OpenRouter streams each block of reasoning in pieces, and wants it back whole."""
        details = self.reasoning.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        is_same = all(last.get(key) == piece.get(key) for key in ("type", "index"))
        if not is_same or "data" in piece or last.get("signature"):
            details.append(piece)
            return
        for key, value in piece.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        function = piece.pop("function", None) or {}
        index = piece.get("index")
        name = function.get("name") or ""
        arguments = function.get("arguments") or ""
        call = next((call for call in reversed(self.calls) if call["index"] == index), None)
        if call is None or (name and _begins_another(call, piece, arguments)):
            call = {"index": index, "name": "", "arguments": ""}
            self.calls.append(call)
        if name != call["name"] and not call["arguments"]:
            call["name"] += name
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call["arguments"] += written
        self.unseen += written
        call.update({key: value for key, value in piece.items() if value and not call.get(key)})


def _has_substance(value: object) -> bool:
    """Says whether it holds more than the labels that a server repeats to keep the line open."""
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("role", "type", "index")]
    return any(map(_has_substance, value)) if isinstance(value, list) else bool(value)


def _begins_another(call: dict[str, Any], piece: dict[str, Any], arguments: object) -> bool:
    """Servers leave `index` out, give all calls the same, or repeat the name in every piece."""
    if piece.get("id") and call.get("id") not in (None, piece["id"]):
        return True
    if not call["arguments"]:
        return piece.get("index") is None and not piece.get("id")
    return bool(arguments) and ToolCall("", "", call["arguments"]).valid_arguments() is not None


def _text_of(content: object) -> str:
    """Content may be a text, a part or a list of parts. Thinking is no part of the answer."""
    if isinstance(content, list):
        return "".join(map(_text_of, content))
    if isinstance(content, dict):
        is_text = content.get("type", "text") in ("text", "output_text", "refusal")
        is_shown = is_text and not content.get("thought")
        return _text_of(content.get("text") or content.get("refusal")) if is_shown else ""
    return "" if content is None else str(content)


def _finished_call(call: dict[str, Any]) -> ToolCall:
    known = ("index", "id", "type", "name", "arguments")
    extra = {key: value for key, value in call.items() if key not in known}
    name = str(call["name"])
    arguments = call["arguments"]
    return ToolCall(str(call.get("id", "")), name, arguments, json.dumps(extra) if extra else "")
