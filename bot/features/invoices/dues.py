"""Ticks an invoice when its payment comes, and keeps one in sight that is overdue."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from bot.core.channels import Channels
from bot.core.events import PaymentsKnown
from bot.core.incoming_payments import Received
from bot.core.messenger import RADA, Messenger
from bot.core.open_things import OpenThing
from bot.core.pages import Item
from bot.core.records.book import Book
from bot.core.records.view import Deed, View
from bot.core.sections import Line
from bot.core.time_words import date_of
from bot.documents import cells
from bot.features.invoices.payment_code import digits_of
from bot.features.invoices.register import Row
from bot.support.languages import local_number, phrase, tr
from bot.support.markup import plain
from channels.base import Outgoing
from workspaces.text import FileError, fold

_ABOUT = re.compile(r"(.*) · (-?\d+(?:\.\d+)?) (.+) · due (\d{4}-\d\d-\d\d)")
_CLOSED = re.compile(r"\[[^ ]\]|~~")
_SAID_PAID = re.compile(r"(?<!not )\b(paid|zaplacen[oa]|uhrazen[oa]|zaplacon[oa]|oplacon[oa])\b")
_BY_BOOKS = re.compile(r" · payment of (\d{4}-\d\d-\d\d)")
_LEGAL_FORMS = re.compile(r"ltd|inc|llc|gmbh|spol|the|and|company|group|limited")
_PAID_AHEAD = timedelta(days=3)
_RAISED_FOR = timedelta(days=90)
"""An older one was likely paid and never ticked, so it is only listed."""


@dataclass(frozen=True)
class Terms:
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
        for row in self.listed():
            terms = terms_of(row)
            if terms and terms.total > 0 and terms.due < today:
                yield OpenThing(
                    key=f"invoice:{row.id}",
                    text=self.item(row).text,
                    sign="🧾",
                    owner=row.origin.owner,
                    day=terms.due,
                    choices=self.choices(row),
                    is_deadline=today - terms.due < _RAISED_FOR,
                )

    def on_payments(self, event: PaymentsKnown) -> None:
        """Each payment pays one invoice. A tick goes again if its payment leaves the books."""
        with suppress(FileError):  # `rada check` reports it.
            free = self._unclaimed(event)
            waiting = [one for one in self.listed() if not _BY_BOOKS.search(one.note)]
            waiting.sort(key=lambda one: one.day or date.min)
            for is_by_number in (True, False):
                for row in list(waiting):
                    found = (one for one in free if self._pays(one, row, is_by_number))
                    if payment := next(found, None):
                        free.remove(payment)
                        waiting.remove(row)
                        self._mark(row, payment)

    def _unclaimed(self, event: PaymentsKnown) -> list[Received]:
        free = list(event.received)
        for row in self.book.all():
            noted = _BY_BOOKS.search(row.note)
            terms = terms_of(row)
            if not (noted and terms) or noted[1] < str(event.since):
                continue
            own = [one for one in free if (str(one.day), one.amount) == (noted[1], terms.total)]
            if own:
                free.remove(max(own, key=lambda one: _names(one, row)))
            else:
                self.book.put(replace(_ticked(row, " "), note=_BY_BOOKS.sub("", row.note)))
        return free

    def _pays(self, payment: Received, row: Row, is_by_number: bool) -> bool:
        terms = terms_of(row)
        if not (terms and row.day) or payment.amount != terms.total:
            return False
        is_same_currency = cells.currency_code(terms.currency) in ("", payment.currency)
        earliest = row.day - _PAID_AHEAD if is_by_number else row.day
        if not is_same_currency or payment.day < earliest:
            return False
        if is_by_number:
            return _names(payment, row)
        # A client who pays the same sum each month may have named another invoice.
        if any(_names(payment, other) for other in self.book.all()):
            return False
        buyer = {
            w for w in re.findall(r"\w{3,}", fold(terms.buyer)) if not _LEGAL_FORMS.fullmatch(w)
        }
        return len(buyer & set(re.findall(r"\w+", fold(payment.words)))) * 2 > len(buyer)

    def _mark(self, row: Row, payment: Received) -> None:
        self.book.put(replace(_ticked(row, "x"), note=f"{row.note} · payment of {payment.day}"))
        today = self.messenger.clock.now().date()
        day = date_of(payment.day, today)
        text = "✅ " + tr("{invoice}, was paid on {day}.", invoice=self.item(row).text, day=day)
        if chat := self._channels.main_chat():
            about = [Line(text, row.origin.owner)]
            self.messenger.ring(chat, Outgoing(RADA, text, quiet=True), about=about)


def _names(payment: Received, row: Row) -> bool:
    forms = [re.escape(row.id)]
    if len(digits := digits_of(row.id).lstrip("0")) > 3:
        forms.append(f"0*{digits}")
    pattern = rf"(?i)(?<!\d)(?:{'|'.join(forms)})(?!\d)"
    return len(row.id) > 3 and bool(re.search(pattern, payment.words))
