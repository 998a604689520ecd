"""Private conversations, handing a sensitive thing over, and showing what an advisor is told."""

from dataclasses import replace
from functools import partial

from bot.api.context import Context
from bot.core.events import (
    CallMade,
    ConfidantWanted,
    CorrectedApart,
    EntryWritten,
    RecallAsked,
    SeveralAsked,
    TextWouldLeave,
    TurnStart,
    on,
)
from bot.core.feature import Command, Feature
from bot.core.pages import Page
from bot.core.tools import tool
from bot.features.privacy import told
from bot.features.privacy.handover import HAND_OVER, Handover
from bot.features.privacy.overlap import Overlap
from bot.features.privacy.private import Keeper
from bot.features.privacy.retelling import Retelling
from bot.features.privacy.sharing import SHARE, Sharing
from bot.features.privacy.subjects import Subjects
from bot.support.languages import phrase


def feature(rada: Context) -> Feature:
    subjects = Subjects(rada.home, rada.store, rada.recall)
    sharing = Sharing(rada.messenger, rada.registry)
    keeper = Keeper(rada.messenger, rada.registry, rada.opener, subjects, sharing)
    overlap = Overlap(rada.home, rada.store, rada.recall, rada.registry)
    retelling = Retelling(rada.home, rada.store, rada.recall, rada.registry)
    handover = Handover(rada.messenger, rada.recall)
    keep_private = tool(keeper.keep_private, lambda persona: persona.is_heard)
    about = phrase("Keep this conversation from the other advisors")
    return Feature(
        tools=[replace(keep_private, is_bookkeeping=True)],
        commands=[Command("private", about, keeper.on_command, 22, in_menu=True)],
        buttons=[HAND_OVER.handled_by(handover.on_press), SHARE.handled_by(keeper.on_press)],
        menus={"make-private": keeper.on_step, "told": partial(told.send, rada.opener)},
        pages=[Page("memory", partial(told.panels, rada.opener), place=90)],
        listeners=[
            on(ConfidantWanted, lambda asked: next(iter(subjects.confidants(asked.text)), "")),
            on(TurnStart, keeper.on_message),
            on(CallMade, keeper.on_call),
            on(CorrectedApart, sharing.on_correction),
            on(SeveralAsked, keeper.on_council),
            on(RecallAsked, handover.offer),
            on(TextWouldLeave, overlap.warning),
            on(EntryWritten, retelling.private_sentences),
        ],
    )
