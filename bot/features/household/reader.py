"""What advisors are told of the household, and the tool with which they read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from bot.api.context import Context
from bot.core.common import SOURCE, tag_of
from bot.core.events import Briefing, TurnStart
from bot.core.names import named_by
from bot.core.records.rows import Row
from bot.core.tools import Action, Failed, ToolContext, ToolError, paged
from bot.documents import packed_table
from bot.documents.base import LargeTable
from bot.features.household.requests import Requests
from bot.features.household.rules import may_read, require_reader
from bot.features.household.things import ACCOUNT, DOCUMENT, Things, kind_of
from bot.features.household.together import TEXTS, Together
from bot.gate.rules import Effects
from bot.home.home import COUNCIL
from bot.support.languages import tr
from state.stems import main_stems
from workspaces.boundaries import Level
from workspaces.persona import Persona
from workspaces.text import read_text

_OWN_TOLD = 3


@dataclass(eq=False, repr=False)
class Reader:
    rada: Context
    things: Things
    requests: Requests
    together: Together

    def read_household(
        self, context: ToolContext, document: str = "", send: bool = False, page: int = 1
    ) -> Action:
        """List the facts, documents, accounts, requests and questions that the household shares.
        document: read that one, or with send, send it to the person.
        """
        require_reader(context)
        row = self._one(DOCUMENT, document) if document.strip() else None
        source = SOURCE if self._has_others_words() else ""
        if row:
            source = f"a document that {self.things.author(row)} shares, {tag_of(row)}"
        send = send and row is not None and context.conversation.persona != COUNCIL

        def run() -> str:
            size = context.budget.result_characters()
            if row is None:
                return paged("\n".join(self._lines()) or "Nothing is shared yet.", page, size)
            if send:
                return self.things.send_document(context.chat, row)
            self.rada.common.seen(tag_of(row))
            return paged(read_text(self.things.text_of(row)) or "It has no text.", page, size)

        summary = tr("read what the household shares")
        source = "" if send else source
        return Action(
            Effects(Level.READ), summary, run, is_internal=True, source=source, speaks=send
        )

    def table(self, context: ToolContext, name: str) -> LargeTable:
        require_reader(context)
        row = self._one(ACCOUNT, name)
        path = self.things.table_of(row)
        if not path.exists():
            raise ToolError("Its owner's books do not give that account just now. Try once more.")
        tag = self.rada.common.seen(tag_of(row))
        return LargeTable(tag, partial(packed_table.load, tag, path))

    def notes_for(self, start: TurnStart) -> list[str]:
        """Another person's words come only with a call, since they make a conversation wary."""
        notes = self._notes(start.persona)
        if notes and may_read(start.persona):
            words = main_stems(start.text)
            facts = (one for one in self.things.own() if kind_of(one) == "fact")
            near = [one.text for one in facts if words & main_stems(one.text)][-_OWN_TOLD:]
            notes += [TEXTS["own"].format(text=text) for text in near]
        return [note for note in notes if not start.is_known(note)]

    def briefing(self, event: Briefing) -> list[str]:
        return self._notes(event.persona) if event.is_on_council else []

    def _notes(self, persona: Persona) -> list[str]:
        common = self.rada.common
        if not (persona.shared_memory and common.others):
            return []
        notes = [TEXTS["people"].format(names=", ".join(map(common.name_of, common.others)))]
        if self.requests.has_accepted():
            notes.append(TEXTS["accepted"])
        if self.requests.awaits_an_answer():
            notes.append(TEXTS["asked"])
        if not may_read(persona):
            return notes + [TEXTS["kept"]] * bool(self.things.visible())
        kinds = [kind_of(one) for one in self.things.visible()]
        if kinds:
            counts = (f"{kind}s: {kinds.count(kind)}" for kind in dict.fromkeys(kinds))
            notes.append(TEXTS["shared"].format(counts=", ".join(counts)))
        return notes + [TEXTS["waiting"]] * bool(self.together.awaiting_me())

    def _has_others_words(self) -> bool:
        views = (self.things, self.requests, self.together)
        rows = [one for view in views for one in view.visible()]
        # A document's title is a stranger's, and a summary is made of the others' views.
        is_own = all(self.rada.common.is_mine(one) and kind_of(one) == "fact" for one in rows)
        return not is_own or bool(self.together.visible())

    def _lines(self) -> Iterator[str]:
        told = self.rada.common.told
        yield from self.together.for_model()
        yield from self.requests.for_model()
        for row in reversed(self.things.visible()):
            kind = kind_of(row)
            how = f', as query_table("household:{row.id}")' if kind == ACCOUNT else ""
            yield f"{kind.capitalize()}{how}: {told(row, row.text)}"

    def _one(self, kind: str, words: str) -> Row:
        rows = [one for one in self.things.visible() if kind_of(one) == kind]
        found = [one for one in rows if words.strip() in (one.id, tag_of(one))]
        found = found or named_by(words, rows, lambda one: one.text)
        if len(found) == 1 or (len(rows) == 1 and not words):
            return (found or rows)[0]
        told = self.rada.common.told
        lines = "\n".join(f"{one.id}: {told(one, one.text)}" for one in found or rows[-30:])
        raise Failed(
            f"Name one shared {kind}, or give its ID:\n{lines or 'There is none.'}", SOURCE
        )
