"""A PDF is read right or refused, and never wrong."""

from decimal import Decimal
from pathlib import Path

import pytest

from bot.documents.banks import proof
from tests.bot.features.money import banks, printers
from tests.bot.features.money.banks import Cut, paid
from workspaces.text import FileError

MONTH = banks.between(banks.year(3, days=31, a_day=1), "2026-01-01", "2026-01-31")


def read(data):
    (statement,) = proof.proved(data, Path("january.pdf"), proof.Wanted())
    return statement


def rows_of(statement):
    return [(one.day, one.amount, one.payee) for one in statement.payments]


@pytest.mark.parametrize("layout", printers.LAYOUTS)
def test_each_layout_is_read_to_the_cent(layout):
    statement = read(layout(MONTH))
    assert rows_of(statement) == [one[:3] for one in MONTH.rows]
    assert (statement.opening.amount, statement.closing.amount) == (MONTH.opening, MONTH.closing)
    assert (statement.first, statement.last) == (MONTH.first, MONTH.last)
    assert proof.currency_of(statement) == "CZK" and statement.doubts == []


@pytest.mark.parametrize("layout", printers.LAYOUTS)
@pytest.mark.parametrize("is_missing", [True, False])
def test_a_row_that_is_missing_or_off_is_refused_with_the_difference_and_page(layout, is_missing):
    def slip(number, one):
        if number != 25:
            return one
        return None if is_missing else one._replace(amount=one.amount - 9)

    with pytest.raises(FileError) as refusal:
        read(layout(MONTH, slip))
    difference = abs(MONTH.rows[25].amount) if is_missing else Decimal(9)
    assert "page 2 " in str(refusal.value) and f"{difference:,.2f}" in str(refusal.value)


def test_a_shop_named_like_a_total_or_a_balance_is_a_payment():
    rows = [paid("2026-01-13", -900, "Total"), paid("2026-01-14", -2400, "New Balance")]
    cut = Cut([*rows, paid("2026-01-15", 3300, "Acme")])
    assert rows_of(read(printers.two_columns(cut))) == [one[:3] for one in cut.rows]


def test_dates_with_no_year_cross_the_new_year():
    cut = Cut([paid("2025-12-30", -10, "Albert"), paid("2026-01-02", -20, "Benzina")])
    assert rows_of(read(printers.running_balance(cut))) == [one[:3] for one in cut.rows]


CARRIED_SUMS = """Opening balance 100.00 EUR, closing balance 135.00 EUR
Date        Text          Out       In
2027-01-05  Shop        10.00
2027-01-16  Pay                  50.00
Carried forward         10.00    50.00
\fBrought forward         10.00    50.00
2027-01-17  Shop         5.00
Total                   15.00    50.00"""
SECTIONS = """Beginning balance on January 1, 2027   $100.00
Ending balance on January 31, 2027    $135.00
Deposits and other additions
01/16/27  Pay                     50.00
Total deposits                    50.00
Withdrawals and other subtractions
01/05/27  Shop                    10.00
01/17/27  Shop                     5.00"""
SIGNS_LAST = """Kontoauszug 2027  EUR
Alter Kontostand        100,00
05.01. 05.01. Shop        10,00-
16.01. 16.01. Pay         50,00+
17.01. 18.01. Shop         5,00-
Neuer Kontostand        135,00"""


@pytest.mark.parametrize("text", [CARRIED_SUMS, SECTIONS, SIGNS_LAST])
def test_sums_sections_and_signs_as_banks_print_them(text):
    found = sorted(rows_of(read(printers.typed(text))))
    assert [(day.isoformat(), amount, payee) for day, amount, payee in found] == [
        ("2027-01-05", -10, "Shop"),
        ("2027-01-16", 50, "Pay"),
        ("2027-01-17", -5, "Shop"),
    ]


SIGNED = """Payments in EUR
2027-01-05  Shop        -10.00
2027-01-16  Pay          50.00
2027-01-17  Shop         -5.00"""
TWO_SIDES = """Date        Text        Money out     Money in
2027-01-05  Shop            10.00
2027-01-16  Pay                          50.00
2027-01-17  Shop             5.00
Total                       15.00        50.00"""


@pytest.mark.parametrize("text", [SIGNED, TWO_SIDES])
def test_a_plain_list_with_no_balances_is_stored_as_unchecked(text, add, books):
    assert "Unchecked" in add(printers.typed(text), "list.pdf", account="main")
    assert [one.amount for one in books().entries] == [-10, 50, -5]


@pytest.mark.parametrize(
    "text",
    [
        SIGNED.replace("-10.00", "-1O.00"),
        SIGNED.replace("2027-01-16", "2027-0l-16"),
        SIGNED.replace("2027-01-05", "yesterday "),
        SIGNED.replace("-10.00", " 10.00").replace("-5.00", " 5.00"),
        SIGNED.replace("Pay   ", "Saldo "),
        f"{SIGNED}\n\n\nPage 1 of 2",
        TWO_SIDES.replace("15.00", "19.00"),
        TWO_SIDES.replace("Money out", "Uscite   "),
    ],
)
def test_a_list_with_no_balances_is_refused_if_anything_needs_a_guess(text):
    with pytest.raises(FileError):
        read(printers.typed(text))


@pytest.mark.slow
def test_a_scan_is_read_by_ocr():
    cut = banks.between(MONTH.rows, "2026-01-05", "2026-01-14")
    statement = read(printers.scanned(printers.two_columns(cut), angle=0.3))
    assert [row[:2] for row in rows_of(statement)] == [one[:2] for one in cut.rows]
