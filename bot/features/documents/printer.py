"""Sends a letter or a report as a PDF, and keeps it on the shelf."""

from dataclasses import dataclass

from bot.core.messenger import Messenger
from bot.core.records.record import Origin
from bot.core.shelf.card import Card
from bot.core.shelf.keeper import Keeper
from bot.core.tools import Action, ToolContext, ToolError
from bot.documents import printing
from bot.gate.rules import Effects
from bot.memory.audience import is_kept_local
from bot.support import children
from bot.support.languages import tr
from bot.support.markup import block, plain
from state.pages import one_line
from workspaces.boundaries import Level


@dataclass(eq=False, repr=False)
class Printer:
    messenger: Messenger
    shelf: Keeper

    def send_pdf(self, context: ToolContext, title: str, text: str) -> Action:
        """Send a letter or a report to print. text: all of it, in Markdown."""
        title = one_line(title)[:100]
        if not (title and text.strip()) or len(text) > printing.LONGEST:
            raise ToolError(
                f"Give a `title`, and a `text` of up to {printing.LONGEST:,} characters."
            )
        pdf = bytearray()
        persona = context.persona
        talk = context.conversation

        async def prepare() -> None:
            try:
                pdf[:] = await children.call(printing.to_pdf, title, text)
            except (ValueError, children.ChildError) as error:
                raise ToolError(f"No PDF was made: {error}. Give the text in the chat.") from None

        def run() -> str:
            name = printing.file_name_for(title, ".pdf")
            is_private = not talk.shared or is_kept_local(self.messenger.home, persona)
            origin = Origin(persona.name, is_private, talk.id)
            card = Card(origin=origin, title=title, name=name, sent=context.now.date())
            card = self.shelf.keep(card, bytes(pdf), text, is_whole=True)
            self.messenger.attach(talk.chat, persona, name, bytes(pdf), "")
            return f"Sent, and kept as {card.handle}."

        summary = tr("send you {file}", file=plain(title))
        effects = Effects(Level.WRITE)
        return Action(
            effects, summary, run, block(text), is_internal=True, speaks=True, prepare=prepare
        )
