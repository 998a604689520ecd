"""Takes a brief to the researcher, and brings its report back to whoever has asked."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.conversation import envelope
from bot.conversation.filer import SENT_LINKS
from bot.conversation.history import History
from bot.core.addresses import ADDRESS
from bot.core.announcer import ASKS_NOTHING
from bot.core.edits import Editor
from bot.core.events import (
    ResearchApproved,
    ResearchDone,
    ResearchOffered,
    TaskEnded,
    TurnStart,
    WakeEnded,
)
from bot.core.inbox_items import JobRun, Wake, task_lane
from bot.core.shelf.card import Card, text_in
from bot.core.tools import Action, Refused, ToolContext, ToolError
from bot.core.wishes import FOLLOWS_LINKS
from bot.features.background.runner import AT_ONCE, Runner
from bot.features.research.reading import Reading
from bot.features.research.reports import TEXTS
from bot.features.research.requests import REQUEST, Request, Shelved
from bot.features.web.search import ENGINES, SEARCH
from bot.gate.rules import Effects
from bot.support.languages import phrase, tr
from bot.support.markup import block, plain
from bot.support.wording import paragraphs
from channels.base import ChatId
from common.folders import named
from common.text import Text
from state import files, payloads
from state.conversations import Conversation
from workspaces.boundaries import Level
from workspaces.persona import Persona
from workspaces.text import FileError

LONGEST_BRIEF = 1200
"""The whole of it must fit on the card."""
_DECIDING = ("AGENTS.md", "BOUNDARIES.md")
_CARRIED = 2000
_BACK = "back-"
_ALL_IT_KNOWS = phrase(
    "That is all that it will know of you. It may open any link that a search or a page gives."
)
_FIRST_SEARCH = phrase(
    "Its searches go from this machine to {engines}, which need no account, now and later."
)


@dataclass(eq=False, repr=False)
class Errands:
    runner: Runner
    editor: Editor
    reading: Reading

    def __post_init__(self) -> None:
        self._home = self.runner.home
        self._store = self.runner.store
        self._messenger = self.runner.messenger
        self._found: dict[Path, str] = {}
        """These are the stamps of the files that made somebody the researcher."""

    def has_researcher(self) -> bool:
        """Every turn asks, so the personas are read again only once that one has changed."""
        if not self._found or any(files.stamp(path) != was for path, was in self._found.items()):
            found = self.researcher()
            paths = [named(found.folder, name) for name in _DECIDING] if found else []
            self._found = {path: files.stamp(path) for path in paths}
        return bool(self._found)

    def researcher(self) -> Persona | None:
        for name in self._home.persona_names():
            with suppress(FileError):
                role = self._home.role(name)
                if role.is_researcher and not role.is_private:
                    persona = self._home.persona(name)
                    if persona.researches:
                        return persona
        return None

    def research(self, context: ToolContext, brief: str) -> Action:
        """Have the web researched, and get a report later. brief: only what the search needs."""
        researcher = self.researcher()
        if researcher is None:
            raise ToolError("There is no researcher that knows nothing of the person.")
        listed = context.persona.boundaries.handoff_to
        if listed and researcher.name not in map(self._home.find_persona, listed):
            file = context.paths.rules_file
            raise Refused(
                Text("{name} is not in `handoff_to` in {file}.", name=researcher.name, file=file)
            )
        brief = " ".join(brief.split())
        if not 0 < len(brief) <= LONGEST_BRIEF:
            raise ToolError(f"`brief` must have from 1 to {LONGEST_BRIEF:,} characters.")
        if not self.runner.has_room():
            raise ToolError(f"{AT_ONCE} tasks are running. Ask the person to wait, or to stop one.")

        def run() -> str:
            self._begin(context.conversation, researcher, brief, context.call)
            return "Started. The person sees that, and you get the report later. Add nothing now."

        why = tr("these words go out to the web")
        return Action(
            Effects(Level.EXTERNAL, asks_because=why),
            tr("ask {persona} for this", persona=plain(researcher.title)),
            run,
            self._card(researcher, brief),
            is_internal=True,
            speaks=True,
        )

    def on_offer(self, event: ResearchOffered) -> str:
        researcher = self.researcher()
        if researcher is None:
            return ""
        question = tr("**May we ask {persona} for this?**", persona=plain(researcher.title))
        return paragraphs(question, self._card(researcher, event.brief))

    def on_approved(self, event: ResearchApproved) -> str:
        researcher = self.researcher()
        if researcher is None:
            return tr("There is no researcher any more.")
        self._begin(event.conversation, researcher, event.brief)
        return ""

    def on_turn(self, start: TurnStart) -> list[str]:
        """The tap on the brief has allowed the task's reading."""
        run = JobRun.load(start.conversation.job)
        if not (run and start.persona.researches and self._store.notes.get(REQUEST, run.name)):
            return []
        self._store.notes.set(FOLLOWS_LINKS, True, start.conversation.id)
        self._store.notes.set(SENT_LINKS, ADDRESS.findall(run.do) or None, start.conversation.id)
        return [TEXTS["links"]]

    def on_researched(self, event: TaskEnded) -> None:
        request = self._store.notes.get(REQUEST, event.name)
        if request is None:
            return
        self._store.notes.set(REQUEST, None, event.name)
        card = request.report.card(self._home.root) if request.report else None
        asking = self._store.conversations.find(request.conversation)
        text = text_in(self._home.root, card.file) if card else ""
        registry = self.runner.opener.registry
        if asking and any(registry.emit(ResearchDone(asking, card, text))):
            return
        if card and asking and self._home.has_persona(asking.persona):
            name = _BACK + event.name
            self._store.notes.set(REQUEST, request, name)
            job = payloads.dump(JobRun(name, card.title, is_task=True))
            wake = Wake(ChatId(request.chat), asking.persona, "task", job)
            self._messenger.enqueue(name, wake, task_lane(request.chat, name))
        elif card:
            self._send_as_it_is(request, card)

    def carry_on(self, wake: Wake) -> int | None:
        """The advisor reads it in a conversation of its own, which interrupts no other."""
        run = JobRun.load(wake.job)
        request = self._store.notes.get(REQUEST, run.name) if run and _is_back(run) else None
        card = request.report.card(self._home.root) if request and request.report else None
        asking = self._store.conversations.find(request.conversation) if request else None
        if not (request and card and asking):
            return None
        opener = self.runner.opener
        room = opener.prompts.of(opener.personas.get(wake.persona)).result_characters()
        text = TEXTS["carry on"].format(
            now=envelope.when(self._messenger.clock.now()),
            brief=envelope.as_text(self._brief_in(asking, request.call)),
            earlier=envelope.as_text(self._earlier(asking)),
            report=envelope.untrusted(card.handle, text_in(self._home.root, card.file)[:room]),
        )
        turn = opener.for_wake(wake, text, "", asking)
        self._store.conversations.mark_untrusted(self._store.turns.get(turn).conversation)
        return turn

    def on_carried_on(self, ended: WakeEnded) -> None:
        talk = ended.conversation
        run = JobRun.load(talk.job)
        request = self._store.notes.get(REQUEST, run.name) if run and _is_back(run) else None
        card = request.report.card(self._home.root) if request and request.report else None
        if not (run and request and card):
            return
        history = History(self._store, self._messenger.clock, talk.id)
        answer = history.exchange_before(history.last_step + 1)[1] if ended.has_answered else ""
        if ended.has_answered:
            self._store.notes.set(REQUEST, None, run.name)
        if answer:
            button = self.reading.button(talk.chat, Shelved(card.file, card.id))
            persona = self._home.persona(talk.persona)
            key = ASKS_NOTHING + run.name
            aside = f"\n\nThe report is {card.handle}."
            self.runner.announcer.send(talk.chat, persona, answer, key, True, (), aside, (button,))
        elif ended.has_answered or ended.error:
            self._send_as_it_is(request, card)

    def _begin(self, talk: Conversation, researcher: Persona, brief: str, call: str = "") -> None:
        if self._sets_search(researcher):
            self.editor.set({"search.api": "ddgs"})
        name = self.runner.start(talk, researcher.name, brief)
        self._store.notes.set(REQUEST, Request(talk.id, talk.chat, call=call), name)

    def _card(self, researcher: Persona, brief: str) -> str:
        search = _FIRST_SEARCH(engines=ENGINES) if self._sets_search(researcher) else ""
        return paragraphs(block(brief), f"{_ALL_IT_KNOWS()} {search}".strip())

    def _sets_search(self, researcher: Persona) -> bool:
        return researcher.boundaries.grants("web_search") and self._home.setting(SEARCH) is None

    def _send_as_it_is(self, request: Request, card: Card) -> None:
        button = self.reading.button(request.chat, Shelved(card.file, card.id))
        text = tr("The research is done: {title}", title=plain(card.title))
        self._messenger.say(request.chat, text, buttons=[button])

    def _brief_in(self, asking: Conversation, call_id: str) -> str:
        history = History(self._store, self._messenger.clock, asking.id)
        calls = (call for call, _ in history.outcomes() if call.id == call_id)
        return " / ".join(str((call.valid_arguments() or {}).get("brief")) for call in calls)

    def _earlier(self, asking: Conversation) -> str:
        history = History(self._store, self._messenger.clock, asking.id)
        said = "\n".join(history.said())[-_CARRIED:]
        answer = history.exchange_before(history.last_step + 1)[1][-_CARRIED:]
        return TEXTS["earlier"].format(said=said, answer=answer or "-") if said else ""


def _is_back(run: JobRun) -> bool:
    return run.is_task and run.name.startswith(_BACK)
