"""Renames a persona. Each step is safe to repeat, and the next start goes on after a kill."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bot.core.events import Renamed
from bot.core.formats import Format, files_of
from bot.core.registry import Registry
from bot.gate.imported import UNSEEN
from bot.home import edit
from bot.home.home import Home
from bot.support.languages import phrase, retold, tr
from common.folders import named
from common.front_matter import join_page, split_page
from state import files, logs, rename_rows, stream
from state.merges import merge_page
from state.notes import Note
from state.store import Store
from workspaces.persona import SENSITIVE_STARTERS, parse_role
from workspaces.text import FileError, read_text

_UNDER_WAY = Note("renaming", tuple[str, str])
_LEFT = phrase("One file still has the old name: {problem} Then run: rada rename {old} {new}")


class Outcome(NamedTuple):
    logs: int
    left: list[str]
    """Says for each file that could not be read what the person should do."""


def has_belongings(store: Store, registry: Registry, name: str) -> bool:
    """Says whether a page, a record or a log has that name, though no persona may."""
    records = (one for book in registry.stamped_books for one in book.all())
    if store.pages.of(name).exists() or any(one.origin.persona == name for one in records):
        return True
    return any(store.logs.persona_of(path.stem) == name for path in store.logs.all())


def why_not_to(home: Home, store: Store, registry: Registry, name: str) -> str:
    """A persona must not come by what was told to another, whose folder has been deleted."""
    problem = home.why_not_a_name(name, registry.commands)
    if problem or not has_belongings(store, registry, name):
        return problem
    return tr(
        'The name "{name}" is taken, and nothing is overwritten. Give another name.', name=name
    )


def rename(home: Home, store: Store, registry: Registry, old: str, new: str) -> Outcome:
    """Works after its folder has been renamed by hand too."""
    store.notes.set(_UNDER_WAY, (old, new))
    with store.db.transaction():
        store.conversations.write_logs()
        if (home.workspaces / old).is_dir():
            (home.workspaces / old).rename(home.workspaces / new)
        notes = [UNSEEN, *(one for feature in registry.features for one in feature.persona_notes)]
        rename_rows.rename_persona(store.db, home.workspaces, old, new, [one.name for one in notes])
        registry.emit(Renamed(old, new))
        _move_page(store, old, new)
    outcome = _rename_in_files(home, store, registry.formats, old, new)
    with store.db.transaction():
        store.commits.later(f"Rename {old} to {new}")
        store.notes.set(_UNDER_WAY, None)
    return outcome


def finish_rename(home: Home, store: Store, registry: Registry) -> None:
    names = store.notes.get(_UNDER_WAY)
    if names and all(map(home.has_persona, names)):
        store.notes.set(_UNDER_WAY, None)  # The old name is another persona's by now.
    elif names:
        rename(home, store, registry, *names)


def _rename_in_files(
    home: Home, store: Store, formats: Sequence[Format], old: str, new: str
) -> Outcome:
    left = []

    @contextmanager
    def one_file() -> Iterator[None]:
        """A running Rada waits for one file at most, and a broken one holds up no other."""
        try:
            with store.db.transaction():
                yield
        except FileError as error:
            left.append(_LEFT(problem=retold(error), old=old, new=new))

    def rewrite(path: Path, renamed: Callable[[str], str]) -> None:
        with one_file():
            before = read_text(path)
            if old in before and renamed(before) != before:
                files.replace(path, files.as_saved(path, renamed(before)))

    if (home.settings.default_persona or "coach").lower() == old.lower():
        with one_file():
            edit.set_default_persona(home.settings_file, new)
    if old.lower() in SENSITIVE_STARTERS:
        with one_file():
            _keep_sensitive(named(home.workspaces / new, "AGENTS.md"))
    own = [path for path in store.logs.all() if store.logs.persona_of(path.stem) == old]
    for path in own:
        rewrite(path, lambda text: logs.renamed(text, new))
    for month in store.stream.months():
        rewrite(month, lambda text: stream.renamed(text, old, new))
    for path, kind in files_of(formats, home.root):
        rewrite(path, partial(_renamed, kind, path, old, new))
    in_value = partial(re.sub, rf"(?<![\w./-]){re.escape(old)}(?![\w./-])", new)
    for name in home.persona_names():
        folder = home.workspaces / name
        keys = {named(folder, "BOUNDARIES.md"): "handoff.to"}
        for path, key in (keys | dict.fromkeys(folder.glob("tasks/*.md"), "from")).items():
            with one_file():
                _edit_key(path, key, in_value)
    store.markdown.new_edition()
    return Outcome(len(own), left)


def _keep_sensitive(path: Path) -> None:
    """It may have been so by its name alone."""
    text = read_text(path)
    if not (re.search(r"(?im)^\W*sensitive\W*:", text) or parse_role(text, path).is_sensitive):
        front, body = split_page(text)
        front = edit.with_value(front or "", path, ("sensitive",), True)
        files.replace(path, join_page(front, body))


def _renamed(kind: Format, path: Path, old: str, new: str, text: str) -> str:
    return kind.rename(path, text, old, new)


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
