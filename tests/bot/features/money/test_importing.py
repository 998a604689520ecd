"""What a statement adds to the books, and when it is refused."""

import csv
import io
import shutil
from dataclasses import replace
from decimal import Decimal
from email.message import EmailMessage

import pytest

from bot.core.formats import merger
from bot.features.money import import_plan, wording
from bot.features.money.books import Books
from bot.features.money.importer import Importer
from tests.bot.features.money import banks
from tests.bot.features.money.banks import Cut, paid
from tests.harness import needs

YEAR = banks.year(1, days=120, a_day=1)
JANUARY = banks.between(YEAR, "2026-01-01", "2026-01-31")
FEBRUARY = banks.between(YEAR, "2026-02-01", "2026-02-28")
MARCH = banks.between(YEAR, "2026-03-01", "2026-03-31")


def amounts(books):
    return [str(one.amount) for one in books().entries]


def warnings(books):
    return " ".join(hole.warning for hole in wording.holes(books()))


def test_the_same_file_again_adds_nothing_under_any_name(add, books, rada):
    assert "Unchecked" in add(banks.bare_csv(JANUARY), account="Main")
    before = rada.read("state/money/*/*")
    assert "main, 2 January 2026 – 31 January 2026: in the books already" in add(
        banks.bare_csv(JANUARY), "copy.csv", account="other"
    )
    assert "0 new payments" in add(banks.camt(JANUARY), "january.xml")
    assert len(books().entries) == len(JANUARY.rows) and len(books().accounts) == 1
    assert before.count("Albert") == rada.read("state/money/*/*").count("Albert")


@pytest.mark.parametrize("write", [banks.camt, banks.mt940])
def test_a_statement_that_does_not_add_up_stores_nothing(write, add, rada):
    data = write(JANUARY).replace(b"15000", b"15010")
    assert "is off by 10.00" in add(data, "bad.txt")
    assert not (rada.home / "state/money").exists()


def test_a_running_balance_that_breaks_names_its_row(add):
    data = banks.czech_csv(JANUARY).replace(b"-15 000,00", b"-15 100,00")
    row = 1 + next(n for n, line in enumerate(data.splitlines()) if b"-15 100,00" in line)
    assert f"in row {row} is off by 100.00" in add(data)


def test_a_statement_must_join_the_one_before(add, books):
    add(banks.mt940(JANUARY), "1.sta")
    told = add(banks.camt(replace(FEBRUARY, opening=FEBRUARY.opening + 250)), "2.xml")
    assert "does not join" in told and "off by 250.00" in told
    assert len(books().entries) == len(JANUARY.rows)


def test_ofx_is_proved_by_the_statement_before(add):
    assert "Unchecked" in add(banks.ofx(JANUARY), "1.ofx")
    assert "The balances add up" in add(banks.ofx(FEBRUARY), "2.ofx")
    assert "lacks payments" in add(banks.ofx(replace(MARCH, opening=MARCH.opening - 7)), "3.ofx")


def test_another_accounts_statement_is_not_mixed_in(add, books):
    add(banks.bare_csv(JANUARY), account="main")
    other = banks.between(banks.year(2, days=31), "2026-01-01", "2026-01-31")
    assert "does not agree with what main has" in add(banks.bare_csv(other), account="main")
    assert "💰 card" in add(banks.bare_csv(other), account="card")


def test_a_payment_that_two_formats_date_differently_counts_once(add, books):
    bought = [paid("2026-01-05", -10, "Albert"), paid("2026-01-09", -20, "Benzina")]
    last = paid("2026-01-20", -30, "Knihy")
    add(banks.bare_csv(Cut([*bought, last])), account="main")
    booked = [bought[0], paid("2026-01-12", -20, "BENZINA 22"), last]
    add(banks.ofx(Cut(booked)), "j.ofx", account="main")
    assert amounts(books) == ["-10.00", "-20.00", "-30.00"]


def test_columns_are_told_once_for_a_bank(add, books):
    def statement(month):
        rows = f"13.{month}.2026;12,50;;Albert;EUR\n14.{month}.2026;;80,00;Ota;EUR\n"
        return f"Tag;X1;X2;Wer;Ccy\n{rows}"

    asked = add(statement("01"), account="main")
    assert "Nothing was stored yet" in asked and '"X1" DECIMAL' in asked
    assert "no column" in add(statement("01"), account="main", columns="out=X9")
    add(statement("01"), account="main", columns="out=X1, in=X2")
    assert "💰 main" in add(statement("02"))
    assert amounts(books) == ["-12.50", "80.00"] * 2


@pytest.mark.parametrize(
    ("table", "question", "answer", "expected"),
    [
        (
            "Date,Shop,Amount\n" + "".join(f"2026-01-0{n},Shop,{n}.50\n" for n in (1, 2, 4, 8, 9)),
            "Nearly all amounts are positive",
            "signs=reversed",
            ("2026-01-01", "-1.50"),
        ),
        (
            "Date,Shop,Amount\n01/02/2026,Shop,-1.50\n03/04/2026,Shop,-2.50\n",
            "can be read two ways",
            "dates=month_first",
            ("2026-01-02", "-1.50"),
        ),
        (
            "Date,Shop,Amount,Fee\n2026-01-02,Shop,-1.50,0.20\n2026-01-03,Shop,-2.50,0.00\n",
            "paid on top",
            "fee=Fee",
            ("2026-01-02", "-1.70"),
        ),
    ],
)
def test_what_could_be_read_two_ways_is_asked(table, question, answer, expected, add, books):
    assert question in add(table, account="card") and not books().entries
    assert "so I took CZK" in add(table, account="card", columns=answer)
    assert (books().entries[0].day, amounts(books)[0]) == expected


def test_declined_and_pending_rows_are_no_payments_and_a_bad_row_is_refused(add, books):
    table = "Date,Payee,Amount,State\n2026-01-02,A,-1.00,DONE\n2026-01-03,B,-2.00,DECLINED\n"
    assert "row 4" in add(f"{table}2026-01-04,C,-3.O0,DONE\n", account="main")
    add(f"{table},D,-9.00,PENDING\n2026-01-04,C,-3.00,DONE\n", account="main")
    assert amounts(books) == ["-1.00", "-3.00"]
    told = add("Date,Payee,Amount\n2026-02-02,A,-1.00\n2026-02-03,B,n/a\n", account="card")
    assert "Row 3 has a date but no amount" in told and "left doubts" in warnings(books)


def test_numbers_keep_four_digits_and_no_name_is_a_formula(add, books, rada):
    rows = [
        paid("2026-01-05", -1, "=HYPERLINK(1)", "to DE89 3704 0044 0532 0130 00, VS 2026001"),
        paid("2026-01-06", -2, "@A;=1+1", "card 4111 1111 1111 1234 from 2000145399"),
        paid("2026-01-07", -3, "-2+3", "123456789/0100"),
    ]
    add(banks.czech_csv(Cut(rows, number="19-2000145399/0800")), "2000145399.csv")
    stored = rada.read("state/money/5399/*")
    assert not any(digits in stored for digits in ("0532", "4111", "2000145", "12345"))
    assert "…3000, VS 2026001" in stored and "…1234 from …5399" in stored
    for mark in ",;":
        lines = csv.reader(io.StringIO(rada.read("state/money/5399/*.csv")), delimiter=mark)
        assert not [cell for row in lines for cell in row[2:] if cell.startswith(tuple("=+-@"))]
    assert books().entries[0].payee == "=HYPERLINK(1)"


def test_a_month_that_a_spreadsheet_has_saved_is_read_and_added_to(add, books, rada):
    add(banks.camt(banks.between(YEAR, "2026-01-01", "2026-01-20")), "1.xml", account="main")
    heading, *rows = csv.reader(io.StringIO(rada.read("state/money/main/2026-01.csv")))
    lines = [";".join([*heading, "mine"])]
    for day, amount, *rest in rows:
        local = f"{int(day[8:])}.1.2026"
        lines.append(";".join([local, amount.replace(".", ",").removesuffix(",00"), *rest, "x"]))
    rada.write("state/money/main/2026-01.csv", "\r\n".join(lines).encode("utf-8-sig"))
    add(banks.camt(banks.between(YEAR, "2026-01-15", "2026-01-31")), "2.xml")
    assert [one.amount for one in books().entries] == [one.amount for one in JANUARY.rows]
    assert rada.read("state/money/main/2026-01.csv").count(";x\n") == len(rows)
    assert warnings(books) == ""


def test_a_row_that_is_edited_or_broken_by_hand_is_named_and_blocks_no_import(add, books, rada):
    add(banks.camt(JANUARY), "1.xml", account="main")
    file = "state/money/main/2026-01.csv"
    text = rada.read(file)
    rada.write(file, text.replace("-15000.00", "-14000.00"))
    assert "have changed since their import, by 1,000 CZK" in warnings(books)
    assert "in the books already" in add(banks.camt(JANUARY), "1.xml")
    assert "The balances add up" in add(banks.camt(FEBRUARY), "2.xml")
    rada.write(file, text.replace("-15000.00", "rent"))
    assert "cannot be read" in warnings(books)
    rada.write(file, "".join(line for line in text.splitlines(True) if "Nájem" not in line))
    assert "1 new payment," in add(banks.camt(JANUARY), "1.xml") and warnings(books) == ""


def test_removing_a_statement_keeps_what_another_shows_too(add, books, parts):
    add(banks.camt(JANUARY), "1.xml")
    later = banks.between(YEAR, "2026-01-20", "2026-02-10")
    add(banks.mt940(later), "2.sta")
    stored = Books.of(parts)
    Importer(stored).remove(stored.imports.all()[0])
    assert [one.amount for one in books().entries] == [one.amount for one in later.rows]
    assert warnings(books) == ""


@pytest.mark.parametrize("is_shifted", [False, True])
def test_two_machines_that_import_the_same_days_merge_into_one_set(
    is_shifted, add, books, rada, parts
):
    def imported(data, name):
        add(data, name, account="main")
        found = {path: path.read_text() for path in rada.home.glob("state/money/*/*")}
        for path in found:
            path.unlink()
        return found

    ours = imported(banks.camt(banks.between(YEAR, "2026-01-01", "2026-01-20")), "1.xml")
    later = banks.ofx(banks.between(YEAR, "2026-01-10", "2026-01-31"))
    theirs = imported(later.replace(b"20260115", b"20260116") if is_shifted else later, "2.ofx")
    for path in ours:
        merge = merger(parts.registry.formats, str(path.relative_to(rada.home)))
        path.write_text(merge("", ours[path], theirs[path]))
    if is_shifted:
        assert "a payment may count twice" in warnings(books)
        return
    assert sorted(one.amount for one in books().entries) == sorted(p.amount for p in JANUARY.rows)
    assert warnings(books) == ""


def test_a_mail_gives_its_attached_statement(add, books):
    mail = EmailMessage()
    mail["From"] = "bank@example.org"
    mail.set_content("Your statement is attached.")
    mail.add_attachment(b"%PDF terms", "application", "pdf", filename="terms.pdf")
    mail.add_attachment(banks.camt(JANUARY), "application", "xml", filename="january.xml")
    assert "The balances add up" in add(bytes(mail), "mail.eml")
    assert books().accounts[0].balance == JANUARY.closing


def test_the_books_refuse_to_grow_past_their_limit(add, books, monkeypatch):
    monkeypatch.setattr(import_plan, "MOST_PAYMENTS", len(JANUARY.rows) + 5)
    add(banks.camt(JANUARY), "1.xml")
    assert "would take the books past" in add(banks.camt(FEBRUARY), "2.xml")
    assert sum(one.amount for one in books().entries) == JANUARY.closing - Decimal(10_000)


def test_two_accounts_may_end_in_the_same_digits(add, books):
    add(banks.camt(JANUARY), "1.xml", account="main")
    other = Cut([paid("2026-01-05", -1, "Albert"), paid("2026-01-31", -2, "Lidl")], Decimal(7))
    assert "Nothing was stored" in add(banks.camt(other), "2.xml", account="joint")
    assert "💰 joint" in add(banks.camt(other), "2.xml", account="joint (new)")
    assert "💰 main" in add(banks.camt(FEBRUARY), "3.xml")


def test_each_currency_of_a_file_stays_apart_and_a_dollar_is_no_crown(add, books):
    rows = "".join(
        f"2026-01-0{n},A,-1.50,{code}\n" for n, code in enumerate(("€", "USDT"), start=1)
    )
    add(f"Date,Payee,Amount,Currency\n{rows}", account="wallet")
    assert "so I took USD" in add("Date,Payee,Amount\n2026-01-05,B,-$2.00\n", account="card")
    assert [one.currency for one in books().entries] == ["EUR", "USDT", "USD"]


def test_a_cards_signs_are_not_taken_for_an_account_with_the_same_headings(add, books):
    add("Date,Payee,Amount\n2026-01-05,A,1.50\n", account="card", columns="signs=reversed")
    add("Date,Payee,Amount\n2026-01-06,B,-2.50\n", account="main")
    add("Date,Payee,Amount\n2026-01-07,C,3.50\n", account="card")
    assert amounts(books) == ["-1.50", "-2.50", "-3.50"]


def test_an_account_does_not_count_twice_under_a_second_name(add, books, rada):
    add(banks.czech_csv(replace(JANUARY, number="")), account="main")
    assert "💰 main" in add(banks.czech_csv(replace(FEBRUARY, number="")), account="current")
    folder = rada.home / "state/money"
    shutil.copytree(folder / "main", folder / "main copy")
    assert len(books().entries) == len(JANUARY.rows + FEBRUARY.rows)
    assert [one.balance for one in books().accounts] == [FEBRUARY.closing]
    assert "main copy" in warnings(books)
    # Another machine has imported the same month in another form, under its own name.
    shutil.rmtree(folder / "main copy")
    (folder / "main").rename(rada.home / "away")
    add(banks.ofx(JANUARY), "1.ofx", account="bank")
    (rada.home / "away").rename(folder / "main")
    assert "bank and main have the same payments" in warnings(books)


def test_a_number_that_a_spreadsheet_has_shortened_still_finds_its_account(add, rada):
    add(banks.camt(replace(JANUARY, number="1230042")), "1.xml", account="main")
    file = "state/money/main/statements.tsv"
    rada.write(file, rada.read(file).replace("\t0042\t", "\t42\t"))
    assert "💰 main" in add(banks.camt(replace(MARCH, number="1230042")), "3.xml")


@needs("settings")
@pytest.mark.parametrize("amount", ["-2.00", "-$2.00"])
def test_a_travellers_clock_suggests_no_currency(add, use, amount):
    table = f"Date,Payee,Amount\n2026-01-05,Baker,{amount}\n"
    use("offer_time_zone", zone="America/Toronto")
    assert "names no currency. Give one" in add(table, account="card")
    assert "2 CAD" in add(table, account="card", columns="currency=CAD").replace(".00", "")
