"""What goes through the inbox, and its stored form."""

from dataclasses import dataclass
from typing import Literal, Self

from msgspec import Struct

from channels.base import Address, ChatId, Incoming, Tap
from state import payloads

_TASK = "/task-"
"""No persona's name begins so, since each is a folder's."""


class Lane(Struct, frozen=True):
    """The items of one lane are handled in order. The person's own are in the chat's bare lane."""

    chat: Address
    persona: str = ""
    """This persona's heartbeats and jobs run in it, so that the person never waits for them."""
    task: str = ""

    @classmethod
    def parse(cls, stored: str) -> Self:
        chat, _, name = stored.partition("#")
        if name.startswith(_TASK):
            return cls(Address.parse(chat), task=name.removeprefix(_TASK))
        return cls(Address.parse(chat), persona=name)

    @property
    def id(self) -> str:
        name = _TASK + self.task if self.task else self.persona
        return f"{self.chat.id}#{name}" if name else self.chat.id


class Stop(Struct, frozen=True):
    chat: ChatId
    had_work: bool
    thread: str = ""


@dataclass(frozen=True)
class Wake:
    """A persona speaks without having been written to."""

    chat: ChatId
    persona: str
    cause: Literal["heartbeat", "job", "task", "greeting"]
    job: str = ""
    """It holds a JobRun's payload."""
    is_awaited: bool = False
    """The person has just asked for it, so what it says does not wait for the morning."""

    @property
    def is_unprompted(self) -> bool:
        return self.cause in ("heartbeat", "job") and not self.is_awaited


class Resume(Struct, frozen=True):
    """A task's turn goes on."""

    chat: ChatId
    turn: int
    thread: str = ""


class JobRun(Struct, frozen=True):
    name: str
    do: str
    start: str = ""
    end: str = ""
    is_task: bool = False
    """The person asked for it in a chat, and waits for it."""

    @classmethod
    def load(cls, payload: str) -> Self | None:
        return payloads.load(payload, cls) if payload else None


Event = Incoming | Tap | Stop | Wake | Resume

_KINDS: dict[str, type[Event]] = {
    "message": Incoming,
    "tap": Tap,
    "stop": Stop,
    "wake": Wake,
    "resume": Resume,
}


def task_lane(chat: str, name: str) -> str:
    return Lane(Address.parse(chat), task=name).id


def dump_event(event: Event) -> str:
    return payloads.dump_one_of(_KINDS, event)


def load_event(payload: str) -> Event:
    return payloads.load_one_of(_KINDS, payload)
