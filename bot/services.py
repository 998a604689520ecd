"""What every part of a running Rada works with."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime
from functools import partial

from bot import languages, net, notices
from bot.chat import skill_review
from bot.clock import Clock
from bot.events import Event, dump_event, dump_outgoing
from bot.home import Home
from bot.memory.recall import Recall
from bot.models.pool import ModelPool
from bot.tools.mcp_servers import McpServers
from channels.base import Button, Outgoing, place_of
from state import files
from state.git import Change
from state.markdown import Reader
from state.store import Store
from workspaces.folders import named
from workspaces.network import Address
from workspaces.persona import Persona
from workspaces.text import FileError, read_text

unprompted: ContextVar[bool] = ContextVar("unprompted", default=False)
"""Set in a task whose messages the person did not ask for, and which therefore can wait."""
answering_in: ContextVar[str] = ContextVar("answering_in", default="")
"""The thread of the message that the task is answering, where the chat has loose threads."""


class Services:
    def __init__(
        self,
        home: Home,
        clock: Clock | None = None,
        resolve: Callable[[str], Awaitable[list[Address]]] = net.resolve,
    ) -> None:
        self.home, self.resolve = home, resolve
        languages.follow(lambda: home.settings.language)
        self.clock = clock or Clock()
        self.store = Store(
            home.root, Reader(read_text, partial(home.last_good.load, read=read_text), named)
        )
        self.models = ModelPool(home)
        self.mcp = McpServers(home, self.store.db)
        self.store.outbox.holds = lambda chat: unprompted.get() and self.would_disturb(chat)
        self.store.outbox.thread_of = _thread_of
        self.recall = Recall(home, self.store)

    def now(self) -> datetime:
        return self.clock.now(self.home.settings.timezone)

    def is_quiet(self) -> bool:
        hours = self.home.settings.quiet_hours
        return hours is not None and self.now() in hours

    def would_disturb(self, chat: str) -> bool:
        return self.is_quiet() or self.store.inbox.oldest(chat) is not None

    def persona(self, name: str) -> Persona:
        return skill_review.with_approved_skills(self, self.home.persona(name))

    def commit_later(self, message: str) -> None:
        """Queues a commit of whatever has changed in the home."""
        self.store.commits.add(Change(message))

    def enqueue(self, key: str, event: Event, lane: str | None = None) -> bool:
        return self.store.inbox.add(key, lane or event.chat, dump_event(event), self.now())

    def say(
        self,
        chat: str,
        text: str,
        persona: Persona | None = None,
        buttons: tuple[Button, ...] = (),
        quiet: bool = False,
    ) -> None:
        """Queues a message, as part of the caller's transaction. With no persona, Rada speaks."""
        message = Outgoing(
            persona.title if persona else notices.SPEAKER, text, buttons, quiet=quiet
        )
        self.store.outbox.add(chat, dump_outgoing(message), persona.name if persona else None)

    def offer(
        self,
        chat: str,
        kind: str,
        message: Outgoing,
        labels: Mapping[str, str],
        facts: Mapping[str, object],
        persona: str | None = None,
    ) -> None:
        """Queues a message with a button for each verb. Its tag is the offer's ID."""
        offer = self.store.offers.add(
            chat, kind, self.now(), **facts, message=dump_outgoing(message)
        )
        buttons = tuple(Button(label, f"{verb}:{offer}") for verb, label in labels.items())
        payload = dump_outgoing(replace(message, buttons=buttons))
        self.store.outbox.add(chat, payload, persona, tag=offer)

    def attach(self, chat: str, persona: Persona, name: str, data: bytes, caption: str) -> None:
        """Queues a copy, since a file may change or go before the outbox gets to it."""
        copy = self.home.run / "outgoing" / secrets.token_hex(6) / name
        files.replace(copy, data)
        message = Outgoing(persona.title, caption, file=str(copy))
        self.store.outbox.add(chat, dump_outgoing(message), persona.name)

    def show_outcome(
        self, chat: str, tag: str, message: Outgoing, outcome: str, buttons: tuple[Button, ...] = ()
    ) -> None:
        """Queues an edit of every copy sent with the tag: the outcome replaces its buttons."""
        edited = replace(message, outcome=outcome, buttons=buttons)
        self.store.outbox.add(chat, dump_outgoing(edited), tag=tag, is_edit=True)

    def say_once(
        self, chat: str, subject: str, text: str, persona: Persona | None = None, version: str = ""
    ) -> None:
        """Says nothing if the last word on the subject was the same text, or the same version."""
        with self.store.db.transaction():
            digest = hashlib.sha256((version or text).encode()).hexdigest()[:16]
            if self.store.db.set_note(f"said:{subject}", digest):
                self.say(chat, text, persona)

    def report_broken(self, chat: str, *more: FileError) -> None:
        """Each file that is bridged, and `more`: once for each broken save."""
        for error in (*self.home.last_good.problems.values(), *more):
            text = notices.FILE_BROKEN(problem=notices.code(error))
            text += f" {notices.LAST_GOOD()}" * error.is_bridged
            self.say_once(chat, str(error.path), text, version=f"{error} {files.stamp(error.path)}")

    def forget_said(self, subject: str) -> None:
        self.store.db.set_note(f"said:{subject}", "")

    async def aclose(self) -> None:
        await self.models.close()
        await self.mcp.close()
        self.store.db.close()
        languages.follow(lambda: "en")


def _thread_of(chat: str) -> str:
    thread = answering_in.get()
    return thread if place_of(thread) == chat else ""
