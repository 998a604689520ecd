"""The text of an invoice's QR code, which a bank's app turns into a payment."""

import re
from decimal import Decimal

from bot.documents import cells
from bot.features.invoices.invoice import Invoice
from workspaces.text import fold

_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?:[ \xa0]?[A-Z0-9]){11,30}")
_CZECH = re.compile(r"(?<![\d/-])(?:(\d{1,6})-)?(\d{2,10}) ?/ ?(\d{4})(?![\d/])")
_CZECH_WEIGHTS = (6, 3, 7, 9, 10, 5, 8, 4, 2, 1)
_SYMBOL = re.compile(r"\b(?:vs|variab\w+ symbol|var\. ?symbol)\W{0,3}(\d{1,10})\b")
_MOST_EPC = Decimal("999999999.99")


def payment_lines(invoice: Invoice) -> list[str]:
    """A bank's reference takes digits alone, and the draft is written before it has its number."""
    return [line.replace("{number}", digits_of(invoice.number)) for line in invoice.payment]


def digits_of(number: str) -> str:
    return "".join(filter(str.isdigit, number))


def text_for(invoice: Invoice) -> str:
    """Returns SPAYD for crowns and EPC for euros, or "" if there is no sound account to pay to."""
    lines = payment_lines(invoice)
    currency = cells.currency_code(invoice.currency)
    accounts = list(dict.fromkeys(filter(None, map(_iban_in, lines))))
    if currency == "CZK":
        accounts = [one for one in accounts if one.startswith("CZ")] or accounts
    # Of several accounts, code cannot tell which is meant.
    if len(accounts) != 1 or not 0 < invoice.total <= _MOST_EPC:
        return ""
    if currency == "EUR":
        name = " ".join(invoice.seller[0].split())[:70]
        fields = ("BCD", "002", "1", "SCT", "", name, accounts[0], f"EUR{invoice.total:.2f}")
        return "\n".join([*fields, "", "", invoice.number])
    if currency != "CZK":
        return ""
    stated = _SYMBOL.search(fold(" ".join(lines)))
    symbol = stated[1] if stated else digits_of(invoice.number)[-10:]
    return (
        f"SPD*1.0*ACC:{accounts[0]}*AM:{invoice.total:.2f}*CC:CZK"
        f"*MSG:{invoice.number.upper()}*X-VS:{symbol}"
    )


def _iban_in(line: str) -> str:
    """Takes only a number whose check digits hold, since a slip would send money elsewhere."""
    for found in _IBAN.findall(line):
        groups = found.split()
        # A word such as BIC may follow it.
        for count in range(len(groups), 0, -1):
            iban = "".join(groups[:count])
            if len(iban) >= 15 and _remainder(iban) == 1:
                return iban
    for prefix, number, bank in _CZECH.findall(line):
        if len(number) > 4 and _is_czech(prefix) and _is_czech(number):
            account = f"{bank}{prefix:0>6}{number:0>10}"
            return f"CZ{98 - _remainder(f'CZ00{account}'):02}{account}"
    return ""


def _remainder(iban: str) -> int:
    return int("".join(str(int(letter, 36)) for letter in iban[4:] + iban[:4])) % 97


def _is_czech(part: str) -> bool:
    pairs = zip(f"{part:0>10}", _CZECH_WEIGHTS, strict=True)
    return sum(int(digit) * weight for digit, weight in pairs) % 11 == 0
