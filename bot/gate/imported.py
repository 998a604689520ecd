"""Boundaries that came with an import reach no further than the persona's folder without a tap."""

from pathlib import Path

from bot.gate.rules import Effects
from bot.support.languages import tr
from bot.support.markup import code
from state.notes import Note
from workspaces.boundaries import Boundaries, Level

UNSEEN = Note("imported-boundaries", str)
"""It holds what a persona's imported boundaries open, until the person approves or changes that."""
_ACCOUNTS = ("search_mail", "read_mail", "file_mail", "draft_mail", "read_calendar")


def reach_of(rules: Boundaries) -> str:
    """Lists in Markdown what the rules open beyond the persona's own folder.

    That may be nothing.
    """
    folders = [*rules.read, *rules.write, *rules.projects]
    tools = [one for one in rules.tools if "." in one or one in _ACCOUNTS]
    opened = [*map(str, folders), *rules.network.listed, *tools]
    if rules.confirm_above > Level.WRITE:
        opened.append(f"confirm_above: {rules.confirm_above}")
    return ", ".join(map(code, opened))


def leaves_folder(tool: str, effects: Effects, folder: Path) -> bool:
    is_program = bool(effects.subject)
    is_inside = all(path.is_relative_to(folder) for path in (*effects.reads, *effects.writes))
    return is_program or tool in ("fetch", "web_search", *_ACCOUNTS) or not is_inside


def question(reach: str) -> str:
    return tr("my boundaries came with an import. Approving also accepts them: {what}", what=reach)
