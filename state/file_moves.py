"""Makes a series of moves that a crash cannot leave half done, or repeat. None overwrites."""

import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_DONE = "done"
_BEGUN = "begun"
_COPIED = "copied"
CHANGED = "changed"
GONE = "gone"
TAKEN = "taken"
FAILED = "failed"


class Move(NamedTuple):
    source: Path
    target: Path
    stamps: Collection[str] | None = None
    """With stamps, the move is made only if each of its files has one of them."""
    needs_last: bool = False
    """The move is made only if the one before it was."""


class Folder(NamedTuple):
    """This folder was removed, or was given another mode."""

    path: str
    mode: int
    left: int | None = None
    """It was left with this mode, if it is still there."""


def stamps_of(path: Path) -> set[str]:
    """Returns the stamps of a file, or of all in a folder. A move keeps them."""
    paths = [path]
    if path.is_dir() and not path.is_symlink():
        paths = [Path(folder, name) for folder, _, names in os.walk(path) for name in names]
    return {f"{status.st_size}:{status.st_mtime_ns}" for status in map(os.lstat, paths)}


def lacking_folders(targets: Iterable[Path]) -> list[str]:
    """Returns the folders that moves to these places would make, the innermost first."""
    folders = {folder for target in targets for folder in target.parents}
    return sorted((str(one) for one in folders if not os.path.lexists(one)), reverse=True)


def run(
    journal: Path, moves: Sequence[Move], goes_on: Callable[[int], bool] = lambda _: True
) -> list[str]:
    """Returns "" or why it was left, for each move that was reached. Run it again to carry on."""
    journal.parent.mkdir(parents=True, exist_ok=True)
    states = _states(journal)
    outcomes: list[str] = []
    with journal.open("a") as file:

        def note(state: str) -> None:
            file.write(f"\n{len(outcomes)} {state} .")
            file.flush()
            os.fsync(file.fileno())

        for number, move in enumerate(moves):
            state = states.get(number, "")
            if not (state or move.needs_last or goes_on(number)):
                break
            if state in ("", _BEGUN, _COPIED):
                state = (outcomes[-1] if move.needs_last else "") or _make(move, state, note)
                note(state)
            outcomes.append("" if state == _DONE else state)
    return outcomes


@contextmanager
def restoring(folders: Sequence[Folder]) -> Iterator[None]:
    """Opens the folders for the moves inside the block, and then gives them their old modes.

    They are listed from the outermost. One that has since been made again, or has been given
    yet another mode, is left as it is.
    """
    due = []
    for folder in folders:
        if _mode_of(Path(folder.path)) in (None, folder.left):
            due.append(folder)
            _make_folder(Path(folder.path), folder.mode | stat.S_IRWXU)
    yield
    # A file may have stood in a folder's place until the moves took it away.
    for folder in due:
        _make_folder(Path(folder.path), folder.mode | stat.S_IRWXU)
    for folder in reversed(due):
        _make_folder(Path(folder.path), folder.mode)


def _mode_of(folder: Path) -> int | None:
    with suppress(OSError):
        mode = folder.lstat().st_mode
        if stat.S_ISDIR(mode):
            return stat.S_IMODE(mode)
    return None


def _make_folder(folder: Path, mode: int) -> None:
    with suppress(OSError):
        if Path(os.path.realpath(folder)) == folder:
            folder.mkdir(mode, parents=True, exist_ok=True)
            folder.chmod(mode)


def outcomes_in(journal: Path) -> list[str]:
    return ["" if state == _DONE else state for _, state in sorted(_states(journal).items())]


def _states(journal: Path) -> dict[int, str]:
    lines = (line.split() for line in (journal.read_text() if journal.exists() else "").split("\n"))
    return {int(words[0]): words[1] for words in lines if words[2:] == ["."]}


def _make(move: Move, state: str, note: Callable[[str], None]) -> str:
    source = move.source
    target = move.target
    draft = target.with_name(f".rada-moving-{target.name[:60]}")
    try:
        if state and not os.path.lexists(source) and os.path.lexists(target):
            return _DONE
        if state != _COPIED:
            if obstacle := _obstacle(move):
                return obstacle
            note(_BEGUN)
            target.parent.mkdir(parents=True, exist_ok=True)
            if _is_one_disk(source, target.parent):
                shutil.move(source, target)
                return _DONE
            # To another disk it is copied whole first, and only then removed.
            _remove(draft)
            if source.is_dir() and not source.is_symlink():
                shutil.copytree(source, draft, symlinks=True)
            else:
                shutil.copy2(source, draft, follow_symlinks=False)
            note(_COPIED)
        if os.path.lexists(draft):
            draft.rename(target)
        _remove(source)
    except OSError:
        return FAILED
    return _DONE


def _is_one_disk(source: Path, folder: Path) -> bool:
    return source.lstat().st_dev == folder.stat().st_dev


def _obstacle(move: Move) -> str:
    if not os.path.lexists(move.source):
        return GONE
    if os.path.lexists(move.target):
        return TAKEN
    # A link put in the way would lead somewhere else.
    is_direct = all(
        Path(os.path.realpath(path.parent)) == path.parent for path in (move.source, move.target)
    )
    is_same = move.stamps is None or all(one in move.stamps for one in stamps_of(move.source))
    return "" if is_direct and is_same else CHANGED


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
