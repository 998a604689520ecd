"""Read, list, search and send files."""

import asyncio
import os
import time
from collections.abc import Iterator
from pathlib import Path

from bot.core.messenger import Messenger
from bot.core.shelf.finder import described
from bot.core.shelf.keeper import MOST_SENT
from bot.core.tools import Action, ToolContext, ToolError, Trace, paged, require_file
from bot.documents import document_reader
from bot.documents.base import Document, Wanted
from bot.features.files.shelf_tools import listed, send_document
from bot.gate.paths import PathPolicy
from bot.gate.rules import Effects
from bot.models.pool import can_see
from bot.support import languages
from bot.support.languages import tr
from bot.support.wording import file_name
from state import shelf
from workspaces.boundaries import OWN_WRITABLE, Level
from workspaces.text import FileError, fold

_SEARCH_SECONDS = 30
_SEARCH_HITS = 40
_SEARCHED_PAGES = 50
_PICTURES = 3


def read_file(context: ToolContext, path: str, page: int = 1) -> Action:
    """Read a text, a document, a mail, a scan or a picture."""
    source = context.path(path)
    size = context.budget.result_characters()
    trace = Trace()
    pictures = _PICTURES if can_see(context.budget.model) else 0
    wanted = Wanted(
        languages.current(), page, size - 1000 if size > 2000 else size, pictures=pictures
    )

    async def run() -> str:
        require_file(source, path)
        document = await document_reader.read(source, wanted)
        trace.pictures = document.pictures
        if document.is_paged:
            return str(document)
        is_table = document.table and context.persona.boundaries.grants("query_table")
        hint = (
            "(It is a table: `query_table` adds it up.)\n"
            if is_table and len(document.text) > size
            else ""
        )
        empty = "(It is a picture.)" if document.pictures else "(The file is empty.)"
        head = document.warning + hint
        return head + paged(document.text or empty, page, max(size - len(head), size // 2))

    shown = context.paths.shown(source)
    return Action(
        Effects(Level.READ, reads=(source,)),
        tr("read {name}", name=file_name(shown)),
        run,
        source="" if _is_own(context, source) else shown,
        trace=trace,
    )


def list_files(context: ToolContext, path: str, page: int = 1) -> Action:
    """List a folder."""
    if _is_shelf(context, path):
        return listed(context, path.partition(":")[2], page)
    folder = context.path(path)
    size = context.budget.result_characters()
    trace = Trace()
    shown = context.paths.shown(folder)

    def run() -> str:
        _require_folder(folder, path)
        lines = [
            f"{entry.name}/" if entry.is_dir() else f"{entry.name} ({entry.lstat().st_size} bytes)"
            for entry in sorted(folder.iterdir())
            if context.paths.refusal(entry, writes=False) is None
        ]
        if lines and not _is_own(context, folder):
            trace.source = shown  # Whoever sends a file chooses its name.
        return paged("\n".join(lines) or "(The folder is empty.)", page, size)

    summary = tr("list {name}", name=file_name(shown))
    return Action(Effects(Level.READ, reads=(folder,)), summary, run, trace=trace)


def search_files(context: ToolContext, query: str, path: str, after: str = "") -> Action:
    """Find the files under a folder whose name or text holds all the words."""
    if _is_shelf(context, path):
        return listed(context, query, 1)
    folder = context.path(path)
    words = fold(query).split()
    wanted = Wanted(languages.current(), pages=_SEARCHED_PAGES)
    if not words:
        raise ToolError("`query` must hold a word.")

    async def run() -> str:
        _require_folder(folder, path)
        found = await document_reader.in_child(
            folder, _search, context.paths, folder, words, after, wanted
        )
        # What it was sent once lay in its own folder.
        has_sent = (context.paths.folder / shelf.RECEIVED).is_relative_to(folder) and not after
        cards = await asyncio.to_thread(context.shelf.search, query) if has_sent else []
        sent = [described(card) for card in cards]
        return "\n".join([*sent, found.replace("No file", "No other file", 1)] if sent else [found])

    shown = context.paths.shown(folder)
    return Action(
        Effects(Level.READ, reads=(folder,)),
        tr("search {name}", name=file_name(shown)),
        run,
        source=shown,
    )


def send_file(messenger: Messenger, context: ToolContext, path: str) -> Action:
    """Send the person a file, or with "document:<words>" one that they have sent any advisor.
    A letter or a report goes by `send_pdf`.
    """
    if context.is_on_the_shelf(path):
        return send_document(messenger, context, path)
    source = context.path(path)
    require_file(source, path)
    if not 0 < source.stat().st_size <= MOST_SENT:
        raise ToolError("A file to send must not be empty, or over 50 MB.")
    shown = file_name(context.paths.shown(source))

    def run() -> str:
        caption = "" if source.is_relative_to(context.paths.folder) else shown
        messenger.attach(context.chat, context.persona, source.name, source.read_bytes(), caption)
        return "Sent."

    effects = Effects(Level.WRITE, reads=(source,))
    summary = tr("send you {file}", file=shown)
    return Action(effects, summary, run, touches=(source,), is_internal=True, speaks=True)


def _is_shelf(context: ToolContext, path: str) -> bool:
    is_received = path.strip("/") == shelf.RECEIVED and not any(context.path(path).glob("*"))
    return is_received or shelf.names_document(path)


def _is_own(context: ToolContext, path: Path) -> bool:
    """What the person wrote or approved for this persona is no stranger's text."""
    own = context.paths.folder
    is_writable = any(path.is_relative_to(own / name) for name in OWN_WRITABLE)
    return (path.is_relative_to(own) and not is_writable) or context.paths.is_skill(path)


def _require_folder(path: Path, written: str) -> None:
    if not path.is_dir():
        raise ToolError(f"There is no folder {written}.")


def _search(policy: PathPolicy, folder: Path, words: list[str], after: str, wanted: Wanted) -> str:
    from bot.documents.parser import read_path

    deadline = time.monotonic() + _SEARCH_SECONDS
    hits: list[str] = []
    unread: list[str] = []
    end = ""
    paths = _files_under(policy, folder)
    if after and not any(policy.shown(file) == after for file in paths):
        raise ToolError("`after` must be the file that the last search ended at.")
    for file in paths:
        try:
            document = read_path(file, wanted)
            gaps = document.unread[:2]
            if document.next_page:
                gaps.append(f"from page {document.next_page} on")
        except (FileError, OSError) as error:
            document = Document()
            gaps = [getattr(error, "problem", "cannot be read").split(".")[0]]
        if gaps:
            unread.append(f"{file.name} ({'; '.join(gaps)})")
        whole = fold(f"{file.relative_to(folder)}\n{document.text}")
        if all(word in whole for word in words):
            lines = (
                line for line in document.text.split("\n") if any(w in fold(line) for w in words)
            )
            hits.append(f"{policy.shown(file)}: {' '.join(next(lines, '').split())[:200]}")
        if time.monotonic() > deadline or len(hits) == _SEARCH_HITS:
            end = f"\n(There may be more. Go on with after={policy.shown(file)})"
            break
    found = "\n".join(hits) or "No file holds all those words."
    gaps_named = f"\n(Not searched in full, {len(unread)} in all: {', '.join(unread[:15])}.)"
    return found + (gaps_named if unread else "") + end


def _files_under(policy: PathPolicy, top: Path) -> Iterator[Path]:
    """Passes over links, hidden entries, and all that would be refused or would ask."""
    is_confirmed = policy.needs_confirmation(top, False)

    def is_open(path: Path) -> bool:
        is_guarded = not is_confirmed and policy.needs_confirmation(path, False)
        is_plain = not path.name.startswith(".") and not path.is_symlink()
        return is_plain and not is_guarded and policy.refusal(path, False) is None

    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if is_open(Path(folder, name)))
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if is_open(path) and path.is_file())
