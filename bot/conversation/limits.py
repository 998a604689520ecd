"""Limits how far a turn may go, and carries it on after a tap on its card or past a limit."""

from msgspec import Struct

from bot.core.buttons import ButtonKind, Press
from bot.core.inbox_items import JobRun, Resume, task_lane
from bot.core.messenger import Messenger
from bot.models.base import ModelError
from bot.support.languages import tr
from channels.base import ChatId, Outgoing
from state.conversations import Conversation
from state.notes import Note
from state.store import Store
from state.turns import Progress
from workspaces.persona import Persona

MAX_MODEL_CALLS = 25
_SPENT_BEFORE = Note("task-tokens", int)


class LimitReached(ModelError):
    pass


class Unfinished(Struct):
    conversation: str
    turn: int


GO_ON = ButtonKind("go-on", Unfinished)


def is_task(talk: Conversation) -> bool:
    run = JobRun.load(talk.job)
    return bool(run and run.is_task)


def tokens_of(store: Store, conversation: str) -> int:
    """Counts the tokens since the last Go on, but for cached ones, which cost little."""
    spent = sum(one.input - one.cached + one.output for one in store.usage.of(conversation))
    return spent - (store.notes.get(_SPENT_BEFORE, conversation) or 0)


def require_room(messenger: Messenger, talk: Conversation, progress: Progress) -> None:
    limits = messenger.home.settings.limits
    is_long = is_task(talk)
    steps = limits.task_steps if is_long else MAX_MODEL_CALLS
    if progress.model_calls >= steps:
        raise LimitReached(tr("the work is taking longer than I may go on unasked"))
    if is_long and tokens_of(messenger.store, talk.id) >= limits.task_tokens:
        raise LimitReached(tr("the task has spent all that one task may"))


def offer_to_go_on(
    messenger: Messenger, persona: Persona, talk: Conversation, turn: int, text: str
) -> None:
    message = Outgoing(persona.title, text)
    labels = {"go": tr("▶️ Go on")}
    messenger.offer(talk.chat, message, GO_ON, Unfinished(talk.id, turn), labels, persona.name)


def go_on(messenger: Messenger, press: Press[Unfinished]) -> int | None:
    store = messenger.store
    name = press.value.conversation
    turn = press.value.turn
    talk = store.conversations.find(name)
    messenger.close(press, tr("Going on.") if talk else tr("That was too long ago. Ask again."))
    if talk is None:
        return None
    progress = store.turns.get(turn)
    progress.model_calls = progress.nudges = 0
    store.turns.save(progress)
    store.notes.set(_SPENT_BEFORE, None, name)
    store.notes.set(_SPENT_BEFORE, tokens_of(store, name) if is_task(talk) else None, name)
    return carry_on(messenger, talk, turn, press.id)


def carry_on(messenger: Messenger, talk: Conversation, turn: int, key: str) -> int | None:
    """Returns the turn to run in the chat's lane. A task's goes back to its own lane."""
    run = JobRun.load(talk.job)
    if not (run and run.is_task):
        return turn
    lane = task_lane(talk.chat, run.name)
    messenger.enqueue(f"resume:{key}", Resume(ChatId(talk.chat), turn), lane)
    return None
