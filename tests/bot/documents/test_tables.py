"""A statement gives the same sums however it was saved."""

import csv
import io
import random
import re
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from odf import opendocument, table, text

from bot.documents import cells, document_reader, tables
from bot.documents.base import Wanted
from bot.documents.query import Choices
from tests.bot.documents.made import saved
from tests.fakes.model import call
from tests.harness import made_of, needs
from workspaces.text import FileError

HEAD = ["Datum", "Popis", "Částka"]
ROWS = [
    (date(2026, 2, 3), "Potraviny, Žižkov", Decimal("-1412.50")),
    (date(2026, 2, 13), "TOTAL", Decimal("-0.10")),
    (date(2026, 3, 1), 'Mzda "únor"', Decimal("1234567.00")),
]
TOTAL = sum(row[2] for row in ROWS)
AMOUNTS = {
    "plain": lambda n: f"{n}",
    "czech": lambda n: f"{n:,}".replace(",", " ").replace(".", ","),
    "crowns": lambda n: f"{n:,} Kč".replace(",", "\xa0").replace(".", ",").replace("-", "−"),
    "german": lambda n: f"{abs(n):,}{'-' * (n < 0)}".translate({44: ".", 46: ","}),
    "accounting": lambda n: f"(${-n:,})" if n < 0 else f"${n:,}",
    "sides": lambda n: f"£{abs(n):,} {'DR' if n < 0 else 'CR'}",
    "swiss": lambda n: f"CHF {n:+,}".replace(",", "'"),
}
DAYS = ["%d.%m.%Y", "%-d. %-m. %Y", "%F", "%d/%m/%y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d"]
ABOVE = [[], [["Výpis z účtu"], []], [["Majitel", "Eva"], ["Od", "01.02.2026"], ["Zůstatek", "5"]]]


def load(data, name="a.csv", **choices):
    data = data.encode() if isinstance(data, str) else data
    return tables.load(data, Path(name), Choices(**choices))


def rows_of(found):
    columns = (column.values for column in found.columns)
    return [
        (date.fromisoformat(d[:10]), what, Decimal(n)) for d, what, n in zip(*columns, strict=True)
    ]


def as_csv(rows, **options):
    csv.writer(out := io.StringIO(), **options).writerows(rows)
    return out.getvalue()


@given(
    st.sampled_from(sorted(AMOUNTS)),
    st.sampled_from(DAYS),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1250"]),
    st.sampled_from(ABOVE),
    st.sampled_from([None, ("Celkem", ""), ("", "Total:"), ("", ""), ("01.03.2026", "Celkem")]),
    st.tuples(st.booleans(), st.booleans(), st.sampled_from(["\n", "\r\n", "\r"])),
)
def test_a_csv_in_any_form(amount, day, mark, encoding, above, foot, more):
    write, (is_padded, is_quoted, end) = AMOUNTS[amount], more
    body = [[f"{at:{day}}", what, write(n)] for at, what, n in ROWS]
    foot = (
        [f"{ROWS[-1][0]:{day}}" if foot[0][:1] == "0" else foot[0], foot[1], write(TOTAL)]
        if foot
        else []
    )
    rows = [*above, HEAD, *body, [], foot, ["Strana 1"] * bool(above)]
    rows = [row + [""] * (4 - len(row)) for row in rows] if is_padded else rows
    written = as_csv(rows, delimiter=mark, quoting=int(is_quoted), lineterminator=end)
    written = written.replace("−", "-").replace("£", "€") if encoding == "cp1250" else written
    (found,) = load(written.encode(encoding))
    assert found.names == HEAD and rows_of(found) == ROWS and "Ambiguous" not in str(found.notes)


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def xls(rows):
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            sheet.write(y, x, cell, xlwt.easyxf(num_format_str="D.M.YY" if x == 0 else "0.00"))
    return saved(book)


def ods(rows):
    (book := opendocument.OpenDocumentSpreadsheet()).spreadsheet.addElement(
        sheet := table.Table(name="S")
    )
    for row in rows:
        sheet.addElement(line := table.TableRow())
        for cell in row:
            kinds = {
                date: {"valuetype": "date", "datevalue": str(cell)},
                Decimal: {"valuetype": "float", "value": cell},
            }
            line.addElement(
                one := table.TableCell(**kinds.get(type(cell), {"valuetype": "string"}))
            )
            one.addElement(text.P(text=str(cell)))
    return saved(book)


def html(rows):
    lines = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<html><table>{''.join(lines)}</table>"


@pytest.mark.parametrize("write", [lambda rows: xlsx(Cover=[["My bank"]], S=rows), xls, ods, html])
def test_a_workbook_whatever_its_name_says(write):
    data = write([["Výpis"], HEAD, *ROWS, ["Celkem", "", TOTAL]])
    assert rows_of(load(data, "a.xls")[0]) == ROWS


def test_ofx_and_camt():
    one = "<STMTTRN><TRNTYPE>X<DTPOSTED>{:%Y%m%d}120000[-5:EST]<TRNAMT>{}<NAME>{}\n</STMTTRN>"
    listed = "".join(one.format(at, n, what.replace(",", "&#44;")) for at, what, n in ROWS)
    ofx = f"OFXHEADER:100\n\n<OFX><CURDEF>CZK{listed}<LEDGERBAL><BALAMT>5</OFX>"
    one = (
        '<Ntry><Amt Ccy="CZK">{1}</Amt><CdtDbtInd>{2}</CdtDbtInd><BookgDt><Dt>{0}</Dt></BookgDt>'
        "<NtryDtls><TxDtls><Amt>1</Amt><RltdPties><{3}><Nm>{4}</Nm></{3}></RltdPties></TxDtls>"
        "</NtryDtls></Ntry>"
    )
    sides = {True: ("DBIT", "Cdtr"), False: ("CRDT", "Dbtr")}
    listed = "".join(one.format(at, abs(n), *sides[n < 0], what) for at, what, n in ROWS)
    camt = f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02">{listed}</Document>'
    for data in (ofx, camt):
        (found,) = load(data, "statement.dat")
        day, amount, currency, name = found.columns[:4]
        assert rows_of(tables.Table("", [day, name, amount], [])) == ROWS
        assert set(currency.values) == {"CZK"} and not found.notes


@pytest.mark.parametrize(
    ("written", "choices", "values", "note"),
    [
        (
            "Day,N\n01/02/2026,1\n",
            {},
            ["2026-02-01"],
            "Ambiguous.*taken as 2026-02-01.*month_first",
        ),
        ("Day,N\n01/02/2026,1\n", {"usual_first": "month"}, ["2026-01-02"], "Ambiguous"),
        ("Day,N\n01/02/2026,1\n", {"first": "month"}, ["2026-01-02"], "^$"),
        ("Day,Due\n01/02/2026,01/22/2026\n", {}, ["2026-01-02"], "^$"),
        ("N;What\n1.234;a\n5;b\n", {}, ["1234", "5"], "Ambiguous.*decimal_mark=point"),
        ("N;What\n1.234;a\n5;b\n", {"mark": "."}, ["1.234", "5"], "^$"),
        ("N;Left\n1.234;7.25\n", {}, ["1.234"], "^$"),
        ("N;What\n1,5;a\n2.5;b\n", {}, ["1.5", "2.5"], "mixes two ways"),
        ("N,What\n－１２．５,a\n", {}, ["-12.5"], "^$"),
        ("What,N\nCafé Müller\0,1\nŘeřicha,2\n", {}, ["Café Müller", "Řeřicha"], "^$"),
        ("N\n1,5\n2,5\n", {}, ["1.5", "2.5"], "^$"),
        ("N,What\n1,a\n2,b\nabout 3,c\n-,d\n", {}, ["1", "2", "", ""], 'NULL.*row 4 "about 3"'),
        ("N,What\n$1,a\n€2,b\n", {}, ["1", "2"], r"mixes \$, €"),
        ("Code,N\n0042,1\n17,2\n18,3\n", {}, ["0042", "17", "18"], "^$"),
        ("2026-01-01,5\n2026-01-02,6\n", {}, ["2026-01-01", "2026-01-02"], "no header"),
        ("Item,2025,2026\nFood,5,6\nRent,1,2\nTotal,6,8\n", {}, ["Food", "Rent"], "row 4"),
        ("Name,Town\nEva,Brno\nJan,\n", {}, ["Eva", "Jan"], "^$"),
        ('"What;N"\n"a;1,5"\n', {}, ["a"], "^$"),
        ("sep=|\nWhat|N\na;b|1\n", {}, ["a;b"], "^$"),
        ("What,N\na,1\nb, c,2\nd,3\n", {}, ["a", "b", "d"], "Row 3 has more cells"),
        (
            "Day,N\n2026-01-01,5\n,6\nDay,N\n2026-01-03,7\n",
            {},
            ["2026-01-01", "", "2026-01-03"],
            "^Counted, but with no date.*row 3",
        ),
    ],
)
def test_what_is_doubtful_is_said(written, choices, values, note):
    (found,) = load(written, **choices)
    assert found.columns[0].values == values and re.search(note, " ".join(found.notes))


def test_an_open_quotation_mark_and_a_formula_with_no_result_are_named():
    with pytest.raises(FileError, match="line 3: a quotation mark"):
        load('Day,What,N\n2026-01-01,a,1\n2026-01-02,"b,2\n2026-01-03,c,3\n')
    assert "1 cells" in load(xlsx(S=[["N"], [1], ["=A2*2"]]), "a.xlsx")[0].notes[0]


@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        ("Day,N\n2026-03-01,£3.20\n", "cp1252"),
        ("Den;Částka;Příjemce\n01.03.2026;-9,00;Pekárna Würfel\n", "cp1250"),
        ("Data;Opis;Kwota\n2026-01-02;Opłata za świadczenie, książka;4,50\n", "iso8859-2"),
        ("Дата;Сумма;Описание\n01.03.2026;-9,00;Продукты\n", "cp1251"),
        ("日期,商户,金额\n2026-01-02,超市,450\n", "gbk"),
        ("日期,商店,金額\n2026-01-02,便利商店,450\n", "big5"),
        ("날짜,가맹점,금액\n2026-01-02,편의점,4500\n", "cp949"),
        ("日付,店,金額\n2026-01-02,コンビニ,450\n", "cp932"),
    ],
)
def test_a_code_page_is_read_and_named_as_a_guess(written, encoding):
    document = tables.as_document(written.encode(encoding), Path("a.csv"))
    assert document.text == written and "encoding is guessed" in document.table


def test_a_single_accent_that_fits_two_code_pages_leaves_the_sum_right_and_the_guess_named():
    (table,) = load("Den;N;Mena\n01.03.2026;-9,00;Kč\n".encode("cp1250"))
    assert table.columns[1].values == ["-9.00"] and "encoding is guessed" in table.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "Nájem je 9 000 Kč.",
        "plain\n" * 1000 + "Kč",
        ":20:A\n:60F:C270501CZK1,\n:61:270502D1,NTRFKč\n",
    ],
    ids=["note", "late", "MT940"],
)
async def test_any_text_in_a_code_page_is_read_with_its_guess(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode("cp1250"))
    document = await document_reader.read(tmp_path / "a.txt", Wanted())
    assert "encoding is guessed" in document.warning + document.table


def test_a_long_statement_whose_first_accent_comes_late_is_read():
    plain = "Den;N;Co\n" + "01.03.2026;-9,00;plain\n" * 12_000
    written = plain + "01.03.2026;1;Řeřicha\n"
    assert tables.as_document(written.encode("cp1250"), Path("a.csv")).text == written


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(sorted(AMOUNTS)), st.text())
def test_any_amount_is_read_back(amount, form, noise):
    assert {*map(Decimal, cells.number(AMOUNTS[form](amount)).readings.values())} == {amount}
    assert (read := cells.number(noise)) is None or all(
        Decimal(v).is_finite() for v in read.readings.values()
    )


@needs("tables")
def test_sheets_and_the_walls_around_a_query(use, rada):
    secret = rada.write("state/pages/finance.md", "a\nSECRET")
    book = xlsx(Únor=[HEAD, *ROWS[:2]], Březen=[HEAD, ROWS[2]], Data=[["N"], [7]])
    rada.write("workspaces/coach/artifacts/a.xlsx", book)

    def ask(sql):
        return use("query_table", path="artifacts/a.xlsx", sql=sql)

    assert 'only the sheet "Únor"' in (described := ask("")) and '"Částka" DECIMAL' in described
    sums = 'SELECT (SELECT SUM("Částka") FROM all_sheets), (SELECT COUNT(*) FROM data), N'
    sums += ' FROM "Data sheet"'
    assert ask(sums).endswith(f"\n{TOTAL:.1f} | 2 | 7")
    out = rada.user / "out.csv"
    for sql in (
        f"SELECT * FROM read_text('{secret}')",
        f"COPY data TO '{out}'; SELECT 1",
        f"SET enable_external_access=true; FROM '{secret}'",
        "INSTALL httpfs; SELECT getenv('HOME')",
    ):
        assert "Error" in (told := ask(sql)) and "SECRET" not in told and not out.exists()
    assert "Refused" in use("query_table", path=str(secret))


@needs("tables", "charts")
async def test_a_years_statement_from_the_phone_to_a_sum_a_chart_and_a_file(
    rada, app, phone, telegram, model
):
    rada.bound("coach", "tools: [read_file, chart]")
    dice, sums, rows = random.Random(1), {"=cmd()": 0, "Jídlo": 0}, []
    for number in range(5000):
        kind, amount = dice.choice(sorted(sums)), Decimal(dice.randrange(-300_000, 0)) / 100
        sums[kind] += amount
        rows.append(
            [
                f"{date(2026, 1, 1) + timedelta(number // 14):%d.%m.%Y}",
                kind,
                AMOUNTS["czech"](amount),
            ]
        )
    statement = as_csv([["Výpis 2026"], HEAD, *rows, ["Celkem", "", 1]], delimiter=";")
    asked = {
        "path": "artifacts/received/výpis.csv",
        "sql": 'SELECT Popis, SUM("Částka") FROM data GROUP BY 1 ORDER BY 1',
    }
    model.script(call("query_table", **asked), call("chart", title="2026", kind="bar", **asked))
    model.script(call("query_table", send=True, **asked))
    phone.send(document=telegram.upload(statement.encode("cp1250"), file_name="výpis.csv"))
    chart, file, answer = await phone.unread()
    first, second = model.asked()[:2]
    assert (
        "5,000 rows" in first.last and '"Částka" DECIMAL' in first.last and len(first.last) < 1500
    )
    assert all(f"{kind} | {total:.2f}" in second.last for kind, total in sums.items())
    assert chart.is_photo and answer.body == "Fine." and "<untrusted" in second.last
    sent = list(csv.reader(io.StringIO(file.document[1].decode("utf-8-sig"))))
    assert sent[1] == ["'=cmd()", f"{sums['=cmd()']:.2f}"]


@settings(max_examples=30)
@given(
    st.lists(made_of("1", "0", "234", ",", ".", " ", "-", "Kč", "(", size=5), max_size=3),
    st.sampled_from(sorted(AMOUNTS)),
)
def test_a_long_column_is_read_as_a_short_one_is(odd, form):
    values = [AMOUNTS[form](Decimal(n) / 100) for n in (-123456, 5, 99999, 1001, 7, 8)] + odd
    short, long = (
        load(as_csv([["N", "W"], *([value, "w"] for value in values * times)], quoting=1))[
            0
        ].columns[0]
        for times in (1, 40)
    )
    assert (long.kind, long.values[: len(short.values)]) == (short.kind, short.values)


PAID = "2026-01-05,Shop,-20\n2026-01-06,NEW BALANCE,-30\n"


@pytest.mark.parametrize(
    ("rows", "total", "note"),
    [
        *((f"{PAID},{label},970", -50, "Left out") for label in ("Saldo", "Available balance")),
        (f"2026-01-01,Brought forward,900\n{PAID}2026-01-31,Kontostand,850", -50, r"out.*\(2\)"),
        (
            f"{PAID},January total,-50\n{PAID},February total,-50\n,Year total,-100",
            -100,
            "Left out",
        ),
        (f"{PAID}2026-01-31,Total spent,-50", -50, "Left out"),
        (f"{PAID},Total Fitness,-7\n{PAID}", -107, "Counted, but.*Total Fitness"),
        (f"{PAID},Pending,-7", -57, "Counted, but.*Pending"),
        (f'{PAID}2026-01-07,"1 High St\nUnit 2, Floor 3, Leeds",-000001.00', -51, "^$"),
        (f"{PAID}2026-01-07,Refund,5.00 CR", -45, 'Group by "N side"'),
    ],
)
def test_only_payments_are_counted(rows, total, note):
    (found,) = load(f"Day,What,N\n{rows}\n")
    assert sum(map(Decimal, found.columns[2].values)) == total
    assert re.search(note, " ".join(found.notes))


def test_a_label_over_several_rows_is_each_ones():
    book = openpyxl.Workbook()
    for row in (["Kind", "N"], ["Food", 1], [None, 2]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    page = "<table><tr><td>Kind<td>N<tr><td rowspan=2>Food<td>1<tr><td>2</table>"
    cell = '<Cell><Data s:Type="{}">{}</Data></Cell>'.format
    rows = (
        cell("String", "Kind") + cell("String", "N"),
        *(cell("String", "Food") + cell("Number", n) for n in (1, 2)),
    )
    old = '<Workbook xmlns:s="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet><Table><Row>'
    old += "</Row><Row>".join(rows) + "</Row></Table></Worksheet></Workbook>"
    for data in (saved(book), page, old):
        assert [c.values for c in load(data, "a.xls")[0].columns] == [["Food", "Food"], ["1", "2"]]


async def test_with_no_path_it_is_a_calculator(attempt, rada):
    rada.bound("coach", "tools: [query_table]")
    told, _ = await attempt(call("query_table", path="", sql="SELECT 18 * 450.10"))
    assert "8101.8" in told


def test_mixed_currencies_are_named_also_where_only_some_amounts_have_a_side():
    (found,) = load("Day,N\n2026-01-05,£10.00 CR\n2026-01-06,€5.00\n2026-01-07,£7.00\n")
    assert found.names == ["Day", "N", "N side", "N currency"] and not found.columns[1].unit
    assert 'Group by "N currency"' in " ".join(found.notes)
