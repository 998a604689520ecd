"""Effects and boundaries in; allow, ask or refuse out. No model and no pattern has a say."""

from dataclasses import dataclass
from pathlib import Path

from bot.notices import code
from bot.reach import Reach
from workspaces.boundaries import Boundaries, Level


@dataclass(frozen=True)
class Effects:
    level: Level
    reads: tuple[Path, ...] = ()
    writes: tuple[Path, ...] = ()
    files: int = 0
    """How many it changes."""
    is_proposal: bool = False
    """It changes how a persona works or what it knows, so it always asks."""


@dataclass(frozen=True)
class Allow:
    pass


@dataclass(frozen=True)
class Ask:
    rule: str
    """For the person: it completes "Asking because …"."""


@dataclass(frozen=True)
class Refuse:
    reason: str
    """For the model."""


def judge(
    effects: Effects, rules: Boundaries, reach: Reach, files_so_far: int = 0, wary: bool = False
) -> Allow | Ask | Refuse:
    paths = [(path, False) for path in effects.reads] + [(path, True) for path in effects.writes]
    for path, writes in paths:
        if reason := reach.refusal(path, writes):
            return Refuse(f"{reach.shown(path)} {reason}.")
    if effects.is_proposal:
        return Ask("I change my skills, lessons and pages only with your approval")
    if effects.level > rules.confirm_above:
        return Ask(f"its risk is *{effects.level}*, above `confirm_above: {rules.confirm_above}`")
    for path, writes in paths:
        if reach.needs_confirmation(path, writes):
            return Ask(f"{code(reach.shown(path))} is under `confirm.paths`")
    if effects.files and (total := files_so_far + effects.files) > rules.confirm_files_over:
        return Ask(f"that makes {total} files, over `files_over: {rules.confirm_files_over}`")
    if wary and effects.level > Level.READ:
        return Ask("an earlier action was denied or interrupted")
    return Allow()
