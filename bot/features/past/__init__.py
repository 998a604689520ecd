"""A past to start from: old chats, a journal and a profile, from a file or from the phone."""

from bot.core.channels import Channels
from bot.core.feature import Chore, Command, Feature, Upload
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.features.past.exports import is_export
from bot.features.past.jobs import START, SUGGEST, Jobs
from bot.features.past.review import REVIEW, Reviews
from bot.features.past.suggesting import Suggester
from bot.home.home import Home
from bot.memory.indexing import Indexer
from bot.support.languages import phrase
from bot.turn.asking import Asker
from bot.turn.prompt import Prompts
from state.store import Store


def feature(
    home: Home,
    store: Store,
    messenger: Messenger,
    personas: Personas,
    prompts: Prompts,
    asker: Asker,
    channels: Channels,
    indexer: Indexer,
) -> Feature:
    reviews, suggester = Reviews(store, messenger, personas, prompts), Suggester(prompts, asker)
    jobs = Jobs(home, store, messenger, personas, channels, reviews, suggester, indexer)
    about = phrase("Bring in old chats, a journal or a profile")
    return Feature(
        commands=[Command("import", about, jobs.on_command, 85)],
        buttons=[
            REVIEW.handled_by(reviews.on_press),
            *(kind.handled_by(jobs.on_press) for kind in (START, SUGGEST)),
        ],
        upload=Upload(is_export, jobs.on_upload),
        chores=[Chore(jobs.run_next, 1)],
        on_turn_start=jobs.on_turn_start,
        erase=jobs.erase,
    )
