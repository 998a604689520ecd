"""Makes a conversation private, back to its first message, with all that was noted from it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.conversation.opener import Opener
from bot.core.buttons import Press
from bot.core.events import CallMade, SeveralAsked, TurnStart
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.screens import Screen
from bot.core.stamps import Stamp
from bot.core.tools import NOTIFY, PASS, Action, ToolContext
from bot.core.wishes import KEPT_PRIVATE
from bot.features.privacy.sharing import HIDE, NO_SECRET, Hidden, Locked, Sharing
from bot.features.privacy.subjects import RETURNED, SWEPT, Subjects
from bot.gate.rules import Effects
from bot.home.home import COUNCIL
from bot.memory.audience import least_public
from bot.models.base import dump_message, load_message
from bot.support.languages import phrase, tr
from state import logs, payloads
from state.conversations import Conversation
from state.notes import Note
from state.pages import SECTIONS, Page, Row, as_present, as_unreleased
from state.stems import main_stems
from state.stream import EXCERPT
from workspaces.boundaries import Level
from workspaces.text import FileError, fold

_NEXT = Note("private-next", bool)
# Code hears the usual phrases, so that they hold with any model. The model hears the rest.
_START = r"(?:^|[.,;!?(\n] *)(?:(?:but|and|please|ale|a|prosim|prosze),? )*"
_BETWEEN_US = re.compile(
    rf"(?:{_START}|\b(?:just|only|strictly|stays?|remains?|keep (?:this|it|that)|this is) )"
    r"between (?:us|you and me|ourselves|the two of us)\b"
    rf"|{_START}(?:this is )?off the record\b"
    rf"|{_START}keep (?:this|it|that) (?:private|to yourself|a secret|confidential)\b"
    rf"|{_START}(?:don.?t|do not) tell (?:the others?|anyone|anybody)\b"
    rf"|(?:{_START}|\b(?:jen|jenom|zustane|tylko|tak|zostanie|zostaje) )(?:mezi|miedzy) nami\b"
    rf"|{_START}(?:nikomu to nerikej|nerikej to (?:nikomu|ostatnim))"
    rf"|{_START}nie mow (?:tego )?(?:nikomu|innym)"
)
_KEPT = phrase("🔒 This conversation stays with {persona}, from its first message on.")
_NEXT_KEPT = phrase("🔒 Your next conversation stays with whoever answers it.")
_NOTE = (
    "The person keeps this conversation from the other advisors. Rada sees to that. A pass would "
    "wait for their tap and leave them with no answer, so answer yourself, whatever its field. "
    "Still give `answer` its entry, which is for you alone."
)
_IF_ONLY_LAST = (
    "What you noted earlier in it is hidden too. If all of the secret is in this message, call "
    "`keep_private` with only_last, which gives the rest back."
)
_POINTS_BACK = re.compile(
    r"\b(?:keep|mention|tell|share|about|of) (?:that|those|them)\b|\b(?:above|earlier)\b"
    r"|\bwhat i(?:.?ve| have)? (?:just )?(?:said|told|wrote|written|asked|sent)\b"
    r"|\bco (?:jsem|przed chwila|wlasnie|napisal|powiedzial|mowil)|\b(?:predtim|wczesniej)\b"
)
_A_SECRET = 6
"""A message with fewer words than these, besides the wish, only points back at its secret."""


@dataclass(eq=False, repr=False)
class Keeper:
    messenger: Messenger
    registry: Registry
    opener: Opener
    subjects: Subjects
    sharing: Sharing

    def __post_init__(self) -> None:
        self._store = self.messenger.store
        self._home = self.messenger.home

    def on_command(self, call: Call) -> int | None:
        conversations = self._store.conversations
        self.opener.personas.set_unsought(call.chat, "")
        # A council is closed as soon as it has advised.
        councils = [one for one in conversations.latest(call.chat) if one.persona == COUNCIL]
        talk = conversations.current(call.chat) or next(iter(councils), None)
        gap = self._home.settings.memory.conversation_gap.total_seconds()
        if (
            talk
            and self.messenger.clock.time() - talk.last_at <= gap
            and self._is_known(talk.persona)
        ):
            self._keep_and_say(talk)
            if talk.persona == COUNCIL and not call.batch[0].is_empty:
                self._store.notes.set(_NEXT, True, call.chat)
        else:
            self._store.notes.set(_NEXT, True, call.chat)
            if call.batch[0].is_empty:
                self.messenger.say(call.chat, _NEXT_KEPT())
        return None if call.batch[0].is_empty else self.opener.for_messages(call.batch)

    def on_message(self, start: TurnStart) -> Iterator[str]:
        talk = start.conversation
        if talk.background or not start.text:
            return
        if self._hear(talk, start.text):
            yield _NOTE
            if self.sharing.notice_of(talk, self._count_messages(talk)):
                yield _IF_ONLY_LAST

    def on_press(self, press: Press[Locked]) -> None:
        locked = press.value
        if press.verb != HIDE:
            self.sharing.on_press(press)
        elif locked.spared:
            self.keep(locked.conversation, locked.persona)

    def on_council(self, asked: SeveralAsked) -> None:
        self._hear(asked.conversation, asked.text)

    def on_call(self, made: CallMade) -> None:
        """An advisor that notes a secret of its own would otherwise tell it to the others."""
        tool = self.registry.tools().get(made.tool)
        if not (made.tool in (NOTIFY, PASS) or (tool and tool.is_bookkeeping)):
            return
        talk = self._store.conversations.get(made.conversation)
        text = " ".join(map(str, made.arguments.values()))
        is_from_a_secret = talk.background and talk.shared and self.subjects.is_on_board(talk, text)
        if is_from_a_secret or talk.persona in self._confidants(talk, text):
            with self._store.db.transaction():
                self.opener.personas.set_unsought(talk.chat, "")
                if talk.background:
                    self.keep(talk.id, talk.persona)
                else:
                    self._keep_and_say(talk, may_be_misheard=True)
                self._store.notes.set(RETURNED, True, talk.id)

    def keep_private(self, context: ToolContext, only_last: bool = False) -> Action:
        """Hide this whole talk from colleagues, if asked. only_last message tells the secret."""

        def run() -> str:
            talk = context.conversation
            self.opener.personas.set_unsought(context.chat, "")
            self._wish(talk)
            earlier = self._count_messages(talk) - 1
            is_new = talk.shared and not talk.background
            if is_new:
                self._keep_and_say(talk, True, 0 if context.has_acted else earlier)
            notice = self.sharing.notice_of(talk, earlier)
            if only_last and (is_new or notice):
                self._store.notes.set(SWEPT, len(context.said) - 1 or None, talk.id)
            if only_last and notice and (secret := _secret_in("".join(context.said[-1:]))):
                self.sharing.spare(notice, secret)
            return _NOTE

        summary = tr("keep this conversation private")
        return Action(Effects(Level.READ), summary, run, is_internal=True)

    async def on_step(self, chat: str, conversation: str) -> Screen:
        self._store.conversations.write_logs()
        persona = self._store.logs.persona_of(conversation)
        if not self._is_known(persona):
            return Screen(tr("That has changed since."))
        self.keep(conversation, persona)
        return Screen(self._kept(persona))

    def keep(self, conversation: str, persona: str) -> list[Hidden]:
        """Returns what the others knew until now. It is safe to repeat."""
        store = self._store
        with store.db.transaction():
            store.conversations.make_private(conversation)
            store.notes.set(KEPT_PRIVATE, True, conversation)
            store.notes.set(RETURNED, None, conversation)
            store.notes.set(SWEPT, None, conversation)
            self._move_entries(conversation, persona)
            rows = self._move_profile_rows(conversation, self._holder(conversation, persona))
            records = self._stamp_records(conversation)
            stamp = payloads.dump(Stamp({f"own:{persona}": []}))
            for source in store.conversations.sources(conversation):
                store.outbox.restamp(source.message or "-", stamp)
            self._take_from_others(conversation, persona)
            self.sharing.follow_hiding(conversation)
            store.markdown.new_edition()
            store.commits.later(f"Keep {conversation} private")
        profile = store.pages.read(store.pages.profile) if rows else Page("")
        facts = [Hidden.fact(row, profile) for row in rows if row.is_persons and row.topic]
        return facts + records

    def _hear(self, talk: Conversation, text: str) -> bool:
        was_asked = self._store.notes.set(_NEXT, None, talk.chat)
        is_wished = was_asked or _BETWEEN_US.search(fold(text))
        if not (is_wished or self._confidants(talk, text)):
            return False
        self.opener.personas.set_unsought(talk.chat, "")
        self._wish(talk)
        if talk.shared:
            self._keep_and_say(talk, not was_asked, 0 if was_asked else self._count_messages(talk))
        if not is_wished:
            self._store.notes.set(RETURNED, True, talk.id)
        return talk.shared

    def _confidants(self, talk: Conversation, text: str) -> list[str]:
        is_open = talk.shared and not self._store.notes.get(NO_SECRET, talk.id)
        return self.subjects.confidants(text) if is_open else []

    def _wish(self, talk: Conversation) -> None:
        """A persona that stands apart shares nothing but its reports."""
        self._store.notes.set(RETURNED, None, talk.id)
        if self.sharing.has_spared(talk.id):  # A second wish may be for what was given back.
            self._keep_and_say(talk)
        if not talk.shared and self._store.notes.set(KEPT_PRIVATE, True, talk.id):
            self._stamp_records(talk.id)

    def _keep_and_say(
        self, talk: Conversation, may_be_misheard: bool = False, earlier: int = 0
    ) -> None:
        hidden = self.keep(talk.id, talk.persona)
        listed = [] if talk.persona == COUNCIL else hidden
        locked = Locked(talk.id, talk.persona, listed, may_be_misheard, earlier=earlier)
        self.sharing.tell_locked(talk, self._kept(talk.persona), locked)

    def _count_messages(self, talk: Conversation) -> int:
        return len(self._store.conversations.sources(talk.id))

    def _kept(self, persona: str) -> str:
        is_council = persona == COUNCIL
        return _KEPT(persona=tr("🏛 Council") if is_council else self._home.title(persona))

    def _is_known(self, persona: str) -> bool:
        return persona == COUNCIL or self._home.has_persona(persona)

    def _holder(self, conversation: str, persona: str) -> str:
        """A council has no page. Each of its members has heard the facts, so one keeps them."""
        if persona != COUNCIL:
            return persona
        self._store.conversations.write_log(conversation)
        entries = logs.entries(self._store.logs.text(conversation))
        speakers = (speaker.partition(" ") for speaker, _ in entries)
        members = [name for kind, _, name in speakers if kind == logs.OPINION]
        return least_public(self._home, members) or persona

    def _move_entries(self, conversation: str, persona: str) -> None:
        """Its own entry goes to Story, and so do the lines that code has written of it."""
        store = self._store
        for entry in list(store.stream.entries(since=conversation[:7])):
            name = entry.conversation
            if name == conversation or (name and entry.text.endswith(f"([[{conversation}]])")):
                if persona != COUNCIL and not entry.text.startswith(EXCERPT):
                    self._tell(persona, entry.text, name)
                store.conversations.make_private(name)
                store.stream.remove(name)

    def _tell(self, persona: str, text: str, conversation: str) -> None:
        pages = self._store.pages
        message = f"Add {conversation} to the story"
        pages.change(pages.of(persona), lambda page: page.tell(text, conversation, True), message)

    def _move_profile_rows(self, conversation: str, persona: str) -> list[Row]:
        """Returns those of them that still hold."""
        pages = self._store.pages
        profile = pages.read(pages.profile)
        rows = [row for row in profile.rows(SECTIONS) if conversation in row.own_sources[:1]]

        kept = [Row(row.section, as_unreleased(row.text)) for row in rows]

        def add(page: Page) -> None:
            for row in kept:
                if row not in page.rows(SECTIONS):
                    page.add(row)

        def remove(page: Page) -> None:
            for row in set(rows).intersection(page.rows(SECTIONS)):
                page.remove(row)
            # The others go on with the value that they had.
            for old in page.rows(("story",)):
                if old.changed_in == conversation and not page.rows(topic=old.topic):
                    page.remove(old)
                    same = (row.section for row in rows if row.is_about(old.topic))
                    section = next((one for one in same if one != "story"), None)
                    page.add(Row(section or "board", as_present(old.text)))

        if rows:
            pages.change(pages.of(persona), add, f"Keep the facts of {conversation} private")
            pages.change(pages.profile, remove, f"Keep the facts of {conversation} private")
        return [row for row in kept if row.section != "story"]

    def _stamp_records(self, conversation: str) -> list[Hidden]:
        """Returns the newly hidden ones. Many of one kind, such as payments, come last."""
        hidden: list[Hidden] = []
        for book in self.registry.stamped_books:
            # Whatever lies in a persona's own folder or page, no other reads.
            is_shared = (
                book.collection.pattern.startswith("state/") and not book.collection.is_memory
            )
            for record in book.noted_in(conversation) if is_shared else ():
                origin = record.origin
                if origin.persona and not origin.is_private:
                    with suppress(FileError):
                        book.put(replace(record, origin=replace(origin, is_private=True)))
                        hidden.append(Hidden.record(book.collection, record))
        counts = Counter(one.collection for one in hidden)
        return sorted(hidden, key=lambda one: counts[one.collection])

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


def _secret_in(message: str) -> str:
    """Returns it without its wish, or "" if the secret may stand in an earlier message."""
    text = fold(message)
    secret = _BETWEEN_US.sub(" ", text)
    is_own = len(main_stems(secret)) >= _A_SECRET and not _POINTS_BACK.search(text)
    return secret if is_own else ""
