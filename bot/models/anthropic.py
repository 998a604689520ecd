"""The Anthropic wire format."""

import json
from contextlib import aclosing
from typing import Any

from bot.models import pictures
from bot.models.base import (
    AssistantMessage,
    Ending,
    Message,
    OnText,
    Reply,
    Request,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from bot.models.http import EventSource, expecting_format, failure, unfinished
from bot.settings.values import ModelSettings

API_VERSION = "2026-10-21"

_DEFAULT_MAX_TOKENS = 8192
_CACHE = {"cache_control": {"type": "ephemeral"}}
_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
    "refusal": "refused",
}
_STATUSES = {"invalid_request_error": 400, "authentication_error": 401, "rate_limit_error": 429}


class Anthropic:
    def __init__(self, settings: ModelSettings, key: str, silence: float) -> None:
        self._settings = settings
        self._origin = f"anthropic {settings.name}"
        self._headers = {"anthropic-version": API_VERSION, **({"x-api-key": key} if key else {})}
        self._source = EventSource(f"{settings.base_url.removesuffix('/v1')}/v1/messages", silence)

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        answer, body = _Answer(), self._body(request)
        with expecting_format():
            async with aclosing(self._source.post(self._headers, body)) as events:
                async for event in events:
                    answer.add(event)
                    on_text(answer.text())
            if not answer.stop_reason:
                raise unfinished()
            ending = _ENDINGS.get(answer.stop_reason, "complete")
            return Reply(answer.message(self._origin), ending, answer.usage(), self._settings.name)

    async def close(self) -> None:
        await self._source.close()

    def _body(self, request: Request) -> dict[str, Any]:
        messages: list[dict[str, Any]] = []
        for message in request.messages:
            role = "assistant" if isinstance(message, AssistantMessage) else "user"
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"] += self._blocks(message)
        body: dict[str, Any] = {
            "model": self._settings.name,
            "max_tokens": request.max_tokens or self._settings.max_tokens or _DEFAULT_MAX_TOKENS,
            "stream": True,
            # On the request, it caches up to the newest message. The mark on the system text
            # lets the next conversation reuse that much.
            **_CACHE,
            "system": [{"type": "text", "text": request.system, **_CACHE}],
        }
        if request.tools:
            body["tools"] = [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": tool.parameters,
                }
                for tool in request.tools
            ]
        if request.words_only:
            body["tool_choice"] = {"type": "none"}
        return {**body, "messages": messages}

    def _blocks(self, message: Message) -> list[dict[str, Any]]:
        match message:
            case UserMessage(text):
                sources = (
                    {"type": "base64", "media_type": kind, "data": data}
                    for kind, data in pictures.encoded(message)
                )
                images = ({"type": "image", "source": source} for source in sources)
                return [*images, {"type": "text", "text": text}]
            case ToolResult(call, text, is_error):
                result = {"tool_use_id": call, "content": text, "is_error": is_error}
                return [{"type": "tool_result", **result}]
            case AssistantMessage(text, calls, reasoning, origin):
                thinking = json.loads(reasoning) if reasoning and origin == self._origin else []
                uses = [
                    {
                        "type": "tool_use",
                        "id": c.id,
                        "name": c.name,
                        "input": c.valid_arguments() or {},
                    }
                    for c in calls
                ]
                return [*thinking, *([{"type": "text", "text": text}] if text else []), *uses]


class _Answer:
    def __init__(self) -> None:
        self.stop_reason = ""
        self._blocks: dict[int, dict[str, Any]] = {}
        self._counts: dict[str, int] = {}

    def add(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "error":
                raise failure(
                    _STATUSES.get(event["error"]["type"], 500), json.dumps(event["error"])
                )
            case "message_start":
                self._count(event["message"].get("usage"))
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                block = self._blocks[event["index"]]
                for field in ("text", "thinking", "signature", "partial_json"):
                    if field in event["delta"]:
                        block[field] = (block.get(field) or "") + event["delta"][field]
            case "message_delta":
                self.stop_reason = event["delta"].get("stop_reason") or self.stop_reason
                self._count(event.get("usage"))
            case _:
                pass

    def text(self) -> str:
        return "".join(block["text"] for block in self._of_type("text"))

    def message(self, origin: str) -> AssistantMessage:
        calls = tuple(
            ToolCall(use["id"], use["name"], use.get("partial_json") or json.dumps(use["input"]))
            for use in self._of_type("tool_use")
        )
        thinking = self._of_type("thinking", "redacted_thinking") if calls else []
        return AssistantMessage(
            self.text(), calls, json.dumps(thinking) if thinking else "", origin
        )

    def usage(self) -> Usage | None:
        kinds = ("input", "cache_read_input", "cache_creation_input", "output")
        fresh, read, written, output = (self._counts.get(f"{kind}_tokens", 0) for kind in kinds)
        return Usage(fresh + read + written, read, output) if self._counts else None

    def _of_type(self, *types: str) -> list[dict[str, Any]]:
        return [block for block in self._blocks.values() if block["type"] in types]

    def _count(self, usage: dict[str, Any] | None) -> None:
        self._counts |= {key: n for key, n in (usage or {}).items() if isinstance(n, int)}
