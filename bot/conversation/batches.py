"""A batch of moves or deletions shows its plan first, and can be undone."""

import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from bot.conversation.card_text import exact_text, is_long, shown_details
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import tell
from bot.core import details, phrases
from bot.core.buttons import ButtonKind, Press
from bot.core.journal import Journal
from bot.core.messenger import Messenger
from bot.core.tools import Action, ToolContext
from bot.support.languages import phrase, tr
from bot.support.markup import code, first_lines, plain
from channels.base import Button, Outgoing
from state import file_moves, payloads
from state.file_moves import Folder, Move
from state.turns import Approval

_PARTLY_UNDONE = phrase(
    "↩️ Undone, but for {stuck} of {all} that have moved again or whose place is taken."
)


class Moves(Struct):
    moves: list[tuple[str, str]]
    tag: str
    """This tags the plan or the card that the button stands on."""
    written: dict[str, list[str]] = {}
    new_folders: list[str] = []
    conversation: str = ""
    persona: str = ""
    summary: str = ""
    in_the_way: list[tuple[str, str]] = []
    """Each is what took an old file's place, and where in the trash Undo puts it first."""
    folders: list[Folder] = []


UNMOVE = ButtonKind("unmove", Moves, works_anywhere=True)


def show_plan(messenger: Messenger, context: ToolContext, action: Action) -> str:
    """Shows a batch that needs no card. Returns the message's tag, or "" if this is no batch."""
    if not _is_batch(action):
        return ""
    persona = context.persona
    tag = secrets.token_hex(8)
    if is_long(action.shown):
        attached = Outgoing(persona.title, action.shown, quiet=True, as_file="plan.txt")
        messenger.send(context.chat, attached, persona.name)
    messenger.send(context.chat, _plan(context, action), persona.name, tag)
    return tag


def offer_undo(
    messenger: Messenger, context: ToolContext, action: Action, on: Approval | str, outcome: str
) -> tuple[Button, ...]:
    """Puts Undo on the plan with that tag. With an approval, the caller puts it on the card."""
    if not _is_batch(action):
        return ()
    message = _plan(context, action) if isinstance(on, str) else payloads.load(on.card, Outgoing)
    moves = [(str(source), str(target)) for source, target in action.trace.moves]
    written = {str(path): stamps for path, stamps in action.trace.written.items()}
    tag = on if isinstance(on, str) else on.id
    talk = context.conversation
    value = Moves(
        moves, tag, written, action.trace.new_folders, talk.id, talk.persona, action.summary
    )
    buttons = _undo_button(messenger, context.chat, value, message)
    if isinstance(on, str):
        exact = exact_text(context, action)
        if exact != action.shown:
            key = details.keep(messenger, context.chat, exact, context.persona)
            buttons += (details.button(key),)
        messenger.show_outcome(
            context.chat, on, message, action.trace.outcome or plain(outcome), buttons
        )
    return buttons


def announce(messenger: Messenger, chat: str, message: Outgoing, batch: Moves) -> None:
    """Sends a message with Undo, for changes that were known only once they were made."""
    with messenger.store.db.transaction():
        buttons = _undo_button(messenger, chat, batch, message)
        messenger.send(chat, replace(message, buttons=buttons), batch.persona, batch.tag)


def move_back(run: Path, batch: Moves) -> None:
    """Never overwrites, and is safe to repeat."""
    moves = [Move(Path(new), Path(binned), batch.written[new]) for new, binned in batch.in_the_way]
    for old, new in reversed(batch.moves):
        moves.append(Move(Path(new), Path(old), batch.written.get(new)))
    with file_moves.restoring(batch.folders):
        file_moves.run(_journal(run, batch), moves)
    for folder in batch.new_folders:
        with suppress(OSError):
            Path(folder).rmdir()


def report_undo(messenger: Messenger, journal: Journal, press: Press[Moves]) -> None:
    batch = press.value
    outcome = phrases.UNDONE()
    moves = batch.moves[::-1]
    left = file_moves.outcomes_in(_journal(messenger.home.run, batch))[len(batch.in_the_way) :]
    if stuck := [Path(source).name for (source, _), why in zip(moves, left, strict=False) if why]:
        names = [f"- {code(name)}" for name in dict.fromkeys(stuck)]
        outcome = f"{_PARTLY_UNDONE(stuck=len(stuck), all=len(moves))}\n{first_lines(names)}"
    messenger.close(press, outcome, batch.tag)
    note = PROMPTS["undone"].format(summary=batch.summary)
    is_noted = not batch.summary or tell(
        messenger.store, messenger.clock, press.chat, batch.conversation, note
    )
    if not is_noted:
        text = tr("Taken back with Undo: {summary}", summary=batch.summary)
        journal.add(press.chat, batch.persona, text, batch.conversation)


def _undo_button(
    messenger: Messenger, chat: str, batch: Moves, message: Outgoing
) -> tuple[Button, ...]:
    return (UNMOVE.button(phrases.UNDO(), messenger.keep(chat, UNMOVE, batch, message)),)


def _journal(run: Path, batch: Moves) -> Path:
    return run / "journals" / f"undo-{batch.tag}"


def _is_batch(action: Action) -> bool:
    return action.is_plan or (action.effects.files > 1 and bool(action.effects.writes))


def _plan(context: ToolContext, action: Action) -> Outgoing:
    shown = shown_details(action)
    text = tr("**I will {summary}:**\n\n{details}", summary=action.summary, details=shown)
    return Outgoing(context.persona.title, text, quiet=True)
