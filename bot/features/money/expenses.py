"""The expenses that the person has told an advisor, which are kept as a series of numbers."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from bot.core.names import name_for
from bot.documents import cells
from bot.features.money.categories import INCOME_NAME
from bot.features.money.entries import Entry
from bot.features.money.told import BY_HAND, CASH
from bot.features.tracks import kinds
from bot.features.tracks.book import Tracks, readable
from workspaces.text import FileError

_SPENDING = re.compile(r"(daily-|cash-)?(spend(ing)?|spent|expenses?|vydaje|utrat[ay]|wydatki)")


def files(tracks: Tracks, categories: Collection[str]) -> list[str]:
    """Returns the series that are called spending or the like, or are named for a category."""
    named = {name for name in map(name_for, categories) if not INCOME_NAME.search(name)}
    return [f for name, f in tracks.files().items() if name in named or _SPENDING.fullmatch(name)]


def told(
    tracks: Tracks, categories: Collection[str], may_see: Callable[[str], bool]
) -> Iterator[Entry]:
    for file in files(tracks, categories):
        name = name_for(Path(file).stem)
        is_spending = bool(_SPENDING.fullmatch(name))
        with suppress(FileError):  # `rada check` reports it.
            entries = readable(tracks.book.in_file(file))
            for one in entries if is_spending or kinds.adds_up(name, entries) else ():
                currency = cells.currency_code(one.unit)
                is_money = is_spending or currency or cells.is_currency(one.unit)
                if not (is_money and may_see(one.origin.owner)):
                    continue
                # The person's words have a narrower audience than the number.
                is_quoted = not one.origin.persona or may_see(f"said:{one.origin.persona}")
                text = one.quote if is_quoted else "cash" if CASH.search(one.quote) else ""
                what = one.note if is_spending else Path(file).stem.replace("-", " ")
                yield Entry(one.day, -one.number, currency, BY_HAND, what, text)
