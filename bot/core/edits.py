"""Changes the home's own files as the person has asked, with a commit and an Undo."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from bot.home import edit
from bot.home.home import Home
from common.folders import named
from common.front_matter import join_page, split_page
from common.text import Text
from state.store import Store
from workspaces.boundaries import parse_boundaries
from workspaces.fields import Fields
from workspaces.text import FileError


class Edit(Struct):
    files: dict[str, tuple[str, str]]
    """Each path in the home has its text before and after. An empty text is no file."""

    def reversed(self) -> "Edit":
        return Edit({name: (after, before) for name, (before, after) in self.files.items()})


def version_of(*texts: str) -> str:
    """Names the texts that somebody saw, for checking later that they have not changed."""
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]


@dataclass(eq=False, repr=False)
class Editor:
    home: Home
    store: Store

    def plan(self, texts: dict[Path, str]) -> Edit:
        markdown = self.store.markdown
        return Edit(
            {markdown.name(path): (markdown.read(path), new) for path, new in texts.items()}
        )

    def apply(self, change: Edit, message: str) -> bool:
        """Returns False, with nothing changed, if a file is not as it was when this was planned."""
        markdown = self.store.markdown
        root = self.home.root
        with self.store.db.transaction():
            if any(markdown.read(root / name) not in texts for name, texts in change.files.items()):
                return False
            for name, (before, after) in change.files.items():
                markdown.change(root / name, _replacing(before, after), message)
                if not after and not markdown.read(root / name):
                    _remove(root / name)
            markdown.new_edition()
        self.home.reread_settings()
        return True

    def set(self, values: dict[str, object]) -> Edit:
        """Sets dotted keys of rada.yaml. Raises FileError, and then nothing is changed."""
        home = self.home
        local = Fields.parse(self.store.markdown.read(home.local_file), home.local_file)
        is_local = any(key.split(".")[0] in local for key in values)
        path = home.local_file if is_local else home.settings_file
        before = text = self.store.markdown.read(path)
        for key, value in values.items():
            text = edit.with_value(text, path, tuple(key.split(".")), value)
        home.require_readable(path, text)
        return self._save(path, before, text, f"Set {', '.join(values)}")

    def set_in(self, persona: str, file: str, values: dict[str, object]) -> Edit:
        """Sets keys of one of a persona's files. Raises FileError, and then nothing is changed."""
        path = named(self.home.folder_of(persona), file)
        before = self.store.markdown.read(path)
        front, body = split_page(before)
        for key, value in values.items():
            front = edit.with_value(front or "", path, tuple(key.split(".")), value)
        text = join_page(front or "", body)
        if file == "BOUNDARIES.md":
            parse_boundaries(text, path)
        return self._save(path, before, text, f"Set {', '.join(values)} for {persona}")

    def _save(self, path: Path, before: str, text: str, message: str) -> Edit:
        change = Edit({self.store.markdown.name(path): (before, text)})
        self.apply(change, message)
        if self.store.markdown.read(path) != text:
            raise FileError(path, Text("was edited just now. Try again."))
        return change


def _replacing(before: str, after: str) -> Callable[[str], str]:
    return lambda now: after if now == before else now


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    with suppress(OSError):
        path.parent.rmdir()
