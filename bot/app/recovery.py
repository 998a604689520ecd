"""Brings a damaged or deleted database back into use, and tells the person what may be lost."""

import logging
from datetime import timedelta

from bot.app.parts import Parts
from bot.conversation import envelope
from bot.conversation.history import History
from bot.models.base import AssistantMessage, UserMessage
from bot.support.languages import phrase, tr
from bot.support.markup import code
from channels.base import ChatId
from state import logs, rescue
from state.db import Damaged, DatabaseError
from workspaces.text import FileError

log = logging.getLogger(__name__)

# An older log with no stream entry was most likely closed with nothing to say.
_UNCLOSED_FOR = timedelta(days=2)
_DAMAGED = phrase(
    "My database was damaged. I have set it aside in {folder}, and rescued what could be read."
)
_DELETED = phrase("My database was deleted or emptied, so I have begun a new one.")
_WHOLE = phrase("Your profile, pages, journal and conversation logs are whole.")
_LOSSES = (
    ("inbox turns", phrase("a message that I had not answered yet: send it again")),
    ("outbox", phrase("an answer that had not reached you")),
    ("approvals", phrase("approvals that were waiting: ask again")),
    ("grants", phrase("what you allowed with Always")),
    ("offers sent", phrase("the buttons under earlier messages")),
    ("ledger", phrase("what has been published or sent: check before you approve it again")),
    ("notes notices", phrase("topics (/topics), approvals of skills, and when schedules last ran")),
    ("usage audit", phrase("the record of spend and of tool calls")),
)


class Reopen(DatabaseError):
    """The database must be opened afresh, with no turn running."""


def open_database(p: Parts) -> None:
    db = p.store.db
    try:
        db.require_writable()
        if db.has_moved and not db.is_damaged:
            rescue.write_back(db)
        db.check()
        if not db.is_damaged:
            return
    except Damaged as error:
        log.warning("%s", str(error).partition(" Start ")[0])
    if db.path.exists() and not db.is_replaced:
        rescue.rescue(db, p.home.run / "damaged" / f"{p.clock.now():%Y-%m-%dT%H-%M-%S}")
    else:
        db.close()


def require_sound(p: Parts) -> None:
    if p.store.db.is_damaged or p.store.db.has_moved:
        raise Reopen(f"{p.store.db.path}: is damaged or gone. Start Rada again, which mends it.")


def report_loss(p: Parts, chat: str) -> None:
    """Says it once. Conversations come back from the logs."""
    if (loss := rescue.unreported_loss(p.store.db)) is None:
        return
    with p.store.db.transaction():
        _resume_conversations(p, chat, "conversations" in loss.tables)
        lost = [f"- {text()}" for tables, text in _LOSSES if {*tables.split()} & {*loss.tables}]
        what = _DAMAGED(folder=code(loss.kept_in)) if loss.kept_in else _DELETED()
        listed = [tr("These may be lost:"), *lost] if lost else [tr("Nothing is lost.")]
        p.messenger.say(chat, f"{what} {_WHOLE()}\n\n" + "\n".join(listed))
        rescue.mark_reported(p.store.db)


def _resume_conversations(p: Parts, main: str, are_missing: bool) -> None:
    store, now = p.store, p.clock.now()
    names = [path.stem for path in store.logs.since(now - _UNCLOSED_FOR)] if are_missing else []
    for name in sorted(names, key=logs.id_order, reverse=True):
        try:
            if not store.conversations.find(name) and not store.stream.entry(name):
                _adopt(p, main, name)
        except FileError as error:
            log.warning("%s", error)
    for conversation in store.conversations.unclosed():
        if store.conversations.current(conversation.chat) == conversation:
            p.personas.choose(conversation.chat, conversation.persona)
        if not store.conversations.steps(conversation.id):
            _read_back(p, conversation.id, conversation.persona)


def _adopt(p: Parts, main: str, name: str) -> None:
    """The newest for each chat stays open, and the others get their stream entry."""
    store, persona = p.store, p.store.logs.persona_of(name)
    if p.home.has_persona(persona) and store.logs.persons_words(name):
        chat = p.topics.chat_for(ChatId(main), persona)
        is_newest = not store.conversations.current(chat)
        shared = p.home.persona(persona).is_heard
        if is_newest:
            p.personas.choose(chat, persona)
        store.conversations.adopt(
            name, chat, persona, shared, store.logs.path(name).stat().st_mtime
        )
        if not is_newest:
            store.conversations.end(store.conversations.get(name))


def _read_back(p: Parts, name: str, persona: str) -> None:
    """What was said. Calls and their results stay in the log."""
    history, last_at = History(p.store, p.clock, name), p.store.conversations.get(name).last_at
    for speaker, text in logs.entries(p.store.logs.text(name)):
        if speaker == logs.PERSON:
            history.add(UserMessage(envelope.as_text(text)), said=text)
        elif speaker == persona and history.said():
            history.add(AssistantMessage(text))
        elif speaker in ("forwarded", logs.ATTACHMENT) or "<untrusted" in text:
            p.store.conversations.mark_untrusted(name)
    p.store.conversations.touch(name, last_at)
