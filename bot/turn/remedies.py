"""The buttons under a refusal. A tap alone widens the boundaries, and the work then goes on."""

import re
from collections.abc import Awaitable, Sequence

from msgspec import Struct

from bot.core import phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.colleagues import ask_again
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.support.languages import phrase
from bot.support.markup import code
from bot.turn.envelope import PROMPTS
from bot.turn.history import History, tell
from channels.base import Button
from workspaces.persona import Persona
from workspaces.text import fold

_ALL = "all"
_CLOSED = {
    "read": phrase("🔒 You have not opened {what} to me."),
    "write": phrase("🔒 You have not let me change {what}."),
    "network": phrase("🔒 You have not let me reach {what}."),
}
_LABELS = {
    "read": phrase("📂 Allow reading"),
    "write": phrase("📂 Allow reading and changing"),
    _ALL: phrase("👥 All advisors may read"),
    "network": phrase("🌐 Allow this host"),
}


class Remedy(Struct):
    conversation: str
    persona: str
    key: str
    what: str
    question: str


REMEDY = ButtonKind("remedy", Remedy)


def in_words(remedy: tuple[str, str]) -> str:
    return _CLOSED[remedy[0]](what=code(remedy[1]))


def offer(
    messenger: Messenger, history: History, persona: Persona, found: Sequence[tuple[str, str]]
) -> tuple[str, list[Button]]:
    """A warning, if one is due, and the buttons."""
    if not (wanted := list(dict.fromkeys(found))[:3]):
        return "", []
    talk, question = history.conversation, history.question()
    # Sorting begins with a look, and should not be refused a second time for its moves.
    if persona.boundaries.grants("plan_files"):
        wanted += [("write", what) for key, what in wanted if key == "read"]
    if persona.shared_memory and len(messenger.home.persona_names()) > 1:
        wanted += [(_ALL, what) for key, what in wanted if key == "read"]
    buttons = [
        REMEDY.button(
            f"{_LABELS[key]()}: {what.rpartition('/')[2][:30]}",
            messenger.keep(talk.chat, REMEDY, Remedy(talk.id, persona.name, key, what, question)),
        )
        for key, what in dict.fromkeys(wanted)
    ]
    is_wary = messenger.store.conversations.get(talk.id).has_read_untrusted and not all(
        _is_named(what, question) for _, what in wanted
    )
    return f" {phrases.AFTER_UNTRUSTED()}" if is_wary else "", buttons


def _is_named(what: str, words: str) -> bool:
    """By the person, so that no file has suggested it."""
    name = re.escape(fold(what.rpartition("/")[2]))
    return bool(re.search(rf"(?<![\w.-]){name}(?![\w-]|\.\w)", fold(words)))


def handler(menus: Menus) -> ButtonHandler:
    store, clock = menus.messenger.store, menus.messenger.clock

    def allow(press: Press[Remedy]) -> Awaitable[None]:
        one = press.value
        step = ("allow", one.persona, one.key, one.what, "alone")
        return menus.open(press.chat, ("allow-all", one.what) if one.key == _ALL else step, True)

    def go_on(press: Press[Remedy]) -> int | None:
        store.buttons.remove(press.id)
        one = press.value
        note = PROMPTS["allowed"].format(key="read" if one.key == _ALL else one.key, what=one.what)
        if tell(store, clock, press.chat, one.conversation, note):
            return store.turns.start(one.conversation)
        if one.question:
            ask_again(menus.messenger, press, one.persona, one.question)
        return None

    return ButtonHandler(REMEDY, go_on, None, allow)
