"""One member of a council notes what the person tells it, as it would in its own conversation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from bot.conversation.cards import Cards
from bot.core.registry import Registry
from bot.core.tools import ToolContext, ToolError
from bot.features.council.minutes import Minutes
from bot.gate.rules import Allow, Standing, judge
from bot.memory.audience import least_public
from bot.models.base import ToolCall
from workspaces.text import FileError

TOOLS = ("remember", "track", "promise", "remind")


@dataclass(eq=False, repr=False)
class Secretary:
    registry: Registry
    cards: Cards
    minutes: Minutes
    context_of: Callable[[str], ToolContext]

    @cached_property
    def name(self) -> str:
        """It is empty if the person's newest words have been noted already."""
        home = self.cards.home
        members = sorted(self.minutes.members, key=lambda name: not self._can_promise(name))
        return "" if self.minutes.is_noted else least_public(home, members)

    async def note(self, call: ToolCall) -> str:
        """Raises ToolError."""
        holder = self._holder(call)
        if holder == self.name:
            return await self._run(call, holder)
        # What the tool says may tell of that member's page.
        try:
            await self._run(call, holder)
        except ToolError:
            raise ToolError("Not stored: check the quote, or use another topic.") from None
        return "Remembered."

    def _can_promise(self, name: str) -> bool:
        try:
            return self.cards.home.persona(name).boundaries.grants("promise")
        except FileError:
            return False

    def _holder(self, call: ToolCall) -> str:
        """A correction goes to the member that has the old value."""
        arguments = call.valid_arguments() or {}
        topic = str(arguments.get("topic", ""))
        if call.name != "remember" or arguments.get("inferred") or not topic.strip():
            return self.name
        pages = self.cards.store.pages
        members = dict.fromkeys([self.name, *self.minutes.members])
        holders = (name for name in members if pages.facts(pages.of(name)).rows(topic=topic))
        return next(holders, self.name)

    async def _run(self, call: ToolCall, member: str) -> str:
        store = self.cards.store
        # A colleague may have read a stranger's text, or the person made it private, just now.
        talk = store.conversations.get(self.minutes.history.conversation.id)
        context = replace(self.context_of(member), conversation=talk)
        action = await self.registry.plan(call, context)
        standing = Standing(has_read_untrusted=talk.has_read_untrusted)
        verdict = judge(action.effects, context.persona.boundaries, context.paths, standing)
        if not (action.is_internal and isinstance(verdict, Allow)):
            raise ToolError("Not stored: that would need a tap. For a fact, use `board`.")
        if action.prepare:
            await action.prepare()
        with store.db.transaction():
            self.cards.audit(talk, call, "allow", "on a council")
            result = str(action.run())
            self.minutes.mark_noted()
        return result
