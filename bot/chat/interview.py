"""Four questions that fill the profile. Code asks them, so they work with any model."""

from bot import notices
from bot.chat import awaiting
from bot.languages import phrase
from bot.memory.changes import Changes
from bot.services import Services
from bot.turns import opening
from channels.base import Button
from state.pages import Fact

INTERVIEW = "interview"
_QUESTIONS = (
    (phrase("Name"), phrase("What should your advisors call you?")),
    (phrase("Lives in"), phrase("Where do you live? The town and the country are enough.")),
    (phrase("Work and household"), phrase("What do you do, and whom do you live with?")),
    (phrase("Wants help with"), phrase("What would you most like help with?")),
)
_LONGEST = 600


def ask(services: Services, chat: str, number: int = 0) -> None:
    if number >= len(_QUESTIONS):
        awaiting.take(services, chat)
        services.say(chat, notices.INTERVIEW_OVER())
        return
    awaiting.expect(services, chat, "interview", str(number))
    text = f"{number + 1}/{len(_QUESTIONS)} · {_QUESTIONS[number][1]()}"
    services.say(chat, text, buttons=(Button(notices.SKIP(), f"{INTERVIEW}:{number + 1}"),))


def answer(services: Services, chat: str, number: int, words: str) -> None:
    """The person's words become the row, and are logged as its source."""
    topic = _QUESTIONS[number][0]()
    persona = services.home.persona(opening.chosen_persona(services, chat))
    source = opening.record_aside(services, chat, persona, topic, words)
    fact = Fact(topic, words[:_LONGEST], words[:_LONGEST], services.now().date(), source)
    Changes(services, persona, "", source).put(services.store.pages.profile, fact, "board")
    services.store.markdown.new_edition()
    ask(services, chat, number + 1)
