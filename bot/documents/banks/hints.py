"""What a model has said about how to read a bank's files."""

import re
from collections.abc import Mapping

from bot.documents.statements.base import Unclear

Hints = Mapping[str, str]

COLUMNS = ("date", "amount", "out", "in", "fee", "balance", "payee", "text", "side", "out_mark")
_CHOICES = {
    "signs": ("as_written", "reversed"),
    "dates": ("day_first", "month_first"),
    "decimal_mark": ("point", "comma"),
}
_KEYS = "|".join((*COLUMNS, *_CHOICES, "currency"))
HOW = (
    'Say that in `columns`, such as "date=Booked; amount=Sum; payee=Name; text=Memo". It '
    "also takes out=, in=, fee=, balance= (a column, or none), currency= (a column or a code), "
    "side= with out_mark= (a column, and its value for money out), signs=as_written|reversed, "
    "dates=day_first|month_first and decimal_mark=point|comma. It is kept for this bank."
)


def parse(written: str) -> dict[str, str]:
    """Raises Unclear."""
    before, *pieces = re.split(rf"(?i)(?:^|[;,\n])\s*({_KEYS})\s*[=:]", written.strip())
    if before.strip():
        raise Unclear("`columns` cannot be read.")
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    hints = {key.lower(): value.strip(" ;,\"'") for key, value in pairs}
    for key, allowed in _CHOICES.items():
        if hints.get(key, allowed[0]) not in allowed:
            raise Unclear(f"In `columns`, {key} is {' or '.join(allowed)}.")
    return hints


def written(hints: Hints) -> str:
    return "; ".join(f"{key}={value}" for key, value in sorted(hints.items()))
