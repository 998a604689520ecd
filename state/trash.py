"""The trash has a folder for each action, in which a file lies under its whole former path."""

import tempfile
from datetime import datetime
from pathlib import Path


def new_folder(trash: Path, now: datetime) -> Path:
    """Makes a folder that is named for the moment, and that only the owner can open."""
    trash.mkdir(exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{now:%Y-%m-%dT%H-%M-%S}-", dir=trash))


def place_in(folder: Path, path: Path | str) -> Path:
    return folder / str(path).lstrip("/")
