"""A year's statements give the same books, however they are cut, ordered and interrupted."""

import csv
import os
import random
import shutil
import subprocess
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from unittest import mock

import pytest

from bot.features.money import journal, wording
from bot.features.money.books import Books
from state import files
from tests.bot.features.money import banks, printers
from tests.bot.features.money.banks import Cut, paid


class Killed(BaseException):
    pass


def cuts(rows, chance):
    """Each begins within the one before, or on the day after it."""
    first = date(2026, 1, 1)
    while True:
        last = min(first + timedelta(chance.randint(20, 70)), date(2026, 12, 31))
        yield banks.between(rows, first, last)
        if last.month == 12 and last.day == 31:
            return
        first = last + timedelta(1 - chance.choice((0, 0, 1, 5, 18)))


def dying_at(write):
    """Ends the process at that write, before or after the file is in place."""
    replace = files.replace
    left = [write]

    def dying(path, *arguments, **options):
        left[0] -= 1
        if left[0] != 0:
            stamp = replace(path, *arguments, **options)
        if left[0] in (0, -1):
            raise Killed
        left[0] -= 1
        return stamp

    return mock.patch.object(files, "replace", dying)


def held(books):
    return Counter((one.day, one.amount) for one in books().entries)


@pytest.mark.parametrize("seed", range(4))
def test_a_year_in_any_order_with_kills_gives_the_same_books(seed, parts, add, books):
    chance = random.Random(seed)
    rows = banks.year(seed, a_day=1)
    writers = [*banks.FORMATS.items(), ("pdf", printers.carried_over)]
    statements = []
    for cut in cuts(rows, chance):
        ending, write = chance.choice(writers)
        statements.append((write(cut), f"{cut.first}.{ending}"))
    statements += chance.sample(statements, 2)
    chance.shuffle(statements)
    for data, name in statements:
        before = held(books)
        with dying_at(chance.randint(1, 8)), suppress(Killed), parts.store.db.transaction():
            add(data, name, account="main")
        after_kill = held(books)
        assert "💰 main" in add(data, name, account="main")
        assert after_kill in (before, held(books))
    assert held(books) == Counter((str(one.day), one.amount) for one in rows)
    assert list(wording.holes(books())) == []
    assert books().accounts[0].balance == Cut(rows).closing


@pytest.mark.parametrize("seed", range(4))
def test_balances_tell_equal_coffees_apart_where_statements_end_within_a_day(seed, add, books):
    chance = random.Random(seed)
    rows = banks.year(seed, days=25, a_day=3)
    ends = [*range(20, len(rows) - 10, 20), len(rows)]
    starts = [0, *(end - chance.choice((0, 0, 1, 2)) for end in ends[:-1])]
    parts = list(zip(starts, ends, strict=True))
    chance.shuffle(parts)
    for start, end in parts:
        opening = 10_000 + sum((one.amount for one in rows[:start]), Decimal())
        assert "💰" in add(banks.czech_csv(Cut(rows[start:end], opening)))
    assert held(books) == Counter((str(one.day), one.amount) for one in rows)
    assert list(wording.holes(books())) == []


def test_hledger_agrees_with_the_exports_sums(parts, add, use, books, tmp_path):
    assert shutil.which("hledger"), "Run: sudo apt install hledger"
    rows = banks.year(7, days=90)
    odd = [
        paid("2026-03-31", -1.5, "(*) A; date:2001-01-01 | B"),
        paid("2026-03-31", 300, "Albert", "vratka"),
        paid("2026-03-31", -2000, "Spořicí účet"),
    ]
    add(banks.camt(Cut(rows + odd)), "main.xml", account="main")
    saved = [paid("2026-03-31", 2000, "Převod")]
    add(banks.camt(Cut(saved, Decimal(5), number="1234567")), "savings.xml", account="savings")
    euros = [paid("2026-02-02", -1234.567, "Albert")]
    add(banks.ofx(Cut(euros, number="7654321", currency="EUR")).replace(b".57<", b".567<"), "e.ofx")
    use("categorize", match="albert", category="food:  shops; daily")
    file = tmp_path / "all.journal"
    file.write_text(journal.write(Books.of(parts).scope()), "utf-8")
    command = ["hledger", "-f", file, "balance", "-O", "csv", "--layout=bare", "-N"]
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C.UTF-8"}
    )
    assert done.stderr == ""
    _, *lines = csv.reader(done.stdout.splitlines())
    theirs = {(account, currency): Decimal(amount) for account, currency, amount in lines}
    ours = defaultdict(Decimal)
    for one in books().entries:
        top = {"spending": "expenses", "income": "income"}.get(one.kind)
        if top:
            ours[f"{top}:{one.category.replace(';', ',')}", one.currency] -= one.amount
    ours |= {(f"assets:{one.account}", one.currency): one.balance for one in books().accounts}
    assert {key: value for key, value in theirs.items() if key[0] != "equity:opening"} == ours
    assert theirs["assets:main", "CZK"] == Cut(rows + odd).closing
    food = -sum(one.amount for one in rows + odd if one.payee == "Albert")
    assert theirs["expenses:food: shops, daily", "CZK"] == food
