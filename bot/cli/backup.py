"""`rada backup` packs the home, its history and its database, and `rada restore` unpacks them."""

import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from argparse import Namespace
from pathlib import Path

from bot.api.terminal import UsageError, show
from bot.app.archive import DATABASE, pack
from bot.app.features import build
from bot.home.home import Home
from bot.home.household import PEOPLE
from state.rescue import mark_restored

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
    parts = build(home)
    if target.is_dir():
        target /= f"rada-{parts.clock.now():%Y-%m-%dT%H-%M-%S}.tar.gz"
    if os.path.lexists(target) or target.is_relative_to(home.root):
        raise UsageError(f"{target} exists, or lies in the home. Name a new file somewhere else.")

    def on_link(name: str) -> None:
        show(f"{name} is a link out of the home. What it leads to is not in the backup.")

    pack(home, target, with_secrets, on_link)
    print(f"Wrote {target}." + ("" if with_secrets else " It has no .env; --with-secrets adds it."))
    if not home.host and (guests := home.household.roster.people.values()):
        names = ", ".join(one.name for one in guests)
        show(f"It also holds the whole homes of {names}. Keep it as safe as they would.")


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
            for root in (draft, *draft.glob(f"{PEOPLE}/*/")):
                if root.is_dir():
                    database = root / DATABASE
                    place = home.root / root.relative_to(draft)
                    mark_restored(database, database.stat().st_mtime, place)
        except _DAMAGED as error:
            raise UsageError(
                f"{source} is not a whole backup from `rada backup` ({error})."
            ) from None
        for private in (draft, draft / "run"):
            private.chmod(0o700)
        draft.rename(home.root)
    print(f"Restored {home.root}. `rada doctor` says if a key is missing.")
    print("At its first start, Rada lists what would act outward, and holds it for your tap.")
    if home.household.roster.people:
        print(
            "The household is as it was then. Whoever has left or withdrawn since must do so again."
        )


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
