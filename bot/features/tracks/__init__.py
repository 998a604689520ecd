"""Tracks: numbers over time, such as weight or spending, a CSV file each."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.events import Briefing, WeekWanted, on
from bot.core.feature import Feature, Migration
from bot.core.pages import Page
from bot.core.tools import tool
from bot.features.tracks import page, queries, review
from bot.features.tracks.book import Tracks
from bot.features.tracks.migrations import adopt_buttons
from bot.features.tracks.series import TRACKS
from bot.features.tracks.tracker import Tracker


def feature(rada: Context) -> Feature:
    tracks = Tracks(rada.book(TRACKS))
    tracker = Tracker(rada.home, rada.store, tracks, rada.notebook)
    track = tool(tracker.track)
    return Feature(
        books=[tracks.book],
        tools=[replace(track, spec=replace(track.spec, counts_each=True), is_bookkeeping=True)],
        tables={"track": partial(queries.table, rada.home, tracks)},
        pages=[Page("numbers", partial(page.show, tracks))],
        migrations=[Migration("tracks:buttons", partial(adopt_buttons, tracks, rada.notebook))],
        listeners=[
            on(WeekWanted, lambda event: review.week(rada.home, tracks, event.since)),
            on(Briefing, lambda event: queries.briefing(tracks, event.persona)),
        ],
    )
