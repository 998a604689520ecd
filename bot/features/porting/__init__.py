"""Personas from and to other programs. `rada import` and `rada export` do most of the work."""

from bot.api.context import Context
from bot.core.events import TurnStart, on
from bot.core.feature import Feature
from bot.features.porting.profile_offer import PROFILE, ProfileOffer


def feature(rada: Context) -> Feature:
    offer = ProfileOffer(rada.store, rada.clock, rada.messenger, rada.personas, rada.prompts)
    return Feature(
        buttons=[PROFILE.handled_by(offer.on_press)],
        listeners=[on(TurnStart, offer.show)],
    )
