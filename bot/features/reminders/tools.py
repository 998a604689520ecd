"""The tools that set and move reminders."""

import json
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.core import time_words, times
from bot.core.events import MarkedDone, SeemsDone
from bot.core.names import named_by
from bot.core.records.book import Change, change_of
from bot.core.records.record import Origin
from bot.core.records.rows import Row, as_text
from bot.core.times import MORNING
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.undo import Notebook, said_at
from bot.features.reminders.book import REMINDERS, Reminders, has_rung, scheduled
from bot.gate.rules import Effects
from bot.memory.audience import is_wider
from bot.support.languages import tr
from bot.support.markup import block, code, plain
from state.conversations import Source
from state.stems import main_stems
from workspaces import cron
from workspaces.boundaries import Level
from workspaces.text import fold

_NEVER = ("never", "cancel", "stop", "off", "none", "delete")
_STOP_ONE = re.compile(
    r"(?:^|[.!?,] *)(?:(?:and|also|please|pls|prosim|prosze) )*"
    r"(?:stop|cancel|delete|remove|turn off|no more|zrus|vypni|smaz|prestan|usun|wylacz|anuluj)"
    r" [^.!?,]{0,40}?(?:reminder|reminding|pripomin|przypom)"
)
_MOST_RUNG = 20


@dataclass(eq=False, repr=False)
class Setter:
    reminders: Reminders
    notebook: Notebook

    def remind(self, context: ToolContext, text: str, when: str) -> Action:
        """Set a reminder. when: a duration in s, m, h or d, a local YYYY-MM-DDTHH:MM, cron, RRULE,
        or words like "tomorrow at 8:00".
        """
        if context.conversation.background:
            # Reminders pass every limit, so only the person may cause one, and none can set itself.
            raise ToolError("Not set: this is the moment to speak. Use `notify`.")
        text = _checked(text)
        origin = Origin.of(context.persona, context.conversation)
        new = Row(id=context.new_id(), origin=origin, text=text)
        source = self.notebook.request(context, text)
        # A kill or a full disk may have come after the file was written. It may even have rung.
        written = self.reminders.book.find(new.id)
        is_repeated = written is not None and (written.text, written.origin) == (text, origin)
        if written and is_repeated:
            new = written
        else:
            new = scheduled(new, _resolved(context, source, when))
        described = self.reminders.describe(new)

        def run() -> str:
            twins = (one for one in self._visible(context).values() if one.id != new.id)
            if any((one.version, one.due) == (new.version, new.due) for one in twins):
                return f"It is already set for {described}."
            if is_repeated:
                self.reminders.set_chat(new, context.chat)
                changes = [change_of(REMINDERS, new.file, None, new)]
            else:
                changes = self.reminders.add(new, context.chat)
            said = tr("⏰ {when}: {text}", text=plain(text), when=self.reminders.in_words(new))
            self.notebook.announce(context, said, changes, source)
            return self._for_model(new)

        summary = tr("remind you {when}", when=self._for_card(context, new))
        return Action(Effects(Level.WRITE), summary, run, block(text), is_internal=True)

    def _is_told_to_stop_one(self, context: ToolContext) -> bool:
        """They may say "stop the evening reminder", in none of its words. The receipt names it."""
        if not _STOP_ONE.search(fold("".join(context.said[-1:]))):
            return False
        waiting = (one for one in self.reminders.book.seen_by(context.persona) if one.is_open)
        has_ended_one = any(
            one.startswith(("Cancelled", "Done")) for one in context.results("change_reminder")
        )
        return not (has_ended_one or any(_shares_a_word(one, context) for one in waiting))

    def change_reminder(
        self, context: ToolContext, which: str, when: str = "", text: str = ""
    ) -> Action:
        """Move or reword a reminder. when: also done, or never to end it. which: its words."""
        is_done = when.strip(" .").lower() == "done"
        is_ended = is_done or when.strip(" .").lower() in _NEVER
        if context.conversation.background and not is_ended:
            raise ToolError("Only the person may have a reminder changed.")
        old = self._find(context, which, prefers_rung=is_done)
        if context.conversation.background:
            return self._ask_if_done(context, old)
        source = self.notebook.request(context, which)
        named = json.dumps(old.text, ensure_ascii=False)
        # Untrusted text must not silence a reminder that the person has not just spoken of.
        is_named = _shares_a_word(old, context)
        is_named = is_named or (is_ended and self._is_told_to_stop_one(context))
        effects = Effects(Level.WRITE, is_lasting_memory=True, is_own_words=is_named)

        def cancel() -> str:
            changes = self.reminders.close(old, "dropped")
            for rung in self.reminders.ringings_of(old):
                changes += self.reminders.close(rung, "dropped")
            said = tr("Cancelled: {text}", text=plain(old.text))
            self.notebook.announce(context, said, changes, source)
            return f"Cancelled {named}."

        def finish() -> str:
            following = old.next_time(context.now, MORNING) if old.rule else None
            book = self.reminders.book
            changes = (
                book.put(old.due_next(following))
                if following
                else self.reminders.close(old, "done")
            )
            self.notebook.announce(context, f"✅ {plain(old.text)}", changes, source)
            self.notebook.registry.emit(MarkedDone.of(context.chat, old, is_tap=False))
            return f"Done: {named}." + (" It repeats as before." if following else "")

        if is_done:
            return Action(
                effects, tr("close this reminder"), finish, block(old.text), is_internal=True
            )
        if when.strip(" .").lower() in _NEVER:
            summary = tr("cancel this reminder")
            return Action(effects, summary, cancel, block(old.text), is_internal=True)
        worded = self._reworded(context, old, text) if text.strip() else old

        def reword() -> str:
            said = f"⏰ {plain(worded.text)}"
            told = "It has rung, and is still open."
            if not has_rung(worded):
                when = self.reminders.in_words(worded)
                said = tr("⏰ {when}: {text}", text=plain(worded.text), when=when)
                told = self._for_model(worded)
            self.notebook.announce(context, said, self._replace(old, worded), source)
            return f"Reworded. {told}"

        if not when.strip():
            if not text.strip():
                raise ToolError("Nothing was changed. Give `when` or `text`.")
            summary = tr("reword this reminder")
            return Action(effects, summary, reword, block(worded.text), is_internal=True)
        moment = self.reminders.moment(old)
        was = times.When(moment, old.rule) if moment else None
        new = scheduled(worded, _resolved(context, source, when, was))
        new = self._as_skip(worded, new) or new
        described = self.reminders.in_words(new)

        def move() -> str:
            said = tr("⏰ Moved. It rings {when}: {text}", when=described, text=plain(new.text))
            following = old.next_time(context.now, MORNING) if old.rule and not new.rule else None
            if following is None:
                self.notebook.announce(context, said, self._replace(old, new), source)
                return f"Moved {named}. {self._for_model(new)}"
            series = old.due_next(following)
            said += "\n" + tr(
                "Only this once. The next: {when}", when=self.reminders.in_words(series)
            )
            self.notebook.announce(context, said, self._split(context, new, series), source)
            return f"Once {named}. {self._for_model(new)} After that it repeats as before."

        summary = tr(
            "move this reminder, so that it rings {when}", when=self._for_card(context, new)
        )
        return Action(effects, summary, move, block(new.text), is_internal=True)

    def _replace(self, old: Row, new: Row) -> list[Change]:
        """A repeat's ring that is still open would go on showing the old words."""
        changes = self.reminders.book.put(new)
        for one in self.reminders.ringings_of(old) if new.text != old.text else ():
            changes += self.reminders.book.put(replace(one, text=new.text, origin=new.origin))
        return changes

    def _ask_if_done(self, context: ToolContext, reminder: Row) -> Action:
        """A mail may say that the matter is settled, but must not silence a reminder."""
        if reminder.rule:
            raise ToolError("It repeats, and only the person may have it changed.")

        def run() -> str:
            self.notebook.registry.emit(SeemsDone(context.chat, f"reminder:{reminder.id}"))
            return "Only the person may end it. Rada asks them once whether it is done."

        return Action(Effects(Level.READ), tr("close this reminder"), run, is_internal=True)

    def _reworded(self, context: ToolContext, old: Row, text: str) -> Row:
        """Neither the old words nor the new ones reach anybody who could not have seen them."""
        origin = Origin.of(context.persona, context.conversation)
        home = self.notebook.messenger.home
        if old.origin.is_private or (
            not origin.is_private and is_wider(home, old.origin.persona, origin.persona)
        ):
            origin = replace(old.origin, conversation=origin.conversation)
        return replace(old, text=_checked(text), origin=origin)

    def _as_skip(self, old: Row, new: Row) -> Row | None:
        """A repeat that is moved to a time of its own goes on from there, which may end a pause."""
        was, moment = self.reminders.moment(old), self.reminders.moment(new)
        if not old.rule or new.rule or was is None or moment is None:
            return None
        first, last = sorted((was, moment))
        is_own = _fires_at(old.rule, moment, first) and _fires_at(old.rule, last, first)
        return old.due_next(moment) if is_own else None

    def _split(self, context: ToolContext, single: Row, series: Row) -> list[Change]:
        chat = self.reminders.chat_of(series)
        changes = self.reminders.add(replace(single, id=context.new_id()), chat)
        return changes + self.reminders.book.put(series)

    def _visible(self, context: ToolContext) -> dict[str, Row]:
        """Numbers them as /reminders does."""
        seen = self.reminders.book.seen_by(context.persona)
        numbered = enumerate(self.reminders.waiting(), start=1)
        return {str(number): one for number, one in numbered if one in seen}

    def _find(self, context: ToolContext, which: str, prefers_rung: bool) -> Row:
        """One that has rung and is still open counts too, where no waiting one fits."""
        waiting = self._visible(context)
        unanswered = self.reminders.unanswered(self.reminders.book.seen_by(context.persona))
        visible = waiting | {_as_told(one): one for one in unanswered[-_MOST_RUNG:]}
        number = which.strip(" #.")
        if number in visible:
            return visible[number]
        found = named_by(which, waiting.values(), lambda one: one.text)
        rung = named_by(which, unanswered, lambda one: one.text)
        if not (found or rung):  # An advisor's prompt has these with their days.
            rung = named_by(which, unanswered, lambda one: f"{one.text} ({one.day})")
        found = (rung or found) if prefers_rung else (found or rung)
        if len(found) == 1 and not number.isdigit():
            return found[0]
        problem = "That fits several" if len(found) > 1 else "No waiting reminder fits that"
        lines = [f"Nothing was changed. {problem}. There are: {len(visible)}."]
        for number, one in visible.items():
            lines.append(f"{number}. {one.text[:100]} – {self.reminders.describe(one)}")
        raise ToolError("\n".join(lines))

    def _for_card(self, context: ToolContext, reminder: Row) -> str:
        moment = self.reminders.moment(reminder)
        assert moment, "it has just been given a time"
        if reminder.rule:
            return time_words.series(moment, reminder.rule, context.now.date())
        return time_words.fixed_moment(moment, context.now.date())

    def _for_model(self, reminder: Row) -> str:
        then = f", then by {code(reminder.rule)}" if reminder.rule else ""
        return f"Set for {self.reminders.describe(replace(reminder, rule=''))}{then}."


def _checked(text: str) -> str:
    text = as_text(text)
    if not 0 < len(text) <= 1000:
        raise ToolError("`text` must have from 1 to 1,000 characters.")
    return text


def _as_told(rung: Row) -> str:
    """One that has rung has no number in /reminders."""
    return f"rung-{rung.id}"


def _fires_at(rule: str, moment: datetime, start: datetime) -> bool:
    following = cron.following(rule, moment - timedelta(seconds=1), start)
    return following is not None and following.timestamp() == moment.timestamp()


def _resolved(
    context: ToolContext, source: Source, when: str, old: times.When | None = None
) -> times.When:
    when = times.counted_from(when, source.words, said_at(context, source), context.now)
    try:
        return times.resolve(when, context.now, old)
    except ValueError as error:
        raise ToolError(f"Not set: {error}.") from None


def _shares_a_word(reminder: Row, context: ToolContext) -> bool:
    return not main_stems(reminder.text).isdisjoint(main_stems("".join(context.said[-1:])))
