"""Says what a server's reason for ending a reply means. Only a known one counts as complete."""

import re

from bot.models.base import Ending

# A server that sends no reason has ended its stream in good order.
_COMPLETE = ("", "stop", "stop_sequence", "end", "end_turn", "eos", "eos_token", "completed")
_CALLS = ("tool_calls", "tool_call", "tool_use", "function_call")
_CUT = (
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
)
# Gemini adds the cause, as in `content_filter: PROHIBITED_CONTENT`, or sends that alone.
_REFUSED = re.compile(
    "content_filter|safety|sensitive|refusal|recitation|prohibited|blocklist|spii"
)


def ending_of(reason: str) -> Ending:
    word = reason.lower()
    if word in _COMPLETE or word in _CALLS:
        return "complete"
    if word in _CUT:
        return "cut"
    return "refused" if _REFUSED.search(word) else "unknown"
