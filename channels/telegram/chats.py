"""Telegram's chats and topics, and who can read them."""

from collections.abc import Callable, Sequence

from channels.base import Address, ChatId, Exposed, Rejected, Unreachable
from channels.telegram.api import BotApi
from channels.telegram.settings import NAME

Owners = Callable[[], Sequence[str]]


def chat_id(number: object, topic: object = None) -> ChatId:
    return Address(NAME, str(number), str(topic or "")).id


def number_of(chat: ChatId) -> int:
    return int(Address.parse(chat).chat)


def address(chat: ChatId) -> dict[str, int]:
    """Gives the fields by which the Bot API names the chat and its topic."""
    fields = {"chat_id": number_of(chat)}
    if topic := Address.parse(chat).topic:
        fields["message_thread_id"] = int(topic)
    return fields


def is_group(chat: ChatId) -> bool:
    return number_of(chat) < 0


async def require_privacy(api: BotApi, chat: ChatId, owners: Owners) -> None:
    """A bot cannot list a group's members, so they are counted. Nothing of this is cached."""
    if not is_group(chat):
        return
    group = number_of(chat)
    accounts = owners()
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
