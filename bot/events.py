"""What goes through the inbox and the outbox, and its stored form."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from channels.base import Attachment, Button, ChatId, Incoming, Outgoing, Tap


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
    cause: Literal["heartbeat", "job", "greeting"]
    job: str = ""
    """A JobRun."""


@dataclass(frozen=True)
class JobRun:
    name: str
    do: str
    start: str = ""
    end: str = ""

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, payload: str) -> "JobRun | None":
        return cls(**json.loads(payload)) if payload else None


Event = Incoming | Tap | Stop | Wake

_KINDS: dict[str, type[Event]] = {"message": Incoming, "tap": Tap, "stop": Stop, "wake": Wake}


def dump_event(event: Event) -> str:
    kind = next(name for name, kind in _KINDS.items() if isinstance(event, kind))
    return json.dumps({"kind": kind, **asdict(event)})


def load_event(payload: str) -> Event:
    fields = json.loads(payload)
    if "files" in fields:
        fields["files"] = tuple(Attachment(**file) for file in fields["files"])
    if "details" in fields:
        fields["details"] = tuple(fields["details"])
    return _KINDS[fields.pop("kind")](**fields)


def dump_outgoing(message: Outgoing) -> str:
    return json.dumps(asdict(message))


def load_outgoing(payload: str) -> Outgoing:
    fields = json.loads(payload)
    return Outgoing(buttons=tuple(Button(**button) for button in fields.pop("buttons")), **fields)
