from datetime import date
from decimal import Decimal

import pytest

from bot.features.invoices import dues, payment_code
from bot.features.invoices.invoice import Invoice, Item
from bot.features.invoices.register import REGISTER

CZECH = "SPD*1.0*ACC:CZ6508000000192000145399*AM:121.00*CC:CZK*MSG:FV2027-004*X-VS:"


@pytest.mark.parametrize(
    ("currency", "payment", "text"),
    [
        ("Kč", ["Účet 19-2000145399/0800"], f"{CZECH}2027004"),
        ("CZK", ["IBAN CZ65 0800 0000 1920 0014 5399 BIC GIBACZPX", "VS: 77"], f"{CZECH}77"),
        (
            "EUR",
            ["IBAN: DE89 3704 0044 0532 0130 00"],
            "BCD\n002\n1\nSCT\n\nJitka Nová\nDE89370400440532013000\nEUR121.00\n\n\nFV2027-004",
        ),
        ("CZK", ["19-2000145398/0800"], ""),
        ("EUR", ["DE89 3704 0044 0532 0130 01"], ""),
        ("USD", ["DE89 3704 0044 0532 0130 00"], ""),
    ],
)
def test_only_a_sound_account_gets_a_code(currency, payment, text):
    item = Item("Work", Decimal(100), tax=Decimal(21))
    invoice = Invoice(
        ("Jitka Nová",), ("Ota",), currency, (item,), payment=tuple(payment), number="FV2027-004"
    )
    assert payment_code.text_for(invoice) == text


@pytest.mark.parametrize(
    ("line", "is_open"),
    [
        ("- {}", True),
        ("- [ ] {}", True),
        ("- [x] {}", False),
        ("- {} paid in cash", False),
        ("- {} not paid", True),
    ],
)
def test_a_tick_or_a_word_of_the_persons_closes_an_invoice(line, is_open):
    text = line.format("2027-001 · 2027-03-01 · Ota · 8.00 EUR · due 2027-03-15")
    (row,) = REGISTER.layout.records("", text)
    assert dues.is_open(row) == is_open and dues.terms_of(row).due == date(2027, 3, 15)
