"""Works out what a file adds to the books. It changes nothing, and runs in a child process."""

import gc
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path

from bot.core.records.record import Origin
from bot.documents.banks import hints, proof
from bot.documents.base import require_within_limits
from bot.documents.statements.base import Statement, Unclear
from bot.features.money import accounts, coverage, matching, records
from bot.features.money.coverage import DAY, Gap
from bot.features.money.entries import Entry, Stored, read_entries, read_imports
from bot.features.money.names import folder_for, last_four, masked
from bot.features.money.records import FOLDER, MOST_PAYMENTS, PAYMENT_FORM, PAYMENTS, Import
from bot.features.money.sheets import Sheet, digits
from bot.support.languages.cldr import currency_in
from common.text import Text
from workspaces.text import MAX_FILE_BYTES, FileError, fold, read_text

_AROUND = timedelta(days=7)
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP")
_LONGEST_PAYEE = 120
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Order:
    root: Path
    path: Path
    name: str
    today: date
    origin: Origin
    account: str = ""
    wanted: proof.Wanted = field(default_factory=proof.Wanted)
    zone: str = ""
    """It suggests a currency, where nothing else names one. For a traveller it is empty."""
    restores: bool = True
    """Rows that have gone from a listed statement are put back."""


@dataclass
class Outcome:
    statement: Import
    added: list[Entry]
    known: int
    is_new: bool
    """The books did not list the statement."""
    doubts: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    is_proved: bool = False
    """Its payments lead from its own opening balance, or the one before, to its closing one."""


@dataclass
class Plan:
    outcomes: list[Outcome] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    """Each month's file that changes has its new text."""


def make(order: Order) -> Plan:
    """Raises FileError or Unclear."""
    gc.disable()  # It would go over every row again and again, and this process is short-lived.
    require_within_limits(order.path)
    stored = read_imports(order.root)
    wanted = replace(order.wanted, known=_readings(stored.imports, order.account))
    statements = proof.proved(order.path.read_bytes(), Path(order.name), wanted)
    dated = [one for one in statements if _period(one)]
    if not dated:
        raise FileError(Path(order.name), Text("has no payments."))
    if sum(len(one.payments) for one in dated) > MOST_PAYMENTS:
        raise _too_many(order)
    _read_around(order.root, stored, [day for one in dated for day in _period(one)])
    if stored.problems:
        raise stored.problems[0]
    planner = _Planner(order, stored, list(dict.fromkeys(one.account for one in dated)))
    outcomes = list(map(planner.add, dated))
    planner.require_room(sum(len(one.added) for one in outcomes))
    return Plan(outcomes, planner.texts())


def _readings(imports: list[Import], given: str) -> dict[str, str]:
    """Two banks may have the same headings, and then share only which column is which."""
    accounts = defaultdict(set)
    for one in imports:
        accounts[one.layout].add(one.account)
    others = {}
    own = {}
    for one in imports:
        is_own = (
            fold(one.account) == fold(folder_for(given))
            if given
            else len(accounts[one.layout]) == 1
        )
        if is_own:
            own[one.layout] = one.reading
        else:
            told = hints.parse(one.reading).items()
            others[one.layout] = hints.written({k: v for k, v in told if k in hints.COLUMNS})
    return others | own


def _period(statement: Statement) -> list[date]:
    """Returns its first and last day, or none if it has no date at all."""
    days = [one.day for one in statement.payments if one.day]
    last = statement.last or (statement.closing and statement.closing.day)
    first = statement.first
    if not first and statement.opening and statement.opening.day:
        # Most banks date it by the day before the first, and some by a month's first day itself.
        day = statement.opening.day
        first = day if day.day == 1 else day + DAY
    if not days:
        return [min(first or last, last), last] if last and statement.opening else []
    return [min(*days, first or days[0]), max(*days, last or days[0])]


def _read_around(root: Path, stored: Stored, days: list[date]) -> None:
    """Reads the months of the statements that it may touch, and of the nearest on each side."""
    first = str(min(days) - _AROUND)
    last = str(max(days) + _AROUND)
    near = [one for one in stored.imports if one.first <= last and first <= one.last]
    stored.imports.sort(key=lambda one: one.last)
    near += {one.file: one for one in stored.imports if one.last < first}.values()
    stored.imports.sort(key=lambda one: one.first)
    near += {one.file: one for one in stored.imports[::-1] if one.first > last}.values()

    def is_wanted(path: Path) -> bool:
        own = [one for one in near if one.account == path.parent.name]
        start = min([first, *(str(one.start - _AROUND) for one in own)])
        end = max([last, *(str(one.end + _AROUND) for one in own)])
        return start[:7] <= path.stem <= end[:7]

    for path in filter(is_wanted, PAYMENTS.format.files(root)):
        stored.entries += read_entries(path, root, stored, to_change=True)


def _too_many(order: Order) -> FileError:
    problem = Text(
        "would take the books past {most:,} payments. Move an old year out of state/money.",
        most=MOST_PAYMENTS,
    )
    return FileError(Path(order.name), problem)


class _Planner:
    def __init__(self, order: Order, stored: Stored, numbers: list[str]) -> None:
        self._order = order
        self._stored = stored
        self._numbers = numbers
        """The file has these accounts."""
        self._added: dict[str, list[Entry]] = defaultdict(list)
        self._changed: dict[str, dict[str, Entry]] = defaultdict(dict)
        self._ids = {(one.file, one.id) for one in stored.entries}

    def add(self, statement: Statement) -> Outcome:
        stored = self._stored
        new, rows = self._described(statement)
        account = accounts.find(new, rows, self._name(statement), stored.entries, stored.imports)
        doubts = list(statement.doubts)
        currency = new.currency
        if currency in ("", "$"):
            currency = self._currency(account, doubts, is_dollar=bool(currency))
        new = replace(new, currency=currency, file=records.list_of(account))
        for row in rows:
            row.account = account
            row.currency = currency
        key = (account, currency)
        imports = [one for one in stored.imports if (one.account, one.currency) == key]
        self._require_one_currency(new, rows, imports)
        own = [one for one in stored.entries if (one.account, one.currency) == key]
        listed = next((one for one in imports if one.id == new.id), None)
        is_whole = sum(new.id in one.statements for one in own) >= len(rows)
        if listed and (is_whole or not self._order.restores):
            return Outcome(listed, [], len(rows), is_new=False)
        found = matching.match(new, rows, own, imports)
        self._require_fit(found, account)
        if found.differences:
            problem = Text(
                "Payments that differ from an earlier statement's, and may count twice: {count}.",
                count=found.differences,
            )
            doubts.append(problem)
            new = replace(new, proof=new.proof if new.opening else records.DOUBTFUL)
        added = [self._with_place(row) for row in rows if row not in found.pairs]
        for row, entry in found.pairs.items():
            entry.statements = tuple(dict.fromkeys((*entry.statements, new.id)))
            entry.payee = entry.payee or row.payee
            entry.text = entry.text or row.text
            self._changed[entry.file][entry.id] = entry
        stored.entries += added
        if not listed:
            stored.imports.append(new)
            imports.append(new)
        gaps = _gaps_beside(new, [*own, *added], imports)
        has_before = any(
            one.closing and one.first < new.first <= str(one.end + DAY) for one in imports
        )
        is_proved = bool(new.opening or (new.closing and has_before and not gaps))
        if is_proved and not listed:
            stored.imports.remove(new)
            new = replace(new, proof=records.CHECKED)
            stored.imports.append(new)
        return Outcome(listed or new, added, len(found.pairs), not listed, doubts, gaps, is_proved)

    def require_room(self, added: int) -> None:
        paths = PAYMENTS.format.files(self._order.root) if added else []
        if added + sum(path.read_bytes().count(b"\n") - 1 for path in paths) > MOST_PAYMENTS:
            raise _too_many(self._order)

    def texts(self) -> dict[str, str]:
        return {file: self._text(file) for file in sorted({*self._added, *self._changed})}

    def _text(self, file: str) -> str:
        """Each row that is there stays as it is typed, and a new one goes in by its date."""
        old = read_text(self._order.root / file)
        sheet = Sheet(PAYMENT_FORM, file, old).with_columns(PAYMENT_FORM.names)
        changed = self._changed[file]
        waiting = sorted(self._added[file], key=lambda one: one.day)[::-1]
        source = {"source": self._order.origin.conversation}
        day_at, id_at = (sheet.names.index(name) for name in ("date", "id"))
        lines = []
        for typed, row in sheet.rows():
            day, name = ("".join(row[at : at + 1]).strip() for at in (day_at, id_at))
            while waiting and waiting[-1].day < day <= f"{Path(file).stem}-31":
                lines.append(sheet.line(_cells(waiting.pop()) | source))
            entry = changed.get(name) if name else None
            lines.append(sheet.line(_cells(entry), row) if entry else typed)
        lines += (sheet.line(_cells(one) | source) for one in reversed(waiting))
        text = sheet.with_rows(lines)
        if len(text.encode()) > MAX_FILE_BYTES * 0.9:
            problem = Text("has more payments in one month than a file of the books can hold.")
            raise FileError(Path(self._order.name), problem)
        return text

    def _described(self, statement: Statement) -> tuple[Import, list[Entry]]:
        first, last = _period(statement)
        if not (date(1970, 1, 1) <= first and last <= self._order.today + timedelta(days=400)):
            problem = Text("has a date that cannot be right: {day}.", day=max(first, last))
            raise FileError(Path(self._order.name), problem)
        closing = statement.closing
        days = [one.day for one in statement.payments if one.day]
        # OFX may give the balance of the day on which it was downloaded.
        is_of_its_end = not (closing and closing.day) or (
            closing and closing.day and max(days, default=first) <= closing.day <= last + DAY
        )
        if not (statement.opening or is_of_its_end):
            closing = None
        number = statement.account
        rows = [
            Entry(
                day=str(one.day),
                amount=one.amount or Decimal(),
                currency="",
                account="",
                payee=masked(one.payee, number)[:_LONGEST_PAYEE].strip(),
                text=masked(one.text, number)[:_LONGEST_TEXT].strip(),
            )
            for one in statement.payments
        ]
        is_checked = bool(statement.opening and closing)
        is_stated = statement.last or (closing and closing.day)
        unchecked = records.DOUBTFUL if statement.doubts else records.UNCHECKED
        new = Import(
            origin=self._order.origin,
            first=str(first),
            last=str(last),
            currency=proof.currency_of(statement),
            opening=digits(statement.opening.amount) if statement.opening and closing else "",
            closing=digits(closing.amount) if closing else "",
            payments=str(len(rows)),
            total=digits(sum((one.amount for one in rows), Decimal())),
            proof=records.CHECKED if is_checked else unchecked,
            period=records.STATED if is_stated else "",
            name=masked(self._order.name, number),
            number=last_four(number),
            layout=statement.layout,
            reading=statement.reading,
        )
        content = [(one.day, digits(one.amount), one.payee, one.text) for one in rows]
        name = "s" + _digest(new.first, new.last, new.currency, new.closing, new.number, content)
        for row in rows:
            row.statements = (name,)
        return replace(new, id=name), rows

    def _name(self, statement: Statement) -> str:
        """A file of several accounts needs a name for each."""
        number = last_four(statement.account)
        own = "" if number else statement.account
        if len(self._numbers) == 1:
            return self._order.account or own
        name = f"{self._order.account} {number or own}"
        alike = [one for one in self._numbers if number and last_four(one) == number]
        if len({re.sub(r"\D", "", one)[-8:] for one in alike}) > 1:
            return f"{name} no {alike.index(statement.account) + 1}{accounts.APART}"
        return name

    def _currency(self, account: str, doubts: list[str], is_dollar: bool) -> str:
        """Takes the account's own, or else guesses one and says so."""

        def fits(currency: str) -> bool:
            return not is_dollar or currency in _DOLLARS

        imports = [one for one in self._stored.imports if fits(one.currency)]
        own = {one.currency for one in imports if one.account == account}
        if len(own) == 1:
            return own.pop()
        local = currency_in(self._order.zone)
        used = Counter(one.currency for one in imports)
        usual = max(used, key=used.__getitem__, default=local if fits(local) else "USD")
        guess = "" if own or not (used or self._order.zone) else usual
        if not guess:
            raise Unclear('It names no currency. Give one in `columns`, like "currency=EUR".')
        doubts.append(Text("It names no currency, so I took {currency}.", currency=guess))
        return guess

    def _require_one_currency(self, new: Import, rows: list[Entry], own: list[Import]) -> None:
        """A currency that was only guessed would have the same payments count in two."""
        others = Counter(
            (one.day, one.amount)
            for one in self._stored.entries
            if one.account == new.account and one.currency != new.currency
        )
        shared = (others & Counter((one.day, one.amount) for one in rows)).total()
        if not own and shared >= 3:
            problem = Text(
                "has payments that {account} has in another currency. Remove the import that is "
                "wrong.",
                account=new.account,
            )
            raise FileError(Path(self._order.name), problem)

    def _require_fit(self, found: matching.Match, account: str) -> None:
        if found.clash:
            problem = Text(
                "does not join the statement beside it in {account}: the balance is off by "
                "{difference:,.2f}.",
                account=account,
                difference=float(found.clash.difference),
            )
            raise FileError(Path(self._order.name), problem)
        if found.contradictions:
            problem = Text(
                "does not agree with what {account} has for the same days. Payments that differ: "
                "{count}.",
                account=account,
                count=found.contradictions,
            )
            raise FileError(Path(self._order.name), problem)

    def _with_place(self, row: Entry) -> Entry:
        """Another machine gives the same payment the same ID, so that a sync makes them one."""
        row.file = f"{FOLDER}/{row.account}/{row.day[:7]}.csv"
        names = ("p" + _digest(row.day, digits(row.amount), row.currency, n) for n in count())
        row.id = next(name for name in names if (row.file, name) not in self._ids)
        self._ids.add((row.file, row.id))
        self._added[row.file].append(row)
        return row


def _gaps_beside(new: Import, entries: list[Entry], imports: list[Import]) -> list[Gap]:
    listed = {one.id for one in imports}
    counted = [one for one in entries if not listed.isdisjoint(one.statements)]
    gaps = coverage.of(counted, imports).gaps
    return [one for one in gaps if one.first <= new.end + DAY and new.start - DAY <= one.last]


def _cells(entry: Entry) -> dict[str, str]:
    return {
        "date": entry.day,
        "amount": digits(entry.amount),
        "currency": entry.currency,
        "payee": entry.payee,
        "text": entry.text,
        "statements": " ".join(entry.statements),
        "id": entry.id,
    }


def _digest(*parts: str | int | Iterable[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:10]
