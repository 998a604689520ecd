"""A made-up person's payments, and the statements that banks would write of them."""

import csv
import io
import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple
from xml.sax.saxutils import escape

IBAN = "CZ6508000000192000145399"
SHOPS = ("Albert", "Kavárna U Lípy", "Lékárna Slunce", "Benzina", "Knihy Dobrý", "Pekařství Mlýn")


class Paid(NamedTuple):
    day: date
    amount: Decimal
    payee: str
    text: str = ""


def paid(day, amount, payee, text=""):
    return Paid(date.fromisoformat(day), Decimal(str(amount)), payee, text)


@dataclass
class Cut:
    """This is the part of an account that one statement shows."""

    rows: list[Paid]
    opening: Decimal = Decimal(10_000)
    first: date | None = None
    last: date | None = None
    number: str = IBAN
    currency: str = "CZK"

    def __post_init__(self):
        self.first = self.first or self.rows[0].day
        self.last = self.last or self.rows[-1].day

    @property
    def closing(self):
        return self.opening + sum(one.amount for one in self.rows)

    def with_balances(self):
        balance = self.opening
        for one in self.rows:
            balance += one.amount
            yield one, balance


def year(seed, days=365, a_day=2):
    chance = random.Random(seed)
    rows = []
    for day in (date(2026, 1, 1) + timedelta(n) for n in range(days)):
        if day.day == 10:
            rows.append(Paid(day, Decimal(52_000), "Acme", "Mzda"))
        if day.day == 15:
            rows.append(Paid(day, Decimal(-15_000), "Byty Novák", "Nájem"))
        for _ in range(chance.randint(0, 2 * a_day)):
            if chance.random() < 0.4:
                rows.append(Paid(day, Decimal("-65.00"), "Kavárna U Lípy"))
            else:
                amount = Decimal(-chance.randint(2000, 150_000)) / 100
                rows.append(
                    Paid(day, amount, chance.choice(SHOPS), f"ref {chance.randint(1, 9999)}")
                )
    return rows


def between(rows, first, last, opening=Decimal(10_000)):
    first, last = (date.fromisoformat(str(day)) for day in (first, last))
    before = sum(one.amount for one in rows if one.day < first)
    return Cut([one for one in rows if first <= one.day <= last], opening + before, first, last)


def czech(amount):
    return f"{amount:,.2f}".replace(",", " ").replace(".", ",")


def _csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def bare_csv(cut):
    rows = [(one.day, one.payee, one.text, f"{one.amount:.2f}", cut.currency) for one in cut.rows]
    return _csv([("Date", "Payee", "Memo", "Amount", "Currency"), *rows]).encode()


def czech_csv(cut):
    """It has a running balance, and its newest row first."""
    rows = [
        (f"{one.day:%d.%m.%Y}", one.payee, one.text, czech(one.amount), czech(balance))
        for one, balance in cut.with_balances()
    ]
    heading = (
        "Datum zaúčtování",
        "Název protiúčtu",
        "Zpráva",
        f"Částka {cut.currency}",
        "Zůstatek",
    )
    return _csv([("Číslo účtu:", cut.number), (), heading, *rows[::-1]], ";").encode("cp1250")


def ofx(cut):
    rows = "".join(
        f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{one.day:%Y%m%d}<TRNAMT>{one.amount:.2f}<FITID>{n}"
        f"<NAME>{escape(one.payee.upper())}<MEMO>{escape(one.text)}</STMTTRN>\n"
        for n, one in enumerate(cut.rows)
    )
    return (
        f"OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>{cut.currency}<BANKACCTFROM><ACCTID>{cut.number}"
        f"</BANKACCTFROM><BANKTRANLIST><DTSTART>{cut.first:%Y%m%d}<DTEND>{cut.last:%Y%m%d}\n{rows}"
        f"</BANKTRANLIST><LEDGERBAL><BALAMT>{cut.closing}<DTASOF>{cut.last:%Y%m%d}</LEDGERBAL>"
        "</STMTRS></OFX>"
    ).encode()


def camt(cut):
    def amount(value):
        side = "DBIT" if value < 0 else "CRDT"
        return f'<Amt Ccy="{cut.currency}">{abs(value):.2f}</Amt><CdtDbtInd>{side}</CdtDbtInd>'

    def balance(code, value, day):
        return f"<Bal><Tp><Cd>{code}</Cd></Tp>{amount(value)}<Dt><Dt>{day}</Dt></Dt></Bal>"

    def entry(one):
        party = "Cdtr" if one.amount < 0 else "Dbtr"
        return (
            f"<Ntry>{amount(one.amount)}<Sts>BOOK</Sts><BookgDt><Dt>{one.day}</Dt></BookgDt>"
            f"<NtryDtls><TxDtls><RltdPties><{party}><Nm>{escape(one.payee)}</Nm></{party}>"
            f"</RltdPties><RmtInf><Ustrd>{escape(one.text)}</Ustrd></RmtInf></TxDtls></NtryDtls>"
            "</Ntry>"
        )

    return (
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>'
        f"<Acct><Id><IBAN>{cut.number}</IBAN></Id></Acct>"
        f"{balance('OPBD', cut.opening, cut.first)}{balance('CLBD', cut.closing, cut.last)}"
        f"{''.join(map(entry, cut.rows))}</Stmt></BkToCstmrStmt></Document>"
    ).encode()


def mt940(cut):
    def amount(value, between=""):
        return ("D" if value < 0 else "C") + between + f"{abs(value):.2f}".replace(".", ",")

    rows = (
        f":61:{one.day:%y%m%d}{amount(one.amount)}NTRFNONREF\n:86:020?20{one.text}?32{one.payee}\n"
        for one in cut.rows
    )
    opening = amount(cut.opening, f"{cut.first - timedelta(1):%y%m%d}{cut.currency}")
    closing = amount(cut.closing, f"{cut.last:%y%m%d}{cut.currency}")
    head = f":20:1\n:25:{cut.number}\n:28C:1\n:60F:{opening}\n"
    return f"{head}{''.join(rows)}:62F:{closing}\n-".encode()


FORMATS = {"bare.csv": bare_csv, "cz.csv": czech_csv, "ofx": ofx, "xml": camt, "sta": mt940}
