"""Finds what the person has shared with the household of a thing that they erase."""

from collections.abc import Collection, Iterable

from bot.core.common_events import SharedThing
from bot.core.erasing.erasure import Erasure, Places
from bot.core.erasing.plan import Found, Plan
from bot.core.erasing.words import Finder
from bot.core.events import Event
from bot.support.languages import tr
from state.stems import main_stems


class WithdrawalHeard(Event[Erasure], frozen=True):
    """Somebody has withdrawn these. An answer is this home's own records that were made of them."""

    tags: Collection[str]


def is_made(thing: SharedThing, places: Places) -> bool:
    return thing.conversation in places.conversations or thing.digest in places.digests


def add_to(plan: Plan, things: Iterable[SharedThing]) -> None:
    """Each is ticked at first, since other people can read it."""
    places = plan.erasure.places
    finder = Finder(plan.erasure.words)
    erased = main_stems("\n".join([*plan.things, *plan.messages]))
    for thing in things:
        stems = main_stems(thing.words)
        share = len(stems & erased) / max(len(stems), 1)
        is_alike = (
            share >= 0.5
            if thing.conversation in places.sources
            else share >= 0.75 and len(stems) > 1
        )
        if is_made(thing, places):
            plan.things.append(tr("Shared with the household: {text}", text=thing.words))
        elif is_alike or finder.holds(thing.words):
            takes = Erasure(Places(shared=[thing.tag]))
            plan.found.append(Found("shared", "", thing.words, True, 1, takes))
