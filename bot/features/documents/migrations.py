"""Moves the files that earlier releases kept in each persona's folder to the shelf."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from bot.core.erasing.exchanges import exchanges_in, sent_files
from bot.core.records.record import Origin
from bot.core.shelf.card import Card
from bot.core.shelf.keeper import Keeper
from bot.home.home import COUNCIL
from state import logs, shelf
from state.pages import one_line
from workspaces.persona import ARCHIVE
from workspaces.text import FileError

_TEXT = re.compile(r'(?s)<untrusted source="[^"]*">\n(.*)\n</untrusted>')
_NOTE = 300


class _Sending(NamedTuple):
    conversation: str
    head: logs.Head
    note: str
    text: str


def move_received(keeper: Keeper) -> None:
    """Each file is on the shelf before it leaves its folder, so a kill loses none."""
    workspaces = keeper.home.workspaces
    patterns = (f"*/{shelf.RECEIVED}", f"{ARCHIVE}/*/{shelf.RECEIVED}")
    folders = [folder for pattern in patterns for folder in sorted(workspaces.glob(pattern))]
    # A link, or a folder inside it, is the person's or the persona's own doing.
    folders = [one for one in folders if not (one.is_symlink() or one.parent.is_symlink())]
    sendings = dict(_sendings(keeper)) if folders else {}
    for folder in folders:
        persona = folder.parents[1].name
        for path in sorted(folder.iterdir()):
            if path.is_file() and not path.is_symlink() and path.name[0] != ".":
                sending = sendings.get((persona, path.name)) or sendings.get((COUNCIL, path.name))
                with suppress(PermissionError):
                    _move(keeper, persona, path, sending)
        with suppress(OSError):
            folder.rmdir()
    if folders:
        keeper.store.commits.later("Move the files that were sent to the shelf")


def _move(keeper: Keeper, persona: str, path: Path, sending: _Sending | None) -> None:
    """Where no log says that it was sent to that persona in the open, it stays that persona's."""
    name = one_line(path.name.encode(errors="replace").decode())
    changed = datetime.fromtimestamp(path.stat().st_mtime, keeper.home.settings.timezone)
    card = Card(origin=Origin(persona, True), title=name, name=name, sent=changed.date())
    if sending:
        is_private = bool(sending.head.mark) or sending.head.persona != persona
        card = Card(
            origin=Origin(persona, is_private, sending.conversation),
            title=name,
            name=name,
            note=sending.note,
            sent=date.fromisoformat(sending.conversation[:10]),
        )
    keeper.keep(card, path.read_bytes(), sending.text if sending else "", is_whole=False)
    path.unlink()


def _sendings(keeper: Keeper) -> Iterator[tuple[tuple[str, str], _Sending]]:
    """Yields them by persona and file name, the oldest first."""
    store = keeper.store
    store.conversations.write_logs()
    for path in store.logs.all():
        log = ""
        with suppress(FileError):
            log = store.logs.text(path.stem) if re.fullmatch(logs.ID_PATTERN, path.stem) else ""
        for exchange in exchanges_in(log) if f"`{shelf.RECEIVED}/" in log else ():
            head = logs.head_of(log)
            said = (one.body for one in exchange.message if one.speaker == logs.PERSON)
            note = one_line(" ".join(said)[:_NOTE])
            for entry in exchange.message:
                text = _TEXT.search(entry.body)
                for sent in sent_files([entry]):
                    sending = _Sending(path.stem, head, note, text[1] if text else "")
                    yield (head.persona, Path(sent.path).name), sending
