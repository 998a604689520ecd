"""Stores a turn's outcome, in the transaction that finishes its inbox item."""

import logging

from bot import failures, notices, spend
from bot.actions import cards
from bot.actions.acting import Paused
from bot.events import JobRun
from bot.models.base import ModelError
from bot.proactive import heartbeat, jobs
from bot.services import Services
from bot.turns.turn import Answered, Failed, Outcome, Stopped, Turn

log = logging.getLogger(__name__)


def settle(services: Services, turn: Turn, outcome: Outcome) -> None:
    store, conversation = services.store, turn.conversation
    if not isinstance(outcome, Answered):
        turn.speak("")
    match outcome:
        case Answered(text, message):
            if message.text:
                turn.history.add(message)
            turn.speak(text)
            if run := JobRun.load(conversation.job):
                jobs.succeeded(services, conversation.persona, run)
            elif conversation.background:
                services.forget_said(f"heartbeat:{conversation.persona}")
        case Paused(scene, call, action, ask):
            if outdated := store.approvals.decided(turn.progress.id):
                cards.close(services, outdated, notices.CARD_CHANGED())
            cards.open_card(scene, turn.progress.id, call, action, ask)
            turn.history.log(
                "approval",
                f"{notices.CARD(summary=action.summary)}\n\n{action.details}".strip(),
            )
        case Stopped():
            turn.history.close_open_calls()
            turn.history.log("rada", notices.STOPPED())
        case Failed(error):
            _report(services, turn, error)
    store.turns.save(turn.progress)
    if conversation.background and not conversation.job:
        failed = isinstance(outcome, Failed)
        heartbeat.after_beat(services, conversation.persona, turn.progress.spoke, failed)
    if conversation.background:
        store.conversations.end(conversation)
        if not turn.history.has_calls():
            store.conversations.discard(conversation.id)


def _report(services: Services, turn: Turn, error: ModelError) -> None:
    chat = turn.conversation.chat
    log.info("%s could not answer, because %s", turn.persona.name, error)
    reason = failures.reason(services, error)
    if not turn.conversation.background:
        services.say(chat, failures.notice(services, error), turn.persona)
    elif isinstance(error, spend.Spent):
        spend.pause_background(services, chat, error)
    elif run := JobRun.load(turn.conversation.job):
        jobs.failed(services, chat, turn.persona.name, run, failures.in_a_line(services, error))
    else:
        text = notices.HEARTBEAT_FAILED(reason=reason) + failures.details(services, error)
        services.say_once(chat, f"heartbeat:{turn.persona.name}", text, turn.persona, "failed")
    turn.history.log("rada", f"No answer, because {reason}.")
