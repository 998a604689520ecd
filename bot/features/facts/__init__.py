"""Facts about the person: remembering, recalling, browsing, correcting and erasing them."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.events import MessageArrived, MessageEdited, Paired, TakenBack, TurnStart, on
from bot.core.feature import Command, Feature, Migration, Question
from bot.core.pages import Page
from bot.core.scheduler import Manner, Timer
from bot.core.tools import rare, tool
from bot.features.facts import preferences, tools
from bot.features.facts.attached import memory_notes
from bot.features.facts.books import PAGES, PREFERENCES, PROFILE
from bot.features.facts.browse import MORE, ROW, Browser
from bot.features.facts.corrections import Corrections
from bot.features.facts.dossier import Gatherer
from bot.features.facts.endings import Endings
from bot.features.facts.erase_menu import EraseMenu
from bot.features.facts.interview import INTERVIEW, Interview
from bot.features.facts.migrations import migrate
from bot.features.facts.page import MemoryPage
from bot.features.facts.recall_tool import RecallTool
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    home = rada.home
    store = rada.store
    clock = rada.clock
    notebook = rada.notebook
    talking = (clock, rada.messenger, rada.personas, rada.opener, rada.menus.questions)
    eraser = EraseMenu(rada.messenger, rada.eraser)
    browser = Browser(home, store, *talking, rada.menus, notebook)
    interview = Interview(store, *talking, notebook)
    wishes = preferences.Preferences(rada.book(PREFERENCES), rada.messenger)
    memory = MemoryPage(home, store, rada.recall, rada.personas, browser, wishes)
    gatherer = Gatherer(store, rada.registry, rada.recall)
    corrections = Corrections(rada.messenger)
    endings = Endings(store, clock)
    about = phrase("Answer four questions for your profile")
    return Feature(
        books=[rada.book(one) for one in (PROFILE, PAGES, PREFERENCES)],
        migrations=[Migration("facts:rows", partial(migrate, store, notebook))],
        tools=[
            tool(RecallTool(home, store, rada.recall, rada.closer, gatherer).recall),
            replace(tool(partial(tools.remember, notebook)), at_closing=True, is_bookkeeping=True),
            replace(rare(tool(partial(tools.forget, notebook, rada.menus))), is_bookkeeping=True),
        ],
        commands=[
            Command(
                "memory",
                phrase("Show what this advisor knows"),
                browser.on_command,
                25,
                in_menu=True,
            ),
            Command("interview", about, lambda call: interview.ask(call.chat), 80),
        ],
        buttons=[
            ROW.handled_by(browser.on_row),
            MORE.handled_by(browser.on_more),
            INTERVIEW.handled_by(interview.on_press),
        ],
        questions=[
            Question("correction", browser.is_correction, browser.correct),
            Question("interview", interview.is_answer, interview.answer, None, interview.resume),
        ],
        menus={
            "erase": eraser.start,
            "erasing": eraser.act,
            "correct": memory.correct,
            preferences.MENU: wishes.change,
            "forget": memory.forget,
        },
        timers=[Timer("facts:endings", endings.plan, Manner.AT_ONCE)],
        pages=[
            Page("memory", memory.show, glance=memory.glance),
            Page("people", memory.people, phrase("People"), glance=memory.names),
        ],
        listeners=[
            on(TurnStart, partial(memory_notes, home, store, clock, rada.recall)),
            on(MessageArrived, lambda event: endings.catch_up()),
            on(TakenBack, corrections.follow_undo),
            on(MessageEdited, corrections.follow_edit),
            on(Paired, lambda event: interview.invitation()),
        ],
    )
