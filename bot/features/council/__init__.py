"""The council: several advisors on one question, and a record of how their advice turned out."""

from functools import partial

from bot.api.context import Context
from bot.conversation import remedies
from bot.core.buttons import ButtonHandler, Press
from bot.core.events import WeekWanted, on
from bot.core.feature import Chore, Command, Feature, Question
from bot.core.pages import Page
from bot.features.council import page
from bot.features.council.concluder import ASKED, SHOW_OPINION, Concluder
from bot.features.council.convener import Convener
from bot.features.council.decisions import Decisions
from bot.features.council.records import FORMAT
from bot.features.council.reviewer import DECISION, OPEN, About, Reviewer
from bot.features.council.sitting import Sitting
from bot.home.home import COUNCIL
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    prompts, filer = rada.opener.prompts, rada.opener.filer
    home, store, messenger = prompts.home, prompts.store, prompts.messenger
    reviewer = Reviewer(home, messenger, rada.topics, rada.journal, Decisions(store.markdown))
    convener = Convener(
        home,
        store,
        prompts.clock,
        messenger,
        rada.personas,
        prompts,
        filer,
        rada.menus.questions,
        reviewer,
    )
    concluder = Concluder(store, messenger, reviewer, filer)
    about = phrase("Ask several advisors at once")

    async def open_folders(press: Press[About]) -> None:
        if press.verb == "open":
            await remedies.allow(rada.menus, press.chat, "", remedies.ALL, press.value.folders)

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
        speakers={
            COUNCIL: partial(
                Sitting, rada.personas, prompts, rada.asker, rada.cards, rada.recall, concluder
            )
        },
        listeners=[on(WeekWanted, lambda event: reviewer.week(event.since))],
    )
