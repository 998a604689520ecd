"""What the person sees of the books, worked out in a child process after each change."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from bot.core.incoming_payments import Received
from bot.features.money import ledger, month_note, recurring, wording
from bot.features.money.categories import INCOME, SPENDING
from bot.features.money.coverage import Coverage
from bot.features.money.entries import Entry
from bot.features.money.ledger import Scope
from bot.features.money.month_note import MonthNote
from bot.features.money.recurring import Recurring
from bot.features.money.rules import TRANSFER, UNKNOWN
from bot.features.money.tables import unknown_payees
from bot.support import languages

_KEPT = timedelta(days=400)
_MOST_UNKNOWN = 200


@dataclass
class Overview:
    accounts: list[Coverage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    spent: dict[tuple[date, str, str], Decimal] = field(default_factory=dict)
    """Each day, currency and category of the last year has its spending, the oldest first."""
    earned: dict[tuple[date, str], Decimal] = field(default_factory=dict)
    """Each month and currency has its income."""
    recurring: list[Recurring] = field(default_factory=list)
    unknown: list[tuple[str, Decimal, str]] = field(default_factory=list)
    """The largest payees with no category have their words, total and currency."""
    received: list[Received] = field(default_factory=list)
    since: date = date.max
    """`received` is complete from this day on."""
    first: date = date.max
    """The books begin on this day."""
    note: MonthNote | None = None
    payments: list[Entry] = field(default_factory=list)
    """These are the last year's, the oldest first."""
    has_older: bool = False

    @property
    def categories(self) -> list[str]:
        """Returns some that are in use, for a field to suggest."""
        return sorted({category for _, _, category in self.spent} - {UNKNOWN})[:30]


def make(scope: Scope, language: str) -> Overview:
    languages.follow(lambda: language)
    books = ledger.load(scope)
    overview = Overview(books.accounts, [hole.warning for hole in wording.holes(books)])
    newest = date.fromisoformat(books.entries[-1].day) if books.entries else scope.today
    overview.since = (min(newest, scope.today) - _KEPT).replace(day=1)
    overview.spent = defaultdict(Decimal)
    overview.earned = defaultdict(Decimal)
    overview.payments = books.since(overview.since)
    overview.has_older = len(overview.payments) < len(books.entries)
    for entry in overview.payments:
        day = date.fromisoformat(entry.day)
        if entry.kind == SPENDING:
            overview.spent[day, entry.currency, entry.category] -= entry.amount
        elif entry.kind == INCOME:
            overview.earned[day.replace(day=1), entry.currency] += entry.amount
        if entry.amount > 0 and entry.statements and entry.kind != TRANSFER:
            words = f"{entry.payee} {entry.text}"
            overview.received.append(Received(day, entry.amount, entry.currency, words))
    overview.first = min((one.first for one in books.accounts), default=date.max)
    if books.problems:
        overview.since = date.max  # A payment that is missing may be in a broken file.
    overview.recurring = recurring.find(books)
    overview.note = month_note.make(books, overview.recurring)
    for one in overview.recurring:
        one.entries = []
    overview.unknown = unknown_totals(books.entries)
    return overview


def unknown_totals(entries: list[Entry]) -> list[tuple[str, Decimal, str]]:
    return [
        (_words_of(own), total, own[0].currency)
        for total, own in unknown_payees(entries)[:_MOST_UNKNOWN]
    ]


def _words_of(own: list[Entry]) -> str:
    """A text that differs from payment to payment says nothing of the payee."""
    first = own[0]
    is_telling = first.text == own[-1].text or not first.payee
    return f"{first.payee} {first.text}".strip() if is_telling else first.payee
