"""One tool call, from the gate to its recorded result. An action runs at most once."""

import asyncio
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bot import notices
from bot.actions import batches, cards
from bot.actions.gate import Allow, Ask, Refuse, Standing, judge
from bot.actions.reach import real
from bot.actions.recording import Record
from bot.lanes import unless
from bot.languages import tr
from bot.models.base import ToolCall
from bot.tools import registry, results
from bot.tools.base import Action, Failed, Refused, Revised, Scene, ToolError, Uncertain
from bot.turns import envelope
from bot.turns.history import History, load_call
from state.turns import Approval, Progress
from workspaces.boundaries import Level
from workspaces.text import FileError

_DENIED = "Not done: the person denied it. Do not try another way. Tell them it was left alone."
_UNCERTAIN = "{}, so it may or may not have happened. Check, and tell the person. Do not repeat it."


@dataclass(frozen=True)
class Paused:
    scene: Scene
    call: ToolCall
    action: Action
    ask: Ask


class Actor:
    def __init__(
        self, scene: Callable[[], Scene], history: History, progress: Progress, stop: asyncio.Event
    ) -> None:
        """`scene` reads the boundaries afresh, so an edit holds from the very next call."""
        self._scene, self._history, self._progress, self._stop = scene, history, progress, stop
        self.doing = ""
        """The summary of the last action that could take a while."""

    async def act_on_tap(self, approval: Approval | None) -> Paused | None:
        return await self.act(load_call(approval.call), approval) if approval else None

    async def act(self, call: ToolCall, approval: Approval | None = None) -> Paused | None:
        scene = self._scene()
        record = Record(scene.services, self._history, self._progress, call, approval)
        try:
            if self._progress.running == call.id:
                raise Uncertain("Rada was restarted while it ran")
            if approval and approval.status == "denied":
                self._progress.wary = True
                record.result(_DENIED, notices.CARD_DENIED(), is_error=True)
                return None
            with _as_tool_error():
                action = registry.plan(call, scene)
            verdict = self._verdict(scene, record, action)
            if isinstance(verdict, Ask):
                return Paused(scene, call, action, verdict)
            await self._run(scene, record, action, verdict)
        except Revised as revised:
            with scene.services.store.db.transaction():
                record.advance("failed")
                self._progress.running = None
                scene.services.store.turns.save(self._progress)
            arguments = json.dumps({**(call.valid_arguments() or {}), **revised.arguments})
            return await self.act(replace(call, arguments=arguments), approval)
        except ToolError as error:
            with scene.services.store.db.transaction():
                self._record_error(scene, record, error)
        return None

    def _verdict(self, scene: Scene, record: Record, action: Action) -> Allow | Ask:
        """The gate judges a tapped call again: the boundaries may have changed meanwhile."""
        store, progress, approval = scene.services.store, self._progress, record.approval
        standing = Standing(
            progress.files,
            progress.downloaded,
            progress.wary,
            scene.conversation.has_read_untrusted,
            store.grants.of(scene.persona.name, record.call.name),
        )
        verdict = judge(action.effects, scene.persona.boundaries, scene.reach, standing)
        if isinstance(verdict, Refuse):
            raise Refused(verdict.reason)
        if approval:
            if cards.fingerprint(scene, record.call, action) == approval.fingerprint:
                return Allow("the person's tap")
            if isinstance(verdict, Ask):
                return Ask(
                    tr("it has changed since you approved it, and {rule}", rule=verdict.rule)
                )
            return Ask(tr("it has changed since you approved it"))
        if action.is_outward:
            verdict = self._after_earlier_tries(scene, record, action, verdict)
        if isinstance(verdict, Ask):
            fingerprint = cards.fingerprint(scene, record.call, action)
            if any(
                a.fingerprint == fingerprint
                for a in store.approvals.pending(scene.conversation.chat)
            ):
                raise ToolError("This already waits for the person's tap. /pending shows its card.")
        return verdict

    def _after_earlier_tries(
        self, scene: Scene, record: Record, action: Action, verdict: Allow | Ask
    ) -> Allow | Ask:
        last = scene.services.store.ledger.latest(record.key)
        if last is None:
            return verdict
        if last.state in ("attempted", "uncertain"):
            return Ask(
                tr("an earlier try at this may or may not have happened, so check that first")
            )
        if last.state == "verified" and last.turn == self._progress.id and action.is_once_only:
            raise ToolError(f"This was done a moment ago, and is not repeated. {last.url}".strip())
        if (
            last.state == "verified"
            and last.url
            and action.is_once_only
            and isinstance(verdict, Ask)
        ):
            return Ask(tr("exactly this has been done before: {url}", url=notices.code(last.url)))
        wait = scene.services.home.settings.approval_wait.total_seconds()
        is_fresh = scene.services.clock.time() - last.at < wait
        if last.state == "reserved" and last.is_approved and is_fresh and not self._progress.wary:
            return Allow("an approval that is still unused")
        return verdict

    async def _run(self, scene: Scene, record: Record, action: Action, verdict: Allow) -> None:
        store, progress = scene.services.store, self._progress
        if action.prepare or not action.is_internal:
            self.doing = action.summary
        if action.is_internal:
            if action.prepare:
                await action.prepare()
            with store.db.transaction(), _as_tool_error():
                record.audit("allow", verdict.rule)
                result = str(action.run())
                progress.spoke |= record.call.name in ("notify", "send_file", "chart")
                record.result(envelope.as_text(result), notices.CARD_DONE())
            return
        with store.db.transaction():
            record.audit("allow", verdict.rule)
            if action.is_outward:
                store.ledger.reserve(
                    record.key, progress.id, scene.services.now(), bool(record.approval)
                )
                record.audit("reserved")
        if action.prepare:
            await action.prepare()
        with store.db.transaction():
            record.advance("attempted")
            if action.effects.level > Level.READ:
                progress.running = record.call.id
                store.turns.save(progress)
            plan = "" if record.approval else batches.show_plan(scene, action)
        try:
            result = await self._perform(action)
        except ToolError as error:
            progress.downloaded += action.trace.downloaded
            if plan or action.trace.moves:  # What a batch did before it failed can be undone too.
                batches.offer_undo(
                    scene, action, plan or batches.show_plan(scene, action), str(error)
                )
            raise
        with store.db.transaction():
            progress.files += action.effects.files
            progress.downloaded += action.trace.downloaded
            record.advance("verified", action.trace.url or result)
            buttons = batches.offer_undo(scene, action, plan, notices.DONE(), record.approval)
            text = results.for_model(
                scene, record.call.name, result, action.trace.source or action.source
            )
            record.result(text, notices.CARD_DONE(), buttons=buttons)
            if any(path.is_relative_to(scene.services.home.root) for path in action.effects.writes):
                scene.services.commit_later(f"Change files in {scene.conversation.id}")

    async def _perform(self, action: Action) -> str:
        with _as_tool_error():
            # A link put in the way since the gate looked would lead somewhere else.
            for path in (*action.effects.reads, *(path.parent for path in action.effects.writes)):
                if real(path) != path:
                    raise Refused(f"{path} has become a link.")
            if not inspect.iscoroutinefunction(action.run):
                return str(await asyncio.to_thread(action.run))
            result = await unless(self._stop, action.run())
        if result is None:
            kind = Uncertain if action.effects.level > Level.READ else ToolError
            raise kind("It was stopped while it ran")
        return str(result)

    def _record_error(self, scene: Scene, record: Record, error: ToolError) -> None:
        text, name = str(error), notices.code(record.call.name)
        outcome = notices.CARD_FAILED(reason=notices.code(text[:300]))
        if isinstance(error, Uncertain):
            self._progress.wary = True
            record.advance("uncertain")
            record.tell_person(notices.UNCERTAIN(tool=name, reason=notices.plain(tr(text))))
            outcome, text = notices.CARD_UNCERTAIN(), _UNCERTAIN.format(text)
        else:
            record.advance("failed")
        if isinstance(error, Refused):
            record.audit("refuse", text)
            record.tell_person(
                notices.REFUSED(tool=name, reason=notices.plain(text[:400].replace("`", "")))
            )
            text = f"Refused: {text}"
        source = error.source if isinstance(error, Failed) else ""
        record.result(
            results.for_model(scene, record.call.name, text, source), outcome, is_error=True
        )


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise ToolError(str(error)) from error
    except OSError as error:
        raise ToolError(f"It failed: {error.strerror or error}.") from error
