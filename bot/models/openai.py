"""The OpenAI-compatible wire format."""

import json
from contextlib import aclosing
from typing import Any

from bot.models import pictures
from bot.models.base import (
    AssistantMessage,
    Ending,
    OnText,
    Reply,
    Request,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from bot.models.http import EventSource, expecting_format, failure, unfinished
from bot.settings.values import OPENAI_URL, ModelSettings

_ENDINGS: dict[str, Ending] = {"length": "cut", "content_filter": "refused"}


class OpenAI:
    def __init__(self, settings: ModelSettings, key: str, silence: float) -> None:
        self._settings = settings
        self._origin = f"{settings.base_url} {settings.name}"
        self._headers = {"authorization": f"Bearer {key}"} if key else {}
        self._source = EventSource(f"{settings.base_url}/chat/completions", silence)

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        answer, body = _Answer(), self._body(request)
        with expecting_format():
            async with aclosing(self._source.post(self._headers, body)) as events:
                async for event in events:
                    answer.add(event)
                    on_text(answer.text)
            if answer.finish_reason in ("", "error"):
                raise unfinished()
            calls = tuple(map(_finished_call, answer.calls))
        # Some servers refuse a call that comes back without the reasoning that led to it.
        reasoning = json.dumps(answer.reasoning) if calls and answer.reasoning else ""
        message = AssistantMessage(answer.text, calls, reasoning, self._origin)
        ending = _ENDINGS.get(answer.finish_reason, "complete")
        return Reply(message, ending, answer.usage, self._settings.name)

    async def close(self) -> None:
        await self._source.close()

    def _body(self, request: Request) -> dict[str, Any]:
        messages: list[dict[str, Any]] = [{"role": "system", "content": request.system}]
        for message in request.messages:
            match message:
                case UserMessage():
                    # Some chat templates refuse two user messages in a row.
                    earlier = messages.pop()["content"] if messages[-1]["role"] == "user" else ""
                    messages.append({"role": "user", "content": _content(earlier, message)})
                case ToolResult(call, text):
                    messages.append({"role": "tool", "tool_call_id": call, "content": text})
                case AssistantMessage():
                    messages.append(self._assistant(message))
        body: dict[str, Any] = {
            "model": self._settings.name,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        if request.tools and request.words_only:
            body["tool_choice"] = "none"
        if request.grammar:
            body["grammar"] = request.grammar
        if limit := request.max_tokens or self._settings.max_tokens:
            is_openai = self._settings.base_url == OPENAI_URL
            body["max_completion_tokens" if is_openai else "max_tokens"] = limit
        return {**body, "messages": messages}

    def _assistant(self, message: AssistantMessage) -> dict[str, Any]:
        is_own = message.origin == self._origin
        wire: dict[str, Any] = {"role": "assistant", "content": message.text}
        if message.reasoning and is_own:
            wire["reasoning_content"] = json.loads(message.reasoning)
        if message.calls:
            wire["tool_calls"] = [
                {
                    **(json.loads(call.extra) if call.extra and is_own else {}),
                    "id": call.id,
                    "type": "function",
                    "function": {
                        "name": call.name,
                        "arguments": json.dumps(call.valid_arguments() or {}, ensure_ascii=False),
                    },
                }
                for call in message.calls
            ]
        return wire


def _content(earlier: str | list[object], message: UserMessage) -> str | list[object]:
    """Plain text unless there is a picture: not every server takes a list."""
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
        self.text = self.reasoning = self.finish_reason = ""
        self.calls: list[dict[str, Any]] = []
        self.usage: Usage | None = None

    def add(self, event: dict[str, Any]) -> None:
        if error := event.get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            raise failure(code if isinstance(code, int) else 500, json.dumps(error))
        if usage := event.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            counts = (usage.get("prompt_tokens"), cached, usage.get("completion_tokens"))
            self.usage = Usage(*(int(count or 0) for count in counts))
        for choice in event.get("choices") or ():
            delta = choice.get("delta") or {}
            self.text += delta.get("content") or delta.get("refusal") or ""
            self.reasoning += delta.get("reasoning_content") or ""
            for piece in delta.get("tool_calls") or ():
                self._add_to_call(piece)
            self.finish_reason = choice.get("finish_reason") or self.finish_reason

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        """Pieces are keyed by `index`. Where a server leaves that out, a name starts a new call."""
        function, index = piece.pop("function", None) or {}, piece.get("index")
        call = next((call for call in reversed(self.calls) if call["index"] == index), None)
        has_new_id = call is not None and piece.get("id") not in (None, "", call.get("id"))
        if call is None or (function.get("name") and (index is None or has_new_id)):
            call = {"index": index, "name": "", "arguments": ""}
            self.calls.append(call)
        arguments = function.get("arguments") or ""
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        call["name"] = call["name"] or function.get("name") or ""
        call.update({key: value for key, value in piece.items() if value and key not in call})


def _finished_call(call: dict[str, Any]) -> ToolCall:
    known = ("index", "id", "type", "name", "arguments")
    extra = {key: value for key, value in call.items() if key not in known}
    name, arguments = str(call["name"]), call["arguments"]
    return ToolCall(str(call.get("id", "")), name, arguments, json.dumps(extra) if extra else "")
