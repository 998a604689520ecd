"""Finds the money that has only moved between the person's own accounts."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from operator import attrgetter

from bot.features.money.categories import searched
from bot.features.money.entries import Entry
from bot.features.money.names import words_of
from bot.features.money.records import Import
from bot.features.money.rules import TRANSFER

_DAYS = 4
_DAY = attrgetter("day")
_OWN = re.compile(
    r"savings|\bown\b|internal|between acc|top.?up|sporic|sporeni|vlastni|mezi ucty|dobiti"
    r"|oszczedn|wlasn|doladowan|umbuchung|payment.{0,12}thank you|credit card|splatka kart"
    r"|splata kart|(to|from) (checking|current|main)"
)
_MOVED = re.compile(r"transfer|xfer|\btfr\b|prevod|przelew|uberweisung|standing order|trvaly")


class Transfers:
    def __init__(self, entries: Sequence[Entry], imports: Sequence[Import]) -> None:
        self._entries = entries
        self._numbers = {one.number.zfill(4): one.account for one in imports if one.number}
        self._imports = imports
        self._pairs = _opposites(entries) if len({one.account for one in imports}) > 1 else []
        self._paired: set[Entry] = set()

    def mark_sure(self) -> None:
        """Marks the payments that name another of the accounts, which no rule overrides."""
        for out, into in self._pairs:
            is_named = self._names(out, into.account) or self._names(into, out.account)
            if is_named and not {out.category, into.category} - {"", TRANSFER}:
                self._mark(out, into)

    def mark_likely(self) -> int:
        """Marks what the rules have left. Returns how many more pairs might be transfers."""
        for out, into in self._pairs:
            categories = {out.category, into.category}
            if categories <= {"", TRANSFER} and (
                TRANSFER in categories or _are_worded_so(out, into)
            ):
                self._mark(out, into)
        # The other account's statement may not have come yet, or be in another currency.
        for entry in self._entries if self._numbers else ():
            if not entry.category and ("…" in entry.text or "…" in entry.payee):
                named = re.findall(r"…(\d{4})", f"{entry.payee} {entry.text}")
                is_card = re.search(r"card|kart", searched(f"{entry.payee} {entry.text}"))
                others = {self._numbers.get(number, entry.account) for number in named}
                others.discard(entry.account)
                if not (is_card or all(self._lacks(name, entry) for name in others)):
                    entry.category = TRANSFER
        return len({out for out, into in self._pairs if not (out.category or into.category)})

    def _lacks(self, account: str, entry: Entry) -> bool:
        """A stranger's number may end in the same digits. The account then has no other side."""
        own = [one for one in self._imports if one.account == account]
        day = date.fromisoformat(entry.day)
        near = (str(day + timedelta(step)) for step in (-_DAYS, 0, _DAYS))
        is_covered = all(any(one.first <= some <= one.last for one in own) for some in near)
        if not is_covered or any(one.currency != entry.currency for one in own):
            return False
        # A fee may have been taken on the way.
        start = bisect_left(self._entries, str(day - timedelta(_DAYS)), key=_DAY)
        end = bisect_right(self._entries, str(day + timedelta(_DAYS)), key=_DAY)
        return not any(
            one.account == account and abs(one.amount + entry.amount) * 20 <= abs(entry.amount)
            for one in self._entries[start:end]
        )

    def _mark(self, out: Entry, into: Entry) -> None:
        if out not in self._paired and into not in self._paired:
            out.category = into.category = TRANSFER
            self._paired |= {out, into}

    def _names(self, entry: Entry, account: str) -> bool:
        text = searched(f"{entry.payee} {entry.text}")
        numbers = [number for number, name in self._numbers.items() if name == account]
        name = re.escape(searched(account)).replace(r"\-", ".")
        is_named = re.search(rf"^{name} *$|\b(to|from|na|z|ze|do) {name}\b", text)
        return bool(is_named) or any(re.search(rf"{number}(?!\d)", text) for number in numbers)


def _opposites(entries: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    """Returns each amount that left one account as it reached another, the nearest days first."""
    numbers = {day: date.fromisoformat(day).toordinal() for day in {one.day for one in entries}}
    # Hashing a Decimal takes several times as long, so it is compared only afterwards.
    came_in = defaultdict(list)
    for entry in entries:
        if entry.amount > 0 and entry.statements:
            came_in[-float(entry.amount)].append(entry)
    pairs = []
    for out in entries:
        same = came_in.get(float(out.amount))
        if not (same and out.statements):
            continue
        day = numbers[out.day]
        start = bisect_left(same, day - _DAYS, key=lambda one: numbers[one.day])
        end = bisect_left(same, day + _DAYS + 1, key=lambda one: numbers[one.day])
        for into in same[start:end]:
            is_opposite = into.amount == -out.amount and into.currency == out.currency
            if is_opposite and into.account != out.account:
                pairs.append((abs(numbers[into.day] - day), out, into))
    return [(out, into) for _, out, into in sorted(pairs, key=lambda one: one[0])]


def _are_worded_so(out: Entry, into: Entry) -> bool:
    """The same amount on the same day may be chance, so the words must agree."""
    texts = [searched(f"{one.payee} {one.text}") for one in (out, into)]
    if any(map(_OWN.search, texts)) and not any(re.search("refund|salary", one) for one in texts):
        return True
    is_same_party = bool(words_of(out.payee)) and {*words_of(out.payee)} == {*words_of(into.payee)}
    return is_same_party or all(_MOVED.search(one) or not words_of(one) for one in texts)
