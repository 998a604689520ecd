"""Erases from the database, and has the channels delete the messages that they still can."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.core.common_events import SharedAsked, Withdrawn
from bot.core.erasing.cutter import Cutter
from bot.core.erasing.exchanges import is_persons
from bot.core.erasing.shared import is_made
from bot.core.erasing.words import plain_form
from bot.core.events import WordsErased
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.models.base import AssistantMessage, Message, ToolResult, dump_message, load_message
from bot.support.languages import tr
from channels.base import Outgoing
from state import erased_rows, logs
from state.conversations import Step
from state.logs import ERASED, Entry
from state.stems import is_phrase
from state.store import Store
from workspaces.text import FileError

_CALL_FRAME = re.compile(r"^[\w.-]+ (?=\{)| \[\.\.\.\]$")
"""This is a logged call's name, or the mark of a cut, in their plain form."""
_TELLING_START = 120
"""So many characters of a log's entry are enough to know it among the steps."""


class Scrubber:
    def __init__(
        self, messenger: Messenger, registry: Registry, cutter: Cutter, surviving: Sequence[str]
    ) -> None:
        """`surviving` are the words of the records that stay, which may be shown and may ring."""
        self._messenger = messenger
        self._store = messenger.store
        self._registry = registry
        self._cutter = cutter
        self._surviving = [words for words in surviving if is_phrase(words, 2)]
        self._recalled = logs.recalled_from(cutter.sources)

    def scrub(self, spared_menu: str) -> int:
        """Returns how many messages will be deleted. The message with that tag stays."""
        store = self._store
        with store.db.transaction():
            self._withdraw_cards()
            erased_rows.drop_attached(store.db)
            entries = {name: self._entries_of(name) for name in self._cutter.sources}
            keys = {key for name, own in entries.items() for key in self._erase_steps(name, own)}
            keys.update(self._cutter.erasure.places.tags)
            self._withdraw_shared()
            erased_rows.drop_messages(store.db, keys)
            erased_rows.blank_conversations(store.db, self._cutter.sources)
            for name in self._cutter.erasure.places.conversations:
                store.conversations.discard(name)
            texts = [entry.body for own in entries.values() for entry in own]
            self._registry.emit(WordsErased(self._edit, keys, texts))
            copies = self._drop_copied_buttons()
            self._blank_calls()
            erased_rows.rewrite_all(store.db, self._edit, self._cutter.may_change)
            self._drop_buttons(keys)
            # The queue holds each file's text from before.
            store.commits.clear()
            store.commits.later("Erase from memory")
            store.markdown.new_edition()
            return self._delete_messages(keys, copies, spared_menu)

    def _edit(self, text: str) -> str:
        if not self._cutter.may_change(text):
            return text
        if plain_form(text) in self._surviving:
            return text
        lines = self._recalled.sub(ERASED, self._cutter.without_copies(text)).split("\n")
        return "\n".join(
            self._cutter.finder.redact(one) if self._tells(one) else one for one in lines
        )

    def _tells(self, text: str) -> bool:
        if not self._cutter.finder.may_hold(text):
            return False
        plain = plain_form(text)
        shown = [words for words in self._surviving if words in plain]
        for words in shown:
            plain = plain.replace(words, " ")
        return self._cutter.finder.holds(plain if shown else text)

    def _blank_calls(self) -> None:
        """In a log, a call's name and arguments are one sentence. Here they stand apart."""
        sentences = self._cutter.erasure.words.sentences
        parts = [_CALL_FRAME.sub("", one) for one in sentences if "{" in one or "}" in one]

        def goes(arguments: str) -> bool:
            plain = plain_form(arguments)
            return any(part in plain for part in parts)

        if parts:
            erased_rows.blank_calls(self._store.db, goes)

    def _withdraw_shared(self) -> None:
        places = self._cutter.erasure.places
        things = (one for some in self._registry.emit(SharedAsked()) for one in some)
        if tags := [one.tag for one in things if one.tag in places.shared or is_made(one, places)]:
            self._registry.emit(Withdrawn(tags))

    def _drop_copied_buttons(self) -> set[str]:
        """A button's row keeps the text of its message. Returns the rows' IDs."""
        tags = self._cutter.erasure.places.tags
        rows = self._store.buttons.all() if tags else []
        dropped = {row.id for row in rows if any(tag in row.payload for tag in tags)}
        for name in dropped:
            self._store.buttons.remove(name)
        return dropped

    def _withdraw_cards(self) -> None:
        store = self._store
        for approval in store.approvals.pending():
            conversation = store.turns.get(approval.turn).conversation
            is_gone = conversation in self._cutter.erasure.places.conversations
            if is_gone or approval.id in self._cutter.erasure.cards:
                store.approvals.settle(approval)
                outcome = tr("Withdrawn, since you have erased what it was about.")
                self._messenger.show_outcome(approval.chat, approval.id, Outgoing("", ""), outcome)

    def _entries_of(self, conversation: str) -> list[Entry]:
        places = self._cutter.erasure.places
        with suppress(FileError):
            return [
                one
                for one in logs.numbered_entries(self._store.logs.text(conversation))
                if conversation in places.conversations or (conversation, one.id) in places.entries
                if one.body != ERASED
            ]
        return []

    def _erase_steps(self, conversation: str, entries: Sequence[Entry]) -> Iterator[str]:
        """Blanks the messages and their answers, and yields the messages' keys."""
        conversations = self._store.conversations
        is_whole = conversation in self._cutter.erasure.places.conversations
        is_answer = False
        is_after_message = False
        for step in conversations.steps(conversation):
            message = load_message(step.payload)
            is_message = bool(step.message or step.said)
            goes = is_answer
            if is_message:
                goes = is_whole or _is_among(step, message, entries)
                is_answer = goes or (is_answer and is_after_message)
            is_after_message = is_message
            if goes:
                conversations.erase_step(step.id, dump_message(_blank(message)))
                yield from filter(None, [step.message])
            elif isinstance(message, AssistantMessage) and message.reasoning:
                # It may be encrypted, so no search can tell what it holds.
                conversations.rewrite_step(step.id, dump_message(replace(message, reasoning="")))

    def _drop_buttons(self, keys: set[str]) -> None:
        kinds = (handler.kind for handler in self._registry.buttons.values())
        spared = {kind.name for kind in kinds if kind.survives_erasing}
        for row in self._store.buttons.all():
            texts = list(erased_rows.texts_in(row.payload))
            if row.kind not in spared and (
                keys.intersection(texts) or any(map(self._tells, texts))
            ):
                self._store.buttons.remove(row.id)

    def _delete_messages(self, keys: set[str], copies: set[str], spared_menu: str) -> int:
        count = 0
        for one in self._store.shown.all():
            if one.tag and one.tag == spared_menu:
                # It lists what goes, and the report is about to take its place.
                self._store.shown.edit(one.chat, one.message, ERASED)
            elif one.source in keys or one.tag in copies or self._tells(one.text):
                self._store.shown.remove(one)
                self._messenger.delete(one.chat, one.message)
                count += 1
        return count


def drop_unused_copies(store: Store, run: Path, older_than: float) -> None:
    """A voice note, a scanned page or a spoken answer has no text by which it could be found."""
    for copy in (*run.glob("incoming/*"), *run.glob("outgoing/*")):
        with suppress(FileNotFoundError):
            if copy.stat().st_mtime < older_than and not erased_rows.is_mentioned(
                store.db, copy.name
            ):
                if copy.is_dir():
                    shutil.rmtree(copy)
                else:
                    copy.unlink()


def _is_among(step: Step, message: Message, entries: Sequence[Entry]) -> bool:
    said = plain_form(step.said)
    text = plain_form(message.text)
    for entry in filter(is_persons, entries):
        body = plain_form(entry.body)
        if entry.speaker == logs.PERSON:
            # A correction and an answer to the interview are logged after their topic.
            is_it = bool(said) and (body == said or body.endswith(f": {said}"))
        elif entry.body.startswith("`"):
            is_it = f"it came with {plain_form(entry.body.split('`')[1])}" in text
        else:
            is_it = body[:_TELLING_START] in text
        if is_it:
            return True
    return False


def _blank(message: Message) -> Message:
    if isinstance(message, AssistantMessage):
        calls = tuple(replace(call, arguments="{}") for call in message.calls)
        return AssistantMessage(ERASED, calls, origin=message.origin, as_text=message.as_text)
    if isinstance(message, ToolResult):
        return ToolResult(message.call, ERASED)
    return replace(message, text=ERASED, pictures=())
