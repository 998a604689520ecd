"""What goes through the inbox, and its stored form."""

from dataclasses import dataclass
from typing import Literal, Self

from msgspec import Struct

from channels.base import ChatId, Incoming, Tap
from state import payloads

TASK_LANE = "#/task-"


@dataclass(frozen=True)
class Stop:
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
    """A JobRun's payload."""


@dataclass(frozen=True)
class Resume:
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
    return f"{chat}{TASK_LANE}{name}"


def dump_event(event: Event) -> str:
    return payloads.dump_one_of(_KINDS, event)


def load_event(payload: str) -> Event:
    return payloads.load_one_of(_KINDS, payload)
