"""Takes an inbox item through its turn, and stores the outcome."""

import asyncio
import logging
import sqlite3
from contextlib import nullcontext

from bot import cards, commands, notices, spend
from bot.acting import Paused
from bot.events import Event, JobRun, Wake, load_event
from bot.logs import redact
from bot.models.base import AssistantMessage, ModelError
from bot.proactive import heartbeat, jobs
from bot.services import Services, unprompted
from bot.turn import Answered, Failed, Outcome, Stopped, Turn
from channels.base import Channel, ChatId
from state.queues import InboxItem
from workspaces.text import FileError

log = logging.getLogger(__name__)


class Workers:
    def __init__(self, services: Services, channel: Channel) -> None:
        self._services, self._store, self._channel = services, services.store, channel
        self._stops: dict[str, asyncio.Event] = {}
        self.failures = 0

    def stop(self, lane: str) -> None:
        if stop := self._stops.get(lane):
            stop.set()

    async def step(self, lane: str) -> bool:
        item = self._store.inbox.oldest(lane)
        if item is None:
            return False
        event = load_event(item.payload)
        unprompted.set(isinstance(event, Wake) and event.cause != "greeting")
        stop = self._stops[lane] = asyncio.Event()
        if item.stopped:
            stop.set()
        try:
            await self._handle(item, event, stop)
        except sqlite3.OperationalError:
            raise  # The item is not at fault, and keeps its place.
        except FileError as error:
            problem = notices.FILE_BROKEN.format(problem=notices.code(error))
            self._fail(item, event, f"{problem} {notices.SEND_AGAIN}")
        except ModelError as error:
            self._fail(item, event, notices.MODEL_FAILED.format(reason=error.reason))
        except Exception:
            log.exception("A turn failed in %s.", lane)
            self._fail(item, event, notices.TURN_FAILED)
        finally:
            del self._stops[lane]
        return True

    async def _handle(self, item: InboxItem, event: Event, stop: asyncio.Event) -> None:
        with self._store.db.transaction():
            number = item.turn or commands.route(self._services, event, item.stopped)
            if number is None:
                self._store.inbox.finish(item)
                return
            self._store.inbox.begin(item, number)
            turn = Turn(self._services, number)
        chat, is_silent = ChatId(turn.conversation.chat), turn.conversation.background
        progress = self._channel.progress(chat, turn.persona.title, turn.draft)
        async with nullcontext() if is_silent else progress:
            outcome = await turn.run(stop)
        with self._store.db.transaction():
            self._settle(turn, outcome)
            self._store.inbox.finish(item)
        # The answer is stored, so its sending need not wait for the log.
        await asyncio.sleep(0)
        try:
            self._store.conversations.write_log(turn.conversation.id)
        except OSError as error:
            log.warning("The log of %s will be written later: %s", turn.conversation.id, error)

    def _settle(self, turn: Turn, outcome: Outcome) -> None:
        services, conversation = self._services, turn.conversation
        if not isinstance(outcome, Answered):
            turn.speak("")
        match outcome:
            case Answered(text):
                if text:
                    turn.history.add(AssistantMessage(text))
                turn.speak(text)
                if run := JobRun.load(conversation.job):
                    jobs.succeeded(services, conversation.persona, run)
                elif conversation.background:
                    services.forget_said(f"heartbeat:{conversation.persona}")
            case Paused(scene, call, action, ask):
                if outdated := self._store.approvals.decided(turn.progress.id):
                    cards.close(services, outdated, notices.CARD_CHANGED)
                cards.open_card(scene, turn.progress.id, call, action, ask)
                turn.history.log("approval", f"May I {action.summary}?\n\n{action.details}".strip())
            case Stopped():
                turn.history.close_open_calls()
                turn.history.log("rada", notices.STOPPED)
            case Failed(error):
                self._report(turn, error)
        self._store.turns.save(turn.progress)
        if conversation.background and not conversation.job:
            failed = isinstance(outcome, Failed)
            heartbeat.after_beat(services, conversation.persona, turn.progress.spoke, failed)
        if conversation.background:
            self._store.conversations.end(conversation)
            if not turn.history.has_calls():
                self._store.conversations.discard(conversation.id)

    def _report(self, turn: Turn, error: ModelError) -> None:
        services, chat = self._services, turn.conversation.chat
        self.failures += 1
        log.info("%s could not answer, because %s", turn.persona.name, error)
        reason = redact(error.reason, services.home.secrets_in_use)
        if not turn.conversation.background:
            services.say(chat, notices.MODEL_FAILED.format(reason=reason), turn.persona)
        elif isinstance(error, spend.Spent):
            spend.pause_background(services, chat, error)
        elif run := JobRun.load(turn.conversation.job):
            jobs.failed(services, chat, turn.persona.name, run, reason)
        else:
            text = notices.HEARTBEAT_FAILED.format(reason=reason)
            services.say_once(chat, f"heartbeat:{turn.persona.name}", text, turn.persona, "failed")
        turn.history.log("rada", f"No answer, because {reason}.")

    def _fail(self, item: InboxItem, event: Event, text: str) -> None:
        self.failures += 1
        with self._store.db.transaction():
            self._store.inbox.fail(item)
            if isinstance(event, Wake):
                self._services.say_once(event.chat, f"heartbeat:{event.persona}", text)
            else:
                self._services.say(event.chat, text)
