"""An advisor passes a message to the colleague whose field it is, who then answers it instead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from textwrap import shorten

from msgspec import structs

from bot.conversation import roster
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.last_question import LAST_QUESTION, OWED, LastQuestion, Owed
from bot.conversation.opener import Arrival, Opener
from bot.core.inbox_items import Resume
from bot.core.received import Received, again
from bot.core.tools import PASS, Action, ToolContext, ToolError
from bot.core.undo import Notebook
from bot.gate.rules import Effects
from bot.memory.audience import is_kept_from_publishers, is_kept_local, is_local
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain
from bot.support.wording import paragraphs
from channels.base import ChatId, Incoming
from state.conversations import Conversation
from workspaces.boundaries import Level
from workspaces.persona import Persona

_CARRIED = 800
_RIGHT_AFTER = 300
_WITH_LEAVE = "Passed, with what it is about."
_MORE = "more"
"""A pin with this is of a message that had more than the person's own words."""
_CHOSEN = "chosen"
"""A pin with this is of a message for which the person had chosen the advisor."""
_QUOTED = 200
_WAITS = phrase("⏳ Until you tap, nothing in it is answered or done.")
_WOULD_BE_TOLD = phrase("It would be told:")


@dataclass(eq=False, repr=False)
class Passer:
    opener: Opener
    notebook: Notebook

    def __post_init__(self) -> None:
        self._home = self.opener.home
        self._store = self.opener.store

    def pass_to(self, context: ToolContext, persona: str, about: str = "") -> Action:
        """Have that colleague answer the newest message instead of you. Call it first and alone.
        about: what it refers to, if unclear alone.
        """
        talk = context.conversation
        question = self._store.notes.get(LAST_QUESTION, talk.id)
        name = self._home.find_persona(persona.strip().lstrip("/"))
        colleagues = roster.colleagues(self._home, context.persona)
        if name not in colleagues:
            raise ToolError(f"Not passed. Your colleagues are: {', '.join(colleagues) or 'none'}.")
        colleague = self._home.persona(name)
        step, *marks = context.pins.split(" ")
        is_late = bool(step) and not (question and step == str(question.step))
        if not is_late:
            if context.has_acted or not (question and self._may_pass(question, context, colleague)):
                raise ToolError("Not passed: this message is yours. Answer it as well as you can.")
            step = str(question.step)
            has_more = any(one.files or not one.own_words for one in question.batch)
            marks = [_MORE] * has_more + [_CHOSEN] * question.was_chosen
        words = self._words_at(talk, int(step))
        if is_late and (_MORE in marks or not words):
            raise ToolError("Not passed: the person has written again since.")
        reason = self._reason_to_ask(talk, colleague, None if is_late else question)
        told = about.strip() if self._needs_leave(talk, context.persona, colleague) else ""
        if len(told) > _CARRIED:
            raise ToolError(f"Not passed: `about` takes up to {_CARRIED} characters.")
        if (told or _CHOSEN in marks) and not reason:
            reason = tr("that advisor can write to other people")

        def run() -> str:
            if is_late:
                self._pass_late(context, colleague, step, words, told)
            return _WITH_LEAVE if told else "Passed."

        return Action(
            Effects(Level.READ, asks_because=reason),
            tr("pass your message to {persona}", persona=plain(colleague.title)),
            run,
            _details(words, told) if reason else "",
            is_internal=True,
            pins=" ".join([step, *marks]),
            subject=f"{talk.id} {step}",
        )

    def _may_pass(self, question: LastQuestion, context: ToolContext, colleague: Persona) -> bool:
        """A wish to have something sent is often a reply to an advisor that cannot send it."""
        needs_colleague = colleague.can_publish and not context.persona.can_publish
        is_own_topic = self.opener.personas.topics.persona_of(context.chat)
        return question.may_pass or (question.was_chosen and needs_colleague and not is_own_topic)

    def _words_at(self, talk: Conversation, first: int) -> str:
        steps = (one for one in self._store.conversations.steps(talk.id) if one.id >= first)
        return "\n".join(takewhile(bool, (one.said for one in steps)))

    def _pass_late(
        self, context: ToolContext, colleague: Persona, step: str, words: str, told: str
    ) -> None:
        """The person wrote again before the tap, so the colleague gets a copy of the words."""
        talk = context.conversation
        key = f"passed:{talk.id}:{step}"
        message = Incoming(key, ChatId(talk.chat), "", context.now.timestamp(), words)
        arrival = _arrival(talk, context.persona, told)
        self.opener.personas.choose(talk.chat, colleague.name)
        turn = self.opener.for_messages([Received(message, words)], arrival)
        assert turn, "a message that was passed always has a turn"
        self.opener.messenger.enqueue(key, Resume(message.chat, turn))

    def hand_on(self, history: History, turn: int) -> bool:
        """Moves the message to the colleague, if a pass has been made. It is safe to repeat."""
        outcomes = history.last_reply()[1]
        made = [(call, one) for call, one in outcomes if call.name == PASS and not one.is_error]
        if not made:
            return False
        call, result = made[0]
        arguments = call.valid_arguments() or {}
        store = self._store
        talk = store.conversations.get(history.conversation.id)
        question = store.notes.get(LAST_QUESTION, talk.id)
        name = self._home.find_persona(str(arguments["persona"]).strip().lstrip("/"))
        if question is None or name is None:
            return False
        passer = self._home.persona(talk.persona)
        colleague = self._home.persona(name)
        about = str(arguments.get("about", ""))
        notes, said = self._earlier(history, question, passer, colleague, about)
        handed_over = about.strip() if result.text == _WITH_LEAVE else ""
        arrival = _arrival(talk, passer, handed_over, notes, said)
        with store.db.transaction():
            is_kept = self._is_kept(talk)
            self.opener.personas.choose(talk.chat, name)
            self.opener.personas.set_unsought(talk.chat, "" if is_kept else name)
            along = self._take_out(talk, question, colleague)
            arrival = structs.replace(arrival, notes=[*arrival.notes, *along])
            following = self.opener.for_messages(question.batch, arrival)
            assert following, "a message that was passed always has a turn"
            store.inbox.move(turn, following)
        return True

    def ask_instead(self, chat: str, name: str) -> int | None:
        """Asks that persona what another has just answered, if Rada had chosen that other."""
        store = self._store
        talk = store.conversations.current(chat)
        if talk is None or talk.persona == name or not self._home.has_persona(talk.persona):
            return None
        question = store.notes.get(LAST_QUESTION, talk.id)
        is_right_after = self.opener.clock.time() - talk.last_at <= _RIGHT_AFTER
        if question is None or question.was_chosen or not is_right_after:
            return None
        colleague = self._home.persona(name)
        # The command may mean only a switch, so it does not stand for the tap of a pass.
        if self._reason_to_ask(talk, colleague, question):
            return None
        batch = question.batch
        for one in batch:
            one.files = [file for file in one.files if file.copy.exists()]
        is_unread = store.inbox.is_unanswered(talk.id) and (
            store.conversations.last_answer(talk.id) < question.step
            and not History(store, self.opener.clock, talk.id).has_called_since_question()
        )
        store.inbox.supersede(talk.id)
        self.opener.personas.choose(chat, name)
        if is_unread:
            notes = self._take_out(talk, question, colleague)
        else:
            notes = [PROMPTS["answered"], *self._noted(talk, colleague, question)]
            for one in batch:
                first = again(one.message.first_key or one.message.key)
                one.message = replace(one.message, key=first, first_key="", edited=False)
        return self.opener.for_messages(batch, Arrival(notes=notes))

    def _take_out(
        self, talk: Conversation, question: LastQuestion, colleague: Persona
    ) -> list[str]:
        """Takes the question out of the conversation. Returns the notes that go along with it."""
        store = self._store
        store.notes.set(LAST_QUESTION, None, talk.id)
        steps = store.conversations.steps(talk.id)
        store.conversations.cut_back(talk.id, question.step, question.entry)
        self.opener.filer.take_back(talk, [one.payload for one in steps if one.id >= question.step])
        owed = question.owed
        along = owed.for_whoever_answers if colleague.is_heard else []
        if own := [*owed.own, *(one for one in owed.for_whoever_answers if one not in along)]:
            store.notes.set(OWED, Owed(own, is_untrusted=owed.is_untrusted), talk.persona)
        return along

    def _is_kept(self, talk: Conversation) -> bool:
        """An advisor that stands apart keeps no secret, unless the person has sought it out."""
        role = self._home.role(talk.persona)
        is_unsought = self.opener.personas.unsought(talk.chat) == talk.persona
        is_only_apart = not (role.shared_memory or is_kept_local(self._home, role))
        return not (talk.shared or (is_unsought and is_only_apart))

    def _reason_to_ask(
        self, talk: Conversation, colleague: Persona, question: LastQuestion | None
    ) -> str:
        models = (self._home.model_for(one) for one in (self._home.role(talk.persona), colleague))
        own, other = ([one, *filter(None, [one.fallback])] for one in models)
        if self._is_kept(talk):
            return tr("this conversation is kept from the other advisors")
        if is_local(own[0]) and not all(map(is_local, other)):
            return tr("I run on a local model, and that advisor does not")
        if question and question.saved and not colleague.shared_memory:
            return tr("that advisor can search the web with what your file holds")
        return ""

    def _is_open(self, talk: Conversation, passer: Persona, colleague: Persona) -> bool:
        own, other = (is_local(self._home.model_for(one)) for one in (passer, colleague))
        return talk.shared and colleague.shared_memory and own == other

    def _needs_leave(self, talk: Conversation, passer: Persona, colleague: Persona) -> bool:
        """One that can publish is told what may be sensitive only by the person's tap."""
        is_guarded = colleague.can_publish and roster.knows_guarded_things(self._home, passer)
        return is_guarded and self._is_open(talk, passer, colleague)

    def _earlier(
        self,
        history: History,
        question: LastQuestion,
        passer: Persona,
        colleague: Persona,
        about: str,
    ) -> tuple[list[str], str]:
        """Returns notes on what the message follows, and the person's words among them.

        The colleague is told only what it may know.
        """
        said, answer = history.exchange_before(question.step)
        is_open = self._is_open(history.conversation, passer, colleague)
        is_guarded = is_kept_from_publishers(self._home, passer.name)
        if not is_open or (colleague.can_publish and (is_guarded or not said)):
            return [], ""
        notes = [f"{passer.name} says that it refers to: {about[:_CARRIED]}"] if about else []
        said = "" if passer.is_sensitive else said[-_CARRIED:]
        if said:
            notes.append(f"Just before, the person wrote to {passer.name}: {said}")
            if colleague.keeps_wiki and self._home.vaults:
                notes.append(f"That conversation is [[{history.conversation.id}]].")
        # An answer may rest on what the passer has read of a sensitive advisor's.
        if not (passer.is_sensitive or colleague.can_publish) and answer:
            notes.append(f"{passer.name} answered: {answer[-_CARRIED:]}")
        return notes, said

    def _noted(self, talk: Conversation, colleague: Persona, question: LastQuestion) -> list[str]:
        texts = [text for key in question.keys for text in self.notebook.receipts_of(key)]
        is_hidden = not (talk.shared and colleague.shared_memory) or (
            colleague.can_publish and is_kept_from_publishers(self._home, talk.persona)
        )
        return [] if is_hidden else [f"This is noted already: {text}" for text in texts]


def _arrival(
    talk: Conversation, passer: Persona, handed_over: str, notes: Sequence[str] = (), said: str = ""
) -> Arrival:
    """What the person has handed over by a tap takes the place of the other notes."""
    if handed_over:
        notes = [f"{PROMPTS['handed over']} {handed_over}"]
    return Arrival(
        is_chosen=False,
        is_passed=True,
        notes=notes,
        is_private=passer.shared_memory and not talk.shared,
        is_untrusted=bool(notes) and talk.has_read_untrusted,
        said_before=said,
        handed_over=handed_over,
    )


def _details(words: str, told: str) -> str:
    """Whoever skips the card must know what is then left undone."""
    words = shorten(words, _QUOTED, placeholder="…")
    handed_over = f"{_WOULD_BE_TOLD()}\n{block(told)}" if told else ""
    return paragraphs(words and block(words), handed_over, _WAITS())
