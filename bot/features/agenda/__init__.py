"""Open until done: /open, Today and the brief show one list, and deadlines are raised in time."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.buttons import ButtonHandler
from bot.core.events import (
    DateNear,
    DayWanted,
    MarkedDone,
    MatterRaised,
    OpenWanted,
    SeemsDone,
    TakenOver,
    TurnEnded,
    TurnStart,
    WeekWanted,
    on,
)
from bot.core.feature import Chore, Command, Feature
from bot.core.pages import Page
from bot.core.scheduler import Manner, Timer
from bot.core.tools import rare, tool
from bot.features.agenda import cards
from bot.features.agenda.deadlines import RAISED, Raiser
from bot.features.agenda.messages import MORE, SHOWN, Lister
from bot.features.agenda.notes import Teller
from bot.features.agenda.questions import ASKED, Asker
from bot.features.agenda.things import Agenda
from bot.features.agenda.working_days import Holidays
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    holidays = Holidays(rada.store.notes, rada.clock)
    agenda = Agenda(rada.home, rada.registry, rada.clock, holidays)
    lister = Lister(agenda, rada.messenger, rada.menus)
    raiser = Raiser(agenda, lister, rada.scheduler, rada.channels)
    teller = Teller(agenda)
    asker = Asker(teller, lister)
    about = phrase("Show all that is open")
    show_open = replace(rare(tool(lister.show_open)), is_bookkeeping=True)
    return Feature(
        tools=[show_open],
        ordinary_tools=[show_open],
        commands=[Command("open", about, lambda call: lister.show(call.chat), 30, in_menu=True)],
        buttons=[
            ButtonHandler(SHOWN, lambda press: None, None, lister.on_press),
            MORE.handled_by(lambda press: lister.show(press.chat, press.value.keys)),
        ],
        menus={
            cards.SHOW: partial(cards.show, rada.cards),
            cards.EXPIRED: partial(cards.settle_expired, rada.cards),
        },
        pages=[Page("today", agenda.panels, place=5)],
        timers=[
            Timer(RAISED, raiser.plan),
            Timer(SHOWN.name, lister.plan, Manner.BETWEEN_ANSWERS),
            Timer(ASKED, asker.plan, Manner.BETWEEN_ANSWERS),
        ],
        chores=[Chore(holidays.look_up, 1, lambda: holidays.are_wanted() and agenda.deadlines())],
        listeners=[
            on(OpenWanted, partial(cards.waiting, rada.cards)),
            on(OpenWanted, partial(cards.expired, rada.cards)),
            on(DayWanted, lambda event: agenda.for_brief()),
            on(WeekWanted, lambda event: agenda.for_review(event.since)),
            on(TurnStart, teller.notes_for),
            on(TurnEnded, asker.on_turn_ended),
            on(SeemsDone, asker.on_sign),
            on(MatterRaised, raiser.will_ring),
            on(TakenOver, raiser.on_taken_over),
            on(DateNear, raiser.has_deadline),
            on(MarkedDone, asker.on_done),
        ],
    )
