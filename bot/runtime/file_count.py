"""A threshold counts the files that a turn has changed, however often it has saved each."""

import os
from pathlib import Path

from msgspec import Struct

from bot.conversation.limits import is_task
from bot.core.tools import ToolContext
from bot.gate.rules import Effects
from state import files
from state.notes import Note, Notes
from state.turns import Progress


class _Counted(Struct):
    turn: int
    paths: list[str]
    """These are digests, which tell nobody a file's name."""


_COUNTED = Note("counted-files", _Counted)


def uncounted(notes: Notes, context: ToolContext, progress: Progress, effects: Effects) -> int:
    """What a long task makes anew in the persona's own folder can harm nothing, and is free."""
    if not effects.files:
        return 0
    known = set(_known(notes, progress))
    if effects.vault:
        return int(_digest(effects.writes[0]) in known) if effects.files == 1 else 0
    is_making = is_task(context.conversation) and len(effects.writes) == effects.files

    def is_free(path: Path) -> bool:
        is_own = is_making and path.is_relative_to(context.paths.folder)
        return (bool(known) and _digest(path) in known) or (is_own and not os.path.lexists(path))

    return min(sum(map(is_free, effects.writes)), effects.files)


def add(notes: Notes, progress: Progress, effects: Effects, uncounted: int) -> None:
    """It is part of the transaction that saves the turn's progress."""
    if effects.files:
        progress.files += effects.files - uncounted
        # A filing's other notes only get a link.
        written = effects.writes[: effects.files] if effects.vault else effects.writes
        paths = dict.fromkeys([*_known(notes, progress), *map(_digest, written)])
        notes.set(_COUNTED, _Counted(progress.id, list(paths)), progress.conversation)


def forget(notes: Notes, progress: Progress) -> None:
    if _known(notes, progress):
        notes.set(_COUNTED, None, progress.conversation)


def _known(notes: Notes, progress: Progress) -> list[str]:
    counted = notes.get(_COUNTED, progress.conversation)
    return counted.paths if counted and counted.turn == progress.id else []


def _digest(path: Path) -> str:
    return files.digest(os.fsencode(path))
