"""Personas from and to other programs. `rada import` and `rada export` do most of the work."""

from bot.core.feature import Feature
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.features.porting.profile_offer import PROFILE, ProfileOffer
from bot.support.clock import Clock
from bot.turn.prompt import Prompts
from state.store import Store


def feature(
    store: Store, clock: Clock, messenger: Messenger, personas: Personas, prompts: Prompts
) -> Feature:
    offer = ProfileOffer(store, clock, messenger, personas, prompts)
    return Feature(buttons=[PROFILE.handled_by(offer.on_press)], on_turn_start=offer.show)
