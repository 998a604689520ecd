"""Brings in a past to start from: old chats, a journal and a profile, from a file or the phone."""

from pathlib import Path

from bot.api.context import Context
from bot.core.events import TurnStart, WordsErased, on
from bot.core.fact_review import REVIEW, Reviews
from bot.core.feature import Chore, Command, Feature, Upload
from bot.features.past.jobs import START, SUGGEST, Jobs
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    reviews = Reviews(rada.store, rada.messenger, rada.personas, rada.prompts.of)
    jobs = Jobs(
        rada.home,
        rada.store,
        rada.messenger,
        rada.personas,
        rada.channels,
        reviews,
        rada.prompts,
        rada.asker,
        rada.recall.indexer,
    )
    about = phrase("Bring in old chats, a journal or a profile")
    return Feature(
        commands=[Command("import", about, jobs.on_command, 85)],
        buttons=[
            REVIEW.handled_by(reviews.on_press),
            START.handled_by(jobs.on_press),
            SUGGEST.handled_by(jobs.on_press),
        ],
        upload=Upload(_is_export, jobs.on_upload),
        chores=[Chore(jobs.run_next, 1, jobs.waiting)],
        listeners=[
            on(TurnStart, jobs.on_turn_start),
            on(WordsErased, lambda event: jobs.erase(event.edit)),
        ],
    )


def _is_export(path: Path) -> bool:
    from bot.features.past.exports import is_export

    return is_export(path)
