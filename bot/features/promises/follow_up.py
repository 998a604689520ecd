"""Asks about each promise once, on its day, and takes the answer. No model is called."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from bot.core import phrases
from bot.core.announcer import Announcer
from bot.core.buttons import ButtonKind, Press, message_of
from bot.core.feature import Call
from bot.core.messenger import RADA, Messenger
from bot.core.pages import Item, Panel, Query
from bot.core.received import Received, own_words
from bot.core.screens import Screen
from bot.core.topics import Topics
from bot.features.promises.book import Book, when
from bot.features.promises.rows import Promise
from bot.home.home import Home
from bot.support.languages import phrase, tr
from bot.support.markup import plain
from channels.base import Button, ChatId, Outgoing, Tap
from state.notes import Note
from state.stems import main_stems
from state.store import Store
from workspaces.text import fold

# It is edited at each tap, so it has to stay one message.
_MOST, _CHARACTERS = 15, 180
_ASKED = Note("promise-asked", str)
"""The time that it was due at, so that one that is moved is asked about again."""
_LABELS = {"done": phrases.DONE, "later": phrase("⏭ Later"), "drop": phrase("🗑 Drop")}
_NONE_OPEN = phrase("There are no open promises. Tell an advisor what you will do, and when.")


class Asked(Struct):
    ids: list[str]
    outcomes: dict[int, str] = {}


FOLLOW_UP = ButtonKind("follow-up", Asked)


@dataclass(frozen=True)
class Follower:
    home: Home
    store: Store
    book: Book
    messenger: Messenger
    topics: Topics
    announcer: Announcer

    def ask_due(self) -> None:
        """A day's promises wait for the last of them, and so come as one message."""
        main, now = self.topics.channels.main_chat(), self.book.clock.now()
        if main is None or not self.home.is_server:
            return
        quiet, groups = self.home.settings.quiet_hours, defaultdict[str, list[Promise]](list)
        for one in self.book.open():
            if (
                one.day
                and one.day <= now.date()
                and self.store.notes.get(_ASKED, one.id) != one.due
            ):
                groups[one.persona if one.is_private else ""].append(one)
        for group in groups.values():
            moments = [self.book.moment(one) or now for one in group]
            due = [one for one, at in zip(group, moments, strict=True) if at <= now]
            is_early = any(at > now and not (quiet and at in quiet) for at in moments)
            if due and not is_early and not self.messenger.would_disturb(main):
                with self.store.db.transaction():
                    self._ask(main, due[:_MOST])

    def show(self, call: Call) -> None:
        waiting = self.book.open()
        for first in range(0, len(waiting), _MOST):
            some = waiting[first:][:_MOST]
            lines = [
                f"{n}. {plain(p.text[:_CHARACTERS])} – {when(p)}" for n, p in enumerate(some, 1)
            ]
            self._offer(call.chat, Outgoing(RADA, "\n".join(lines)), some, None)
        if not waiting:
            self.messenger.say(call.chat, _NONE_OPEN())

    def on_press(self, press: Press[Asked]) -> None:
        verb, _, place = press.verb.partition("-")
        asked, number = press.value, int(place) if place.isdecimal() else -1
        if verb not in _LABELS or number not in range(len(asked.ids)) or number in asked.outcomes:
            return
        outcome = self._settle(press.chat, asked.ids[number], verb)
        asked = Asked(asked.ids, {**asked.outcomes, number: outcome})
        lines = (f"{n + 1}. {text}" for n, text in sorted(asked.outcomes.items()))
        shown = "\n".join(lines) if len(asked.ids) > 1 else outcome
        if len(asked.outcomes) == len(asked.ids):
            self.messenger.close(press, shown)
        elif press.message:
            self.messenger.update(press, asked)
            buttons = tuple(
                Button(label, f"{verb}:{press.id}") for verb, label in _labels(asked).items()
            )
            self.messenger.show_outcome(press.chat, press.id, press.message, shown, buttons)

    def panels(self, query: Query) -> list[Panel]:
        items = [
            Item(
                plain(one.text),
                note=when(one),
                choices=[(label(), ("promise", one.id, verb)) for verb, label in _LABELS.items()],
            )
            for one in self.book.open()[:30]
        ]
        return [Panel(tr("Promises"), items, _NONE_OPEN())]

    async def settle(self, chat: str, name: str, verb: str) -> Screen:
        """From the page. A message that asks about it shows the answer too."""
        with self.store.db.transaction():
            for row in self.store.buttons.all():
                if row.kind != FOLLOW_UP.name:
                    continue
                asked = self.messenger.kept(row.chat, FOLLOW_UP, row.id)
                if (
                    asked
                    and name in asked.ids
                    and (number := asked.ids.index(name)) not in asked.outcomes
                ):
                    tap = Tap("", ChatId(row.chat), "", "")
                    self.on_press(
                        Press(tap, f"{verb}-{number}", row.id, asked, message_of(row.payload))
                    )
                    return Screen(tr("✅ Saved."))
            return Screen(self._settle(chat, name, verb))

    def is_answer(self, batch: Sequence[Received], key: str) -> bool:
        """Only a button's own word. Any other goes to the advisor, who can close it too."""
        asked = self.messenger.kept(batch[0].message.chat, FOLLOW_UP, key)
        return bool(asked and len(asked.ids) == 1 and _verb(batch))

    def on_answer(self, batch: Sequence[Received], key: str) -> None:
        chat = batch[0].message.chat
        if asked := self.messenger.kept(chat, FOLLOW_UP, key):
            outcome = self._settle(chat, asked.ids[0], _verb(batch))
            self.messenger.withdraw(chat, key, outcome)
            self.messenger.say(chat, outcome, quiet=True)

    def _ask(self, main: ChatId, due: list[Promise]) -> None:
        if not (due := [one for one in due if self.store.notes.set(_ASKED, one.due, one.id)]):
            return  # Another process has asked.
        names = [one.persona for one in due if self.home.has_persona(one.persona)]
        names = list(dict.fromkeys(names)) or [self.home.default_persona()]
        quotes = [_recalled(one) for one in due]
        today = self.book.clock.now().date()
        quotes = [
            q if p.day == today else f"{q} ({when(p)})" for q, p in zip(quotes, due, strict=True)
        ]
        listed = "\n".join(f"{n}. {quote}" for n, quote in enumerate(quotes, 1))
        text = tr("You said:\n{words}\n\nHow did it go?", words=listed if due[1:] else quotes[0])
        chat = main if names[1:] else self.topics.chat_for(main, names[0])
        key = self._offer(chat, Outgoing(self.home.title(names[0]), text), due, names[0])
        for name in names:
            own = "; ".join(one.text for one in due if name in (one.persona, names[0]))
            self.announcer.offered(chat, name, f"(asking how a promise went) {own}", key)
        for one in due:
            if one.cron:  # An unanswered time does not hold up the next.
                self.book.put(one.id, replace(one, cron=""))
                self.book.repeat(one)

    def _offer(
        self, chat: str, message: Outgoing, about: list[Promise], persona: str | None
    ) -> str:
        asked = Asked([one.id for one in about])
        return self.messenger.offer(chat, message, FOLLOW_UP, asked, _labels(asked), persona)

    def _settle(self, chat: str, name: str, verb: str) -> str:
        promise = self.book.find(name)
        if promise is None or promise.status != "open":
            return tr("Already closed.")
        if verb == "later":
            return tr("⏭ I will ask again on {when}.", when=when(self.book.put_off(chat, promise)))
        self.book.close(chat, promise, "done" if verb == "done" else "dropped")
        return phrases.DONE() if verb == "done" else tr("🗑 Dropped.")


def _labels(asked: Asked) -> dict[str, str]:
    return {
        f"{verb}-{number}": f"{label()} {number + 1}" if asked.ids[1:] else label()
        for number in range(len(asked.ids))
        for verb, label in _LABELS.items()
        if number not in asked.outcomes
    }


def _verb(batch: Sequence[Received]) -> str:
    word = fold(own_words(batch)).strip(" .!")
    return next(
        (v for v, label in _LABELS.items() if word in (v, fold(label().partition(" ")[2]))), ""
    )


def _recalled(promise: Promise) -> str:
    """In their words, with its name if those say only "I'll send it to him"."""
    words, stems = f"“{plain(promise.words[:_CHARACTERS])}”", main_stems(promise.text)
    is_clear = 2 * len(stems - main_stems(promise.words)) < max(len(stems), 1)
    return words if is_clear else f"{words} – {plain(promise.text[:_CHARACTERS])}"
