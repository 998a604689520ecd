"""An update from a private chat as an Incoming or a Tap."""

from typing import Any

from channels.base import ChatId, Incoming, MessageId, Tap

KINDS = ("message", "edited_message", "callback_query", "stopped_message_generation")

_ATTACHMENTS = (
    *("voice", "photo", "video_note", "video", "animation", "audio", "document", "sticker"),
    *("venue", "location", "contact", "poll", "dice", "story", "checklist"),
)


def chat_id(telegram_id: object) -> ChatId:
    return ChatId(f"telegram:{telegram_id}")


def parse(update: dict[str, Any], bot: str, now: float) -> Incoming | Tap | None:
    """None for all that is not a person writing or tapping in their own chat with the bot.

    Keys come from what an update holds, since after a quiet week `update_id` starts anywhere.
    """
    if query := update.get("callback_query"):
        sender = str(query["from"]["id"])
        if _owner_of(query.get("message", {})) != sender:
            return None
        return Tap(f"{bot}:tap:{query['id']}", chat_id(sender), sender, query.get("data", ""))
    if (stop := update.get("stopped_message_generation")) and (sender := _owner_of(stop)):
        return Incoming(f"{bot}:stop:{stop['draft_id']}", chat_id(sender), sender, now, "/stop")
    message = update.get("message") or update.get("edited_message") or {}
    sender = _owner_of(message)
    if not sender or sender != str(message.get("from", {}).get("id")):
        return None
    text = message.get("text") or message.get("caption") or ""
    attachment = next((kind.replace("_", " ") for kind in _ATTACHMENTS if kind in message), "")
    edited_at = message["edit_date"] if "edited_message" in update else 0
    # A shared live location edits its message every few seconds.
    if not text and (edited_at or not attachment):
        return None
    replied = message.get("reply_to_message", {})
    return Incoming(
        key=f"{bot}:{sender}:{message['message_id']}:{edited_at}",
        chat=chat_id(sender),
        sender=sender,
        sent_at=edited_at or message["date"],
        text=text,
        reply_to=MessageId(f"{bot}:{replied['message_id']}") if replied else None,
        quoted=message.get("quote", replied).get("text", ""),
        forwarded="forward_origin" in message,
        edited=bool(edited_at),
        attachment=attachment,
    )


def _owner_of(message: dict[str, Any]) -> str:
    """A private chat has its person's ID. A group has no owner: others can read it."""
    chat = message.get("chat", {})
    return str(chat["id"]) if chat.get("type") == "private" else ""
