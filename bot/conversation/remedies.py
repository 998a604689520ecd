"""Offers buttons under a refusal. A tap alone widens the boundaries, and the work goes on."""

import re
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from bot.conversation import roster
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History, tell
from bot.core import abilities, phrases
from bot.core.buttons import ButtonHandler, ButtonKind, Press
from bot.core.colleagues import PersonaText, ask_again
from bot.core.menus import Menus
from bot.core.messenger import Messenger
from bot.core.tools import PLAN
from bot.home.home import Home
from bot.support.languages import phrase
from bot.support.markup import code
from channels.base import Button
from state.store import Store
from workspaces.persona import PUBLISHING, Persona
from workspaces.text import FileError, fold

_CLOSED = {
    "read": phrase("🔒 You have not opened {what} to me."),
    "write": phrase("🔒 You have not let me change {what}."),
    "network": phrase("🔒 You have not let me reach {what}."),
    "tools": phrase("🔒 You have not let me do this yet: {what}."),
}
_KEPT_OUT = phrase(
    "If you allow it, I will no longer see your books, or what you tell your sensitive advisors."
)


class Opening(NamedTuple):
    """An opening adds places to one key of BOUNDARIES.md."""

    key: str
    is_for_all: bool = False
    """All advisors may then read those places."""


ALL = Opening("read", is_for_all=True)
_LABELS = {
    Opening("read"): phrase("📂 Allow reading"),
    Opening("write"): phrase("📂 Allow reading and changing"),
    ALL: phrase("👥 All advisors may read"),
    Opening("write", is_for_all=True): phrase("👥 Allow changing, and let all read"),
    Opening("tools"): phrase("🧰 Allow"),
    Opening("network"): phrase("🌐 Allow this host"),
}


class Remedy(Struct):
    conversation: str
    key: str
    places: list[str]
    asked: PersonaText
    is_for_all: bool = False


REMEDY = ButtonKind("remedy", Remedy)


def in_words(remedy: tuple[str, str]) -> str:
    key, what = remedy
    return _CLOSED[key](what=abilities.of_tool(what) if key == "tools" else code(what))


def colleague_for(home: Home, persona: Persona, remedy: tuple[str, str]) -> str:
    """Names who has that tool already, if it would cost this advisor what the others know."""
    for name in roster.colleagues(home, persona) if _would_be_kept_out(persona, *remedy) else ():
        with suppress(FileError):
            if home.persona(name).boundaries.grants(remedy[1]):
                return name
    return ""


def _would_be_kept_out(persona: Persona, key: str, what: str) -> bool:
    is_publishing = key == "tools" and what in PUBLISHING
    return is_publishing and persona.shared_memory and not persona.can_publish


def label(opening: Opening, places: Sequence[str]) -> str:
    if opening.key == "tools":
        places = [abilities.of_tool(one).replace("`", "") for one in places]
    return f"{_LABELS[opening]()}: {', '.join(one.rpartition('/')[2][:30] for one in places)}"


async def allow(
    menus: Menus, chat: str, persona: str, opening: Opening, places: Sequence[str]
) -> None:
    writer = persona if opening.key == "write" else ""
    for what in places:
        if opening.is_for_all:
            await menus.open(chat, ("allow-all", what, writer), quiet=True)
        else:
            await menus.open(chat, ("allow", persona, opening.key, what, "alone"), quiet=True)


def allowed_note(key: str, places: Sequence[str]) -> str:
    """Tells the model what the person has opened."""
    return PROMPTS["allowed"].format(key=key, what=", ".join(places))


def warning(store: Store, history: History, places: Sequence[str]) -> str:
    """Warns if an untrusted text may have suggested a place that the person has not named."""
    if not store.conversations.get(history.conversation.id).has_opened_untrusted:
        return ""
    words = fold("\n".join(history.said()))
    return "" if all(_is_named(what, words) for what in places) else phrases.AFTER_UNTRUSTED()


def offer(
    messenger: Messenger, history: History, persona: Persona, found: Sequence[tuple[str, str]]
) -> tuple[str, list[Button]]:
    """Returns a warning, if one is due, and the buttons."""
    wanted = list(dict.fromkeys(found))[:3]
    if not wanted:
        return "", []
    talk = history.conversation
    asked = PersonaText(persona.name, history.question(), messenger.clock.time())
    places: dict[str, list[str]] = {}
    for key, what in wanted:
        places.setdefault(key, []).append(what)
    # Sorting begins with a look, and should not be refused a second time for its moves.
    if "read" in places and PLAN in persona.boundaries.tools:
        places["write"] = list(dict.fromkeys([*places.get("write", ()), *places["read"]]))
    openings = [Opening(key) for key in places]
    # These stand first, since the next advisor would otherwise ask for the same papers again.
    if "read" in places and persona.shared_memory and len(messenger.home.persona_names()) > 1:
        openings[:0] = [Opening(key, is_for_all=True) for key in ("write", "read") if key in places]
    buttons = []
    for opening in openings:
        remedy = Remedy(talk.id, opening.key, places[opening.key], asked, opening.is_for_all)
        row = messenger.keep(talk.chat, REMEDY, remedy)
        buttons.append(REMEDY.button(label(opening, remedy.places), row))
    caution = warning(messenger.store, history, [what for _, what in wanted])
    if any(_would_be_kept_out(persona, *one) for one in wanted):
        caution = f"{_KEPT_OUT()} {caution}"
    return f" {caution}".rstrip(), buttons


def _is_named(what: str, folded_words: str) -> bool:
    name = re.escape(fold(what.rpartition("/")[2]))
    return bool(re.search(rf"(?<![\w.-]){name}(?![\w-]|\.\w)", folded_words))


def handler(menus: Menus) -> ButtonHandler:
    messenger = menus.messenger
    store = messenger.store

    def widen(press: Press[Remedy]) -> Awaitable[None]:
        remedy = press.value
        opening = Opening(remedy.key, remedy.is_for_all)
        return allow(menus, press.chat, remedy.asked.persona, opening, remedy.places)

    def go_on(press: Press[Remedy]) -> int | None:
        store.buttons.remove(press.id)
        remedy = press.value
        note = allowed_note(remedy.key, remedy.places)
        if tell(store, messenger.clock, press.chat, remedy.conversation, note):
            return store.turns.start(remedy.conversation)
        if remedy.asked.text:
            ask_again(messenger, press, remedy.asked)
        return None

    return ButtonHandler(REMEDY, go_on, None, widen)
