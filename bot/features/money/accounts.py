"""Finds the account that a statement belongs to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal

from bot.documents.statements.base import Unclear
from bot.features.money.entries import Entry
from bot.features.money.matching import are_alike
from bot.features.money.names import folder_for
from bot.features.money.records import Import
from workspaces.text import fold

APART = " (new)"
"""A name that ends so is another account, though its number ends in the same four digits."""


def find(
    new: Import, rows: list[Entry], given: str, stored: Sequence[Entry], imports: Sequence[Import]
) -> str:
    """Goes by the account's number, then by its payments, then by the name. Raises Unclear.

    The same payments under a second name would count twice.
    """
    accounts = {fold(one.account): one.account for one in imports}
    numbers = {one.account: one.number for one in imports if one.number}
    wanted = folder_for(given.removesuffix(APART))
    wanted = accounts.get(fold(wanted), wanted)
    numbered = [one.account for one in imports if new.number and _ends_alike(one, new)]
    if numbered:
        joined = [one.account for one in imports if one.account in numbered and _joins(one, new)]
        if wanted and given.endswith(APART) and wanted not in numbers and not joined:
            return wanted
        return wanted if wanted in numbered else (joined or numbered)[-1]
    possible = [name for name in accounts.values() if not (new.number and name in numbers)]
    twins = [one.account for one in imports if one.id == new.id and rows]
    twins += _having(rows, stored, imports)
    twins = [name for name in twins if name in possible]
    if twins:
        return wanted if wanted in twins else twins[0]
    if wanted in numbers and new.number:
        raise Unclear(
            f"The account {wanted} ends in {numbers[wanted]}, and this one in {new.number}. Give "
            "it a name of its own."
        )
    if wanted and (wanted in accounts.values() or given.endswith(APART)):
        return wanted
    # Under a second name, the account's balance would count twice.
    beside = {one.account for one in imports if _goes_on(one, new) or _goes_on(new, one)}
    if len(beside.intersection(possible)) == 1:
        return beside.intersection(possible).pop()
    if wanted:
        return wanted
    joining = {one.account for one in imports if _joins(one, new) or _joins(new, one)}
    alike = {one.account for one in imports if one.layout == new.layout and not new.number}
    for found in (joining.intersection(possible), alike):
        if len(found) == 1:
            return found.pop()
    if new.number:
        return new.number
    known = f" There are: {', '.join(accounts.values())}." if accounts else ""
    raise Unclear(f"The file does not name its account. Give `account`, a short name.{known}")


def _ends_alike(one: Import, other: Import) -> bool:
    """A spreadsheet drops a number's first zeros."""
    return bool(one.number) and one.number.zfill(4) == other.number


def _joins(before: Import, after: Import) -> bool:
    if not (before.closing and after.opening and before.currency == after.currency):
        return False
    return Decimal(before.closing) == Decimal(after.opening) != 0


def _goes_on(before: Import, after: Import) -> bool:
    """A round balance may be another account's by chance."""
    is_next = 0 <= (after.start - before.end).days <= 7
    return is_next and _joins(before, after) and Decimal(before.closing) % 100 != 0


def _having(rows: list[Entry], stored: Sequence[Entry], imports: Sequence[Import]) -> list[str]:
    """Returns the accounts that have nearly all of those rows that fall in their periods."""
    days = {row.day for row in rows}
    same = defaultdict(list)
    for entry in stored:
        if entry.day in days and entry.statements:
            same[entry.day, entry.amount].append(entry)
    found = Counter[str]()
    for row in rows:
        found.update({one.account for one in same[row.day, row.amount] if are_alike(row, one)})
    twins = []
    for account, count in found.most_common():
        spans = [(one.first, one.last) for one in imports if one.account == account]
        inside = {day for day in days if any(first < day < last for first, last in spans)}
        if count >= 3 and count >= 0.8 * sum(row.day in inside for row in rows):
            twins.append(account)
    return twins
