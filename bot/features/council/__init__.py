"""The council: several advisors on one question, and a record of how their advice turned out."""

from functools import partial

from bot.core.buttons import ButtonHandler, Press
from bot.core.feature import Chore, Command, Feature, Question
from bot.core.journal import Journal
from bot.core.menus import Menus
from bot.core.pages import Page
from bot.core.personas import Personas
from bot.features.council import page
from bot.features.council.concluding import ASKED, SHOW_OPINION, Concluder
from bot.features.council.convening import Convener
from bot.features.council.decisions import Decisions
from bot.features.council.records import FORMAT
from bot.features.council.reviewing import DECISION, OPEN, About, Reviewer
from bot.features.council.sitting import Sitting
from bot.home.home import COUNCIL
from bot.memory.recall import Recall
from bot.support.languages import phrase
from bot.turn import remedies
from bot.turn.asking import Asker
from bot.turn.cards import Cards
from bot.turn.opening import Opener


def feature(
    personas: Personas,
    asker: Asker,
    cards: Cards,
    opener: Opener,
    recall: Recall,
    menus: Menus,
    journal: Journal,
) -> Feature:
    prompts, filer = opener.prompts, opener.filer
    home, store, messenger = prompts.home, prompts.store, prompts.messenger
    reviewer = Reviewer(home, messenger, personas.topics, journal, Decisions(store.markdown))
    convener = Convener(
        home, store, prompts.clock, messenger, personas, prompts, filer, menus.questions, reviewer
    )
    concluder = Concluder(store, messenger, reviewer, filer)
    about = phrase("Ask several advisors at once")

    async def open_folders(press: Press[About]) -> None:
        if press.verb == "open":
            await remedies.allow(menus, press.chat, "", remedies.ALL, press.value.folders)

    return Feature(
        commands=[
            # It is slow anyway, and too dear to begin twice, so it waits for a forward.
            Command(COUNCIL, about, convener.on_command, 15, takes_forwards=True, in_menu=True),
            Command(
                "decisions",
                phrase("Show open decisions, and each advisor's record"),
                reviewer.show,
                33,
            ),
        ],
        buttons=[
            SHOW_OPINION.handled_by(convener.show_opinion),
            ButtonHandler(ASKED, convener.go_on, None, open_folders),
            DECISION.handled_by(reviewer.on_press),
            OPEN.handled_by(reviewer.on_open),
        ],
        questions=[
            Question("council", lambda batch, members: True, convener.open),
            Question(ASKED.name, lambda batch, key: True, convener.on_answer),
            Question(DECISION.name, convener.is_answer, convener.on_answer),
        ],
        formats=[FORMAT],
        chores=[Chore(reviewer.ask_due, 5)],
        menus={"decide": reviewer.decide},
        pages=[
            Page("decisions", partial(page.show, reviewer)),
            Page("today", partial(page.due, reviewer)),
        ],
        week=reviewer.week,
        speakers={COUNCIL: partial(Sitting, personas, prompts, asker, cards, recall, concluder)},
    )
