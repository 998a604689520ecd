"""What the books answer: sums, categories, what recurs, and what lies ahead."""

from decimal import Decimal

import pytest

from bot.features.money import memo
from bot.features.money.books import Books
from tests.bot.features.money import banks
from tests.bot.features.money.banks import Cut, paid

YEAR = banks.year(1, days=120, a_day=1)
SPENT = "SELECT category, -sum(amount) FROM data WHERE kind = 'spending' GROUP BY 1 ORDER BY 1"


def rows_in(answer):
    return [line for line in answer.split("\n") if " | " in line][1:]


@pytest.mark.parametrize("write", [banks.camt, banks.bare_csv, banks.czech_csv])
def test_a_gap_is_named_in_each_answer_that_spans_it(write, add, ask):
    for first, last in (("01-01", "01-31"), ("03-01", "03-31"), ("04-01", "04-30")):
        add(write(banks.between(YEAR, f"2026-{first}", f"2026-{last}")), account="main")
    for sql in (
        "SELECT sum(amount) FROM data",
        "SELECT min(amount) FROM data WHERE payee = 'Albert' AND month(date) < 3",
        "SELECT count(*) FROM data WHERE date = '2026-02-14'",
    ):
        assert ask(sql).count("Tell the person: main ") == 1
    assert "Tell the person" not in ask("SELECT sum(amount) FROM data WHERE date > '2026-03-05'")


def test_currencies_are_never_added_together(add, ask):
    add(banks.camt(Cut([paid("2026-01-05", -100, "Albert")])), "a.xml")
    add(
        banks.camt(Cut([paid("2026-01-05", -4, "Lidl")], number="7654321", currency="EUR")), "b.xml"
    )
    assert "That adds up CZK, EUR" in ask("SELECT sum(amount) FROM data")
    assert "That adds up" in ask("SELECT sum(amount), max(currency) FROM data")
    assert "That adds up" in ask("SELECT sum(amount) FROM data WHERE currency IN ('CZK', 'EUR')")
    converted = "SELECT sum(amount * CASE currency WHEN 'EUR' THEN 25 ELSE 1 END) FROM data"
    assert ask(converted).endswith("\n-200.00")
    ranked = "SELECT currency, sum(amount) FROM data GROUP BY 1 ORDER BY 2 LIMIT 1"
    assert rows_in(ask(ranked)) == ["CZK | -100.00"]
    assert ask("SELECT sum(amount) FROM data WHERE payee = 'Lidl'").endswith("\n-4.00")
    by_account = ask("SELECT account, sum(amount) FROM data GROUP BY 1 ORDER BY 1")
    assert rows_in(by_account) == ["4321 | -4.00", "5399 | -100.00"]


def test_a_transfer_is_neither_and_a_refund_lowers_its_category(add, ask, use):
    main = [
        paid("2026-01-05", -900, "Zalando"),
        paid("2026-01-06", -5000, "Jan Dvořák", "na 1234567/0800"),
        paid("2026-01-08", -250, "Benzina"),
        paid("2026-01-09", 400, "Zalando"),
        paid("2026-01-10", 52_000, "Acme"),
        paid("2026-01-11", -700, "Card top-up"),
    ]
    savings = [
        paid("2026-01-07", 5000, "Příchozí úhrada"),
        paid("2026-01-08", 250, "Petra Malá", "za lístky"),
        paid("2026-01-12", 700, "Deposit"),
    ]
    add(banks.camt(Cut(main)), "main.xml", account="main")
    add(banks.camt(Cut(savings, number="1234567/0800")), "savings.xml", account="savings")
    kinds = "SELECT kind, sum(amount) FROM data GROUP BY 1 ORDER BY 1"
    assert rows_in(ask(kinds)) == ["income | 52250.00", "spending | -750.00", "transfer | 0.00"]
    assert "as they reached another: 1" in ask(kinds)
    use("categorize", match="zalando", category="Clothes")
    assert rows_in(ask(SPENT)) == ["clothes | 500.00", "uncategorized | 250.00"]


def test_rules_hold_for_the_past_and_the_future_and_can_be_edited(add, ask, use, rada):
    rows = [paid("2026-01-05", -100, "KAVÁRNA Lípa"), paid("2026-01-05", -30, "Kavárna Lípa")]
    add(banks.bare_csv(Cut(rows)), account="main")
    assert "it has 2 payments" in use("categorize", match="kavarna", category="food")
    use("categorize", match="Kavárna", category="coffee")
    assert rada.read("state/money/rules.md").count("→") == 1
    add(banks.bare_csv(Cut([paid("2026-01-06", -5, "Kavárna 24", "50%_off")])))
    assert rows_in(ask(SPENT)) == ["coffee | 135.00"]
    single = {"match": "lipa", "category": "gifts"}
    assert "fits: -100.00, -30.00" in use("categorize", **single, on="2026-01-05")
    use("categorize", **single, on="2026-01-05 -100")
    rada.write(
        "state/money/rules.md", rada.read("state/money/rules.md") + "* kavarna 24 -> Night\n"
    )
    assert rows_in(ask(SPENT)) == ["coffee | 30.00", "gifts | 100.00", "night | 5.00"]
    rada.write("state/money/rules.md", "- albert groceries\n")
    assert "this is no rule" in ask(SPENT)


def test_an_expense_that_was_told_counts_once_when_its_statement_comes(add, ask, use):
    use.said += ["I spent 540 CZK at Albert", "Paid 80 CZK in cash for parking"]
    for value, note, quote in zip((540, 80), ("groceries", "car"), use.said, strict=True):
        use("track", series="spending", value=value, quote=quote, note=note, at="2027-03-01")
    assert rows_in(ask(SPENT)) == ["car | 80.00", "groceries | 540.00"]
    rows = [paid("2027-03-02", -80, "Trafika"), paid("2027-03-03", -539.9, "ALBERT 0711")]
    add(banks.camt(Cut(rows)), "march.xml")
    assert rows_in(ask(SPENT)) == ["car | 80.00", "groceries | 539.90", "uncategorized | 80.00"]
    assert "count as cash" not in ask(SPENT)
    use.said.append("About 500 CZK at Albert")
    use("track", series="spending", value=500, quote=use.said[-1], at="2027-03-03")
    assert "are in no statement, and count as cash: 500 CZK" in ask(SPENT)


def steady_life():
    """From September to February. Netflix goes up in January, and the gym stops in December."""
    rows = []
    for month in ("2026-09", "2026-10", "2026-11", "2026-12", "2027-01", "2027-02"):
        rows += [
            paid(f"{month}-03", -239 if month < "2027" else -279, "NETFLIX.COM 8812"),
            paid(f"{month}-10", 50_000, "Acme"),
            paid(f"{month}-15", -15_000, "Byty Novák"),
            *([paid(f"{month}-20", -900, "Gym")] if month < "2027" else []),
        ]
    rows += [paid("2026-10-07", -12_000, "Ikea"), paid("2027-01-22", -6100, "Alza")]
    return banks.between(sorted(rows), "2026-09-01", "2027-02-28")


def test_recurring_payments_have_a_next_date_a_rise_and_an_end(add, ask):
    add(banks.camt(steady_life()), "half.xml")
    sql = "SELECT payee, amount, next, amount_before, status FROM data"
    assert rows_in(ask(sql, "money:recurring")) == [
        "Acme | 50000.00 | 2027-03-10 |  | active",
        "Byty Novák | -15000.00 | 2027-03-15 |  | active",
        "Gym | -900.00 |  |  | stopped",
        "NETFLIX.COM 8812 | -279.00 | 2027-03-03 | -239.00 | risen",
    ]


def test_a_forecast_follows_its_changes_and_shows_what_it_assumes(add, ask):
    life = steady_life()
    add(banks.camt(life), "half.xml")

    def by_august(changes):
        answer = ask(
            "SELECT balance FROM data WHERE month = '2027-08-01'", f"money:forecast{changes}"
        )
        return Decimal(answer.rpartition("\n")[2])

    # 18,100 in 181 days is 100 a day, and there are 184 days from March to August.
    usual = life.closing + 6 * (50_000 - 15_000 - 279) - 18_400
    assert by_august("") == usual
    assert by_august("; spend 4000 from 2027-06") == usual - 12_000
    assert by_august("; no income from 2027-04 for 3 months") == usual - 150_000
    assert by_august("; no netflix from 2027-07; earn 5 on 2027-05-02") == usual + 563
    changed = ask("", "money:forecast; no income from 2027-04 for 2 months")
    assert "With these changes: no income from 2027-04-01 to 2027-05-31." in changed
    whole = ask("", "money:forecast; 3 months")
    assert len(rows_in(whole)) == 4 and "Byty Novák -15000.00 each month" in whole
    assert f"starts from {life.closing:.2f} on 2027-02-28" in whole
    assert "cannot be read" in ask("", "money:forecast; rent goes up")
    assert 'is called "spotify"' in ask("", "money:forecast; no spotify")
    assert "outside the forecast" in ask("", "money:forecast; spend 1 on 2026-06-01")


def test_only_those_who_keep_the_books_and_cannot_publish_read_them(add, ask, use, rada):
    add(banks.camt(Cut([paid("2026-01-05", -123, "Lékárna")])), "a.xml")
    rada.write("workspaces/business/AGENTS.md", "You advise on business.")
    for name, tools, may_read in (
        ("business", "tools: []", True),
        ("business", "tools: [query_table, publish]", False),
        ("coach", "tools: [query_table, read_file]", False),
        ("coach", "tools: [query_table, import_statement]", True),
    ):
        rada.bound(name, tools)
        use.persona = name
        assert ("Lékárna" in ask("FROM data")) == may_read
    assert "Refused" in use("read_file", path="../../state/money/5399/2026-01.csv")


def test_a_private_advisors_statement_is_hidden_from_the_other(add, ask, use, rada):
    rada.write("workspaces/finance/AGENTS.md", "---\nprivate: true\n---\nYou advise on money.")
    add(banks.camt(Cut([paid("2026-01-05", -123, "Lékárna")])), "a.xml")
    assert "Lékárna" in ask("FROM data")
    rada.write("workspaces/business/AGENTS.md", "You advise on business.")
    use.persona = "business"
    answer = ask("FROM data")
    assert "Lékárna" not in answer and "5399" not in answer and "are private" in answer


def test_no_name_and_no_chance_likeness_moves_a_payment_to_the_wrong_kind(add, ask, rada):
    main = [
        paid("2026-01-05", -700, "Udemy"),
        paid("2026-01-06", -3000, "Tax office"),
        paid("2026-01-07", -1000, "Ota Malý"),
        paid("2026-01-08", 800, "Ota Malý"),
        paid("2026-01-09", 800, "Ota Malý"),
        paid("2026-01-15", -60, "Power", "ref 900000004567"),
    ]
    add(banks.camt(Cut(main)), "main.xml", account="main")
    savings = [paid("2026-01-01", 1, "Interest"), paid("2026-01-31", 2, "Interest")]
    add(banks.camt(Cut(savings, number="1234567")), "savings.xml", account="savings")
    rada.write("state/money/rules.md", "- udemy → learning\n- tax office → income tax\n")
    kinds = "SELECT kind, sum(amount) FROM data GROUP BY 1 ORDER BY 1"
    assert rows_in(ask(kinds)) == ["income | 803.00", "spending | -3960.00"]


def test_an_expense_that_was_told_in_euros_counts_once_on_a_card_in_crowns(add, ask, use):
    use.said += ["Lunch was 20 EUR", "The museum was 12 EUR"]
    for value, quote in zip((20, 12), use.said, strict=True):
        use("track", series="spending", value=value, unit="EUR", quote=quote, at="2027-03-02")
    rows = [paid("2027-03-01", -5, "Albert"), paid("2027-03-04", -505, "Wirt", "20,00 EUR")]
    add(banks.camt(Cut(rows)), "march.xml")
    answer = ask("SELECT currency, sum(amount) FROM data GROUP BY 1 ORDER BY 1")
    assert rows_in(answer) == ["CZK | -510.00", "EUR | -12.00"]
    assert "Tell the person: Expenses that you told me" in answer and "cash: 12 EUR" in answer


def test_a_change_of_banks_does_not_double_the_usual_spending(add, ask):
    old = [paid("2026-10-01", -1500, "Ikea"), paid("2026-11-29", -4500, "Alza")]
    new = [paid("2026-12-31", -2000, "Lidl"), paid("2027-02-28", -4000, "Tesco")]
    add(banks.camt(Cut(old, Decimal(6000), number="1234567")), "old.xml", account="old")
    add(banks.camt(Cut(new)), "new.xml", account="new")
    answer = ask("SELECT spending FROM data WHERE month = '2027-04-01'", "money:forecast")
    # Sixty days count as two mean months, and April is a little shorter than one.
    assert "and costs 3,000 CZK" in answer and answer.endswith("\n-2958.90")
    assert "taken to be closed" in answer


def test_a_short_statement_counts_its_pay_and_its_rent_once_a_month(add, ask):
    month = [paid("2027-02-01", 41000, "Employer"), paid("2027-02-22", -17000, "Landlord")]
    add(banks.camt(Cut(month)), "february.xml", account="main")
    assert "month brings 41,000 CZK and costs 17,000 CZK" in ask("FROM data", "money:forecast")


def test_seven_weeks_with_two_salaries_count_as_two_months(add, ask):
    months = [paid("2027-01-05", 38000, "Employer"), paid("2027-02-27", 42000, "Clinic")]
    add(banks.camt(Cut(months)), "winter.xml", account="main")
    assert "a usual month brings 40,000 CZK" in ask("FROM data", "money:forecast")


def test_what_is_kept_of_large_books_follows_each_change(add, ask, rada, parts, monkeypatch):
    def kept():
        files = (one for one in (rada.home / "run/money").rglob("*") if one.is_file())
        return b"".join(one.read_bytes() for one in files)

    add(banks.camt(steady_life()), "half.xml", account="main")
    rada.write("state/money/rules.md", "- byty → rent\n- com 88 → fun\n- netflix → tv\n")
    plain = ask("FROM data")
    monkeypatch.setattr(memo, "FEWEST", 1)
    assert ask("FROM data") == ask("FROM data") == plain and b"Ikea" in kept()
    month = "state/money/main/2026-10.csv"
    rada.write(month, rada.read(month).replace("Ikea", "Jysk Brno"))
    assert ask("FROM data") == plain.replace("Ikea", "Jysk Brno") and b"Ikea" not in kept()
    for path in (rada.home / "run/money").glob("months-*/*"):
        path.write_bytes(path.read_bytes()[:-9])
    rada.write(month, rada.read(month).replace("Jysk Brno", "Ikea"))
    assert ask("FROM data") == plain
    rada.write("state/money/rules.md", "- byty → flat\n- netflix → tv\n- flix.com 88 → fun\n")
    assert rows_in(ask(SPENT))[:2] == ["flat | 90000.00", "fun | 1514.00"]
    Books.of(parts).forget()
    assert not kept()
