"""Renames a persona. Each step is safe to repeat, and the next start goes on after a kill."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from bot.core.events import Renamed
from bot.core.formats import Format, files_of
from bot.core.registry import Registry
from bot.gate.imported import UNSEEN
from bot.home import edit
from bot.home.home import Home
from state import files, logs, rename_rows, stream
from state.merges import merge_page
from state.notes import Note
from state.store import Store
from workspaces.folders import named
from workspaces.frontmatter import split_page
from workspaces.text import read_text

_UNDER_WAY = Note("renaming", tuple[str, str])


def rename(home: Home, store: Store, registry: Registry, old: str, new: str) -> int:
    """Works after its folder has been renamed by hand too. Returns the number of its logs."""
    store.notes.set(_UNDER_WAY, (old, new))
    with store.db.transaction():
        store.conversations.write_logs()
        if (home.workspaces / old).is_dir():
            (home.workspaces / old).rename(home.workspaces / new)
        notes = [UNSEEN, *(one for feature in registry.features for one in feature.persona_notes)]
        rename_rows.rename_persona(store.db, home.workspaces, old, new, [one.name for one in notes])
        registry.emit(Renamed(old, new))
        _move_page(store, old, new)
    count = _rename_in_files(home, store, registry.formats, old, new)
    with store.db.transaction():
        store.commits.later(f"Rename {old} to {new}")
        store.notes.set(_UNDER_WAY, None)
    return count


def finish_rename(home: Home, store: Store, registry: Registry) -> None:
    if names := store.notes.get(_UNDER_WAY):
        rename(home, store, registry, *names)


def _rename_in_files(
    home: Home, store: Store, formats: Sequence[Format], old: str, new: str
) -> int:
    own = [path for path in store.logs.all() if store.logs.persona_of(path.stem) == old]
    for path in own:
        with store.db.transaction():  # One at a time, so that a running Rada does not wait.
            files.replace(path, logs.renamed(read_text(path), new))
    for month in store.stream.months():
        with store.db.transaction():
            if (text := stream.renamed(before := read_text(month), old, new)) != before:
                files.replace(month, text)
    for path, kind in files_of(formats, home.root):
        with store.db.transaction():
            if (text := kind.rename(path, before := read_text(path), old, new)) != before:
                files.replace(path, text)
    word = rf"(?<![\w./-]){re.escape(old)}(?![\w./-])"
    for name in home.persona_names():
        folder = home.workspaces / name
        _edit_key(named(folder, "BOUNDARIES.md"), "handoff.to", lambda t: re.sub(word, new, t))
        for task in folder.glob("tasks/*.md"):
            _edit_key(task, "from", lambda text: re.sub(word, new, text))
    if (home.settings.default_persona or "coach").lower() == old.lower():
        edit.set_default_persona(home.settings_file, new)
    store.markdown.new_edition()
    return len(own)


def _move_page(store: Store, old: str, new: str) -> None:
    """Under its new name it may have remembered things already."""
    source, target = store.pages.of(old), store.pages.of(new)
    if source.exists() and target.exists() and not source.samefile(target):
        files.replace(target, merge_page("", read_text(source), read_text(target)))
        source.unlink()
    elif source.exists():
        source.rename(target.with_name(f"{new}.md"))


def _edit_key(path: Path, key: str, change: Callable[[str], str]) -> None:
    """In the front matter: the key's line, and the items of a list under it."""
    if path.is_symlink() or not (front := split_page(text := read_text(path))[0]):
        return
    entry = re.compile(rf"(?im)^({key} *:)(.*(?:\n[ \t]*- .*)*)")
    if (changed := entry.sub(lambda found: found[1] + change(found[2]), front)) != front:
        files.replace(path, text.replace(front, changed, 1))
