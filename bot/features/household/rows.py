"""What the household's collections have in common: each row is one person's, for some others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.api.context import Context
from bot.core.common import author_of, tag_of
from bot.core.common_events import SharedAsked, SharedThing, Withdrawn
from bot.core.records.book import Collection
from bot.core.records.rows import Row, TaskList
from bot.core.records.view import View
from bot.core.sections import Line
from bot.memory.audience import SHARED
from bot.support.languages import phrase, tr
from channels.base import Outgoing
from state.pages import one_line

SPEAKER = phrase("👥 Household")
NOBODY_ELSE = phrase("Nobody else is here. /invite adds somebody.")
WITHDRAW = "withdraw"
WITHDRAW_LABEL = phrase("Withdraw")


class Undated(TaskList):
    is_dated = False


class SharedView(View[Row]):
    def __init__(self, rada: Context, collection: Collection[Row]) -> None:
        super().__init__(rada.common.book(collection), rada.messenger)
        self.rada = rada
        self.common = rada.common

    def visible(self) -> list[Row]:
        """Every way to this person or their model starts from here."""
        return list(filter(self.common.may_see, self.book.all())) if self.common.exists else []

    def listed(self) -> Sequence[Row]:
        return self.visible()

    def find(self, file: str, name: str) -> Row | None:
        row = super().find(file, name)
        return row if row and self.common.may_see(row) else None

    def stamp(self, record: Row) -> Line:
        return Line(self.item(record).text, SHARED, is_untrusted=True)

    def author(self, row: Row) -> str:
        return self.common.name_of(author_of(row))

    def attributed(self, row: Row) -> str:
        """This home's own records of it keep saying whose words they are."""
        if self.common.is_mine(row):
            return one_line(row.text)
        return tr("{name} asks: {text}", name=self.author(row), text=one_line(row.text))

    def send(self, chat: str, row: Row, text: str, mode: str, rings: bool = False) -> None:
        with self.common.showing(row):
            message = Outgoing(SPEAKER(), text, quiet=not rings)
            self.offer(chat, message, [row], mode, rings=rings)

    def tags_of(self, record: Row) -> list[str]:
        return [tag_of(record)]

    def mode_after(self, mode: str) -> str:
        return mode

    def shared(self, event: SharedAsked) -> Iterator[SharedThing]:
        for one in self.own():
            yield SharedThing(tag_of(one), one.text, one.origin.conversation, self.digest_of(one))

    def own(self) -> list[Row]:
        """Returns those that this person has written, and can withdraw."""
        return list(filter(self.common.is_mine, self.visible()))

    def digest_of(self, row: Row) -> str:
        return ""

    def withdraw(self, row: Row) -> str:
        self.rada.registry.emit(Withdrawn([tag_of(row)]))
        return tr("Withdrawn. The others' homes lose their copies of it.")

    def on_withdrawn(self, event: Withdrawn) -> None:
        for row in self.own():
            if tag_of(row) in event.tags:
                self.take_away(row)

    def take_away(self, row: Row) -> None:
        self.book.remove(row)

    def is_settled(self, row: Row) -> bool:
        """The others have acted on it, and so keep their copies when its author leaves."""
        return False


def with_marks(row: Row, *marks: str) -> Row:
    return replace(row, marks=tuple(dict.fromkeys((*row.marks, *marks))))


def value_of(row: Row, mark: str) -> str:
    """Returns what follows that word in one of its marks."""
    return next((one.partition(" ")[2] for one in row.marks if one.startswith(f"{mark} ")), "")
