"""A record of any collection, for the tests that every collection has to pass.

A task list needs nothing here. A collection with a layout of its own needs a line in `_MAKERS`.
"""

import re
from dataclasses import replace
from datetime import date, time
from decimal import Decimal
from pathlib import Path

import bot
from bot.core.records.record import id_for
from bot.core.records.rows import Row, as_text

SOURCES = sorted(Path(bot.__file__).parent.glob("**/*.py"))
NAMES = [
    name for path in SOURCES for name in re.findall(r'Collection\(\s*"(\w+)"', path.read_text())
]


def _row(words, origin):
    return Row(
        text=as_text(words), day=date(2027, 3, 11), at=time(9), quote="I will", origin=origin
    )


def _item(words, origin):
    return Row(text=as_text(words), origin=origin)


def _goal(words, origin):
    from bot.features.goals.rows import Goal

    measure = {"series": "weight", "aim": "down to", "amount": Decimal(87), "unit": "kg"}
    days = {"by": date(2027, 6, 1), "since": date(2027, 3, 10)}
    return Goal(text=as_text(words), quote="I will", origin=origin, **measure, **days)


def _entry(words, origin):
    from bot.features.tracks.series import Entry

    return Entry(day="2027-03-01", value="-0.5", unit="kg", quote=words, origin=origin)


def _decision(words, origin):
    from bot.features.council.records import new_decision

    asked = replace(new_decision(origin.conversation), question="Move?", options=("Go", "Stay"))
    return replace(asked, account=words, look_again=date(2027, 4, 1))


def _post(words, origin):
    from bot.features.publish.register import Entry, Place

    places = (Place("notes", "@notes", "waiting", ""),)
    return Entry(when="2027-03-11 09:00", text=words, places=places, origin=origin)


def _invoice(words, origin):
    from bot.features.invoices.register import Row

    number = f"2027-{int(id_for(origin.conversation), 16)}"
    about = f"{words} · 8.00 EUR · due 2027-03-25"
    return Row(id=number, day=date(2027, 3, 11), about=about, digest="0123abcd", origin=origin)


def _payment(words, origin):
    from bot.features.money.records import Payment

    file = "state/money/main/2027-03.csv"
    stamp = replace(origin, persona="", is_private=False)
    return Payment(date="2027-03-01", amount="-0.50", payee=words, origin=stamp, file=file)


def _statement(words, origin):
    from bot.features.money.records import Import

    days = {"first": "2027-03-01", "last": "2027-03-31"}
    file = "state/money/main/statements.tsv"
    return Import(**days, total="-0.50", name=words, origin=origin, file=file)


def _category(words, origin):
    from bot.features.money.rules import Rule

    rule = Rule(match=words, category="food", origin=origin)
    return replace(rule, id=rule.key)


def _fact(words, origin):
    from bot.features.facts.books import Remembered
    from state.pages import Fact

    topic = f"Topic {id_for(origin.conversation)}"
    fact = Fact(topic, words, words, date(2027, 3, 10), origin.conversation)
    return Remembered(text=str(fact), origin=origin)


def _preference(words, origin):
    from bot.features.facts.books import Remembered

    return Remembered(
        text=f'- 2027-03-10: {words}. "so" ([[{origin.conversation}]])', origin=origin
    )


def _card(words, origin):
    from bot.core.shelf.card import Card

    digest = id_for(origin.conversation).rjust(16, "0")
    file = f"state/documents/2027-03/{digest}/{digest}.md"
    return Card(title=words, name="a.pdf", sent=date(2027, 3, 10), origin=origin, file=file)


_MAKERS = {
    "documents": _card,
    "TaskList": _row,
    "tracks": _entry,
    "lists": _item,
    "goals": _goal,
    "decisions": _decision,
    "posts": _post,
    "invoices": _invoice,
    "payments": _payment,
    "statements": _statement,
    "categories": _category,
    "profile": _fact,
    "facts": _fact,
    "preferences": _preference,
}


def sample(collection, words, origin):
    make = _MAKERS.get(collection.name) or _MAKERS[type(collection.layout).__name__]
    record = make(words, origin)
    file = collection.pattern.replace("*", origin.persona)
    return replace(record, id=record.id or id_for(origin.conversation), file=record.file or file)
