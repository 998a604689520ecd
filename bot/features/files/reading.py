"""Read, list, search and send files."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from bot.core import documents
from bot.core.messenger import Messenger
from bot.core.tools import Action, ToolContext, ToolError, paged, require_file
from bot.gate.paths import PathPolicy
from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import code
from workspaces.boundaries import OWN_WRITABLE, Level
from workspaces.text import FileError, fold

_SEARCH_SECONDS, _SEARCH_HITS = 20, 40
_MOST_SENT = 50_000_000  # Telegram's limit for a bot.


def read_file(context: ToolContext, path: str, page: int = 1) -> Action:
    """Read a text, PDF or DOCX file."""
    source, size = context.path(path), context.budget.result_characters()

    async def run() -> str:
        require_file(source, path)
        text = await documents.read(source, page, size)
        return (
            text if documents.is_pdf(source) else paged(text or "(The file is empty.)", page, size)
        )

    # What the person wrote or approved for this persona is no stranger's text.
    own = context.paths.folder
    is_own = source.is_relative_to(own) and not any(
        source.is_relative_to(own / n) for n in OWN_WRITABLE
    )
    shown = context.paths.shown(source)
    return Action(
        Effects(Level.READ, reads=(source,)),
        tr("read {name}", name=code(shown)),
        run,
        source="" if is_own else shown,
    )


def list_files(context: ToolContext, path: str, page: int = 1) -> Action:
    """List a folder."""
    folder, size = context.path(path), context.budget.result_characters()

    def run() -> str:
        _require_folder(folder, path)
        lines = [
            f"{entry.name}/" if entry.is_dir() else f"{entry.name} ({entry.lstat().st_size} bytes)"
            for entry in sorted(folder.iterdir())
            if context.paths.refusal(entry, writes=False) is None
        ]
        return paged("\n".join(lines) or "(The folder is empty.)", page, size)

    return Action(
        Effects(Level.READ, reads=(folder,)),
        tr("list {name}", name=code(context.paths.shown(folder))),
        run,
    )


def search_files(context: ToolContext, query: str, path: str) -> Action:
    """Find the files under a folder whose name or text holds all the words."""
    folder, words = context.path(path), fold(query).split()
    if not words:
        raise ToolError("`query` must hold a word.")

    async def run() -> str:
        _require_folder(folder, path)
        return await documents.parse(_search, context.paths, folder, words)

    shown = context.paths.shown(folder)
    return Action(
        Effects(Level.READ, reads=(folder,)),
        tr("search {name}", name=code(shown)),
        run,
        source=shown,
    )


def send_file(messenger: Messenger, context: ToolContext, path: str) -> Action:
    """Send the person a file."""
    source = context.path(path)
    require_file(source, path)
    if not 0 < source.stat().st_size <= _MOST_SENT:
        raise ToolError("A file to send must not be empty, or over 50 MB.")
    shown = code(context.paths.shown(source))

    def run() -> str:
        messenger.attach(context.chat, context.persona, source.name, source.read_bytes(), shown)
        return "Sent."

    effects, summary = Effects(Level.WRITE, reads=(source,)), tr("send you {file}", file=shown)
    return Action(effects, summary, run, touches=(source,), is_internal=True, speaks=True)


def _require_folder(path: Path, written: str) -> None:
    if not path.is_dir():
        raise ToolError(f"There is no folder {written}.")


def _search(policy: PathPolicy, folder: Path, words: list[str]) -> str:
    deadline, hits, unread = time.monotonic() + _SEARCH_SECONDS, list[str](), list[str]()
    for file in _files_under(policy, folder):
        if time.monotonic() > deadline or len(hits) == _SEARCH_HITS:
            hits.append("(The search ended early. Try a smaller folder or more words.)")
            break
        try:
            text = documents.text_of(file, pdf_pages=20)
        except (ToolError, FileError, OSError):
            text = ""
            unread.append(file.name)
        whole = fold(f"{file.relative_to(folder)}\n{text}")
        if all(word in whole for word in words):
            lines = (line for line in text.split("\n") if any(w in fold(line) for w in words))
            hits.append(f"{policy.shown(file)}: {next(lines, '').strip()[:200]}")
    found = "\n".join(hits) or "No file holds all those words. Of a PDF, 20 pages are searched."
    by_name = f"\n(Searched by name alone: {len(unread)}, such as {', '.join(unread[:3])}.)"
    return found + by_name if unread else found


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
