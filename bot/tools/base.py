"""A tool turns a call into an Action: what it would do, known before it is done."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from bot.actions.gate import Effects
from bot.actions.reach import Reach
from bot.models.base import ToolSpec, well_formed
from bot.services import Services
from state.conversations import Conversation
from workspaces.persona import Persona


class ToolError(Exception):
    """Goes to the model, so it says what to do instead."""


class Refused(ToolError):
    """A boundary holds. The message names the rule and what to edit, for the person too."""


class Uncertain(ToolError):
    """The action was under way, and nobody knows how far it got."""


class Failed(ToolError):
    """The far side's own error, whose text is untrusted."""

    def __init__(self, text: str, source: str) -> None:
        super().__init__(text)
        self.source = source


class Revised(Exception):
    """The action is larger than was judged. It goes back to the gate with these arguments."""

    def __init__(self, arguments: dict[str, object]) -> None:
        self.arguments = arguments


@dataclass
class Trace:
    """What only running an action shows."""

    downloaded: int = 0
    url: str = ""
    source: str = ""
    moves: list[tuple[Path, Path]] = field(default_factory=list)


@dataclass(frozen=True)
class Action:
    effects: Effects
    summary: str
    """For the card: it completes "May I …?"."""
    run: Callable[[], Any]
    """Gives the result's text. A coroutine function can be stopped; another runs in a thread."""
    details: str = ""
    """For the card, in Markdown."""
    touches: tuple[Path, ...] = ()
    """An approval lapses if one of these changes."""
    is_internal: bool = False
    """It changes only Rada's own state, and runs in the transaction that records its result."""
    source: str = ""
    """Where the result comes from, if it is untrusted text."""
    trace: Trace = field(default_factory=Trace)
    is_outward: bool = False
    """It goes into the ledger."""
    is_once_only: bool = False
    """A turn that asks for it again is told that it is done."""
    prepare: Callable[[], Awaitable[None]] | None = None
    """All that can fail before anything has happened."""


class Budget(Protocol):
    """What the persona's context has room for."""

    def count(self, text: str) -> int: ...

    def page_limit(self) -> int: ...

    def fits_soul(self, text: str) -> bool: ...

    def result_characters(self) -> int: ...


@dataclass(frozen=True)
class Scene:
    services: Services
    persona: Persona
    conversation: Conversation
    budget: Budget
    said: list[str]
    """The person's own messages in this conversation."""
    downloaded: int = 0
    """The bytes that the turn has fetched so far."""

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.services.home, self.persona)

    def path(self, written: str, *, writes: bool = False, follow: bool = True) -> Path:
        """Refuses before the tool looks, so that not even an error tells what is there."""
        if len(written) > 4096:
            raise ToolError("The path is too long.")
        path = self.reach.locate(written, follow)
        if reason := self.reach.refusal(path, writes):
            raise Refused(f"{written} {reason}.")
        return path


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    plan: Callable[..., Action]
    """Takes the Scene and the arguments by name. Changes nothing. Raises ToolError."""


TEXT = {"type": "string"}
TEXTS = {"type": "array", "items": TEXT}
FLAG = {"type": "boolean"}
NUMBER = {"type": "integer"}


def tool(
    description: str, optional: tuple[str, ...] = (), /, **parameters: Mapping[str, Any]
) -> Callable[[Callable[..., Action]], Tool]:
    required = [name for name in parameters if name not in optional]
    schema = {"type": "object", "properties": parameters, "required": required}
    return lambda plan: Tool(ToolSpec(plan.__name__, description, schema), plan)


def checked_arguments(spec: ToolSpec, given: dict[str, Any]) -> dict[str, Any]:
    """Takes what can only mean one thing, such as a lone path for a list of them."""
    arguments = {}
    for name, schema in spec.parameters["properties"].items():
        if (value := given.get(name)) is not None:
            arguments[name] = _checked(name, schema, value)
        elif name in spec.parameters["required"]:
            needed = ", ".join(spec.parameters["required"])
            raise ToolError(f"`{name}` is missing. {spec.name} takes: {needed}.")
    return arguments


def _checked(name: str, schema: Mapping[str, Any], value: object) -> object:
    if schema["type"] == "array":
        items = value if isinstance(value, list) else [value]
        return [_checked(name, schema["items"], item) for item in items]
    if schema["type"] == "boolean":
        return str(value).lower() in ("true", "1", "yes")
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ToolError(f"`{name}` must be of type {schema['type']}.")
    text = well_formed(str(value))
    if schema["type"] == "integer":
        if not (text.isascii() and text.isdigit() and len(text) < 10):
            raise ToolError(f"`{name}` must be a whole number.")
        return int(text)
    if "enum" in schema and (text := text.strip().lower()) not in schema["enum"]:
        raise ToolError(f"`{name}` must be one of: {', '.join(schema['enum'])}.")
    return text
