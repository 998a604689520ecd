"""Builds the system message, from stable to changing, within what the model's context allows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from bot.conversation import character, roster
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.wishes import BRIEF_ONLY
from bot.home.home import Home
from bot.home.model_settings import ModelSettings
from bot.memory import read_set
from bot.memory.audience import Audience
from bot.memory.read_set import Part, fit, titled
from bot.models import toolbox
from bot.models.base import Request, ToolSpec
from bot.models.pool import can_summarise, context_of
from bot.models.tokens import estimate, estimate_request, tools_text
from bot.support import templates
from bot.support.clock import Clock
from bot.support.languages import phrase, tr
from bot.support.markup import code
from common.folders import named
from state import payloads
from state.conversations import Conversation
from state.notes import Note
from state.store import Store
from workspaces.persona import Persona

CORRECTION = Note("correction", float)
"""This is a model's own count of tokens, divided by Rada's estimate."""

_TEXTS = templates.load(__file__)
_HEARTBEAT_STREAM_TOKENS = 2000
_STREAM_TOKENS = 3300
# The persona can change these two itself. Like the read set, they then stay as first taken.
_SELF_WRITTEN = ("SOUL.md", "MEMORY.md")
_OVER_BUDGET = phrase(
    "{file} is about {tokens} tokens over what fits the prompt, so its end is left out. Shorten "
    "it, or {fix}."
)


class Window(Struct, frozen=True):
    """A window is a model's context, measured in Rada's corrected estimate."""

    model: ModelSettings
    size: int
    factor: float

    @property
    def room(self) -> int:
        """A request may take this much and still leave space for the answer."""
        return self.size - min(self.size // 8, 8192)

    def count(self, text: str) -> int:
        return math.ceil(estimate(text) * self.factor)


class _Snapshot(Struct):
    key: list[int | bool]
    """The key differs once the read set must be taken again."""
    since: str
    parts: list[Part]


@dataclass(eq=False, repr=False)
class Prompts:
    home: Home
    store: Store
    clock: Clock
    messenger: Messenger
    registry: Registry

    def of(self, persona: Persona) -> "Prompt":
        return Prompt(self, persona)

    def window(self, model: ModelSettings) -> Window:
        factor = self.store.notes.get(CORRECTION, correction_key(model))
        return Window(model, context_of(model), factor or 1)


class Prompt:
    def __init__(self, prompts: Prompts, persona: Persona) -> None:
        self._prompts = prompts
        self._persona = persona
        self._store = prompts.store
        self._memory = prompts.home.settings.memory
        self.window = prompts.window(prompts.home.model_for(persona))
        self.model = self.window.model
        self.room = self.window.room
        self.identity = self._identity()
        self._system = ""

    @cached_property
    def tools(self) -> tuple[ToolSpec, ...]:
        registry = self._prompts.registry
        offered = registry.offered(self._persona)
        if not can_summarise(self.model):
            return offered
        return toolbox.packed(offered, registry.lacking(self._persona), self.window.size)

    def count(self, text: str) -> int:
        return self.window.count(text)

    def fixed_tokens(self, conversation: Conversation) -> int:
        """Returns what every request of the conversation takes before its messages."""
        bare = Request(self.system(conversation), (), self.tools)
        return int(estimate_request(bare) * self.window.factor)

    def read_budget(self) -> int:
        """It is at most half of what the identity and the tools leave. The rest is for talking."""
        left = self.window.room - self.count(join(self.identity) + tools_text(self.tools))
        return max(min(self._memory.read_budget, left // 2), 0)

    def page_limit(self) -> int:
        """A Board or a profile within this is always read whole."""
        return read_set.page_limit(self.read_budget())

    def fits_soul(self, text: str) -> bool:
        """Says whether SOUL.md or MEMORY.md would be read whole."""
        return estimate(titled("Your craft", text)) <= self.window.room // 10

    def result_characters(self) -> int:
        return min(self.window.room // 2, 20_000)

    def is_in_identity(self, text: str) -> bool:
        return any(text[-80:] in part.text for part in self.identity)

    def shows_instructions(self, instructions: str) -> bool:
        """Says whether the model has been shown exactly those, and all of them."""
        return self._persona.instructions == instructions and not self.identity[0].over

    def tone(self) -> str:
        return character.reminder(self._memory.character, self._persona)

    def rereading(self, earlier_turns: int) -> str:
        """Repeats only the head of a long identity, which would otherwise crowd out the message."""
        folder = self._persona.folder
        limit = self.window.room // 10
        own = [
            fit(part.name, part.text, folder / part.name, limit, estimate)
            for part in self.identity
            if part.name in ("AGENTS.md", "SOUL.md")
        ]
        return character.rereading(self._memory.character, join(own), earlier_turns)

    def fresh_read_set(self, conversation: Conversation | None = None) -> list[Part]:
        if conversation and self._store.notes.get(BRIEF_ONLY, conversation.id):
            return [Part("stream", "")]
        budget = self.read_budget()
        is_heartbeat = conversation is not None and conversation.background
        # Recall does the rest. A budget above the default buys more whole entries.
        usual = max(_STREAM_TOKENS, budget * 11 // 100)
        cap = _HEARTBEAT_STREAM_TOKENS if is_heartbeat else usual
        besides = conversation.id if conversation else ""
        audience = Audience(self._prompts.home, self._persona)
        return read_set.take(self._store, audience, budget, self.count, cap, besides)

    def pages(self) -> list[Part]:
        """Returns the read set with no room for the stream, which can never be over its budget."""
        audience = Audience(self._prompts.home, self._persona)
        return read_set.take(self._store, audience, self.read_budget(), self.count, 0)

    def company(self) -> list[Part]:
        """Like the read set, it is taken once for a conversation."""
        home = self._prompts.home
        persona = self._persona
        wishes = titled(
            "How the person wants all advisors to talk", roster.preferences(home, persona)
        )
        others = ""
        if can_summarise(self.model):
            others = titled("Colleagues", roster.described(home, persona))
        room = self.window.room // 10
        parts = (("colleagues", others), ("preferences", wishes))
        return [
            replace(fit(name, text, Path(name), room, estimate), over=0) for name, text in parts
        ]

    def refresh(self, conversation: Conversation) -> bool:
        """Takes the read set when a conversation opens or after a hand edit, and says if it did."""
        conversations = self._store.conversations
        stored = self._snapshot(conversation)
        fresh = []
        if stored is None or stored.key != self._key(stored.since):
            fresh = self.fresh_read_set(conversation)
            # Older months are not in the read set, so an edit to one need not be watched for.
            since = read_set.oldest_month(fresh[-1])
            own = (part for part in self.identity if part.name in _SELF_WRITTEN)
            parts = [*own, *self.company(), *fresh]
            stored = _Snapshot(self._key(since), since, parts)
            conversations.set_snapshot(conversation.id, payloads.dump(stored))
            conversations.mark_news_seen(conversation.id, self._prompts.clock.now())
        for part in (*self.identity, *fresh):
            if part.over:
                # Once for each order of magnitude, not for each new row.
                version = str(len(str(part.over)))
                text = over_budget(part)
                messenger = self._prompts.messenger
                messenger.say_once(conversation.chat, part.file, text, version=version)
        self._assemble(stored)
        return bool(fresh)

    def system(self, conversation: Conversation) -> str:
        if not self._system:
            if stored := self._snapshot(conversation):
                self._assemble(stored)
            else:
                self.refresh(conversation)
        return self._system

    def _snapshot(self, conversation: Conversation) -> _Snapshot | None:
        stored = self._store.conversations.snapshot(conversation.id)
        return payloads.load(stored, _Snapshot) if stored else None

    def _assemble(self, stored: _Snapshot) -> None:
        texts = {part.name: part.text for part in (*self.identity, *stored.parts)}
        self._system = "\n\n".join(filter(None, texts.values()))

    def _key(self, since: str) -> list[int | bool]:
        store = self._store
        persona = self._persona
        watched = [
            *(named(persona.folder, name) for name in _SELF_WRITTEN),
            *(store.pages.profile, store.pages.of(persona.name), *store.stream.months(since)),
        ]
        budget = self._memory.read_budget
        return [store.markdown.edition(watched), budget, self.window.size, persona.shared_memory]

    def _identity(self) -> list[Part]:
        """Uses uncorrected estimates, so that a new correction does not change the prefix."""
        persona = self._persona
        room = self.window.room
        skills = "\n".join(f"- {skill.name}: {skill.description}" for skill in persona.skills)
        vaults = self._prompts.home.vaults if persona.shared_memory else []
        notes = _TEXTS["notes"].format(folders=", ".join(vaults)) if vaults else ""
        if vaults and not persona.keeps_wiki:
            others = roster.each_colleague(self._prompts.home, persona)
            keeper = next((name for name, role in others if role.keeps_wiki), "")
            notes += f" {_TEXTS['filing'].format(keeper=keeper)}" if keeper else ""
        lines = (_TEXTS["house rules"], notes, persona.boundaries.describe())
        rules = "\n".join(filter(None, lines))

        def page(name: str, text: str, share: int) -> Part:
            return fit(name, text, persona.folder / name, room // share, estimate)

        return [
            page("AGENTS.md", persona.instructions, 3),
            Part("boundaries", titled("Boundaries", rules)),
            page("SOUL.md", persona.soul, 10),
            page("skills", titled("Skills, to read with `use_skill`", skills), 5),
            page("MEMORY.md", titled("Your craft", persona.craft), 10),
        ]


def join(parts: list[Part]) -> str:
    return "\n\n".join(part.text for part in parts if part.text)


def correction_key(model: ModelSettings) -> str:
    return f"{model.api}:{model.name}"


def over_budget(part: Part) -> str:
    is_memory = part.name in ("profile", "board")
    fix = tr("raise `memory.read_budget`") if is_memory else tr("use a model with a larger context")
    return _OVER_BUDGET(file=code(part.file), tokens=part.over, fix=fix)
