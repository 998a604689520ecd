"""One tool call, from the gate to its recorded result. An action runs at most once."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bot import cards, envelope, notices
from bot.gate import Allow, Ask, Refuse, judge
from bot.history import History, load_call
from bot.models.base import ToolCall, ToolResult, UserMessage, well_formed
from bot.tools import registry
from bot.tools.base import Action, Scene, ToolError
from state.turns import Approval, Progress
from workspaces.boundaries import Level
from workspaces.text import FileError

_DENIED = "Not done: the person denied it. Do not try another way. Tell them it was left alone."
_UNCERTAIN = (
    "Rada was restarted while this ran, so it may or may not have happened. "
    "Check, and tell the person. Do not repeat it unasked."
)


@dataclass(frozen=True)
class Paused:
    call: ToolCall
    action: Action
    rule: str


class Actor:
    def __init__(self, scene: Scene, history: History, progress: Progress) -> None:
        self._scene, self._history, self._progress = scene, history, progress
        self._services, self._store = scene.services, scene.services.store

    async def act_on_tap(self) -> Paused | None:
        approval = self._store.approvals.decided(self._progress.id)
        return await self.act(load_call(approval.call), approval) if approval else None

    async def act(self, call: ToolCall, approval: Approval | None = None) -> Paused | None:
        try:
            if self._progress.running == call.id:
                self._progress.wary = True
                self._record(call, _UNCERTAIN, approval, notices.CARD_UNCERTAIN, is_error=True)
            elif approval and approval.status == "denied":
                self._progress.wary = True
                self._record(call, _DENIED, approval, notices.CARD_DENIED, is_error=True)
            else:
                with _as_tool_error():
                    action = registry.plan(call, self._scene)
                if rule := self._reason_to_ask(call, action, approval):
                    return Paused(call, action, rule)
                await self._run(call, action, approval)
        except ToolError as error:
            outcome = notices.CARD_FAILED.format(reason=notices.code(str(error)[:300]))
            self._record(call, str(error), approval, outcome, is_error=True)
        return None

    def _reason_to_ask(self, call: ToolCall, action: Action, approval: Approval | None) -> str:
        """The gate judges a tapped call again: the boundaries may have changed meanwhile."""
        scene, progress = self._scene, self._progress
        match judge(
            action.effects, scene.persona.boundaries, scene.reach, progress.files, progress.wary
        ):
            case Refuse(reason):
                raise ToolError(f"Refused: {reason}")
            case Ask(rule):
                pass
            case Allow():
                rule = ""
        fingerprint = cards.fingerprint(call, action) if approval or rule else ""
        if approval:
            return "" if fingerprint == approval.fingerprint else "the files have changed since"
        pending = self._store.approvals.pending(scene.conversation.chat)
        if scene.conversation.background and any(a.fingerprint == fingerprint for a in pending):
            raise ToolError("This already waits for the person's tap. Leave it.")
        return rule

    async def _run(self, call: ToolCall, action: Action, approval: Approval | None) -> None:
        if action.is_internal:
            with self._store.db.transaction(), _as_tool_error():
                self._progress.spoke |= call.name == "notify"
                self._record(call, action.run(), approval, notices.CARD_DONE)
            return
        if action.effects.level > Level.READ:
            self._progress.running = call.id
            self._progress.files += action.effects.files
            self._store.turns.save(self._progress)
        with _as_tool_error():
            result = await asyncio.to_thread(action.run)
        with self._store.db.transaction():
            self._record(call, result, approval, notices.CARD_DONE)
            if any(path.is_relative_to(self._services.home.root) for path in action.effects.writes):
                self._services.commit_later(f"Change files in {self._scene.conversation.id}")

    def _record(
        self,
        call: ToolCall,
        text: str,
        approval: Approval | None,
        outcome: str,
        is_error: bool = False,
    ) -> None:
        text = well_formed(text)
        with self._store.db.transaction():
            if call in self._history.open_calls():
                self._history.add(ToolResult(call.id, envelope.as_text(text), is_error))
            else:
                # The person has written since, so the call was answered with "waiting".
                about = (
                    f"The person has now tapped on your earlier {call.name} {call.arguments[:300]}."
                )
                self._history.add(UserMessage(envelope.context(about, text)))
            self._history.log("tool", f"{call.name} {_brief(call.arguments)}\n\n→ {_brief(text)}")
            self._progress.running = None
            self._store.turns.save(self._progress)
            if approval:
                self._history.log("approval", outcome)
                cards.close(self._services, approval, outcome)


def _brief(text: str) -> str:
    return notices.code(text if len(text) <= 2000 else f"{text[:2000]} […]")


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise ToolError(str(error)) from error
    except OSError as error:
        raise ToolError(f"It failed: {error.strerror or error}.") from error
