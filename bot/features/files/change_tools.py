"""Write, edit, move and delete. What is replaced or deleted goes to the trash."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from bot.core.events import FileWillChange
from bot.core.registry import Registry
from bot.core.shelf.keeper import Keeper
from bot.core.tools import Action, ToolContext, ToolError, Trace, require_file
from bot.documents import kinds
from bot.features.files.shelf_tools import copy_out, take_off
from bot.gate.rules import Effects
from bot.support.fairness import give_way
from bot.support.languages import tr, trn
from bot.support.markup import block, code, diff
from bot.support.saved_text import LINE_END, SavedText
from bot.support.wording import changes, destination, file_name
from common.text import Text
from state import files
from state.file_moves import lacking_folders
from state.trash import new_folder, place_in
from workspaces.boundaries import Level
from workspaces.text import MAX_FILE_BYTES

MAX_FILES = 1000


class Writing(NamedTuple):
    target: Path
    data: bytes
    summary: str
    details: str
    wording: str


def write_file(
    trash: Path, registry: Registry, context: ToolContext, path: str, content: str
) -> Action:
    """Create or replace a text file."""
    return _writing(trash, context, written(registry, context, path, content))


def edit_file(
    trash: Path, registry: Registry, context: ToolContext, path: str, old: str, new: str
) -> Action:
    """Replace one passage of a file."""
    return _writing(trash, context, edited(registry, context, path, old, new))


def written(registry: Registry, context: ToolContext, path: str, content: str) -> Writing:
    target = context.path(path, writes=True)
    if target.exists() and not target.is_file():
        raise ToolError(f"{path} is not a file. Give a file's name.")
    saved = _as_saved(target, path)
    name = _in_words(context, target)
    summary = tr("replace {file}", file=name) if target.exists() else tr("create {file}", file=name)
    is_note = target.exists() and context.paths.changes_notes(target)
    details = diff(saved.text.lstrip("\ufeff"), content) if is_note else block(content)
    wording = changes(saved.text.lstrip("\ufeff"), content) if is_note else ""
    text = saved.in_its_form(content) if saved.text else content
    registry.emit(FileWillChange(context, target, content))
    return Writing(target, _bytes(saved, text), summary, details, wording)


def edited(registry: Registry, context: ToolContext, path: str, old: str, new: str) -> Writing:
    target = context.path(path, writes=True)
    require_file(target, path)
    saved = _as_saved(target, path)
    pattern = f"(?:{LINE_END.pattern})".join(map(re.escape, LINE_END.split(old)))
    found = list(re.finditer(pattern, saved.text))
    if len(found) != 1:
        raise ToolError(
            f"`old` occurs {len(found)} times in {path}. Give a passage that occurs once."
        )
    after = saved.text[: found[0].start()] + saved.in_its_form(new) + saved.text[found[0].end() :]
    summary = tr("edit {file}", file=_in_words(context, target))
    details = diff(saved.text.lstrip("\ufeff"), after.lstrip("\ufeff"))
    wording = changes(saved.text.lstrip("\ufeff"), after.lstrip("\ufeff"))
    registry.emit(FileWillChange(context, target, new))
    return Writing(target, _bytes(saved, after), summary, details, wording)


def move_files(context: ToolContext, paths: list[str], to: str) -> Action:
    """Move files into the folder `to`, or rename one."""
    if 0 < len(paths) <= MAX_FILES and all(map(context.is_on_the_shelf, paths)):
        return copy_out(context, paths, to)
    sources = _existing(context, paths)
    place = context.paths.locate(to)
    # One file and a new name with an ending is a renaming. All else goes into a folder.
    is_renaming = len(sources) == 1 and place.suffix and not to.endswith("/")
    if is_renaming and not place.is_dir():
        targets = [context.path(to, writes=True)]
    else:
        targets = [context.path(f"{to}/{path.name}", writes=True, follow=False) for path in sources]
    moves = list(zip(sources, targets, strict=True))
    counts = Counter(targets)
    for source, target in moves:
        if os.path.lexists(target) or counts[target] > 1:
            raise ToolError(
                f"{context.paths.shown(target)} would be overwritten. Choose another name."
            )
        if target.is_relative_to(source):
            raise ToolError("A folder cannot be moved into itself.")
    contents = with_contents(sources)
    count = count_files(contents)
    trace = Trace(new_folders=lacking_folders(targets))
    return Action(
        Effects(Level.WRITE, writes=(*sources, *targets), files=count),
        tr("move {files}", files=files_in_words(count)),
        lambda: _move_all(context, moves, "Moved", trace),
        "\n".join(
            f"- {_listed(context, source)} → {_name(context, target)}" for source, target in moves
        ),
        touches=(*contents, *targets),
        trace=trace,
        wording="\n".join(
            f"- {_listed(context, source, _in_words)} → "
            + destination(context.paths.shown(source), context.paths.shown(target))
            for source, target in moves
        ),
    )


def delete_files(trash: Path, shelf: Keeper, context: ToolContext, paths: list[str]) -> Action:
    """Delete files or folders, to the trash."""
    if 0 < len(paths) <= MAX_FILES and all(map(context.is_on_the_shelf, paths)):
        return take_off(shelf, _trash(trash, context.now), context, paths)
    sources = _existing(context, paths)
    contents = with_contents(sources)
    count = count_files(contents)
    trace = Trace()
    place_in_trash = _trash(trash, context.now)
    return Action(
        Effects(Level.DESTRUCTIVE, writes=tuple(sources), files=count),
        tr("delete {files}", files=files_in_words(count)),
        lambda: _move_all(
            context, [(path, place_in_trash(path)) for path in sources], "Deleted", trace
        ),
        "\n".join(f"- {_listed(context, source)}" for source in sources),
        touches=tuple(contents),
        trace=trace,
        wording="\n".join(f"- {_listed(context, source, _in_words)}" for source in sources),
    )


def _as_saved(target: Path, written: str) -> SavedText:
    if not target.exists():
        saved: SavedText | None = SavedText("")
    elif target.stat().st_size > MAX_FILE_BYTES:
        raise ToolError(
            Text(
                "{written} is over {most} MB, and is not changed.",
                written=written,
                most=MAX_FILE_BYTES // 10**6,
            )
        )
    else:
        try:
            saved = SavedText.of(target.read_bytes())
        except ValueError:
            saved = None
    if saved is None or not kinds.takes_text(target):
        raise ToolError(
            f"{written} is no plain text, and text would ruin it. Write a .md beside it."
        )
    return saved


def _bytes(saved: SavedText, text: str) -> bytes:
    try:
        return saved.saved(text)
    except ValueError as error:
        raise ToolError(
            f"Nothing was changed: {error}. Leave that out, or ask the person."
        ) from None


def _writing(trash: Path, context: ToolContext, writing: Writing) -> Action:
    target, content, summary, details, wording = writing
    place_in_trash = _trash(trash, context.now)
    stamp = files.stamp(target)

    def run() -> str:
        if target.exists():
            kept = place_in_trash(target)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(target, kept)
        if not files.replace(target, content, expecting=stamp):
            problem = Text("The file was edited just now, so nothing was saved. Read it again.")
            raise ToolError(problem)
        return f"Saved {context.paths.shown(target)}."

    effects = Effects(Level.WRITE, writes=(target,), files=1)
    return Action(
        effects,
        summary,
        run,
        details,
        touches=(target,),
        wording=wording,
        contents={target: content},
    )


def _trash(trash: Path, now: datetime) -> Callable[[Path], Path]:
    """Returns a function that gives a path its place in the trash.

    The folder is made at first use.
    """
    made: list[Path] = []

    def place(path: Path) -> Path:
        if not made:
            made.append(new_folder(trash, now))
        return place_in(made[0], path)

    return place


def _move_all(context: ToolContext, moves: list[tuple[Path, Path]], verb: str, trace: Trace) -> str:
    for done, (source, target) in enumerate(moves):
        trace.progress = f"{done}/{len(moves)}"
        give_way()
        if trace.is_stopped:
            raise ToolError(f"{verb} {done} of {len(moves)}, and was then stopped.")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            trace.moves.append((source, target))
        except OSError as error:
            stuck = f"{context.paths.shown(source)} ({error.strerror or error})"
            raise ToolError(f"{verb} {done} of {len(moves)}, then stopped at {stuck}.") from error
    names = ", ".join(context.paths.shown(source) for source, _ in moves[:50])
    return f"{verb} {names}." if len(moves) <= 50 else f"{verb} all {len(moves)}."


def _existing(context: ToolContext, written: list[str]) -> list[Path]:
    """Resolves the paths, and drops repeats and those that one of the folders already holds."""
    if not 0 < len(written) <= MAX_FILES:
        raise ToolError(f"`paths` must have from 1 to {MAX_FILES} paths.")
    paths = {context.path(name, writes=True, follow=False): name for name in written}
    for path, name in paths.items():
        if not os.path.lexists(path):
            raise ToolError(f"There is no {name}. list_files shows what there is.")
    return [path for path in paths if not any(parent in paths for parent in path.parents)]


def with_contents(paths: list[Path]) -> list[Path]:
    found = list(paths)
    for path in filter(_is_folder, paths):
        for folder, subfolders, names in os.walk(path):
            found += (Path(folder, name) for name in sorted(subfolders + names))
            if len(found) > 10 * MAX_FILES:
                raise ToolError(f"That is over {10 * MAX_FILES} files. Take a part at a time.")
    return found


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def count_files(contents: list[Path]) -> int:
    return max(sum(not _is_folder(path) for path in contents), 1)


def files_in_words(count: int) -> str:
    return trn("{count} file", "{count} files", count)


def _name(context: ToolContext, path: Path) -> str:
    return code(context.paths.shown(path))


def _in_words(context: ToolContext, path: Path) -> str:
    return file_name(context.paths.shown(path))


def _listed(
    context: ToolContext, path: Path, named: Callable[[ToolContext, Path], str] = _name
) -> str:
    name = named(context, path)
    if not _is_folder(path):
        return name
    inside = sum(not _is_folder(entry) for entry in with_contents([path]))
    return tr("{name} (a folder with {files})", name=name, files=files_in_words(inside))
