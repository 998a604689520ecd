"""Reminders. Code works out the time, and they fire with no model call."""

import re
from collections.abc import Callable
from datetime import datetime, tzinfo

from bot import notices
from bot.chat import topics
from bot.events import load_outgoing
from bot.languages import tr
from bot.proactive import plain_times
from bot.services import Services
from channels.base import Button, ChatId, Outgoing
from state.offers import Offer
from state.reminders import Reminder
from workspaces.cron import next_firing
from workspaces.fields import parse_duration
from workspaces.text import FileError

FIRED, DONE, SNOOZE, CANCEL = "reminder", "done", "snooze", "cancel"

_SNOOZE_SECONDS = 600
_LATE_SECONDS = 120


def resolve(when: str, now: datetime) -> tuple[datetime, str]:
    """The first firing, and the cron line if it repeats. Raises ValueError with the reason."""
    when = plain_times.formal(when.strip(), now)
    if duration := parse_duration(when.removeprefix("in ")):
        return datetime.fromtimestamp(now.timestamp() + duration.total_seconds(), now.tzinfo), ""
    if len(when.split()) == 5:
        return next_firing(when, now), when
    if not re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", when):
        raise ValueError(
            "`when` must be like 90m, tomorrow at 8:00, 2027-01-05T08:00 or 0 8 * * MON"
        )
    moment = datetime.fromisoformat(when)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    if moment.timestamp() <= now.timestamp() or moment.year > now.year + 100:
        raise ValueError(f"that is not in the years ahead; it is now {now:%Y-%m-%dT%H:%M}")
    return datetime.fromtimestamp(moment.timestamp(), now.tzinfo), ""


def describe(due: float, cron: str, zone: tzinfo) -> str:
    moment = datetime.fromtimestamp(due, zone)
    first = f"{tr(f'{moment:%A}')} {moment:%Y-%m-%d %H:%M} ({zone})"
    return tr("{first}, then by {cron}", first=first, cron=notices.code(cron)) if cron else first


def fire_due(services: Services, own_chats: Callable[[str], bool], phone: ChatId | None) -> None:
    """One that was set in a terminal goes to that terminal or the phone, whichever is first."""
    store, now = services.store, services.now()
    for reminder in store.reminders.until(now.timestamp()):
        is_homeless = reminder.chat.startswith("terminal:")
        if chat := reminder.chat if own_chats(reminder.chat) else phone if is_homeless else None:
            if chat == phone:
                chat = topics.chat_for(services, phone, reminder.persona)
            with store.db.transaction():
                if reminder.cron:
                    is_mine = store.reminders.move(
                        reminder, next_firing(reminder.cron, now).timestamp()
                    )
                else:
                    is_mine = store.reminders.remove(reminder.id)
                if is_mine:
                    _send(services, chat, reminder)


def undo_clock_error(services: Services) -> None:
    """A clock that was far ahead for a while leaves a repeating reminder waiting for that time."""
    for reminder in services.store.reminders.until():
        if reminder.cron:
            first = next_firing(reminder.cron, services.now())
            if reminder.due > next_firing(reminder.cron, first).timestamp() + 2 * 86400:
                services.store.reminders.move(reminder, first.timestamp())


def show(services: Services, chat: str) -> None:
    reminders, zone = services.store.reminders.until(), services.home.settings.timezone
    lines = [
        f"{number}. {notices.plain(reminder.text)} – {describe(reminder.due, reminder.cron, zone)}"
        for number, reminder in enumerate(reminders, start=1)
    ]
    buttons = tuple(
        Button(notices.CANCEL(number=number), f"{CANCEL}:{reminder.id}")
        for number, reminder in enumerate(reminders[:90], start=1)
    )
    services.say(chat, "\n".join(lines) or notices.NO_REMINDERS(), buttons=buttons)


def cancel(services: Services, chat: str, subject: str) -> None:
    is_gone = re.fullmatch("[0-9]{1,15}", subject) and services.store.reminders.remove(int(subject))
    services.say(chat, notices.CANCELLED() if is_gone else notices.CARD_CLOSED())


def on_tap(services: Services, chat: str, verb: str, offer: Offer) -> None:
    store, facts = services.store, offer.facts
    if verb == SNOOZE:
        due = services.clock.time() + _SNOOZE_SECONDS
        store.reminders.add(chat, facts["persona"], facts["text"], due)
    store.offers.close(offer)
    outcome = notices.SNOOZED() if verb == SNOOZE else notices.DONE()
    services.show_outcome(chat, offer.id, load_outgoing(facts["message"]), outcome)


def _send(services: Services, chat: str, reminder: Reminder) -> None:
    now, text = services.now(), f"⏰ {notices.plain(reminder.text)}"
    if now.timestamp() - reminder.due > _LATE_SECONDS:
        text += notices.LATE(when=describe(reminder.due, "", services.home.settings.timezone))
    try:
        message = Outgoing(services.home.persona(reminder.persona).title, text)
    except FileError:
        message = Outgoing(notices.SPEAKER, text)
    labels = {DONE: notices.DONE(), SNOOZE: notices.SNOOZE()}
    facts = {"persona": reminder.persona, "text": reminder.text}
    services.offer(chat, FIRED, message, labels, facts, reminder.persona)
