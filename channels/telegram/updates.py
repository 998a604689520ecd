"""An update as an Incoming or a Tap."""

import logging
from typing import Any

from channels.base import Attachment, ChatId, Incoming, MessageId, Receive, Tap
from channels.telegram.chats import chat_id
from channels.telegram.split import units

log = logging.getLogger(__name__)

KINDS = ("message", "edited_message", "callback_query", "stopped_message_generation")
_UNREADABLE = ("video", "animation", "story", "checklist", "paid_media", "game", "rich_message")
# Phones cut a long text at the last line break or space before the limit.
_NEAR_THE_LIMIT = 3000


async def hand_over(update: dict[str, Any], bot: str, now: float, receive: Receive) -> None:
    try:
        event = parse(update, bot, now)
    except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
        log.warning("An update has an unknown shape, and is skipped: %r", error)
        return
    if event is not None:
        await receive(event)


def parse(update: dict[str, Any], bot: str, now: float) -> Incoming | Tap | None:
    """None for all that is not a person writing or tapping.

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
    if not (chat := _chat(message, sender)):
        return None
    edited_at = message["edit_date"] if "edited_message" in update else 0
    text = message.get("text") or message.get("caption") or ""
    # An edit brings its files again, and a live location edits itself every few seconds.
    extras = {} if edited_at else message
    files, described = _files(extras), _described(extras)
    is_unreadable = not extras.keys().isdisjoint(_UNREADABLE)
    if not (text or files or described or is_unreadable):
        return None
    replied = message.get("reply_to_message", {})
    if "forum_topic_created" in replied:  # Every message in a topic "replies" to its opening.
        replied = {}
    quoted = message.get("quote", replied)
    return Incoming(
        key=f"{bot}:{message['chat']['id']}:{message['message_id']}:{edited_at}",
        chat=chat,
        sender=sender,
        sent_at=edited_at or message["date"],
        text=text,
        reply_to=MessageId(f"{bot}:{replied['message_id']}") if replied else None,
        quoted=quoted.get("text") or quoted.get("caption") or "",
        forwarded="forward_origin" in message or "via_bot" in message,
        edited=bool(edited_at),
        files=files,
        described=described,
        is_unreadable=is_unreadable,
        album=extras.get("media_group_id", ""),
        is_cut=units(extras.get("text", "")) >= _NEAR_THE_LIMIT,
        in_group=message["chat"]["type"] != "private",
    )


def _chat(message: dict[str, Any], sender: str) -> ChatId | None:
    chat = message.get("chat", {})
    is_own = chat.get("type") == "private" and str(chat["id"]) == sender
    if not is_own and chat.get("type") not in ("group", "supergroup"):
        return None
    # In a group without topics, a chain of replies has a thread's number too.
    is_topic = is_own or message.get("is_topic_message")
    return chat_id(chat["id"], message.get("message_thread_id") if is_topic else None)


def _files(message: dict[str, Any]) -> tuple[Attachment, ...]:
    def facts(file: dict[str, Any]) -> tuple[str, str, int]:
        return file["file_id"], file.get("file_name", ""), file.get("file_size", 0)

    if speech := message.get("voice") or message.get("video_note"):
        return (Attachment("voice", *facts(speech)),)
    if audio := message.get("audio"):
        return (Attachment("audio", *facts(audio)),)
    if sizes := message.get("photo"):
        return (Attachment("photo", *facts(max(sizes, key=lambda size: size["width"]))),)
    # An animation is a document too.
    if (document := message.get("document")) and "animation" not in message:
        return (Attachment("document", *facts(document)),)
    return ()


def _described(message: dict[str, Any]) -> str:
    def joined(thing: dict[str, Any], *keys: str) -> str:
        return ", ".join(str(thing[key]) for key in keys if key in thing)

    if venue := message.get("venue"):
        where = joined(venue["location"], "latitude", "longitude")
        return f"a place: {joined(venue, 'title', 'address')}, at {where}"
    if location := message.get("location"):
        return f"a location, as latitude and longitude: {joined(location, 'latitude', 'longitude')}"
    if contact := message.get("contact"):
        return f"a contact: {joined(contact, 'first_name', 'last_name', 'phone_number')}"
    if sticker := message.get("sticker"):
        return f"a sticker {sticker.get('emoji', '')}".strip()
    if dice := message.get("dice"):
        return f"a throw of the dice: {joined(dice, 'emoji', 'value')}"
    if poll := message.get("poll"):
        return f"a poll: {poll['question']} ({' / '.join(o['text'] for o in poll['options'])})"
    return ""
