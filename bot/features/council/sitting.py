"""A council's three rounds. Each reply is stored as it comes, so a restart pays for none twice."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from bot.core import failures, phrases
from bot.core.colleagues import PersonaText
from bot.core.messenger import Messenger
from bot.core.personas import Personas
from bot.features.council import choosing, wording
from bot.features.council.convening import MEMBERS, OPINION
from bot.features.council.wording import TEXTS
from bot.home.home import Home
from bot.memory import evidence, read_set
from bot.memory.recall import Recall
from bot.memory.results import is_untrusted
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
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code
from bot.support.waiting import cancel_on
from bot.turn import envelope
from bot.turn.asking import Asker
from bot.turn.history import History
from bot.turn.prompt import Prompts, Window, join
from bot.turn.spend import summed
from channels.base import Button, Outgoing
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)

_OPINION, _OBJECTION, _CHAIR = "opinion", "objection", "chair"
_ENTRY_CHARACTERS = 1200
_ON_THE_OTHERS = phrase("**On the others' answers:**")
_ABSENT = phrase("⚠️ {persona} could not answer, because {reason}.")


@dataclass
class Sitting:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    personas: Personas
    prompts: Prompts
    asker: Asker
    recall: Recall
    turn: int
    is_untouched = False

    def __post_init__(self) -> None:
        self._history = History(
            self.store, self.clock, self.store.turns.get(self.turn).conversation
        )
        self.conversation, self.title = self._history.conversation, tr("🏛 Council")
        steps = self._history.messages()
        self._question = "\n\n".join(m.text for m in steps if isinstance(m, UserMessage))
        self._words = "\n".join(self._history.said())
        self._replies = {m.origin: m.text for m in steps if isinstance(m, AssistantMessage)}
        self._titles, self.model = self.home.titles(), self.home.settings.model
        self._home_window = self.prompts.window(self.model)
        self._openings: dict[str, tuple[Window, Request]] = {}
        self._absent: dict[str, ModelError] = {}
        self._shown = ""
        self.error: ModelError | None = None

    def draft(self) -> str:
        return self._shown

    async def run(self, stop: asyncio.Event) -> None:
        self.store.conversations.write_log(self.conversation.id)
        try:
            if not stop.is_set():
                await cancel_on(stop, self._sit())
        except ModelError as error:
            log.info("The council could not finish, because %s", error)
            self._shown, self.error = "", error

    def pause(self) -> None:
        """Every reply is stored already."""

    def settle(self) -> None:
        """The message, the stream entry and the close."""
        store, conversation, summary = self.store, self.conversation, self._replies.get(_CHAIR, "")
        if first := summary or (failures.notice(self.home, self.error) if self.error else ""):
            absent = [
                _ABSENT(persona=self._titles[name], reason=failures.in_a_line(self.home, why))
                for name, why in self._absent.items()
            ]
            cost = summed(tr("Tokens"), store.usage.of(conversation.id))
            text, buttons = "\n\n".join([first, *absent, f"_{cost}_"]), self._round(_OPINION)
            self.messenger.send(
                conversation.chat, Outgoing(self.title, text, tuple(map(self._button, buttons)))
            )
        store.conversations.write_log(conversation.id)
        if entry := self._entry(summary):
            store.stream.add(conversation.id, conversation.persona, entry)
        store.conversations.mark_closed(conversation, self.clock.now())
        store.commits.later(f"Keep the log of {conversation.id}")

    async def _sit(self) -> None:
        if MEMBERS not in self._replies:
            self._keep(MEMBERS, "/".join(await self._choose()))
        members = [name for name in self._replies[MEMBERS].split("/") if name in self._titles]
        if len(members) < 2:
            raise ModelError("a council needs two advisors that share your memory")
        names = ", ".join(self._titles[name] for name in members)
        self._shown = tr("⏳ Asking {names}…", names=names)
        await self._side_by_side(_OPINION, members, self._opinion)
        if not (opinions := self._round(_OPINION)):
            raise next(iter(self._absent.values()))
        self._shown = tr("⏳ {names} are reading each other's answers…", names=names)
        if len(opinions) > 1:
            await self._side_by_side(_OBJECTION, list(opinions), self._objection)
        if _CHAIR not in self._replies:
            self._keep(_CHAIR, await self._sum_up())

    async def _choose(self) -> list[str]:
        advisors, answer = choosing.candidates(self.home), ""
        if len(advisors) > choosing.SEATS:
            asked = UserMessage(wording.choosing(advisors, self._words or self._question))
            answer = await self._ask(self._home_window, Request(TEXTS["chooser"], (asked,)))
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
                self._absent[name] = (
                    error if isinstance(error, ModelError) else ModelError(code(error))
                )

        await asyncio.gather(*(hear(n) for n in members if f"{kind} {n}" not in self._replies))

    async def _opinion(self, name: str) -> str:
        if not (text := await self._ask(*self._opening(name))):
            raise ModelError("the model gave no usable answer")
        return text

    async def _objection(self, name: str) -> str:
        """It extends the first request, so that the server's cache holds."""
        opinions, (window, request) = self._round(_OPINION), self._opening(name)
        own = opinions.pop(name)
        more: tuple[Message, ...] = (
            AssistantMessage(own),
            UserMessage(wording.objecting(self._titled(opinions))),
        )
        return await self._ask(window, replace(request, messages=request.messages + more))

    async def _sum_up(self) -> str:
        def show(text: str) -> None:
            self._shown = cleaning.draft(text) or self._shown

        opinions, objections = (self._titled(self._round(kind)) for kind in (_OPINION, _OBJECTION))
        asked = UserMessage(wording.summing_up(self._question, opinions, objections))
        if not (
            text := await self._ask(self._home_window, Request(TEXTS["chair"], (asked,)), show)
        ):
            raise ModelError("the model gave no usable answer")
        return text

    def _opening(self, name: str) -> tuple[Window, Request]:
        """With its own identity and read set, and no tool."""
        if name not in self._openings:
            persona = self.personas.get(name)
            prompt = self.prompts.of(persona)
            identity = [part for part in prompt.identity if part.name != "skills"]
            system = join([*identity, *prompt.fresh_read_set(self.conversation)])
            hits = self.recall.for_message(persona, self._words, prompt, system.__contains__)
            text = f"{self._question}\n\n{TEXTS['opinion']}"
            if notes := self.recall.as_notes(
                persona, [hit for hit in hits if not is_untrusted(hit)]
            ):
                text = f"{envelope.context(*notes)}\n{text}"
            self._openings[name] = prompt.window, Request(system, (UserMessage(text),))
        return self._openings[name]

    async def _ask(self, window: Window, request: Request, on_text: OnText = ignore_text) -> str:
        reply = await self.asker.call(window, self.conversation, "council", request, on_text)
        text = reply.message.text
        if reply.declines or not text or "NO_REPLY" in text.upper():
            return ""
        return f"{text}\n\n{phrases.CUT_OFF()}" if reply.ending == "cut" else text

    def _keep(self, key: str, text: str) -> None:
        with self.store.db.transaction():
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
        text = self._round(_OPINION)[name]
        if objection := self._round(_OBJECTION).get(name):
            text += f"\n\n{_ON_THE_OTHERS()} {objection}"
        key = self.messenger.keep(self.conversation.chat, OPINION, PersonaText(name, text))
        return OPINION.button(self._titles[name], key)

    def _entry(self, summary: str) -> str:
        """As in any conversation, no model's text enters the stream after untrusted text."""
        words = read_set.excerpt(self.store, self.conversation.id)
        if not words or not summary or self.conversation.has_read_untrusted:
            return words
        advice = evidence.without_unverified(summary[:_ENTRY_CHARACTERS], self._history.said())
        members = ", ".join(self._round(_OPINION))
        label = f"The advice of {members}, and no decision of the person's:"
        return f"{words}\n{label} {' '.join(advice.split())}"
