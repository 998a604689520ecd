"""Puts what the person sent into the persona's folder, and into a message for its model."""

import filecmp
import os
from collections.abc import Sequence
from pathlib import Path

from bot import notices
from bot.actions.reach import Reach
from bot.intake.fetching import File, Received
from bot.models.base import UserMessage, well_formed
from bot.services import Services
from bot.turns import envelope
from bot.turns.history import History
from state import files, logs
from workspaces.persona import Persona

FOLDER = "artifacts/received"


def record(
    services: Services,
    persona: Persona,
    history: History,
    received: Received,
    *,
    characters: int,
    can_see: bool,
    notes: Sequence[str] = (),
    ending: str = "",
) -> None:
    """Part of the caller's transaction. `characters` is the room for each document."""
    message, about, documents = received.message, list(notes), ""
    if received.spoken:
        about.append("It was spoken, and a word may have been misheard.")
        history.log("attachment", "A voice note, transcribed:")
    if received.text:
        history.log("forwarded" if message.forwarded else logs.PERSON, received.text)
    if message.described:
        history.log("attachment", well_formed(message.described))
    origin = envelope.forward_note(message, services.now()) if message.author else ""
    if carried := "\n".join(filter(None, (origin, *message.details))):
        history.log("attachment", well_formed(carried))
    for file in received.files:
        name = _keep(services, persona, file)
        history.log("attachment", notices.code(name))
        about.append(
            f"It came with {name}"
            + ", which cannot be read" * (not (file.text or file.is_picture))
            + "."
        )
        if file.text:
            documents += f"\n{envelope.untrusted(name, file.text[:characters])}"
        if len(file.text) > characters:
            rest = (
                "`read_file` has the rest" if persona.boundaries.grants("read_file") else "say so"
            )
            documents += (
                f" It is only the first {characters:,} of {len(file.text):,} characters: {rest}."
            )
    shown = tuple(str(file.copy) for file in received.files if file.is_picture)
    if shown and not can_see:
        about.append(envelope.BLIND)
        services.say(message.chat, notices.CANNOT_SEE())
    about += [f"The person has been told: {problem}" for problem in received.problems]
    if received.files or message.forwarded or message.quotes_another:
        services.store.conversations.mark_untrusted(history.conversation.id)
    text = envelope.for_message(message, received.text, services.now(), about) + documents + ending
    history.add(UserMessage(well_formed(text), shown * can_see), said=received.own_words)


def _keep(services: Services, persona: Persona, file: File) -> str:
    """Never overwrites, and is safe to repeat. Returns the path as the persona knows it."""
    reach, name = Reach(services.home, persona), Path(file.name)
    for written in files.numbered(f"{FOLDER}/{name.stem}", name.suffix):
        path = reach.locate(written, follow=False)
        if reach.refusal(path, writes=True):
            return f"{file.name} (not saved: the boundaries close {FOLDER})"
        if not os.path.lexists(path):
            files.replace(path, file.copy.read_bytes())
        elif path.is_symlink() or not filecmp.cmp(path, file.copy, shallow=False):
            continue
        break
    return written
