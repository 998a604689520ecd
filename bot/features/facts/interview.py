"""Four questions fill the profile. Code asks them, so they work with any model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.conversation.opener import Opener
from bot.core.buttons import ButtonKind, Press
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.core.questions import Questions
from bot.core.received import Received, own_words
from bot.core.undo import Notebook
from bot.features.facts.changes import Changes
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from channels.base import Button
from state.pages import Fact
from state.store import Store

INTERVIEW = ButtonKind("interview", str)
_QUESTIONS = (
    (phrase("Name"), phrase("What should your advisors call you?")),
    (phrase("Lives in"), phrase("Where do you live? The town and the country are enough.")),
    (phrase("Work and household"), phrase("What do you do, and whom do you live with?")),
    (phrase("Wants help with"), phrase("What would you most like help with?")),
)
_LONGEST = 600
_INTERVIEW_OVER = phrase("Thank you. All your advisors know that now, and /memory shows it.")


@dataclass(eq=False, repr=False)
class Interview:
    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    opener: Opener
    questions: Questions
    notebook: Notebook

    def invitation(self) -> list[Button]:
        has_profile = self.store.pages.read(self.store.pages.profile).rows()
        return [] if has_profile else [INTERVIEW.button(tr("👋 Introduce myself"), 0)]

    def on_press(self, press: Press[str]) -> None:
        if re.fullmatch("[0-9]", press.value):
            self.ask(press.chat, int(press.value))

    def ask(self, chat: str, number: int = 0) -> None:
        if number >= len(_QUESTIONS):
            self.questions.take(chat)
            self.messenger.say(chat, _INTERVIEW_OVER())
            return
        self.questions.expect(chat, "interview", str(number))
        text = f"{number + 1}/{len(_QUESTIONS)} · {_QUESTIONS[number][1]()}"
        self.messenger.say(chat, text, buttons=[INTERVIEW.button(tr("Skip"), number + 1)])

    def resume(self, chat: str, number: str, is_free: bool) -> None:
        """Where the command has begun something of its own, the introduction waits for a tap."""
        if is_free:
            self.ask(chat, int(number))
        else:
            button = INTERVIEW.button(tr("👋 Go on"), number)
            text = tr("The introduction waits for you.")
            self.messenger.say(chat, text, buttons=[button], quiet=True)

    def is_answer(self, batch: Sequence[Received], number: str) -> bool:
        """A story told in place of a name or a town is for the advisor, who can take it apart."""
        words = own_words(batch)
        return words[-1:] not in ("", "?") and (int(number) > 1 or len(words.split()) <= 10)

    def answer(self, batch: Sequence[Received], number: str) -> None:
        """The person's words become the row, and are logged as its source."""
        chat = batch[0].message.chat
        words = own_words(batch)
        topic = _QUESTIONS[int(number)][0]()
        persona = self.personas.get(self.personas.chosen(chat))
        source = self.opener.record_aside(chat, persona, topic, words)
        fact = Fact(topic, words[:_LONGEST], words[:_LONGEST], self.clock.now().date(), source)
        Changes(self.notebook, persona, "", source).put(self.store.pages.profile, fact, "board")
        self.store.markdown.new_edition()
        self.ask(chat, int(number) + 1)
