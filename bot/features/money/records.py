"""The books: a folder for each account, with its payments by month and a list of its statements.

A payment names the statements that have shown it, and counts once one of those is listed. The
list is written last, so an import that is cut short changes no sum.
"""

import re
from dataclasses import dataclass
from datetime import date as Day
from pathlib import Path

from bot.core.records.book import Collection
from bot.features.money.sheets import Form, SheetLayout, SheetRow
from bot.memory.audience import BOOKS_FOLDER

FOLDER = BOOKS_FOLDER
MOST_PAYMENTS = 200_000
PAYMENT_FORM = Form(
    names=("date", "amount", "currency", "payee", "text", "category", "statements", "source", "id"),
    days=("date",),
    amounts=("amount",),
    needed=("date", "amount"),
)
_IMPORT_FORM = Form(
    names=(
        *("first", "last", "currency", "opening", "closing", "payments", "total", "proof"),
        *("period", "name", "number", "layout", "reading", "persona", "source", "id"),
    ),
    days=("first", "last"),
    amounts=("total", "opening", "closing"),
    needed=("first", "last", "total", "id"),
    delimiter="\t",
)
CHECKED = "checked"
UNCHECKED = "unchecked"
DOUBTFUL = "doubtful"
STATED = "stated"


@dataclass(frozen=True, kw_only=True)
class Payment(SheetRow):
    """It has the audience of its statements."""

    date: str = ""
    amount: str = ""
    currency: str = ""
    payee: str = ""
    text: str = ""
    category: str = ""
    """The person may type one here, which then holds against every rule."""
    statements: str = ""

    @property
    def words(self) -> str:
        return "\n".join([self.payee, self.text, *(cell for _, cell in self.more)]).strip()

    @property
    def summary(self) -> str:
        return f"{self.date} {self.payee or self.text} {self.amount} {self.currency}"


@dataclass(frozen=True, kw_only=True)
class Import(SheetRow):
    """This is a statement that is in the books."""

    first: str = ""
    last: str = ""
    currency: str = ""
    opening: str = ""
    closing: str = ""
    payments: str = ""
    total: str = ""
    """Its payments came to this, by which a later change to them is noticed."""
    proof: str = UNCHECKED
    period: str = ""
    """It is `stated` if the file named its days. Else they are its first and last payment's."""
    name: str = ""
    number: str = ""
    """These are the last four digits of the account's number."""
    layout: str = ""
    reading: str = ""

    @property
    def words(self) -> str:
        return self.name

    @property
    def account(self) -> str:
        return Path(self.file).parent.name

    @property
    def start(self) -> Day:
        return Day.fromisoformat(self.first)

    @property
    def end(self) -> Day:
        return Day.fromisoformat(self.last)

    @property
    def size(self) -> int:
        return int(self.payments) if self.payments.isdecimal() else 0


PAYMENT_LAYOUT = SheetLayout(PAYMENT_FORM, Payment, texts=("statements",))
PAYMENTS = Collection(
    "payments", f"{FOLDER}/*/????-??.csv", PAYMENT_LAYOUT, is_large=True, is_unstamped=True
)
IMPORTS = Collection("statements", f"{FOLDER}/*/statements.tsv", SheetLayout(_IMPORT_FORM, Import))


def list_of(account: str) -> str:
    return f"{FOLDER}/{account}/statements.tsv"


def ids_in(statements: str) -> list[str]:
    """A merge of two machines' lists leaves a slash between them, and some twice."""
    return list(dict.fromkeys(re.findall(r"\w+", statements)))
