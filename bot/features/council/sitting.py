"""A sitting has three rounds: opinions, objections, and the chair's summary.

Once the advisors have heard each other, an opinion carries its objection, which saves a round.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from bot.conversation import envelope
from bot.conversation.cards import Cards
from bot.conversation.history import History, with_usable_ids
from bot.conversation.model_call import Asker
from bot.conversation.prompt import Prompts, Window, join
from bot.core import failures, phrases
from bot.core.events import Briefing, CouncilAsks, ResearchOffered
from bot.core.personas import Personas
from bot.core.tools import ToolContext
from bot.features.council import members, reader, secretary, texts
from bot.features.council.concluder import Concluder
from bot.features.council.decisions import related
from bot.features.council.minutes import (
    BRIEF,
    CHAIR,
    CLOSED,
    MEMBERS,
    OBJECTION,
    OPINION,
    QUESTION,
    SOURCES,
    Minutes,
)
from bot.features.council.reader import Reader
from bot.features.council.secretary import Secretary
from bot.features.council.texts import TEXTS
from bot.features.council.view import TITLE
from bot.gate.paths import PathPolicy
from bot.home.home import COUNCIL
from bot.memory.audience import Audience, is_kept_from_publishers
from bot.memory.recall import Recall
from bot.memory.results import is_untrusted
from bot.models import reply_text
from bot.models.base import (
    AssistantMessage,
    ModelError,
    OnText,
    Reply,
    Request,
    ToolResult,
    UserMessage,
    ignore_text,
)
from bot.models.pool import can_see
from bot.support.languages import phrase, tr
from bot.support.markup import code, with_fence_closed
from bot.support.waits import cancel_on
from common.text import Text
from state import logs
from state.pages import one_line
from workspaces.persona import Persona
from workspaces.text import FileError

log = logging.getLogger(__name__)
_READING_STEPS = 4
_CALLS_IN_A_STEP = 4
_LONGEST_BRIEF = 1200
_ABSENT = phrase("⚠️ {persona} could not answer, because {reason}.")
_NO_ANSWER = Text("the model gave no usable answer")


@dataclass(eq=False, repr=False)
class Sitting:
    personas: Personas
    prompts: Prompts
    asker: Asker
    cards: Cards
    recall: Recall
    concluder: Concluder
    turn: int
    is_untouched = False
    is_passed = False

    def __post_init__(self) -> None:
        self.home = self.prompts.home
        self.store = self.prompts.store
        conversation = self.store.turns.get(self.turn).conversation
        history = History(self.store, self.prompts.clock, conversation)
        self._minutes = Minutes(history)
        self._secretary = Secretary(self.prompts.registry, self.cards, self._minutes, self._context)
        self.conversation = history.conversation
        self.title = TITLE()
        self._closed: list[str] = []
        self._titles = self.home.titles()
        self.model = self.home.settings.model
        self._home_window = self.prompts.window(self.model)
        self._requests: dict[str, tuple[Window, Request]] = {}
        self._absent: dict[str, ModelError] = {}
        self._shown = ""
        self._summary_so_far = ""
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
            self._shown = ""
            self.error = error

    def pause(self) -> None:
        """Every reply is stored already."""

    def settle(self) -> None:
        absent = [
            _ABSENT(persona=self._titles[name], reason=failures.in_a_line(self.home, why))
            for name, why in self._absent.items()
        ]
        notice = failures.notice(self.home, self.error) if self.error else ""
        if self._summary_so_far and CHAIR not in self._minutes.replies:
            mark = phrases.BROKE_OFF() if self.error else phrases.STOPPED_HERE()
            read = f"{with_fence_closed(self._summary_so_far)}\n\n{mark}"
            self._minutes.history.log(CHAIR, read)
            notice = f"{read}\n\n{notice}".strip()
        self.concluder.conclude(self._minutes, notice, absent)

    async def _sit(self) -> None:
        minutes = self._minutes
        if MEMBERS not in minutes.replies:
            self._keep(MEMBERS, "/".join(await self._choose()))
        members = [name for name in minutes.members if name in self._titles]
        if len(members) < 2:
            raise ModelError(Text("a council needs two advisors that share your memory"))
        names = ", ".join(self._titles[name] for name in members)
        self._shown = tr("⏳ Asking {names}…", names=names)
        await self._side_by_side(OPINION, members, self._opinion)
        opinions = minutes.round(OPINION)
        if not opinions:
            raise next(iter(self._absent.values()))
        if await self._asks_first(opinions) or await self._asks_for_research(opinions):
            return
        self._shown = tr("⏳ {names} are reading each other's answers…", names=names)
        if len(opinions) > 1 and not minutes.earlier_round(OPINION):
            await self._side_by_side(OBJECTION, list(opinions), self._objection)
        if CHAIR not in minutes.replies:
            self._keep(CHAIR, await self._sum_up())

    async def _choose(self) -> list[str]:
        advisors = members.candidates(self.home)
        answer = ""
        words = self._minutes.words
        if len(advisors) > members.SEATS:
            # "Should I take this offer?" does not say whose field it is.
            told = self._minutes.question if self._minutes.files or not words else words
            asked = UserMessage(texts.choosing(advisors, told))
            answer = await self._ask(self._home_window, Request(TEXTS["chooser"], (asked,)))
        return members.chosen(advisors, answer, words)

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

        await asyncio.gather(
            *(hear(n) for n in members if f"{kind} {n}" not in self._minutes.replies)
        )

    async def _opinion(self, name: str) -> str:
        """What it reads is not logged: that may be its own page."""
        window, request = self._request(name)
        reader = Reader(self.prompts.registry, self.cards, self._context(name), self._secretary)
        taken: set[str] = set()
        for step in range(_READING_STEPS + 1):
            request = replace(request, words_only=step == _READING_STEPS)
            reply = await self.asker.call(
                window, self.conversation, "council", request, ignore_text
            )
            if request.words_only or not reply.message.calls:
                break
            message = replace(reply.message, calls=reply.message.calls[:_CALLS_IN_A_STEP])
            message = with_usable_ids(message, taken)
            results = [await reader.answer(call) for call in message.calls]
            if _is_whole(message, results):
                break
            request = replace(request, messages=(*request.messages, message, *results))
        text = _words(reply)
        if not text:
            raise ModelError(_NO_ANSWER)
        self._requests[name] = window, request
        self._closed += reader.closed
        self._keep(f"{SOURCES} {name}", one_line(", ".join(dict.fromkeys(reader.sources))))
        if self._minutes.earlier_round(OPINION):
            self._keep(f"{OBJECTION} {name}", texts.objection_in(text))
        return text

    async def _asks_first(self, opinions: dict[str, str]) -> bool:
        """A council asks once for a folder, which may hold what it lacks, and once for facts."""
        minutes = self._minutes
        if self._closed and CLOSED not in minutes.earlier | minutes.replies:
            self._keep(CLOSED, "\n".join(list(dict.fromkeys(self._closed))[:3]))
        if CLOSED in minutes.replies:
            return True
        facts = {name: texts.missing_in(text) for name, text in opinions.items()}
        missing = {name: fact for name, fact in facts.items() if fact}
        if missing and not minutes.has_spoken and QUESTION not in minutes.replies:
            asked = UserMessage(texts.asking(minutes.question, self._titled(missing)))
            self._keep(
                QUESTION, await self._ask(self._home_window, Request(TEXTS["chair"], (asked,)))
            )
        return bool(minutes.replies.get(QUESTION))

    async def _asks_for_research(self, opinions: dict[str, str]) -> bool:
        """It asks once. The chair's brief is all that the researcher will know."""
        minutes = self._minutes
        needs = {name: texts.missing_in(text, "Research") for name, text in opinions.items()}
        wanted = {name: need for name, need in needs.items() if need}
        is_new = BRIEF not in minutes.replies and not minutes.earlier.get(BRIEF)
        if wanted and is_new and any(self.prompts.registry.emit(ResearchOffered(""))):
            asked = UserMessage(texts.briefing(minutes.question, self._titled(wanted)))
            brief = await self._ask(self._home_window, Request(TEXTS["chair"], (asked,)))
            self._keep(BRIEF, one_line(brief)[:_LONGEST_BRIEF])
        return bool(minutes.replies.get(BRIEF))

    async def _objection(self, name: str) -> str:
        """It extends the first request, so that the server's cache holds."""
        opinions = self._minutes.round(OPINION)
        window, request = self._request(name)
        own = AssistantMessage(opinions.pop(name))
        opinions = self._open_to(name, opinions)
        if not opinions:
            return ""
        asked = UserMessage(texts.objecting(self._titled(opinions)))
        request = replace(request, messages=(*request.messages, own, asked), words_only=True)
        return await self._ask(window, request)

    def _open_to(self, name: str, opinions: dict[str, str]) -> dict[str, str]:
        """Returns those of the others that this advisor may read."""
        can_publish = self.personas.get(name).can_publish
        others = {one: text for one, text in opinions.items() if one != name}
        return {n: text for n, text in others.items() if not can_publish or self._is_for_all(n)}

    def _member(self, name: str) -> Persona:
        """The others read its opinion, so it leaves its secrets behind."""
        return replace(self.personas.get(name), is_discreet=True)

    def _context(self, name: str) -> ToolContext:
        persona = self._member(name)
        paths = PathPolicy(self.home, persona)
        now = self.prompts.clock.now()
        said = self._minutes.history.said()
        return ToolContext(persona, paths, self.conversation, self.prompts.of(persona), now, said)

    def _is_for_all(self, name: str) -> bool:
        """An opinion that rests on the books is as sensitive as they are."""
        sources = self._minutes.sources_of(name).lower().split(", ")
        has_read_books = any(one.partition(":")[0].strip() == "money" for one in sources)
        return not (has_read_books or is_kept_from_publishers(self.home, name))

    async def _sum_up(self) -> str:
        def show(text: str) -> None:
            self._summary_so_far = reply_text.draft(texts.prose(text)) or self._summary_so_far
            self._shown = self._summary_so_far or self._shown

        opinions = self._titled(self._minutes.round(OPINION))
        objections = self._titled(self._minutes.round(OBJECTION))
        asked = UserMessage(texts.summing_up(self._minutes.question, opinions, objections))
        text = await self._ask(self._home_window, Request(TEXTS["chair"], (asked,)), show)
        if not texts.prose(text):
            raise ModelError(_NO_ANSWER)
        return text

    def _request(self, name: str) -> tuple[Window, Request]:
        """Builds an advisor's request, with its own identity, read set and reading tools."""
        if name not in self._requests:
            persona = self._member(name)
            minutes = self._minutes
            prompt = self.prompts.of(persona)
            identity = [part for part in prompt.identity if part.name != "skills"]
            system = join([*identity, *prompt.fresh_read_set(self.conversation)])
            hits = self.recall.for_message(persona, minutes.words, prompt, system.__contains__)
            notes = self.recall.as_notes(persona, [hit for hit in hits if not is_untrusted(hit)])
            if Audience(self.home, persona).may_find(f"entry:{COUNCIL}"):
                decisions = related(self.concluder.view.book.all(), minutes.words)
                heads = ((one, logs.head_at(self.home.root, one.id)) for one in decisions)
                notes += texts.related([one for one, head in heads if head.mark != logs.PRIVATE])
            if own := minutes.earlier.get(f"{OPINION} {name}"):
                notes.append(TEXTS["own before"].format(text=own))
            for event in (
                Briefing(persona, is_on_council=True),
                CouncilAsks(persona, self.conversation, minutes.words),
            ):
                notes += [note for some in self.prompts.registry.emit(event) for note in some]
            # What the chair wrote before retells the others' opinions.
            is_kept_out = persona.can_publish and not all(map(self._is_for_all, minutes.members))
            question = minutes.bare_question if is_kept_out else minutes.question
            text = f"{question}\n\n{TEXTS['opinion']}"
            # An opinion of the second round may retell any of the first.
            others = {} if is_kept_out else self._open_to(name, minutes.earlier_round(OPINION))
            if others:
                text += f"\n{texts.answering(self._titled(others))}"
            names = (*reader.TOOLS, *(secretary.TOOLS if name == self._secretary.name else ()))
            tools = tuple(tool for tool in prompt.tools if tool.name in names)
            if any(tool.name in secretary.TOOLS for tool in tools):
                text += f"\n\n{TEXTS['noting']}"
            if notes:
                text = f"{envelope.context(*notes)}\n{text}"
            asked = UserMessage(text, minutes.pictures if can_see(prompt.model) else ())
            self._requests[name] = prompt.window, Request(system, (asked,), tools)
        return self._requests[name]

    async def _ask(self, window: Window, request: Request, on_text: OnText = ignore_text) -> str:
        return _words(await self.asker.call(window, self.conversation, "council", request, on_text))

    def _keep(self, key: str, text: str) -> None:
        with self.store.db.transaction():
            self._minutes.keep(key, text)

    def _titled(self, texts: dict[str, str]) -> dict[str, str]:
        return {f"{self.home.title(name)} ({name})": text for name, text in texts.items()}


def _is_whole(message: AssistantMessage, results: list[ToolResult]) -> bool:
    """An opinion may stand beside calls that have only noted things."""
    has_noted = all(call.name in secretary.TOOLS for call in message.calls)
    has_failed = any(one.is_error for one in results)
    return has_noted and not has_failed and bool(texts.missing_in(message.text, "Position"))


def _words(reply: Reply) -> str:
    text = reply.message.text
    if reply.declines or reply.ending == "refused" or "NO_REPLY" in text.upper():
        return ""
    return failures.marked(text, reply)
