"""Erases from the files as they are now, and searches them again afterwards."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from bot.core.erasing import kinds
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.erasure import Erasure
from bot.core.erasing.kinds import Kind, Shelves
from bot.core.erasing.words import Finder, Words, plain_form
from bot.support.fairness import give_way
from state import files, shelf
from state.store import Store
from workspaces.text import FileError


class Survey(Struct):
    to_cut: list[str] = []
    to_delete: list[str] = []
    left: list[str] = []
    """These files hold the words all the same."""
    surviving: list[str] = []
    """These are the words of the records that stay, and that hold some of the erased ones."""


def survey(root: Path, shelves: Shelves, erasure: Erasure, only: Sequence[str] | None) -> Survey:
    """Reads `only` those files, or else all. It looks for copies everywhere."""
    cutter = Cutter(erasure, shelves)
    anywhere = _without_exceptions(erasure.words)
    found = Survey()
    sizes = {size for size, _ in erasure.places.contents}
    digests = erasure.places.digests
    paths = list(kinds.walk(root)) if only is None or sizes else [*only, *erasure.files]
    for path in paths:
        give_way()
        with suppress(FileNotFoundError):
            is_copy = shelf.digest_in(path) in digests or (
                os.path.getsize(f"{root}/{path}") in sizes  # noqa: PTH202 (a Path is slow)
                and kinds.content_of(root / path) in erasure.places.contents
            )
            if is_copy or kinds.original(path) in erasure.files or path in erasure.files:
                found.to_delete.append(path)
            elif path in erasure.kept_files:
                found.left.append(path)
            elif only is None or path in only:
                _look_at(root, path, cutter, anywhere, found)
    return found


def cut(store: Store, cutter: Cutter, found: Survey) -> None:
    """The commit is the caller's to queue."""
    root = store.markdown.home
    for path in found.to_cut:
        # The transaction keeps out another Rada, which may be appending to the same log.
        with store.db.transaction():
            _cut_file(root, path, cutter)
    for path in found.to_delete:
        _delete(root, path)
    for path in (*found.to_cut, *found.to_delete):
        if not (root / path).exists():
            store.markdown.forget(path)
    (root / "run/typed.txt").unlink(missing_ok=True)  # The terminal's history.


def in_vaults(vaults: Sequence[str], words: Words) -> list[str]:
    """Returns the person's own notes that hold the words."""
    finder = _without_exceptions(words)
    return [
        str(note) for note in _notes_in(vaults) if finder.holds(kinds.read(note, "", Kind.DOCUMENT))
    ]


def _notes_in(vaults: Sequence[str]) -> Iterator[Path]:
    for vault in vaults:
        yield from (one for one in sorted(Path(vault).rglob("*")) if one.suffix in (".md", ".txt"))


def _look_at(root: Path, path: str, cutter: Cutter, anywhere: Finder, found: Survey) -> None:
    kind = cutter.shelves.kind_of(path)
    try:
        text = kinds.read(root, path, kind)
    except FileError:
        found.left.append(path)
        return
    if kind is Kind.LOG and not (cutter.is_named(path) or cutter.may_change(text)):
        return  # Nearly all files are such, and so they are looked at only once.
    left = cutter.cut(path, text)
    if kind is Kind.SCRATCH and cutter.finder.holds(Path(path).name.replace("-", " ")):
        found.to_delete.append(path)
        return
    if left != text:
        found.to_cut.append(path)
    is_named = kind is not Kind.LOG and cutter.finder.holds(Path(path).stem.replace("-", " "))
    holds = cutter.finder.may_hold(left) and anywhere.holds(left)
    if (holds or is_named) and kind is not Kind.SCRATCH and (left or not text):
        found.left.append(path)
    if kind is Kind.RECORDS and cutter.may_change(left):
        for record in cutter.records_in(path, left):
            is_near = record.origin.conversation in cutter.sources
            if not record.is_prose and (is_near or anywhere.holds(record.typed)):
                found.surviving.append(plain_form(record.words))


def _cut_file(root: Path, path: str, cutter: Cutter) -> None:
    file = root / path
    while True:
        stamp = files.stamp(file)
        text = kinds.read(root, path, cutter.shelves.kind_of(path))
        left = cutter.cut(path, text)
        if left == text:
            return
        if not left.strip() and not file.is_symlink():
            _delete(root, path)
            return
        if path.startswith("run/logs/"):
            file.write_text(left, "utf-8")  # Whoever is writing to it keeps the same file.
            return
        if files.replace(file, files.as_saved(file, left), expecting=stamp):
            return


def _delete(root: Path, path: str) -> None:
    (root / path).unlink(missing_ok=True)
    # In these places a folder's name may tell as much as the file did.
    depth = 2 if path.startswith(("run/", f"{shelf.FOLDER}/")) else 4
    for folder in Path(path).parents:
        if len(folder.parts) > depth:
            with suppress(OSError):
                (root / folder).rmdir()


def _without_exceptions(words: Words) -> Finder:
    return Finder(Words(words.rare, words.lookalikes, words.phrases))
