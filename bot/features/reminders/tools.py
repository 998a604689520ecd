"""Setting, moving, cancelling and listing reminders."""

import json
import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from msgspec import Struct

from bot.core import phrases, receipts, times
from bot.core.buttons import ButtonKind, Press
from bot.core.feature import Call
from bot.core.messenger import Messenger
from bot.core.names import named_by
from bot.core.pages import Item, Panel, Query
from bot.core.screens import Screen
from bot.core.sections import Line, Section
from bot.core.tools import Action, ToolContext, ToolError
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.memory.audience import Audience
from bot.support.clock import Clock
from bot.support.languages import tr
from bot.support.markup import block, code, plain
from state.pages import one_line
from state.reminders import Reminder, Reminders
from workspaces.boundaries import Level
from workspaces.cron import next_firing
from workspaces.persona import Persona

_NEVER = ("never", "cancel", "stop", "off", "none", "delete")
_TOLD = 8


class Changed(Struct):
    old: Reminder | None
    new: list[int]


CANCEL, CHANGED = ButtonKind("cancel", str), ButtonKind("reminder-changed", Changed)


@dataclass(frozen=True)
class Setter:
    home: Home
    reminders: Reminders
    clock: Clock
    messenger: Messenger

    def remind(self, context: ToolContext, text: str, when: str) -> Action:
        """Set a reminder. when: a duration in s, m, h or d, a local YYYY-MM-DDTHH:MM, a cron line,
        or words like "tomorrow at 8:00".
        """
        if context.conversation.background:
            # Reminders pass every limit, so only the person may cause one, and none can set itself.
            raise ToolError("Not set: this is the moment to speak. Use `notify`.")
        if not 0 < len(text.strip()) <= 1000:
            raise ToolError("`text` must have from 1 to 1,000 characters.")
        due = _resolved(when, context.now)
        same = (text, due.first.timestamp(), due.cron)

        def run() -> str:
            if any((r.text, r.due, r.cron) == same for r in self.reminders.until()):
                return f"It is already set for {self._describe(*same[1:])}."
            added = self.reminders.add(context.chat, context.persona.name, *same)
            said = tr("⏰ {when}: {text}", text=plain(text), when=self._describe(*same[1:]))
            undo = (CHANGED, Changed(None, [added]))
            receipts.leave(self.messenger, context.conversation, context.persona, said, undo)
            return self._for_model(due)

        summary = tr("remind you: {when}", when=code(when))
        return Action(Effects(Level.WRITE), summary, run, block(text), is_internal=True)

    def change_reminder(self, context: ToolContext, which: str, when: str) -> Action:
        """Move a reminder, or cancel it with when: never. which: its number, or words from it."""
        if context.conversation.background:
            raise ToolError("Only the person may have a reminder changed.")
        old, due = self._find(context, which), None
        was = times.When(datetime.fromtimestamp(old.due, context.zone), old.cron)
        if when.strip(" .").lower() not in _NEVER:
            due = _resolved(when, context.now, was)

        def run() -> str:
            self.reminders.remove(old.id)
            verb, new, text = "Cancelled", [], tr("Cancelled: {text}", text=plain(old.text))
            if due:
                verb, new = "Moved", [(due.first.timestamp(), due.cron)]
                text = tr(
                    "⏰ Moved to {when}: {text}", when=self._describe(*new[0]), text=plain(old.text)
                )
            if due and old.cron and not due.cron:
                verb, new = "Once", [*new, (next_firing(old.cron, was.first).timestamp(), old.cron)]
                text += "\n" + tr("Only this once. The next: {when}", when=self._describe(*new[1]))
            added = [self.reminders.add(old.chat, old.persona, old.text, *one) for one in new]
            undo = (CHANGED, Changed(old, added))
            receipts.leave(self.messenger, context.conversation, context.persona, text, undo)
            rest = " After that it repeats as before." if verb == "Once" else ""
            named = json.dumps(old.text, ensure_ascii=False)
            when = self._for_model(due) if due else ""
            return f"{verb} {named}. {when}{rest}".strip()

        # Untrusted text must not silence a reminder unseen.
        effects = Effects(Level.WRITE, is_lasting_memory=True)
        summary = (
            tr("move this reminder to {when}", when=self._describe(due.first.timestamp(), due.cron))
            if due
            else tr("cancel this reminder")
        )
        return Action(effects, summary, run, block(old.text), is_internal=True)

    def undo(self, press: Press[Changed]) -> None:
        old, waiting = press.value.old, {reminder.id for reminder in self.reminders.until()}
        if not waiting >= set(press.value.new):
            self.messenger.close(press, tr("That has changed since. /reminders shows it as it is."))
            return
        for number in press.value.new:
            self.reminders.remove(number)
        if old:
            self.reminders.add(old.chat, old.persona, old.text, old.due, old.cron)
        self.messenger.close(press, phrases.UNDONE())

    def show(self, call: Call) -> None:
        listed = list(enumerate(self.reminders.until(), start=1))
        lines = [f"{n}. {plain(r.text)} – {self._describe(r.due, r.cron)}" for n, r in listed]
        buttons = [CANCEL.button(tr("Cancel {number}", number=n), r.id) for n, r in listed]
        self.messenger.say(
            call.chat, "\n".join(lines) or tr("There are no reminders."), buttons=buttons
        )

    def cancel(self, press: Press[str]) -> None:
        self.messenger.say(press.chat, self._cancel(press.value))

    def panels(self, query: Query) -> list[Panel]:
        items = [
            Item(
                plain(one.text),
                note=self._describe(one.due, one.cron).replace("`", ""),
                choices=[(tr("Cancel"), ("cancel-reminder", str(one.id)))],
            )
            for one in self.reminders.until()[:30]
        ]
        return [Panel(tr("Reminders"), items, tr("There are no reminders."))]

    async def cancel_one(self, chat: str, number: str) -> Screen:
        return Screen(self._cancel(number))

    def today(self) -> Section:
        now = self.clock.now()
        end = datetime.combine(now.date() + timedelta(1), time(), now.tzinfo).timestamp() - 1
        lines = [
            Line(
                f"{datetime.fromtimestamp(one.due, now.tzinfo):%H:%M} {plain(one.text)}",
                f"said:{one.persona}",
                is_minor=one.cron.endswith("* * *"),
            )
            for one in self.reminders.until(end)
        ]
        return Section(tr("Reminders"), lines)

    def briefing(self, persona: Persona) -> list[str]:
        coming = [
            f"{one_line(one.text)[:200]} ({self._describe(one.due, one.cron)})"
            for one in self._visible(persona).values()
            if persona.shared_memory or one.persona == persona.name
        ]
        more = f", and {len(coming) - _TOLD} more" if len(coming) > _TOLD else ""
        return [f"Reminders that are set: {'; '.join(coming[:_TOLD])}{more}."] if coming else []

    def _cancel(self, number: str) -> str:
        """Gives the outcome in words."""
        is_gone = re.fullmatch("[0-9]{1,15}", number) and self.reminders.remove(int(number))
        return tr("Cancelled.") if is_gone else phrases.CARD_CLOSED()

    def _visible(self, persona: Persona) -> dict[str, Reminder]:
        """Numbered as in /reminders. One of a persona that others do not hear is its alone."""
        audience = Audience(self.home, persona)
        return {
            str(number): one
            for number, one in enumerate(self.reminders.until(), start=1)
            if one.persona == persona.name or audience.may_find(f"entry:{one.persona}")
        }

    def _find(self, context: ToolContext, which: str) -> Reminder:
        visible, number = self._visible(context.persona), which.strip(" #.")
        found = (
            [visible[number]]
            if number in visible
            else named_by(which, visible.values(), lambda one: one.text)
        )
        if len(found) == 1 and (number in visible or not number.isdigit()):
            return found[0]
        listed = (
            f"{n}. {r.text[:100]} – {self._describe(r.due, r.cron)}" for n, r in visible.items()
        )
        problem = "That fits several" if len(found) > 1 else "No waiting reminder fits that"
        raise ToolError(
            "\n".join([f"Nothing was changed. {problem}. There are: {len(visible)}.", *listed])
        )

    def _describe(self, due: float, cron: str) -> str:
        return times.describe(due, cron, self.home.settings.timezone)

    def _for_model(self, due: times.When) -> str:
        """`rebuilding` reads it back from the log."""
        then = f", then by {code(due.cron)}" if due.cron else ""
        return f"Set for {self._describe(due.first.timestamp(), '')}{then}."


def _resolved(when: str, now: datetime, old: times.When | None = None) -> times.When:
    try:
        return times.resolve(when, now, old)
    except ValueError as error:
        raise ToolError(f"Not set: {error}.") from None
