"""Two machines' versions of one file as one."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from bot.core.formats import Format, merger
from bot.home.settings import parse_settings
from state import git
from workspaces.text import FileError, decode


def merge(
    formats: Sequence[Format], path: str, base: bytes, ours: bytes, theirs: bytes
) -> bytes | None:
    """None for a real conflict."""
    try:
        texts = [decode(data, Path(path)) for data in (base, ours, theirs)]
        if by_rows := merger(formats, path):
            return by_rows(*texts).encode()
        merged = _by_lines(texts, keeps_both=path == ".gitignore")
        if path.lower() == "rada.yaml":
            parse_settings(merged, Path(path))
    except (FileError, git.GitError):
        return None
    return merged.encode()


def _by_lines(texts: list[str], keeps_both: bool) -> str:
    """Raises GitError where the changes overlap."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in zip(("base", "ours", "theirs"), texts, strict=True):
            Path(scratch, name).write_text(text, "utf-8")
        options = ("--stdout", *(["--union"] if keeps_both else []))
        return git.run_raw(Path(scratch), "merge-file", *options, "ours", "base", "theirs").decode()
