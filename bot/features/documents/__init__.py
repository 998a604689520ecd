"""Documents: describing what the person has sent, its deadlines, and /documents."""

import asyncio
from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.events import (
    CloseWanted,
    DeadlineTold,
    DocumentAsked,
    DocumentKept,
    MarkedDone,
    OpenWanted,
    TurnEnded,
    TurnStart,
    on,
)
from bot.core.feature import Chore, Command, Feature, Migration
from bot.core.pages import Page
from bot.core.scheduler import Manner, Timer
from bot.core.tools import rare, tool
from bot.features.documents.deadlines import DEADLINES, DeadlineView
from bot.features.documents.describer import LAST_SENT, Describer
from bot.features.documents.migrations import move_received
from bot.features.documents.offers import Offers
from bot.features.documents.printer import Printer
from bot.features.documents.text_reader import TextReader
from bot.features.documents.view import DocumentView
from bot.support.languages import phrase
from workspaces.persona import Persona

_PATIENCE = 5


def feature(rada: Context) -> Feature:
    book = rada.shelf.book
    indexer = rada.recall.indexer
    deadlines = DeadlineView(rada.book(DEADLINES), rada.messenger)
    deadlines.on_done = lambda deed: rada.registry.emit(
        MarkedDone(deed.chat, deed.record.text, deed.record.origin, is_deadline=True)
    )
    view = DocumentView(book, rada.messenger, rada.menus, deadlines, indexer)
    offers = Offers(view, deadlines, rada.registry)
    describer = Describer(rada.notebook, book, offers, indexer)
    reader = TextReader(rada.home, rada.store, book, rada.eraser)
    describe = tool(describer.describe_document, describer.has_news)

    send_pdf = rare(tool(Printer(rada.messenger, rada.shelf).send_pdf))

    async def catch_up(*_: object) -> None:
        await asyncio.to_thread(indexer.catch_up, _PATIENCE)

    return Feature(
        books=[book, deadlines.book],
        views=[view, deadlines],
        tools=[
            replace(describe, is_bookkeeping=True),
            replace(send_pdf, comes_with=_may_print, has_plain_result=True),
        ],
        commands=[
            Command(
                "documents",
                phrase("Show and search what you have sent"),
                lambda call: view.search(call.chat, call.text),
                35,
                prepare=catch_up,
            )
        ],
        buttons=[view.older_button],
        pages=[Page("documents", view.on_the_page, view.title, glance=view.glance)],
        timers=[Timer("documents:offers", offers.plan, Manner.AT_ONCE)],
        chores=[Chore(reader.read_next, 1, reader.has_work)],
        migrations=[Migration("documents:received", partial(move_received, rada.shelf))],
        persona_notes=[LAST_SENT],
        listeners=[
            on(DocumentAsked, catch_up),
            on(DocumentKept, describer.on_kept),
            on(TurnEnded, lambda event: offers.send(event.chat)),
            on(CloseWanted, partial(deadlines.close_in_words, rada.notebook)),
            on(OpenWanted, lambda event: deadlines.open_things()),
            on(OpenWanted, lambda event: offers.open_things()),
            on(TurnStart, offers.notes_for),
            on(DeadlineTold, offers.on_notice),
        ],
    )


def _may_print(persona: Persona) -> bool:
    return persona.shared_memory or persona.boundaries.grants("send_file")
