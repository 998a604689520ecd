"""A council's three rounds. Each reply is stored as it comes, so a restart pays for none twice."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot import failures, notices, spend
from bot.council import choosing, prompts
from bot.council.convening import MEMBERS, OPINION
from bot.events import dump_outgoing
from bot.lanes import unless
from bot.memory import evidence, read_set
from bot.memory.recall import is_untrusted
from bot.models import cleaning
from bot.models.base import (
    AssistantMessage,
    Message,
    ModelError,
    OnText,
    Request,
    UserMessage,
    ignore_text,
)
from bot.services import Services
from bot.turns import envelope, riders
from bot.turns.asking import call
from bot.turns.history import History
from bot.turns.prompt import Prompt, Window, join
from bot.turns.turn import Failed
from channels.base import Button, Outgoing
from workspaces.text import FileError

log = logging.getLogger(__name__)

_OBJECTION, _CHAIR = "objection", "chair"
_ENTRY_CHARACTERS = 1200


class Sitting:
    def __init__(self, services: Services, turn: int) -> None:
        self._services, self._store = services, services.store
        self._history = History(services, self._store.turns.get(turn).conversation)
        self.conversation, self.title = self._history.conversation, notices.COUNCIL()
        steps = self._history.messages()
        self._question = "\n\n".join(m.text for m in steps if isinstance(m, UserMessage))
        self._words = "\n".join(self._history.said())
        self._replies = {m.origin: m.text for m in steps if isinstance(m, AssistantMessage)}
        self._titles = services.home.titles()
        self._home_window = Window.of(services, services.home.settings.model)
        self._openings: dict[str, tuple[Window, Request]] = {}
        self._absent: dict[str, str] = {}
        self._errors: list[ModelError] = []
        self._shown, self.model = "", self._home_window.model

    def draft(self) -> str:
        return self._shown

    async def run(self, stop: asyncio.Event) -> Failed | None:
        self._store.conversations.write_log(self.conversation.id)
        try:
            if not stop.is_set():
                await unless(stop, self._sit())
        except ModelError as error:
            log.info("The council could not finish, because %s", error)
            self._shown = ""
            return Failed(error)
        return None

    def settle(self, error: ModelError | None) -> None:
        """Part of the caller's transaction: the message, the stream entry and the close."""
        services, conversation = self._services, self.conversation
        summary = self._replies.get(_CHAIR, "")
        failure = failures.notice(services, error) if error else ""
        if summary or failure:
            absent = [
                notices.ABSENT(persona=self._titles[name], reason=reason)
                for name, reason in self._absent.items()
            ]
            cost = spend.summed(self._store.usage.of(conversation.id))
            text = "\n\n".join([summary or failure, *absent, f"_{cost}_"])
            message = Outgoing(self.title, text, tuple(map(self._button, self._round(OPINION))))
            self._store.outbox.add(conversation.chat, dump_outgoing(message))
        self._store.conversations.write_log(conversation.id)
        if entry := self._entry(summary):
            self._store.stream.add(conversation.id, conversation.persona, entry)
        self._store.conversations.mark_closed(conversation, services.now())
        services.commit_later(f"Keep the log of {conversation.id}")

    async def _sit(self) -> None:
        if MEMBERS not in self._replies:
            self._keep(MEMBERS, "/".join(await self._choose()))
        members = [name for name in self._replies[MEMBERS].split("/") if name in self._titles]
        if len(members) < 2:
            raise ModelError("a council needs two advisors that share your memory")
        names = ", ".join(self._titles[name] for name in members)
        self._shown = notices.COUNCIL_ASKING(names=names)
        await self._side_by_side(OPINION, members, self._opinion)
        if not (opinions := self._round(OPINION)):
            raise self._errors[0] if self._errors else ModelError(next(iter(self._absent.values())))
        self._shown = notices.COUNCIL_COMPARING(names=names)
        if len(opinions) > 1:
            await self._side_by_side(_OBJECTION, list(opinions), self._objection)
        if _CHAIR not in self._replies:
            self._keep(_CHAIR, await self._sum_up())

    async def _choose(self) -> list[str]:
        advisors, answer = choosing.candidates(self._services), ""
        if len(advisors) > choosing.SEATS:
            asked = UserMessage(prompts.choosing(advisors, self._words or self._question))
            answer = await self._ask(self._home_window, Request(prompts.CHOOSER, (asked,)))
        return choosing.chosen(advisors, answer, self._words)

    async def _side_by_side(
        self, kind: str, members: list[str], ask: Callable[[str], Awaitable[str]]
    ) -> None:
        """One who fails is named, and the others go on."""

        async def hear(name: str) -> None:
            try:
                self._keep(f"{kind} {name}", await ask(name))
            except (ModelError, FileError) as error:
                log.info("%s is missing from the council, because %s", name, error)
                if isinstance(error, ModelError):
                    self._errors.append(error)
                    self._absent[name] = failures.in_a_line(self._services, error)
                else:
                    self._absent[name] = notices.code(error)

        await asyncio.gather(*(hear(n) for n in members if f"{kind} {n}" not in self._replies))

    async def _opinion(self, name: str) -> str:
        if not (text := await self._ask(*self._opening(name))):
            raise ModelError("the model gave no usable answer")
        return text

    async def _objection(self, name: str) -> str:
        """It extends the first request, so that the server's cache holds."""
        opinions, (window, request) = self._round(OPINION), self._opening(name)
        own = opinions.pop(name)
        more: tuple[Message, ...] = (
            AssistantMessage(own),
            UserMessage(prompts.objecting(self._titled(opinions))),
        )
        return await self._ask(window, replace(request, messages=request.messages + more))

    async def _sum_up(self) -> str:
        def show(text: str) -> None:
            self._shown = cleaning.draft(text) or self._shown

        opinions, objections = (self._titled(self._round(kind)) for kind in (OPINION, _OBJECTION))
        asked = UserMessage(prompts.summing_up(self._question, opinions, objections))
        if not (text := await self._ask(self._home_window, Request(prompts.CHAIR, (asked,)), show)):
            raise ModelError("the model gave no usable answer")
        return text

    def _opening(self, name: str) -> tuple[Window, Request]:
        """With its own identity and read set, and no tool."""
        if name not in self._openings:
            services = self._services
            persona = services.persona(name)
            prompt = Prompt(services, persona)
            identity = [part for part in prompt.identity if part.name != "skills"]
            system = join([*identity, *prompt.fresh_read_set(self.conversation)])
            hits = riders.recalled(
                services, persona, prompt.window, self._words, system.__contains__
            )
            notes = riders.recalled_notes([hit for hit in hits if not is_untrusted(hit)])
            text = (
                f"{envelope.context(*notes)}\n" * bool(notes)
                + f"{self._question}\n{prompts.OPINION}"
            )
            self._openings[name] = prompt.window, Request(system, (UserMessage(text),))
        return self._openings[name]

    async def _ask(self, window: Window, request: Request, on_text: OnText = ignore_text) -> str:
        reply = await call(self._services, window, self.conversation, "council", request, on_text)
        text = reply.message.text
        if reply.declines or not text or "NO_REPLY" in text.upper():
            return ""
        return f"{text}\n\n{notices.CUT_OFF()}" if reply.ending == "cut" else text

    def _keep(self, key: str, text: str) -> None:
        with self._store.db.transaction():
            self._history.add(AssistantMessage(text, origin=key))
            if text:
                self._history.log(key, text)
        self._replies[key] = text

    def _round(self, kind: str) -> dict[str, str]:
        members = self._replies.get(MEMBERS, "").split("/")
        replies = {name: self._replies.get(f"{kind} {name}", "") for name in members}
        return {name: text for name, text in replies.items() if text and name in self._titles}

    def _titled(self, texts: dict[str, str]) -> dict[str, str]:
        return {f"{self._titles[name]} ({name})": text for name, text in texts.items()}

    def _button(self, name: str) -> Button:
        text = self._round(OPINION)[name]
        if objection := self._round(_OBJECTION).get(name):
            text += f"\n\n{notices.OBJECTION()} {objection}"
        chat, now = self.conversation.chat, self._services.now()
        offer = self._store.offers.add(chat, OPINION, now, persona=name, text=text)
        return Button(self._titles[name], f"{OPINION}:{offer}")

    def _entry(self, summary: str) -> str:
        """As in any conversation, no model's text enters the stream after untrusted text."""
        words = read_set.excerpt(self._store, self.conversation.id)
        if not words or not summary or self.conversation.has_read_untrusted:
            return words
        advice = evidence.without_unverified(summary[:_ENTRY_CHARACTERS], self._history.said())
        members = ", ".join(self._round(OPINION))
        label = f"The advice of {members}, and no decision of the person's:"
        return f"{words}\n{label} {' '.join(advice.split())}"
