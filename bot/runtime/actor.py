"""One tool call, from the gate to its recorded result. An action runs at most once."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from bot.conversation import batches, envelope, remedies
from bot.conversation.cards import AGAIN, HELD, Cards, Paused, fingerprint, is_as_shown
from bot.conversation.envelope import PROMPTS
from bot.conversation.filer import SENT_LINKS
from bot.conversation.history import History, ids_of
from bot.conversation.last_question import LAST_QUESTION
from bot.core import phrases, receipts
from bot.core.events import CallMade, TextWouldLeave
from bot.core.messenger import Messenger
from bot.core.registry import Registry
from bot.core.tools import PLAN, Action, Failed, Refused, Revised, ToolContext, ToolError, Uncertain
from bot.core.wishes import BEYOND_THE_BRIEF, BRIEF_ONLY, FOLLOWS_LINKS
from bot.gate import imported
from bot.gate.paths import real
from bot.gate.rules import WIKI, Allow, Ask, Effects, Refuse, Standing, judge
from bot.models.base import ToolCall
from bot.runtime import file_count
from bot.runtime.call_record import Record, for_model
from bot.support.languages import phrase, retold, tr
from bot.support.markup import code, plain
from bot.support.waits import cancel_on, until_stored
from common.text import Text, text_of
from state.pages import INFERRED_SAFELY
from state.stems import main_stems
from state.store import Store
from state.turns import Approval, Progress
from workspaces.boundaries import Level
from workspaces.persona import command_for
from workspaces.text import FileError

_CARD_UNCERTAIN = phrase(
    "⚠️ Approved, but it was cut short, so it may or may not have happened. It will not be "
    "repeated unasked."
)
_WRITING = ("write_file", "edit_file", "move_files", "fetch", "read_mail", PLAN)
_REFUSED = phrase("🛑 Rada refused {tool}: {reason}")
_UNCERTAIN = phrase(
    "⚠️ {reason}, so {tool} may or may not have happened. It will not be repeated unasked."
)


@dataclass(eq=False, repr=False)
class Actor:
    store: Store
    messenger: Messenger
    cards: Cards
    registry: Registry
    context: Callable[[], ToolContext]
    """Reads the boundaries afresh, so an edit holds from the very next call."""
    history: History
    progress: Progress
    stop: asyncio.Event
    on_remedy: Callable[[tuple[str, str]], None]
    """Hears of each refusal that a tap could lift."""
    doing: Action | None = None
    """The last action that could take a while."""
    late_calls: list[tuple[ToolCall, bool]] = field(default_factory=list)
    """These were tapped after a further message. Each has its success."""
    sent: list[str] = field(default_factory=list)
    """These texts have gone out, as mails or posts."""

    async def act(self, call: ToolCall, approval: Approval | None = None) -> Paused | None:
        if approval is None:
            made = CallMade(self.history.conversation.id, call.name, call.valid_arguments() or {})
            await until_stored(lambda: self.registry.emit(made))
        context = self._context_for(call)
        record = Record(
            self.cards, self.history, self.progress, call, approval, self.late_calls.append
        )
        try:
            is_cut_short = self.progress.running == call.id
            if is_cut_short and not (context.pins and call.name == PLAN):
                raise Uncertain(Text("Rada was restarted while it ran"))
            if approval and approval.status == "denied":
                self.progress.wary = True
                record.result(PROMPTS["denied"], phrases.CARD_DENIED(), is_error=True)
                return None
            action = await self._plan(call, context)
            verdict, own = await self._judge(context, call, action)
            await until_stored(self.store.db.require_writable)
            if self.stop.is_set() and not (approval or is_cut_short):
                return None
            verdict = self._verdict(context, record, action, verdict, own)
            if isinstance(verdict, Ask):
                return Paused(
                    context, call, action, verdict, own, await self._warning(context, action)
                )
            await self._run(context, record, action, verdict)
            if action.is_outward and action.sends:
                self.sent.append(action.sends)
        except Revised as revised:
            with self.store.db.transaction():
                record.advance("failed")
                self.progress.running = None
                self.store.turns.save(self.progress)
            arguments = json.dumps({**(call.valid_arguments() or {}), **revised.arguments})
            return await self.act(replace(call, arguments=arguments), approval)
        except ToolError as error:
            with self.store.db.transaction():
                self._record_error(context, record, error)
        return None

    def put_off(self, call: ToolCall, why: str) -> None:
        Record(self.cards, self.history, self.progress, call, None).result(why, "", is_error=True)

    async def foresee(self, call: ToolCall, files: int = 0) -> Paused:
        """What it would do now, after so many more files. Its rule is "" if it would not ask.

        Changes nothing. Raises ToolError.
        """
        context = self._context_for(call)
        action = await self._plan(call, context)
        verdict, own = await self._judge(context, call, action, files)
        record = Record(self.cards, self.history, self.progress, call, None)
        verdict = self._verdict(context, record, action, verdict, own)
        ask = verdict if isinstance(verdict, Ask) else Ask("")
        return Paused(context, call, action, ask, own, await self._warning(context, action))

    async def _plan(self, call: ToolCall, context: ToolContext) -> Action:
        talk = context.conversation
        if call.name in BEYOND_THE_BRIEF and self.store.notes.get(BRIEF_ONLY, talk.id):
            raise ToolError(f"This task has no {call.name}. Work from the brief and the web.")
        with _as_tool_error():
            return await self.registry.plan(call, context)

    async def _warning(self, context: ToolContext, action: Action) -> str:
        if not action.sends:
            return ""
        asked = "".join(context.said[-1:]) if context.conversation.shared else ""
        is_dictated = main_stems(action.sends) <= main_stems(asked)
        leaving = TextWouldLeave(action.sends, asked if is_dictated else action.known_there)
        return " ".join(await self.registry.emit_and_wait(leaving)).strip()

    def _context_for(self, call: ToolCall) -> ToolContext:
        pins = self.cards.pins(self.progress.id, call)
        links = self.store.notes.get(SENT_LINKS, self.history.conversation.id) or ()
        progress = self.progress
        talk = self.history.conversation
        question = self.store.notes.get(LAST_QUESTION, talk.id)
        return replace(
            self.context(),
            call=call.id,
            pins=pins,
            results=self.history.results,
            beside=[
                (one.name, not result.is_error) for one, result in self.history.last_reply()[1]
            ],
            has_acted=bool(
                progress.spoke or progress.files or receipts.are_waiting(self.store, talk)
            ),
            said_before=question.said_before if question else "",
            sent_links=links,
            follows_links=bool(self.store.notes.get(FOLLOWS_LINKS, talk.id)),
            is_in_view=self.history.is_in_view,
        )

    async def _judge(
        self, context: ToolContext, call: ToolCall, action: Action, files: int = 0
    ) -> tuple[Allow | Ask | Refuse, str]:
        """With its fingerprint. A tapped call is judged again: the rules may have changed."""
        standing = Standing(
            self.progress.files + files,
            self.progress.downloaded,
            self.progress.wary,
            context.conversation.has_read_untrusted,
            self.store.grants.of(context.persona.name, WIKI if action.effects.vault else call.name),
            context.follows_links,
            action.effects.is_exact and bool(self.history.results(*_WRITING)),
            action.effects.is_composed and self._could_leak(context),
            file_count.uncounted(self.store.notes, context, self.progress, action.effects),
        )

        def look() -> tuple[Allow | Ask | Refuse, str]:
            verdict = judge(action.effects, context.persona.boundaries, context.paths, standing)
            return verdict, fingerprint(context, call, action)

        return await asyncio.to_thread(look) if action.effects.files > 1 else look()

    def _could_leak(self, context: ToolContext) -> bool:
        """A row that the persona inferred may be all that is left of an earlier stranger's text."""
        if not context.persona.knows_person:
            return False
        if context.conversation.has_read_untrusted:
            return True
        pages = self.store.pages
        rows = pages.read(pages.of(context.persona.name)).rows(("board",))
        return any(
            not row.is_persons and not self.store.notes.get(INFERRED_SAFELY, row.digest)
            for row in rows
        )

    def _verdict(
        self,
        context: ToolContext,
        record: Record,
        action: Action,
        verdict: Allow | Ask | Refuse,
        own: str,
    ) -> Allow | Ask:
        store, approval = self.store, record.approval
        if isinstance(verdict, Refuse):
            raise Refused(verdict.reason)
        reach = self._unseen_reach(context, record.call, action)
        if approval:
            if approval.fingerprint == HELD:
                return Ask(
                    tr("the home was restored, and this may have been done since the backup")
                )
            if approval.has_expired(context.now) and not self._still_holds(record, action):
                return Ask(tr("it has changed since I asked, or may have been done since"))
            if approval.fingerprint == AGAIN:
                return Ask(tr("its first card has expired"))
            if own in approval.fingerprint.split():
                if reach:
                    store.notes.set(imported.UNSEEN, None, context.persona.name)
                return Allow("the person's tap")
            if isinstance(verdict, Allow) and action.effects.vault:
                return verdict  # Always covers it, whatever the card's earlier steps have changed.
            if isinstance(verdict, Ask):
                return Ask(
                    tr("it has changed since you approved it, and {rule}", rule=verdict.rule)
                )
            return Ask(tr("it has changed since you approved it"))
        # Calls that were only joined into a plan ask no more than they would alone.
        is_laid_out = action.is_plan and len(ids_of(record.call)) == 1 and verdict == Allow()
        own_folder = context.paths.folder
        if is_laid_out and not all(p.is_relative_to(own_folder) for p in action.effects.writes):
            verdict = Ask(tr("a plan for your files runs only with your approval"))
        if action.is_outward:
            verdict = self._after_earlier_tries(context, record, action, verdict)
        if reach:
            verdict = Ask(imported.question(reach))
        waiting = (
            one for a in store.approvals.pending(context.chat) for one in a.fingerprint.split()
        )
        if isinstance(verdict, Ask) and own in waiting:
            raise ToolError("This already waits for the person's tap. /pending shows its card.")
        return verdict

    def _still_holds(self, record: Record, action: Action) -> bool:
        """Says whether an approval after its card's time is of what the card has shown."""
        assert record.approval
        last = self.store.ledger.latest(record.key) if action.is_outward else None
        is_tried = last is not None and last.turn != self.progress.id
        return is_as_shown(record.approval, action) and not is_tried

    def _unseen_reach(self, context: ToolContext, call: ToolCall, action: Action) -> str:
        """What imported boundaries open, if the call is the first to make use of that."""
        unseen = self.store.notes.get(imported.UNSEEN, context.persona.name)
        if unseen != imported.reach_of(context.persona.boundaries):
            return ""
        return (
            unseen
            if imported.leaves_folder(call.name, action.effects, context.paths.folder)
            else ""
        )

    def _after_earlier_tries(
        self, context: ToolContext, record: Record, action: Action, verdict: Allow | Ask
    ) -> Allow | Ask:
        last = self.store.ledger.latest(record.key)
        if last is None:
            return verdict
        if last.state in ("attempted", "uncertain"):
            return Ask(
                tr("an earlier try at this may or may not have happened, so check that first")
            )
        is_done = last.state == "verified" and action.is_once_only
        if is_done and last.turn == self.progress.id:
            raise ToolError(f"This was done a moment ago, and is not repeated. {last.url}".strip())
        if is_done and last.url and isinstance(verdict, Ask):
            return Ask(tr("exactly this has been done before: {url}", url=code(last.url)))
        wait = self.cards.home.settings.approval_wait.total_seconds()
        is_fresh = context.now.timestamp() - last.at < wait
        if last.state == "reserved" and last.is_approved and is_fresh and not self.progress.wary:
            return Allow("an approval that is still unused")
        return verdict

    async def _run(
        self, context: ToolContext, record: Record, action: Action, verdict: Allow
    ) -> None:
        store, progress = self.store, self.progress
        uncounted = file_count.uncounted(store.notes, context, progress, action.effects)
        if action.prepare or not action.is_internal:
            self.doing = action
        if action.is_internal:
            await self._prepare(action)
            with store.db.transaction(), _as_tool_error():
                record.audit("allow", verdict.rule)
                result = str(action.run())
                progress.spoke |= action.speaks
                if action.effects.vault:
                    file_count.add(store.notes, progress, action.effects, uncounted)
                if action.source:
                    result = self._for_model(context, record.call.name, result, action.source)
                    result = _with_advice(result, action.trace.advice)
                record.result(
                    result if action.source else envelope.as_text(result),
                    phrases.CARD_DONE(),
                    is_error=action.fails,
                    buttons=action.trace.buttons,
                )
            return
        with store.db.transaction():
            record.audit("allow", verdict.rule)
            if action.is_outward:
                store.ledger.reserve(record.key, progress.id, context.now, bool(record.approval))
                record.audit("reserved")
        await self._prepare(action)
        with store.db.transaction():
            record.advance("attempted")
            if action.effects.level > Level.READ:
                progress.running = record.call.id
                store.turns.save(progress)
                self.cards.pin(progress.id, record.call, action.pins)
            plan = "" if record.card else batches.show_plan(self.messenger, context, action)
        try:
            result = await self._perform(action)
        except ToolError as error:
            progress.downloaded += action.trace.downloaded
            if plan or action.trace.moves:  # What a batch did before it failed can be undone too.
                plan = plan or batches.show_plan(self.messenger, context, action)
                batches.offer_undo(self.messenger, context, action, plan, str(error))
            raise
        seen = tuple(str(self.cards.home.keep_incoming(data)) for data in action.trace.pictures)
        with store.db.transaction():
            file_count.add(store.notes, progress, action.effects, uncounted)
            progress.downloaded += action.trace.downloaded
            record.advance("verified", action.trace.url or result)
            buttons = batches.offer_undo(
                self.messenger, context, action, record.card or plan, phrases.DONE()
            )
            text = self._for_model(
                context, record.call.name, result, action.trace.source or action.source
            )
            record.result(
                text, action.trace.outcome or phrases.CARD_DONE(), buttons=buttons, pictures=seen
            )
            if any(path.is_relative_to(self.cards.home.root) for path in action.effects.writes):
                store.commits.later(f"Change files in {context.conversation.id}")

    async def _perform(self, action: Action) -> str:
        try:
            return await self._result_of(action)
        finally:
            if not ((task := asyncio.current_task()) and task.cancelling()):
                await until_stored(
                    self.store.db.require_writable
                )  # Or it would count as uncertain.

    async def _prepare(self, action: Action) -> None:
        async def is_ready(prepare: Callable[[], Awaitable[None]]) -> bool:
            with _as_tool_error():
                if action.is_internal and action.effects.reads:
                    await asyncio.to_thread(_refuse_new_links, action.effects)
                await prepare()
            return True

        if action.prepare and not await cancel_on(self.stop, is_ready(action.prepare)):
            raise ToolError("It was stopped before anything was done.")

    async def _result_of(self, action: Action) -> str:
        with _as_tool_error():
            if action.effects.reads or action.effects.writes:
                await asyncio.to_thread(_refuse_new_links, action.effects)
            if inspect.iscoroutinefunction(action.run):
                result = await cancel_on(self.stop, action.run())
            else:
                # A thread cannot be cancelled. One that only reads is left, and another is asked.
                running = asyncio.ensure_future(asyncio.to_thread(action.run))
                # At a shutdown nobody is left to hear why it stopped.
                running.add_done_callback(lambda done: done.cancelled() or done.exception())
                try:
                    result = await cancel_on(self.stop, _shielded(running))
                finally:
                    action.trace.is_stopped = True
                if action.effects.level > Level.READ:
                    result = await running
        if result is None:
            kind = Uncertain if action.effects.level > Level.READ else ToolError
            raise kind(Text("It was stopped while it ran"))
        return str(result)

    def _for_model(self, context: ToolContext, tool: str, text: str, source: str) -> str:
        if source:
            self.store.conversations.mark_untrusted(context.conversation.id)
        return for_model(context, tool, text, source)

    def _record_error(self, context: ToolContext, record: Record, error: ToolError) -> None:
        text, name = str(error), code(record.call.name)
        reason = retold(error)
        outcome = tr("⚠️ Approved, but it failed: {reason}", reason=code(reason[:300]))
        if isinstance(error, Uncertain):
            self.progress.wary = True
            record.advance("uncertain")
            record.tell_person(_UNCERTAIN(tool=name, reason=plain(reason)))
            outcome, text = _CARD_UNCERTAIN(), PROMPTS["uncertain"].format(reason=text)
        else:
            record.advance("failed")
        if isinstance(error, Refused):
            record.audit("refuse", text)
            text = self._refuse(context, record, error)
        source = error.source if isinstance(error, Failed) else ""
        text = self._for_model(context, record.call.name, text, source)
        advice = error.advice if isinstance(error, Failed) else ""
        record.result(_with_advice(text, advice), outcome, is_error=True)

    def _refuse(self, context: ToolContext, record: Record, error: Refused) -> str:
        """Tells the person, with a way out if there is one. Returns what the model is told."""
        remedy = error.remedy
        is_chat = not context.conversation.background
        home = self.messenger.home
        if remedy and is_chat and (other := remedies.colleague_for(home, context.persona, remedy)):
            return PROMPTS["for a colleague"].format(name=other, command=command_for(other))
        reason = plain(retold(error)[:400].replace("`", ""))
        note = _REFUSED(tool=code(record.call.name), reason=reason)
        text = f"Refused: {error}"
        if remedy and "allow" in self.registry.menus:
            self.on_remedy(remedy)
            if is_chat:
                note, text = remedies.in_words(remedy), f"{text} {PROMPTS['remedy']}"
        record.tell_person(note)
        return text


def _with_advice(text: str, advice: str) -> str:
    return f"{text}\nFrom Rada: {advice}" if advice else text


def _refuse_new_links(effects: Effects) -> None:
    """A link put in the way since the gate looked would lead somewhere else."""
    for path in {*effects.reads, *(path.parent for path in effects.writes)}:
        if real(path) != path:
            raise Refused(Text("{path} has become a link.", path=path))


async def _shielded(running: "asyncio.Future[object]") -> object:
    return await asyncio.shield(running)


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise ToolError(text_of(error)) from error
    except OSError as error:
        raise ToolError(f"It failed: {error.strerror or error}.") from error
