"""The books as hledger's journal."""

import re
from collections.abc import Iterator

from bot.features.money import ledger
from bot.features.money.categories import INCOME, SPENDING
from bot.features.money.entries import Entry
from bot.features.money.ledger import Scope
from bot.features.money.rules import TRANSFER
from bot.features.money.sheets import digits
from bot.features.money.wording import holes

_TOPS = {SPENDING: "expenses", INCOME: "income"}


def write(scope: Scope) -> str:
    return "".join(_lines(scope))


def _lines(scope: Scope) -> Iterator[str]:
    books = ledger.load(scope)
    yield from (f"; {' '.join(hole.warning.split())}\n" for hole in holes(books))
    yield "decimal-mark .\n"
    for account in books.accounts:
        if account.opening:
            amount = f"{digits(account.opening)} {_commodity(account.currency)}"
            yield f"\n{account.first} Opening balance\n"
            yield f"    assets:{_name(account.account)}  {amount}\n    equity:opening\n"
    for entry in books.entries:
        amount = f"{digits(entry.amount)} {_commodity(entry.currency)}"
        yield f"\n{entry.day} {_description(entry)}\n"
        yield f"    assets:{_name(entry.account)}  {amount}\n    {_other_side(entry)}\n"


def _other_side(entry: Entry) -> str:
    if entry.kind == TRANSFER:
        return "equity:transfers"
    return f"{_TOPS[entry.kind]}:{_name(entry.category)}"


def _description(entry: Entry) -> str:
    """A semicolon would begin a comment, and a first star or bracket would be a mark."""
    parts = (one.replace("|", "/").replace(";", ",") for one in (entry.payee, entry.text))
    text = " ".join(" | ".join(filter(None, parts)).split())
    return f"() {text}" if text.startswith(("*", "!", "(")) else text


def _name(text: str) -> str:
    return " ".join(text.replace(";", ",").split())


def _commodity(currency: str) -> str:
    return currency if currency.isalpha() else '"' + re.sub(r'[";\n]', "", currency) + '"'
