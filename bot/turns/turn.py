"""A turn: the loop of model, gate and tools.

It starts from what the database holds, so a message, a tap and a restart all take one path.
"""

import asyncio
from dataclasses import dataclass

from bot import notices
from bot.actions.acting import Actor, Paused
from bot.chat import colleagues
from bot.lanes import unless
from bot.languages import tr
from bot.models import cleaning
from bot.models.base import AssistantMessage, ModelError, Reply, UserMessage
from bot.models.pool import weakness
from bot.services import Services
from bot.tools.base import Scene
from bot.tools.mcp_servers import McpError
from bot.turns import envelope
from bot.turns.asking import ask
from bot.turns.history import History
from bot.turns.prompt import Prompt
from state.usage import Cause

MAX_MODEL_CALLS = 25
_MAX_REPEATS = 4

_SAY_SOMETHING = "Your last reply was empty. Answer the person now, in plain words."
_CALL_AGAIN = (
    "Your tool call was malformed or cut off, so nothing was done. Make it again, or answer."
)


@dataclass(frozen=True)
class Answered:
    text: str
    """Empty if the turn has said all it has to say."""
    message: AssistantMessage
    """As it joins the history."""


@dataclass(frozen=True)
class Stopped:
    pass


@dataclass(frozen=True)
class Failed:
    error: ModelError


Outcome = Answered | Paused | Stopped | Failed


class Turn:
    def __init__(self, services: Services, turn: int) -> None:
        """Raises FileError if the persona's files are broken."""
        self._services, self._store = services, services.store
        self.progress = self._store.turns.get(turn)
        self.history = History(services, self.progress.conversation)
        self.conversation = self.history.conversation
        self.persona = services.persona(self.conversation.persona)
        self._prompt = Prompt(services, self.persona)
        self.title, self.model = self.persona.title, self._prompt.window.model
        self._streamed = ""
        self._actor: Actor | None = None

    async def run(self, stop: asyncio.Event) -> Outcome:
        await self._meet_mcp_servers(stop)
        self._actor = Actor(self._scene, self.history, self.progress, stop)
        try:
            return await self._loop(self._actor, stop)
        finally:
            self._actor = None

    async def _loop(self, actor: Actor, stop: asyncio.Event) -> Outcome:
        if paused := await actor.act_on_tap(self._store.approvals.decided(self.progress.id)):
            return paused
        while True:
            for call in self.history.open_calls():
                if stop.is_set() and self.progress.running != call.id:
                    return Stopped()
                if paused := await actor.act(call):
                    return paused
            self.write_log()
            try:
                reply = await self._ask_unless(stop)
                if reply is None:
                    return Stopped()
                if answer := self._take(reply):
                    return answer
            except ModelError as error:
                return Failed(error)

    def draft(self) -> str:
        """The answer so far, or else what is being done."""
        doing = self._actor and self._actor.doing
        return cleaning.draft(self._streamed) or (notices.WORKING(summary=doing) if doing else "")

    def speak(self, text: str) -> None:
        """Part of the caller's transaction. A heartbeat's text goes to its log alone."""
        services, chat = self._services, self.conversation.chat
        notes, self.progress.footnotes = self.progress.footnotes, ""
        if text:
            self.history.log(self.persona.name, text)
        if self.conversation.background:
            if notes:
                services.say_once(
                    chat, f"footnotes:{self.persona.name}", notes.strip(), self.persona
                )
        elif text or notes:
            buttons = colleagues.buttons(
                services, chat, self.persona.name, text, self.history.question()
            )
            text = (_with_fence_closed(text) + notes if notes else text).strip()
            services.say(chat, text, self.persona, buttons)
            self.progress.spoke = True

    def write_log(self) -> None:
        if not self.conversation.background or self.history.has_calls():
            self._store.conversations.write_log(self.conversation.id)

    async def _ask_unless(self, stop: asyncio.Event) -> Reply | None:
        if stop.is_set():
            return None
        if self.progress.model_calls >= MAX_MODEL_CALLS:
            raise ModelError(
                tr("the model was still not done after {steps} steps", steps=MAX_MODEL_CALLS)
            )
        if self.history.repeats() >= _MAX_REPEATS:
            raise ModelError("the model kept making the same call")
        unasked: Cause = "job" if self.conversation.job else "heartbeat"
        cause = unasked if self.conversation.background else "chat"
        return await unless(
            stop, ask(self._services, self._prompt, self.history, cause, self._on_text)
        )

    def _scene(self) -> Scene:
        services, conversation = self._services, self._store.conversations.get(self.conversation.id)
        persona, said = services.persona(conversation.persona), self.history.said()
        return Scene(services, persona, conversation, self._prompt, said, self.progress.downloaded)

    async def _meet_mcp_servers(self, stop: asyncio.Event) -> None:
        """Their tools must be known before the model is asked."""
        mcp = self._services.mcp
        for server in mcp.granted(self.persona.boundaries):
            try:
                if not mcp.has_tried(server) or not mcp.tools(server):
                    await unless(stop, mcp.connect(server))
            except McpError as error:
                self._services.say_once(self.conversation.chat, f"mcp:{server.name}", str(error))

    def _on_text(self, text: str) -> None:
        self._streamed = text

    def _take(self, reply: Reply) -> Answered | None:
        """The answer, or None after recording the reply's calls or a request to try again."""
        self.progress.model_calls += 1
        message = reply.message
        if reply.ending == "refused":
            raise ModelError("the model declined this request")
        is_final = not message.calls and not reply.has_broken_call
        if is_final and (answer := self._answer(reply)):
            return answer
        self._streamed = ""
        with self._store.db.transaction():
            if message.calls and not reply.has_broken_call:
                self.history.add(self.history.with_usable_ids(message))
                if message.text and not message.is_held:
                    self.speak(message.text)
            else:
                self._nudge(_SAY_SOMETHING if is_final else _CALL_AGAIN)
            self._store.turns.save(self.progress)
        return None

    def _answer(self, reply: Reply) -> Answered | None:
        message = reply.message
        held = [text for text in self.history.held_texts() if text not in message.text]
        text = "\n\n".join(filter(None, [*held, message.text]))
        if text and self._may_only_pretend():
            self.progress.footnotes += f"\n\n{notices.NOTHING_DONE()}"
        if text and reply.ending == "cut":
            text = f"{_with_fence_closed(text)}\n\n{notices.CUT_OFF()}"
        if not (text or self.progress.spoke or self.conversation.background):
            return None
        # Servers want reasoning back only where it led to calls.
        needs_reasoning = reply.ending == "complete" and self.history.has_called_since_question()
        return Answered(text, message if needs_reasoning else AssistantMessage(text))

    def _may_only_pretend(self) -> bool:
        """A weak model will say "I'll remind you" and call nothing."""
        if not weakness(self.model) or self.history.has_called_since_question():
            return False
        from bot.models import cued

        return cued.asks_for_a_change(self.history.question()[:2000])

    def _nudge(self, note: str) -> None:
        self.progress.nudges += 1
        if self.progress.nudges > 2:
            raise ModelError("the model gave no usable answer")
        self.history.add(UserMessage(envelope.context(note)))


def _with_fence_closed(text: str) -> str:
    return text + "\n```" * (text.count("```") % 2)
