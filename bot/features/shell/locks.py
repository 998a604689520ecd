"""Commands that can change the same folder take turns, also across Rada's processes."""

import fcntl
import hashlib
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path


def try_folders(locks: Path, folders: Sequence[str]) -> ExitStack | None:
    """Holds all the folders until it is closed. Returns None if a command has any part of one."""
    # Sharing the parents keeps out a command that wants one of them whole.
    wanted = {str(up): fcntl.LOCK_SH for folder in folders for up in Path(folder).parents}
    wanted |= dict.fromkeys(folders, fcntl.LOCK_EX)
    locks.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        for folder, kind in wanted.items():
            name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]
            file = held.enter_context((locks / f"{name}.lock").open("a+"))
            try:
                fcntl.flock(file, kind | fcntl.LOCK_NB)
            except BlockingIOError:
                return None
        return held.pop_all()
