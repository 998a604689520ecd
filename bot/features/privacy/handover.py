"""An advisor that can publish gets something sensitive only when the person hands it over."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from bot.conversation.envelope import PROMPTS
from bot.core.buttons import ButtonKind, Press
from bot.core.events import RecallAsked
from bot.core.messenger import RADA, Messenger
from bot.memory.recall import Query, Recall
from bot.support.languages import phrase, tr
from bot.support.markup import block
from channels.base import Incoming, Outgoing
from state import payloads
from state.pages import Row
from state.search_query import Hit
from workspaces.persona import command_for

_MOST = 1
"""A turn may search several times, and each offer is a message."""
_OFFER = phrase(
    "🔒 {persona} can write to other people, so I keep your sensitive things from it. This may "
    "answer what it has just looked for:"
)


class Passage(Struct):
    persona: str
    conversation: str
    text: str


HAND_OVER = ButtonKind("hand-over", Passage, works_anywhere=True)


@dataclass(eq=False, repr=False)
class Handover:
    messenger: Messenger
    recall: Recall

    async def offer(self, event: RecallAsked) -> None:
        """The model hears nothing of the offer."""
        persona = event.context.persona
        talk = event.context.conversation
        if not persona.can_publish or talk.background:
            return
        query = Query(event.query, event.context.now.date())
        hits = await asyncio.to_thread(self.recall.withheld, persona, query)
        store = self.messenger.store
        with store.db.transaction():
            rows = store.buttons.holding(HAND_OVER.name, talk.id)
            offered = [payloads.load(row.payload, Passage) for row in rows]
            fitting = (one for one in hits if _may_answer(one, event.context.said))
            # A fact is likelier to answer than a message that only has the same words.
            for hit in sorted(fitting, key=lambda one: one.kind != "row")[:_MOST]:
                text = Row("board", hit.text).claim_with_topic if hit.kind == "row" else hit.text
                passage = Passage(persona.name, talk.id, text)
                if passage not in offered:
                    shown = f"{_OFFER(persona=persona.title)}\n{block(text)}"
                    message = Outgoing(RADA, shown, quiet=True)
                    labels = {"give": tr("Hand it over"), "keep": tr("Keep it")}
                    self.messenger.offer(talk.chat, message, HAND_OVER, passage, labels)

    def on_press(self, press: Press[Passage]) -> None:
        if press.verb != "give":
            self.messenger.close(press, tr("It was not handed over."))
            return
        self.messenger.close(press, tr("Handed over."))
        tap = press.tap
        key = f"hand-over:{press.id}"
        text = f"/{command_for(press.value.persona)} {tr('You may use this.')}"
        note = f"{PROMPTS['handed over']} {press.value.text}"
        now = self.messenger.clock.time()
        message = Incoming(key, tap.chat, tap.sender, now, text, thread=tap.thread, details=(note,))
        self.messenger.enqueue(key, message)


def _may_answer(hit: Hit, said: Sequence[str]) -> bool:
    """A question that a colleague has passed on stands in that colleague's log too."""
    return hit.kind != "replaced" and not any(hit.text in one for one in said)
