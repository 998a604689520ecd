"""Telegram's chats and topics, and who can read them."""

from collections.abc import Callable, Sequence

from channels.base import ChatId, Exposed, Rejected, Unreachable
from channels.telegram.api import BotApi

Owners = Callable[[], Sequence[str]]


def chat_id(number: object, topic: object = None) -> ChatId:
    return ChatId(f"telegram:{number}/{topic}" if topic else f"telegram:{number}")


def number_of(chat: ChatId) -> int:
    return int(chat.partition(":")[2].partition("/")[0])


def address(chat: ChatId) -> dict[str, int]:
    topic = chat.partition("/")[2]
    return {"chat_id": number_of(chat), **({"message_thread_id": int(topic)} if topic else {})}


def is_group(chat: ChatId) -> bool:
    return number_of(chat) < 0


async def require_privacy(api: BotApi, chat: ChatId, owners: Owners) -> None:
    """A bot cannot list a group's members, so they are counted. Nothing of this is cached."""
    if not is_group(chat):
        return
    group, accounts = number_of(chat), owners()
    try:
        about = await api.call("getChat", chat_id=group)
        if not about.keys() & {"username", "active_usernames", "linked_chat_id"}:
            inside = [owner for owner in accounts if await _is_member(api, group, owner)]
            if inside and await api.call("getChatMemberCount", chat_id=group) <= len(inside) + 1:
                return
    except (Rejected, Unreachable):
        pass  # The bot has been removed, or the group is gone.
    if not accounts:
        raise Rejected("there is no owner")
    raise Exposed("others can read the group", instead=chat_id(accounts[0]))


async def _is_member(api: BotApi, group: int, owner: str) -> bool:
    try:
        member = await api.call("getChatMember", chat_id=group, user_id=int(owner))
    except Rejected:
        return False
    is_plainly_in = member["status"] in ("creator", "administrator", "member")
    return is_plainly_in or bool(member.get("is_member"))
