"""What other projects' sample files hold, found with none of Rada's code.

Each function returns None where its source has no answer for the file.
"""

import configparser
import csv
import io
import json
import re
import subprocess
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path


@dataclass
class Answer:
    rows: list[tuple[str, Decimal]]
    """Each payment has its ISO day, or none if the source has no dates, and its amount."""
    may_be_mirrored: bool = False
    """A card's statement may count spending as positive."""


@dataclass
class Ledger:
    """A ledger leaves out some payments on purpose, and splits fees from others."""

    entries: list[tuple[str, set[Decimal]]]
    """Each has its day, and every amount that it posts, with no sign."""


@dataclass
class Letter:
    subject: str
    forms: list[str]
    file_names: list[str]


def by_bank_settings(path: Path) -> Answer | None:
    """Reads a CSV by the columns that bank2ynab's settings give for a file of its name."""
    for file in (path.parent / "test.conf", path.parents[2] / "bank2ynab.conf"):
        settings = configparser.RawConfigParser(strict=False)
        settings.read([path.parents[2] / "bank2ynab.conf", file], encoding="utf-8")
        for name in settings.sections():
            bank = settings[name]
            pattern = bank["Source Filename Pattern"]
            if not bank.getboolean("Use Regex For Filename"):
                pattern = re.escape(pattern)
            if re.match(pattern, path.name):
                with suppress(InvalidOperation, IndexError, KeyError):
                    rows = _bank_rows(path, bank)
                    if any(amount for _, amount in rows):
                        return Answer(rows, may_be_mirrored=True)
    return None


def _bank_rows(path: Path, bank: configparser.SectionProxy) -> list[tuple[str, Decimal]]:
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    mark = bank["Source CSV Delimiter"].replace("\\t", "\t")
    lines = list(csv.reader(io.StringIO(text, newline=None), delimiter=mark))
    rows = []
    for line in lines[bank.getint("Header Rows") : len(lines) - bank.getint("Footer Rows")]:
        cells = dict(zip(bank["Input Columns"].split(","), line, strict=False))
        amount = _decimal(cells.get("Inflow", "")) - _decimal(cells.get("Outflow", ""))
        if "CDFlag" in cells and cells["CDFlag"] == bank["Inflow or Outflow Indicator"][-1:]:
            amount = -amount
        day = ""
        with suppress(ValueError, KeyError):
            day = f"{datetime.strptime(cells['Date'], bank['Date Format']):%F}"  # noqa: DTZ007
        rows.append((day, amount))
    return rows


def _decimal(text: str) -> Decimal:
    digits = re.sub(r"[^\d.,-]", "", text).replace(",", ".")
    return Decimal(re.sub(r"\.(?=.*\.)", "", digits) or 0)


def by_hledger(path: Path) -> Answer | None:
    """Takes each transaction's first posting, as hledger reads the file by its rules."""
    if not path.with_name(f"{path.name}.rules").exists():
        return None
    done = subprocess.run(["hledger", "-f", path, "print", "-O", "csv"], capture_output=True)
    firsts = {}
    for posting in csv.DictReader(io.StringIO(done.stdout.decode())):
        firsts.setdefault(posting["txnidx"], (posting["date"], _decimal(posting["amount"])))
    rows = list(firsts.values())
    return Answer(rows, may_be_mirrored=True) if any(amount for _, amount in rows) else None


def by_expected_ledger(path: Path) -> Ledger | None:
    """Takes the transactions of the expected output that lies beside the file."""
    for file in path.parent.glob("*.beancount"):
        entries = []
        for day, body in re.findall(
            r"(?m)^(\d{4}-\d\d-\d\d) \* .*\n((?:\s.+\n)+)", file.read_text()
        ):
            amounts = re.findall(r"(?m)^\s+[A-Z]\S+\s+-?([\d.]+)", body)
            entries.append((day, set(map(Decimal, amounts))))
        return Ledger(entries) if entries else None
    return None


def by_statement_lines(path: Path) -> Answer:
    """Picks the day of booking, the side and the amount out of each field 61."""
    line = r"(?m)^:61:(\d\d)(\d{4})(\d{4})? *(R?[CD])[A-Z]?\s*(\d+,?\d*)"
    rows = []
    for year, value_day, day, side, amount in re.findall(line, path.read_text("latin-1")):
        day = day or value_day
        sign = -1 if side in ("D", "RC") else 1
        rows.append((f"20{year}-{day[:2]}-{day[2:]}", sign * _decimal(amount)))
    return Answer(rows)


def by_expected_json(path: Path) -> Answer | None:
    """Takes the entries of the expected output that lies beside the file."""
    if not path.with_suffix(".json").exists():
        return None
    rows = []
    for entry in json.loads(path.with_suffix(".json").read_text())["getEntries"]:
        moment = entry["getBookingDate"] or entry["getValueDate"] or {"0": ""}
        rows.append((moment["0"][:10], Decimal(entry["getAmount"]["getAmount"]) / 100))
    return Answer(rows)


def by_ofxparse(path: Path) -> Answer | None:
    from ofxparse import OfxParser

    warnings.simplefilter("ignore")
    # It raises nearly anything for a file that it cannot read.
    with suppress(Exception), path.open("rb") as file:
        # It would move each time to UTC, and so some payments to another day.
        data = re.sub(rb"(<DTPOSTED>\d{8})[^<\r\n]*", rb"\1", file.read())
        accounts = OfxParser.parse(io.BytesIO(data)).accounts
        found = (one for account in accounts for one in account.statement.transactions)
        return Answer([(f"{one.date:%F}", one.amount) for one in found if hasattr(one, "amount")])
    return None


def by_mailparse(path: Path) -> Letter | None:
    """fast-mail-parser wraps Rust's mailparse, and shares no code with Python's `email`."""
    import fast_mail_parser

    with suppress(fast_mail_parser.ParseError):
        mail = fast_mail_parser.parse_email(path.read_bytes())
        markup = r"(?is)<(style|script).*?</\1>|<!--.*?-->|</?(b|i|u|font|span|a)\b[^>]*>"
        pages = re.sub(r"<[^>]*>", " ", re.sub(markup, "", "\n".join(mail.text_html)))
        names = [one.filename for one in mail.attachments]
        return Letter(mail.subject, ["\n".join(mail.text_plain), pages], names)
    return None


SETS = (
    ("Statements, bank2ynab", r"(?i)bank2ynab/test/test-data/.*\.(csv|xls|dat)", by_bank_settings),
    ("Tables, hledger", r"hledger/examples/.*\.[cts]sv", by_hledger),
    (
        "Statements, double-entry-generator",
        r"double-entry-generator/example/.*\.(csv|xlsx?)",
        by_expected_ledger,
    ),
    ("MT940, mt940", r"mt940/mt940_tests/.*/.*\.(sta|txt)", by_statement_lines),
    ("CAMT, genkgo/camt", r"camt/test/data/.*\.xml", by_expected_json),
    ("OFX, ofxparse", r"ofxparse/tests/fixtures/.*\.ofx", by_ofxparse),
    ("Mail, mikel/mail", r"mail/spec/fixtures/emails/.*\.eml", by_mailparse),
    ("Mail, mail-mime-parser", r"mail-mime-parser/tests/_data/emails/[^/]*\.txt", by_mailparse),
)

# For these files the answer above is at fault, or is of something else. They are model-labelled.
FAULTY_ANSWERS = {
    "test_delimiter_tab.csv": "its settings name the wrong columns",
    "c.tsv": "its rules make up the amounts",
    "d.csv": "its rules make up the amounts",
    "invalid_statement.sta": "it is the numbers from 1 to 10, and Rada reads it so",
    "camt053.v2.multi.statement.xml": "its expected output lists one of its two entries",
    "attachment_with_base64_encoded_name.eml": "mailparse leaves the name encoded",
    "bad_encoded_subject.eml": "mailparse leaves the subject encoded",
    "example13.eml": "mailparse takes a header for the body",
    "content_transfer_encoding_empty.eml": "its text is garbled in the file itself",
    **dict.fromkeys(
        (
            *("content_transfer_encoding_7-bit.eml", "content_transfer_encoding_plain.eml"),
            *("raw_email5.eml", "raw_email6.eml", "raw_email10.eml", "m1010.txt"),
            *(f"m{number}.txt" for number in (*range(2004, 2010), *range(2011, 2015))),
        ),
        "mailparse drops or garbles the accents",
    ),
}
