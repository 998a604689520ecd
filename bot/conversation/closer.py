"""Turns a finished conversation into its stream entry, and brings the Board up to date."""

import asyncio
import logging
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.conversation import answering, envelope, transcript
from bot.conversation.cards import Cards
from bot.conversation.envelope import PROMPTS
from bot.conversation.history import History
from bot.conversation.model_call import Asker
from bot.conversation.prompt import Prompt, Prompts
from bot.core import receipts
from bot.core.events import EntryWritten
from bot.core.personas import Personas
from bot.core.registry import Registry
from bot.core.tools import ANSWER, ToolContext, ToolError
from bot.gate.paths import PathPolicy
from bot.gate.rules import Allow, Standing, judge
from bot.home.home import Home
from bot.memory import evidence, read_set
from bot.models.base import (
    AssistantMessage,
    ModelError,
    Reply,
    Request,
    ToolCall,
    ToolResult,
    UserMessage,
    ignore_text,
)
from bot.models.pool import can_summarise
from bot.support.clock import Clock
from state import files, logs, shelf
from state.conversations import Conversation, Step
from state.pages import comparable
from state.store import Store
from workspaces.text import FileError

log = logging.getLogger(__name__)

_TRIES = 5
_ROUNDS = 3
_MOST_FACTS = 8
_SHORT_VISIT = 2
_ENTRY_CHARACTERS = 1500


@dataclass(eq=False, repr=False)
class Closer:
    home: Home
    store: Store
    clock: Clock
    personas: Personas
    prompts: Prompts
    asker: Asker
    cards: Cards
    registry: Registry

    async def close_next(self) -> Conversation | None:
        """Returns None if none is due, or another process is at it."""
        lock = files.try_lock(self.home.run / "closing.lock")
        if lock is None:
            return None
        with lock:
            for conversation in self.store.conversations.due_to_close(self.clock.now())[:1]:
                await self._try_to_close(conversation, at_once=False)
                return conversation
        return None

    async def close_all(self) -> None:
        """Closes those that were put off too. If the model fails, the person's own words stand."""
        with files.locked(self.home.run / "closing.lock"):
            for conversation in self.store.conversations.due_to_close(None):
                await self._try_to_close(conversation, at_once=True)

    @property
    def _tools(self) -> list[str]:
        return [name for name, tool in self.registry.tools().items() if tool.at_closing]

    async def _try_to_close(self, conversation: Conversation, at_once: bool) -> None:
        try:
            await self._close(conversation, at_once)
        except (ModelError, FileError, OSError) as error:
            log.info("%s stays open for now, because %s", conversation.id, error)
            wait = timedelta(minutes=4 ** min(conversation.close_failures, _TRIES))
            self.store.conversations.postpone_closing(conversation, self.clock.now() + wait)

    async def _close(self, conversation: Conversation, at_once: bool) -> None:
        store = self.store
        store.conversations.write_log(conversation.id)
        steps = store.conversations.steps(conversation.id)
        words = read_set.excerpt(store, conversation.id)
        # With no usable entry from the model, the person's own words stand.
        entry = words
        if words and conversation.close_failures < _TRIES:
            with suppress(ModelError) if at_once else nullcontext():
                written = self._given_entry(conversation, words)
                if written is None:
                    written = await self._ask_for_entry(conversation)
                entry = words if written is None else written
        is_written = not entry.startswith(words)
        if is_written and conversation.shared and any(map(_hands_over, steps)):
            # That was for this advisor alone, and others that can publish read its entries.
            entry, is_written = entry and words, False
        if is_written and conversation.shared:
            for sentences in await self.registry.emit_and_wait(EntryWritten(conversation, entry)):
                for sentence in sentences:
                    entry = entry.replace(sentence, "")
                entry = " ".join(entry.split()) if sentences else entry
        name = conversation.id
        persona = conversation.persona
        with store.db.transaction():
            said = [step.said for step in store.conversations.steps(name) if step.said]
            if not store.conversations.find(name) or said != [
                one.said for one in steps if one.said
            ]:
                return  # Something of it has been erased meanwhile.
            conversation = store.conversations.get(name)  # It may have become private.
            if entry and conversation.shared:
                store.stream.add(name, persona, entry)
            # What is kept out of the stream has no other account than the Story.
            page = store.pages.of(persona)
            always = not conversation.shared
            if entry and is_written and (always or page.exists()):
                with suppress(FileError):  # The person is told of it, and the entry need not wait.
                    message = f"Add {name} to the story"
                    store.pages.change(page, lambda page: page.tell(entry, name, always), message)
            store.conversations.mark_closed(conversation, self.clock.now())
            store.commits.later(f"Keep the log of {name}")

    def _given_entry(self, conversation: Conversation, words: str) -> str | None:
        """Returns the entry that came with the last answer, or None if the model must be asked."""
        history = History(self.store, self.clock, conversation.id)
        given = answering.kept_entry(self.store.notes, history)
        if not given and conversation.has_read_untrusted and not self._has_note_waiting(history):
            # Such an entry is never written down. It only says that all has been stored.
            given = answering.entry_beside_card(self.store.notes, history)
        if not given or any(logs.ERASED in message.text for message, _ in history.with_words()):
            return None
        entry = self._checked(given, history)
        if entry == "":
            # The model may have meant only its last turn, or a stranger's text may want silence.
            first, *others = history.said() or [""]
            is_sure = first.rstrip().endswith("?") or not conversation.has_read_untrusted
            if is_sure and not others:
                return ""
        if entry is None or not conversation.has_read_untrusted:
            return entry or None
        # A stranger's text may have steered it. Of a short visit, the person's words tell enough.
        is_short = len(history.said()) <= _SHORT_VISIT
        return self._with_files(conversation, words) if conversation.shared and is_short else None

    def _has_note_waiting(self, history: History) -> bool:
        """What has got no tap for the profile may still go on the persona's own page."""
        unmade = (
            call
            for call, result in history.outcomes()
            if result.text == PROMPTS["waiting"] or not _is_made(result)
        )
        return any(call.name in self._tools for call in (*unmade, *history.open_calls()))

    def _with_files(self, conversation: Conversation, words: str) -> str:
        """Their words may only point at a file. It gets a link, as its name is a stranger's."""
        logged = logs.entries(self.store.logs.text(conversation.id))
        labels = (text.partition("\n")[0] for speaker, text in logged if speaker == logs.ATTACHMENT)
        digests = dict.fromkeys(found[1] for one in labels if (found := shelf.HANDLE.search(one)))
        links = ", ".join(shelf.PREFIX + digest for digest in list(digests)[:_MOST_FACTS])
        return f"{words} (with {links})" if links else words

    async def _ask_for_entry(self, conversation: Conversation) -> str | None:
        """Returns "" for "no update", and None for an answer that is no entry."""
        persona = self.personas.get(conversation.persona)
        prompt = self.prompts.of(persona)
        if not can_summarise(prompt.window.model):
            return None
        history = History(self.store, self.clock, conversation.id)
        results: list[str] = []
        beside_calls = ""
        for _ in range(_ROUNDS):
            reply = await self._ask(prompt, history, results)
            calls = [call for call in reply.message.calls if call.name in self._tools]
            for call in calls[: max(_MOST_FACTS - len(results), 0)]:
                results.append(f"{call.arguments} → {await self._call(prompt, history, call)}")
            receipts.send(self.prompts.messenger, conversation, persona)
            has_failed = any("→ Not " in one for one in results[len(results) - len(calls) :])
            given = [call for call in reply.message.calls if call.name == ANSWER]
            if given and not has_failed and reply.ending == "complete":
                entry = answering.without_entry(reply.message)[1]
                return self._checked(entry or answering.text_of(given[0], reply.message), history)
            if not calls:
                break
            beside_calls = reply.message.text or beside_calls
        text = reply.message.text or beside_calls
        is_busy = reply.has_broken_call or len(calls) + len(given) < len(reply.message.calls)
        if is_busy or reply.ending != "complete":
            return None
        if reply.declines and not beside_calls:
            return ""
        return self._checked(text, history)

    def _checked(self, text: str, history: History) -> str | None:
        if text.strip(" .*") == "NO_UPDATE":
            return ""
        is_short = len(text) <= _ENTRY_CHARACTERS
        return (evidence.without_unverified(text, history.said()) or None) if is_short else None

    async def _ask(self, prompt: Prompt, history: History, results: list[str]) -> Reply:
        talk = history.conversation
        can_promise = any(t.name == "promise" for t in prompt.tools)
        order = PROMPTS["closing"].format(
            more=f" {PROMPTS['promises']}" if can_promise else "",
            readers="all the advisors read" if talk.shared else "you alone read",
        )
        if results:
            order = f"{envelope.context(PROMPTS['after remembering'], *results)}\n{order}"
        if not talk.has_read_untrusted:
            return await self.asker.ask(prompt, history, "closing", last=UserMessage(order))
        # Untrusted text could steer what the model writes for all to read.
        room = prompt.room - prompt.fixed_tokens(talk) - prompt.count(order) - 100
        told = await asyncio.to_thread(transcript.without_untrusted, history, room, prompt.count)
        at = envelope.when(datetime.fromtimestamp(talk.last_at, self.clock.now().tzinfo))
        text = f"{PROMPTS['transcript'].format(at=at)}\n\n{envelope.as_text(told)}\n\n{order}"
        tools = tuple(tool for tool in prompt.tools if tool.name in (*self._tools, ANSWER))
        request = Request(prompt.system(talk), (UserMessage(text),), tools)
        return await self.asker.call(prompt.window, talk, "closing", request, ignore_text)

    async def _call(self, prompt: Prompt, history: History, call: ToolCall) -> str:
        """Runs the call through a turn's checks and gate, but leaves what would ask."""
        talk = history.conversation
        if _is_settled(history, call):
            return "Not stored: that was dealt with in the conversation."
        persona = self.personas.get(talk.persona)
        now = self.clock.now()
        paths = PathPolicy(self.home, persona)
        context = ToolContext(persona, paths, talk, prompt, now, history.said(), is_closing=True)
        standing = Standing(has_read_untrusted=talk.has_read_untrusted)
        try:
            action = await self.registry.plan(call, context)
            if not isinstance(judge(action.effects, persona.boundaries, paths, standing), Allow):
                return "Not stored: that would need the person's tap. Use `board`."
            with self.store.db.transaction():
                if not self.store.conversations.steps(talk.id):
                    return "Not stored."
                self.cards.audit(talk, call, "allow", "at the closing")
                return str(action.run())
        except ToolError as error:
            return str(error)


def _hands_over(step: Step) -> bool:
    return PROMPTS["handed over"] in step.payload


def _is_made(result: ToolResult) -> bool:
    return not result.text.startswith(
        ("Not stored", PROMPTS["beside the answer"], PROMPTS["not run"])
    )


def _is_settled(history: History, call: ToolCall) -> bool:
    """What was stored or forgotten in the talk stays as the person has left it since."""

    def value(one: ToolCall, key: str) -> str:
        return comparable(str((one.valid_arguments() or {}).get(key, "")))

    # A card that got no tap has settled nothing, and the fact may still go on the own page.
    made = {call.id for call, result in history.outcomes() if _is_made(result)}
    denied = {call.id for call, result in history.outcomes() if result.text == PROMPTS["denied"]}
    messages = [message for message, _ in history.with_words()]

    def settles(earlier: ToolCall) -> bool:
        is_same = value(earlier, "topic") == value(call, "topic")
        if earlier.name == "forget" or (earlier.name == "remember" and earlier.id in denied):
            return call.name == "remember" and is_same
        keys = ("quote", "due")
        return (
            is_same
            and earlier.name == call.name
            and all(value(earlier, k) == value(call, k) for k in keys)
        )

    calls = (c for m in messages if isinstance(m, AssistantMessage) for c in m.calls)
    return any(settles(earlier) for earlier in calls if earlier.id in made)
