"""The Decisions page: the opinions side by side, the choice, the outcome, and each one's record."""

from bot.core.pages import Item, Panel, Query, link
from bot.core.screens import Step
from bot.features.council.decisions import scores
from bot.features.council.records import DROPPED, Decision, Position
from bot.features.council.reviewer import OTHER, RATINGS, Reviewer, forecast, in_words
from bot.support.languages import tr
from bot.support.markup import plain

_PAGE = 10


def show(reviewer: Reviewer, query: Query) -> list[Panel]:
    everything, home = reviewer.decisions.all()[::-1], reviewer.home
    if not everything:
        return [
            Panel(
                empty=tr(
                    "No decisions yet. In the chat, choose the council and ask it something hard."
                )
            )
        ]
    shown, panels = [one for one in everything if one.id <= query.get("until", "9999")], []
    for one in shown[:_PAGE]:
        opinions = [_opinion(home.title(position.persona), position) for position in one.positions]
        source = [(tr("The conversation"), link("memory", conversation=one.id))]
        panels.append(Panel(one.question, [*opinions, _state(one)], layout="columns", links=source))
    records = [
        Item(in_words(score), home.title(name)) for name, score in scores(everything).items()
    ]
    older = [(tr("Older"), link("decisions", until=one.id)) for one in shown[_PAGE : _PAGE + 1]]
    return [
        *panels,
        Panel(links=older),
        Panel(tr("How well each advisor foresaw the outcome"), records),
    ]


def due(reviewer: Reviewer, query: Query) -> list[Panel]:
    today = reviewer.messenger.clock.now().date()
    found = (
        one
        for one in reviewer.decisions.all()
        if one.is_open and one.look_again and one.look_again <= today
    )
    return [
        Panel(tr("Decisions to look at"), [_state(one, one.question) for one in found][-_PAGE:])
    ]


def _opinion(title: str, position: Position) -> Item:
    parts = [plain(position.position), *forecast(position)]
    return Item("\n\n".join(parts), title, position.sources)


def _state(one: Decision, title: str = "") -> Item:
    choices: list[tuple[str, Step]] = []
    if one.is_open and one.is_chosen:
        choices = [(label(), ("decide", one.id, verb)) for verb, label in RATINGS.items()]
    elif one.is_open:
        choices = [
            (option, ("decide", one.id, "pick", option)) for option in (*one.options, OTHER())
        ]
    outcome = (
        RATINGS[one.outcome]()
        if one.outcome in RATINGS
        else tr("🗑 Dropped.") * (one.outcome == DROPPED)
    )
    lines = (
        f"**{plain(one.choice)}**" if one.is_chosen else tr("Not decided yet"),
        outcome,
        plain(one.account),
    )
    note = (
        tr("To look at on {day}", day=one.look_again)
        if one.is_open and one.look_again
        else one.id[:10]
    )
    return Item("\n\n".join(filter(None, lines)), title or tr("Your choice"), note, choices=choices)
