"""A bank's own formats come to the same payments and balances."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.documents import parser, tables
from bot.documents.base import Wanted
from bot.documents.query import Choices
from bot.documents.statements import reader
from workspaces.text import FileError


def read(text):
    return reader.read(text.encode(), Path("a.txt"))


def paid(text):
    return [(one.payee, str(one.amount)) for statement in read(text) for one in statement.payments]


def notes(text):
    return " ".join(reader.notes_on(read(text)))


def mt940(*lines, opening="100,00", closing="100,00"):
    fields = [":20:A", ":25:CZ65", ":28C:7", f":60F:C270501CZK{opening}", *lines]
    return "\r\n".join([*fields, f":62F:C270531CZK{closing}", "-", ""])


def camt(total, *parts):
    details = "".join(f"<TxDtls>{part}</TxDtls>" for part in parts)
    return (
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><Stmt><Ntry>'
        f'<Amt Ccy="CHF">{total}</Amt><CdtDbtInd>DBIT</CdtDbtInd><BookgDt><Dt>2027-05-03</Dt>'
        f"</BookgDt><NtryDtls>{details}</NtryDtls></Ntry></Stmt></Document>"
    )


def to(name, amount=""):
    written = amount and f'<AmtDtls><TxAmt><Amt Ccy="CHF">{amount}</Amt></TxAmt></AmtDtls>'
    return f"{written}<RltdPties><Cdtr><Pty><Nm>{name}</Nm></Pty></Cdtr></RltdPties>"


@pytest.mark.parametrize("name", ["a.sta", "a.txt", "a.csv"])
def test_mt940_is_a_table_of_payments_under_any_name(name):
    text = mt940(":61:2705030503D7,40NMSCNONREF", ":86:Baker", closing="92,60")
    (table,) = tables.load(f"{{1:F01X}}{{4:\r\n{text}".encode(), Path(name), Choices())
    assert [column.values[0] for column in table.columns[:5]] == [
        *("2027-05-03", "-7.40", "CZK", "", "Baker")
    ]
    assert "closes with 92.60 CZK on 2027-05-31" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("details", "payee", "text"),
    [
        (
            "105?00Debit?20Water f?21or May?32City Wat\r\n?33erworks",
            "City Waterworks",
            "Water for May",
        ),
        ("020~00VE02~20Czynsz~32Anna Lis", "Anna Lis", "Czynsz"),
        ("/BENM//NAME/J. DE WIT/REMI/Huur", "J. DE WIT", "Huur"),
    ],
)
def test_mt940_names_the_other_party(details, payee, text):
    (statement,) = read(mt940(":61:270503D1,NTRFNONREF", f":86:{details}"))
    assert statement.payments[0].payee == payee and text in statement.payments[0].text


def test_mt940_with_reversals_a_point_no_kind_and_the_turn_of_the_year():
    lines = (":61:2612310102RC5,NTRFX", ":61:270503RD2,50", ":61:270504D1.25NMSCX")
    (statement,) = read(mt940(*lines, closing="96,25") + ":86:Thank you\r\n")
    assert [str(payment.amount) for payment in statement.payments] == ["-5", "2.50", "-1.25"]
    assert statement.payments[0].day == date(2027, 1, 2) and not statement.payments[2].text
    assert statement.gap == 0


def test_a_gap_a_missing_statement_and_a_cut_are_named():
    assert "leave -2.60 unexplained" in notes(mt940(":61:270503D7,40NMSCX", closing="90,"))
    assert "may be missing or repeated" in notes(mt940() + mt940(opening="5,", closing="5,"))
    assert "no closing balance" in notes(mt940(":61:270503D7,40NMSCX").partition(":62")[0])


def test_a_field_that_is_not_valid_is_refused_with_its_line():
    with pytest.raises(FileError, match="line 6: a field of this MT940"):
        read(mt940(":61:270503D7,40NMSCX", ":61:soon"))


@settings(max_examples=40)
@given(st.lists(st.decimals(-(10**9), 10**9, places=2), max_size=5))
def test_any_mt940_amounts_are_read_back(amounts):
    sides = (f"{'D' if amount < 0 else 'C'}{abs(amount)}".replace(".", ",") for amount in amounts)
    (statement,) = read(mt940(*(f":61:270503{side}NTRFX" for side in sides)))
    assert [payment.amount for payment in statement.payments] == amounts


def test_a_batch_is_its_payments():
    batch = camt("75.50", to("Choir", "25.50"), to("School", "50"))
    assert paid(batch) == [("Choir", "-25.50"), ("School", "-50")] and notes(batch) == ""


def test_what_a_batch_has_besides_its_payments_is_a_row():
    batch = camt("76", to("Choir", "25.50"), to("School", "50"))
    assert paid(batch)[2] == ("", "-0.50") and "differs from its payments" in notes(batch)


def test_a_batch_with_no_amounts_is_paid_to_nobody_in_it():
    batch = camt("76", to("Choir"), to("School"))
    assert paid(batch) == [("", "-76")] and "Choir; School" in notes(batch)


def test_an_entry_of_no_known_side_is_refused():
    with pytest.raises(FileError, match="is damaged"):
        parser.read(camt("76").replace("DBIT", "").encode(), Path("a.xml"), Wanted())


def test_ofx_keeps_accounts_apart_and_gives_a_bare_debit_its_sign():
    one = (
        "<STMTRS><CURDEF>USD<ACCTID>{}<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20270503<TRNAMT>{}</STMTTRN>"
        "<LEDGERBAL><BALAMT>9.50<DTASOF>20270531</LEDGERBAL></STMTRS>"
    )
    text = f"<OFX>{one.format('007', '-1,200.50')}{one.format('008', '4')}</OFX>"
    assert [amount for _, amount in paid(text)] == ["-1200.50", "-4"]
    assert read(text)[0].closing.amount == Decimal("9.50") and "several accounts" in notes(text)


def test_a_banks_error_is_no_empty_statement():
    with pytest.raises(FileError, match="the bank's error: Try later"):
        read("<OFX><STATUS><SEVERITY>ERROR<MESSAGE>Try later</STATUS></OFX>")
