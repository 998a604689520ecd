"""Packs a home with its history and its database, for a backup or a guest's export."""

import os
import secrets
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from bot.home.home import HOME_ID, Home
from bot.home.household import PEOPLE
from state import files, history
from state.db import Database, DatabaseError
from state.notes import Notes
from state.rescue import BACKED_UP_IN

DATABASE = "run/rada.db"
# A message's files, an unsent file, a post's pictures, a plan's steps, and what a note may cite.
_FOR_WAITING_WORK = ("incoming", "outgoing", "posts", "journals", "fetched", "waiting")


def pack(home: Home, target: Path, with_secrets: bool, on_link: Callable[[str], None]) -> None:
    """Works while Rada runs, in any thread. `on_link` hears of each link that leads out."""

    def noting_links(member: tarfile.TarInfo) -> tarfile.TarInfo:
        if member.issym() and not (home.root / member.name).resolve().is_relative_to(home.root):
            on_link(member.name)
        return member

    def add(root: Path) -> None:
        """The database is taken first, so the files are no older than it."""
        left = {"run", PEOPLE, *([] if with_secrets else [home.env_file.name])}
        paths = [path for path in root.iterdir() if path.name not in left]
        paths += filter(Path.exists, (root / "run" / name for name in _FOR_WAITING_WORK))
        database = Path(scratch, secrets.token_hex(4))
        if root == home.root and not home.host:
            _copy_database(root, database)
        else:
            _copy_guests_database(root, database)
        with files.locked(root / "run/git.lock"):
            archive.add(database, str(root.relative_to(home.root) / DATABASE))
            # Without it, Rada's last commit would for ever look like something the person staged.
            unfollowed = filter(Path.exists, [root / history.UNFOLLOWED])
            for path in (*paths, *unfollowed):
                archive.add(path.resolve(), str(path.relative_to(home.root)), filter=noting_links)

    with tempfile.TemporaryDirectory(prefix=".rada-", dir=target.parent) as scratch:
        draft = Path(scratch, "archive")
        with tarfile.open(draft, "w:gz") as archive:
            add(home.root)
            for path in sorted(home.root.glob(f"{PEOPLE}/*")):
                if path.is_dir() and not path.name.startswith("."):
                    add(path)
                elif path.is_file():
                    archive.add(path, str(path.relative_to(home.root)))
        draft.chmod(0o600)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.rename(target)


def _copy_database(root: Path, copy: Path) -> None:
    with closing(Database(root / DATABASE)) as db:
        notes = Notes(db)
        notes.set(HOME_ID, notes.get(HOME_ID) or secrets.token_hex(8))
        notes.set(BACKED_UP_IN, str(root))
        db.copy_to(copy)


def _copy_guests_database(root: Path, copy: Path) -> None:
    """One that cannot be read must not cost the person their files, or the others their backup."""
    with suppress(DatabaseError):
        _copy_database(root, copy)
        return
    copy.unlink(missing_ok=True)
    with closing(Database(copy.with_suffix(".new") / DATABASE)) as empty:
        empty.mark_lost()
        empty.copy_to(copy)
