"""Makes a conversation private, back to its first message, with all that was noted from it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.conversation.opener import Opener
from bot.core.events import TurnStart
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.screens import Screen
from bot.core.stamps import Stamp
from bot.core.tools import Action, ToolContext
from bot.gate.rules import Effects
from bot.models.base import dump_message, load_message
from bot.support.languages import phrase, tr
from state import logs, payloads
from state.conversations import Conversation
from state.notes import Note
from state.pages import SECTIONS, Page
from state.stream import EXCERPT
from workspaces.boundaries import Level
from workspaces.text import FileError, fold

_NEXT = Note("private-next", bool)
# Code hears the usual phrases, so that they hold with any model. The model hears the rest.
_BETWEEN_US = re.compile(
    r"(?:^|[.,:;!?(\n] *|\b(?:just|only|strictly|this|that|it|is|is just|s|stays?|remains?) )"
    r"between (?:us|you and me|ourselves|the two of us)\b"
    r"|\boff the record\b|\bkeep (?:this|it|that) (?:private|to yourself|a secret|confidential)\b"
    r"|\b(?:don.?t|do not) tell (?:the others?|anyone|anybody)\b"
    r"|(?:^|[.,:;!?(\n] *|\b(?:jen|jenom|to|zustane|tylko|tak|zostanie|zostaje) )"
    r"(?:mezi nami|miedzy nami)\b"
    r"|\bnikomu to nerikej|\bnerikej to (?:nikomu|ostatnim)|\bnie mow (?:tego )?(?:nikomu|innym)"
)
_KEPT = phrase("🔒 This conversation stays with {persona}, from its first message on.")
_NEXT_KEPT = phrase("🔒 Your next conversation with an advisor stays with that advisor.")
_NOTE = "The person keeps this conversation from the other advisors. Rada sees to that."


@dataclass(eq=False, repr=False)
class Keeper:
    messenger: Messenger
    registry: Registry
    opener: Opener

    def __post_init__(self) -> None:
        self._store = self.messenger.store
        self._home = self.messenger.home

    def on_command(self, call: Call) -> int | None:
        talk = self._store.conversations.current(call.chat)
        gap = self._home.settings.memory.conversation_gap.total_seconds()
        is_live = talk is not None and self.messenger.clock.time() - talk.last_at <= gap
        if talk and is_live and self._home.has_persona(talk.persona):
            self._keep_and_say(talk)
        else:
            self._store.notes.set(_NEXT, True, call.chat)
            if call.batch[0].is_empty:
                self.messenger.say(call.chat, _NEXT_KEPT())
        return None if call.batch[0].is_empty else self.opener.for_messages(call.batch)

    def on_message(self, start: TurnStart) -> Iterator[str]:
        talk = start.conversation
        if talk.background or not start.text:
            return
        was_asked = self._store.notes.set(_NEXT, None, talk.chat)
        if talk.shared and (was_asked or _BETWEEN_US.search(fold(start.text))):
            self._keep_and_say(talk)
            yield _NOTE

    def keep_private(self, context: ToolContext) -> Action:
        """Keep this whole conversation from the other advisors, when the person wants that."""

        def run() -> str:
            if context.conversation.shared and not context.conversation.background:
                self._keep_and_say(context.conversation)
            return _NOTE

        summary = tr("keep this conversation private")
        return Action(Effects(Level.READ), summary, run, is_internal=True)

    async def on_step(self, chat: str, conversation: str) -> Screen:
        self._store.conversations.write_logs()
        persona = self._store.logs.persona_of(conversation)
        if not self._home.has_persona(persona):
            return Screen(tr("That has changed since."))
        self.keep(conversation, persona)
        return Screen(_KEPT(persona=self._home.title(persona)))

    def keep(self, conversation: str, persona: str) -> None:
        """It is safe to repeat."""
        store = self._store
        with store.db.transaction():
            store.conversations.make_private(conversation)
            self._move_entries(conversation, persona)
            self._move_profile_rows(conversation, persona)
            self._stamp_records(conversation)
            stamp = payloads.dump(Stamp({f"own:{persona}": []}))
            for source in store.conversations.sources(conversation):
                store.outbox.restamp(source.message or "-", stamp)
            self._take_from_others(conversation, persona)
            store.markdown.new_edition()
            store.commits.later(f"Keep {conversation} private")

    def _keep_and_say(self, talk: Conversation) -> None:
        self.keep(talk.id, talk.persona)
        self.messenger.say(talk.chat, _KEPT(persona=self._home.title(talk.persona)), quiet=True)

    def _move_entries(self, conversation: str, persona: str) -> None:
        """Its own entry goes to Story, and so do the lines that code has written of it."""
        store = self._store
        for entry in list(store.stream.entries(since=conversation[:7])):
            name = entry.conversation
            if name == conversation or (name and entry.text.endswith(f"([[{conversation}]])")):
                if not entry.text.startswith(EXCERPT):
                    self._tell(persona, entry.text, name)
                store.conversations.make_private(name)
                store.stream.remove(name)

    def _tell(self, persona: str, text: str, conversation: str) -> None:
        pages = self._store.pages
        message = f"Add {conversation} to the story"
        pages.change(pages.of(persona), lambda page: page.tell(text, conversation, True), message)

    def _move_profile_rows(self, conversation: str, persona: str) -> None:
        pages = self._store.pages
        profile = pages.read(pages.profile)
        rows = [row for row in profile.rows(SECTIONS) if conversation in row.own_sources[:1]]

        def add(page: Page) -> None:
            for row in rows:
                if row not in page.rows(SECTIONS):
                    page.add(row)

        def remove(page: Page) -> None:
            for row in set(rows).intersection(page.rows(SECTIONS)):
                page.remove(row)

        if rows:
            pages.change(pages.of(persona), add, f"Keep the facts of {conversation} private")
            pages.change(pages.profile, remove, f"Keep the facts of {conversation} private")

    def _stamp_records(self, conversation: str) -> None:
        for book in self.registry.books.values():
            # Whatever lies in a persona's own folder or page, no other reads.
            is_shared = (
                book.collection.pattern.startswith("state/") and not book.collection.is_memory
            )
            for record in book.all() if is_shared else ():
                origin = record.origin
                if origin.conversation == conversation and origin.persona and not origin.is_private:
                    with suppress(FileError):
                        book.put(replace(record, origin=replace(origin, is_private=True)))

    def _take_from_others(self, conversation: str, persona: str) -> None:
        """Another advisor's open conversation may have recalled some of it."""
        conversations = self._store.conversations
        recalled = logs.recalled_from([conversation])
        for talk in conversations.unclosed():
            for step in conversations.steps(talk.id) if talk.persona != persona else ():
                message = load_message(step.payload)
                text = recalled.sub("[private]", message.text)
                if text != message.text:
                    conversations.rewrite_step(step.id, dump_message(replace(message, text=text)))
