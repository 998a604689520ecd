"""state/money/rules.md: which category a payment has.

- albert → groceries (by finance, [[conversation]])
- albert → gifts (only 2027-03-04, -540.00)
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.core.records.book import Collection
from bot.core.records.layout import Layout
from bot.core.records.record import Origin, Record, id_for
from bot.features.money.records import FOLDER
from common.text import Text
from state.logs import ID_PATTERN
from workspaces.text import fold

TRANSFER = "transfer"
UNKNOWN = "uncategorized"
_TRANSFER_NAMES = re.compile(r"(own |internal )?transfers?|prevody?|przelewy? wlasn[ey]")
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)]) ")
_RULE = re.compile(
    r"(?P<match>.+) ?(?:→|->|=>) ?(?P<category>[^()→]+?)"
    r"(?: \(only (?P<day>\d{4}-\d\d-\d\d)(?:, (?P<amount>-?\d+(?:\.\d+)?))?\))?"
    r"(?: \(by (?P<stamp>[^()]+)\))?"
)
_PLAINER = re.compile(r"(?P<match>[^:=]+)[:=] (?P<category>[^():=]+)")


@dataclass(frozen=True, kw_only=True)
class Rule(Record):
    match: str = ""
    category: str = ""
    day: str = ""
    """With a day, it sets apart one payment of that day."""
    amount: str = ""

    @property
    def words(self) -> str:
        return f"{self.match} → {self.category}"

    @property
    def key(self) -> str:
        return id_for(fold(self.match), self.day, self.amount)


class Rules(Layout[Rule]):
    title = "Categories"
    has_ids = False

    def read(self, file: str, text: str) -> Sequence[Rule | str]:
        seen = Counter[str]()
        pieces: list[Rule | str] = []
        for line in re.findall(r".*\n", text):
            rule = _rule(line)
            if rule:
                seen[rule.key] += 1
                rule = replace(rule, id=rule.key + "+" * (seen[rule.key] - 1), typed=line)
            pieces.append(rule or line)
        return pieces

    def row(self, record: Rule, old: Rule | None, text: str) -> str:
        line = f"- {record.words}"
        if record.day:
            line += f" (only {', '.join(filter(None, (record.day, record.amount)))})"
        origin = record.origin
        if origin.persona:
            link = origin.conversation and f"[[{origin.conversation}]]"
            notes = (origin.persona, "private" if origin.is_private else "", link)
            line += f" (by {', '.join(filter(None, notes))})"
        return f"{line}\n"


RULES = Collection("categories", f"{FOLDER}/rules.md", Rules())


def category_for(written: str) -> str:
    name = " ".join(re.sub(r"[()→]|[-=]>", " ", written).lower().split())
    return TRANSFER if _TRANSFER_NAMES.fullmatch(fold(name)) else name


def _rule(line: str) -> Rule | None:
    text = " ".join(line.split())
    bullet = _BULLET.match(text)
    rest = text[bullet.end() :] if bullet else text
    found = _RULE.fullmatch(rest) or (_PLAINER.fullmatch(rest) if bullet else None)
    if text.startswith(("#", "<!--")) or not (found or bullet):
        return None
    if found is None:
        problem = Text("this is no rule. Write it like: - albert → groceries")
        return Rule(match=rest, problem=problem)
    parts = found.groupdict("")
    persona, *notes = (note.strip() for note in parts.get("stamp", "").split(","))
    link = re.search(ID_PATTERN, " ".join(notes))
    return Rule(
        origin=Origin(persona, "private" in notes, link[0] if link else ""),
        match=parts["match"].strip(),
        category=category_for(parts["category"]),
        day=parts.get("day", ""),
        amount=parts.get("amount", ""),
    )
