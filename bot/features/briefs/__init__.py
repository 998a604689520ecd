"""The morning brief and the Sunday review, from what each feature has for today or the week."""

from bot.api.context import Context
from bot.core.events import TurnEnded, on
from bot.core.feature import Command, Feature
from bot.core.scheduler import Timer
from bot.features.briefs.offer import OFFER, Offer
from bot.features.briefs.sender import SENT, Briefs
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    home, store, messenger = rada.home, rada.store, rada.messenger
    briefs = Briefs(
        home,
        store,
        rada.scheduler,
        rada.clock,
        messenger,
        rada.topics,
        rada.announcer,
        rada.prompts,
        rada.asker,
    )
    offer = Offer(home, store, messenger)
    about = phrase("Turn the morning brief or the review on or off")
    return Feature(
        commands=[Command("briefs", about, lambda call: offer.show(call.chat), 75)],
        buttons=[OFFER.handled_by(offer.on_press)],
        timers=[Timer(SENT, briefs.plan)],
        listeners=[on(TurnEnded, offer.after_answer)],
    )
