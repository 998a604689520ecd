"""A sum of a table is right, or comes with a note that says which reading was taken."""

import re
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.documents import tables
from bot.documents.query import Choices
from tests.harness import needs
from workspaces.text import FileError

SPENT = "2027-05-03,Baker,-7.40\n2027-05-09,Tram,-31.15\n2027-05-20,Vet,-64.00\n"


def load(text, name="a.csv"):
    return tables.load(text.encode(), Path(name), Choices())[0]


def column(table, name):
    return next(one for one in table.columns if one.name == name)


def total(table, name="N"):
    return sum(column(table, name).numbers())


def notes(table):
    return " ".join(table.notes)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (f"{SPENT}2027-05-31,Obrat,-102.55", "-102.55"),
        (f"2027-05-31,Obrat,-102.55\n{SPENT}", "-102.55"),
        (f"{SPENT}2027-05-21,Pay,700\n2027-05-31,Wpływy,700\n2027-05-31,Wydatki,102.55", "597.45"),
        (f"2027-05-01,Solde initial,250\n{SPENT}2027-05-31,Solde final,147.45", "-102.55"),
        (f"2027-05-01,期初,250\n{SPENT}2027-05-31,借方,-102.55\n2027-05-31,期末,147.45", "-102.55"),
        (f"2027-05-01,Opening balance,250\n{SPENT}2027-05-31,Stand,147.45", "-102.55"),
        (
            f"{SPENT}2027-05-31,Mouvements,-102.55\n2027-06-02,Baker,-3.10\n2027-06-05,Tram,-9\n"
            "2027-06-30,Mouvements,-12.10\n2027-06-30,Cumul,-114.65",
            "-114.65",
        ),
    ],
    ids=["last", "first", "each side", "balances", "turnover", "one known word", "each month"],
)
def test_a_dated_row_that_adds_up_the_others_is_left_out_and_named(rows, expected):
    table = load(f"Day,What,N\n{rows}\n")
    assert total(table) == Decimal(expected) and "the other rows add up to them" in notes(table)


def test_a_total_of_two_sides_is_left_out_whatever_code_it_has():
    table = load(
        "Code;Day;What;Out;In\n20;1.5.2027;Baker;7,40;\n20;2.5.2027;Tram;3,15;\n"
        "20;3.5.2027;Pay;;700,00\n20;4.5.2027;Vet;64,00;\n82;31.5.2027;Apyvarta;74,55;700,00\n"
    )
    assert (total(table, "Out"), total(table, "In")) == (Decimal("74.55"), 700)


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("2027-05-03,Baker,-12\n2027-05-04,Tram,-18\n2027-05-05,Vet,-30", "equal to a sum.*Vet"),
        ("2027-05-03,Gym,-15\n2027-05-04,Gym,-15\n2027-05-05,Gym,-15\n2027-05-06,Gym,-45", "^$"),
        ("2027-05-03,Shoes,-80.50\n2027-05-04,Refund,80.50", "^$"),
    ],
)
def test_a_payment_that_happens_to_equal_a_sum_is_counted(rows, note):
    table = load(f"Day,What,N\n{rows}\n")
    assert table.size == len(rows.split("\n")) and re.search(note, notes(table))


@pytest.mark.parametrize(
    "rows",
    [
        f"2027-05-01,Cashback,5\n{SPENT}2027-05-28,Autopay,102.55",
        f"2027-05-28,Autopay,102.55\n{SPENT}2027-05-01,Cashback,5",
        "2027-05-02,Gym,-100\n2027-05-05,Vet,-200\n2027-05-07,Food,-300\n2027-05-31,Rent,-600",
        "2027-05-02,By card Gym,-10\n2027-05-05,By card Vet,-20\n2027-05-07,By card Inn,-30\n"
        "2027-05-21,By card Zoo,-60",
        "2027-05-02,Gym,-10\n2027-05-05,Vet,-20\n2027-05-21,Cash,-30\n2027-05-21,Barber,-30",
    ],
    ids=["repayment", "newest first", "month's end", "a word of all rows", "two on a day"],
)
def test_a_repayment_or_a_round_payment_at_the_end_is_no_total(rows):
    table = load(f"Day,What,N\n{rows}\n")
    assert table.size == len(rows.split("\n")) and "Counted, but equal" in notes(table)


@pytest.mark.parametrize("order", [1, -1])
def test_each_days_total_is_left_out_also_after_a_single_payment(order):
    rows = ["1,Inn,-5.50", "1,Napi,-5.50", "2,Gym,-10", "2,Bus,-2", "2,Napi,-12"]
    rows += ["3,Vet,-40", "3,Bus,-2", "3,Napi,-42"]
    table = load("Day,What,N\n" + "".join(f"2027-05-0{row}\n" for row in rows[::order]))
    assert (table.size, total(table)) == (5, Decimal("-59.50"))


def test_round_totals_of_months_under_like_names_are_all_left_out():
    table = load(
        "Day,What,N\n2027-04-01,Gym,-100\n2027-04-02,Vet,-200\n2027-04-30,Umsatz April,-300\n"
        "2027-05-01,Bus,-50\n2027-05-02,Inn,-150\n2027-05-31,Umsatz Mai,-200\n"
    )
    assert total(table) == -500


@pytest.mark.parametrize(("figure", "is_counted"), [("-110.00", True), ("-102.55", False)])
def test_a_months_total_that_does_not_add_up_is_named(figure, is_counted):
    table = load(f"Day,What,N\n{SPENT}2027-05-31,Total May,{figure}\n2027-06-02,Inn,-3.10\n")
    assert (table.size == 5) is is_counted and ("perhaps no payments" in notes(table)) is is_counted


def test_a_payment_from_a_wallets_balance_is_no_balance():
    table = load("Day,What,Funding Source,N\n2027-05-03,Hat,Balance,-8\n2027-05-04,Bus,Visa,-2\n")
    assert (total(table), table.notes) == (-10, [])


def test_payments_that_never_went_through_are_named():
    table = load("Day,N,State\n2027-05-03,-7.40,COMPLETED\n2027-05-04,-9.00,DECLINED\n")
    assert '"State" is DECLINED are counted' in notes(table)


@pytest.mark.parametrize(
    ("name", "one", "other"), [("Flat", "A", "B"), ("Who", "D", "K"), ("Card", "Debit", "Credit")]
)
def test_a_flat_a_person_or_a_kind_of_card_gives_no_sign(name, one, other):
    rows = f"2027-05-03,7.40,{one}\n2027-05-04,9.00,{other}\n2027-05-05,1.00,{one}\n"
    table = load(f"Day,N,{name}\n{rows}")
    assert total(table) == Decimal("17.40") and f'If "{name}"' in notes(table)


def test_signs_that_only_partly_agree_with_their_marks_are_named():
    table = load("Day,N,Side\n3.5.2027,8.00,debit\n4.5.2027,-8.00,debit\n5.5.2027,9.00,credit\n")
    assert 'do not always agree with "Side"' in notes(table)


@pytest.mark.parametrize(
    ("text", "is_said"),
    [
        ("Day,What,N\n2027-05-03,Wages,900.00\n2027-05-04,Rent,410.50\n", True),
        ("Den;Popis;Částka\n3.5.2027;Mzda;31000\n4.5.2027;Nájem;9000\n", True),
        ("Day,N,Balance\n2027-05-03,9.00,4.00\n2027-05-04,6.50,-2.50\n", True),
        ("Day,Paid out\n2027-05-03,9.00\n2027-05-04,6.50\n", False),
        ("Day,Out,In\n2027-05-03,9.00,\n2027-05-04,,6.50\n", False),
        ("Day,Steps\n2027-05-03,9000\n2027-05-04,6500\n", False),
    ],
    ids=["cents", "whole crowns", "overdraft", "one side", "two sides", "no money"],
)
def test_a_statement_with_no_signs_says_so(text, is_said):
    assert ("has no signs" in notes(load(text))) is is_said


def test_small_counts_that_add_up_by_chance_are_all_counted():
    rows = (f"2027-05-0{at + 1},w{at},{count}\n" for at, count in enumerate([1, -1, 1, 1, 2, 4, 8]))
    table = load("Day,What,N\n" + "".join(rows))
    assert (table.size, table.notes) == (7, [])


def test_a_first_row_that_may_be_a_balance_is_named():
    table = load(f"Day,What,N\n2027-05-01,Nyitó,250\n{SPENT}2027-05-31,Záró,147.45\n")
    assert total(table) == Decimal("147.45") and "perhaps the opening balance" in notes(table)


def test_what_moves_the_balance_is_no_total():
    table = load(
        "Day,What,N,Left\n2027-05-03,Baker,-7.40,492.60\n2027-05-09,Tram,-31.15,461.45\n"
        "2027-05-20,Vet,-64.00,397.45\n2027-05-21,Shoes,-102.55,294.90\n"
    )
    assert (table.size, table.notes) == (4, [])


@pytest.mark.parametrize("order", [1, -1])
def test_a_running_balance_that_does_not_follow_names_the_row(order):
    rows = ["1.5.2027,-10.10,89.90", "2.5.2027,-5.00,84.90", "3.5.2027,-2.25,82.65"]
    rows.append("9.5.2027,-1.00,41.65")
    table = load("\n".join(["Day,N,Egyenleg", *rows[::order]]))
    assert re.search(f"does not follow.*at row {5 if order == 1 else 2}", notes(table))


def test_payments_that_do_not_lead_to_the_closing_balance_are_named():
    table = load(f"Day,What,N\n2027-05-01,Opening balance,250\n{SPENT},Closing balance,100\n")
    assert "does not follow" in notes(table)


@pytest.mark.parametrize(
    ("out", "into"),
    [
        *(("S", "H"), ("D", "C"), ("Af", "Bij"), ("Debit", "Credit"), ("支出", "收入")),
        *(("výdaj", "příjem"), ("-", "+"), ("", "CR"), ("OUT", "IN"), ("Obciążenie", "Uznanie")),
    ],
)
def test_another_column_gives_the_sign(out, into):
    table = load(f"Day;Side;N\n3.5.2027;{out};7,40\n4.5.2027;{into};700,00\n5.5.2027;{out};3,10\n")
    assert total(table) == Decimal("689.50") and 'takes its sign from "Side"' in notes(table)


def test_the_balance_tells_what_unknown_marks_mean():
    table = load(
        "Day,Yön,N,Bakiye\n2027-05-03,Borç,7.40,92.60\n2027-05-04,Alacak,700.00,792.60\n"
        "2027-05-05,Borç,3.10,789.50\n"
    )
    assert total(table) == Decimal("689.50") and total(table, "Bakiye") > 0


def test_unknown_marks_with_no_balance_are_named():
    table = load("Day,Yön,N\n2027-05-03,B,7.40\n2027-05-04,Ç,700.00\n2027-05-05,B,3.10\n")
    assert re.search(r'has no signs.*"Yön" \(B, Ç\)', notes(table))


def test_signs_that_are_there_stay_and_so_does_the_balance():
    table = load("Day,N,Side,Rest\n2027-05-03,-350,outflow,20.56\n2027-05-04,90,inflow,999.56\n")
    assert (total(table), total(table, "Rest"), table.notes) == (-260, Decimal("1020.12"), [])


def test_a_row_of_neither_side_is_in_no_sum_and_is_not_lost():
    table = load("Day,Side,N\n2027-05-03,支出,7.40\n2027-05-04,收入,9.00\n2027-05-05,/,500.00\n")
    assert total(table) == Decimal("1.60") and total(table, "N unsigned") == Decimal("516.40")


@pytest.mark.parametrize("refund", ["+$8.00", "+ 8.00", "8.00 CR"])
def test_where_only_some_have_a_sign_the_others_are_money_out(refund):
    table = load(
        f"Day,What,N\n2027-05-03,Hat,$8.00\n2027-05-04,Bus,$2.20\n2027-05-05,Back,{refund}"
    )
    assert total(table) == Decimal("-2.20") and "Only some" in notes(table)


@pytest.mark.parametrize("blank", ["---", "?", "k.A.", "no data", "/"])
def test_a_column_is_numbers_however_often_a_placeholder_stands_in_it(blank):
    values = [blank, "104", blank, "87", blank, blank, blank]
    table = load("Walk,N\n" + "".join(f"w{at},{value}\n" for at, value in enumerate(values)))
    assert max(column(table, "N").numbers()) == 104 and table.size == 7


def test_a_unit_beside_every_number_is_the_columns():
    weights = column(load("Who;N\nEva;82,5 kg\nJan;101 kg\n"), "N")
    assert (weights.values, weights.unit) == (["82.5", "101"], "kg")


def test_several_currencies_in_a_column_of_their_own_are_named():
    table = load("Day,N,Billing currency\n2027-05-03,-1.50,HKD\n2027-05-04,-2.00,CNY\n")
    assert "several currencies (CNY, HKD)" in notes(table)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_row_of_several_dates_is_no_header(count):
    rows = (
        f"2027-05-0{n} 08:00,2027-05-0{n} 09:00,Nap,2027-06-0{n}\n" for n in range(1, count + 1)
    )
    table = load("Start,End,What,Saved\n" + "".join(rows))
    assert (table.size, table.names[0]) == (count, "Start")


def test_years_are_a_header_only_above_other_values():
    assert load("Car,From,To\nFiat,2019,2020\nKia,2020,2024\n").size == 2
    assert load("Item,2027-01-01,2027-02-01,2027-03-01\nFood,5,6,7\n").names[1] == "2027-01-01"


@pytest.mark.parametrize(
    "rows",
    [
        "3.5.2027,CARD,4.10\n,Tea room\n,884213\n4.5.2027,CARD,9.00\n,Garage,\n",
        "3.5.2027,CARD,4.10\n\n,Tea room 884213\n\n4.5.2027,CARD,9.00\n\n,Garage\n",
        "3.5.2027,CARD,\n,Tea room 884213,4.10\n4.5.2027,CARD,\n,Garage,9.00\n",
    ],
)
def test_a_payment_goes_on_in_the_next_rows(rows):
    table = load(f"Day,What,N\n{rows}")
    assert column(table, "What").values == ["CARD Tea room 884213", "CARD Garage"]
    assert column(table, "N").values == ["4.10", "9.00"]


@pytest.mark.parametrize(
    "row",
    [
        "2027-05-03\t,Kiosk,4.10,55\t, ,",
        '\t2027-05-03,\t"Kiosk, A",\t4.10,\t55',
        "3.5.2027;a|b;4,10;5;",
    ],
)
def test_a_mark_that_is_in_every_row_but_parts_nothing_is_no_separator(row):
    head = "Day;Shop;N;Order" if ";" in row else "Day,Shop,N,Order"
    assert total(load("\n".join([head, row, row, row]))) == Decimal("12.30")


@pytest.mark.parametrize("form", ["%Y%m%d", "%d%m%Y", "%Y%m%d093000", "%Y%m%d.0"])
def test_packed_dates_are_dates_under_any_name(form):
    days = [date(2027, 5, 23), date(2027, 6, 14)]
    table = load("Könyvelés;N\n" + "".join(f"{day:{form}};-4,10\n" for day in days))
    assert [value[:10] for value in table.columns[0].values] == list(map(str, days))


def test_beside_real_dates_eight_digits_stay_a_number():
    assert load("Day,Invoice\n3.5.2027,20270101\n4.5.2027,20270102\n").columns[1].is_number


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Dear Eva,\nthe rent is 900, as before.\nYours\nJan\n"),
        ("a.txt", "5/3/27, 10:02 - Jan: Late\n5/3/27, 10:04 - Eva: Fine, see you\n"),
        ("a.qif", "!Type:Bank\nD05/03/2027\nT-1,200.00\n^\n"),
        ("a.csv", '[{"day": "2027-05-03", "n": 5},\n{"day": "2027-05-04", "n": 6}]'),
        ("a.gpc", "0740000001234567890Novak 010527\n0750000001234567890000012500 030527\n"),
        ("a.csv", "0740000001234567890Novak 010527\n0750000001234567890000012500 030527\n"),
        ("a.txt", "03.05.2027 Baker -7,40\n04.05.2027 Tram -3,10\n"),
    ],
)
def test_what_is_no_table_is_not_queried_as_one(name, text):
    with pytest.raises(FileError, match="is no table"):
        load(text, name)


@pytest.mark.parametrize("text", ["Day\tN\n3.5.2027\t4\n", "| Who | N |\n|---|---|\n| Eva | 4 |\n"])
def test_a_table_under_another_name_is_one(text):
    table = load(text, "a.txt")
    assert (table.size, total(table)) == (1, 4)


@settings(max_examples=60)
@given(
    st.lists(st.integers(-99_999, 99_999).filter(bool), min_size=1, max_size=12),
    st.booleans(),
)
def test_no_payment_is_left_out_in_silence(cents, has_balance):
    amounts = [Decimal(one).scaleb(-2) for one in cents]
    lines = ["Day,What,N,Left" if has_balance else "Day,What,N"]
    for at, amount in enumerate(amounts):
        left = f",{5000 + sum(amounts[: at + 1])}" if has_balance else ""
        lines.append(f"{date(2027, 5, 1) + timedelta(at)},{'abcdefghijkl'[at] * 3},{amount}{left}")
    table = load("\n".join(lines))
    is_said = "Left out" in notes(table) and not has_balance
    assert total(table) == sum(amounts) or is_said


@needs("tables")
def test_a_pivot_finds_its_own_columns_and_text_is_not_compared_in_silence(use, rada):
    rada.write("workspaces/coach/artifacts/a.csv", "Kind,N,Lap\nRun,2,9:30\nSwim,5,10:15\n")

    def ask(sql):
        return use("query_table", path="artifacts/a.csv", sql=sql)

    assert ask("PIVOT (SELECT Kind, N FROM data) ON Kind USING SUM(N)").endswith("Swim\n2 | 5")
    assert "must be a SELECT" in ask("CREATE TABLE x AS PIVOT data ON Kind")
    assert "compared letter by letter" in ask("SELECT MAX(Lap) FROM data")


CELLS = (
    *(
        "",
        "--",
        "S",
        "H",
        "CR",
        "Total",
        "Balance",
        "Shop",
        "EUR",
        "3 kg",
        "+4.50",
        "-4.50",
        "9.00",
    ),
    *("0", "20", "40", "2027-05-31", "31.5.2027", "20270531", "2026", "2027", "1e3", "5."),
)


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), max_size=7))
def test_any_cells_give_a_table_that_sql_can_load_or_a_refusal(rows):
    with suppress(FileError):
        table = load("\n".join(map(";".join, rows)))
        assert {len(one.values) for one in table.columns} == {table.size}
        assert len(set(table.names)) == len(table.names)
        assert all(one.numbers() or not table.size for one in table.columns if one.is_number)
