"""The Anthropic wire format."""

import hashlib
import json
from typing import Any

from bot.home.model_settings import ModelSettings
from bot.models import pictures, wire
from bot.models.base import (
    AssistantMessage,
    Message,
    OnText,
    Reply,
    Request,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from bot.models.endings import ending_of
from bot.models.errors import expecting_format
from bot.models.http import Endpoint, billed

_API_VERSION = "2026-10-21"

_DEFAULT_MAX_TOKENS = 8192
_CACHE = {"cache_control": {"type": "ephemeral"}}
_THINKING = ("thinking", "redacted_thinking")


def url_of(settings: ModelSettings, path: str) -> str:
    """`base_url` may be written with its /v1 or without."""
    return f"{settings.base_url.removesuffix('/v1')}/v1/{path}"


def headers_for(key: str) -> dict[str, str]:
    return {"anthropic-version": _API_VERSION, **({"x-api-key": key} if key else {})}


class Anthropic:
    def __init__(self, settings: ModelSettings, key: str) -> None:
        self._settings = settings
        self._origin = f"anthropic {settings.name}"
        self._endpoint = Endpoint(url_of(settings, "messages"), headers_for(key), settings)

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        answer = _Answer()
        body = self._body(request)
        with billed(request, answer, self._settings.name):
            await self._endpoint.stream(body, answer, on_text)
            with expecting_format():
                calls, blocks = answer.finished()
        reasoning = ""
        if any(block["type"] in _THINKING for block in blocks):
            kept = {"prefix": _Prefix(body).of(body["messages"]), "blocks": blocks}
            reasoning = json.dumps(kept, ensure_ascii=False)
        message = AssistantMessage(answer.text, calls, reasoning, self._origin)
        reason = answer.stop_reason
        return Reply(message, ending_of(reason), answer.usage(), self._settings.name, reason)

    async def close(self) -> None:
        await self._endpoint.close()

    def _body(self, request: Request) -> dict[str, Any]:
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
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in request.tools
            ]
        if request.tools and request.words_only:
            body["tool_choice"] = {"type": "none"}
        body = wire.with_extra(body, self._settings)
        ids = wire.call_ids(request.messages, self._origin)
        prefix = _Prefix(body)
        messages: list[dict[str, Any]] = []
        for message in request.messages:
            role = "user"
            blocks = None
            if isinstance(message, AssistantMessage):
                role = "assistant"
                blocks = self._as_it_came(message, prefix, messages)
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"] += blocks or _blocks(message, ids)
        return {**body, "messages": messages}

    def _as_it_came(
        self, message: AssistantMessage, prefix: "_Prefix", before: list[dict[str, Any]]
    ) -> list[dict[str, Any]] | None:
        """A thinking block is bound to all before it. If any of that has changed, it stays out."""
        kept = wire.own_reasoning(message, self._origin)
        if not isinstance(kept, dict) or not before or before[-1]["role"] != "user":
            return None
        blocks: list[dict[str, Any]] = kept["blocks"]
        made = [block["id"] for block in blocks if block["type"] == "tool_use"]
        is_same = made == [call.id for call in message.calls]
        return blocks if is_same and kept["prefix"] == prefix.of(before) else None


class _Prefix:
    """The prefix is a running hash of a request, which grows as messages are added."""

    def __init__(self, body: dict[str, Any]) -> None:
        self._unread = [body["system"], body.get("tools")]
        self._read = 0
        self._hash = hashlib.sha256()

    def of(self, messages: list[dict[str, Any]]) -> str:
        for part in (*self._unread, *messages[self._read :]):
            self._hash.update(json.dumps(part, sort_keys=True).encode())
        self._unread = []
        self._read = len(messages)
        return self._hash.hexdigest()


def _blocks(message: Message, ids: dict[str, str]) -> list[dict[str, Any]]:
    match message:
        case UserMessage(text):
            sources = (
                {"type": "base64", "media_type": kind, "data": data}
                for kind, data in pictures.encoded(message)
            )
            images = ({"type": "image", "source": source} for source in sources)
            return [*images, {"type": "text", "text": text}]
        case ToolResult(call, text, is_error):
            result = {"tool_use_id": ids[call], "content": text, "is_error": is_error}
            return [{"type": "tool_result", **result}]
        case AssistantMessage(text, calls):
            uses = (
                {
                    "type": "tool_use",
                    "id": ids[c.id],
                    "name": c.name,
                    "input": c.valid_arguments() or {},
                }
                for c in calls
            )
            return [*([{"type": "text", "text": text}] if text else []), *uses]


class _Answer:
    def __init__(self) -> None:
        self.text = self.unseen = self.stop_reason = ""
        self.has_begun = self.is_complete = self.is_thinking = False
        self._blocks: dict[int, dict[str, Any]] = {}
        self._counts: dict[str, int] = {}

    def add(self, event: dict[str, Any]) -> bool:
        match event["type"]:
            case "message":  # Not streamed.
                self._blocks = dict(enumerate(event["content"]))
                self._end(event, event)
            case "message_start":
                self._end({}, event["message"])
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
                self.is_thinking = event["content_block"]["type"] in _THINKING
            case "content_block_delta":
                block = self._blocks[event["index"]]
                delta = event["delta"]
                fields = [
                    f for f in ("text", "thinking", "signature", "partial_json") if delta.get(f)
                ]
                if not fields:
                    return False
                block |= {field: (block.get(field) or "") + delta[field] for field in fields}
                self.unseen += delta.get("thinking") or delta.get("partial_json") or ""
            case "message_delta":
                self._end(event["delta"], event)
            case "message_stop":
                self.is_complete = True
            case _:
                return False
        self.text = "".join(b["text"] for b in self._blocks.values() if b["type"] == "text")
        return True

    def finished(self) -> tuple[tuple[ToolCall, ...], list[dict[str, Any]]]:
        """Returns the calls, and all blocks in their order as a request takes them."""
        calls = []
        blocks = []
        for block in self._blocks.values():
            if block["type"] == "tool_use":
                written = block.pop("partial_json", "") or json.dumps(block["input"])
                calls.append(ToolCall(block["id"], block["name"], written))
                block["input"] = calls[-1].valid_arguments() or {}
            if block["type"] != "text" or block["text"].strip():
                blocks.append(block)
        return tuple(calls), blocks

    def usage(self) -> Usage | None:
        if not self._counts:
            return None
        cached = self._counts.get("cache_read_input_tokens", 0)
        written = self._counts.get("cache_creation_input_tokens", 0)
        return Usage(
            input=self._counts.get("input_tokens", 0) + cached + written,
            cached=cached,
            output=self._counts.get("output_tokens", 0),
            cache_writes=written,
            hour_cache_writes=self._counts.get("ephemeral_1h_input_tokens", 0),
        )

    def _end(self, stopping: dict[str, Any], counting: dict[str, Any]) -> None:
        self.stop_reason = str(stopping.get("stop_reason") or self.stop_reason)
        self.is_complete |= bool(self.stop_reason)
        usage = counting.get("usage") or {}
        counts = usage | (usage.get("cache_creation") or {})
        self._counts |= {key: n for key, n in counts.items() if isinstance(n, int)}
