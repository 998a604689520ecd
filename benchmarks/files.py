"""A query of a long statement, and refusals past each limit. docs/figures.md has the method."""

import os
import random
import statistics
import tempfile
import time
import zipfile
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import psutil

from benchmarks import bots
from benchmarks.asking import indexed, tool_of
from benchmarks.far_side import FarSide
from benchmarks.speed import print_table
from tests.bot.documents.made import pdf

_ROWS = 100_000
_SQL = "SELECT Kategorie, SUM(Částka) FROM data GROUP BY 1"


def write_files(folder: Path) -> None:
    dice, book = random.Random(1), openpyxl.Workbook(write_only=True)
    lines = ["Výpis z účtu", (head := "Datum;Příjemce;Kategorie;Částka;Zůstatek")]
    (sheet := book.create_sheet()).append(head.split(";"))
    for number in range(_ROWS):
        day, who = date(2016, 1, 1) + timedelta(number // 28), f"Obchod {dice.randrange(5000)}"
        kind, amounts = (
            dice.choice(["Jídlo", "Byt", "Auto"]),
            [dice.randrange(-(10**6), 10**6) / 100 for _ in "ab"],
        )
        sheet.append([day, who, kind, *amounts])
        written = (f"{n:,.2f} Kč".replace(",", " ").replace(".", ",") for n in amounts)
        lines.append(";".join([f"{day:%d.%m.%Y}", who, kind, *written]))
    (folder / "a.csv").write_bytes("\r\n".join(lines).encode("cp1250"))
    book.save(folder / "a.xlsx")
    (folder / "long.pdf").write_bytes(pdf(*["x"] * 2001))
    (folder / "large.pdf").touch()
    os.truncate(folder / "large.pdf", 101 * 10**6)
    with zipfile.ZipFile(folder / "packed.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 301 * 10**6)


def timed(work: Callable[[], str], expected: str) -> str:
    times = []
    for _ in range(5):
        began = time.perf_counter()
        assert expected in (result := work()), result
        times.append(time.perf_counter() - began)
    return f"{statistics.median(times):.2f} s"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bots.rada(Path(scratch), FarSide())
        write_files(Path(scratch, ".rada/workspaces/finance/artifacts"))
        parts = indexed(Path(scratch, ".rada"))
        query, read = (tool_of(parts, name, "finance") for name in ("query_table", "read_file"))
        before = psutil.Process().memory_info().rss
        rows = {
            "100,000 rows of CSV": timed(
                lambda: query(path="artifacts/a.csv", sql=_SQL), "Jídlo |"
            ),
            "The same as XLSX": timed(lambda: query(path="artifacts/a.xlsx", sql=_SQL), "Jídlo |"),
            "Refusing 101 MB": timed(lambda: read(path="artifacts/large.pdf"), "over"),
            "Refusing 2,001 pages": timed(lambda: read(path="artifacts/long.pdf"), "over"),
            "Refusing 301 MB unpacked": timed(lambda: read(path="artifacts/packed.docx"), "over"),
        }
        grown = (psutil.Process().memory_info().rss - before) / 2**20
        print_table({"Rada": rows | {"Its own process grows by": f"{grown:.1f} MiB"}})


if __name__ == "__main__":
    main()
