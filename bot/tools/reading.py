"""Read, list and search files."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bot.actions.gate import Effects
from bot.languages import tr
from bot.notices import code
from bot.tools import documents
from bot.tools.base import NUMBER, TEXT, Action, Scene, ToolError, tool
from workspaces.boundaries import OWN_WRITABLE, Level
from workspaces.text import FileError, fold

_SEARCH_SECONDS, _SEARCH_HITS = 20, 40


@tool("Read a text, PDF or DOCX file.", ("page",), path=TEXT, page=NUMBER)
def read_file(scene: Scene, path: str, page: int = 1) -> Action:
    source, size = scene.path(path), scene.budget.result_characters()

    def run() -> str:
        require_file(source, path)
        if not documents.is_pdf(source):
            return paged(documents.text_of(source) or "(The file is empty.)", page, size)
        text = ""
        for number, one in enumerate(documents.pages_of(documents.read_bytes(source), page), page):
            if text and len(text) + len(one) > size:
                return f"{text}(Go on with page={number}.)"
            text += f"{one}\n"
        return text

    # What the person wrote or approved for this persona is no stranger's text.
    own = scene.reach.folder
    is_own = source.is_relative_to(own) and not any(
        source.is_relative_to(own / n) for n in OWN_WRITABLE
    )
    shown = scene.reach.shown(source)
    return Action(
        Effects(Level.READ, reads=(source,)),
        tr("read {name}", name=code(shown)),
        run,
        source="" if is_own else shown,
    )


@tool("List a folder.", ("page",), path=TEXT, page=NUMBER)
def list_files(scene: Scene, path: str, page: int = 1) -> Action:
    folder, size = scene.path(path), scene.budget.result_characters()

    def run() -> str:
        _require_folder(folder, path)
        lines = [
            f"{entry.name}/" if entry.is_dir() else f"{entry.name} ({entry.lstat().st_size} bytes)"
            for entry in sorted(folder.iterdir())
            if scene.reach.refusal(entry, writes=False) is None
        ]
        return paged("\n".join(lines) or "(The folder is empty.)", page, size)

    return Action(
        Effects(Level.READ, reads=(folder,)),
        tr("list {name}", name=code(scene.reach.shown(folder))),
        run,
    )


@tool(
    "Find the files under a folder whose name or text holds all the words.", query=TEXT, path=TEXT
)
def search_files(scene: Scene, query: str, path: str) -> Action:
    folder, words = scene.path(path), fold(query).split()
    if not words:
        raise ToolError("`query` must hold a word.")

    def run() -> str:
        _require_folder(folder, path)
        deadline, hits = time.monotonic() + _SEARCH_SECONDS, list[str]()
        for file in _files_under(scene, folder):
            if time.monotonic() > deadline or len(hits) == _SEARCH_HITS:
                hits.append("(The search ended early. Try a smaller folder or more words.)")
                break
            text = ""
            with suppress(ToolError, FileError, OSError):
                text = documents.text_of(file, pdf_pages=20)
            whole = fold(f"{file.relative_to(folder)}\n{text}")
            if all(word in whole for word in words):
                lines = (line for line in text.split("\n") if any(w in fold(line) for w in words))
                hits.append(f"{scene.reach.shown(file)}: {next(lines, '').strip()[:200]}")
        return "\n".join(hits) or "No file holds all those words. Of a PDF, 20 pages are searched."

    shown = scene.reach.shown(folder)
    return Action(
        Effects(Level.READ, reads=(folder,)),
        tr("search {name}", name=code(shown)),
        run,
        source=shown,
    )


def paged(text: str, page: int, size: int) -> str:
    pages = -(-len(text) // size)
    if not 1 <= page <= pages:
        raise ToolError(f"`page` must be from 1 to {pages}.")
    return text[(page - 1) * size : page * size] + f"\n(Page {page} of {pages}.)" * (pages > 1)


def require_file(path: Path, written: str) -> None:
    if not path.is_file():
        raise ToolError(f"There is no file {written}. list_files shows what there is.")


def _require_folder(path: Path, written: str) -> None:
    if not path.is_dir():
        raise ToolError(f"There is no folder {written}.")


def _files_under(scene: Scene, top: Path) -> Iterator[Path]:
    """Passes over links, hidden entries, and all that would be refused or would ask."""
    reach = scene.reach
    is_confirmed = reach.needs_confirmation(top, False)

    def is_open(path: Path) -> bool:
        is_guarded = not is_confirmed and reach.needs_confirmation(path, False)
        is_plain = not path.name.startswith(".") and not path.is_symlink()
        return is_plain and not is_guarded and reach.refusal(path, False) is None

    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if is_open(Path(folder, name)))
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if is_open(path) and path.is_file())
