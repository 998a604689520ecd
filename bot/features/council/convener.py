"""Opens a council as one conversation, and carries it on at a reply."""

import difflib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from bot.conversation import envelope, remedies
from bot.conversation.filer import Filer
from bot.conversation.history import History
from bot.conversation.prompt import Prompts
from bot.core import phrases
from bot.core.buttons import Press
from bot.core.colleagues import PersonaText
from bot.core.events import ResearchApproved, ResearchDone, SeveralAsked
from bot.core.feature import Call
from bot.core.inbox_items import Resume
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.questions import Questions
from bot.core.received import Received
from bot.core.records.view import ANSWERED
from bot.features.council.concluder import ASKED, Asked
from bot.features.council.minutes import CHAIR, FILES, MEMBERS, QUESTION, REPORT
from bot.features.council.reviewer import Reviewer
from bot.features.council.texts import TEXTS
from bot.features.council.view import about_of
from bot.home.home import COUNCIL, Home
from bot.models.base import AssistantMessage, UserMessage
from bot.models.pool import can_see
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code
from channels.base import ChatId
from state import logs
from state.stems import main_stems
from state.store import Store
from workspaces.text import fold

MOST_MEMBERS = 6
_LONGEST_REPORT = 20_000
_TERSE = 5
_LIKE_AN_ANSWER = regex.compile(r"\W*(\d|(yes|no|about|ano|ne|asi|tak|nie|około)\b)", regex.I)
_LIKE_A_REQUEST = regex.compile(
    r"\W*(?:please |pls |prosim |prosze )?"
    r"(?:remind|add|put|show|note|wh(?:at|en|ere|o)'?s?|pripomen|pridej|ukaz|kdy|kde"
    r"|przypomnij|dodaj|pokaz|kiedy|gdzie)\b"
)
"""It goes by the first word, in English, Czech and Polish, without accents."""
_STILL_WAITS = phrase("🏛 The council still waits. To answer it, reply to its question.")
_COUNCIL_SIZE = phrase("Name from 2 to {most} advisors, or none.")
_UNKNOWN_ADVISOR = phrase("There is no advisor {name}. /who shows them.")
_KEEPS_APART = phrase(
    "{name} is private, or has `shared_memory: false`, and so cannot sit on a council."
)


@dataclass(eq=False, repr=False)
class Convener:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    prompts: Prompts
    filer: Filer
    questions: Questions
    reviewer: Reviewer

    def on_command(self, call: Call) -> int | None:
        """Takes `/council [persona persona:] question`. Without one, the next message is it."""
        home = self.home
        chat = call.chat
        received, *forwards = call.batch
        head, _, question = received.text.partition(":")
        words = regex.findall(r"[\w-]+", head[:300])
        words = [word for word in words if word.lower() not in ("and", "a", "i")]
        found = {word: home.find_persona(word) for word in words}
        unknown = [word for word, name in found.items() if name is None]
        named = list(dict.fromkeys(filter(None, found.values())))
        is_misspelt = all(difflib.get_close_matches(w, home.persona_names()) for w in unknown)
        if named and not unknown:
            received = replace(received, text=question.strip())
        elif named and question and is_misspelt:
            self.messenger.say(chat, _UNKNOWN_ADVISOR(name=code(unknown[0])))
            return None
        else:
            named = []
        apart = [name for name in named if not home.persona(name).is_heard]
        if apart:
            self.messenger.say(chat, _KEEPS_APART(name=code(apart[0])))
        elif named and not 2 <= len(named) <= MOST_MEMBERS:
            self.messenger.say(chat, _COUNCIL_SIZE(most=MOST_MEMBERS))
        elif received.is_empty and not forwards:
            self.questions.expect(chat, "council", "/".join(named))
            self.messenger.say(chat, tr("What should the council consider? Write it, or say it."))
        else:
            return self.open([received, *forwards], "/".join(named))
        return None

    def open(self, batch: Sequence[Received], members: str, notes: Sequence[str] = ()) -> int:
        conversations = self.store.conversations
        chat = batch[0].message.chat
        if current := conversations.current(chat):
            conversations.end(current)
        conversation = conversations.open(chat, COUNCIL, self.clock.now(), shared=True)
        history = self._hear(conversation.id, batch, notes)
        if members:
            history.add(AssistantMessage(members, origin=MEMBERS))
        return self.store.turns.start(conversation.id)

    def is_answer(self, batch: Sequence[Received], key: str) -> bool:
        """After the advice only a reply is for the chair: the next message may be on anything."""
        view = self.reviewer.view
        for target in view.shown_in(key):
            about = about_of(target.mode)
            if about.asked_at:
                return bool(view.book.find(target.id)) and self.reviewer.is_account(batch, about)
            return bool(batch[0].message.reply_to) and target.mode != ANSWERED
        return False

    def on_answer(self, batch: Sequence[Received], key: str) -> int | None:
        """Takes a reply to the advice, or to the question of how it turned out."""
        (target,) = self.reviewer.view.shown_in(key)
        about = about_of(target.mode)
        if not about.asked_at:
            return self._go_on_with(target.id, batch, key)
        if decision := self.reviewer.view.book.find(target.id):
            self.reviewer.take_account(batch, decision, about)
        return None

    def is_fact(self, batch: Sequence[Received], key: str) -> bool:
        """A brief asks for a tap, so only a reply to it is for the chair."""
        asked = self.messenger.kept(batch[0].message.chat, ASKED, key)
        if asked is None or batch[0].message.reply_to:
            return True
        if asked.brief:
            return False
        log = self.store.logs.text(asked.decision)
        questions = " ".join(text for who, text in logs.entries(log) if who == QUESTION)
        text = "\n".join(one.text for one in batch)
        # What may be for a private council must reach no other conversation.
        if logs.head_of(log).mark == logs.PRIVATE or _may_answer(text, questions):
            return True
        self.messenger.say(batch[0].message.chat, _STILL_WAITS(), quiet=True)
        return False

    def on_fact(self, batch: Sequence[Received], key: str) -> int | None:
        """Takes the answer to the chair's own question."""
        asked = self.messenger.kept(batch[0].message.chat, ASKED, key)
        return self._go_on_with(asked.decision, batch, key) if asked else None

    def _go_on_with(self, council: str, batch: Sequence[Received], key: str) -> int:
        self.messenger.withdraw(batch[0].message.chat, key)
        if self.store.conversations.find(council):
            return self.store.turns.start(self._hear(council, batch).conversation.id)
        # The database keeps a conversation for a week. After that, its log tells the new one.
        decision = self.reviewer.view.book.find(council)
        log = self.store.logs.text(council)
        said = (
            f"{who}: {text}"
            for who, text in logs.entries(log)
            if who in (logs.PERSON, CHAIR, QUESTION)
        )
        members = "/".join(one.persona for one in decision.positions) if decision else ""
        turn = self.open(batch, members, ["It follows on this council:", *said])
        following = self.store.turns.get(turn).conversation
        self.store.conversations.mark_untrusted(following)
        if logs.head_of(log).mark == logs.PRIVATE:
            self.store.conversations.make_private(following)
        return turn

    def go_on(self, press: Press[Asked]) -> int | None:
        talk = self.store.conversations.find(press.value.decision)
        if talk and press.verb == "research" and press.value.brief:
            problems = self.prompts.registry.emit(ResearchApproved(talk, press.value.brief))
            if problems == [""]:
                self.messenger.close(press, tr("The council waits for the report."))
                return None
            self.messenger.say(press.chat, "".join(problems) or phrases.CARD_CLOSED())
        opened = press.value.folders if press.verb == "open" else ()
        self.messenger.close(press, tr("Answered.") if opened else tr("Advise without it"))
        name = press.value.decision
        if self.store.conversations.find(name) is None:
            self.messenger.say(press.chat, phrases.CARD_CLOSED())
            return None
        told = envelope.context(remedies.allowed_note("read", opened) if opened else TEXTS["go on"])
        History(self.store, self.clock, name).add(UserMessage(told))
        return self.store.turns.start(name)

    def on_research(self, done: ResearchDone) -> bool:
        """Begins the rounds again, with the report in view."""
        talk = done.conversation
        if talk.persona != COUNCIL:
            return False
        history = History(self.store, self.clock, talk.id)
        if done.card:
            handle = done.card.handle
            room = self.prompts.window(self.home.settings.model).room // 2
            note = envelope.context(TEXTS["researched"].format(handle=handle))
            report = envelope.untrusted(handle, done.text[: min(room, _LONGEST_REPORT)])
            history.add(UserMessage(f"{note}\n{report}"))
            history.add(AssistantMessage(handle, origin=REPORT))
            self.store.conversations.mark_untrusted(talk.id)
        else:
            history.add(UserMessage(envelope.context(TEXTS["not researched"])))
        turn = self.store.turns.start(talk.id)
        self.messenger.enqueue(f"council:{talk.id}:{turn}", Resume(ChatId(talk.chat), turn))
        return True

    def _hear(
        self, conversation: str, batch: Sequence[Received], notes: Sequence[str] = ()
    ) -> History:
        """A file that comes with it is shown as the chat's own persona would get it."""
        keeper = self.personas.get(self.personas.chosen(batch[0].message.chat))
        history = History(self.store, self.clock, conversation)
        text = "\n".join(one.text for one in batch)
        self.prompts.registry.emit(SeveralAsked(history.conversation, text))
        prompt = self.prompts.of(keeper)
        room = prompt.result_characters()
        sees = can_see(prompt.model)
        if names := self.filer.record(keeper, history, batch, room, sees, notes):
            history.add(AssistantMessage(json.dumps(names), origin=FILES))
        return history

    def show_opinion(self, press: Press[PersonaText]) -> None:
        """Shows it under the advisor's own name, so that a reply goes to that advisor."""
        self.messenger.say(press.chat, press.value.text, self.home.persona(press.value.persona))


def _may_answer(text: str, questions: str) -> bool:
    """A busy person ignores a question, and writes of something else."""
    stems = main_stems(text)
    is_terse = len(stems) <= _TERSE and not _LIKE_A_REQUEST.match(fold(text))
    is_terse = is_terse or bool(_LIKE_AN_ANSWER.match(text))
    return is_terse or not questions or not stems.isdisjoint(main_stems(questions))
