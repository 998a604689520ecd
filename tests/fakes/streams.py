"""A reply as each provider streams it. Each yields events, and the reply's pauses between them."""

import json

from tests.fakes.providers import signature, thinking_signature

DONE = b"data: [DONE]\n\n"


def chat(reply, body, dialect, numbers, reasoning_of):
    def chunk(delta=None, finish=None, **more):
        choices = [] if more else [{"index": 0, "delta": delta or {}, "finish_reason": finish}]
        event = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return {**event, "choices": choices, **more}

    ids = [
        f"{next(numbers):09}" if dialect == "mistral" else f"call_{next(numbers)}"
        for _ in reply.calls
    ]
    thought = reply.reasoning
    if dialect == "openrouter":
        yield b": OPENROUTER PROCESSING\n\n"
        text = {"type": "reasoning.text", "format": "google-gemini-v1", "index": 0}
        sealed = {"type": "reasoning.encrypted", "data": signature(ids), "index": 0}
        for half in (thought[:2], thought[2:]):
            yield chunk({"reasoning": half, "reasoning_details": [{**text, "text": half}]})
        yield chunk({"reasoning_details": [sealed]})
        reasoning_of |= {name: [{**text, "text": thought}, sealed] for name in ids}
    elif dialect == "mistral":
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": thought}]}
        yield chunk({"role": "assistant", "content": [thinking]})
    elif dialect == "gemini":
        reasoning_of |= {name: {"google": {"thought_signature": signature(name)}} for name in ids}
    elif thought or dialect == "deepseek":
        yield chunk({"role": "assistant", "reasoning_content": thought})
        reasoning_of |= dict.fromkeys(ids, thought)
    for piece in reply.pieces:
        if not isinstance(piece, str):
            yield piece
        else:
            yield chunk(
                {"content": [{"type": "text", "text": piece}] if dialect == "mistral" else piece}
            )
    for index, (name, arguments) in enumerate(reply.calls):
        first = {"id": ids[index], "type": "function"}
        if dialect == "gemini":
            signed = {} if index else {"extra_content": reasoning_of[ids[0]]}
            pieces = [{**first, **signed, "function": {"name": name, "arguments": arguments}}]
        else:
            pieces = [
                {"index": index, **first, "function": {"name": name, "arguments": arguments[:5]}},
                {"index": index, "function": {"arguments": arguments[5:]}},
            ]
        yield from (chunk({"tool_calls": [piece]}) for piece in pieces)
    if reply.finish:
        has_calls = reply.calls and reply.finish == "stop" and dialect != "gemini"
        yield chunk(finish="tool_calls" if has_calls else reply.finish)
        if body.get("stream_options", {}).get("include_usage"):
            read = len(json.dumps(body, ensure_ascii=False)) // 4
            usage = {"prompt_tokens": read, "completion_tokens": 7, "total_tokens": read + 7}
            details = {"cached_tokens": 20}
            if dialect == "gemini":  # Its thinking is billed, and shows only in the total.
                usage["total_tokens"] += len(thought)
            if dialect == "openrouter" and body["model"].startswith("anthropic/"):
                is_marked = "cache_control" in json.dumps(body["messages"])
                details = {"cached_tokens": 20, "cache_write_tokens": 10} if is_marked else {}
            yield chunk(usage={**usage, "prompt_tokens_details": details})
        yield DONE


def responses(reply, body, numbers, reasoning_of):
    output = []

    def event(kind, **fields):
        return {"type": f"response.{kind}", "sequence_number": next(numbers), **fields}

    def item(finished, deltas=(), **unfinished):
        at = {"output_index": len(output)}
        yield event("output_item.added", item={**finished, **unfinished}, **at)
        for kind, piece, more in deltas:
            fields = {"item_id": finished["id"], "delta": piece, **at, **more}
            yield event(f"{kind}.delta", **fields) if isinstance(piece, str) else piece
        yield event("output_item.done", item=finished, **at)
        output.append(finished)

    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "tools": []}
    response |= {"parallel_tool_calls": True, "tool_choice": "auto", "output": []}
    yield event("created", response=response)
    thought = None
    if reply.reasoning:
        thought = {"type": "reasoning", "id": f"rs_{next(numbers)}", "summary": []}
        if "reasoning.encrypted_content" in body.get("include", ()):
            thought["encrypted_content"] = signature(thought["id"])
        yield from item(thought, encrypted_content=None)
    if reply.pieces:
        text = "".join(piece for piece in reply.pieces if isinstance(piece, str))
        message = {"type": "message", "id": f"msg_{next(numbers)}", "role": "assistant"}
        content = [{"type": "output_text", "text": text, "annotations": []}]
        deltas = [("output_text", p, {"content_index": 0, "logprobs": []}) for p in reply.pieces]
        yield from item({**message, "status": "completed", "content": content}, deltas, content=[])
    for name, arguments in reply.calls:
        number = next(numbers)
        call = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}"}
        deltas = [("function_call_arguments", half, {}) for half in (arguments[:5], arguments[5:])]
        reasoning_of[call["call_id"]] = thought
        yield from item({**call, "name": name, "arguments": arguments}, deltas, arguments="")
    if reply.finish:
        read = len(json.dumps(body, ensure_ascii=False)) // 4
        usage = {"input_tokens": read, "output_tokens": 7, "total_tokens": read + 7}
        usage["input_tokens_details"] = {"cached_tokens": 20, "cache_write_tokens": 0}
        usage["output_tokens_details"] = {"reasoning_tokens": 0}
        response = {**response, "output": output, "usage": usage}
        if reply.finish == "stop":
            yield event("completed", response={**response, "status": "completed"})
        else:
            why = {"length": "max_output_tokens"}.get(reply.finish, reply.finish)
            response |= {"status": "incomplete", "incomplete_details": {"reason": why}}
            yield event("incomplete", response=response)


def anthropic(reply, body, numbers):
    """With reasoning, it thinks before its text and again before each call."""
    content = []

    def block(finished, deltas, **unfinished):
        at = {"index": len(content)}
        yield {"type": "content_block_start", "content_block": {**finished, **unfinished}, **at}
        for kind, name, piece in deltas:
            delta = {"type": f"{kind}_delta", name: piece}
            yield (
                {"type": "content_block_delta", "delta": delta, **at}
                if isinstance(piece, str)
                else piece
            )
        yield {"type": "content_block_stop", **at}
        content.append(finished)

    def think():
        if reply.reasoning:
            thought = {"type": "thinking", "thinking": reply.reasoning}
            thought["signature"] = thinking_signature(body, len(body["messages"]), content, thought)
            deltas = [(field, field, thought[field]) for field in ("thinking", "signature")]
            yield from block(thought, deltas, thinking="", signature="")

    usage = {"input_tokens": 5, "output_tokens": 1}
    usage |= {"cache_read_input_tokens": 900, "cache_creation_input_tokens": 100}
    for_an_hour = 100 if body.get("cache_control", {}).get("ttl") == "1h" else 0
    usage["cache_creation"] = {
        "ephemeral_5m_input_tokens": 100 - for_an_hour,
        "ephemeral_1h_input_tokens": for_an_hour,
    }
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    yield b'event: ping\ndata: {"type": "ping"}\n\n'
    if reply.pieces:
        text = "".join(piece for piece in reply.pieces if isinstance(piece, str))
        yield from think()
        yield from block(
            {"type": "text", "text": text}, [("text", "text", p) for p in reply.pieces], text=""
        )
    for name, arguments in reply.calls:
        use = {"type": "tool_use", "id": f"toolu_{next(numbers)}", "name": name}
        halves = [("input_json", "partial_json", p) for p in (arguments[:5], arguments[5:])]
        yield from think()
        yield from block({**use, "input": _object(arguments)}, halves, input={})
    if reply.finish:
        stop = "tool_use" if reply.calls else "end_turn"
        own_words = {"stop": stop, "length": "max_tokens", "content_filter": "refusal"}
        reason = own_words.get(reply.finish, reply.finish)
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": reason},
            "usage": {"output_tokens": 7},
        }
        yield {"type": "message_stop"}


def _object(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return {}
