"""All the features, looked up by what they add."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bot.core.buttons import ButtonHandler
from bot.core.events import Answer, DocumentAsked, Event, Listener, NotesWillChange, ToolNamed
from bot.core.feature import Command, Feature, Question, Upload
from bot.core.formats import Format
from bot.core.records.book import Book
from bot.core.records.view import View
from bot.core.scheduler import Chore, Timer
from bot.core.screens import Menu
from bot.core.tools import Action, Refused, Tool, ToolContext, ToolError, not_granted
from bot.home.settings import Setting
from bot.models.base import ToolCall, ToolSpec
from common.text import Text, joined
from state import shelf
from workspaces.fields import suggest
from workspaces.persona import Persona, command_for

_FIRST_COMMANDS = {"council", "grants", "help", "import", "interview", "memory", "new", "pending"}
_FIRST_COMMANDS |= {"reminders", "stop", "tasks", "topics", "usage", "who"}


class Registry:
    def __init__(self, persona_names: Callable[[], Sequence[str]]) -> None:
        self._persona_names = persona_names
        self.features: Sequence[Feature] = ()
        """Filled in last, since the parts that features are built from look them up too."""
        self._listeners: dict[type[Event[Any]], list[Listener]] = {}
        self._tools: dict[str, Tool] = {}

    def fill(self, features: Sequence[Feature]) -> None:
        self.features = features
        self._tools = {tool.spec.name: tool for feature in features for tool in feature.tools}
        self._listeners = {}
        for feature in features:
            for listener in feature.listeners:
                self._listeners.setdefault(listener.kind, []).append(listener)

    @property
    def commands(self) -> dict[str, Command]:
        listed = (one for feature in self.features for one in feature.commands if one.is_listed())
        taken = self._given_way()
        return {c.name: c for c in sorted(listed, key=lambda c: c.place) if c.name not in taken}

    def command(self, word: str) -> Command | None:
        found = (c for feature in self.features for c in feature.commands if c.name == word)
        return next((one for one in found if word not in self._given_way()), None)

    def _given_way(self) -> set[str]:
        """A persona keeps its name, though a later release has a command of that name."""
        return set(map(command_for, self._persona_names())) - _FIRST_COMMANDS

    @property
    def buttons(self) -> dict[str, ButtonHandler]:
        handlers = [one for feature in self.features for one in feature.buttons]
        handlers += [view.kind.handled_by(view.on_press) for view in self.views]
        return {one.kind.name: one for one in handlers}

    @property
    def books(self) -> dict[str, Book[Any]]:
        return {one.collection.name: one for feature in self.features for one in feature.books}

    @property
    def common_books(self) -> dict[str, Book[Any]]:
        books = (one for feature in self.features for one in feature.common_books)
        return {one.collection.name: one for one in books}

    @property
    def stamped_books(self) -> list[Book[Any]]:
        """Returns those whose records each have an audience."""
        return [one for one in self.books.values() if not one.collection.is_unstamped]

    @property
    def shared_books(self) -> list[Book[Any]]:
        """Returns those that all advisors look into, but for the memory and the shelf."""
        books = (one for one in self.stamped_books if one.collection.pattern.startswith("state/"))
        return [one for one in books if not (one.collection.is_memory or one.collection.is_large)]

    @property
    def views(self) -> list[View[Any]]:
        return [view for feature in self.features for view in feature.views]

    @property
    def chores(self) -> list[Chore]:
        return [chore for feature in self.features for chore in feature.chores]

    @property
    def timers(self) -> list[Timer]:
        return [timer for feature in self.features for timer in feature.timers]

    @property
    def questions(self) -> dict[str, Question]:
        return {one.kind: one for feature in self.features for one in feature.questions}

    @property
    def menus(self) -> dict[str, Menu]:
        own = {name: menu for feature in self.features for name, menu in feature.menus.items()}
        return own | {view.kind.name: view.on_page for view in self.views}

    @property
    def formats(self) -> list[Format]:
        collections = (book.collection for book in self.books.values())
        own = [one for feature in self.features for one in feature.formats]
        return own + [one.format for one in collections if not one.is_memory]

    @property
    def settings(self) -> list[Setting[Any]]:
        return [setting for feature in self.features for setting in feature.settings]

    def upload_for(self, file: Path) -> Upload | None:
        return next((f.upload for f in self.features if f.upload and f.upload.claims(file)), None)

    def tools(self, persona: Persona | None = None) -> dict[str, Tool]:
        """Rada's own, and with a persona its servers' too, whether or not it may use them."""
        tools = dict(self._tools)
        for feature in self.features:
            if feature.tools_for and persona:
                tools |= {tool.spec.name: tool for tool in feature.tools_for(persona)}
        return tools

    def are_siblings(self, one: str, other: str) -> bool:
        """Says whether one feature has both tools, which may then change the same records."""
        names = ({tool.spec.name for tool in feature.tools} for feature in self.features)
        return any({one, other} <= own for own in names)

    def why_not_a_tool(self, name: str) -> str:
        """Empty if `tools` in BOUNDARIES.md can have that name."""
        if "." in name:
            return joined("", self.emit(ToolNamed(name)))
        known = self.tools()
        return (
            ""
            if name in known
            else Text("Rada has no tool {name}. {fix}", name=name, fix=suggest(name, known))
        )

    def usable(self, persona: Persona) -> dict[str, Tool]:
        rules = persona.boundaries
        tools = {name: t for name, t in self.tools(persona).items() if _has(persona, t)}
        for feature in self.features if persona.shared_memory and not rules.is_broken else ():
            for one in feature.ordinary_tools:
                tools.setdefault(one.spec.name, one)
        return tools

    def offered(self, persona: Persona, is_job: bool = False) -> tuple[ToolSpec, ...]:
        usable = self.usable(persona).values()
        return tuple(t.spec for t in usable if t.is_offered(persona) and is_job >= t.in_jobs_only)

    def lacking(self, persona: Persona) -> list[str]:
        """Names Rada's own tools that a tap could give the persona."""
        usable = {
            name
            for name, one in self.usable(persona).items()
            if not one.is_narrowed or one.is_offered(persona)
        }
        others = (one for name, one in self.tools().items() if name not in usable)
        others = (one for one in others if not one.is_one_job)
        is_broken = persona.boundaries.is_broken
        return [one.spec.name for one in others if one.is_offered(persona) and not is_broken]

    async def plan(self, call: ToolCall, context: ToolContext) -> Action:
        """Raises ToolError."""
        rules, file = context.persona.boundaries, context.paths.rules_file
        if rules.is_broken:
            problem = Text(
                "{file} cannot be read, so every tool is off until the person mends it.", file=file
            )
            raise Refused(problem)
        if (tool := self.tools(context.persona).get(call.name)) is None:
            names = ", ".join(spec.name for spec in self.offered(context.persona))
            raise ToolError(
                f"There is no tool {call.name}, so nothing was done. You have: {names}."
            )
        usable = self.usable(context.persona).get(call.name)
        if usable is None:
            can_be_given = call.name in self.lacking(context.persona)
            raise not_granted(context, tool.listed_as, can_be_given)
        tool = usable
        if (arguments := call.valid_arguments()) is None:
            raise ToolError("The arguments are not a JSON object. Call it again.")
        is_named = shelf.PREFIX in call.arguments.lower() or shelf.RECEIVED in call.arguments
        if is_named or call.name == "search_files":
            await self.emit_and_wait(DocumentAsked())
        if tool.plans_in_thread:
            action = await asyncio.to_thread(tool.plan, context, arguments)
        else:
            action = tool.plan(context, arguments)
        if action.effects.writes and any(map(context.paths.changes_notes, action.effects.writes)):
            return next(filter(None, self.emit(NotesWillChange(context, action))), action)
        return action

    def emit(self, event: Event[Answer]) -> list[Answer]:
        """Tells each listener, in the order of the features, and gives their answers."""
        return [listener.handle(event) for listener in self.listeners(type(event))]

    async def emit_and_wait(self, event: Event[Answer]) -> list[Answer]:
        """As `emit`, for an event whose listeners may be coroutine functions."""
        answers = []
        for listener in self.listeners(type(event)):
            answer = listener.handle(event)
            answers.append(await answer if inspect.isawaitable(answer) else answer)
        return answers

    def listeners(self, kind: type[Event[Any]]) -> list[Listener]:
        return self._listeners.get(kind, [])


def _has(persona: Persona, tool: Tool) -> bool:
    rules = persona.boundaries
    return rules.grants(tool.listed_as) or (tool.comes_with(persona) and not rules.is_broken)
