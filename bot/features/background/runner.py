"""Takes a long task from its start to its report, with one message that shows how it stands."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from msgspec import Struct, structs

from bot.conversation import envelope, limits
from bot.conversation.cards import Cards
from bot.conversation.history import History
from bot.conversation.opener import Opener
from bot.core import phrases
from bot.core.announcer import ASKS_NOTHING, Announcer
from bot.core.buttons import ButtonKind, Press
from bot.core.events import TaskEnded, WakeEnded
from bot.core.inbox_items import JobRun, Wake, task_lane
from bot.core.messenger import Messenger, unprompted
from bot.core.pages import Item, Panel, Query, tap
from bot.core.tools import Action, ToolContext, ToolError
from bot.core.topics import Topics
from bot.gate.paths import PathPolicy
from bot.gate.rules import Effects
from bot.home.home import Home
from bot.models.base import AssistantMessage
from bot.support import templates
from bot.support.languages import phrase, tr
from bot.support.markup import block, code, plain
from bot.support.wording import file_name
from channels.base import ChatId, Edits, Outgoing
from state import files, payloads
from state.conversations import Conversation
from state.notes import Note
from state.store import Store
from workspaces.boundaries import Level
from workspaces.persona import Persona

_TEXTS = templates.load(__file__)
AT_ONCE = 3
_LONGEST = 8000
_MOST_SENT = 50_000_000
_WORKING = phrase("⏳ Working")


class Task(Struct):
    name: str
    chat: str
    persona: str
    title: str
    is_untrusted: bool
    turn: int = 0
    shown: str = ""
    asked_in: str = ""
    """It is as private as this conversation."""
    is_for_colleague: bool = False
    """The person hears of its result from the one who has asked for it."""


TASKS = Note("tasks", list[Task])
STOP = ButtonKind("stop-task", str)


@dataclass(eq=False, repr=False)
class Runner:
    home: Home
    store: Store
    messenger: Messenger
    topics: Topics
    announcer: Announcer
    opener: Opener
    cards: Cards

    def background(self, context: ToolContext, task: str) -> Action:
        """Go on alone with work of many steps, and report back; the chat stays free. task: all that
        it needs, since it will not see this conversation.
        """
        if context.conversation.background:
            raise ToolError("You are working alone already. Do it here.")
        if not 0 < len(task.strip()) <= _LONGEST:
            raise ToolError(f"`task` must have from 1 to {_LONGEST:,} characters.")
        if not self.has_room():
            raise ToolError(f"{AT_ONCE} tasks are running. Ask the person to wait, or to stop one.")

        def run() -> str:
            self.start(context.conversation, context.persona.name, task)
            return "Started. Rada shows its progress and its report, so do no more of it here."

        summary = tr("work on this alone")
        return Action(
            Effects(Level.WRITE), summary, run, block(task), is_internal=True, speaks=True
        )

    def has_room(self) -> bool:
        return sum(map(self._is_running, self.all())) < AT_ONCE

    def start(self, talk: Conversation, persona: str, words: str) -> str:
        """Returns the task's name. It needs a transaction."""
        title = " ".join(words.split())[:150]
        new = Task(secrets.token_hex(6), talk.chat, persona, title, talk.has_read_untrusted)
        new.asked_in = talk.id
        new.is_for_colleague = persona != talk.persona
        self._save(new)
        job = payloads.dump(JobRun(new.name, words, is_task=True))
        self.messenger.enqueue(new.name, Wake(ChatId(new.chat), persona, "task", job), _lane(new))
        return new.name

    def open(self, wake: Wake) -> int | None:
        run = JobRun.load(wake.job)
        task = self._find(run.name) if run and run.is_task else None
        if not run or not task:
            return None
        now = envelope.when(self.messenger.clock.now())
        steps = self.home.settings.limits.task_steps
        orders = _TEXTS["research" if self.home.persona(wake.persona).researches else "task"]
        text = orders.format(now=now, steps=steps, do=envelope.as_text(run.do))
        conversations = self.store.conversations
        asking = conversations.find(task.asked_in)
        if asking is None and (current := conversations.current(task.chat)):
            asking = current if current.persona == wake.persona else None
        task.turn = self.opener.for_wake(wake, text, run.do, asking, task.is_for_colleague)
        if task.is_untrusted:
            self.store.conversations.mark_untrusted(self.store.turns.get(task.turn).conversation)
        task.shown = _WORKING()
        message = _message(self.home, task, task.shown)
        self.messenger.send(task.chat, message, task.persona, task.name)
        self._save(task)
        return task.turn

    def show_progress(self) -> None:
        unprompted.set(False)
        for task in self.all():
            if not self._is_running(task):
                if not self._can_go_on(task):
                    self._end(task, phrases.STOPPED())
            elif task.turn and isinstance(self.topics.channels.channel(task.chat), Edits):
                self._show(task, _WORKING())

    def settle(self, ended: WakeEnded) -> None:
        talk = ended.conversation
        run = JobRun.load(talk.job)
        task = self._find(run.name) if run and run.is_task else None
        if not run or not task:
            return
        if ended.has_answered:
            if not task.is_for_colleague:
                self._report(task, talk)
            self._end(task, phrases.DONE())
        elif ended.error or any(
            one.turn == task.turn for one in self.store.approvals.pending(task.chat)
        ):
            self._show(task, tr("⏸ Waiting for you"))
        else:
            self._end(task, phrases.STOPPED())

    def panels(self, query: Query) -> list[Panel]:
        items = [
            Item(
                plain(one.title),
                self.home.title(one.persona),
                f"{one.shown} · {self._spent(one)}" if self._can_go_on(one) else one.shown,
                choices=[(tr("⏹ Stop"), tap(one.chat, STOP.button("", one.name).data))],
            )
            for one in self.all()
        ]
        return [Panel(tr("Running tasks"), items)]

    def stop_all(self, chat: str) -> bool:
        own = [task for task in self.all() if task.chat == chat]
        for task in own:
            self._stop(task)
        return bool(own)

    def on_stop(self, press: Press[str]) -> None:
        if task := self._find(press.value):
            self._stop(task)

    def all(self) -> list[Task]:
        return self.store.notes.get(TASKS) or []

    def _stop(self, task: Task) -> None:
        """A running task ends at its next step, and `settle` then says so."""
        for approval in self.store.approvals.pending(task.chat):
            if approval.turn == task.turn:
                self.cards.stop(approval.id)
        for row in self.store.buttons.all():
            if (
                row.kind == limits.GO_ON.name
                and payloads.load(row.payload, limits.Unfinished).turn == task.turn
            ):
                self.messenger.withdraw(row.chat, row.id, phrases.STOPPED())
        if not self.store.inbox.stop(_lane(task)):
            self._end(task, phrases.STOPPED())

    def _report(self, task: Task, talk: Conversation) -> None:
        """Sends the report and the last file written. The persona finds both when it next talks."""
        history = History(self.store, self.messenger.clock, talk.id)
        persona = self.home.persona(task.persona)
        last = history.messages()[-1]
        report = last.text if isinstance(last, AssistantMessage) else phrases.DONE()
        done = [
            (call.name, str((call.valid_arguments() or {}).get("path")))
            for call, _ in history.outcomes()
        ]
        written = [path for name, path in done if name in ("write_file", "edit_file")]
        name = written[-1] if written else ""
        has_sent = any(one == "send_pdf" for one, _ in done)
        if not (name or has_sent or persona.researches):
            name = self._kept(persona, talk, report)
        is_untrusted = self.store.conversations.get(talk.id).has_read_untrusted
        key = ASKS_NOTHING + task.name
        where = f"\n\n{code(name)}" if name else ""
        self.announcer.send(
            task.chat, persona, report or phrases.DONE(), key, is_untrusted, aside=where
        )
        policy = PathPolicy(self.home, persona)
        with suppress(OSError, ValueError):
            path = policy.locate(name)
            is_sent = has_sent or ("send_file", name) in done
            is_open = not (policy.refusal(path, writes=False) or is_sent)
            if is_open and path.is_file() and 0 < path.stat().st_size <= _MOST_SENT:
                self.messenger.attach(
                    task.chat, persona, path.name, path.read_bytes(), file_name(name)
                )

    def _kept(self, persona: Persona, talk: Conversation, report: str) -> str:
        policy = PathPolicy(self.home, persona)
        name = f"artifacts/reports/{talk.id}.md"
        path = policy.locate(name)
        if policy.refusal(path, writes=True):
            return ""
        files.replace(path, f"{report}\n")
        return name

    def _spent(self, task: Task) -> str:
        progress = self.store.turns.get(task.turn)
        most = self.home.settings.limits
        used = limits.tokens_of(self.store, progress.conversation)
        return tr(
            "step {step} of {steps}, {used:,} of {tokens:,} tokens",
            step=progress.model_calls,
            steps=most.task_steps,
            used=used,
            tokens=most.task_tokens,
        )

    def _show(self, task: Task, status: str, is_over: bool = False) -> None:
        if status != task.shown:
            with self.store.db.transaction():
                message = _message(self.home, task, status)
                self.messenger.show_outcome(
                    task.chat, task.name, message, status, () if is_over else message.buttons
                )
                self._save(structs.replace(task, shown=status))

    def _end(self, task: Task, status: str) -> None:
        with self.store.db.transaction():
            self._show(task, status, is_over=True)
            self.store.notes.set(
                TASKS, [one for one in self.all() if one.name != task.name] or None
            )
            self.opener.registry.emit(TaskEnded(task.name))

    def _can_go_on(self, task: Task) -> bool:
        """The database keeps a conversation for a week."""
        with suppress(IndexError):
            return bool(self.store.turns.get(task.turn))
        return False

    def _is_running(self, task: Task) -> bool:
        return self.store.inbox.oldest(_lane(task)) is not None

    def _find(self, name: str) -> Task | None:
        return next((task for task in self.all() if task.name == name), None)

    def _save(self, task: Task) -> None:
        self.store.notes.set(TASKS, [*(one for one in self.all() if one.name != task.name), task])


def _message(home: Home, task: Task, status: str) -> Outgoing:
    button = STOP.button(tr("⏹ Stop"), task.name)
    return Outgoing(home.title(task.persona), plain(task.title), (button,), status, quiet=True)


def _lane(task: Task) -> str:
    return task_lane(task.chat, task.name)
