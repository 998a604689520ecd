"""Merges two machines' versions of one file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.core.erasing.kinds import Shelves
from bot.core.formats import Format, merger
from bot.core.registry import Registry
from bot.home.settings import Setting, parse_settings
from state import git
from workspaces import typed
from workspaces.fields import Fields
from workspaces.text import FileError, decode


class Merger(Struct, frozen=True):
    """It holds what the features know of the home's files, and is pickled for a child process."""

    shelves: Shelves
    settings: Sequence[Setting[Any]]

    @property
    def formats(self) -> Sequence[Format]:
        return self.shelves.formats

    @classmethod
    def of(cls, registry: Registry) -> "Merger":
        return cls(Shelves.of(registry), registry.settings)

    def merge(self, path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        """Gives None for a real conflict."""
        try:
            texts = [decode(data, Path(path)) for data in (base, ours, theirs)]
            if by_rows := merger(self.formats, path):
                return by_rows(*texts).encode()
            merged = git.merge_lines(texts[0], texts[1], texts[2], keeps_both=path == ".gitignore")
            if path.lower() == "rada.yaml":
                self._require_valid_settings(merged, Path(path))
        except (FileError, git.GitError):
            return None
        return merged.encode()

    def _require_valid_settings(self, text: str, path: Path) -> None:
        """An unknown key passes, since the other machine may have a later release."""
        parse_settings(text, path)
        fields = Fields.parse(text, path)
        for setting in self.settings:
            if setting.key in fields:
                typed.read_value(fields, setting.key, setting.kind)
