"""Ticks an invoice when its payment comes, and keeps one in sight that is overdue."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from msgspec import Struct

from bot.core.channels import Channels
from bot.core.events import PaymentsKnown
from bot.core.messenger import RADA, Messenger
from bot.core.open_things import OpenThing
from bot.core.pages import Item
from bot.core.records.book import Book
from bot.core.records.view import Deed, View
from bot.core.screens import Screen
from bot.core.sections import Line
from bot.core.time_words import date_of
from bot.documents.statements.base import iso_day
from bot.features.invoices import settling
from bot.features.invoices.register import Row
from bot.features.invoices.settling import Claim
from bot.support.languages import local_number, phrase, tr
from bot.support.markup import plain
from bot.support.wording import paragraphs
from channels.base import Outgoing
from state.notes import Note
from workspaces.text import FileError, fold

_ABOUT = re.compile(r"(.*) · (-?\d+(?:\.\d+)?) (.+) · due (\d{4}-\d\d-\d\d)")
_CLOSED = re.compile(r"\[[^ ]\]|~~")
_SAID_PAID = re.compile(r"(?<!not )\b(paid|zaplacen[oa]|uhrazen[oa]|zaplacon[oa]|oplacon[oa])\b")
_BY_BOOKS = re.compile(r" · payment of (\d{4}-\d\d-\d\d)")
_IN_PART = re.compile(r" · received (\d+(?:\.\d+)?)")
_EARLIER = Note("invoices:earlier", list[str])
"""These were past their day, with no tick, when this release first started."""
EARLIER_MENU = "earlier-invoices"
_MOST_EARLIER = 12
_RAISED_FOR = timedelta(days=90)
"""An older one was likely paid and never ticked, so it is only listed."""


class Terms(Struct, frozen=True):
    buyer: str
    total: Decimal
    currency: str
    due: date


def terms_of(row: Row) -> Terms | None:
    found = _ABOUT.fullmatch(row.about)
    with suppress(ValueError):
        if found:
            return Terms(found[1], Decimal(found[2]), found[3], date.fromisoformat(found[4]))
    return None


def is_open(row: Row) -> bool:
    return not (_CLOSED.search(row.start) or _SAID_PAID.search(fold(row.note)))


def _ticked(row: Row, mark: str) -> Row:
    bullet, _, styles = re.sub(r"\[.\] *", "", row.start).rpartition(" ")
    return replace(row, start=f"{bullet} [{mark}] {styles}")


class Dues(View[Row]):
    title = staticmethod(phrase("Invoices"))
    has_undo = True

    def __init__(self, book: Book[Row], messenger: Messenger, channels: Channels) -> None:
        super().__init__(book, messenger)
        self._channels = channels

    def listed(self) -> Sequence[Row]:
        return list(filter(is_open, self.book.all()))

    def item(self, record: Row) -> Item:
        text = tr("Invoice {number}", number=record.id)
        if terms := terms_of(record):
            total = f"{local_number(f'{terms.total:,}')} {terms.currency}"
            text += ": " + plain(f"{terms.buyer}, {total}")
            if is_open(record) and _received(record):
                rest = local_number(f"{terms.total - _received(record):,}")
                text += ", " + tr("of which {amount} is still owed", amount=rest)
        return Item(text)

    def actions(self, record: Row, mode: str) -> Mapping[str, str]:
        return {"paid": tr("✅ Paid"), "drop": tr("🗑 Drop")} if is_open(record) else {}

    def perform(self, deed: Deed[Row]) -> str:
        closed = _ticked(deed.record, "x" if deed.verb == "paid" else "-")
        self.book.put(closed)
        return self.standing(closed)

    def standing(self, record: Row) -> str:
        if is_open(record):
            return tr("It is not paid yet.")
        return tr("🗑 Dropped.") if "[-]" in record.start else tr("✅ Paid")

    def overdue(self) -> Iterator[OpenThing]:
        today = self.messenger.clock.now().date()
        earlier = self._earlier()
        for row in self.listed():
            terms = terms_of(row)
            if terms and terms.total > 0 and terms.due < today and row not in earlier:
                yield OpenThing(
                    key=f"invoice:{row.id}",
                    text=self.item(row).text,
                    sign="🧾",
                    owner=row.origin.owner,
                    day=terms.due,
                    choices=self.choices(row),
                    is_deadline=today - terms.due < _RAISED_FOR,
                )
        if earlier:
            yield OpenThing(
                key="invoice:earlier",
                text=tr(
                    "Earlier invoices that are not ticked as paid: {count}", count=len(earlier)
                ),
                sign="🧾",
                owner=min(one.origin.owner for one in earlier),
                choices=[(tr("Show"), (EARLIER_MENU,))],
                is_routine=True,
            )

    def note_earlier(self) -> None:
        """Earlier releases ticked no invoice, so most of those that look overdue are long paid."""
        today = self.messenger.clock.now().date()
        late = [one.id for one in self.listed() if (own := terms_of(one)) and own.due < today]
        self.messenger.store.notes.set(_EARLIER, late or None)

    async def earlier_menu(self, chat: str, verb: str = "", number: str = "") -> Screen:
        with self.messenger.store.db.transaction():
            if verb == "unpaid":
                numbers = self.messenger.store.notes.get(_EARLIER) or ()
                self.messenger.store.notes.set(_EARLIER, [one for one in numbers if one != number])
            for row in self._earlier() if verb == "paid" else ():
                self.book.put(_ticked(row, "x"))
        rows = self._earlier()[::-1]
        if not rows:
            return Screen(tr("No earlier invoice is left to tick."))
        lines = [f"- {self.item(one).text}" for one in rows[:_MOST_EARLIER]]
        if rows[_MOST_EARLIER:]:
            lines.append(tr("and {count} more", count=len(rows) - _MOST_EARLIER))
        question = tr("Tap any that is still unpaid, and I will keep it in sight.")
        choices = [(one.id, (EARLIER_MENU, "unpaid", one.id)) for one in rows[:_MOST_EARLIER]]
        all_paid = (tr("✅ All are paid"), (EARLIER_MENU, "paid"))
        return Screen(paragraphs("\n".join(lines), question), [*choices, all_paid])

    def _earlier(self) -> list[Row]:
        numbers = set(self.messenger.store.notes.get(_EARLIER) or ())
        return [one for one in self.listed() if one.id in numbers] if numbers else []

    def on_payments(self, event: PaymentsKnown) -> None:
        """A tick goes again if its payment leaves the books."""
        with suppress(FileError):  # `rada check` reports it.
            rows = {claim: row for row in self.book.all() if (claim := _claim_of(row))}
            paid = settling.allot(list(rows), event.received, event.first)
            for claim, row in rows.items():
                self._settle(row, claim, paid[claim], event.since)

    def _settle(
        self, row: Row, claim: Claim, parts: list[tuple[date, Decimal]], since: date
    ) -> None:
        received = sum((amount for _, amount in parts), Decimal())
        note = _IN_PART.sub("", _BY_BOOKS.sub("", row.note))
        is_known = claim.issued >= since
        if claim.paid_on:
            if received >= claim.total or not is_known or "[-]" in row.start:
                return
            row = _ticked(row, " ")
        elif not claim.is_open:
            return
        elif received >= claim.total:
            day = max(day for day, _ in parts)
            row = replace(_ticked(row, "x"), note=f"{note} · payment of {day}")
            self.book.put(row)
            self._tell_paid(row, day)
            return
        elif received == _received(row) or (received < _received(row) and not is_known):
            return
        self.book.put(replace(row, note=note + (f" · received {received}" if received else "")))

    def _tell_paid(self, row: Row, paid_on: date) -> None:
        day = date_of(paid_on, self.messenger.clock.now().date())
        text = "✅ " + tr("{invoice}, was paid on {day}.", invoice=self.item(row).text, day=day)
        chat = self._channels.main_chat()
        # Of an invoice that was paid long before the upgrade, it is no news.
        if chat and row.id not in (self.messenger.store.notes.get(_EARLIER) or ()):
            about = [Line(text, row.origin.owner)]
            self.messenger.ring(chat, Outgoing(RADA, text, quiet=True), about=about)


def _received(row: Row) -> Decimal:
    found = _IN_PART.search(row.note)
    return Decimal(found[1] if found else 0)


def _claim_of(row: Row) -> Claim | None:
    terms = terms_of(row)
    if not (terms and row.day and terms.total > 0):
        return None
    noted = _BY_BOOKS.search(row.note)
    paid_on = iso_day(noted[1]) if noted else None
    own = (terms.buyer, terms.total, terms.currency, row.day, terms.due)
    return Claim(row.id, *own, is_open(row), paid_on)
