"""An erasure that the person has asked for is stored first, so that it goes on after a kill."""

from msgspec import Struct, field

from bot.core.erasing.erasure import Erasure
from bot.core.erasing.tombstones import Tombstone
from state.notes import Note, Notes


class Job(Struct):
    id: str
    erasure: Erasure
    paths: list[str] | None = None
    """The plan has found these files. Another machine's erasure has no plan."""
    chat: str = ""
    """This chat is told of the end, unless somebody still waits for it."""
    menu: str = ""
    """The message with this tag shows the erasure, and is not deleted."""
    is_cut: bool = False
    """No model can meet it any more. The rest may take its time."""
    changed: list[str] = []
    deleted_messages: int = 0
    unread: list[str] = []
    tombstone: Tombstone = field(default_factory=Tombstone)
    is_foreign: bool = False


_JOBS = Note("erasures", list[Job])
UNSCRUBBED = Note("erasures:unscrubbed", bool)
"""The database's file may still hold the words of a job that is over."""


def waiting(notes: Notes) -> list[Job]:
    return notes.get(_JOBS) or []


def save(notes: Notes, job: Job) -> None:
    jobs = {one.id: one for one in (*waiting(notes), job)}
    notes.set(_JOBS, list(jobs.values()))


def remove(notes: Notes, job: Job) -> None:
    notes.set(UNSCRUBBED, True)
    notes.set(_JOBS, [one for one in waiting(notes) if one.id != job.id] or None)
