"""Which waiting messages make one turn. It waits only where there is a sign of more."""

import asyncio
import time
from dataclasses import replace

from bot.chat import commands
from bot.events import load_event
from bot.home import COUNCIL
from bot.services import Services
from bot.turns import opening
from channels.base import Incoming
from state.queues import InboxItem

ALBUM_WAIT, PASTE_WAIT, COUNCIL_WAIT = 3.0, 1.5, 1.0
_ONE_GO = 2
"""Seconds, of the whole ones that Telegram dates a message in."""
_FULL_ALBUM, _FULL_TEXT = 10, 4096
_MOST_ITEMS = 60


async def gather(
    services: Services, first: InboxItem, message: Incoming, stop: asyncio.Event
) -> tuple[list[InboxItem], list[Incoming]]:
    """The items, and their messages with each album and each cut text made one again."""
    items, messages, newest = [first], [message], message
    deadline = time.monotonic() + _patience(message)
    while len(items) < _MOST_ITEMS:
        item = services.store.inbox.oldest(message.chat, after=items[-1].id)
        if item is None:
            if stop.is_set() or time.monotonic() >= deadline:
                break
            await asyncio.sleep(0.02)
            continue
        event = load_event(item.payload)
        if not isinstance(event, Incoming):
            break
        if _is_next_part(newest, event):
            messages[-1] = _joined(messages[-1], newest, event)
        elif _goes_with(services, message, event):
            messages.append(event)
        else:
            break
        items.append(item)
        newest, deadline = event, time.monotonic() + _patience(messages[-1])
    return items, messages


def is_continued(services: Services, item: InboxItem, message: Incoming) -> bool:
    """Whether the next in the lane was sent in one go with it, as a comment and its forward are."""
    following = services.store.inbox.oldest(message.chat, after=item.id)
    new = load_event(following.payload) if following else None
    return isinstance(new, Incoming) and _is_one_go(message, new) and not commands.command_of(new)


def _is_one_go(first: Incoming, new: Incoming) -> bool:
    is_prompt = new.sent_at - first.sent_at <= _ONE_GO
    return is_prompt and (first.forwarded or new.forwarded) and not new.edited


def _is_for_council(message: Incoming) -> bool:
    return (commands.command_of(message) or [""])[0] == COUNCIL


def _patience(message: Incoming) -> float:
    if _is_for_council(message) and not (message.album or message.is_cut):
        return COUNCIL_WAIT  # A council is slow anyway, and too dear to begin twice.
    if message.album:
        return ALBUM_WAIT * (len(message.files) < _FULL_ALBUM)
    return PASTE_WAIT * message.is_cut


def _is_next_part(last: Incoming, new: Incoming) -> bool:
    if last.album:
        return new.album == last.album
    is_alike = new.forwarded == last.forwarded and not (new.edited or new.files or new.described)
    is_prompt = new.sent_at - last.sent_at <= 3
    # A part may begin with a path, which only looks like a command.
    return last.is_cut and is_alike and is_prompt and (new.is_cut or not commands.command_of(new))


def _joined(whole: Incoming, last: Incoming, new: Incoming) -> Incoming:
    """Telegram drops the white space at a cut, unless the cut fell in the middle of a word."""
    is_mid_word = len(last.text.encode("utf-16-le", "surrogatepass")) >= 2 * _FULL_TEXT
    return replace(
        whole,
        text=("" if is_mid_word else "\n").join(filter(None, (whole.text, new.text))),
        files=tuple(dict.fromkeys(whole.files + new.files)),
        details=tuple(dict.fromkeys(whole.details + new.details)),
        is_unreadable=whole.is_unreadable or new.is_unreadable,
        is_cut=new.is_cut,
    )


def _goes_with(services: Services, first: Incoming, new: Incoming) -> bool:
    """It came during a turn, or was forwarded in the same go, and is for the same persona."""
    if _is_for_council(first):
        return new.forwarded and _is_one_go(first, new)
    if commands.command_of(first) or commands.command_of(new):
        return False
    if not new.follows_on and not _is_one_go(first, new):
        return False
    one, other = (services.store.outbox.speaker_of(m.chat, m.reply_to or "") for m in (first, new))
    return other in (None, one or opening.chosen_persona(services, first.chat))
