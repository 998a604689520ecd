"""Moves personas from and to other programs. `rada import` and `rada export` do most of it."""

from functools import partial

from bot.api.context import Context
from bot.core.events import TurnStart, on
from bot.core.fact_review import REVIEW, Reviews
from bot.core.feature import Feature
from bot.core.lifecycle import ServeStarting
from bot.features.porting.profile_offer import migrate_cards, offer_profile


def feature(rada: Context) -> Feature:
    reviews = Reviews(rada.store, rada.messenger, rada.personas, rada.prompts.of)
    return Feature(
        buttons=[REVIEW.handled_by(reviews.on_press)],
        listeners=[
            on(TurnStart, partial(offer_profile, reviews)),
            on(ServeStarting, lambda event: migrate_cards(rada.store)),
        ],
    )
