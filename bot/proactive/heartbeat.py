"""Puts each heartbeat and job that is due into the inbox. Deciding that costs no model call."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

from bot import spend
from bot.chat import topics
from bot.events import Wake
from bot.proactive import announcing, jobs
from bot.services import Services
from channels.base import ChatId
from state import files
from workspaces.schedule import Heartbeat
from workspaces.text import FileError


def heartbeats(services: Services, chat: ChatId) -> Iterator[tuple[str, Heartbeat]]:
    """Each persona's. One that cannot be read is reported, once."""
    for name in services.home.persona_names():
        try:
            yield name, services.home.heartbeat(name)
        except FileError as error:
            services.report_broken(chat, error)


def wake_due(services: Services, chat: ChatId) -> None:
    """Waits while the person is being answered."""
    home, inbox = services.home, services.store.inbox
    if inbox.oldest(chat):
        return
    for name, heartbeat in heartbeats(services, chat):
        # A lane of its own, so that the person never waits for it.
        lane, own = f"{chat}#{name}", topics.chat_for(services, chat, name)
        if own != chat and inbox.oldest(own):
            continue
        for job in heartbeat.jobs:
            is_mine = job.machine == home.machine if job.machine else home.is_server
            if is_mine and inbox.oldest(lane) is None:
                jobs.start_if_due(services, own, lane, name, job)
        is_awake = home.is_server and not services.is_quiet()
        if heartbeat.checklist and is_awake and inbox.oldest(lane) is None:
            _beat_if_due(services, own, lane, name, heartbeat)


def after_beat(services: Services, name: str, spoke: bool, failed: bool) -> None:
    db = services.store.db
    silent = int(db.note(f"silent:{name}") or 0)
    db.set_note(f"silent:{name}", "0" if spoke else str(silent + 1))
    # Taken now, so that what the beat itself remembered is no reason to wake again.
    db.set_note(f"memory:{name}", _memory_state(services, name))
    if failed:
        db.set_note(f"watch:{name}", "")  # What changed has not been dealt with.


def _beat_if_due(
    services: Services, chat: ChatId, lane: str, name: str, heartbeat: Heartbeat
) -> None:
    db, now, key = services.store.db, services.now(), f"heartbeat:{name}"
    last = datetime.fromisoformat(note) if (note := db.note(key)) else None
    if not heartbeat.is_due(now, last):
        return
    with db.transaction():
        watched = _files_state(heartbeat.watch)
        is_new = db.note(f"watch:{name}") != watched
        if heartbeat.watch and not is_new:
            db.set_note(key, now.isoformat())
            return
        has_changed = db.set_note(f"checklist:{name}", _digest(heartbeat.checklist))
        has_changed |= db.set_note(f"memory:{name}", _memory_state(services, name))
        if has_changed or (is_new and db.note(f"watch:{name}")):
            db.set_note(f"silent:{name}", "0")
        if not heartbeat.is_due(now, last, int(db.note(f"silent:{name}") or 0)):
            return
        if announcing.is_capped(services, name) or not spend.has_room_for_background(
            services, chat
        ):
            return
        db.set_note(key, now.isoformat())
        db.set_note(f"watch:{name}", watched)
        # Keyed by the beat before, so that two processes cannot both add this one.
        services.enqueue(f"{key}:{note}", Wake(chat, name, "heartbeat"), lane)


def _memory_state(services: Services, name: str) -> str:
    """Changes when the person writes to anybody, or what this persona reads does."""
    store = services.store
    read = (store.pages.profile, store.pages.of(name), *store.stream.months()[:1])
    return _digest((list(map(files.stamp, read)), store.db.note("last_heard")))


def _files_state(watched: tuple[Path, ...]) -> str:
    """Empty while there is no file, as it is before the first look."""
    paths = (path for top in watched for path in (top, *islice(top.rglob("*"), 10_000)))
    stamps = sorted((str(path), files.stamp(path)) for path in paths if path.is_file())
    return _digest(stamps) if stamps else ""


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]
