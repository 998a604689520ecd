"""What every format of a statement comes to."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal


class Unclear(Exception):
    """The file can be read in several ways. The message tells a model what to say about it."""


@dataclass(frozen=True)
class Payment:
    day: date | None
    """This is the day of booking. It is None if the file's date cannot be read."""
    amount: Decimal | None
    """Money out is negative. It is None if the file's amount cannot be read."""
    currency: str
    payee: str = ""
    """This is the other party, also of money that came in."""
    text: str = ""
    kind: str = ""
    """This is the bank's code for the kind of payment."""
    id: str = ""
    """This is the bank's reference. Not every bank keeps it unique."""
    is_booked: bool = True


@dataclass(frozen=True)
class Balance:
    day: date | None
    amount: Decimal
    currency: str

    def __str__(self) -> str:
        amount = f"{self.amount} {self.currency}".strip()
        return f"{amount} on {self.day}" if self.day else amount


@dataclass
class Statement:
    """A statement covers one account for one period. A file may hold several."""

    account: str
    payments: list[Payment] = field(default_factory=list)
    opening: Balance | None = None
    closing: Balance | None = None
    doubts: list[str] = field(default_factory=list)
    """Each says in a sentence what is missing, or which of two readings was taken."""
    first: date | None = None
    last: date | None = None
    """These are the days of its period, if it names them apart from its balances."""
    layout: str = ""
    """This digest is the same for all of one bank's exports of one kind."""
    reading: str = ""
    """This says how such a file is read, in the form that `hints.parse` takes."""

    @property
    def gap(self) -> Decimal:
        """It is the change of the balance that no payment explains, or 0 if none can be told."""
        if not (self.opening and self.closing):
            return Decimal()
        booked = (payment.amount or 0 for payment in self.payments if payment.is_booked)
        return self.closing.amount - self.opening.amount - sum(booked)


def iso_day(text: str) -> date | None:
    """Reads 2027-01-05 or 20270105. Returns None for anything else."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None
