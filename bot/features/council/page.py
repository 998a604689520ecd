"""The Decisions page: the opinions side by side, the choice, the outcome, and each one's record."""

from dataclasses import replace

from bot.core.pages import Item, Panel, Query, link
from bot.core.screens import Step
from bot.core.time_words import date_of
from bot.features.council.decisions import scores
from bot.features.council.records import DROPPED, Decision, Position
from bot.features.council.reviewer import forecast, in_words
from bot.features.council.texts import prose
from bot.features.council.view import RATINGS, About, DecisionView
from bot.support.languages import tr
from bot.support.markup import plain
from state import logs

_PAGE = 20


def show(view: DecisionView, query: Query) -> list[Panel]:
    """The newest stands in full above the others."""
    home = view.messenger.home
    everything = view.book.all()[::-1]
    if not everything:
        hint = tr("No decisions yet. In the chat, choose the council and ask it something hard.")
        return [Panel(empty=hint)]
    if chosen := next((one for one in everything if one.id == query.get("id")), None):
        first, *rest = _in_full(view, chosen)
        return [replace(first, title="", heading=chosen.question), *rest]
    newest = [] if "until" in query else _in_full(view, everything[0])
    others = [one for one in everything[1:] if one.id <= query.get("until", "9999")]
    rows = [
        Item(plain(one.question), note=_in_short(view, one), address=link("decisions", id=one.id))
        for one in others[:_PAGE]
    ]
    older = [(tr("Older"), link("decisions", until=one.id)) for one in others[_PAGE : _PAGE + 1]]
    records = [
        Item(plain(home.title(name)), note=in_words(one))
        for name, one in scores(everything).items()
        if one.count
    ]
    return [
        *newest,
        Panel(tr("Earlier decisions"), rows, links=older),
        Panel(tr("How well each advisor foresaw the outcome"), records),
    ]


def glance(view: DecisionView) -> str:
    paths = sorted(view.book.paths())
    newest = view.book.in_file(view.messenger.store.markdown.name(paths[-1])) if paths else []
    return "".join(one.question for one in newest)


def _in_full(view: DecisionView, one: Decision) -> list[Panel]:
    home = view.messenger.home
    said = dict(logs.entries(view.messenger.store.logs.text(one.id)))
    opinions = [
        _opinion(home.title(own.persona), own, said.get(f"{logs.OPINION} {own.persona}", ""))
        for own in one.positions
    ]
    summary = [Item(prose(one.advice), tr("In sum"))] if prose(one.advice) else []
    source = [(tr("The conversation"), link("memory", conversation=one.id))]
    # The page asks what the review would: the choice, and then the outcome.
    choices = view.choices(one, About(asked_at=1).mode)
    answers = [(label, step) for label, step in choices if step[-1] not in ("wait", DROPPED)]
    others = [
        (tr("Ask me in a month") if step[-1] == "wait" else label, step)
        for label, step in choices
        if (label, step) not in answers
    ]
    change = tr("Change the choice or the outcome")
    editor = Item(change, form=view.form(one), choices=others, key=one.id)
    return [
        Panel(one.question, [*summary, _state(view, one, answers), editor]),
        Panel(tr("Opinions"), opinions, layout="columns", links=source),
    ]


def _opinion(title: str, position: Position, said: str) -> Item:
    stand = f"**{plain(position.position)}**" if position.position else ""
    reasons = "" if prose(said) == position.position else prose(said)
    parts = [stand, reasons, *forecast(position)]
    return Item("\n\n".join(filter(None, parts)), title, position.sources)


def _state(view: DecisionView, one: Decision, choices: list[tuple[str, Step]]) -> Item:
    lines = [f"**{plain(one.choice)}**" if one.is_chosen else tr("Not decided yet")]
    lines += filter(None, (_outcome(one), plain(one.account)))
    today = view.messenger.clock.now().date()
    note = date_of(one.id, today)
    if one.is_open and one.look_again:
        note = tr("To look at on {day}", day=date_of(one.look_again, today))
    return Item("\n\n".join(lines), tr("Your choice"), note, choices=choices, is_open=True)


def _in_short(view: DecisionView, one: Decision) -> str:
    day = date_of(one.id, view.messenger.clock.now().date())
    choice = one.choice if one.is_chosen else tr("Not decided yet")
    return " · ".join(filter(None, (day, choice, _outcome(one))))


def _outcome(one: Decision) -> str:
    if one.outcome in RATINGS:
        return RATINGS[one.outcome]()
    return tr("🗑 Dropped.") if one.outcome else ""
