"""Keeps a decision of the household as one of this person's own, with its follow-up."""

from dataclasses import replace

from bot.core.common_events import DecidedTogether
from bot.features.council import records
from bot.features.council.view import USUAL_WAIT, About, DecisionView
from bot.home.home import COUNCIL
from bot.support.languages import tr
from channels.base import Outgoing


def keep(view: DecisionView, event: DecidedTogether) -> bool:
    """Its log holds none of the others' words, and only gives the decision its ID."""
    store = view.messenger.store
    now = view.messenger.clock.now()
    talk = store.conversations.open(event.chat, COUNCIL, now, shared=True)
    store.conversations.log(talk.id, now, "rada", tr("A decision of the household."))
    store.conversations.mark_closed(talk, now)
    store.db.after_commit(store.conversations.write_logs)
    store.commits.later(f"Keep the log of {talk.id}")
    decision = replace(
        records.new_decision(talk.id),
        question=event.question,
        options=tuple(event.options),
        advice=event.summary,
        look_again=now.date() + USUAL_WAIT,
        tags=event.tags,
    )
    view.book.put(decision)
    message = Outgoing(tr("👥 Household"), event.message)
    view.offer(event.chat, message, [view.book.find(talk.id) or decision], About().mode)
    return True
