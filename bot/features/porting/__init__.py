"""Moves personas from and to other programs. `rada import` and `rada export` do most of it."""

from functools import partial

from bot.api.context import Context
from bot.core.events import TurnStart, on
from bot.core.fact_review import REVIEW, Reviews
from bot.core.feature import Feature, Migration
from bot.features.porting.profile_offer import WAITING, migrate_cards, offer_profile


def feature(rada: Context) -> Feature:
    reviews = Reviews(rada.store, rada.messenger, rada.personas, rada.prompts.of)
    return Feature(
        buttons=[REVIEW.handled_by(reviews.on_press)],
        migrations=[Migration("porting:cards", partial(migrate_cards, rada.store))],
        persona_notes=[WAITING],
        listeners=[
            on(TurnStart, partial(offer_profile, reviews)),
        ],
    )
