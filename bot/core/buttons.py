"""Buttons are typed. What comes back from a phone proves nothing, so it is only a row's key."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec import Struct

from channels.base import Button, ChatId, Outgoing, Tap
from state import payloads

T = TypeVar("T")


@dataclass(frozen=True)
class Press(Generic[T]):
    tap: Tap
    verb: str
    """This tells which of the row's buttons was pressed."""
    id: str
    value: T
    message: Outgoing | None = None
    """The button stands on this message, if `Messenger.offer` sent it."""
    on_close: Callable[[str], None] | None = None
    """This shows the outcome, where the button shares its message with others."""

    @property
    def chat(self) -> ChatId:
        return self.tap.chat


@dataclass(frozen=True)
class ButtonKind(Generic[T]):
    name: str
    """The name is stored, so it never changes."""
    payload: type[T]
    """With `str`, there is no row: the button's data is `name:value`, and anybody can forge it."""
    survives_erasing: bool = False
    works_anywhere: bool = False
    """A tap counts from any of the person's chats, and not only from the one that it was for."""

    def button(self, label: str, key: object) -> Button:
        """`key` is the row's ID, or the value itself."""
        return Button(label, f"{self.name}:{key}")

    def handled_by(
        self, on_press: Callable[[Press[T]], int | None], first: Callable[[T], None] | None = None
    ) -> "ButtonHandler":
        """`on_press` runs in a transaction, and returns a turn to run, if any.

        `first` is for slow work before it. It runs in a thread, and again after a crash.
        """
        return ButtonHandler(self, on_press, first)


class ButtonHandler(Struct, frozen=True):
    kind: ButtonKind[Any]
    on_press: Callable[[Press[Any]], int | None]
    first: Callable[[Any], None] | None
    prepare: Callable[[Press[Any]], Awaitable[None]] | None = None
    """This works like `first`, but runs on the loop."""


class _Shown(Struct):
    message: str = ""


def message_of(payload: str) -> Outgoing | None:
    shown = payloads.load(payload, _Shown).message
    return payloads.load(shown, Outgoing) if shown else None
