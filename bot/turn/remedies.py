"""The buttons under a refusal. A tap alone widens the boundaries, and the work then goes on."""

from collections.abc import Awaitable, Sequence

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.support.languages import phrase
from bot.support.markup import code
from bot.turn.envelope import PROMPTS
from bot.turn.history import tell
from channels.base import Button
from state.conversations import Conversation
from workspaces.persona import Persona

_CLOSED = {
    "read": phrase("🔒 You have not opened {what} to me."),
    "write": phrase("🔒 You have not let me change {what}."),
    "network": phrase("🔒 You have not let me reach {what}."),
}
_LABELS = {
    "read": phrase("📂 Allow reading"),
    "write": phrase("📂 Allow reading and changing"),
    "network": phrase("🌐 Allow this host"),
}


class Remedy(Struct):
    conversation: str
    persona: str
    key: str
    what: str


REMEDY = ButtonKind("remedy", Remedy)


def in_words(remedy: tuple[str, str]) -> str:
    return _CLOSED[remedy[0]](what=code(remedy[1]))


def offer(
    messenger: Messenger, talk: Conversation, persona: Persona, found: Sequence[tuple[str, str]]
) -> tuple[str, list[Button]]:
    """A warning, if one is due, and the buttons."""
    wanted = list(dict.fromkeys(found))[:3]
    # Sorting begins with a look, and should not be refused a second time for its moves.
    if persona.boundaries.grants("plan_files"):
        wanted += [("write", what) for key, what in wanted if key == "read"]
    buttons = [
        REMEDY.button(
            f"{_LABELS[key]()}: {what.rpartition('/')[2][:30]}",
            messenger.keep(talk.chat, REMEDY, Remedy(talk.id, persona.name, key, what)),
        )
        for key, what in dict.fromkeys(wanted)
    ]
    is_wary = buttons and messenger.store.conversations.get(talk.id).has_read_untrusted
    return f" {phrases.AFTER_UNTRUSTED()}" if is_wary else "", buttons


def handler(menus: Menus) -> ButtonHandler:
    store, clock = menus.messenger.store, menus.messenger.clock

    def allow(press: Press[Remedy]) -> Awaitable[None]:
        one = press.value
        return menus.open(press.chat, ("allow", one.persona, one.key, one.what))

    def go_on(press: Press[Remedy]) -> int | None:
        store.buttons.remove(press.id)
        one = press.value
        note = PROMPTS["allowed"].format(key=one.key, what=one.what)
        is_told = tell(store, clock, press.chat, one.conversation, note)
        return store.turns.start(one.conversation) if is_told else None

    return ButtonHandler(REMEDY, go_on, None, allow)
