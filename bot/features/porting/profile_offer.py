"""What an imported USER.md says enters the profile only by a tap, and marked with its origin."""

import re
from dataclasses import dataclass

from msgspec import Struct

from bot.conversation.prompt import Prompts
from bot.core import phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.events import TurnStart
from bot.core.messenger import RADA, Messenger
from bot.core.personas import Personas
from bot.features.porting.plan import USER_NOTES
from bot.support.clock import Clock
from bot.support.languages import phrase
from bot.support.markup import block, code
from channels.base import Outgoing
from state.notes import Note
from state.pages import Page, Row, one_line
from state.store import Store
from workspaces.frontmatter import without_comments

WAITING = Note("profile-offer", str)
"""For a persona that was just imported: where its USER.md came from."""

_ITEM = re.compile(r"(?:[-*+] )?(?:\*\*([^*]+?):?\*\*:?)?(.*)")
_NO_FACT = re.compile(r"\W*|[_*]\(.*\)[_*]|\(Imported from .*|#.*")
_PROFILE_OFFER = phrase(
    "**Add this to your profile, which all advisors read?** It is from {origin}."
)


class Imported(Struct):
    persona: str
    origin: str
    rows: list[tuple[str | None, str]]


PROFILE = ButtonKind("profile", Imported)


@dataclass(frozen=True)
class ProfileOffer:
    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    prompts: Prompts

    def show(self, start: TurnStart) -> list[str]:
        """Once, at the first message to that persona. The model is told nothing."""
        store, persona, chat = self.store, start.persona, start.conversation.chat
        if start.conversation.background or not (origin := store.notes.get(WAITING, persona.name)):
            return []
        store.notes.set(WAITING, None, persona.name)
        text = without_comments(store.markdown.read(persona.folder / USER_NOTES))
        lines = re.sub(r"\[\[|\]\]", "", text).split("\n")
        items = filter(None, (_ITEM.fullmatch(one_line(line)) for line in lines))
        rows = [
            (item[1], item[2].strip()) for item in items if not _NO_FACT.fullmatch(item[2].strip())
        ]
        if rows and persona.shared_memory:
            imported = Imported(persona.name, origin, list(rows))
            self.messenger.say(chat, block(_listed(imported)))
            card = Outgoing(RADA, _PROFILE_OFFER(origin=code(origin)))
            labels = {"add": phrases.APPROVE(), "leave": phrases.DENY()}
            self.messenger.offer(chat, card, PROFILE, imported, labels)
        return []

    def on_press(self, press: Press[Imported]) -> None:
        if press.verb == "add":
            self._add(press.chat, press.value)
        self.messenger.close(
            press, phrases.CARD_DONE() if press.verb == "add" else phrases.CARD_DENIED()
        )

    def _add(self, chat: str, imported: Imported) -> None:
        """Their source is a log of the import. None replaces a row, and none overfills the page."""
        store, now = self.store, self.clock.now()
        record = store.conversations.open(chat, imported.persona, now, shared=False)
        store.conversations.log(
            record.id, now, "imported", f"{imported.origin}\n{_listed(imported)}"
        )
        store.conversations.end(record, is_talk=False)
        store.conversations.write_log(record.id)
        prompt = self.prompts.of(self.personas.get(imported.persona))
        source = f"Imported from {imported.origin} ({now:%F}, [[{record.id}]])"

        def edit(page: Page) -> None:
            for topic, text in imported.rows:
                mark = " (imported)" if topic and page.rows(topic=topic) else ""
                row = f"- {f'**{topic}{mark}**: ' if topic else ''}{text.rstrip('.')}. {source}"
                size = prompt.count(f"{page.section('board')}\n{row}")
                page.add(Row("board" if size <= prompt.page_limit() * 3 // 4 else "details", row))

        store.pages.change(store.pages.profile, edit, f"Add imported facts in {record.id}")
        store.markdown.new_edition()


def _listed(imported: Imported) -> str:
    return "\n".join(": ".join(filter(None, row)) for row in imported.rows)
