"""The buttons under a refusal. A tap alone widens the boundaries, and the work then goes on."""

import re
from collections.abc import Awaitable, Sequence

from msgspec import Struct

from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History, tell
from bot.core import phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.colleagues import PersonaText, ask_again
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.core.tools import PLAN
from bot.support.languages import phrase
from bot.support.markup import code
from channels.base import Button
from workspaces.persona import Persona
from workspaces.text import fold

ALL, _WRITE_AND_ALL = "all", "write+all"
_CLOSED = {
    "read": phrase("🔒 You have not opened {what} to me."),
    "write": phrase("🔒 You have not let me change {what}."),
    "network": phrase("🔒 You have not let me reach {what}."),
}
_LABELS = {
    "read": phrase("📂 Allow reading"),
    "write": phrase("📂 Allow reading and changing"),
    ALL: phrase("👥 All advisors may read"),
    _WRITE_AND_ALL: phrase("👥 Allow changing, and let all read"),
    "network": phrase("🌐 Allow this host"),
}


class Remedy(Struct):
    conversation: str
    key: str
    places: list[str]
    asked: PersonaText


REMEDY = ButtonKind("remedy", Remedy)


def in_words(remedy: tuple[str, str]) -> str:
    return _CLOSED[remedy[0]](what=code(remedy[1]))


def label(key: str, places: Sequence[str]) -> str:
    return f"{_LABELS[key]()}: {', '.join(one.rpartition('/')[2][:30] for one in places)}"


async def allow(menus: Menus, chat: str, persona: str, key: str, places: Sequence[str]) -> None:
    for what in places:
        if key in (ALL, _WRITE_AND_ALL):
            await menus.open(chat, ("allow-all", what, persona * (key != ALL)), quiet=True)
        else:
            await menus.open(chat, ("allow", persona, key, what, "alone"), quiet=True)


def offer(
    messenger: Messenger, history: History, persona: Persona, found: Sequence[tuple[str, str]]
) -> tuple[str, list[Button]]:
    """A warning, if one is due, and the buttons."""
    if not (wanted := list(dict.fromkeys(found))[:3]):
        return "", []
    talk = history.conversation
    asked = PersonaText(persona.name, history.question(), messenger.clock.time())
    keys = dict.fromkeys(key for key, _ in wanted)
    places = {key: [what for one, what in wanted if one == key] for key in keys}
    # Sorting begins with a look, and should not be refused a second time for its moves.
    if "read" in places and PLAN in persona.boundaries.tools:
        places["write"] = list(dict.fromkeys([*places.get("write", ()), *places["read"]]))
    # First, since the next advisor would otherwise ask for the same papers again.
    if persona.shared_memory and len(messenger.home.persona_names()) > 1:
        wide = {_WRITE_AND_ALL: "write"} if {"read", "write"} <= set(places) else {}
        wide |= {ALL: "read"} if "read" in places else {}
        places = {key: places[narrow] for key, narrow in wide.items()} | places
    buttons = [
        REMEDY.button(
            label(key, some),
            messenger.keep(talk.chat, REMEDY, Remedy(talk.id, key, some, asked)),
        )
        for key, some in places.items()
    ]
    is_wary = messenger.store.conversations.get(talk.id).has_read_untrusted and not all(
        _is_named(what, "\n".join(history.said())) for _, what in wanted
    )
    return f" {phrases.AFTER_UNTRUSTED()}" if is_wary else "", buttons


def _is_named(what: str, words: str) -> bool:
    """By the person, so that no file has suggested it."""
    name = re.escape(fold(what.rpartition("/")[2]))
    return bool(re.search(rf"(?<![\w.-]){name}(?![\w-]|\.\w)", fold(words)))


def handler(menus: Menus) -> ButtonHandler:
    store, clock = menus.messenger.store, menus.messenger.clock

    def widen(press: Press[Remedy]) -> Awaitable[None]:
        one = press.value
        return allow(menus, press.chat, one.asked.persona, one.key, one.places)

    def go_on(press: Press[Remedy]) -> int | None:
        store.buttons.remove(press.id)
        one = press.value
        key = {ALL: "read", _WRITE_AND_ALL: "write"}.get(one.key, one.key)
        note = PROMPTS["allowed"].format(key=key, what=", ".join(one.places))
        if tell(store, clock, press.chat, one.conversation, note):
            return store.turns.start(one.conversation)
        if one.asked.text:
            ask_again(menus.messenger, press, one.asked)
        return None

    return ButtonHandler(REMEDY, go_on, None, widen)
