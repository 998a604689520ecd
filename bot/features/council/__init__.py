"""The council: several advisors on one question, and a record of how their advice turned out."""

from functools import partial

from bot.api.context import Context
from bot.conversation import remedies
from bot.core.buttons import ButtonHandler, Press
from bot.core.common_events import DecidedTogether
from bot.core.events import EntryShown, OpenWanted, Promised, ResearchDone, WeekWanted, on
from bot.core.feature import Command, Feature, Migration, Question
from bot.core.pages import Page
from bot.core.scheduler import Timer
from bot.features.council import page, texts, together
from bot.features.council.concluder import ASKED, SHOW_OPINION, Asked, Concluder
from bot.features.council.convener import Convener
from bot.features.council.migrations import adopt_buttons
from bot.features.council.records import DECISIONS
from bot.features.council.reviewer import OPEN, Reviewer
from bot.features.council.sitting import Sitting
from bot.features.council.view import WHAT_ELSE, DecisionView
from bot.features.reminders.book import REMINDERS, Reminders
from bot.home.home import COUNCIL
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    reminders = Reminders(rada.book(REMINDERS), rada.store.notes, rada.clock)
    view = DecisionView(
        rada.book(DECISIONS),
        rada.messenger,
        rada.journal,
        reminders,
        rada.registry,
        rada.menus.questions,
    )
    reviewer = Reviewer(rada.home, rada.messenger, rada.channels, view)
    convener = Convener(
        rada.home,
        rada.store,
        rada.clock,
        rada.messenger,
        rada.personas,
        rada.prompts,
        rada.opener.filer,
        rada.menus.questions,
        reviewer,
    )
    concluder = Concluder(rada.store, rada.messenger, view, rada.journal, rada.opener.filer)
    sitting = partial(
        Sitting, rada.personas, rada.prompts, rada.asker, rada.cards, rada.recall, concluder
    )

    async def open_folders(press: Press[Asked]) -> None:
        if press.verb == "open":
            await remedies.allow(rada.menus, press.chat, "", remedies.ALL, press.value.folders)

    convenes = phrase("Ask several advisors at once")
    lists = phrase("Show open decisions, and each advisor's record")
    return Feature(
        books=[view.book],
        views=[view],
        commands=[
            # It is slow anyway, and too dear to begin twice, so it waits for a forward.
            Command(COUNCIL, convenes, convener.on_command, 15, takes_forwards=True, in_menu=True),
            Command("decisions", lists, reviewer.show, 33),
        ],
        buttons=[
            SHOW_OPINION.handled_by(convener.show_opinion),
            ButtonHandler(ASKED, convener.go_on, None, open_folders),
            OPEN.handled_by(reviewer.on_open),
        ],
        questions=[
            Question("council", lambda batch, members: True, convener.open),
            Question(ASKED.name, convener.is_fact, convener.on_fact),
            Question(view.kind.name, convener.is_answer, convener.on_answer),
            Question(WHAT_ELSE, view.is_choice, view.on_choice),
        ],
        pages=[Page("decisions", partial(page.show, view), glance=partial(page.glance, view))],
        timers=[Timer("decision-asked", reviewer.plan, files=view.book.paths)],
        migrations=[Migration("decisions:buttons", partial(adopt_buttons, view))],
        speakers={COUNCIL: sitting},
        listeners=[
            on(WeekWanted, lambda event: reviewer.week(event.since)),
            on(OpenWanted, view.open_things),
            on(Promised, view.give_way),
            on(DecidedTogether, partial(together.keep, view)),
            on(ResearchDone, convener.on_research),
            on(EntryShown, texts.shown),
        ],
    )
