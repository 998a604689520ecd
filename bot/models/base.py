"""The Model Protocol and its message values."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, Protocol

from msgspec import Struct

from common.text import Text
from state import payloads


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """This is a JSON Schema."""
    counts_each: bool = False
    """Two equal calls in one reply are two things, such as two tickets at one price."""
    is_rare: bool = False
    """A chat's request may name it in one line, and not describe it."""
    covers: tuple[str, ...] = ()
    """The tools of these names are called through this one."""

    def as_function(self) -> dict[str, Any]:
        """Gives what a model's server is told of the tool."""
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    @cached_property
    def as_json(self) -> str:
        """A turn measures its tools several times, so each is encoded only once."""
        return json.dumps(self.as_function(), separators=(",", ":"))


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """This is JSON, as the model wrote it."""
    extra: str = ""
    """The server wants this JSON back with the call, such as a thought signature."""

    def valid_arguments(self) -> dict[str, Any] | None:
        try:
            arguments = json.loads(self.arguments or "{}", strict=False)
        except (ValueError, RecursionError):
            return None
        return arguments if isinstance(arguments, dict) else None


@dataclass(frozen=True)
class UserMessage:
    text: str
    pictures: tuple[str, ...] = ()
    """These are the paths of copies that no persona can reach."""
    attached: str = ""
    """The features have worked out this part of the text from records, so an erasure drops it."""


@dataclass(frozen=True)
class AssistantMessage:
    text: str
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    """This JSON goes back unread with the calls' results, to the server named in `origin`."""
    origin: str = ""
    is_held: bool = False
    """Its text led up to a call that was written out, and is shown only once that has worked."""
    as_text: bool = False
    """A server has refused its calls, so they and their results go as plain text."""


@dataclass(frozen=True)
class ToolResult:
    call: str
    text: str
    is_error: bool = False
    pictures: tuple[str, ...] = ()
    """They are sent in a UserMessage, since few servers take them in a result."""


Message = UserMessage | AssistantMessage | ToolResult


class Usage(Struct, frozen=True):
    input: int
    """It includes those that were read from the cache, and those that were written to it."""
    cached: int
    output: int
    """It includes the reasoning."""
    cache_writes: int = 0
    hour_cache_writes: int = 0
    """So many of the writes are kept for an hour, which costs more."""


class Abandoned(Struct, frozen=True):
    """An answer that broke off or was stopped. The provider bills it all the same."""

    model: str
    text: str
    """It includes the reasoning and the calls' arguments."""
    usage: Usage | None
    """It has what the server had reported by then."""


@dataclass(frozen=True)
class Request:
    system: str
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    max_tokens: int = 0
    words_only: bool = False
    """It asks for no further call. Not every server obeys."""
    grammar: str = ""
    """The reply must have this form. Only llama.cpp takes one."""
    on_abandoned: Callable[[Abandoned], None] | None = field(default=None, compare=False)


Ending = Literal["complete", "cut", "refused", "unknown"]


@dataclass(frozen=True)
class Reply:
    message: AssistantMessage
    ending: Ending
    usage: Usage | None
    model: str
    finish_reason: str = ""
    """This is the server's own word for the ending."""
    has_broken_call: bool = False
    declines: bool = False
    """It begins with a control word, so the rest only explains why there is nothing to say."""
    lost_history: bool = False
    """The server took the request only with a part of the conversation left out."""
    footnote: str = ""
    """The person is shown it under the text, if this reply ends the turn."""


class ModelError(Exception):
    """`reason` completes the sentence "I could not answer, because …"."""

    def __init__(
        self,
        reason: str,
        detail: str = "",
        *,
        may_pass: bool = False,
        was_billed: bool = False,
        fix: str = "",
    ) -> None:
        super().__init__(": ".join(filter(None, (reason, detail or fix))))
        self.reason = reason
        self.detail = detail
        self.may_pass = may_pass
        self.fix = fix
        self.status = 0
        self.said = ""
        """This and `status` are the server's own."""
        self.wait: float | None = None
        self.in_a_row = 0
        self.was_billed = was_billed
        """The server had begun to answer, so each further try costs tokens."""


class BadRequest(ModelError):
    """The same request would be refused again."""


class ContextTooLong(BadRequest):
    def __init__(self, detail: str = "") -> None:
        super().__init__(Text("this is more than the model can read at once"), detail)


OnText = Callable[[str], None]
"""It is given the whole text so far, which starts again if the request is retried."""
OnUsage = Callable[[str, Usage], None]
"""It is given an audio model's name, and the tokens of one call."""


class Model(Protocol):
    async def reply(self, request: Request, on_text: OnText) -> Reply:
        """Raises ModelError."""

    async def close(self) -> None: ...


def ignore_text(text: str) -> None:
    pass


def ignore_usage(model: str, usage: Usage) -> None:
    pass


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair or a NUL, and files and chats cannot."""
    if not re.search("[\0\ud800-\udfff]", text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


_KINDS: dict[str, type[Message]] = {
    "user": UserMessage,
    "assistant": AssistantMessage,
    "result": ToolResult,
}


def dump_message(message: Message) -> str:
    return payloads.dump_one_of(_KINDS, message)


@lru_cache(maxsize=128)  # Each turn reads its conversation twice.
def load_message(payload: str) -> Message:
    return payloads.load_one_of(_KINDS, payload)
