"""Puts each heartbeat that is due into the inbox. Deciding that costs no model call."""

import hashlib
from datetime import datetime
from itertools import islice
from pathlib import Path

from bot import notices
from bot.events import Wake
from bot.services import Services
from channels.base import ChatId
from state import files
from workspaces.folders import named
from workspaces.schedule import load_heartbeat
from workspaces.text import FileError


def wake_due(services: Services, chat: ChatId) -> None:
    home, store, now = services.home, services.store, services.now()
    if home.settings.quiet_hours is not None and now in home.settings.quiet_hours:
        return
    for name in home.persona_names():
        path = named(home.workspaces / name, "HEARTBEAT.md")
        try:
            heartbeat = load_heartbeat(path)
        except FileError as error:
            text = notices.FILE_BROKEN.format(problem=notices.code(error))
            services.say_once(chat, str(path), text)
            continue
        # A lane of its own, so that neither the person nor the heartbeat waits for the other.
        lane, key = f"{chat}#{name}", f"heartbeat:{name}"
        last = datetime.fromisoformat(note) if (note := store.db.note(key)) else None
        if heartbeat.is_due(now, last) and store.inbox.oldest(lane) is None:
            with store.db.transaction():
                store.db.set_note(key, now.isoformat())
                if not heartbeat.watch or store.db.set_note(
                    f"watch:{name}", _state_of(heartbeat.watch)
                ):
                    # Keyed by the beat before, so that two processes cannot both add this one.
                    services.enqueue(f"{key}:{note}", Wake(chat, name, "heartbeat"), lane)


def _state_of(watched: tuple[Path, ...]) -> str:
    """Empty while there is no file, as it is before the first look."""
    paths = (path for top in watched for path in (top, *islice(top.rglob("*"), 10_000)))
    stamps = sorted((str(path), files.stamp(path)) for path in paths if path.is_file())
    return hashlib.sha256(ascii(stamps).encode()).hexdigest() if stamps else ""
