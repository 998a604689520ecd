"""The words by which a statement names its balances, its period and its account."""

import re
from datetime import date

from bot.documents import cells
from workspaces.text import fold

OPENING = re.compile(
    r"(opening|starting|start|beginning|previous|initial|old) balance|balance at (the )?start"
    r"|(pocatecni|predchozi|minuly) (ucetni )?zustatek|zustatek na (zacatku|pocatku)"
    r"|saldo (poczatkowe|otwarcia|poprzednie)|poprzednie saldo|anfangssaldo"
    r"|alter (kontostand|saldo)|входящии остаток"
)
CLOSING = re.compile(
    r"(closing|ending|end|final|new) balance|balance at (the )?end"
    r"|(konecny|novy) (ucetni )?zustatek|zustatek na konci|saldo (koncowe|zamkniecia)"
    r"|nowe saldo|endsaldo|neuer (kontostand|saldo)|исходящии остаток"
)
CARRIED = re.compile(
    r"(brought|carried) (forward|over)|balance forward|\b[bc]/f(wd)?\b|k prevodu|prenos\b"
    r"|prevod (zustatku|z (predchozi|minule) stran|na dalsi stran|ze strany)|prevedeno"
    r"|(z|do) przeniesienia|\bubertrag\b"
)
BALANCE = re.compile(r"balance|zustatek|saldo|kontostand|solde|остаток|余额")
OUT = re.compile(
    r"debit|debet|withdraw|outflow|\bout\b|expens|spent|\bsoll\b|belastung|ausg[a]|vydaj"
    r"|odchozi|\bvydano|na vrub|obciaz|wydat|wyplat|\bwinien|\baf\b|расход|支出"
)
IN = re.compile(
    r"[ck]redit(?! ?card)|deposit|inflow|(paid|money) in\b|^in\b|income|received|\bhaben\b"
    r"|gutschrift|eingang|einnahm|prij(em|my|ato)|prichozi|ve prospech|uznani|wplyw|wplat"
    r"|\bbij\b|приход|收入"
)
CARD = re.compile(
    r"credit card|card statement|credit limit|minimum payment|kreditni kart|minimalni splatka"
    r"|kart[ay] kredytow|minimalna (splata|kwota)|kreditkarte"
)
_PERIOD = re.compile(r"period|obdobi|okres|zeitraum|statement|vypis|wyciag|\b(from|od)\b")
_DAY = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{4}|\d\d?\.? [^\W\d]{3,} \d{4}"
    r"|[^\W\d]{3,} \d\d?, \d{4}"
)
_ACCOUNT = re.compile(
    r"(?:iban|account(?: number| no\.?)?|card(?: number)?|(?:cislo )?uctu|ucet|rachun(?:ku|ek)"
    r"|konto(?:nummer)?)\W{1,6}((?:[a-z]{2}\d\d ?[a-z]{0,4} ?)?[\dx*](?:[ -]?[\dx*]){5,}(?:/\d+)?)"
)


def account_in(text: str) -> str:
    """Returns the first number that is labelled as an account's."""
    found = (_ACCOUNT.search(fold(line)) for line in text.split("\n"))
    return next((one[1] for one in found if one), "")


def days_in(text: str) -> list[dict[str, date]]:
    """Returns the readings of each date with a year that the text holds."""
    return [readings for one in _DAY.findall(text) if (readings := cells.moment(one))]


def period_in(text: str, way: str, days: list[date]) -> tuple[date, date] | None:
    """Finds two dates in a line that is labelled as a period, which hold all the `days`."""
    for line in text.split("\n"):
        found = days_in(line) if _PERIOD.search(fold(line)) else []
        if len(found) >= 2:
            first, last = (one.get(way) or next(iter(one.values())) for one in found[:2])
            if first < last and all(first <= day <= last for day in days):
                return first, last
    return None
