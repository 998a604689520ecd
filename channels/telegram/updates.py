"""An update as an Incoming or a Tap."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from channels.base import ChatId, Incoming, MessageId, Receive, Tap
from channels.telegram import content
from channels.telegram.chats import chat_id
from channels.telegram.split import units

log = logging.getLogger(__name__)

KINDS = ("message", "edited_message", "callback_query", "stopped_message_generation")
# Phones cut a long text at the last line break or space before the limit.
_NEAR_THE_LIMIT = 3000


async def hand_over(update: dict[str, Any], bot: str, now: float, receive: Receive) -> None:
    try:
        event = parse(update, bot, now)
    except (KeyError, IndexError, TypeError, AttributeError, ValueError, RecursionError) as error:
        log.warning("An update has an unknown shape, and is skipped: %r", error)
        return
    if event is not None:
        await receive(event)


def parse(update: dict[str, Any], bot: str, now: float) -> Incoming | Tap | None:
    """Gives None for all that is not a person writing or tapping.

    Keys come from what an update holds, since after a quiet week `update_id` starts anywhere.
    """
    if query := update.get("callback_query"):
        sender = str(query["from"]["id"])
        chat = _chat(query.get("message", {}), sender)
        return (
            Tap(f"{bot}:tap:{query['id']}", chat, sender, query.get("data", "")) if chat else None
        )
    if stop := update.get("stopped_message_generation"):
        sender = str(stop["chat"]["id"])
        chat = _chat(stop, sender)
        return (
            Incoming(f"{bot}:stop:{stop['draft_id']}", chat, sender, now, "/stop") if chat else None
        )
    message = update.get("message") or update.get("edited_message") or {}
    sender = str(message.get("from", {}).get("id"))
    chat = _chat(message, sender)
    if not chat:
        return None
    edited_at = message["edit_date"] if "edited_message" in update else 0
    # An edit brings its files again, and a live location edits itself every few seconds.
    extras = {} if edited_at else message
    origin = message.get("forward_origin")
    here = None if origin or "venue" in extras else extras.get("location")
    details = list(content.links(message))
    if via := message.get("via_bot"):
        details.append(f"It was made by the bot {content.name_of(via)}.")
    name = f"{bot}:{message['chat']['id']}:{message['message_id']}"
    incoming = Incoming(
        key=f"{name}:{edited_at}",
        chat=chat,
        sender=sender,
        sent_at=edited_at or message["date"],
        text=content.text_of(message),
        forwarded=bool(origin or via),
        edited=bool(edited_at),
        first_key=f"{name}:0" if edited_at else "",
        files=content.files(extras),
        described=content.described(extras),
        is_unreadable=content.is_unreadable(extras),
        album=extras.get("media_group_id", ""),
        is_cut=units(extras.get("text", "")) >= _NEAR_THE_LIMIT,
        in_group=message["chat"]["type"] != "private",
        author=content.author(origin) if origin else "",
        written_at=origin["date"] if origin else 0,
        details=tuple(details),
        language=str(message.get("from", {}).get("language_code", "")),
        id=MessageId(f"{bot}:{message['message_id']}"),
        sender_name=str(message.get("from", {}).get("first_name", "")),
        location=(here["latitude"], here["longitude"]) if here else None,
    )
    if not (incoming.text or incoming.files or incoming.described or incoming.is_unreadable):
        return None
    return _with_reply(incoming, message, bot)


def named_topic(update: dict[str, Any]) -> ChatId | None:
    """Gives the thread of a private chat, if the person made it on purpose."""
    with suppress(KeyError, TypeError, AttributeError):
        message = update["message"]
        opening = message.get("reply_to_message", message)["forum_topic_created"]
        if not opening.get("is_name_implicit"):
            return _chat(message, str(message["chat"]["id"]))
    return None


def _with_reply(incoming: Incoming, message: dict[str, Any], bot: str) -> Incoming:
    here = message.get("reply_to_message", {})
    if "forum_topic_created" in here:  # Every message in a topic "replies" to its opening.
        here = {}
    target = here or message.get("external_reply")
    if not target:
        return incoming
    # A voice note that is only pointed at is not what the person says now.
    files = tuple(
        replace(file, kind="audio") if file.kind == "voice" else file
        for file in ([] if incoming.edited else content.files(target))
    )
    details = [f"In what it replies to: {link}" for link in content.links(target)]
    if origin := target.get("forward_origin") or target.get("origin"):
        day = f"{datetime.fromtimestamp(origin['date'], UTC):%F %R} UTC"
        details.append(f"What it replies to is by {content.author(origin)}, from {day}.")
    if described := content.described(target):
        details.append(f"What it replies to holds {described}")
    if files:
        names = ", ".join(file.name or f"a {file.kind}" for file in files)
        details.append(f"What it replies to holds {names}.")
    whole = content.text_of(target)
    part = message.get("quote", {}).get("text", "")
    if part and whole and part != whole:
        details.append(f"That is a part of: {whole}")
    return replace(
        incoming,
        reply_to=MessageId(f"{bot}:{here['message_id']}") if here else None,
        quoted=part or whole,
        files=incoming.files + files,
        details=(*incoming.details, *details),
        quotes_another=bool(origin or target.get("via_bot")),
    )


def _chat(message: dict[str, Any], sender: str) -> ChatId | None:
    chat = message.get("chat", {})
    is_own = chat.get("type") == "private" and str(chat["id"]) == sender
    if not is_own and chat.get("type") not in ("group", "supergroup"):
        return None
    # In a group without topics, a chain of replies has a thread's number too.
    is_topic = is_own or message.get("is_topic_message")
    return chat_id(chat["id"], message.get("message_thread_id") if is_topic else None)
