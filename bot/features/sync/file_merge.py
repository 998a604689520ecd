"""Merges two machines' versions of one file."""

from collections.abc import Sequence
from pathlib import Path

from bot.core.formats import Format, merger
from bot.home.settings import parse_settings
from state import git
from workspaces.text import FileError, decode


def merge(
    formats: Sequence[Format], path: str, base: bytes, ours: bytes, theirs: bytes
) -> bytes | None:
    """Gives None for a real conflict."""
    try:
        texts = [decode(data, Path(path)) for data in (base, ours, theirs)]
        if by_rows := merger(formats, path):
            return by_rows(*texts).encode()
        merged = git.merge_lines(texts[0], texts[1], texts[2], keeps_both=path == ".gitignore")
        if path.lower() == "rada.yaml":
            parse_settings(merged, Path(path))
    except (FileError, git.GitError):
        return None
    return merged.encode()
