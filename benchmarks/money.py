"""The books at their limit, in a real process. docs/figures.md has the method."""

import argparse
import asyncio
import random
import shutil
import statistics
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

import psutil

from benchmarks.speed import print_table
from benchmarks.stalls import WORKER, Bench, with_bench
from bot.features.money.coverage import month_after
from bot.features.money.records import (
    CHECKED,
    FOLDER,
    IMPORTS,
    MOST_PAYMENTS,
    PAYMENT_FORM,
    Import,
    list_of,
)
from tests.bot.features.money import banks, printers
from tests.bot.features.money.banks import Cut, Paid
from tests.fakes.model import call
from tests.harness import Rada

_ROWS = 1000
_MONTHS = 120
_ACCOUNTS = 4
_RULES = 200
_RUNS = 3
_EDITED = f"{FOLDER}/account-1/2025-12.csv"
_QUERIES = {
    "A sum by month and category": (
        "money",
        "SELECT date_trunc('month', date), category, sum(amount) FROM data GROUP BY ALL LIMIT 9",
    ),
    "Recurring payments": ("money:recurring", ""),
    "A forecast": ("money:forecast; spend 4000", ""),
}


class Bank:
    """It writes statements that join, with 2,000 payees and a text of its own in each row."""

    def __init__(self) -> None:
        self.chance = random.Random(1)
        letters = "abcdeěfghiíklmnoprřstuvz"
        self.payees = ["".join(self.chance.choices(letters, k=9)).title() for _ in range(2000)]
        self.balances: dict[int, Decimal] = {}

    def statement(self, account: int, first: date, last: date, size: int) -> Cut:
        chance = self.chance
        days = sorted(
            first + timedelta(chance.randint(0, (last - first).days)) for _ in range(size)
        )
        rows = [
            Paid(
                day,
                Decimal(chance.randint(-150_000, 8_000) or 1) / 100,
                chance.choice(self.payees),
                f"Platba kartou, ref {chance.randint(1, 10**9)}",
            )
            for day in days
        ]
        cut = Cut(rows, self.balances.get(account, Decimal()), first, last, f"1000000{account}")
        self.balances[account] = cut.closing
        return cut


def _csv(cut: Cut) -> bytes:
    """No encoding can be guessed from made-up names."""
    return banks.czech_csv(cut).decode("cp1250").encode()


def fill(rada: Rada, bank: Bank, size: int) -> date:
    """Writes ten years, a statement for each account and month. Returns the day after them."""
    first = date(2016, 1, 1)
    listed = defaultdict(list)
    for _ in range(_MONTHS):
        following = month_after(first)
        for account in range(_ACCOUNTS):
            cut = bank.statement(account, first, following - timedelta(1), size)
            name = f"s{account}{first:%Y%m}000"
            rows = (
                f'{one.day},{one.amount:.2f},CZK,{one.payee},"{one.text}",,{name},,p{n:010}\n'
                for n, one in enumerate(cut.rows)
            )
            heading = ",".join(PAYMENT_FORM.names) + "\n"
            rada.write(f"{FOLDER}/account-{account}/{first:%Y-%m}.csv", heading + "".join(rows))
            statement = Import(
                id=name,
                first=str(cut.first),
                last=str(cut.last),
                currency="CZK",
                opening=f"{cut.opening:.2f}",
                closing=f"{cut.closing:.2f}",
                payments=str(size),
                total=f"{cut.closing - cut.opening:.2f}",
                proof=CHECKED,
                number=cut.number[-4:],
            )
            listed[list_of(f"account-{account}")].append(statement)
        first = following
    for file, statements in listed.items():
        rada.write(file, IMPORTS.layout.added("", statements))
    rules = (f"- {name} → kind {n % 20}\n" for n, name in enumerate(bank.payees[:_RULES]))
    rada.write("state/money/rules.md", "".join(rules))
    return first


async def timed(bench: Bench, reply: object, expected: str) -> tuple[float, float, float]:
    """Returns the time to the answer, another chat's longest wait, and the children's CPU time."""
    process = psutil.Process(bench.rada.process.pid)
    before = sum(process.cpu_times()[2:4])
    bench.work = lambda: reply
    asked = len(bench.rada.model.requests)
    working = asyncio.ensure_future(bench.timed(WORKER, "/finance Work", "Done."))
    waits = []
    while not working.done():
        waits.append(await bench.another_chat())
        await asyncio.wait([working], timeout=0.5)
    used = sum(process.cpu_times()[2:4]) - before
    told = [one.last for one in bench.rada.model.requests[asked:]]
    assert any(expected in one for one in told), told
    # The overview is worked out next, and would slow the next run.
    await bench.timed(WORKER, "/money", "Money")
    return working.result(), max(waits), used


async def measure(bench: Bench) -> None:
    writers = {"CSV": _csv, "CAMT": banks.camt, "PDF": printers.carried_over}
    rada = bench.rada
    bank = Bank()
    imported = len(writers) * _RUNS * _ROWS
    size = (MOST_PAYMENTS - imported) // (_MONTHS * _ACCOUNTS)
    first = fill(rada, bank, size)
    await rada.start()
    await bench.timed(WORKER, "/money", "Money")
    rows = {}
    for kind, write in writers.items():
        runs = []
        for _ in range(_RUNS):
            last = first + timedelta(19)
            name = f"artifacts/{first}.{kind.lower()}"
            rada.write(f"workspaces/finance/{name}", write(bank.statement(0, first, last, _ROWS)))
            reply = call("import_statement", path=name, account="account-0")
            runs.append(await timed(bench, reply, f"{_ROWS} new payments"))
            first = last + timedelta(1)
        rows[f"Importing {_ROWS:,} rows, {kind}"] = _row(runs)
    for title, (path, sql) in _QUERIES.items():
        reply = call("query_table", path=path, sql=sql)
        if path == "money":
            runs = []
            for _ in range(_RUNS):
                rada.write(_EDITED, rada.read(_EDITED) + "2025-12-31,-1.00,CZK,Parking\n")
                runs.append(await timed(bench, reply, " | "))
            rows["The first sum after a month has changed"] = _row(runs)
            runs = []
            for _ in range(_RUNS):
                shutil.rmtree(rada.home / "run/money")
                runs.append(await timed(bench, reply, " | "))
            rows["The first sum after an erasure or an edit of the rules"] = _row(runs)
        rows[title] = _row([await timed(bench, reply, " | ") for _ in range(_RUNS)])
    print(f"Payments: {size * _MONTHS * _ACCOUNTS + imported:,}")
    columns = next(iter(rows.values()))
    print_table({column: {name: row[column] for name, row in rows.items()} for column in columns})


def _row(runs: list[tuple[float, float, float]]) -> dict[str, str]:
    times = [seconds for seconds, _, _ in runs]
    return {
        "Median": f"{statistics.median(times):.1f} s",
        "Slowest": f"{max(times):.1f} s",
        "Another chat waits": f"{max(wait for _, wait, _ in runs):.2f} s",
        "CPU of child processes": f"{statistics.median(used for _, _, used in runs):.1f} s",
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    asyncio.run(with_bench(measure))


if __name__ == "__main__":
    main()
