"""A turn: the loop of model, gate and tools.

It starts from what the database holds, so a message, a tap and a restart all take one path.
"""

import asyncio
import logging
from dataclasses import dataclass, replace

from msgspec import Struct

from bot.conversation import answering, card_versions, envelope, limits, remedies
from bot.conversation.answering import in_order
from bot.conversation.cards import Cards, Paused
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.last_question import LAST_QUESTION
from bot.conversation.limits import LimitReached
from bot.conversation.model_call import Asker
from bot.conversation.passing import Passer
from bot.conversation.prompt import Prompts
from bot.core import failures, phrases, receipts
from bot.core.colleagues import Colleagues
from bot.core.events import AnswerDrafted, Answering, TurnEnded, TurnRuns, WakeEnded
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.core.tools import ANSWER, PASS, ToolContext
from bot.core.wishes import BEYOND_THE_BRIEF, BRIEF_ONLY
from bot.gate.paths import PathPolicy
from bot.models import reply_text
from bot.models.base import AssistantMessage, ModelError, Reply, ToolResult, UserMessage
from bot.runtime import file_count
from bot.runtime.actor import Actor
from bot.runtime.grouper import Grouper
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import with_fence_closed
from bot.support.waits import cancel_on
from channels.base import Outgoing
from common.text import Text
from state.store import Store
from state.usage import Cause

log = logging.getLogger(__name__)

_MAX_REPEATS = 4
_LONGEST_ASIDE = 80
_MOST_NUDGES = 2
_WORKING = phrase("⏳ One moment, while I {summary}…")
_LOST_HISTORY = phrase(
    "_(The model's server refused a part of our conversation, which I no longer see. The log "
    "keeps it.)_"
)
_NOT_YET = phrase("⏳ One thing is not done yet: it waits for your tap below.")
_DROPPED = phrase("⚠️ One thing needed your tap, and was not done. Ask for it again.")
_CARD_CHANGED = phrase("⚠️ It has changed since I asked, so nothing was done.")


class Answered(Struct, frozen=True):
    text: str
    """It is empty if the turn has said all it has to say."""
    message: AssistantMessage
    """This is what joins the history."""


@dataclass(eq=False, repr=False)
class Turn:
    """This is the `Work` of one persona. Making one raises FileError if its files are broken."""

    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    prompts: Prompts
    asker: Asker
    cards: Cards
    colleagues: Colleagues
    registry: Registry
    passer: Passer
    number: int

    def __post_init__(self) -> None:
        self.progress = self.store.turns.get(self.number)
        self.history = History(self.store, self.clock, self.progress.conversation)
        self.conversation = self.history.conversation
        self.persona = self.personas.get(self.conversation.persona)
        self._prompt = self.prompts.of(self.persona)
        self._is_task = limits.is_task(self.conversation)
        if self.conversation.background:
            # What is rare in a chat is the usual work of a heartbeat or a task.
            is_job = bool(self.conversation.job) and not self._is_task
            offered = self.registry.offered(self.persona, is_job)
            if self.store.notes.get(BRIEF_ONLY, self.conversation.id):
                offered = tuple(one for one in offered if one.name not in BEYOND_THE_BRIEF)
            self._prompt.tools = offered
        self.title = self.persona.title
        self.model = self._prompt.model
        self.error: ModelError | None = None
        self.is_passed = False
        self._outcome: Answered | list[Paused] | None = None
        """It is None after a stop or an error."""
        self._actor: Actor | None = None
        self._remedies: list[tuple[str, str]] = []
        self._streamed = ""
        self._entry = ""
        self._sent = ""

    @property
    def is_untouched(self) -> bool:
        has_shown = self.progress.spoke or self.progress.footnotes
        return not (has_shown or self.progress.running or isinstance(self._outcome, list))

    async def run(self, stop: asyncio.Event) -> None:
        await self.registry.emit_and_wait(TurnRuns(self.persona, self.conversation.chat, stop))
        parts = (self.store, self.messenger, self.cards, self.registry)
        self._actor = Actor(
            *parts, self._context, self.history, self.progress, stop, self._remedies.append
        )
        try:
            self._outcome = await self._loop(self._actor, stop)
        except ModelError as error:
            self.error = error
        finally:
            self._sent = "\n".join(self._actor.sent)
            self._actor = None

    async def _loop(self, actor: Actor, stop: asyncio.Event) -> Answered | list[Paused] | None:
        grouper = Grouper(actor)
        tools = self.registry.tools()
        if paused := await grouper.act_on_tap():
            return paused
        if answering.was_whole_earlier(self.history, actor.late_calls, tools):
            return Answered("", AssistantMessage(answering.AFTER_THE_TAP))
        if earlier := self._answer_of_an_earlier_turn():
            no_answers = (answering.AFTER_THE_TAP, phrases.BROKE_OFF(), phrases.STOPPED_HERE())
            if not earlier.endswith(no_answers):
                return Answered("", AssistantMessage(""))
            self.history.add(UserMessage(envelope.context(PROMPTS["say something"])))
        while True:
            while not self._passes_on() and (calls := in_order(self.history.open_calls(), tools)):
                if stop.is_set() and calls[0].id not in (self.progress.running or "").split():
                    return None
                if paused := await grouper.act_on_next(calls):
                    return paused
            if self.is_passed:
                return None
            if answering.is_signed_off(self.history):
                return Answered("", AssistantMessage(""))
            if text := answering.given(self.history):
                return Answered(self._with_held(text), AssistantMessage(text))
            if answering.was_whole(self.history, tools):
                self._entry = answering.entry_after_tap(self.store.notes, self.history, self.number)
                return Answered("", AssistantMessage(answering.AFTER_THE_TAP))
            if not self.conversation.background or self.history.has_calls():
                self.store.conversations.write_log(self.conversation.id)
            reply = None if stop.is_set() else await cancel_on(stop, self._ask())
            if reply is None:
                return None
            if answer := self._take(reply):
                return answer

    def _answer_of_an_earlier_turn(self) -> str:
        """An earlier turn that went on after a restart may have read this one's message too."""
        if self.progress.model_calls or self.conversation.background:
            return ""
        last = self.history.last_reply()[0]
        return last.text if last and not last.calls else ""

    def _passes_on(self) -> bool:
        self.is_passed = self.passer.hand_on(self.history, self.number)
        return self.is_passed

    def draft(self) -> str:
        """Gives the answer so far, or else what is being done."""
        if text := reply_text.draft(self._streamed):
            return text
        doing = self._actor.doing if self._actor else None
        return f"{_WORKING(summary=doing.summary)} {doing.trace.progress}".strip() if doing else ""

    def pause(self) -> None:
        self._speak("")  # What Rada has to say about its calls does not wait.
        receipts.send(self.messenger, self.conversation, self.persona)
        self.store.turns.save(self.progress)

    def settle(self) -> None:
        outcome = self._outcome
        conversation = self.conversation
        # A job that fails says why in one message, which its refusals would only repeat.
        is_job = conversation.job and not self._is_task
        is_repeated = is_job and self._remedies and not self.progress.wary
        footnotes = self._take_footnotes() if is_repeated else ""
        if isinstance(outcome, Answered):
            outcome = self._as_given(outcome)
            file_count.forget(self.store.notes, self.progress)
            if answering.has_dropped_a_note(self.history):
                self.progress.footnotes += f"\n\n{_DROPPED()}"
            self._speak(outcome.text, is_last=True)
        else:
            text = self._beside_card() if outcome else self._keep_unfinished()
            self._speak(text, is_last=True, quiet=bool(outcome))  # Its card rings.
        if not (self._is_task and isinstance(outcome, Answered)):
            receipts.send(self.messenger, conversation, self.persona)
        if isinstance(outcome, Answered):
            if outcome.message.text:
                self.history.add(outcome.message)
                answering.keep_entry(self.store.notes, self.history, self._entry)
        elif isinstance(outcome, list):
            if outdated := self.store.approvals.decided(self.number):
                self.cards.close(outdated, _CARD_CHANGED())
            if not conversation.background:
                tools = self.registry.tools(self.persona)
                card_versions.close_replaced(self.cards, self.number, outcome, tools)
            self.history.log("approval", self.cards.open(self.number, outcome))
        elif self.error:
            self._report(self.error)
        else:
            self.history.close_open_calls()
            self.history.log("rada", phrases.STOPPED())
        self.store.turns.save(self.progress)
        if conversation.background:
            self._end_wake(isinstance(outcome, Answered), footnotes)
        else:
            told = (outcome.text, self._subject()) if isinstance(outcome, Answered) else ("", "")
            had_a_card = self._had_an_approved_card()
            self.registry.emit(
                TurnEnded(self.persona, conversation.chat, *told, had_a_card, self._sent)
            )

    def _had_an_approved_card(self) -> bool:
        if not self.store.approvals.of_turn(self.number):
            return False
        results = (result.text for _, result in self.history.outcomes_since_question())
        return PROMPTS["denied"] not in results

    def _subject(self) -> str:
        question = self.store.notes.get(LAST_QUESTION, self.conversation.id)
        return f"{self.history.question()}\n{question.handed_over if question else ''}".strip()

    def _as_given(self, answer: Answered) -> Answered:
        texts = self.registry.emit(Answering(self.persona, self.conversation, answer.text))
        text = next(filter(None, texts), answer.text)
        if text == answer.text:
            return answer
        self._entry = ""
        return Answered(text, AssistantMessage(text))

    def _take_footnotes(self) -> str:
        notes = self.progress.footnotes
        self.progress.footnotes = ""
        return notes

    def _beside_card(self) -> str:
        """Returns the rest of the answer, which does not wait for the tap."""
        message, outcomes = self.history.last_reply()
        has_failed = any(result.is_error for _, result in outcomes)
        for call in self.history.open_calls():
            if message and call.name == ANSWER and not (has_failed or self.conversation.background):
                self.history.add(ToolResult(call.id, answering.SENT))
                answering.keep_until_tap(self.store.notes, self.history, self._entry, self.number)
                # The answer was written beforehand, and may speak of it as done.
                self.progress.footnotes += f"\n\n{_NOT_YET()}"
                return answering.text_of(call, message)
        return ""

    def _report(self, error: ModelError) -> None:
        conversation = self.conversation
        home = self.prompts.home
        log.info("%s could not answer, because %s", self.persona.name, error)
        self.history.log("rada", f"No answer, because {failures.reason(home, error)}.")
        text = failures.notice(home, error)
        is_at_limit = isinstance(error, LimitReached)
        if is_at_limit:
            text = tr("I have paused, because {reason}.", reason=error.reason)
        if self._is_task or (is_at_limit and not conversation.background):
            limits.offer_to_go_on(self.messenger, self.persona, conversation, self.number, text)
        elif not conversation.background:
            self.messenger.say(conversation.chat, text, self.persona)

    def _keep_unfinished(self) -> str:
        """Keeps what the person has read of an answer that was cut short, marked as such."""
        text = "" if self.conversation.background else reply_text.draft(self._streamed)
        if not text:
            return ""
        mark = phrases.BROKE_OFF() if self.error else phrases.STOPPED_HERE()
        text = f"{with_fence_closed(text)}\n\n{mark}"
        self.history.add(AssistantMessage(text))
        return text

    def _end_wake(self, has_answered: bool, footnotes: str) -> None:
        ending = (has_answered, self.error, self.progress.spoke, self._remedies, footnotes.strip())
        self.registry.emit(WakeEnded(self.conversation, *ending))
        receipts.send(self.messenger, self.conversation, self.persona)
        self.store.conversations.end(self.conversation)
        if not (self.history.has_calls() or self._is_task):
            self.store.conversations.discard(self.conversation.id)

    def _speak(self, text: str, is_last: bool = False, quiet: bool = False) -> None:
        """It is part of the caller's transaction. A heartbeat's text goes to its log alone."""
        chat = self.conversation.chat
        persona = self.persona
        notes = self._take_footnotes()
        if text:
            self.history.log(persona.name, text)
        if self.conversation.background:
            if notes:
                self.messenger.say_once(chat, f"footnotes:{persona.name}", notes.strip(), persona)
        elif text or notes:
            buttons = self.colleagues.buttons(chat, persona.name, text, self.history.question())
            warning, ways_out = remedies.offer(
                self.messenger, self.history, persona, self._remedies
            )
            self._remedies.clear()
            notes += warning
            buttons += ways_out
            text = (with_fence_closed(text) + notes if notes else text).strip()
            message = Outgoing(persona.title, text, tuple(buttons), quiet=quiet)
            tag = None
            if is_last:
                message, tag = receipts.under(self.messenger, self.conversation, message)
            self.messenger.send(chat, message, persona.name, tag)
            self.progress.spoke = True

    async def _ask(self) -> Reply:
        limits.require_room(self.messenger, self.conversation, self.progress)
        if self.history.repeats() >= _MAX_REPEATS:
            raise ModelError(Text("the model kept making the same call"))
        return await self.asker.ask(self._prompt, self.history, self._cause(), self._on_text)

    def _cause(self) -> Cause:
        if not self.conversation.background:
            return "chat"
        if self._is_task:
            return "task"
        return "job" if self.conversation.job else "heartbeat"

    def _context(self) -> ToolContext:
        talk = self.store.conversations.get(self.conversation.id)
        persona = self.personas.get(talk.persona)
        now = self.clock.now()
        said = self.history.said()
        paths = PathPolicy(self.prompts.home, persona)
        return ToolContext(persona, paths, talk, self._prompt, now, said, self.progress.downloaded)

    def _on_text(self, text: str) -> None:
        self._streamed = text

    def _take(self, reply: Reply) -> Answered | None:
        """Gives the answer, or None after recording the reply's calls or a request to try again."""
        self.progress.model_calls += 1
        message, self._entry = answering.without_entry(reply.message)
        if not (self.conversation.background or reply.has_broken_call):
            message = answering.as_plain(message)
        reply = replace(reply, message=message)
        if reply.ending == "refused":
            self._streamed = ""
            raise failures.declined(reply)
        if reply.lost_history:
            self.progress.footnotes += f"\n\n{_LOST_HISTORY()}"
        is_final = not message.calls and not reply.has_broken_call
        answer = self._answer(reply) if is_final else None
        objection = self._objection(answer.text) if answer else ""
        if answer and not objection:
            return answer
        self._streamed = ""
        with self.store.db.transaction():
            if objection:
                self.history.add(AssistantMessage(message.text))
                self._nudge(objection, reply)
            elif message.calls and not reply.has_broken_call:
                self._keep_calls(message)
            else:
                self._nudge(PROMPTS["say something" if is_final else "call again"], reply)
            self.store.turns.save(self.progress)
        return None

    def _objection(self, text: str) -> str:
        if not text or self.progress.nudges >= _MOST_NUDGES:
            return ""
        return "".join(self.registry.emit(AnswerDrafted(self.persona, self.conversation, text)))

    def _keep_calls(self, message: AssistantMessage) -> None:
        """Beside calls that only note things, words such as "Let me note that" are dropped."""
        tools = self.registry.tools()
        names = [call.name for call in message.calls]
        is_quiet = (
            ANSWER in names or PASS in names or all(answering.is_quiet(n, tools) for n in names)
        )
        answers = [call for call in message.calls if call.name == ANSWER]
        # Words that are themselves the answer go out with that call, or not at all.
        is_answer = any(answering.text_of(one, message) == message.text.strip() for one in answers)
        if is_quiet and not is_answer and len(message.text) > _LONGEST_ASIDE:
            message = replace(message, is_held=True)
        self.history.add(self.history.with_usable_ids(message))
        if message.text and not (message.is_held or is_quiet):
            self._speak(message.text)

    def _with_held(self, text: str) -> str:
        held = [one for one in self.history.held_texts() if one.strip() not in text]
        return "\n\n".join(filter(None, [*held, text]))

    def _answer(self, reply: Reply) -> Answered | None:
        message = reply.message
        text = self._with_held(message.text)
        if text and reply.footnote and not self.conversation.background:
            self.progress.footnotes += f"\n\n{reply.footnote}"
        text = failures.marked(text, reply)
        if not (text or self.progress.spoke or self.conversation.background):
            return None
        # Servers want reasoning back only where it led to calls.
        needs_reasoning = reply.ending == "complete" and self.history.has_called_since_question()
        return Answered(text, message if needs_reasoning else AssistantMessage(text))

    def _nudge(self, note: str, reply: Reply) -> None:
        self.progress.nudges += 1
        if self.progress.nudges > _MOST_NUDGES:
            error = ModelError(Text("the model gave no usable answer"))
            if reply.ending != "complete":
                error.said = reply.finish_reason
            raise error
        self.history.add(UserMessage(envelope.context(note)))
