"""Token counts. A reply never waits for a tokenizer: budgets use a cautious estimate."""

import hashlib
import math
import os
import string
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import structs

from bot.models import pictures, toolbox
from bot.models.base import (
    Abandoned,
    AssistantMessage,
    Message,
    Reply,
    Request,
    ToolSpec,
    Usage,
    UserMessage,
)

ENCODING = "o200k_base"
_VOCABULARY_URL = f"https://openaipublic.blob.core.windows.net/encodings/{ENCODING}.tiktoken"

_DOWNLOAD_SECONDS = 30
_ASCII = bytes(range(128))
_WORDS = (string.ascii_letters + " ").encode()


def estimate(text: str) -> int:
    """Counts a token for every four letters or spaces, and about one for each other byte."""
    data = text.encode(errors="replace")
    others = data.translate(None, _WORDS)
    wide = len(others.translate(None, _ASCII))
    return math.ceil((len(data) - len(others)) / 4 + (len(others) - wide) + wide * 0.7)


# It is long, and the same throughout a conversation.
_estimate_system = lru_cache(maxsize=4)(estimate)


def estimate_message(message: Message) -> int:
    if isinstance(message, UserMessage):
        return 4 + estimate(message.text) + pictures.TOKENS * len(message.pictures)
    calls = message.calls if isinstance(message, AssistantMessage) else ()
    return 4 + estimate(message.text) + sum(12 + estimate(call.arguments) for call in calls)


def tools_text(tools: tuple[ToolSpec, ...]) -> str:
    listed = ",".join(tool.as_json for tool in toolbox.declared(tools))
    return f"[{listed}]".replace('"', "")


def estimate_request(request: Request) -> int:
    fixed = _estimate_system(request.system) + estimate(tools_text(request.tools))
    return fixed + sum(map(estimate_message, request.messages))


def correction(estimated: int, reported: int) -> float | None:
    """Returns the factor for later estimates, or None if the server has counted something else."""
    factor = 1.05 * reported / estimated
    return round(factor, 1) if 0.7 <= factor <= 3 else None


def has_vocabulary(cache: Path) -> bool:
    name = hashlib.sha1(_VOCABULARY_URL.encode(), usedforsecurity=False).hexdigest()
    return (Path(os.environ.get("TIKTOKEN_CACHE_DIR") or cache) / name).exists()


def exact_counter(cache: Path, encoding: str = ENCODING) -> Callable[[str], int] | None:
    """Returns tiktoken's counter, or None. Its download has no time-out, so it runs in a thread."""
    import tiktoken

    os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(cache))
    loaded: list[tiktoken.Encoding] = []

    def load() -> None:
        with suppress(OSError, ValueError):
            loaded.append(tiktoken.get_encoding(encoding))

    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    thread.join(_DOWNLOAD_SECONDS)
    return (lambda text: len(loaded[0].encode_ordinary(text))) if loaded else None


def of_reply(reply: Reply, estimated_input: int) -> Usage:
    """Returns the server's own counts, or else an estimate."""
    return reply.usage or Usage(estimated_input, 0, estimate_message(reply.message))


def of_abandoned(answer: Abandoned, estimated_input: int) -> Usage:
    """A server counts the output only at the end, so what has come is estimated."""
    usage = answer.usage or Usage(estimated_input, 0, 0)
    return structs.replace(usage, output=max(usage.output, estimate(answer.text)))
