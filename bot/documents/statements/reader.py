"""Reads a statement of any bank format, and says what does not add up in it."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from bot.documents import kinds
from bot.documents.statements.base import Statement
from common.text import Text
from workspaces.text import FileError, decode

_MOST_NOTES = 8


def read(data: bytes, path: Path) -> list[Statement]:
    """Takes a file of one of `kinds.STATEMENTS`. Raises FileError if it holds no statement."""
    kind = kinds.kind_of(data, path)
    if kind == "camt":
        from bot.documents.statements import camt

        statements = camt.read(data)
    elif kind == "mt940":
        from bot.documents.statements import swift

        statements = swift.read(decode(data, path), path)
    else:
        from bot.documents.statements import ofx

        text = decode(data, path)
        statements = ofx.read(text)
        error = ofx.error_in(text)
        if error and not statements:
            problem = Text("holds no statement, but the bank's error: {error}", error=error)
            raise FileError(path, problem)
    if not statements:
        raise FileError(path, Text("holds no statement. Export it again."))
    return statements


def notes_on(statements: list[Statement]) -> list[str]:
    """Returns the doubts first, and then each account's balances."""
    accounts = defaultdict(list)
    for statement in statements:
        accounts[statement.account].append(statement)
    doubts = [doubt for statement in statements for doubt in _doubts(statement)]
    balances = []
    for account, own in accounts.items():
        doubts += _jumps(own)
        opening = own[0].opening
        closing = own[-1].closing
        if opening:
            balances.append(f"The account {account} opens with {opening}.")
        if closing and closing.day:
            balances.append(f"The account {account} closes with {closing}.")
    if len({statement.account for statement in statements if statement.payments}) > 1:
        doubts.insert(0, 'It has several accounts. Group by "account" to tell them apart.')
    doubts = list(dict.fromkeys(doubts))
    if len(doubts) > _MOST_NOTES:
        doubts[_MOST_NOTES:] = [f"It has {len(doubts) - _MOST_NOTES} more such faults."]
    return doubts + balances[:_MOST_NOTES]


def _doubts(statement: Statement) -> list[str]:
    doubts = list(statement.doubts)
    if statement.gap:
        doubts.append(
            f"The balance does not follow: the payments between {statement.opening} and "
            f"{statement.closing} leave {statement.gap} unexplained. Tell the person."
        )
    payments = statement.payments
    for what, count in (
        ("have no amount that can be read", sum(one.amount is None for one in payments)),
        ("have no date that can be read", sum(one.day is None for one in payments)),
        ('are not booked yet, as "status" shows', sum(not one.is_booked for one in payments)),
    ):
        if count:
            doubts.append(f"Some payments {what} ({count}).")
    return doubts


def _jumps(statements: list[Statement]) -> list[str]:
    """Names each place where one account's statement does not go on from the one before."""
    return [
        f"One statement closes with {before.closing}, and the next opens with {after.opening}: "
        "one may be missing or repeated."
        for before, after in pairwise(statements)
        if before.closing and after.opening and before.closing.amount != after.opening.amount
    ]
