"""What each provider's server refuses, beyond its SDK's types. docs/models.md lists the rules."""

import base64
import hashlib
import io
import json
import re
from contextlib import suppress

from PIL import Image

CHAT_DIALECTS = ("openai", "openrouter", "deepseek", "mistral", "gemini")
DIALECTS = (*CHAT_DIALECTS, "responses", "anthropic")


class Refusal(Exception):
    """An error with the provider's words."""

    def __init__(self, words, status=400):
        super().__init__(words)
        self.status = status


def require(condition, words):
    if not condition:
        raise Refusal(words)


def signature(*bound_to):
    """Opaque, and different if anything that it is bound to differs."""
    return hashlib.sha256(json.dumps(bound_to, sort_keys=True).encode()).hexdigest()[:32]


def check_chat(body, dialect, reasoning_of):
    """`reasoning_of` has what was streamed beside each call, by the call's ID."""
    messages = body["messages"]
    roles = [message["role"] for message in messages]
    assert roles[0] == "system" and "system" not in roles[1:], "one system message, first"
    assert roles[1] == "user" and roles[-1] != "assistant", f"roles are {roles}"
    owed = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] in owed, "a result without its call"
            owed.remove(message["tool_call_id"])
            continue
        assert not owed, "a call without its result"
        assert message["content"] or message.get("tool_calls"), "an empty message"
        owed = [call["id"] for call in message.get("tool_calls", ())]
        assert len(set(owed)) == len(owed), "two calls with one ID"
        for made in message.get("tool_calls", ()):
            assert isinstance(json.loads(made["function"]["arguments"]), dict)
    assert not owed, "a call without its result"
    _check_schemas(tool["function"]["parameters"] for tool in body.get("tools", ()))
    _CHAT_RULES[dialect](body, reasoning_of)


def _assistants(body):
    return [message for message in body["messages"] if message["role"] == "assistant"]


def _openai(body, reasoning_of):
    if re.match(r"gpt-(5\.6|6)", body["model"]) and body.get("tools"):
        require(
            body.get("reasoning_effort") == "none",
            f"Function tools with reasoning_effort are not supported for {body['model']} in "
            "/v1/chat/completions. Please use /v1/responses instead.",
        )
    for message in _assistants(body):
        for call in message.get("tool_calls", ()):
            require(len(call["id"]) <= 40, "Invalid 'tool_calls[0].id': string too long.")


def _openrouter(body, reasoning_of):
    for message in _assistants(body):
        for call in message.get("tool_calls", ())[:1]:
            if call["id"] in reasoning_of:
                require(
                    message.get("reasoning_details") == reasoning_of[call["id"]],
                    "Gemini models require reasoning details to be preserved in each request.",
                )


def _deepseek(body, reasoning_of):
    words = "The `reasoning_content` in the thinking mode must be passed back to the API."
    if any(message.get("tool_calls") for message in _assistants(body)):
        for message in _assistants(body):
            require(isinstance(message.get("reasoning_content"), str), words)
            for call in message.get("tool_calls", ()):
                if call["id"] in reasoning_of:
                    require(message["reasoning_content"] == reasoning_of[call["id"]], words)


def _mistral(body, reasoning_of):
    roles = " ".join(message["role"] for message in body["messages"])
    require("tool user" not in roles, "Unexpected role 'user' after role 'tool'")
    for message in _assistants(body):
        require(set(message) <= {"role", "content", "tool_calls"}, "Extra inputs are not permitted")
        for call in message.get("tool_calls", ()):
            require(
                re.fullmatch("[a-zA-Z0-9]{9}", call["id"]),
                f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9.",
            )


def _gemini(body, reasoning_of):
    """Only the calls since the newest user message are checked."""
    messages = body["messages"]
    newest = max(at for at, message in enumerate(messages) if message["role"] == "user")
    for message in messages[newest:]:
        for call in message.get("tool_calls", ())[:1]:
            require(
                call.get("extra_content") == reasoning_of.get(call["id"], "none"),
                "Function call is missing a thought_signature in functionCall parts.",
            )


_CHAT_RULES = {
    "openai": _openai,
    "openrouter": _openrouter,
    "deepseek": _deepseek,
    "mistral": _mistral,
    "gemini": _gemini,
}


def check_responses(body, reasoning_of):
    assert body["store"] is False, "the conversation would be kept at OpenAI"
    owed, items = [], body["input"]
    assert items[0].get("role") == "user" and items[-1].get("role") != "assistant"
    for item, following in zip(items, [*items[1:], {}], strict=True):
        kind = item.get("type", "message")
        if kind == "reasoning":
            require(
                item.get("encrypted_content") == signature(item["id"]),
                f"Item with id '{item['id']}' not found. Items are not persisted without `store`.",
            )
            require(
                following.get("type") in ("function_call", "reasoning")
                or following.get("role") == "assistant",
                f"Item '{item['id']}' of type 'reasoning' was provided without its following item.",
            )
        elif kind == "function_call":
            owed.append(item["call_id"])
            if needed := reasoning_of.get(item["call_id"]):
                assert needed in items or "id" not in item, "a call without its reasoning item"
        elif kind == "function_call_output":
            assert item["call_id"] in owed, "a result without its call"
            owed.remove(item["call_id"])
        elif item["role"] == "user":
            assert not owed, "a call without its result"
    assert not owed, "a call without its result"
    _check_schemas(tool["parameters"] for tool in body.get("tools", ()))
    for tool in body.get("tools", ()):
        # Left out, it is true, and then every optional argument is filled in.
        assert tool["strict"] is False


def check_anthropic(body):
    owed, seen = [], []
    for number, message in enumerate(body["messages"]):
        assert message["role"] == ("user", "assistant")[number % 2], "roles must alternate"
        blocks = message["content"]
        results = [b["tool_use_id"] for b in blocks[: len(owed)] if b["type"] == "tool_result"]
        assert results == owed, "each call needs its result first in the next message"
        assert all(b["type"] != "tool_result" for b in blocks[len(owed) :])
        assert blocks and all(b["text"].strip() for b in blocks if b["type"] == "text")
        owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
        seen += owed
        for at, block in enumerate(blocks):
            if block["type"] == "thinking":
                require(
                    block["signature"] == thinking_signature(body, number, blocks[:at], block),
                    f"messages.{number}.content.{at}: Invalid `signature` in `thinking` block",
                )
    assert not owed and body["messages"][-1]["role"] == "user"
    assert len(set(seen)) == len(seen) and all(re.fullmatch(r"[\w-]+", name) for name in seen)
    _check_schemas(tool["input_schema"] for tool in body.get("tools", ()))
    _check_pictures([b for m in body["messages"] for b in m["content"] if b["type"] == "image"])


def _check_pictures(blocks):
    longest = 2000 if len(blocks) > 20 else 8000
    for block in blocks:
        data = block["source"]["data"]
        require(len(data) <= 5 * 2**20, "image exceeds 5 MB maximum")
        with suppress(OSError):  # Most tests send only a picture's first bytes.
            picture = Image.open(io.BytesIO(base64.b64decode(data)))
            assert Image.MIME[picture.format] == block["source"]["media_type"]
            require(
                max(picture.size) <= longest,
                f"At least one of the image dimensions exceed max allowed size: {longest} pixels",
            )


def check_balance(body, affordable):
    """OpenRouter wants the balance to cover the longest answer that the request allows."""
    asked = body.get("max_tokens", 65536)
    if asked > affordable:
        raise Refusal(
            "This request requires more credits, or fewer max_tokens. "
            f"You requested up to {asked} tokens, but can only afford {affordable}.",
            status=402,
        )


def thinking_signature(body, number, earlier_blocks, block):
    before = (body["system"], body.get("tools"), body["messages"][:number], earlier_blocks)
    return signature(*before, block["thinking"])


def _check_schemas(schemas):
    for schema in schemas:
        require(
            schema.get("type") == "object" and not schema.keys() & {"anyOf", "oneOf", "allOf"},
            "input_schema does not support oneOf, allOf, or anyOf at the top level",
        )
