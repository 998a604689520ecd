"""A past to start from: old chats, a journal and a profile, from a file or from the phone."""

from bot.api.context import Context
from bot.core.events import TurnStart, WordsErased, on
from bot.core.feature import Chore, Command, Feature, Upload
from bot.features.past.exports import is_export
from bot.features.past.jobs import START, SUGGEST, Jobs
from bot.features.past.review import REVIEW, Reviews
from bot.features.past.suggestions import Suggester
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    reviews, suggester = (
        Reviews(rada.store, rada.messenger, rada.personas, rada.prompts),
        Suggester(rada.prompts, rada.asker),
    )
    jobs = Jobs(
        rada.home,
        rada.store,
        rada.messenger,
        rada.personas,
        rada.channels,
        reviews,
        suggester,
        rada.recall.indexer,
    )
    about = phrase("Bring in old chats, a journal or a profile")
    return Feature(
        commands=[Command("import", about, jobs.on_command, 85)],
        buttons=[
            REVIEW.handled_by(reviews.on_press),
            *(kind.handled_by(jobs.on_press) for kind in (START, SUGGEST)),
        ],
        upload=Upload(is_export, jobs.on_upload),
        chores=[Chore(jobs.run_next, 1)],
        listeners=[
            on(TurnStart, jobs.on_turn_start),
            on(WordsErased, lambda event: jobs.erase(event.edit)),
        ],
    )
