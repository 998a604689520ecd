"""The calls of one reply share one card, and those that change files are one plan."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from bot.conversation.answering import is_plain, is_put_off
from bot.conversation.cards import Paused
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import ids_of, load_calls
from bot.core.tools import ANSWER, PLAN, ToolError
from bot.models.base import ToolCall
from bot.runtime.actor import Actor
from state.stems import main_stems
from workspaces.boundaries import Level

_NAMING = ("topic", "which", "name", "series", "text")
"""By these arguments, a call says what it is about."""
_ANY_DEADLINE = main_stems("deadline")


@dataclass(eq=False, repr=False)
class Grouper:
    actor: Actor

    async def act_on_tap(self) -> list[Paused]:
        """Makes each call of the card in turn. Gives those that have to ask again."""
        actor = self.actor
        while approval := actor.store.approvals.decided(actor.progress.id):
            first, *rest = load_calls(approval.call)
            if paused := await actor.act(first, approval):
                return await self._with_followers(paused, rest)
            if actor.stop.is_set() and rest:
                actor.cards.stop(approval.id)
        return []

    async def act_on_next(self, calls: Sequence[ToolCall]) -> list[Paused]:
        """Makes the first open call, or the first few as a plan. Gives those that ask."""
        call = await self._first(calls)
        paused = await self.actor.act(call)
        rest = calls[len(ids_of(call)) :]
        if paused and (free := await self._free_note(paused, rest)):
            await self.actor.act(free)
            return []
        asking = await self._with_followers(paused, rest) if paused else []
        if asking and self._would_hold_up_the_answer(asking, calls):
            for one in asking:
                self.actor.put_off(one.call, PROMPTS["beside the answer"])
            return []
        return asking

    async def _free_note(self, first: Paused, calls: Sequence[ToolCall]) -> ToolCall | None:
        """Finds a note that needs no tap. Behind a card, it would be lost if no tap came."""
        registry = self.actor.registry
        tools = registry.tools()
        waiting = [first]
        with suppress(ToolError):  # It may rest on a call that asks.
            for call in calls:
                if call.name in tools and tools[call.name].is_bookkeeping:
                    one = await self.actor.foresee(call)
                    alike = (w for w in waiting if registry.are_siblings(w.call.name, call.name))
                    if not (one.ask.rule or any(_may_bear_on(one, other) for other in alike)):
                        return call
                    waiting.append(one)
        return None

    def _would_hold_up_the_answer(self, asking: list[Paused], calls: Sequence[ToolCall]) -> bool:
        """The person has asked something, and a card for a note or a look would end the turn."""
        if not self._is_unanswered(asking, calls):
            return False
        earlier = self.actor.history.outcomes_since_question()
        was_put_off = any(is_put_off(result) for _, result in earlier)
        if all(one.ask.is_for_a_look for one in asking):
            return not was_put_off
        tools = self.actor.registry.tools()
        on_card = {one.call.id for one in asking}
        is_note = all(
            one.call.name in tools and tools[one.call.name].is_bookkeeping for one in asking
        )
        reads = any(c.id not in on_card and not is_plain(c.name, tools) for c in calls)
        has_read = any(not is_plain(call.name, tools) for call, _ in earlier)
        is_asked = has_read or "?" in self.actor.history.question()
        return is_note and (reads or (is_asked and not was_put_off))

    def _is_unanswered(self, asking: list[Paused], calls: Sequence[ToolCall]) -> bool:
        """Says whether an answer could stand beside the calls, and none does."""
        context = asking[0].context
        tools = self.actor.registry.tools()
        can_answer = ANSWER in tools and tools[ANSWER].is_offered(context.persona)
        is_missing = all(call.name != ANSWER for call in calls)
        return can_answer and is_missing and not context.conversation.background

    async def _first(self, calls: Sequence[ToolCall]) -> ToolCall:
        actor = self.actor
        tools = actor.registry.tools()

        def steps(call: ToolCall) -> list[dict[str, object]]:
            as_steps = tools[call.name].as_steps if call.name in tools else None
            return as_steps(call.valid_arguments() or {}) if as_steps else []

        run = list(takewhile(steps, calls))
        if len(run) < 2 or actor.progress.running == calls[0].id:
            return calls[0]
        arguments = json.dumps({"steps": [step for call in run for step in steps(call)]})
        plan = ToolCall(" ".join(c.id for c in run), PLAN, arguments)
        persona = actor.context().persona
        if len(run) > persona.boundaries.confirm.files_over or actor.progress.running == plan.id:
            return plan
        if not any(actor.store.grants.of(persona.name, call.name) for call in run):
            with suppress(ToolError):  # Each then gets its own result.
                is_moving = any(step["do"] == "move" for call in run for step in steps(call))
                if (await actor.foresee(plan)).ask.rule or is_moving:
                    return plan
        return calls[0]

    async def _with_followers(self, first: Paused, calls: Sequence[ToolCall]) -> list[Paused]:
        """Adds the calls that share its card, up to one that depends on the earlier ones."""
        found = [first]
        with suppress(ToolError):
            while calls:
                call = await self._first(calls)
                calls = calls[len(ids_of(call)) :]
                one = await self.actor.foresee(call, sum(p.action.effects.files for p in found))
                if one.fingerprint in (earlier.fingerprint for earlier in found):
                    break
                changes_files = one.action.effects.level > Level.READ and not one.action.is_internal
                if one.ask.rule or changes_files:
                    found.append(one)
        while not found[-1].ask.rule:
            found.pop()
        return found


def _may_bear_on(later: Paused, earlier: Paused) -> bool:
    """Forgetting a topic and storing it anew must keep their order, and so must a numbered list."""

    def words(one: Paused) -> set[str]:
        return main_stems(f"{one.action.details} {_subject(one.call)}") - _ANY_DEADLINE

    return _subject(earlier.call).strip(" #.").isdigit() or bool(words(later) & words(earlier))


def _subject(call: ToolCall) -> str:
    arguments = call.valid_arguments() or {}
    return " ".join(str(arguments[key]) for key in _NAMING if key in arguments)
