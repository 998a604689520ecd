"""The `promise` tool, and what advisors are told of promises."""

import secrets
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from msgspec import Struct

from bot.core import phrases, receipts, times
from bot.core.buttons import ButtonKind, Press
from bot.core.events import TurnStart
from bot.core.messenger import Messenger
from bot.core.names import named_by
from bot.core.tools import Action, ToolContext, ToolError, require_quote
from bot.features.promises import rows
from bot.features.promises.book import EVENING, Book, when
from bot.features.promises.rows import Promise, Status
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.support.languages import tr
from bot.support.markup import block, plain
from state.pages import comparable
from state.stems import main_stems
from workspaces.boundaries import Level
from workspaces.persona import Persona

_ENDS: dict[str, Status] = {"done": "done", "never": "dropped", "drop": "dropped"}
_LONGEST, _SHOWN = 400, 10
_SOON, _RECENT = timedelta(hours=2), timedelta(days=7)


class Made(Struct):
    """As rows. `old` also has those that the change has removed."""

    old: str
    new: str


MADE = ButtonKind("promise-made", Made)


@dataclass(frozen=True)
class Maker:
    home: Home
    book: Book
    messenger: Messenger

    def promise(self, context: ToolContext, text: str, quote: str, due: str) -> Action:
        """Note what the person says they will do; Rada asks them on its day. Skip it if a
        reminder covers it. quote: their exact words. due: an ISO day, or as remind's when. For an
        open one, done, never or a new time.
        """
        if not 0 < len(text.strip()) <= _LONGEST or len(quote) > _LONGEST:
            raise ToolError(f"Not stored: `text` and `quote` take 1 to {_LONGEST} characters.")
        require_quote(context, quote)
        text, known = rows.as_field(text), self._visible(context.persona)
        if status := _ENDS.get(due.strip(" .").lower()):
            return self._close(context, _the_one(text, known), status)
        talk, first = context.conversation, _due(context, due)
        new = Promise(
            secrets.token_hex(3),
            text,
            first.first.date(),
            None if first.is_whole_day else first.first.time().replace(second=0, microsecond=0),
            rows.as_field(quote),
            context.persona.name,
            talk.id,
            not context.persona.is_heard,
            first.cron,
        )
        if context.is_closing and any(_is_alike(one, new) for one in self.book.all()):
            raise ToolError("Not stored: that was dealt with in the conversation.")
        old = next((one for one in known if _same(one.text, text)), None)
        if old:
            new = replace(old, day=new.day, at=new.at, cron=new.cron or old.cron)

        def run() -> str:
            if new != old:
                self.book.put(new.id, new)
                said = tr("🤝 I will ask on {when}: {text}", when=when(new), text=plain(new.text))
                self._announce(context, said, [old] if old else [], new)
            done = "Moved" if old else "Noted"
            return f"{done}. Rada will ask on {new.day:%A} {new.due}; set no reminder for it."

        return Action(
            Effects(Level.WRITE), tr("note this promise"), run, block(text), is_internal=True
        )

    def undo(self, press: Press[Made]) -> None:
        (new,), old = rows.parse(press.value.new), rows.parse(press.value.old)
        if self.book.find(new.id) != new:
            self.messenger.close(press, tr("That has changed since. /promises shows it as it is."))
            return
        if not old:
            self.book.put(new.id, None)
        for one in old:
            self.book.put(one.id, one)
        self.messenger.close(press, phrases.UNDONE())

    def notes_for(self, start: TurnStart) -> list[str]:
        """The open ones that it may know of, and what has lately become of its own."""
        name, since = start.persona.name, (self.book.clock.now() - _RECENT).date()
        closed = [p for p in self.book.all() if p.persona == name and (p.closed or since) > since]
        waiting = [p for p in self._visible(start.persona) if p.source != start.conversation.id]
        ahead = [p for p in waiting if p.day and p.day > since]
        shown = [*closed[-_SHOWN // 2 :], *(ahead or waiting[::-1])[:_SHOWN]]
        lines = [f"The person's promise, {p.status}, for {p.due}: {p.text}" for p in shown]
        return [line for line in lines if not start.is_known(line)]

    def _close(self, context: ToolContext, promise: Promise, status: Status) -> Action:
        def run() -> str:
            old = [promise, *self.book.close(context.chat, promise, status)]
            said = tr("✅ Kept: {text}") if status == "done" else tr("Dropped: {text}")
            self._announce(
                context, said.format(text=plain(promise.text)), old, self.book.find(promise.id)
            )
            return f"Marked as {status}."

        # Closing a single one spares one question, and its receipt has Undo.
        effects = Effects(Level.WRITE, is_lasting_memory=bool(promise.cron))
        return Action(effects, tr("close this promise"), run, block(promise.text), is_internal=True)

    def _announce(
        self, context: ToolContext, text: str, old: list[Promise], new: Promise | None
    ) -> None:
        undo = (MADE, Made("\n".join(map(str, old)), str(new)))
        receipts.leave(self.messenger, context.conversation, context.persona, text, undo)

    def _visible(self, persona: Persona) -> list[Promise]:
        audience = Audience(self.home, persona)
        return [
            p for p in self.book.open() if p.persona == persona.name or audience.may_find(p.owner)
        ]


def _due(context: ToolContext, words: str) -> times.When:
    """At a closing, "tomorrow" counts from when it was said."""
    said_at = datetime.fromtimestamp(context.conversation.last_at, context.zone)
    now = said_at if context.is_closing else context.now
    try:
        due = times.resolve(words, now, usual=EVENING)
    except ValueError as error:
        raise ToolError(f"Not stored: {error}.") from None
    return times.When(now + _SOON) if due.is_whole_day and due.first < now + _SOON else due


def _the_one(text: str, known: list[Promise]) -> Promise:
    found = named_by(text, known, lambda one: one.text) or named_by(
        text, known, lambda one: one.quote
    )
    if len({comparable(one.text) for one in found}) != 1:
        listed = "".join(f"\n- {one.text}" for one in known[:30]) or " none."
        raise ToolError(f"Not stored: `text` must fit one open promise. There are:{listed}")
    return found[0]


def _same(one: str, other: str) -> bool:
    return comparable(one).strip(" .") == comparable(other).strip(" .")


def _is_alike(old: Promise, new: Promise) -> bool:
    short, long = sorted((comparable(old.quote), comparable(new.quote)), key=len)
    shares_words = not main_stems(old.text).isdisjoint(main_stems(new.text))
    return old.source == new.source and short in long and shares_words
