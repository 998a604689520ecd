"""/history lists past conversations by day, to read, to get as a file, or to go on with."""

import asyncio
import re
from dataclasses import dataclass
from datetime import date
from itertools import islice

from bot.api.context import Context
from bot.conversation.opener import Opener
from bot.core.feature import Feature
from bot.core.menus import Menus
from bot.core.messenger import RADA, Messenger
from bot.core.personas import Personas
from bot.core.screens import Screen, Step, back
from bot.core.time_words import full_date, with_year
from bot.home.home import COUNCIL, Home
from bot.memory.audience import is_kept_local
from bot.support.languages import phrase, tr
from bot.support.markup import first_lines, plain
from channels.base import Outgoing
from state import logs
from state.store import Store
from state.stream import EXCERPT
from workspaces.persona import Persona

_PAGE = 8
_SHOWN = 2500
_CARRIED = 6000


def feature(rada: Context) -> Feature:
    own = Screens(rada.home, rada.store, rada.menus, rada.messenger, rada.personas, rada.opener)
    return Feature(
        commands=[
            rada.menus.command("history", phrase("Show past conversations"), ("history",), 26)
        ],
        menus={"history": own.listed, "conversation": own.one},
    )


@dataclass(eq=False, repr=False)
class Screens:
    home: Home
    store: Store
    menus: Menus
    messenger: Messenger
    personas: Personas
    opener: Opener

    async def listed(self, chat: str, until: str = "") -> Screen:
        """`until` is a month, a day or an ID."""
        until = until if re.match(r"\d{4}-\d\d", until) else "9999"
        self.store.conversations.write_logs()
        found = await asyncio.to_thread(
            lambda: list(islice(self.store.logs.talks(f"{until}~"), _PAGE + 1))
        )
        lines = []
        choices: list[tuple[str, Step]] = []
        day = ""
        today = self.messenger.clock.now().date()
        for number, name in enumerate(found[:_PAGE], start=1):
            if day != name[:10]:
                day = name[:10]
                lines.append(f"\n**{full_date(date.fromisoformat(day), today)}**")
            head = logs.head_at(self.home.root, name)
            who = plain(self._who(head.persona))
            # Somebody may be looking over the person's shoulder.
            entry = tr("🔒 Private") if head.mark == logs.PRIVATE else self._entry(name)[:200]
            lines.append(f"**{number}** · {_time_of(name)} {who}: {plain(entry)}")
            choices.append((str(number), ("conversation", name)))
        older = [(tr("Older"), ("history", name)) for name in found[_PAGE:]]
        return Screen(
            "\n".join(lines).strip() or tr("There are no conversations yet."), [*choices, *older]
        )

    async def one(self, chat: str, name: str, verb: str = "") -> Screen:
        log = self.store.logs.text(name) if re.fullmatch(logs.ID_PATTERN, name) else ""
        if not log:
            return await self.listed(chat)
        head = logs.head_of(log)
        said = [
            (who, text)
            for who, text in logs.entries(log)
            if who in (logs.PERSON, head.persona, "chair", "imported")
        ]
        persona = self.personas.get(
            head.persona if self.home.has_persona(head.persona) else self.personas.chosen(chat)
        )
        may_go_on = self._may_go_on(chat, head, persona)
        if verb == "continue" and may_go_on:
            told = "\n".join(f"{who}: {text}" for who, text in said)[-_CARRIED:]
            is_untrusted = len(said) < len(logs.entries(log)) or bool(head.origin)
            with self.store.db.transaction():
                self.personas.choose(chat, persona.name)
                self.opener.carry_over(
                    chat,
                    persona,
                    f"The person goes on with [[{name}]], which ended:\n{told}",
                    is_untrusted,
                    is_private=head.mark == logs.PRIVATE,
                )
            return Screen(
                tr(
                    "{persona} has that conversation in view. Write to go on.",
                    persona=persona.title,
                )
            )
        if verb == "file":
            self.messenger.send(chat, Outgoing(RADA, name, file=str(self.store.logs.path(name))))
        title = plain(self._who(head.persona))
        lines = [
            f"**{tr('You') if who == logs.PERSON else title}:** {plain(text[:600])}"
            for who, text in said[:30]
        ]
        choices: list[tuple[str, Step]] = [
            (tr("📄 Send as a file"), ("conversation", name, "file"))
        ]
        if may_go_on:
            choices.append((tr("▶️ Continue"), ("conversation", name, "continue")))
        is_known = self.home.has_persona(head.persona) or head.persona == COUNCIL
        may_hide = is_known and head.mark != logs.PRIVATE
        if may_hide and "make-private" in self.menus.registry.menus:
            choices.append((tr("🔒 Make private"), ("make-private", name)))
        if "erase" in self.menus.registry.menus:
            choices.append((tr("🔥 Erase for good"), ("erase", name)))
        text = f"**{with_year(name)} {_time_of(name)}**\n\n{first_lines(lines, _SHOWN, 30)}"
        return Screen(text, [*choices, back("history", name)])

    def _may_go_on(self, chat: str, head: logs.Head, persona: Persona) -> bool:
        """What was kept from the others, or from a hosted model, must not reach them this way."""
        if self.personas.topics.persona_of(chat) not in ("", persona.name):
            return False
        if not head.mark:
            return True
        mark = logs.mark_for(persona.is_heard, is_kept_local(self.home, persona))
        is_kept = head.mark == logs.PRIVATE or mark in (logs.PRIVATE, head.mark)
        return persona.name == head.persona and is_kept

    def _entry(self, name: str) -> str:
        entry = self.store.stream.entry(name)
        return (
            entry.text.removeprefix(EXCERPT)
            if entry
            else " ".join(self.store.logs.persons_words(name))
        )

    def _who(self, persona: str) -> str:
        return tr("🏛 Council") if persona == COUNCIL else self.home.title(persona).lstrip("_")


def _time_of(name: str) -> str:
    return name[11:16].replace("-", ":")
