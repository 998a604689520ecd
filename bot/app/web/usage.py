"""What Rada has spent on models in the last 30 days."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta

from bot.app.parts import Parts
from bot.core.pages import Chart, Item, Panel, Query, link
from bot.home.home import COUNCIL, Home
from bot.support.languages import local_number, phrase, tr
from bot.support.markup import plain
from state.usage import Total

TITLE = phrase("What Rada spends")


def way_there(query: Query) -> list[Panel]:
    """The spending used to be on the Numbers page."""
    return [] if "name" in query else [Panel(items=[Item(TITLE(), address=link("usage"))])]


def panels(p: Parts, query: Query) -> list[Panel]:
    today = p.clock.now().date()
    first = today - timedelta(days=29)
    days = p.store.usage.by_day(first)
    if not days:
        return [Panel(empty=tr("No model has been asked in the last 30 days."))]
    totals = p.store.usage.totals(first, today)
    tokens = [
        Item(tr("In 30 days"), value=_count(_tokens(totals))),
        Item(tr("A day may take"), value=_count(p.home.settings.limits.daily_tokens)),
    ]
    costs = [(day, cost) for day, _, cost in days if cost is not None]
    whole_cost = local_number(f"{sum(cost for _, cost in costs):,.2f}")
    cost = [Item(tr("In 30 days"), value=whole_cost)] if costs else []
    return [
        Panel(tr("Tokens a day"), tokens, chart=Chart([(d, n) for d, n, _ in days], "", True)),
        Panel(tr("Cost a day"), cost, chart=Chart(costs, "", True) if costs else None),
        Panel(tr("By advisor"), _shares(totals, lambda one: _title(p.home, one.persona))),
        Panel(tr("By cause"), _shares(totals, lambda one: tr(one.cause).capitalize())),
    ]


def _shares(totals: list[Total], name_of: Callable[[Total], str]) -> list[Item]:
    groups = defaultdict[str, list[Total]](list)
    for total in totals:
        groups[name_of(total)].append(total)
    whole = _tokens(totals) or 1
    return [
        Item(
            plain(name), note=_parts(own), value=_count(_tokens(own)), progress=_tokens(own) / whole
        )
        for name, own in sorted(groups.items(), key=lambda pair: -_tokens(pair[1]))
    ]


def _parts(totals: list[Total]) -> str:
    words = tr(
        "{input:,} read ({cached:,} cached), {output:,} written",
        input=sum(one.input for one in totals),
        cached=sum(one.cached for one in totals),
        output=sum(one.output for one in totals),
    )
    costs = [one.cost for one in totals if one.cost is not None]
    return words + tr(", cost {cost:.4f}", cost=sum(costs)) if costs else words


def _title(home: Home, persona: str) -> str:
    if home.has_persona(persona):
        return home.title(persona)
    return tr("The whole council") if persona == COUNCIL else persona.capitalize()


def _tokens(totals: list[Total]) -> int:
    return sum(one.input + one.output for one in totals)


def _count(number: int) -> str:
    return local_number(f"{number:,}")
