"""OpenAI's Responses API. Nothing is stored there, so the reasoning travels sealed."""

import json
from typing import Any

from bot.home.model_settings import ModelSettings
from bot.models import pictures, wire
from bot.models.base import (
    AssistantMessage,
    BadRequest,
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
from bot.models.errors import expecting_format, failure_in_stream
from bot.models.http import Endpoint, billed


class Responses:
    def __init__(self, settings: ModelSettings, key: str) -> None:
        self._settings = settings
        self._origin = f"responses {settings.base_url} {settings.name}"
        self._endpoint = Endpoint(f"{settings.base_url}/responses", wire.bearer(key), settings)
        self._refused: set[str] = set()
        """This server or this model has turned these fields down."""

    async def reply(self, request: Request, on_text: OnText) -> Reply:
        answer = _Answer()
        try:
            with billed(request, answer, self._settings.name):
                await self._endpoint.stream(self._body(request), answer, on_text)
                with expecting_format():
                    return answer.reply(self._origin, self._settings.name)
        except BadRequest as error:
            named = {"reasoning_effort"} if "reasoning_effort" in error.said else set()
            if "encrypted content is not supported" in error.said.lower():
                named.add("include")
            if named <= self._refused:
                raise
            self._refused |= named
        return await self.reply(request, on_text)

    async def close(self) -> None:
        await self._endpoint.close()

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._settings.name, "stream": True, "store": False}
        if "include" not in self._refused:
            body["include"] = ["reasoning.encrypted_content"]
        body["instructions"] = request.system
        if request.tools:
            # A strict schema would make every optional argument a required one.
            body["tools"] = [
                {"type": "function", **t.as_function(), "strict": False} for t in request.tools
            ]
        if request.tools and request.words_only:
            body["tool_choice"] = "none"
        if limit := request.max_tokens or self._settings.max_tokens:
            body["max_output_tokens"] = limit
        body = wire.with_extra(body, self._settings)
        if "reasoning_effort" in self._refused and "reasoning_effort" in body:
            body["reasoning"] = {
                **body.get("reasoning", {}),
                "effort": body.pop("reasoning_effort"),
            }
        ids = wire.call_ids(request.messages, self._origin)
        return {**body, "input": [item for m in request.messages for item in self._items(m, ids)]}

    def _items(self, message: Message, ids: dict[str, str]) -> list[dict[str, Any]]:
        match message:
            case UserMessage(text):
                urls = (f"data:{kind};base64,{data}" for kind, data in pictures.encoded(message))
                images = [{"type": "input_image", "image_url": u, "detail": "auto"} for u in urls]
                return [
                    {"role": "user", "content": [*images, {"type": "input_text", "text": text}]}
                ]
            case ToolResult(call, text):
                return [{"type": "function_call_output", "call_id": ids[call], "output": text}]
            case AssistantMessage(text, calls):
                kept: list[dict[str, Any]] = wire.own_reasoning(message, self._origin) or []
                made = [item["call_id"] for item in kept if item["type"] == "function_call"]
                if kept and made == [call.id for call in calls]:
                    return kept
                items: list[dict[str, Any]] = (
                    [{"role": "assistant", "content": text}] if text else []
                )
                for one in calls:
                    arguments = json.dumps(one.valid_arguments() or {}, ensure_ascii=False)
                    fields = {"call_id": ids[one.id], "name": one.name, "arguments": arguments}
                    items.append({"type": "function_call", **fields})
                return items


class _Answer:
    def __init__(self) -> None:
        self.text = self.unseen = ""
        self.has_begun = self.is_complete = self.is_thinking = False
        self._items: list[dict[str, Any]] = []
        self._response: dict[str, Any] = {}

    def add(self, event: dict[str, Any]) -> bool:
        kind = "response.completed" if event.get("object") == "response" else event["type"]
        match kind.removeprefix("response."):
            case "error":
                raise failure_in_stream(event)
            case "failed":
                self._response = event["response"]
                raise failure_in_stream(event["response"].get("error"))
            case "output_item.added":
                self.is_thinking = event["item"]["type"] == "reasoning"
            case "output_item.done":
                self._items.append(event["item"])
            case "output_text.delta" | "refusal.delta":
                self.text += event["delta"]
                return bool(event["delta"])
            case "completed" | "incomplete" as status:
                self._response = {"status": status, **event.get("response", event)}
                self.is_complete = True
            case _:
                self.unseen += str(event.get("delta") or "")
                return bool(event.get("delta"))
        return True

    def reply(self, origin: str, model: str) -> Reply:
        items = self._items or self._response.get("output") or []
        texts = (
            "".join(part.get("text") or part.get("refusal") or "" for part in item["content"])
            for item in items
            if item["type"] == "message"
        )
        calls = tuple(
            ToolCall(item["call_id"], item["name"], item["arguments"])
            for item in items
            if item["type"] == "function_call"
        )
        # Without its sealed text, a reasoning item names something that was never stored.
        sealed = [item.get("encrypted_content") for item in items if item["type"] == "reasoning"]
        is_kept = sealed and all(sealed) and items[-1]["type"] != "reasoning"
        reasoning = json.dumps(items, ensure_ascii=False) if is_kept else ""
        message = AssistantMessage("\n\n".join(texts) or self.text, calls, reasoning, origin)
        details = self._response.get("incomplete_details") or {}
        reason = str(details.get("reason") or self._response["status"] or "")
        return Reply(message, ending_of(reason), self.usage(), model, reason)

    def usage(self) -> Usage | None:
        return wire.usage_of(self._response.get("usage"), "input_tokens", "output_tokens")
