"""The list of promises, and Done, Later and Drop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.core import phrases
from bot.core.events import OpenWanted
from bot.core.messenger import Messenger
from bot.core.open_things import OpenThing
from bot.core.received import Received, own_words
from bot.core.records.rows import Row, Status
from bot.core.records.task_view import TaskView
from bot.core.records.view import Deed
from bot.documents.cells import moment
from bot.features.promises.book import DEADLINE, MISSED, Promises
from bot.support.languages import phrase, tr
from workspaces.text import fold

_LABELS = {"done": phrases.DONE, "later": phrase("⏭ Later"), "drop": phrase("🗑 Drop")}
IGNORED = "ignored"
"""This is the mode of a repeating one whose message asks whether to go on."""


class PromiseView(TaskView):
    def __init__(self, promises: Promises, messenger: Messenger) -> None:
        empty = phrase("There are no open promises. Tell an advisor what you will do, and when.")
        super().__init__(promises.book, messenger, phrase("Promises"), empty)
        self._promises = promises

    def listed(self) -> list[Row]:
        return self._promises.open()

    def open_things(self, event: OpenWanted) -> Iterator[OpenThing]:
        for one in self._promises.open():
            is_deadline = DEADLINE in one.marks
            if is_deadline or not event.only_deadlines:
                # A deadline that repeats needs no warning while its last time is still ahead.
                before = self._promises.time_before(one) if is_deadline and one.rule else None
                yield OpenThing(
                    key=key_of(one),
                    text=self.item(one).text,
                    sign="🤝",
                    owner=one.origin.owner,
                    day=one.day,
                    at=one.at,
                    choices=self.choices(one),
                    form=self.form(one),
                    is_deadline=is_deadline,
                    rings_itself=True,
                    noted=before or moment(one.origin.conversation[:10]).get("day"),
                )

    def actions(self, record: Row, mode: str) -> dict[str, str]:
        if mode == IGNORED and record.is_open:
            return {"done": phrases.DONE(), "keep": tr("Keep asking"), "drop": tr("Stop asking")}
        labels = {verb: label() for verb, label in _LABELS.items()} if record.is_open else {}
        if DEADLINE in record.marks:  # No tap moves a deadline, and it is raised again anyway.
            labels.pop("later", None)
        return labels

    def version(self, record: Row) -> str:
        """Passing its rule on to the next row is no change that the person would see."""
        return replace(record, rule="").version

    def perform(self, deed: Deed[Row]) -> str:
        if deed.verb == "keep":
            self._promises.note_answer(deed.record)
            return tr("I will keep asking.")
        if deed.verb == "later":
            return self.standing(self._promises.put_off(deed.chat, deed.record))
        status: Status = "done" if deed.verb == "done" else "dropped"
        self._promises.close(deed.chat, deed.record, status)
        if status == "done":
            self.on_done(deed)
        return self.standing(replace(deed.record, status=status))

    def standing(self, record: Row) -> str:
        if record.is_open:
            return tr("⏭ I will ask again {when}.", when=self.when(record))
        if MISSED in record.marks:
            return tr("It has come round again since.")
        return super().standing(record)

    def is_answer(self, batch: Sequence[Received], key: str) -> bool:
        """Takes only a button's own word. Any other goes to the advisor, who can close it too."""
        targets = self.shown_in(key)
        offered = [verb for one in targets for verb, _ in one.buttons.values()]
        return len(targets) == 1 and _verb(batch) in offered

    def on_answer(self, batch: Sequence[Received], key: str) -> None:
        chat = batch[0].message.chat
        for target in self.shown_in(key):
            self.messenger.say(chat, self.act(chat, target, _verb(batch)), quiet=True)


def _verb(batch: Sequence[Received]) -> str:
    word = fold(own_words(batch)).strip(" .!")
    for verb, label in _LABELS.items():
        if word in (verb, fold(label().partition(" ")[2])):
            return verb
    return ""


def key_of(promise: Row) -> str:
    """Names it among the open things."""
    return f"promise:{promise.id}"
