"""/numbers and the page's screens, on which an entry is added, corrected or removed."""

from dataclasses import dataclass, replace
from datetime import date

from bot.core import phrases
from bot.core.messenger import Messenger
from bot.core.records.record import Origin
from bot.core.records.task_view import typed_day
from bot.core.records.view import Mistake, saved
from bot.core.screens import Screen, Step, back
from bot.core.time_words import date_of
from bot.core.undo import NOTED, Notebook, Noted
from bot.features.tracks.book import Tracks, shown, title_of, with_note
from bot.features.tracks.mender import Mender
from bot.features.tracks.series import Entry
from bot.features.tracks.typed import with_typed
from bot.support.languages import phrase, tr

MENU = "numbers"
NO_NUMBERS = phrase("Tell an advisor a number, such as “I weighed 81 kg today”, and it shows here.")
_ON_A_SCREEN = 12
_MOST_SERIES = 60


def list_step(file: str, skipped: int = 0) -> Step:
    return MENU, "list", file, str(skipped)


def entry_step(verb: str, entry: Entry) -> Step:
    return MENU, verb, entry.file, entry.id, entry.version


@dataclass(eq=False, repr=False)
class Browser:
    tracks: Tracks
    mender: Mender
    notebook: Notebook
    messenger: Messenger

    async def menu(self, chat: str, verb: str = "", *rest: str) -> Screen:
        if not rest:  # The command, with a series' name or without.
            file = self.tracks.file_of(verb)
            return self._entries(file, 0) if file in self.tracks.files().values() else self._all()
        if verb == "list":
            return self._entries(rest[0], int(rest[1]))
        with self.messenger.store.db.transaction():
            if verb == "undo":
                return self._undo(chat, *rest)
            if verb == "add":
                return self._add(chat, *rest)
            file, name, version, *typed = rest
            entry = self.tracks.book.find(name, file)
            if entry is None or entry.version != version:
                text = tr("That has changed since.")
                return Screen(text, [back(*list_step(file))], has_failed=bool(typed))
            if verb == "remove":
                return self._mend(chat, entry, None)
            new = with_typed(entry, typed[0]) if typed else None
            if new and typed[1:]:
                try:
                    new = replace(new, day=str(typed_day(typed[1], 1)))
                except Mistake as mistake:
                    return Screen(str(mistake), has_failed=True, field=mistake.field)
            return self._mend(chat, entry, new) if new else self._one(entry, bool(typed))

    def _all(self) -> Screen:
        files = list(self.tracks.files().values())[:_MOST_SERIES]
        if not files:
            return Screen(NO_NUMBERS())
        return Screen(tr("Which numbers?"), [(title_of(file), list_step(file)) for file in files])

    def _entries(self, file: str, skipped: int) -> Screen:
        newest = self.tracks.entries(file)[::-1][skipped:]
        some = list(enumerate(newest[:_ON_A_SCREEN], start=1))
        lines = [f"{number}. {self._dated(one)}" for number, one in some]
        choices = [(str(number), entry_step("show", one)) for number, one in some]
        if newest[_ON_A_SCREEN:]:
            choices.append((tr("Older"), list_step(file, skipped + _ON_A_SCREEN)))
        hint = tr("Choose an entry to correct or remove it.") if some else NO_NUMBERS()
        return Screen(
            "\n".join([f"**{title_of(file)}**", *lines, "", hint]), [*choices, back(MENU)]
        )

    def _one(self, entry: Entry, was_unreadable: bool) -> Screen:
        asked = tr("Type the right number, like {example}.", example=shown(entry))
        if was_unreadable:
            asked = f"{tr('I could not read that, so nothing was changed.')} {asked}"
        choices = [(tr("Remove"), entry_step("remove", entry)), back(*list_step(entry.file))]
        text = f"**{title_of(entry.file)}** · {self._dated(entry)}\n\n{asked}"
        return Screen(text, choices, entry_step("set", entry), has_failed=was_unreadable)

    def _add(self, chat: str, file: str, typed: str, day: str) -> Screen:
        """The entry has the unit of the last one, and is no less private."""
        earlier = self.tracks.entries(file)
        if not earlier:
            return Screen(tr("That is no longer there."), has_failed=True)
        last = earlier[-1]
        origin = Origin(last.origin.persona, last.origin.is_private)
        new = with_typed(Entry(origin=origin, file=file, lower=last.lower, unit=last.unit), typed)
        if new is None:
            problem = tr("Write a number, like {example}.", example=shown(last))
            return Screen(problem, has_failed=True)
        now = self.messenger.clock.now()
        try:
            on = typed_day(day, 1)
        except Mistake as mistake:
            return Screen(str(mistake), has_failed=True, field=mistake.field)
        if on > now.date():
            return Screen(tr("That day has not come yet."), has_failed=True, field=1)
        new = replace(new, day=str(on), time=f"{now:%R}" if on == now.date() else "")
        changes = self.tracks.book.put(new)
        return saved(self.messenger, chat, changes, tr("Added: {text}", text=self._dated(new)))

    def _mend(self, chat: str, old: Entry, new: Entry | None) -> Screen:
        changes = self.tracks.mend(old, new)
        self.mender.note_mended(old)
        text = tr("Removed: {text}", text=self._dated(old))
        if new:
            text = tr("Corrected: {text}", text=self._dated(new))
        key = self.messenger.keep(chat, NOTED, Noted(changes))
        undo = [(phrases.UNDO(), (MENU, "undo", old.file, key))] if changes else []
        return Screen(text, [*undo, back(*list_step(old.file))])

    def _undo(self, chat: str, file: str, key: str) -> Screen:
        noted = self.messenger.kept(chat, NOTED, key)
        self.messenger.store.buttons.remove(key)
        is_undone = noted and self.notebook.take_back(noted.changes)
        text = phrases.UNDONE() if is_undone else tr("That has changed since.")
        return Screen(text, [back(*list_step(file))])

    def _dated(self, entry: Entry) -> str:
        day = date_of(date.fromisoformat(entry.day), self.messenger.clock.now().date())
        return f"{day}: {with_note(entry)}"
