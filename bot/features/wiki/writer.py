"""Saves changes to notes, and takes them back. A note that was edited meanwhile is left alone."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.tools import ToolError
from bot.features.wiki.patches import Patch, patch_for, reverted
from bot.features.wiki.vault import is_index, links_in
from bot.support.languages import tr
from bot.support.markup import plain
from bot.support.saved_text import LINE_END, SavedText
from bot.support.wording import listed
from common.text import Text
from state import files, payloads, trash, wiki
from state.file_moves import lacking_folders
from workspaces.text import MAX_FILE_BYTES

_MARK = "\ufeff"


class Saved(NamedTuple):
    """A note as it lay on the disk at one moment."""

    path: Path
    stamp: str
    form: SavedText

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises ToolError."""
        stamp = files.stamp(path)
        try:
            if stamp and path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
            return cls(path, stamp, SavedText.of(path.read_bytes()) if stamp else SavedText(""))
        except (ValueError, OSError) as error:
            raise ToolError(f"{path.name} cannot be changed: {error}.") from None

    @property
    def text(self) -> str:
        return self.form.text.removeprefix(_MARK)

    @property
    def plain(self) -> str:
        """Returns its text with Unix line ends."""
        return LINE_END.sub("\n", self.text)

    def with_text(self, wanted: str) -> "Change":
        """Raises ToolError."""
        before = self.text if self.stamp else None
        patch, text = patch_for(str(self.path), before, wanted.removeprefix(_MARK))
        try:
            return Change(self, patch, text, self.form.saved(text))
        except ValueError as error:
            raise ToolError(f"Nothing was changed in {self.path.name}: {error}.") from None


class Change(NamedTuple):
    note: Saved
    patch: Patch
    text: str
    data: bytes


class Written(Struct):
    patches: list[Patch]
    new_folders: list[str]


UNWRITE = ButtonKind("unwrite-notes", Written, works_anywhere=True)


@dataclass(eq=False, repr=False)
class Writer:
    messenger: Messenger

    def save(self, changes: Sequence[Change]) -> Written:
        """Saves all of them, or none. Raises ToolError."""
        written = Written([], lacking_folders(one.note.path for one in changes))
        self._keep_replaced(changes)
        try:
            for change in changes:
                note = change.note
                is_direct = Path(os.path.realpath(note.path)) == note.path
                if not (is_direct and files.replace(note.path, change.data, expecting=note.stamp)):
                    raise ToolError(
                        Text("The file was edited just now, so nothing was saved. Read it again.")
                    )
                written.patches.append(change.patch)
        except (ToolError, OSError):
            self._take_back(written, set())
            raise
        return written

    def undo(self, press: Press[Written]) -> None:
        new = [one.path for one in press.value.patches if one.is_new]
        left = self._take_back(press.value, {one for one in new if self._is_linked(one, press.id)})
        outcome = phrases.UNDONE()
        if left:
            names = listed(plain(Path(one).stem) for one in left)
            outcome = tr(
                "↩️ Undone, but not in {notes}, where those lines have changed.", notes=names
            )
        elif staying := [plain(Path(one).stem) for one in new if Path(one).exists()]:
            outcome = tr(
                "↩️ Undone. {notes} stays, since more has been added to it or links to it.",
                notes=listed(staying),
            )
        self.messenger.close(press, outcome)

    def _take_back(self, written: Written, linked: set[str]) -> list[str]:
        """Returns the notes that it had to leave. A new note that stays is kept in its index."""
        left = []
        stays = False
        for patch in sorted(written.patches, key=lambda one: not one.is_new):
            if not (stays and is_index(patch.path)):
                if not _revert(patch, patch.path in linked):
                    left.append(patch.path)
                stays |= patch.is_new and Path(patch.path).exists()
        for folder in written.new_folders:
            with suppress(OSError):
                Path(folder).rmdir()
        return left

    def _is_linked(self, note: str, own_row: str) -> bool:
        """A later filing may link to a new note, and must not be left with a dead link."""
        name = wiki.key(Path(note).name)
        rows = (row for row in self.messenger.store.buttons.all() if row.kind == UNWRITE.name)
        others = (payloads.load(row.payload, Written) for row in rows if row.id != own_row)
        hunks = (hunk for one in others for patch in one.patches for hunk in patch.hunks)
        links = (link for hunk in hunks for link in links_in("\n".join(hunk.new)))
        return any(wiki.key(link.target.rpartition("/")[2]) == name for link in links)

    def _keep_replaced(self, changes: Sequence[Change]) -> None:
        losing = [one.note.path for one in changes if any(h.old for h in one.patch.hunks)]
        if losing:
            folder = trash.new_folder(self.messenger.home.run / "trash", self.messenger.clock.now())
            for path in losing:
                kept = trash.place_in(folder, path)
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, kept)


def _revert(patch: Patch, keeps_head: bool) -> bool:
    path = Path(patch.path)
    with suppress(ToolError, OSError, ValueError):
        note = Saved.read(path)
        text = reverted(patch, note.text, keeps_head) if note.stamp else None
        if text is None or Path(os.path.realpath(path)) != path:
            return False
        if patch.is_new and not (text.strip() or keeps_head):
            path.unlink()
            return True
        return bool(files.replace(path, note.form.saved(text), expecting=note.stamp))
    return False
