"""An advisor on a council reads through the gate, and can do nothing that would ask."""

import asyncio
import inspect
from dataclasses import dataclass, field

from bot.conversation import envelope
from bot.conversation.cards import Cards
from bot.core.registry import Registry
from bot.core.tools import Failed, Refused, ToolContext, ToolError
from bot.features.council import secretary
from bot.features.council.secretary import Secretary
from bot.gate.rules import Allow, Standing, judge
from bot.models.base import ToolCall, ToolResult, well_formed
from state import shelf
from workspaces.boundaries import Level
from workspaces.text import FileError

TOOLS = (
    *("recall", "query_table", "read_file", "list_files", "search_files"),
    *("read_journal", "read_household"),
)


@dataclass(eq=False, repr=False)
class Reader:
    registry: Registry
    cards: Cards
    context: ToolContext
    secretary: Secretary
    sources: list[str] = field(default_factory=list)
    """It has really read these."""
    closed: list[str] = field(default_factory=list)
    """It was refused these folders, which a tap could open."""

    async def answer(self, call: ToolCall) -> ToolResult:
        is_error = True
        source = ""
        try:
            text, source = await self._run(call)
            is_error = False
        except (ToolError, FileError, OSError) as error:
            text = str(error)
            source = error.source if isinstance(error, Failed) else ""
            if isinstance(error, Refused) and error.remedy and error.remedy[0] == "read":
                self.closed.append(error.remedy[1])
        limit = self.context.budget.result_characters() + 200
        if len(text) > limit:
            text = f"{text[:limit]} […]"
        text = self.cards.home.redact(well_formed(text))
        if not source:
            return ToolResult(call.id, envelope.as_text(text), is_error)
        self.cards.store.conversations.mark_untrusted(self.context.conversation.id)
        return ToolResult(call.id, envelope.untrusted(source, text), is_error)

    async def _run(self, call: ToolCall) -> tuple[str, str]:
        context = self.context
        arguments = call.valid_arguments() or {}
        if self.secretary.name == context.persona.name and call.name in secretary.TOOLS:
            return await self.secretary.note(call), ""
        if call.name not in TOOLS:
            raise ToolError("Not done: on a council you can only read.")
        action = await self.registry.plan(call, context)
        verdict = judge(action.effects, context.persona.boundaries, context.paths, Standing())
        if action.speaks or action.effects.level > Level.READ or not isinstance(verdict, Allow):
            raise ToolError("Not done: on a council you can only read what needs no tap.")
        self.cards.audit(context.conversation, call, "allow", "on a council")
        if action.prepare:
            await action.prepare()
        if inspect.iscoroutinefunction(action.run):
            result = await action.run()
        else:
            result = action.run() if action.is_internal else await asyncio.to_thread(action.run)
        if source := arguments.get("path", call.name):  # A bare calculation has an empty path.
            self.sources.append(shelf.without_handle(str(source))[:100])
        return str(result), action.trace.source or action.source
