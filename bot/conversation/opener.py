"""Opens a turn, in the caller's transaction: finds its conversation and records what starts it."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from bot.conversation import envelope
from bot.conversation.envelope import PROMPTS
from bot.conversation.filer import Filer
from bot.conversation.history import History
from bot.conversation.last_question import LAST_QUESTION, OWED, LastQuestion, Owed, stored
from bot.conversation.prompt import Prompt, Prompts
from bot.core.events import Briefing, Enclosed, ForWhoeverAnswers, ToldOnce, TurnStart
from bot.core.inbox_items import Wake
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.received import Received
from bot.core.registry import Registry
from bot.core.tools import PASS
from bot.core.wishes import BRIEF_ONLY, KEPT_PRIVATE
from bot.home.home import Home
from bot.memory.audience import is_kept_local
from bot.models.base import UserMessage
from bot.models.pool import can_see
from bot.support.clock import Clock
from state import logs
from state.conversations import Conversation
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona

LAST_HEARD = Note("last_heard", str)
"""It changes whenever the person writes to a persona."""


class Arrival(Struct, frozen=True):
    """It says how messages have come to their persona."""

    is_chosen: bool = True
    """The person has said whom they are for."""
    is_passed: bool = False
    notes: Sequence[str] = ()
    is_private: bool = False
    is_untrusted: bool = False
    said_before: str = ""
    handed_over: str = ""


_CHOSEN = Arrival()


@dataclass(eq=False, repr=False)
class Opener:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    prompts: Prompts
    filer: Filer
    registry: Registry

    def for_messages(self, batch: Sequence[Received], arrival: Arrival = _CHOSEN) -> int | None:
        """Returns None if there is nothing in them that the model could answer."""
        chat = batch[0].message.chat
        text = "\n".join(received.text for received in batch)
        persona = self.personas.get(self.personas.chosen(chat))
        self.personas.hear(chat, persona.name)
        if arrival.is_chosen:
            self.personas.set_unsought(chat, "")
        history = self._history(chat, persona, arrival.is_private)
        if arrival.is_untrusted:
            self.store.conversations.mark_untrusted(history.conversation.id)
        prompt, notes = self._prepare(persona, history, text)
        attached = envelope.as_lines(notes)
        notes += arrival.notes
        owed = self._settle_owed(persona, history, notes)
        may_pass = not (arrival.is_chosen or arrival.is_passed)
        if not may_pass and any(tool.name == PASS for tool in prompt.tools):
            notes.append(PROMPTS["yours" if arrival.is_passed else "chosen"])
        notes.insert(0, prompt.rereading(len(history.said())))
        warning = PROMPTS["low context"] if _is_filling(prompt, history) else ""
        ending = envelope.reminder(prompt.tone(), warning)
        sees = can_see(prompt.model)
        self.store.notes.set(LAST_HEARD, batch[0].message.key)
        step = history.last_step + 1
        entries = len(self.store.conversations.unwritten(history.conversation.id))
        room = prompt.result_characters()
        saved = self.filer.record(persona, history, batch, room, sees, notes, ending, attached)
        entry = "".join(self.store.conversations.unwritten(history.conversation.id)[entries:][:1])
        question = LastQuestion(stored(batch), step, entry, saved, may_pass, arrival.is_chosen)
        question.owed = owed
        question.said_before = arrival.said_before
        question.handed_over = arrival.handed_over
        self._keep_question(history.conversation.id, question)
        is_legible = any(f.text or (f.pictures and sees) for one in batch for f in one.files)
        has_words = text.strip() or any(received.message.described for received in batch)
        if has_words or is_legible or arrival.is_passed:
            return self.store.turns.start(history.conversation.id)
        self.store.db.after_commit(self.store.conversations.write_logs)
        return None

    def for_wake(
        self,
        wake: Wake,
        text: str,
        task: str = "",
        asking: Conversation | None = None,
        is_brief_only: bool = False,
    ) -> int:
        """`text` is what the model is told, and `task` the person's own wording in it.

        A task is as private as the conversation that is `asking` for it.
        """
        persona = self.personas.get(wake.persona)
        conversations = self.store.conversations
        if wake.cause == "greeting":
            history = self._history(wake.chat, persona)
        else:
            is_private = asking is not None and not asking.shared
            opened = conversations.open(
                wake.chat,
                persona.name,
                self.clock.now(),
                shared=persona.shared_memory and not is_private,
                background=True,
                job=wake.job,
            )
            history = History(self.store, self.clock, opened.id)
            if asking and self.store.notes.get(KEPT_PRIVATE, asking.id):
                self.store.notes.set(KEPT_PRIVATE, True, opened.id)
            self.store.notes.set(BRIEF_ONLY, is_brief_only or None, opened.id)
        notes = self._prepare(persona, history, task, has_hooks=wake.cause != "greeting")[1]
        enclosed = [note for note in notes if type(note) is Enclosed]
        if enclosed:
            conversations.mark_untrusted(history.conversation.id)
        own = [note for note in notes if note and type(note) is not Enclosed]
        parts = [envelope.context(*own) if own else "", *enclosed, text]
        history.add(UserMessage("\n".join(filter(None, parts)), attached=envelope.as_lines(own)))
        history.log(wake.cause, "Woken with no message.")
        return self.store.turns.start(history.conversation.id)

    def record_aside(self, chat: str, persona: Persona, about: str, words: str) -> str:
        """Adds the person's words to the conversation with no turn, and returns its ID."""
        history = self._history(chat, persona)
        note = envelope.context(f"{about}, already stored:")
        history.add(UserMessage(f"{note}\n{envelope.as_text(words)}"), said=words)
        history.log(logs.PERSON, f"{about}: {words}")
        self.store.db.after_commit(self.store.conversations.write_logs)
        return history.conversation.id

    def record_apart(self, chat: str, persona: Persona, about: str, words: str) -> str:
        """Logs the person's words as a conversation that no model reads, and returns its ID."""
        conversations = self.store.conversations
        now = self.clock.now()
        talk = self._open(chat, persona)
        conversations.log(talk.id, now, logs.PERSON, f"{about}: {words}")
        conversations.mark_closed(talk, now)
        self.store.commits.later(f"Keep the log of {talk.id}")
        self.store.db.after_commit(conversations.write_logs)
        return talk.id

    def preview(self, chat: str, persona: Persona) -> str:
        """Returns all that a new conversation would begin with. Call it outside a transaction."""
        with self.store.db.trial():
            history = History(self.store, self.clock, self._open(chat, persona).id)
            prompt, notes = self._prepare(persona, history, "")
            return f"{prompt.system(history.conversation)}\n\n{envelope.context(*notes)}\n"

    def carry_over(
        self, chat: str, persona: Persona, note: str, is_untrusted: bool, is_private: bool
    ) -> None:
        """Begins a conversation that has the note in view."""
        if current := self.store.conversations.current(chat):
            self.store.conversations.end(current)
        history = self._history(chat, persona, is_private)
        history.add(UserMessage(envelope.context(note)))
        if is_untrusted:
            self.store.conversations.mark_untrusted(history.conversation.id)

    def _settle_owed(self, persona: Persona, history: History, notes: list[str]) -> Owed:
        """Adds to the notes what a pass has left untold. Returns what another pass would leave."""
        conversations = self.store.conversations
        if left := self.store.notes.get(OWED, persona.name):
            self.store.notes.set(OWED, None, persona.name)
            notes += map(ToldOnce, left.own)
            if left.is_untrusted:
                conversations.mark_untrusted(history.conversation.id)
        return Owed(
            [str(note) for note in notes if type(note) is ToldOnce],
            [str(note) for note in notes if type(note) is ForWhoeverAnswers],
            conversations.get(history.conversation.id).has_read_untrusted,
        )

    def _keep_question(self, conversation: str, question: LastQuestion) -> None:
        """Messages that still wait for their model are one question with the new ones."""
        if self.store.inbox.is_unanswered(conversation):
            earlier = self.store.notes.get(LAST_QUESTION, conversation)
            if earlier:
                earlier.messages += question.messages
                earlier.saved += question.saved
                earlier.owed.own += question.owed.own
                earlier.owed.is_untrusted |= question.owed.is_untrusted
            question = earlier or question
            question.may_pass &= earlier is not None
        self.store.notes.set(LAST_QUESTION, question, conversation)

    def _history(self, chat: str, persona: Persona, is_private: bool = False) -> History:
        conversations = self.store.conversations
        now = self.clock.now()
        if current := conversations.current(chat):
            gap = self.home.settings.memory.conversation_gap.total_seconds()
            # One that the person has made private stays so to its end.
            is_same = current.persona == persona.name and (persona.is_heard or not current.shared)
            is_same &= not (is_private and current.shared)
            if is_same and now.timestamp() - current.last_at <= gap:
                return History(self.store, self.clock, current.id)
            conversations.end(current)
        opened = self._open(chat, persona)
        if is_private:
            conversations.make_private(opened.id)
            self.store.notes.set(KEPT_PRIVATE, True, opened.id)
        return History(self.store, self.clock, opened.id)

    def _open(self, chat: str, persona: Persona) -> Conversation:
        is_kept = is_kept_local(self.home, persona)
        return self.store.conversations.open(
            chat, persona.name, self.clock.now(), shared=persona.is_heard, is_local=is_kept
        )

    def _prepare(
        self, persona: Persona, history: History, text: str, has_hooks: bool = True
    ) -> tuple[Prompt, list[str]]:
        """Returns the prompt, and the notes that the features attach to the message."""
        prompt = self.prompts.of(persona)
        conversation = history.conversation
        is_fresh = prompt.refresh(conversation)
        self.messenger.report_broken(conversation.chat, *persona.problems)
        # Most notes stand in the first message, and the system message is the longest to search.
        known = [*(earlier.text for earlier in history.messages()), prompt.system(conversation)]
        notes: list[str] = []

        def is_known(passage: str) -> bool:
            return any(passage in earlier for earlier in (*known, *notes))

        start = TurnStart(persona, conversation, text, prompt, is_known, is_fresh)
        if has_hooks:
            # One at a time, so that each listener sees what the earlier ones have said.
            for listener in self.registry.listeners(TurnStart):
                for note in listener.handle(start):
                    notes.append(note)
        if has_hooks and is_fresh and not self.store.notes.get(BRIEF_ONLY, conversation.id):
            notes += [note for some in self.registry.emit(Briefing(persona)) for note in some]
        return prompt, notes


def _is_filling(prompt: Prompt, history: History) -> bool:
    """A talk that has hardly begun is not, which spares most turns a count of their tools."""
    size = prompt.window.size
    talk = history.tokens() * prompt.window.factor
    return talk > 0.05 * size and talk + prompt.fixed_tokens(history.conversation) > 0.6 * size
