"""Tracks: numbers over time, such as weight or spending, a CSV file each."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.events import Briefing, MarkedDone, SeriesWanted, TurnStart, WeekWanted, on
from bot.core.feature import Feature, Migration, Question
from bot.core.pages import Page, Panel, Query
from bot.core.tools import tool
from bot.features.tracks import page, queries, review
from bot.features.tracks.book import Tracks
from bot.features.tracks.browser import MENU, Browser
from bot.features.tracks.mender import Mender
from bot.features.tracks.migrations import adopt_buttons
from bot.features.tracks.series import TRACKS
from bot.features.tracks.supplier import Supplier
from bot.features.tracks.tracker import Tracker, with_pairs
from bot.features.tracks.weigh_in import ASKED, WeighIns
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    tracks = Tracks(rada.book(TRACKS))
    mender = Mender(tracks, rada.notebook, rada.store.notes)
    tracker = Tracker(rada.home, rada.store, tracks, rada.notebook, mender)
    browser = Browser(tracks, mender, rada.notebook, rada.messenger)
    weigh_ins = WeighIns(tracks, rada.messenger, rada.channels, rada.announcer)
    track = with_pairs(tool(tracker.track))
    track = replace(track, spec=replace(track.spec, counts_each=True), is_bookkeeping=True)

    def briefing(event: Briefing) -> list[str]:
        return queries.briefing(tracks, event.persona, rada.clock.now().date())

    async def panels(query: Query) -> list[Panel]:
        return await page.show(tracks, rada.registry, rada.clock.now().date(), query)

    return Feature(
        books=[tracks.book],
        tools=[track],
        ordinary_tools=[track],
        commands=[rada.menus.command(MENU, phrase("Show and correct your numbers"), (MENU,), 36)],
        menus={MENU: browser.menu},
        buttons=[ASKED.handled_by(weigh_ins.on_skip)],
        questions=[Question(ASKED.name, weigh_ins.is_answer, weigh_ins.on_answer)],
        tables={"track": partial(queries.table, rada.home, tracks)},
        pages=[Page("numbers", panels, glance=partial(page.glance, tracks))],
        migrations=[Migration("tracks:buttons", partial(adopt_buttons, tracks, rada.notebook))],
        listeners=[
            on(WeekWanted, lambda event: review.week(rada.home, tracks, event.since)),
            on(Briefing, briefing),
            on(TurnStart, partial(queries.notes_for, tracks)),
            on(SeriesWanted, Supplier(tracks).on_wanted),
            on(MarkedDone, weigh_ins.on_done),
        ],
    )
