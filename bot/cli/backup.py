"""`rada backup` packs the home, its history and its database, and `rada restore` unpacks them."""

import os
import secrets
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from argparse import Namespace
from pathlib import Path

from bot.api.terminal import UsageError, show
from bot.app.features import build
from bot.home.home import HOME_ID, Home
from state import files
from state.rescue import BACKED_UP_IN, mark_restored

_DATABASE = "run/rada.db"
# A message's files, an unsent file, a post's pictures, a plan's steps, and what a note may cite.
_FOR_WAITING_WORK = ("incoming", "outgoing", "posts", "journals", "fetched")
_DAMAGED = (
    tarfile.TarError,
    EOFError,
    zlib.error,
    sqlite3.DatabaseError,
    KeyError,
    FileNotFoundError,
)


def run(home: Home, arguments: Namespace) -> int:
    if arguments.command == "restore":
        _restore(home, Path(arguments.file).expanduser())
    else:
        _back_up(home, Path(arguments.file or ".").expanduser().resolve(), arguments.with_secrets)
    return 0


def _back_up(home: Home, target: Path, with_secrets: bool) -> None:
    """Works while Rada runs. The database is taken first, so the files are no older than it."""
    parts = build(home)
    if target.is_dir():
        target /= f"rada-{parts.clock.now():%Y-%m-%dT%H-%M-%S}.tar.gz"
    if os.path.lexists(target) or target.is_relative_to(home.root):
        raise UsageError(f"{target} exists, or lies in the home. Name a new file somewhere else.")
    left = {"run", *([] if with_secrets else [home.env_file.name])}
    paths = [path for path in home.root.iterdir() if path.name not in left]
    paths += filter(Path.exists, (home.run / name for name in _FOR_WAITING_WORK))
    notes = parts.store.notes
    notes.set(HOME_ID, notes.get(HOME_ID) or secrets.token_hex(8))
    notes.set(BACKED_UP_IN, str(home.root))

    def noting_links(member: tarfile.TarInfo) -> tarfile.TarInfo:
        if member.issym() and not (home.root / member.name).resolve().is_relative_to(home.root):
            show(f"{member.name} is a link out of the home. What it leads to is not in the backup.")
        return member

    with tempfile.TemporaryDirectory(prefix=".rada-", dir=target.parent) as scratch:
        database = Path(scratch, "db")
        draft = Path(scratch, "archive")
        parts.store.db.copy_to(database)
        with files.locked(home.run / "git.lock"), tarfile.open(draft, "w:gz") as archive:
            archive.add(database, _DATABASE)
            for path in paths:
                archive.add(path.resolve(), str(path.relative_to(home.root)), filter=noting_links)
        draft.chmod(0o600)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.rename(target)
    print(f"Wrote {target}." + ("" if with_secrets else " It has no .env; --with-secrets adds it."))


def _restore(home: Home, source: Path) -> None:
    if home.root.exists() and any(home.root.iterdir()):
        raise UsageError(
            f"{home.root} is not empty. Move it away, or restore elsewhere with --home."
        )
    home.root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".rada-", dir=home.root.parent) as scratch:
        draft = Path(scratch, "home")
        try:
            with tarfile.open(source, "r:gz") as archive:
                for member in archive:
                    _extract(archive, member, draft)
            database = draft / _DATABASE
            mark_restored(database, database.stat().st_mtime, home.root)
        except _DAMAGED as error:
            raise UsageError(
                f"{source} is not a whole backup from `rada backup` ({error})."
            ) from None
        for private in (draft, draft / "run"):
            private.chmod(0o700)
        draft.rename(home.root)
    print(f"Restored {home.root}. `rada doctor` says if a key is missing.")
    print("At its first start, Rada lists what would act outward, and holds it for your tap.")


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, root: Path) -> None:
    """The standard filters refuse a home's own links, and are missing from some Python 3.11."""
    path = root / member.name
    if not path.resolve().is_relative_to(root):
        raise tarfile.TarError(f"{member.name} lies outside it")
    path.parent.mkdir(parents=True, exist_ok=True)
    if member.isdir():
        path.mkdir(exist_ok=True)
    elif member.issym():
        path.symlink_to(member.linkname)
    elif content := archive.extractfile(member):
        with content, path.open("xb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(member.mode & 0o777)
        os.utime(path, (member.mtime, member.mtime))
