"""The Decisions page: the opinions side by side, the choice, the outcome, and each one's record."""

from bot.core.pages import Item, Panel, Query, link
from bot.features.council.decisions import scores
from bot.features.council.records import Decision, Position
from bot.features.council.reviewer import forecast, in_words
from bot.features.council.view import RATINGS, About, DecisionView
from bot.support.languages import tr
from bot.support.markup import plain

_PAGE = 10


def show(view: DecisionView, query: Query) -> list[Panel]:
    home = view.messenger.home
    everything = view.book.all()[::-1]
    if not everything:
        hint = tr("No decisions yet. In the chat, choose the council and ask it something hard.")
        return [Panel(empty=hint)]
    shown = [one for one in everything if one.id <= query.get("until", "9999")]
    panels = []
    for one in shown[:_PAGE]:
        items = [_opinion(home.title(position.persona), position) for position in one.positions]
        items.append(_state(view, one, tr("Your choice")))
        source = [(tr("The conversation"), link("memory", conversation=one.id))]
        panels.append(Panel(one.question, items, layout="columns", links=source))
    older = [(tr("Older"), link("decisions", until=one.id)) for one in shown[_PAGE : _PAGE + 1]]
    records = [Item(in_words(one), home.title(name)) for name, one in scores(everything).items()]
    title = tr("How well each advisor foresaw the outcome")
    return [*panels, Panel(links=older), Panel(title, records)]


def _opinion(title: str, position: Position) -> Item:
    parts = [plain(position.position), *forecast(position)]
    return Item("\n\n".join(parts), title, position.sources)


def _state(view: DecisionView, one: Decision, title: str) -> Item:
    lines = [f"**{plain(one.choice)}**" if one.is_chosen else tr("Not decided yet")]
    if one.outcome:
        lines.append(RATINGS[one.outcome]() if one.outcome in RATINGS else tr("🗑 Dropped."))
    if one.account:
        lines.append(plain(one.account))
    note = one.id[:10]
    if one.is_open and one.look_again:
        note = tr("To look at on {day}", day=one.look_again)
    # The page asks what the review would: the choice, and then the outcome.
    choices = view.choices(one, About(asked_at=1).mode)
    return Item("\n\n".join(lines), title, note, choices=choices)
