"""A message that lists open things with their buttons, and follows what becomes of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press, message_of
from bot.core.menus import Menus
from bot.core.messenger import RADA, Messenger
from bot.core.open_things import OpenThing
from bot.core.records.view import TAKE_BACK
from bot.core.scheduler import THIS_MACHINE, Due
from bot.core.screens import Step
from bot.core.tools import Action, ToolContext, ToolError
from bot.features.agenda.things import NOTHING, TITLE, Agenda
from bot.gate.rules import Effects
from bot.memory.audience import Audience
from bot.support.languages import tr
from channels.base import Button, Outgoing
from state import payloads
from state.buttons import ButtonRow
from workspaces.boundaries import Level

MOST = 12
_FOLLOWED = 10
"""Older messages are brought up to date only by a tap, which then changes nothing."""


class Entry(Struct):
    key: str
    choices: list[tuple[str, Step]]
    outcome: str = ""
    edition: int = 0
    """Rises when its buttons are replaced, so that the old ones do nothing."""


class Shown(Struct):
    entries: list[Entry]


SHOWN = ButtonKind("open-shown", Shown, works_anywhere=True)


class Seen(Struct):
    keys: list[str]


MORE = ButtonKind("open-more", Seen)
"""Its row has the keys of the things that have been shown."""


@dataclass(eq=False, repr=False)
class Lister:
    agenda: Agenda
    messenger: Messenger
    menus: Menus

    def show(self, chat: str, shown: Sequence[str] = (), quiet: bool = False) -> None:
        skipped = set(shown)
        things = [one for one in self.agenda.all() if one.key not in skipped]
        if not things:
            self.messenger.say(chat, NOTHING())
            return
        buttons = []
        if things[MOST:]:
            seen = Seen([*shown, *(one.key for one in things[:MOST])])
            key = self.messenger.keep(chat, MORE, seen)
            buttons.append(MORE.button(tr("and {count} more", count=len(things) - MOST), key))
        self.send(chat, TITLE(), things[:MOST], buttons, quiet)

    def show_open(self, context: ToolContext) -> Action:
        """Show them all that is open or missed."""
        if context.conversation.background:
            raise ToolError("Only the person may ask for that.")
        audience = Audience(self.agenda.home, context.persona)
        searching = Audience(self.agenda.home, context.persona, is_searching=True)
        things = self.agenda.all()[:MOST]
        seen = [self.agenda.line(one) for one in things if audience.may_find(one.owner)]
        # Of a sensitive colleague's deadline it learns only the day, so as not to pass over it.
        guarded = [
            f"Number {number} is a colleague's deadline, {self.agenda.when(one)}. Point to it."
            for number, one in enumerate(things, start=1)
            if one.is_deadline and searching.may_find(one.owner)
            if not audience.may_find(one.owner)
        ]

        def run() -> str:
            self.show(context.chat, quiet=True)  # The answer rings.
            told = "The person has the list, with buttons. Do not repeat it. Your part of it:"
            return "\n".join([told, *(one.text for one in seen), *guarded])

        source = "what is open" if any(one.is_untrusted for one in seen) else ""
        summary = tr("show what is open")
        return Action(
            Effects(Level.READ), summary, run, is_internal=True, source=source, speaks=True
        )

    def send(
        self,
        chat: str,
        title: str,
        things: Sequence[OpenThing],
        buttons: Sequence[Button] = (),
        quiet: bool = False,
    ) -> None:
        about = [self.agenda.line(one) for one in things]
        lines = [f"{number}. {one.text}" for number, one in enumerate(about, start=1)]
        message = Outgoing(RADA, "\n".join([f"**{title}**", *lines]), tuple(buttons))
        shown = Shown([Entry(one.key, list(one.choices)) for one in things])
        key = self.messenger.keep(chat, SHOWN, shown, on=message)
        own = Outgoing(RADA, message.text, (*_buttons(shown, key), *buttons), quiet=quiet)
        self.messenger.send(chat, own, tag=key, about=about)

    async def on_press(self, press: Press[Shown]) -> None:
        """The step is its own feature's, which makes sure that it works once."""
        steps = {data: (entry, step) for data, _, entry, step in _choices(press.value)}
        if press.verb not in steps:  # A second tap came before the message had its new buttons.
            outcomes = _outcomes(press.value) or tr("That has changed since.")
            self.messenger.say(press.chat, outcomes, quiet=True)
            return
        entry, step = steps[press.verb]
        screen = await self.menus.screen(press.chat, step)
        with self.messenger.store.db.transaction():
            # An outcome belongs beside its line. Only the page shows it apart, with Undo.
            asks_more = screen.asks or any(step[0] != TAKE_BACK for _, step in screen.choices)
            if asks_more:
                self.menus.show(press.chat, screen)
            outcome = "" if asks_more else screen.text
            self._refresh(press.id, {entry.key: outcome})

    def plan(self) -> Iterator[Due]:
        """Notices what has been closed or moved by another button, in words or by hand."""
        rows = self.messenger.store.buttons.holding(SHOWN.name)[-_FOLLOWED:]
        things = self._by_key() if rows else {}
        for row in rows:
            entries = payloads.load(row.payload, Shown).entries
            if any(one.choices != _choices_of(things.get(one.key)) for one in entries):
                yield Due(
                    self.messenger.clock.now(),
                    partial(self._refresh, row.id, {}),
                    machine=THIS_MACHINE,
                )

    def _by_key(self) -> dict[str, OpenThing]:
        return {one.key: one for one in self.agenda.all()}

    def _refresh(self, key: str, outcomes: dict[str, str]) -> None:
        row = self.messenger.store.buttons.get(key)
        if row is None:
            return
        things = self._by_key()
        shown = payloads.load(row.payload, Shown)
        for entry in shown.entries:
            thing = things.get(entry.key)
            if entry.choices != _choices_of(thing):
                entry.choices = _choices_of(thing)
                entry.edition += 1
                entry.outcome = self.agenda.when(thing) if thing else tr("Closed.")
            entry.outcome = outcomes.get(entry.key) or entry.outcome
        if shown != payloads.load(row.payload, Shown):
            self._show_again(row, shown)

    def _show_again(self, row: ButtonRow, shown: Shown) -> None:
        message = message_of(row.payload)
        assert message, "`send` has stored it"
        buttons = _buttons(shown, row.id)
        if buttons:
            self.messenger.update(row.id, shown, message)
        else:
            self.messenger.store.buttons.remove(row.id)
        outcomes = _outcomes(shown)
        self.messenger.show_outcome(row.chat, row.id, message, outcomes, buttons + message.buttons)


def _choices_of(thing: OpenThing | None) -> list[tuple[str, Step]]:
    return list(thing.choices) if thing else []


def _choices(shown: Shown) -> Iterator[tuple[str, str, Entry, Step]]:
    """Yields each button's data and label, with its entry and its step."""
    for number, entry in enumerate(shown.entries, start=1):
        for place, (label, step) in enumerate(entry.choices):
            numbered = f"{label} {number}" if shown.entries[1:] else label
            yield f"{number}.{place}.{entry.edition}", numbered, entry, step


def _buttons(shown: Shown, key: str) -> tuple[Button, ...]:
    return tuple(Button(label, f"{data}:{key}") for data, label, _, _ in _choices(shown))


def _outcomes(shown: Shown) -> str:
    numbered = enumerate(shown.entries, start=1)
    return "\n".join(f"{number}. {one.outcome}" for number, one in numbered if one.outcome)
