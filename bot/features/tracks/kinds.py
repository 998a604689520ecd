"""A series is a level, such as a weight or a balance, or a flow, whose entries add up."""

import re
from collections.abc import Sequence

from bot.core.names import name_for
from bot.core.readings import Kind
from bot.features.tracks import units
from bot.features.tracks.series import ADDS_UP, Entry
from workspaces.text import fold

_LEVEL = re.compile(
    r"\b(balances?|savings?|debts?|worth|reserves?|portfolio|price|rate|odometer|weight|waist"
    r"|pressure|pulse|zustatek|stav|uspory|dluhy?|rezerva|cena|vaha|hmotnost|tlak"
    r"|saldo|stan|oszczednosci|d[lł]ug|rezerwa|waga|cisnienie)\b"
)
_FLOW = re.compile(
    r"\b(spend\w*|spent|expenses?|costs?|payments?|deposits?|income|sales|revenue|steps|calories"
    r"|books|sessions|workouts|drinks|cigarettes|vydaje|utrat\w*|prijmy|trzby|kroky|knihy"
    r"|wydatki|przychody|kroki|ksiazki)\b"
)
_OF_A_BALANCE = re.compile(
    r"\b(balance|(is|are|stands|down|up) (now )?(at|to)|left (in|on)|i (still )?owe|zustatek"
    r"|na uct[ue] (mam|je)|mam na uct[ue]|saldo|na koncie)\b"
)


def kind_of(name: str, entries: Sequence[Entry]) -> Kind | None:
    """Goes by what was said of it, and else by its name. Returns None where neither tells."""
    said = (one.cell(ADDS_UP).lower() for one in reversed(entries) if one.more)
    if word := next((one for one in said if one in ("yes", "no")), ""):
        return "flow" if word == "yes" else "level"
    if _FLOW.search(name_for(name)):
        return "flow"
    if _LEVEL.search(name_for(name)):
        return "level"
    return "level" if any(map(_is_a_level, entries[:1])) else None


def adds_up(name: str, entries: Sequence[Entry]) -> bool:
    """Where nothing else tells, money, time, distance and counts do."""
    kind = kind_of(name, entries)
    return kind == "flow" if kind else bool(entries) and units.adds_up(entries[-1].unit)


def _is_a_level(first: Entry) -> bool:
    is_balance = units.is_money(first.unit) and _OF_A_BALANCE.search(fold(first.quote))
    return bool(first.lower or is_balance)
