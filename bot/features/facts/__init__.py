"""Facts about the person: remembering, recalling, browsing, correcting and erasing them."""

from dataclasses import replace
from functools import partial

from bot.core.commits import Committer
from bot.core.feature import Command, Feature, Question
from bot.core.menus import Menus
from bot.core.pages import Page
from bot.core.personas import Personas
from bot.core.tools import tool
from bot.features.facts import tools
from bot.features.facts.attached import memory_notes
from bot.features.facts.browse import MORE, ROW, Browser
from bot.features.facts.changes import UNDO, undo
from bot.features.facts.eraser import Eraser
from bot.features.facts.interview import INTERVIEW, Interview
from bot.features.facts.page import MemoryPage
from bot.features.facts.recalling import Recalling
from bot.memory.recall import Recall
from bot.support.languages import phrase
from bot.turn.closing import Closer
from bot.turn.opening import Opener


def feature(
    personas: Personas,
    recall: Recall,
    opener: Opener,
    menus: Menus,
    committer: Committer,
    closer: Closer,
) -> Feature:
    home, store, messenger, clock = opener.home, opener.store, opener.messenger, opener.clock
    questions, eraser = menus.questions, Eraser(store, menus.registry, recall, committer)
    browser = Browser(home, store, clock, messenger, personas, opener, questions, menus)
    interview = Interview(store, clock, messenger, personas, opener, questions)
    memory = MemoryPage(home, store, recall, personas, browser, menus.editor)
    about = phrase("Answer four questions for your profile")
    return Feature(
        tools=[
            tool(Recalling(home, store, recall, closer).recall),
            replace(tool(partial(tools.remember, messenger)), at_closing=True),
            tool(partial(tools.forget, messenger)),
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
            UNDO.handled_by(partial(undo, store, messenger)),
            ROW.handled_by(browser.on_row),
            MORE.handled_by(browser.on_more),
            INTERVIEW.handled_by(interview.on_press),
        ],
        questions=[
            Question("correction", browser.is_correction, browser.correct),
            Question("interview", interview.is_answer, interview.answer),
        ],
        menus={
            "erase": eraser.screen,
            "keep": eraser.keep,
            "correct": memory.correct,
            "forget": memory.forget,
        },
        pages=[Page("memory", memory.show)],
        on_turn_start=partial(memory_notes, home, store, clock, recall),
        welcome=interview.invitation,
    )
