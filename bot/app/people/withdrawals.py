"""Carries a withdrawal from one home to the others, each of which erases its own copies."""

from pathlib import Path

from bot.app.parts import Parts
from bot.core.common_events import Withdrawn
from bot.core.erasing.erasure import Erasure, Places, joined
from bot.core.erasing.plan import Plan
from bot.core.erasing.shared import WithdrawalHeard
from bot.core.events import on
from bot.core.feature import Chore, Feature


def feature(p: Parts) -> Feature:
    common = p.common

    def watched() -> list[Path]:
        return [common.withdrawals] if common.exists else []

    def waiting() -> list[Path]:
        return [path for folder in watched() for path in folder.glob("h*")]

    def hear() -> None:
        """After a kill it is done again, which changes nothing more."""
        notices = waiting()
        if tags := [path.name for path in notices if common.has_seen(path.name)]:
            erasure = Erasure(Places(tags=tags))
            with p.store.db.transaction():
                for own in p.registry.emit(WithdrawalHeard(tags)):
                    erasure = joined(erasure, own)
            p.eraser.begin(Plan(erasure), ())
        for path in notices:
            common.forget_seen(path.name)
            path.unlink(missing_ok=True)

    return Feature(
        chores=[Chore(hear, 1, waiting, watched)],
        listeners=[on(Withdrawn, lambda event: common.retract(event.tags))],
    )
