"""The morning brief and the Sunday review, from what each feature has for today or the week."""

from bot.core.announcer import Announcer
from bot.core.feature import Chore, Command, Feature
from bot.core.topics import Topics
from bot.features.briefs.offering import OFFER, Offer
from bot.features.briefs.sending import Briefs
from bot.support.languages import phrase
from bot.turn.asking import Asker
from bot.turn.prompt import Prompts


def feature(topics: Topics, announcer: Announcer, prompts: Prompts, asker: Asker) -> Feature:
    home, store, messenger = topics.home, topics.store, topics.messenger
    briefs = Briefs(home, store, topics.clock, messenger, topics, announcer, prompts, asker)
    offer = Offer(home, store, messenger)
    about = phrase("Turn the morning brief or the review on or off")
    return Feature(
        commands=[Command("briefs", about, lambda call: offer.show(call.chat), 75)],
        buttons=[OFFER.handled_by(offer.on_press)],
        chores=[Chore(briefs.send_due, 5)],
        after_answer=offer.after_answer,
    )
