"""Routes messages and taps to a command, a persona, the council or a waiting approval.

All of it runs in the transaction that begins or finishes the inbox item, so it happens once.
Each function gives the turn to run, or None if all is done, and may raise FileError.
"""

from dataclasses import replace

from bot import notices
from bot.actions import batches, cards
from bot.chat import awaiting, colleagues, commands, interview, skill_review, topics
from bot.council import convening
from bot.home import COUNCIL
from bot.intake.fetching import Received
from bot.memory import browse, changes
from bot.models.base import well_formed
from bot.porting import profile_offer
from bot.proactive import announcing, reminders
from bot.services import Services
from bot.turns import opening
from channels.base import Incoming, Tap


def take_messages(services: Services, batch: list[Received]) -> int | None:
    first, chat = batch[0], batch[0].message.chat
    for received in batch:
        if received.spoken:
            services.say(chat, notices.HEARD(text=notices.plain(received.spoken)), quiet=True)
        if received.problems:
            services.say(chat, "\n\n".join(dict.fromkeys(received.problems)))
    if not (batch := [received for received in batch if not received.is_empty]):
        return None
    awaited, subject = awaiting.take(services, chat)
    if command := commands.command_of(first.message):
        rest = well_formed(f"{command[1]}\n{first.spoken}").strip()
        return _command(services, [replace(first, text=rest), *batch[1:]], command[0])
    if awaited == "council":
        return convening.open_council(services, batch, subject.split("/") if subject else [])
    words = "\n".join(received.own_words for received in batch).strip()
    if words and not first.message.edited and not any(received.files for received in batch):
        if awaited == "correction" and (offer := services.store.offers.get(chat, subject)):
            browse.correct(services, chat, offer, words)
            return None
        if awaited == "interview" and not words.endswith("?"):
            interview.answer(services, chat, int(subject), words)
            return None
    if (speaker := _addressee(services, first.message)) and not topics.persona_of(services, chat):
        opening.choose_persona(services, chat, speaker)
    return opening.open_for_messages(services, batch)


def take_tap(services: Services, tap: Tap) -> int | None:
    verb, _, subject = tap.data.partition(":")
    if verb == commands.WHO:
        if name := services.home.find_persona(subject):
            _switch(services, tap.chat, name, None)
        else:
            services.say(tap.chat, notices.NO_SUCH_PERSONA())
    elif verb == interview.INTERVIEW and subject in tuple("0123456789"):
        interview.ask(services, tap.chat, int(subject))
    elif verb == cards.REVOKE:
        cards.revoke(services, tap.chat, subject)
    elif verb == reminders.CANCEL:
        reminders.cancel(services, tap.chat, subject)
    elif (offer := services.store.offers.get(tap.chat, subject)) is None:
        return cards.on_tap(services, tap.chat, verb, subject)
    elif offer.kind == changes.UNDO:
        changes.undo(services, tap.chat, offer)
    elif offer.kind == batches.UNDO:
        batches.undo(services, tap.chat, offer)
    elif offer.kind == reminders.FIRED:
        reminders.on_tap(services, tap.chat, verb, offer)
    elif offer.kind == skill_review.REVIEW:
        skill_review.on_tap(services, tap.chat, verb, offer)
    elif offer.kind == profile_offer.PROFILE:
        profile_offer.on_tap(services, tap.chat, verb, offer)
    elif offer.kind == colleagues.COLLEAGUE:
        colleagues.on_tap(services, tap, offer)
    elif offer.kind == convening.OPINION:
        convening.show_opinion(services, tap.chat, offer)
    else:
        browse.on_tap(services, tap.chat, verb, offer)
    return None


def _command(services: Services, batch: list[Received], word: str) -> int | None:
    """The first holds what follows the command. Only a council's has others with it."""
    received, chat = batch[0], batch[0].message.chat
    if word == COUNCIL:
        return convening.on_command(services, received, batch[1:])
    if word in notices.COMMANDS or word == "start":
        commands.run(services, chat, word, received.text)
        is_for_persona = word == "new"
    elif name := services.home.find_persona(word):
        is_for_persona = _switch(
            services, chat, name, None if received.is_empty else received.message
        )
    else:
        services.say(chat, notices.UNKNOWN_COMMAND(command=notices.code(f"/{word}")))
        return None
    if is_for_persona and not received.is_empty:
        return opening.open_for_messages(services, [received])
    return None


def _switch(services: Services, chat: str, name: str, message: Incoming | None) -> bool:
    """False in another persona's topic, from where the message is carried to this one's."""
    persona = services.home.persona(name)
    if is_here := topics.persona_of(services, chat) in ("", name):
        opening.choose_persona(services, chat, name)
    elif (topic := topics.topic_of(services, chat, name)) is None:
        services.say(chat, notices.HAS_NO_TOPIC(persona=persona.title))
        return False
    else:
        services.say(chat, notices.IN_OWN_TOPIC(persona=persona.title), quiet=True)
        chat = topic
        if message:
            carried = replace(message, chat=topic, thread="", reply_to=None, album="", is_cut=False)
            services.enqueue(f"{message.key}:carried", carried)
    if message is None:
        services.say(chat, notices.SWITCHED(), persona)
    return is_here


def _addressee(services: Services, message: Incoming) -> str | None:
    if message.reply_to:
        speaker = services.store.outbox.speaker_of(message.chat, message.reply_to)
    else:
        speaker = announcing.answered_persona(services, message)
    return speaker if speaker and services.home.has_persona(speaker) else None
